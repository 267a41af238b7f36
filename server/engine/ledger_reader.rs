//! Reads the ledger for an analysis, as the caller or as the person in another worktree.

use std::collections::BTreeMap;
use std::time::Duration;

use super::analysis::LedgerReader;
use super::assess::input::Authors;
use super::{Engine, Identity, LedgerState, MaybeStale};
use crate::backend::typed;
use crate::lanes::{Change, Lane, LaneSnapshot};
use crate::model::ledger::{
    Ask, Attempts, BreakingItem, BreakingItems, Dismiss, FileState, LedgerOverview, Outstanding, Overview,
    Reply, Request, ShowAttempts, ShowOutstanding,
};
use crate::model::{Patterns, RepoPath, Result, Time};

/// How soon a team server that did not answer is asked again.
const RETRY: Duration = Duration::from_secs(2);

impl Engine {
    /// Fails where only the last known state can be had.
    pub fn ledger_state(&self, paths: &[RepoPath]) -> Result<LedgerState> {
        let mut state = self.last_known_state(paths)?;
        state.stale.take().map_or(Ok(state), Err)
    }

    /// Also answers while a team server is away. `assess` then adds an `unchecked` with the age.
    pub fn last_known_state(&self, paths: &[RepoPath]) -> Result<LedgerState> {
        let state = self.for_findings(None, self.last_known_claims(paths)?);
        Ok(LedgerState { authors: self.authors_by_worktree(), ..state })
    }

    /// The part of that state that tells whether an edit may go ahead.
    pub(super) fn last_known_claims(&self, paths: &[RepoPath]) -> Result<LedgerState> {
        let state = self.claims_on(None, paths)?;
        if self.maintain_locks(&state, paths)? { self.claims_on(None, paths) } else { Ok(state) }
    }

    /// The ledger's side of the overview.
    pub fn ledger_overview(&self) -> Result<LedgerOverview> {
        let mut overview = self.ask(Overview)?.answer;
        if self.end_landed(&mut Vec::new(), &mut overview.intents) {
            // Their contracts have ended with them.
            overview = self.ask(Overview)?.answer;
        }
        self.drop_orphans(&mut overview.locks);
        Ok(overview)
    }

    /// Hides a finding until its facts change. The id of a grouped finding lists its members' ids.
    pub fn dismiss(&self, path: &RepoPath, id: &str) -> Result<()> {
        id.split(',').try_for_each(|id| self.ask(Dismiss { path: path.clone(), id: id.to_owned() }).map(drop))
    }

    pub(crate) fn muted(&self, own: &[String]) -> Patterns {
        let shared = self.settings().map(|settings| settings.mute.globs().to_vec()).unwrap_or_default();
        // Both lists were checked when they were written.
        Patterns::try_from([&shared, own].concat()).unwrap_or_default()
    }

    /// The state without its authors, and without what [`Self::for_findings`] adds.
    fn claims_on(&self, other: Option<&Lane>, paths: &[RepoPath]) -> Result<LedgerState> {
        let MaybeStale { reply, stale } = self.read_for(other, FileState { paths: paths.to_vec() })?;
        let (mut files, skew) = (reply.answer, self.measure_skew(reply.now));
        if other.is_some() {
            // What they have chosen not to hear is still there for me to see.
            (files.mutes, files.dismissed) = Default::default();
        } else {
            self.notices.lock().has_intents = stale.is_none().then_some(!files.my_intents.is_empty());
        }
        let orphans = self.take_orphans(&mut files.locks);
        let worktree = other.and_then(|lane| lane.worktree.as_ref()).unwrap_or(&self.location);
        self.add_remote_baselines(worktree, &mut files.locks, paths, reply.now);
        let due =
            files.expires.into_iter().chain(reply.due).min().map(|due| Time::now() + due.since(reply.now));
        Ok(LedgerState {
            due: if stale.is_some() { Some(Time::now() + RETRY) } else { due },
            signature_checks: Default::default(),
            muted: Default::default(),
            authors: Default::default(),
            ids: self.worktree_ids(),
            orphans,
            skew,
            files,
            stale,
        })
    }

    /// Adds what only findings need. It may ask git.
    fn for_findings(&self, other: Option<&Lane>, mut state: LedgerState) -> LedgerState {
        if other.is_none() {
            self.drop_undone_edits(&mut state.files);
        }
        LedgerState { muted: self.muted(&state.files.mutes), ..state }
    }

    /// A read for another worktree never leaves this machine.
    fn read_for<A: Ask>(&self, other: Option<&Lane>, ask: A) -> Result<MaybeStale<A::Answer>> {
        let Some((worktree, owner)) = other.and_then(|lane| Some((lane.worktree.as_ref()?, &lane.owner)))
        else {
            return self.request_or_stale(ask);
        };
        let caller = Identity::default().caller(worktree, self.worktree_ids().of(worktree), || owner.clone());
        let reply = self.ledger().read_local_copy(Request { id: None, caller, action: ask.into() })?;
        Ok(MaybeStale { reply: typed::<A>(reply)?, stale: None })
    }
}

impl LedgerReader for Engine {
    fn state_of_files(&self, other: Option<&Lane>, paths: &[RepoPath]) -> Result<LedgerState> {
        Ok(self.for_findings(other, self.claims_on(other, paths)?))
    }

    fn authors(&self) -> BTreeMap<String, Authors> {
        self.authors_by_worktree()
    }

    fn attempts(&self) -> Attempts {
        // Without the marks there are only more warnings, so a failure hides nothing.
        self.read_local_copy(ShowAttempts).map(|reply| reply.answer).unwrap_or_default()
    }

    fn changes_by_agent(&self, snapshot: &LaneSnapshot) -> Result<Vec<(String, Vec<Change>)>> {
        self.split_by_agent(snapshot)
    }

    fn outstanding(&self, other: Option<&Lane>) -> Result<Reply<Outstanding>> {
        // That the answer is only the last known one is said with the state of the files.
        Ok(self.read_for(other, ShowOutstanding)?.reply)
    }

    fn breaking_items(&self, other: Option<&Lane>, request: BreakingItems) -> Result<Vec<BreakingItem>> {
        // The request holds hashes of the words in my new lines, which a team server must not get.
        let reply = if other.is_some() {
            self.read_for(other, request)?.reply
        } else {
            self.read_local_copy(request)?
        };
        Ok(reply.answer)
    }
}
