//! What the ledger says about some files.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Authors;
use crate::engine::assess::MyFile;
use crate::engine::assess::signature_check::SignatureCheckCache;
use crate::lanes::{Lane, Location};
use crate::model::ledger::{ActorKind, FileClaims, Lock, Relation, is_named_after};
use crate::model::{Error, Finding, Gap, Patterns, RepoPath, Result, Symbol, Time};

pub struct LedgerState {
    pub files: FileClaims,
    /// The next moment at which this goes out of date with no write, as when a lock expires. It is by this machine's
    /// clock.
    pub due: Option<Time>,
    /// Set if the ledger could not be read, and this is the last known state. The error says why, and how old the state
    /// is.
    pub stale: Option<Error>,
    /// The locks that were left out of `files` because git has removed their worktree.
    pub(crate) orphans: Vec<Lock>,
    /// The agents that hooks have seen edit each worktree of this clone, by its id.
    pub(crate) authors: BTreeMap<String, Authors>,
    pub(crate) ids: WorktreeIds,
    /// The times in `files` are by the ledger's clock.
    pub(crate) skew: Skew,
    pub(crate) signature_checks: SignatureCheckCache,
    pub(crate) muted: Patterns,
}

impl LedgerState {
    /// Why a read of the ledger may lack something.
    pub fn gap(read: &Result<Self>) -> Option<Gap> {
        read.as_ref().map_or_else(Some, |state| state.stale.as_ref()).cloned().map(Gap::from)
    }

    pub fn held_in<'a>(&'a self, path: &'a RepoPath) -> impl Iterator<Item = &'a Symbol> {
        let mine = self.files.locks.iter().filter(|lock| self.files.relation(&lock.who) == Relation::Mine);
        mine.flat_map(Lock::names).filter(move |symbol| symbol.path == *path)
    }

    /// The same file, with `now` converted to the ledger's clock.
    pub(crate) fn by_ledger_clock<'a>(&self, my_file: MyFile<'a>) -> MyFile<'a> {
        MyFile { now: self.skew.to_ledger(my_file.now), ..my_file }
    }

    /// Whether nothing here can lead to a finding in the file, so that it need not be parsed.
    pub(crate) fn has_nothing_for(&self, path: &RepoPath) -> bool {
        let (files, file) = (&self.files, Symbol::file(path.clone()));
        self.stale.is_none()
            && !files.locks.iter().any(|lock| lock.overlaps(&file))
            && !files.intents.iter().any(|intent| intent.covers(&file))
            && !files.items.iter().any(|item| item.symbol.as_ref().is_some_and(|it| it.path == *path))
            && !files.recent_edits.iter().any(|edit| edit.symbol.path == *path)
    }

    /// Who is working on a symbol in another lane, and why, as far as the ledger knows. An intent that names only other
    /// places is given as the reason only for uncommitted work, since a commit has its own subject.
    pub(crate) fn attribution(
        &self,
        lane: &Lane,
        symbol: &Symbol,
        is_committed: bool,
    ) -> (Option<&str>, Option<&str>) {
        let Some(worktree) = self.ids.of_lane(lane) else {
            return (None, None);
        };
        let edits =
            self.files.recent_edits.iter().filter(|it| it.worktree == worktree && it.symbol.overlaps(symbol));
        let editor = edits.max_by_key(|edit| edit.at).map(|edit| edit.who.as_str());
        let holder = self.files.locks.iter().find(|lock| lock.worktree == worktree && lock.overlaps(symbol));
        let agent = self.authors.get(&worktree).and_then(|authors| authors.last_in(symbol));
        let who = editor.or(agent).or(holder.map(|lock| lock.who.as_str()));
        let intents = self
            .files
            .intents
            .iter()
            .chain(&self.files.all_intents)
            .filter(|it| it.worktree == worktree && !it.review);
        let intent = intents
            .filter(|it| who.is_none_or(|who| it.who == who))
            .filter(|it| !is_committed || it.may_cover(symbol))
            .max_by_key(|it| (it.covers(symbol), it.since));
        let why = intent.map(|intent| &intent.description).or(holder.and_then(|lock| lock.reason.as_ref()));
        // If the actor is the lane's owner, git's name is kept, so that the name does not change once they use the
        // ledger.
        let who =
            who.or(intent.map(|intent| intent.who.as_str())).filter(|who| !is_named_after(who, &lane.owner));
        (who, why.map(String::as_str))
    }

    /// Whether a hook has seen an agent of this name edit, or the ledger has said that it is one.
    pub(crate) fn is_agent(&self, who: &str) -> bool {
        self.files.actors.get(who).is_some_and(|actor| actor.kind == ActorKind::Agent)
            || self.authors.values().any(|authors| authors.names().contains(who))
    }

    pub(crate) fn silences(&self, finding: &Finding) -> bool {
        finding.can_be_silenced()
            && (self.files.dismissed.contains(&finding.id) || is_muted(&self.muted, finding))
    }
}

fn is_muted(muted: &Patterns, finding: &Finding) -> bool {
    [finding.lane.as_str(), finding.path.as_str(), &finding.who].iter().any(|name| muted.matches(name))
}

/// How many milliseconds the ledger's clock is ahead of this machine's.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Skew(pub i64);

impl Skew {
    pub fn to_ledger(self, time: Time) -> Time {
        Time(time.0.saturating_add(self.0))
    }

    pub fn to_local(self, time: Time) -> Time {
        Time(time.0.saturating_sub(self.0))
    }
}

/// The ids by which the ledger knows this clone's worktrees.
#[derive(Clone, Default)]
pub struct WorktreeIds {
    pub prefix: String,
}

impl WorktreeIds {
    pub fn of(&self, worktree: &Location) -> String {
        format!("{}{}", self.prefix, worktree.id())
    }

    pub fn of_lane(&self, lane: &Lane) -> Option<String> {
        let theirs = || lane.teammate.as_ref().map(|it| it.published.head.worktree.clone());
        lane.worktree.as_ref().map(|worktree| self.of(worktree)).or_else(theirs)
    }

    /// Git's own name for the worktree with this id, if it is or was one of this clone's.
    pub fn local<'a>(&self, id: &'a str) -> Option<&'a str> {
        id.strip_prefix(&self.prefix)
    }

    /// Whether a worktree with this id is, or was, one of this clone's.
    pub fn is_here(&self, id: &str) -> bool {
        id.starts_with(&self.prefix)
    }
}
