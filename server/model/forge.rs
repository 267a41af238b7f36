//! What `elbow fetch` last learnt from the remotes and their forge. The commits are under `refs/elbow/`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Error, Gap, Time, limits, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Forge {
    GitHub,
    GitLab,
}

/// An open pull request, or merge request. Its texts are other people's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PullRequest {
    pub number: u64,
    pub title: String,
    pub url: String,
    /// The branch that it is to be merged into.
    pub base: String,
    /// The branch that it comes from, which may be in a fork.
    pub branch: String,
    pub is_from_fork: bool,
    /// The id of its last commit.
    pub tip: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FetchRecord {
    pub remotes: BTreeMap<String, FetchedRemote>,
    pub requests: RequestList,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FetchedRemote {
    pub attempts: Attempts,
    /// The branches that differed from the user's remote-tracking refs, each with the commit that the user's
    /// ref had then, if any. Once that ref moves, the user's fetch or push is the later news.
    pub outdated: BTreeMap<String, Option<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RequestList {
    pub attempts: Attempts,
    pub forge: Option<Forge>,
    /// The remote that the requests are made against.
    pub remote: String,
    pub open: BTreeMap<u64, PullRequest>,
    /// A request with one of these numbers is closed or merged, unless it is in `open`.
    pub covered: Range<u64>,
    /// The last commits of closed requests, while a branch still points to them.
    pub closed_tips: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempts {
    pub tried_at: Time,
    pub succeeded_at: Option<Time>,
    pub failures_in_a_row: u32,
    pub failure: Option<Error>,
}

impl Forge {
    pub const ALL: [Self; 2] = [Self::GitHub, Self::GitLab];

    /// A request's head is `refs/FOLDER/NUMBER/head`.
    pub fn ref_folder(self) -> &'static str {
        match self {
            Self::GitHub => "pull",
            Self::GitLab => "merge-requests",
        }
    }

    /// `#12` or `!12`.
    pub fn label(self, number: u64) -> String {
        format!("{}{number}", if self == Self::GitHub { '#' } else { '!' })
    }

    /// The request that a ref such as `refs/pull/12/head` is the head of, also under `refs/elbow/`.
    pub fn request_of_ref(name: &str) -> Option<(Self, u64)> {
        let name = name.strip_prefix("refs/elbow/").or_else(|| name.strip_prefix("refs/"))?;
        let (folder, number) = name.strip_suffix("/head")?.split_once('/')?;
        Some((Self::ALL.into_iter().find(|forge| forge.ref_folder() == folder)?, number.parse().ok()?))
    }
}

impl FetchRecord {
    /// One notice for each thing that could not be fetched, with the age of what is known of it. A remote's
    /// failure is of no interest once the user has fetched by hand.
    pub fn gaps(&self, users_fetch: Option<Time>, now: Time) -> Vec<Gap> {
        let remotes = self.remotes.iter().map(|(name, remote)| (name.as_str(), &remote.attempts));
        let remotes = remotes.filter(|(_, attempts)| users_fetch < Some(attempts.tried_at));
        let gap = |(name, attempts): (&str, &Attempts)| {
            let failure = attempts.failure.clone()?;
            let age = attempts.succeeded_at.map(|at| format!("; last fetched {}", words::ago(at, now)));
            let message = failure.message + &age.unwrap_or_default();
            Some(Gap::new(name, message, false).hint(failure.hint))
        };
        remotes.chain([("pull requests", &self.requests.attempts)]).filter_map(gap).collect()
    }
}

impl RequestList {
    pub fn is_closed(&self, number: u64) -> bool {
        self.covered.contains(&number) && !self.open.contains_key(&number)
    }
}

impl Attempts {
    /// Each failure in a row doubles the wait.
    pub fn is_due(&self, interval: Duration, now: Time) -> bool {
        let backoff = interval.saturating_mul(1 << self.failures_in_a_row.min(16));
        !now.is_within(self.tried_at, backoff.min(limits::FETCH_BACKOFF_MAX).max(interval))
    }

    pub fn record(&mut self, outcome: Result<(), Error>, now: Time) {
        self.tried_at = now;
        self.failure = outcome.err();
        if self.failure.is_some() {
            self.failures_in_a_row = self.failures_in_a_row.saturating_add(1);
        } else {
            (self.succeeded_at, self.failures_in_a_row) = (Some(now), 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_double_the_wait_up_to_a_limit_and_a_success_resets_it() {
        let (mut attempts, start) = (Attempts::default(), Time::from_seconds(1_000_000));
        let minutes_to_wait = |attempts: &Attempts| {
            (0..).find(|&minutes| {
                attempts.is_due(Duration::from_mins(5), start + Duration::from_mins(minutes))
            })
        };
        assert_eq!(minutes_to_wait(&attempts), Some(0));
        for minutes in [10, 20, 40, 60, 60] {
            attempts.record(Err(Error::bad_input("offline")), start);
            assert_eq!(minutes_to_wait(&attempts), Some(minutes));
        }
        attempts.record(Ok(()), start);
        assert_eq!(minutes_to_wait(&attempts), Some(5));
    }
}
