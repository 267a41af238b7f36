//! What it takes other files to tell: broken uses, and uses of what a contract changes.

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
    /// By my file, with the text that their lines refer to.
    pub stale_uses: BTreeMap<RepoPath, (Text, Vec<StaleUseGroup>)>,
    pub lone_uses: BTreeMap<RepoPath, (Text, Vec<LoneUse>)>,
    pub duplicates: BTreeMap<RepoPath, (Text, Vec<DuplicateWith>)>,
    pub contracts: BTreeMap<RepoPath, ContractImpact>,
    /// By my file, with its saved text.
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
    /// Whether the uses are the trunk's, and my lane has them already.
    pub is_taken_in: bool,
    /// One use of mine, or all their uses of one definition of mine.
    pub uses: Vec<StaleUse>,
}

/// A stale use of mine that only I am told of.
#[derive(Clone)]
pub struct LoneUse {
    pub lane: Arc<Lane>,
    pub kind: LoneUseKind,
    pub stale: StaleUse,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoneUseKind {
    /// The line has the name, and nothing proves that it means this definition.
    Unproved,
    /// My lane already has the trunk's change.
    Rebased,
}

/// A name, key or number that another lane takes too.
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
}

impl DuplicateWith {
    pub fn new(
        (duplicate, line): (Duplicate, Option<u32>),
        my_lane: &Lane,
        mine: &FileView,
        theirs: &OtherChange,
    ) -> Self {
        let OtherChange { lane, who, changed_at, path, since, .. } = theirs.clone();
        // Both lanes must agree on who yields, so a tie goes by their names.
        let came_first = lane.kind == LaneKind::Trunk
            || (since, &lane.name) < (mine.since.unwrap_or(Time::now()), &my_lane.name);
        Self { duplicate, lane, who, changed_at, path, line, came_first }
    }
}

/// What the contracts of others have to do with one of my files.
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
    pub fn add_lone_use(&mut self, text: &Text, found: LoneUse) {
        self.lone_uses.entry(found.stale.path.clone()).or_insert((text.clone(), Vec::new())).1.push(found);
    }

    pub fn has_nothing_for(&self, path: &RepoPath) -> bool {
        !self.stale_uses.contains_key(path)
            && !self.lone_uses.contains_key(path)
            && !self.duplicates.contains_key(path)
            && !self.contracts.contains_key(path)
            && !self.failed_trials.contains_key(path)
            && !self.gaps.iter().any(|gap| gap.bears_on(path))
    }
}
