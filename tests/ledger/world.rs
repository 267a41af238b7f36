//! A store with a clock that tests move, and short ways to talk to it.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use elbow::backend::{Backend, Clock, Memory, Sqlite};
use elbow::model::ledger::*;
use elbow::model::{Error, Symbol, Time};
use tempfile::TempDir;

pub struct World {
    pub backend: Box<dyn Backend>,
    time: Arc<AtomicI64>,
    _keeps_alive: Box<dyn Any + Send + Sync>,
}

pub const START: Time = Time(1_800_000_000_000);

impl World {
    /// `open` returns an empty store on this clock, and whatever must outlive it.
    pub fn new<B: Backend + 'static, K: Any + Send + Sync>(open: impl FnOnce(Clock) -> (B, K)) -> Self {
        let time = Arc::new(AtomicI64::new(START.0));
        let shared = time.clone();
        let (backend, kept) = open(Arc::new(move || Time(shared.load(Ordering::SeqCst))));
        Self { backend: Box::new(backend), time, _keeps_alive: Box::new(kept) }
    }

    pub fn memory() -> Self {
        Self::new(|clock| (Memory::new(MemoryRecords::new(), clock), ()))
    }

    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self::new(|clock| (Sqlite::in_folder(&folder.path().join("elbow")).with_clock(clock), folder))
    }

    pub fn pass(&self, minutes: i64) {
        self.time.fetch_add(minutes * 60_000, Ordering::SeqCst);
    }

    #[track_caller]
    pub fn reply<A: Ask>(&self, caller: &Caller, ask: A) -> Reply<A::Answer> {
        self.backend.ask(caller, ask).unwrap()
    }

    #[track_caller]
    pub fn ask<A: Ask>(&self, caller: &Caller, ask: A) -> A::Answer {
        self.reply(caller, ask).answer
    }

    #[track_caller]
    pub fn error<A: Ask>(&self, caller: &Caller, ask: A) -> Error {
        self.backend.ask(caller, ask).err().expect("it should have been refused")
    }

    /// An actor with this name, who has said hello.
    pub fn join<const N: usize>(&self, names: [&str; N]) -> [Caller; N] {
        names.map(|name| {
            self.ask(&named(name), Heartbeat);
            named(name)
        })
    }

    /// Takes the unread messages' texts.
    pub fn inbox(&self, caller: &Caller) -> Vec<String> {
        self.ask(caller, TakeInbox::default()).messages.into_iter().map(|message| message.text).collect()
    }

    pub fn ledger_overview(&self) -> LedgerOverview {
        self.ask(&named("onlooker"), Overview)
    }

    /// Every live lock, as `who symbol`.
    pub fn held(&self) -> Vec<String> {
        self.ledger_overview().locks.iter().map(|lease| format!("{} {}", lease.who, lease.symbol)).collect()
    }

    pub fn files(&self, caller: &Caller, path: &str) -> FileClaims {
        self.ask(caller, FileState { paths: vec![symbol(path).path] })
    }

    pub fn events(&self) -> Vec<String> {
        let entries = self.ask(&named("onlooker"), ReadLog::default());
        entries.iter().map(|entry| format!("{} {}", entry.who, entry.event)).collect()
    }
}

/// The ledger in a folder that the test keeps.
pub fn open(folder: &Path) -> World {
    World::new(|clock| (Sqlite::in_folder(folder).with_clock(clock), ()))
}

pub fn person(name: &str, worktree: &str) -> Caller {
    let (key, lane) = (format!("{name} at {worktree}"), format!("fix/{worktree}"));
    Caller { key, name: name.into(), worktree: worktree.into(), lane, ..Caller::default() }
}

pub fn named(name: &str) -> Caller {
    Caller { named: true, ..person(name, name) }
}

pub fn agent(session: &str) -> Caller {
    Caller { key: session.into(), kind: ActorKind::Agent, ..person("claude", "shared") }
}

pub fn sub_agent(parent: &str, session: &str) -> Caller {
    Caller { parent: Some(parent.into()), ..agent(session) }
}

pub fn symbol(text: &str) -> Symbol {
    text.parse().unwrap()
}

pub fn symbols(texts: &str) -> Vec<Symbol> {
    texts.split_whitespace().map(symbol).collect()
}

pub fn lock(texts: &str) -> TakeLock {
    TakeLock { symbols: symbols(texts), ..TakeLock::default() }
}

pub fn release(texts: &str) -> Release {
    Release { symbols: symbols(texts), ..Release::default() }
}

pub fn minutes(count: u64) -> Duration {
    Duration::from_secs(count * 60)
}

pub fn queue(texts: &str) -> Queue {
    Queue { lock: lock(texts), keep: minutes(3), began: None }
}

pub fn edited(place: &str) -> Edited {
    let Symbol { path, name } = symbol(place);
    Edited { path, names: vec![name] }
}

pub fn declare(description: &str, places: &str) -> Declare {
    let (files, symbols): (Vec<_>, _) = symbols(places).into_iter().partition(Symbol::is_file);
    let files = files.into_iter().map(|file| file.path).collect();
    Declare { description: description.into(), files, symbols, review: false }
}

pub fn say(channel: Channel, text: &str) -> Say {
    Say { channel, text: text.into(), ..Say::default() }
}

pub fn to(name: &str) -> Channel {
    Channel::Direct(name.into())
}

/// `how` is `relies` or an op.
pub fn item(how: &str, name: &str) -> NewItem {
    let side = if how == "relies" { Side::Relies } else { Side::Provides };
    NewItem {
        name: name.parse().unwrap(),
        symbol: None,
        side,
        op: how.parse().ok(),
        shape: None,
        state: None,
    }
}

pub fn shaped(how: &str, name: &str, shape: &str) -> NewItem {
    NewItem { shape: Some(shape.into()), ..item(how, name) }
}

pub fn write(item: NewItem) -> WriteItems {
    WriteItems { items: vec![item], ..WriteItems::default() }
}

pub fn judge(thread: IntentId, verdict: Verdict) -> GiveVerdict {
    GiveVerdict { thread, verdict, text: None, items: Vec::new(), seen: None }
}
