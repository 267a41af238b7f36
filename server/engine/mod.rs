//! Joins what people did with what they say. Every front end calls this and renders its answer.
//!
//! [`Engine`] acts for one caller, and may write. [`Analysis`] only reads, and `assess` does no I/O.

mod agents;
mod analysis;
mod assess;
mod check;
mod checkout;
mod contracts;
mod doctor;
mod forge;
mod intents;
mod ledger_client;
mod ledger_reader;
mod locks;
pub mod merging;
mod messages;
mod resolve;
mod settings;
mod team;
pub mod trials;
pub mod ways_out;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;

pub use self::agents::caller_handoff::Call;
pub use self::agents::identity::{Agent, Identity, Session};
use self::analysis::Outlines;
pub use self::analysis::{
    Analysis, CheckedFile, Collision, FileDiff, LaneOverview, LaneStatus, OpenVerdict, Outcome, Pair, Plan,
    Progress, Report, Scope, Step, TrialState,
};
pub use self::assess::input::{AssessInput, CrossFile, FileWork, LedgerState, WorktreeIds};
pub use self::assess::{
    Assessment, Lens, LensAction, Mark, MarkKind, MyFile, RawFinding, assess, step_aside_from,
};
pub use self::checkout::git_commands::{GitAction, GitCommand, Selection, Stage, Staging};
pub use self::contracts::review_line;
pub use self::doctor::{Health, HealthCheck, doctor};
use self::forge::Runner;
pub use self::forge::{
    BackgroundFetch, accept_fetch_offer, check_against_base, fetch, fetch_health, take_fetch_offer,
};
pub use self::intents::{Declaration, OpenWarnings, Overlap};
use self::ledger_client::Ledger;
pub use self::ledger_client::MaybeStale;
pub use self::locks::Locked;
pub use self::locks::proposed_edit::{Chunk, ProposedEdit, Replacement};
pub use self::messages::deliver_once::{Batch, Delivery};
pub use self::messages::{message_line, message_place};
use self::settings::read_settings;
pub use self::team::membership::Membership;
pub use self::team::{Joined, Left};
use crate::backend::{Backend, Sqlite, typed};
use crate::lanes::{Cache, LaneSnapshot, LocalState, Location, Repository};
use crate::model::ledger::{Ask, Caller, Reply, Request};
use crate::model::{Result, Settings, Time};

/// One actor at one worktree. Making one costs nothing: each part is opened on first need.
pub struct Engine {
    pub location: Location,
    identity: Identity,
    /// Set while it acts for a task in a lane that has no worktree yet.
    lane_without_worktree: Option<String>,
    ledger: Mutex<Arc<Ledger>>,
    follows: AtomicBool,
    timeout: Option<Duration>,
    /// Changes after every write to the ledger; for a team's, only after `follow_ledger`.
    pub ledger_signal: PathBuf,
    cache: Cache,
    outlines: Outlines,
    user: OnceLock<String>,
    settings: OnceLock<Result<Arc<Settings>>>,
    repository: Mutex<Option<Arc<Repository>>>,
    notices: Mutex<Notices>,
}

/// What the ledger had to add to its answers.
#[derive(Clone, Default)]
pub struct Notices {
    /// The caller's name, once the ledger has answered.
    pub me: Option<String>,
    pub unread: usize,
    /// By the ledger's clock.
    now: Option<Time>,
    pub warnings: Vec<String>,
    /// Some answer was only the last known state. A warning says why, and how old it is.
    pub is_stale: bool,
    /// Whether the caller has open intents, once the ledger has said.
    has_intents: Option<bool>,
}

impl Notices {
    fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.to_owned());
        }
    }
}

impl Engine {
    /// `path` is any file or folder in the worktree.
    pub fn open(path: &Path, identity: Identity) -> Result<Self> {
        Ok(Self::new(Location::discover(path)?, identity))
    }

    pub fn new(location: Location, identity: Identity) -> Self {
        location.remember();
        Self {
            identity,
            lane_without_worktree: None,
            ledger_signal: Sqlite::in_folder(&location.elbow_dir()).signal_file(),
            ledger: Arc::new(Ledger::of(&location, Membership::read(&location))).into(),
            follows: AtomicBool::new(false),
            timeout: None,
            cache: Cache::new(&location),
            outlines: Outlines::new(Cache::new(&location)),
            user: OnceLock::new(),
            settings: OnceLock::new(),
            repository: Mutex::default(),
            notices: Mutex::default(),
            location,
        }
    }

