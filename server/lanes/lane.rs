//! A line of work: a worktree, a branch, a trunk, or what a teammate has published.

use std::sync::Arc;

use crate::lanes::git::location::Location;
use crate::lanes::history::fork_point::ForkInfo;
use crate::lanes::history::stack_base::BranchHistory;
use crate::lanes::published::teammate::Teammate;
use crate::model::Time;
use crate::model::forge::PullRequest;

#[derive(Clone, Debug)]
pub struct Lane {
    /// Names are not unique: without a remote, the trunk and a worktree on it are both called `main`.
    pub name: String,
    pub kind: LaneKind,
    pub owner: String,
    /// The subject of its last own commit.
    pub subject: Option<String>,
    /// When its last commit was made.
    pub moved_at: Time,
    pub worktree: Option<Location>,
    pub teammate: Option<Arc<Teammate>>,
    /// The name of the trunk lane that it lands on. Empty if it has none.
    pub trunk: String,
    pub bot: bool,
    /// A branch that has not moved for `branch-days`.
    pub is_old: bool,
    pub request: Option<Arc<LaneRequest>>,
    /// A remote for which Elbow has seen a newer commit than the user's refs have. Until the user fetches it, a git
    /// command with this lane's name would get the older commit.
    pub needs_fetch: Option<String>,
    /// Tells lanes apart where names do not.
    pub(super) key: u128,
    pub(super) fork_info: Arc<ForkInfo>,
    /// The full name of its ref.
    pub(super) branch: Option<String>,
    /// Whether the files in its worktree count as its work. In another worktree they do not during a rebase or a
    /// bisection, when git has other commits checked out there.
    pub(super) has_files: bool,
    pub(super) has_drafts: bool,
    /// Git has no record of whether it lands on the default trunk or on `develop`.
    pub(super) may_land_on_either: bool,
}

/// The pull request or merge request that a lane is the head of.
#[derive(Debug)]
pub struct LaneRequest {
    /// `#12` or `!12`.
    pub label: String,
    /// `None` if no forge has said whether it is open.
    pub open: Option<PullRequest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneKind {
    Worktree,
    Branch,
    Trunk,
    Teammate,
}

impl Lane {
    /// A lane that is only its commits, with no ref and no worktree.
    pub(super) fn of_commits(name: String, trunk: String, fork_info: Arc<ForkInfo>) -> Self {
        Self {
            name,
            kind: LaneKind::Branch,
            owner: fork_info.info.author.clone(),
            subject: fork_info.is_ahead.then(|| fork_info.info.subject.clone()),
            moved_at: fork_info.info.at,
            worktree: None,
            teammate: None,
            trunk,
            bot: false,
            is_old: false,
            request: None,
            needs_fetch: None,
            key: 0,
            fork_info,
            branch: None,
            has_files: false,
            has_drafts: false,
            may_land_on_either: false,
        }
    }

    /// Whether the two lanes have one trunk, so that their work can collide.
    pub fn is_comparable_to(&self, other: &Self) -> bool {
        self.fork_info.lands_on == other.fork_info.lands_on
    }

    /// Whether it is an old branch or a closed pull request, which nobody is about to land.
    pub fn is_dormant(&self) -> bool {
        self.is_old || self.request.as_ref().is_some_and(|request| request.open.is_none())
    }

    /// Whether findings about its work never rise above information.
    pub fn only_informs(&self) -> bool {
        self.bot || self.is_dormant()
    }

    pub fn open_request(&self) -> Option<&PullRequest> {
        self.request.as_ref()?.open.as_ref()
    }

    /// Whether its trunk has commits that it lacks.
    pub fn is_behind(&self, trunk: &Self) -> bool {
        self.fork_info.base != trunk.fork_info.tip()
    }

    /// Whether both are the same lane, which equal names do not prove.
    pub fn is(&self, other: &Self) -> bool {
        self.key == other.key
    }

    pub(super) fn history(&self) -> BranchHistory<'_> {
        let upstream = self.teammate.as_ref().and_then(|teammate| teammate.upstream);
        BranchHistory {
            fork_info: &self.fork_info,
            branch: self.branch.as_deref(),
            upstream,
            is_bare_branch: self.kind == LaneKind::Branch,
        }
    }

    pub(super) fn files(&self) -> Option<&Location> {
        self.worktree.as_ref().filter(|_| self.has_files)
    }
}
