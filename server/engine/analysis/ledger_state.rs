//! What the ledger says about some files.

use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use crate::engine::contracts::SignatureCheckCache;
use crate::engine::team::clock_skew::Skew;
use crate::engine::{Engine, MaybeStale, MyFile, WorktreeIds};
use crate::lanes::Lane;
use crate::model::ledger::{
    Dismiss, Edited, EndWorktrees, FileClaims, FileState, Heartbeat, IntentState, Lock, Relation,
    is_named_after,
};
use crate::model::{Error, Finding, Patterns, RepoPath, Result, Symbol, Time};

/// How soon a team server that did not answer is asked again.
const RETRY: Duration = Duration::from_secs(2);

pub struct LedgerState {
    pub files: FileClaims,
    /// When time alone first changes any of this, by this machine's clock.
    pub due: Option<Time>,
    /// Why this is only the last known state, and how old it is.
    pub stale: Option<Error>,
    pub(crate) ids: WorktreeIds,
    /// The times in `files` are by the ledger's clock.
    pub(crate) skew: Skew,
    pub(crate) signature_checks: SignatureCheckCache,
    muted: Patterns,
}

impl Engine {
    pub fn ledger_state(&self, paths: &[RepoPath]) -> Result<LedgerState> {
        let mut ledger = self.last_known_state(paths)?;
        ledger.stale.take().map_or(Ok(ledger), Err)
    }

    /// Also answers while a team server is away. `assess` then adds an `unchecked` with the age.
    pub fn last_known_state(&self, paths: &[RepoPath]) -> Result<LedgerState> {
        let hear = || self.request_or_stale(FileState { paths: paths.to_vec() });
        let mut heard = hear()?;
        if heard.stale.is_none() && self.follow_moves_to(paths, false)? {
            heard = hear()?;
        }
        let MaybeStale { reply, stale } = heard;
        let (mut files, skew) = (reply.answer, self.measure_skew(reply.now));
        self.notices.lock().has_intents = stale.is_none().then_some(!files.my_intents.is_empty());
        self.drop_orphans(&mut files.locks);
        self.add_remote_baselines(&mut files.locks, reply.now);
        let due =
            files.expires.into_iter().chain(reply.due).min().map(|due| Time::now() + due.since(reply.now));
        let due = stale.as_ref().map_or(due, |_| Some(Time::now() + RETRY));
        Ok(LedgerState {
            signature_checks: SignatureCheckCache::default(),
            muted: self.muted(&files.mutes),
            ids: self.worktree_ids(),
            skew,
            files,
            due,
            stale,
        })
    }

    /// Hides a finding until its facts change. The id of a grouped finding lists its members'.
    pub fn dismiss(&self, path: &RepoPath, id: &str) -> Result<()> {
        id.split(',').try_for_each(|id| self.ask(Dismiss { path: path.clone(), id: id.to_owned() }).map(drop))
    }

    pub(crate) fn muted(&self, own: &[String]) -> Patterns {
        let shared = self.settings().map(|settings| settings.mute.globs().to_vec()).unwrap_or_default();
        // Both lists were checked when they were written.
        Patterns::try_from([&shared, own].concat()).unwrap_or_default()
    }

    /// Ends the locks whose worktree is gone, and returns whether there were any.
    pub(crate) fn drop_orphans(&self, locks: &mut Vec<Lock>) -> bool {
        let mut gone: BTreeSet<_> = locks.iter().map(|lock| lock.worktree.clone()).collect();
        let ids = self.worktree_ids();
        gone.retain(|id| ids.is_here(id));
        gone.remove(&ids.of(&self.location));
        if !gone.is_empty() {
            gone = &gone - &self.location.worktrees().iter().map(|it| ids.of(it)).collect();
        }
        locks.retain(|lock| !gone.contains(&lock.worktree));
        // A reader that may not write still leaves them out.
        !gone.is_empty() && self.ask(EndWorktrees(gone.into_iter().collect())).is_ok()
    }

    /// Renews my locks and starts my intents for edits that no editor or hook has reported.
    pub(crate) fn note_saved_edits(&self, LedgerState { files, skew, .. }: &LedgerState, paths: &[RepoPath]) {
        let locks = files.locks.iter().filter(|lock| lock.who == files.me.name);
        let planned = files.my_intents.iter().filter(|intent| intent.state == IntentState::Declared);
        for path in paths {
            let file = Symbol::file(path.clone());
            let renewed = locks.clone().filter(|lock| lock.overlaps(&file)).map(|lock| lock.renewed);
            let declared = planned.clone().filter(|intent| intent.may_cover(&file));
            let Some(known) = renewed.chain(declared.map(|intent| intent.since)).min() else { continue };
            let modified = fs::metadata(self.location.file(path)).and_then(|metadata| metadata.modified());
            if modified.is_ok_and(|modified| skew.to_ledger(modified.into()) > known) {
                // Checking must work where writing does not.
                let _ = self.ask(Edited { path: path.clone(), names: Vec::new() });
            }
        }
    }

    /// Keeps my intents from going stale. Reads alone do not show that I am still here.
    pub fn note_presence(&self) {
        let known = self.notices.lock().has_intents;
        let ask =
            || self.ask(FileState { paths: Vec::new() }).is_ok_and(|it| !it.answer.my_intents.is_empty());
        if known.unwrap_or_else(ask) {
            // Checking must work where writing does not.
            let _ = self.ask(Heartbeat);
        }
    }
}

impl LedgerState {
    pub fn held_in<'a>(&'a self, path: &'a RepoPath) -> impl Iterator<Item = &'a Symbol> {
        let mine = self.files.locks.iter().filter(|lock| self.files.relation(&lock.who) == Relation::Mine);
        mine.flat_map(Lock::names).filter(move |symbol| symbol.path == *path)
    }

    /// The page with the time that the ledger's records are to be held against.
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
            && !files.recent_edits.iter().any(|changed| changed.symbol.path == *path)
    }

    /// The actor at work on a symbol in another lane, and their intent, as far as the ledger knows.
    /// An intent that names other places explains only work that has no commit to explain it.
    pub(crate) fn attribution(
        &self,
        lane: &Lane,
        symbol: &Symbol,
        is_committed: bool,
    ) -> (Option<&str>, Option<&str>) {
        let Some(worktree) = self.ids.of_lane(lane) else {
            return (None, None);
        };
        let changed_symbols =
            self.files.recent_edits.iter().filter(|it| it.worktree == worktree && it.symbol.overlaps(symbol));
        let editor = changed_symbols.max_by_key(|changed| changed.at).map(|changed| changed.who.as_str());
        let holder = self.files.locks.iter().find(|lock| lock.worktree == worktree && lock.overlaps(symbol));
        let who = editor.or(holder.map(|lock| lock.who.as_str()));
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
        // A person keeps git's name for them, whether or not they have said anything yet.
        let who =
            who.or(intent.map(|intent| intent.who.as_str())).filter(|who| !is_named_after(who, &lane.owner));
        (who, why.map(String::as_str))
    }

    pub(crate) fn silences(&self, finding: &Finding) -> bool {
        finding.can_be_silenced()
            && (self.files.dismissed.contains(&finding.id) || is_muted(&self.muted, finding))
    }
}

pub(crate) fn is_muted(muted: &Patterns, finding: &Finding) -> bool {
    [finding.lane.as_str(), finding.path.as_str(), &finding.who].iter().any(|name| muted.matches(name))
}
