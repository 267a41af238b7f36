//! Joins what people did with what they say. Every front end calls this and renders its answer.

mod assess;
mod check;
mod claims;
mod diff;
mod doctor;
mod guard;
mod hearing;
mod identity;
mod intents;
mod locks;
mod messages;
mod names;
mod outlines;
mod renames;
mod rewrite;
mod staged;
mod status;
mod summaries;
mod touches;
mod uses;
mod work;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

pub use self::assess::{Assessment, Encounter, Facts, Lens, LensAction, Mark, MarkKind, Page, assess};
pub use self::check::CheckedFile;
pub use self::claims::Claims;
pub use self::diff::FileDiff;
pub use self::doctor::{Health, HealthCheck, doctor};
pub use self::identity::{Agent, Call, Identity, Session};
pub use self::intents::{Declaration, Overlap};
pub use self::locks::Locked;
pub use self::messages::message_line;
use self::outlines::Outlines;
pub use self::rewrite::{Chunk, Replacement, Rewrite};
pub use self::status::{Collision, LaneStatus, Picture};
pub use self::uses::Uses;
pub use self::work::Work;
use crate::backend::{Backend, Sqlite};
use crate::lanes::{Cache, Location, Repository, Survey};
use crate::model::ledger::{Ask, Caller, Reply};
use crate::model::{Error, ErrorCode, OrError, Result, Settings, limits};

/// Hears how many steps of how many are done, during a long first run.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// One actor at one worktree. Making one costs nothing: each part is opened on first need.
pub struct Engine {
    pub location: Location,
    identity: Identity,
    backend: Arc<dyn Backend>,
    /// Changes after every write to the ledger.
    pub ledger_signal: PathBuf,
    cache: Cache,
    outlines: Arc<Outlines>,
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
    pub warnings: Vec<String>,
}

impl Engine {
    /// `path` is any file or folder in the worktree.
    pub fn open(path: &Path, identity: Identity) -> Result<Self> {
        Ok(Self::new(Location::discover(path)?, identity))
    }

    pub fn new(location: Location, identity: Identity) -> Self {
        let ledger = Sqlite::in_folder(&location.elbow_dir());
        Self {
            identity,
            ledger_signal: ledger.signal_file(),
            backend: Arc::new(ledger),
            cache: Cache::new(&location),
            outlines: Arc::new(Outlines::new(Cache::new(&location))),
            user: OnceLock::new(),
            settings: OnceLock::new(),
            repository: Mutex::default(),
            notices: Mutex::default(),
            location,
        }
    }

    /// The same actor and worktree, with the settings read anew.
    pub fn reopened(&self) -> Self {
        Self::new(self.location.clone(), self.identity.clone())
    }

    pub fn caller(&self) -> Caller {
        self.identity.caller(&self.location, || self.user.get_or_init(|| self.location.user()).clone())
    }

    /// For requests that need nothing from git or the code.
    pub fn ask<A: Ask>(&self, ask: A) -> Result<Reply<A::Answer>> {
        let reply = self.backend.ask(&self.caller(), ask)?;
        let mut notices = self.notices.lock();
        (notices.me, notices.unread) = (Some(reply.me.clone()), reply.unread);
        drop(notices);
        reply.warnings.iter().for_each(|warning| self.warn(warning));
        Ok(reply)
    }

    pub fn backend(&self) -> &dyn Backend {
        &*self.backend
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
        Notices { warnings: std::mem::take(&mut notices.warnings), ..notices.clone() }
    }

    fn warn(&self, warning: &str) {
        let warnings = &mut self.notices.lock().warnings;
        if !warnings.iter().any(|known| known == warning) {
            warnings.push(warning.to_owned());
        }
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
    pub fn survey(&self, progress: Progress) -> Result<Arc<Survey>> {
        self.repository()?.survey(progress)
    }
}

/// For callers that show no progress.
pub fn quietly(_done: usize, _total: usize) {}

fn read_settings(file: &Path) -> Result<Settings> {
    let mut text = String::new();
    match File::open(file)
        .and_then(|file| file.take(limits::SETTINGS_BYTES_MAX + 1).read_to_string(&mut text))
    {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Settings::default()),
        Ok(size) if size as u64 > limits::SETTINGS_BYTES_MAX => {
            let message =
                format!("{} is larger than {} KiB", Settings::FILE, limits::SETTINGS_BYTES_MAX >> 10);
            Err(Error::new(ErrorCode::LimitExceeded, message))
        }
        read => read
            .or_error(ErrorCode::BadSettings, format!("read {}", Settings::FILE))
            .and_then(|_| Settings::parse(&text)),
    }
}
