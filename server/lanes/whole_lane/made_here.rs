//! Which commits were written in this clone, according to its reflogs. A trial runs only those unasked.
//!
//! Authors and dates prove nothing, since anyone can set them. A reflog is written only by the local git.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gix::bstr::ByteSlice;

use crate::lanes::compare::snapshot::LaneSnapshot;
use crate::lanes::git::location::Location;
use crate::lanes::git::objects::{Commit, Id};
use crate::lanes::git::reflog::Reflog;
use crate::lanes::lane::Lane;
use crate::lanes::text::diff::diff;
use crate::model::{RepoPath, Result};

/// Answers for any number of lanes from one reading of the reflogs.
pub struct MadeHere<'a> {
    snapshot: &'a LaneSnapshot,
    origins: HashMap<Id, Origin>,
    rebases: Vec<Rebase>,
    known: HashMap<Id, bool>,
}

/// How a commit came to be, by the first reflog entry that made it.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// By `git commit`, `git merge` or `git revert`.
    Written,
    /// By amending that commit.
    Amended(Id),
    Picked,
}

/// A branch's tip before and after one rebase.
#[derive(Clone, Copy)]
struct Rebase {
    before: Id,
    after: Id,
    onto: Id,
}

impl<'a> MadeHere<'a> {
    pub fn read(snapshot: &'a LaneSnapshot) -> Self {
        let mut made = Self { snapshot, origins: HashMap::new(), rebases: Vec::new(), known: HashMap::new() };
        Reflog::all_local(&snapshot.repo.location).iter().for_each(|log| made.read_log(log));
        made
    }

    /// Whether every commit of the lane that its trunk lacks was made here. Doubt counts as no.
    pub fn lane(&mut self, lane: &Lane) -> bool {
        let commits = lane.fork_info.commits(&self.snapshot.repo.objects);
        // The files of a squash merge that is not yet committed may be anyone's.
        let is_squashing = lane.files().is_some_and(|it| it.git_dir.join("SQUASH_MSG").exists());
        lane.teammate.is_none()
            && !is_squashing
            && commits
                .is_ok_and(|commits| commits.is_empty() != lane.fork_info.is_ahead && self.all(&commits))
    }

    fn read_log(&mut self, log: &Reflog) {
        let mut is_rebasing = false;
        for line in log.lines() {
            let (before, after) = (Id::from(line.previous_oid()), Id::from(line.new_oid()));
            let message = line.message.to_str_lossy();
            let (action, detail) = message.split_once(": ").unwrap_or((&message, ""));
            let is_merge = action.starts_with("merge ") || action.starts_with("pull");
            let origin = match action {
                _ if action.ends_with("(finish)") || action.ends_with("(abort)") => {
                    let onto = detail.rsplit_once(" onto ").and_then(|(_, onto)| Id::parse(onto));
                    self.rebases.extend(onto.map(|onto| Rebase { before, after, onto }));
                    is_rebasing = false;
                    continue;
                }
                // A `git commit` in the middle of a rebase may record a commit that someone else wrote.
                _ if is_rebasing || action.ends_with("(start)") => {
                    is_rebasing = true;
                    continue;
                }
                "commit" | "commit (initial)" | "commit (merge)" | "revert" => Origin::Written,
                _ if is_merge && detail.starts_with("Merge made by") => Origin::Written,
                // Amending twice in one second can give the same commit again.
                "commit (amend)" if before != after => Origin::Amended(before),
                "cherry-pick" | "commit (cherry-pick)" if detail != "fast-forward" => Origin::Picked,
                _ => continue,
            };
            self.origins.entry(after).or_insert(origin);
        }
    }

    /// Oldest first, which keeps the recursion shallow.
    fn all(&mut self, commits: &[Arc<Commit>]) -> bool {
        commits.iter().rev().all(|commit| self.commit(commit))
    }

    fn commit(&mut self, commit: &Commit) -> bool {
        if let Some(&known) = self.known.get(&commit.id) {
            return known;
        }
        // A reflog can lead in a circle, which proves nothing.
        self.known.insert(commit.id, false);
        let is_own = match self.origins.get(&commit.id).copied() {
            Some(Origin::Written) => Ok(true),
            Some(Origin::Amended(before)) => self.unlanded(before).map(|commits| self.all(&commits)),
            Some(Origin::Picked) => self.copies_own_commit(commit),
            None => Ok(self.rebases.clone().into_iter().any(|it| self.rebased_own(commit, it) == Ok(true))),
        };
        self.known.insert(commit.id, is_own == Ok(true));
        is_own == Ok(true)
    }

    /// Whether this rebase made `commit` from a branch that held only own commits.
    fn rebased_own(&mut self, commit: &Commit, rebase: Rebase) -> Result<bool> {
        let has_it = |tip| -> Result<bool> { Ok(self.unlanded(tip)?.iter().any(|it| it.id == commit.id)) };
        if !has_it(rebase.after)? || has_it(rebase.onto)? || has_it(rebase.before)? {
            return Ok(false);
        }
        let before = self.unlanded(rebase.before)?;
        // An interactive rebase can also pick a commit from elsewhere.
        Ok(before.iter().any(|it| it.authored_at == commit.authored_at) && self.all(&before))
    }

    /// The reflog does not name the source of a cherry-pick, so an own commit must have the same changes.
    fn copies_own_commit(&mut self, commit: &Commit) -> Result<bool> {
        let objects = &self.snapshot.repo.objects;
        let others = self.origins.keys().filter(|&&id| id != commit.id);
        let mut sources: Vec<_> = others.filter_map(|&id| objects.commit(id).ok()).collect();
        sources.retain(|it| it.authored_at == commit.authored_at && it.info.subject == commit.info.subject);
        let changes = self.changes(commit)?;
        Ok(sources.iter().any(|it| self.changes(it).is_ok_and(|it| it == changes) && self.commit(it)))
    }

    /// For each file, the hashes of the lines that a commit adds.
    fn changes(&self, commit: &Commit) -> Result<Vec<(RepoPath, Vec<u64>)>> {
        let objects = &self.snapshot.repo.objects;
        let differences = objects.differences(commit.parents.first().copied(), Some(commit.id))?;
        let text = |blob| objects.text_of(blob).map(Option::unwrap_or_default);
        let hashes = |(path, [before, after]): (RepoPath, [Option<Id>; 2])| {
            Ok((path, diff(&text(before)?, &text(after)?).iter().map(|hunk| hunk.hash).collect()))
        };
        differences.into_iter().map(hashes).collect()
    }

    fn unlanded(&self, tip: Id) -> Result<Vec<Arc<Commit>>> {
        let objects = &self.snapshot.repo.objects;
        let commits = self.snapshot.lane_set.fork_cache.of(objects, &[tip], None)?.commits(objects)?;
        Ok(commits)
    }
}

/// The commits that `git commit` made on the lane's branch, including those that it no longer has.
pub(crate) fn committed_on(location: &Location, lane: &Lane) -> HashSet<Id> {
    let log = Reflog::of(location, lane.branch.as_deref());
    let commits = log.lines().filter(|line| line.message.starts_with(b"commit"));
    commits.map(|line| line.new_oid().into()).collect()
}
