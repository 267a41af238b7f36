//! A trial's failure, as one of its lanes sees it.

use crate::model::{RepoPath, Time};

#[derive(Clone)]
pub struct FailedTrial {
    pub command: String,
    pub at: Time,
    pub trunk: String,
    /// The remote to fetch before a rebase onto the trunk, if only Elbow has its latest commits.
    pub needs_fetch: Option<String>,
    /// The trunk has commits that the lane lacks.
    pub is_behind: bool,
    pub output: String,
    pub path: RepoPath,
    /// Counted from 1, in the lane's saved copy.
    pub line: u32,
    pub has_changed: bool,
    /// The other lanes. There are none if this lane failed alone.
    pub others: Vec<TrialPartner>,
}

#[derive(Clone)]
pub struct TrialPartner {
    pub name: String,
    pub owner: String,
    pub since: SinceTrial,
}

/// What has become of a lane since it was tried.
#[derive(Clone, Copy, PartialEq)]
pub enum SinceTrial {
    Unchanged,
    Changed,
    Landed,
    /// It has no work any more, and the trunk does not have that work either.
    Abandoned,
}

impl FailedTrial {
    /// Whether the failure would happen again: no lane of the trial has changed since, though some may have landed.
    pub fn still_holds(&self) -> bool {
        !self.has_changed && self.others.iter().all(|other| other.since != SinceTrial::Changed)
    }
}
