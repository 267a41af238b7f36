//! The facts about my files that come from other files: broken uses, duplicates, contracts and failed trials.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::FailedTrial;
use crate::lanes::{FileView, Lane, LaneKind, OtherChange, Text};
use crate::model::ledger::{Item, Review};
use crate::model::{Gap, RepoPath, Time};
use crate::syntax::duplicates::Duplicate;
use crate::syntax::uses::{Change, Site, StaleUse};

#[derive(Clone, Default)]
pub struct CrossFile {
    /// Keyed by my file. Each entry has the text that its line numbers refer to.
    pub stale_uses: BTreeMap<RepoPath, (Text, Vec<StaleUseGroup>)>,
    pub one_sided_uses: BTreeMap<RepoPath, (Text, Vec<OneSidedUse>)>,
    pub duplicates: BTreeMap<RepoPath, (Text, Vec<DuplicateWith>)>,
    pub contracts: BTreeMap<RepoPath, ContractImpact>,
    /// Keyed by my file. Each entry has the file's saved text.
    pub failed_trials: BTreeMap<RepoPath, (Text, Vec<FailedTrial>)>,
    pub gaps: Vec<Gap>,
    /// Where a change in another worktree can break a use. It is filled only for an editor.
    pub folders_to_watch: BTreeSet<RepoPath>,
}

#[derive(Clone)]
pub struct StaleUseGroup {
    pub lane: Arc<Lane>,
    /// The other agent, if `lane` is my own and we share its worktree.
    pub agent: Option<String>,
    pub changed_at: Time,
    /// Whether the use is mine and the definition theirs, or the other way round.
    pub use_is_mine: bool,
    /// Whether the uses came from the trunk, and my lane already has them after a rebase or a merge.
    pub is_from_trunk: bool,
    /// One use of mine, or all their uses of one definition of mine.
    pub uses: Vec<StaleUse>,
}

/// A stale use in my lane that is not reported to the other lane.
#[derive(Clone)]
pub struct OneSidedUse {
    pub lane: Arc<Lane>,
    pub kind: OneSidedUseKind,
    pub stale: StaleUse,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OneSidedUseKind {
    /// The line mentions the name, but nothing proves that it refers to this definition.
    Unproved,
    /// The trunk made the breaking change, and my lane already has it after a rebase or a merge.
    Rebased,
}

/// A name, key or number that another lane adds too.
#[derive(Clone)]
pub struct DuplicateWith {
    pub duplicate: Duplicate,
    pub lane: Arc<Lane>,
    pub who: String,
    pub changed_at: Time,
    /// Their file, and the line there unless they are a teammate.
    pub path: RepoPath,
    pub line: Option<u32>,
    pub came_first: bool,
    /// My lane adds later migrations, which must stay after this one.
    pub has_later_migrations: bool,
    /// Theirs came from the trunk, and my lane has it by now.
    pub is_already_in_mine: bool,
}

impl DuplicateWith {
    pub fn new(
        (duplicate, line): (Duplicate, Option<u32>),
        my_lane: &Lane,
        mine: &FileView,
        theirs: &OtherChange,
    ) -> Self {
        let OtherChange { lane, who, changed_at, path, since, .. } = theirs.clone();
        // Both lanes must agree on who was first, so a tie is decided by the lanes' names.
        let came_first = lane.kind == LaneKind::Trunk
            || (since, &lane.name) < (mine.since.unwrap_or(Time::now()), &my_lane.name);
        Self {
            duplicate,
            lane,
            who,
            changed_at,
            path,
            line,
            came_first,
            has_later_migrations: false,
            is_already_in_mine: false,
        }
    }
}

/// How other actors' contracts affect one of my files.
#[derive(Clone, Default)]
pub struct ContractImpact {
    /// The text that the mentions' lines refer to.
    pub text: Text,
    pub mentions: Vec<ContractMention>,
    /// What I did here that can break those who rely on it.
    pub breaking: Vec<Change>,
}

/// A place in my file that names what another contract changes.
#[derive(Clone)]
pub struct ContractMention {
    pub item: Arc<Item>,
    /// My verdict on the item, if it is still open.
    pub review: Option<Review>,
    /// The definition's signature in my lane.
    pub signature: Option<String>,
    pub site: Site,
}

impl CrossFile {
    pub fn add_one_sided_use(&mut self, text: &Text, found: OneSidedUse) {
        self.one_sided_uses
            .entry(found.stale.path.clone())
            .or_insert((text.clone(), Vec::new()))
            .1
            .push(found);
    }

    pub fn has_nothing_for(&self, path: &RepoPath) -> bool {
        !self.stale_uses.contains_key(path)
            && !self.one_sided_uses.contains_key(path)
            && !self.duplicates.contains_key(path)
            && !self.contracts.contains_key(path)
            && !self.failed_trials.contains_key(path)
            && !self.gaps.iter().any(|gap| gap.bears_on(path))
    }
}
