//! What git's reflog remembers of a lane's branch.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::refs::file::log::{self, LineRef};

use super::head::Checkout;
use super::location::Location;
use super::objects::Id;
use super::refs::reftable::Reftable;
use crate::model::Time;

/// How many reflog entries are searched for a branch's former tips. A lane that was stacked on an older tip than that
/// is no longer recognised as stacked.
const FORMER_TIPS: usize = 200;

const AMENDMENT: &[u8] = b"commit (amend)";

pub(crate) struct Reflog(Vec<u8>);

impl Reflog {
    /// `branch` is the full name of a ref.
    pub fn of(location: &Location, branch: Option<&str>) -> Self {
        branch.map_or(Self(Vec::new()), |branch| Self::read(&location.common_dir, branch))
    }

    /// The reflogs of all local branches, then of each worktree's `HEAD`.
    pub fn all_local(location: &Location) -> Vec<Self> {
        let common_dir = &location.common_dir;
        let mut logs = Vec::new();
        if let Some(reftable) = Reftable::of(common_dir) {
            let branches = reftable.refs(&["refs/heads/"]).unwrap_or_default();
            logs.extend(branches.iter().map(|(name, _)| Self(reftable.reflog(name))));
        }
        let mut pending = vec![common_dir.join("logs/refs/heads")];
        while let Some(path) = pending.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => pending.extend(entries.flatten().map(|entry| entry.path())),
                Err(_) => logs.extend(fs::read(path).map(Self)),
            }
        }
        logs.extend(git_dirs(location).map(|git_dir| Self::of_head(&git_dir)));
        logs
    }

    fn read(git_dir: &Path, name: &str) -> Self {
        Self(match Reftable::of(git_dir) {
            Some(reftable) => reftable.reflog(name),
            None => fs::read(git_dir.join("logs").join(name)).unwrap_or_default(),
        })
    }

    pub fn last_moved(&self) -> Option<Time> {
        self.lines().last().map(|line| Time::from_seconds(line.signature.seconds()))
    }

    /// The commits that the branch has lately pointed to.
    pub fn tips(&self) -> HashSet<Id> {
        let moves: Vec<_> = self.lines().map(|line| [line.previous_oid(), line.new_oid()]).collect();
        moves
            .iter()
            .rev()
            .take(FORMER_TIPS)
            .flatten()
            .filter(|id| !id.is_null())
            .map(|&id| id.into())
            .collect()
    }

    pub fn amends(&self, commit: Id) -> bool {
        self.lines()
            .any(|line| line.message.starts_with(AMENDMENT) && Id::from(line.previous_oid()) == commit)
    }

    /// Whether `git branch -m` took this full name from the branch.
    pub fn was_named(&self, name: &str) -> bool {
        let opening = format!("Branch: renamed {name} to ");
        self.lines().any(|line| line.message.starts_with(opening.as_bytes()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the commit was created on this branch, and not taken from another.
    pub fn created(&self, commit: Id) -> bool {
        let rebases_or_merges = |line: LineRef| {
            Id::from(line.new_oid()) == commit
                && ["(finish)", "Merge made"].iter().any(|it| line.message.contains_str(it))
        };
        self.commits_made().any(|(made, _)| made == commit) || self.lines().any(rebases_or_merges)
    }

    /// The time of the last `git commit --amend`, or of the last `fixup!`, `squash!` or `amend!` commit. These put new
    /// work into a commit that keeps its old author date.
    pub fn last_amended(&self) -> Option<Time> {
        let openings = [AMENDMENT, b"commit: fixup!", b"commit: squash!", b"commit: amend!"];
        let amendments = self.lines().filter(|line| openings.iter().any(|it| line.message.starts_with(it)));
        amendments.map(|line| Time::from_seconds(line.signature.seconds())).max()
    }

    /// The reflog of a worktree's `HEAD`.
    pub fn of_head(git_dir: &Path) -> Self {
        Self::read(git_dir, "HEAD")
    }

    /// Whether the repository's first commit was made on this branch, here.
    pub fn starts_a_history(&self) -> bool {
        self.lines().next().is_some_and(|line| line.message.starts_with(b"commit (initial)"))
    }

    /// The names of what a local branch may have been created from, such as `origin/develop`. Git often records only
    /// `HEAD`. Then every branch that a worktree had checked out at that commit is a candidate.
    pub fn start_points(location: &Location, branch: &str) -> Vec<String> {
        let own = Self::of(location, Some(&format!("refs/heads/{branch}")));
        let Some(creation) = own.lines().next() else { return Vec::new() };
        match creation.message.strip_prefix(b"branch: Created from ") {
            Some(b"HEAD") => {}
            start => return start.map(|it| it.to_str_lossy().into_owned()).into_iter().collect(),
        }
        let (second, commit) = (creation.signature.seconds(), creation.new_oid().into());
        let heads: Vec<_> = git_dirs(location).map(|git_dir| (Self::of_head(&git_dir), git_dir)).collect();
        // `git switch -c` also logs the switch from the old branch, in the same second or the next.
        let lines = heads.iter().flat_map(|(log, _)| log.lines());
        let mut switches = lines
            .filter(|line| (second..=second + 1).contains(&line.signature.seconds()))
            .filter(|line| Id::from(line.previous_oid()) == commit)
            .filter_map(switch_in);
        if let Some((from, _)) = switches.find(|&(from, to)| to == branch && from != branch) {
            return vec![from.to_owned()];
        }
        let names = heads.iter().flat_map(|(log, git_dir)| log.branches_at(git_dir, commit, second));
        names.filter(|name| name != branch).collect()
    }

    /// The branches that this `HEAD` was on while it pointed to `commit`, at any moment in the given `second`.
    fn branches_at(&self, git_dir: &Path, commit: Id, second: i64) -> Vec<String> {
        let (mut branch, mut found) = (Checkout::head_branch(git_dir), Vec::new());
        let lines: Vec<_> = self.lines().collect();
        for line in lines.into_iter().rev() {
            let at = line.signature.seconds();
            if at <= second && Id::from(line.new_oid()) == commit {
                found.extend(branch.clone());
            }
            if at < second {
                break;
            }
            branch = switch_in(line).map(|(from, _)| from.to_owned()).or(branch);
        }
        found
    }

    /// The stashes that were made on a branch.
    pub fn stashes(location: &Location, branch: &str) -> Vec<Id> {
        let openings = [format!("WIP on {branch}: "), format!("On {branch}: ")];
        let log = Self::of(location, Some("refs/stash"));
        let own = log.lines().filter(|line| openings.iter().any(|it| line.message.starts_with_str(it)));
        own.map(|line| line.new_oid().into()).collect()
    }

    /// The commits that brought new work here, oldest first, each with its time in whole seconds. A merge, or a rebase
    /// with no conflict, brings no new work.
    pub fn commits_made(&self) -> impl Iterator<Item = (Id, Time)> {
        let is_written = |message: &[u8]| {
            let action = message.split_str(":").next().unwrap_or_default();
            let actions = ["commit", "commit (amend)", "cherry-pick", "revert", "am"];
            actions.iter().any(|it| it.as_bytes() == action) || action.ends_with(b"(continue)")
        };
        let written = self.lines().filter(move |line| is_written(line.message));
        written.map(|line| (line.new_oid().into(), Time::from_seconds(line.signature.seconds())))
    }

    pub fn lines(&self) -> impl Iterator<Item = LineRef<'_>> {
        log::iter::forward(&self.0).flatten()
    }
}

/// The git directory of each worktree.
fn git_dirs(location: &Location) -> impl Iterator<Item = PathBuf> {
    let linked = fs::read_dir(location.common_dir.join("worktrees")).into_iter().flatten().flatten();
    [location.common_dir.clone()].into_iter().chain(linked.map(|entry| entry.path()))
}

/// What `HEAD` left and what it went to, if the line records a switch.
fn switch_in(line: LineRef<'_>) -> Option<(&str, &str)> {
    line.message.to_str().ok()?.strip_prefix("checkout: moving from ")?.split_once(" to ")
}