    /// The same actor and worktree, with the settings read anew.
    pub fn reopened(&self) -> Self {
        let engine = Self::new(self.location.clone(), self.identity.clone());
        if self.follows.load(Ordering::Relaxed) {
            engine.follow_ledger();
        }
        engine
    }

    /// Waits no longer than this for a team server's answer.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    pub fn caller(&self) -> Caller {
        let worktree = self.worktree_ids().of(&self.location);
        let user = || self.user.get_or_init(|| self.location.user()).clone();
        let caller = self.identity.caller(&self.location, worktree, user);
        match self.lane_without_worktree.clone() {
            Some(lane) => Caller { lane, worktree: String::new(), ..caller },
            None => caller,
        }
    }

    /// For requests that need nothing from git or the code.
    pub fn ask<A: Ask>(&self, ask: A) -> Result<Reply<A::Answer>> {
        let MaybeStale { reply, stale } = self.request_or_stale(ask)?;
        if let Some(cause) = stale {
            let mut notices = self.notices.lock();
            notices.is_stale = true;
            notices.warn(&cause.message);
        }
        Ok(reply)
    }

    /// Like `ask`, for callers that say themselves when the answer is stale.
    pub fn request_or_stale<A: Ask>(&self, ask: A) -> Result<MaybeStale<A::Answer>> {
        self.request_once(None, ask)
    }

    /// A write that comes again with the same `id` is applied once.
    pub fn request_once<A: Ask>(&self, id: Option<String>, ask: A) -> Result<MaybeStale<A::Answer>> {
        let (ledger, mut action) = (self.ledger(), ask.into());
        let team = ledger.membership()?;
        let withheld = team.map(|team| self.redact(&mut action, team.publish)).transpose()?.flatten();
        let request = Request { id, caller: self.caller(), action };
        let MaybeStale { mut reply, stale } = ledger.request_or_stale(request, self.timeout)?;
        reply.answer = withheld.unwrap_or(reply.answer);
        let reply = typed::<A>(reply)?;
        let mut notices = self.notices.lock();
        notices.me = Some(reply.me.clone());
        notices.unread = reply.unread;
        notices.now = Some(reply.now);
        drop(notices);
        reply.warnings.iter().for_each(|warning| self.warn(warning));
        Ok(MaybeStale { reply, stale })
    }

    /// A read that is not to leave this machine. On a team, the copy of the ledger answers it.
    fn read_local_copy<A: Ask>(&self, ask: A) -> Result<Reply<A::Answer>> {
        let request = Request { id: None, caller: self.caller(), action: ask.into() };
        typed::<A>(self.ledger().read_local_copy(request)?)
    }

    pub fn backend(&self) -> Arc<dyn Backend> {
        self.ledger()
    }

    /// The caller's name, once the ledger has answered.
    pub fn me(&self) -> Option<String> {
        self.notices.lock().me.clone()
    }

    /// As of the ledger's last answer.
    pub fn unread(&self) -> usize {
        self.notices.lock().unread
    }

    /// Each warning is handed out once.
    pub fn take_notices(&self) -> Notices {
        let mut notices = self.notices.lock();
        let (warnings, is_stale) =
            (std::mem::take(&mut notices.warnings), std::mem::take(&mut notices.is_stale));
        Notices { warnings, is_stale, ..notices.clone() }
    }

    fn warn(&self, warning: &str) {
        self.notices.lock().warn(warning);
    }

    fn state(&self, kind: &str) -> LocalState {
        LocalState::new(self.location.elbow_dir(), kind)
    }

    pub fn settings(&self) -> Result<Arc<Settings>> {
        self.settings
            .get_or_init(|| read_settings(&self.location.root.join(Settings::FILE)).map(Arc::new))
            .clone()
    }

    pub fn repository(&self) -> Result<Arc<Repository>> {
        let mut repository = self.repository.lock();
        if let Some(repository) = &*repository {
            return Ok(repository.clone());
        }
        Ok(repository.insert(Arc::new(Repository::open(self.location.clone(), self.settings()?)?)).clone())
    }

    /// Every lane as it is now.
    pub fn snapshot(&self, progress: Progress) -> Result<Arc<LaneSnapshot>> {
        self.repository()?.snapshot_with(&self.team(), progress)
    }
}

/// For callers that show no progress.
pub fn no_progress(_done: usize, _total: usize) {}
