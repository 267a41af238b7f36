//! A team's ledger, reached over HTTP. Only the server decides; the local copy is for when it is away.

mod address;
mod copy;
mod link;
pub mod wire;

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use self::address::Address;
pub use self::copy::LastKnown;
use self::copy::LocalCopy;
use self::link::{Link, next_pause};
use self::wire::{Me, Response, Since};
use super::{Backend, typed};
use crate::model::ledger::{Action, Answer, Cursor, FileState, LaneHead, ReadLanes, Reply, Request};
use crate::model::{Error, ErrorCode, OrError, Result, Time, limits};

/// Once the server has been waited for in vain, requests fail at once for this long.
const OUTAGE_LASTS: Duration = Duration::from_secs(2);

/// Making one touches nothing.
pub struct Http {
    link: Link,
    copy: Option<LocalCopy>,
    outage: Mutex<Option<(Instant, Error)>>,
}

impl Http {
    pub fn new(address: Address, token: String) -> Self {
        Self { link: Link::new(address, token), copy: None, outage: Mutex::default() }
    }

    /// Keeps the last known state in a folder of its own.
    #[must_use]
    pub fn with_copy(self, folder: PathBuf) -> Self {
        Self { copy: Some(LocalCopy::new(folder)), ..self }
    }

    pub fn me(&self) -> Result<Me> {
        self.link.call(wire::ME, Since::default(), None, limits::TEAM_WAIT_MAX)
    }

    /// Like `send`, for a caller that has little time. It leaves the copy as it is, which may be far behind.
    pub fn send_within(&self, request: &Request, patience: Duration) -> Result<Reply<Answer>> {
        self.exchange(request, Since::default(), patience)
    }

    /// What the copy says, without asking the server. The request's caller needs its `owner`.
    pub fn last_known(&self, request: &Request) -> Option<LastKnown> {
        self.copy.as_ref()?.answer(request)
    }

    /// Brings the copy up to date and has it answer, so that the server does not learn what was asked.
    pub fn ask_current_copy(&self, request: &Request, patience: Duration) -> Result<Reply<Answer>> {
        let blank = Request { action: FileState { paths: Vec::new() }.into(), ..request.clone() };
        let reply = self.exchange(&blank, self.since_copy(), patience)?;
        match self.last_known(request) {
            Some(known) if known.reply.cursor >= reply.cursor => {
                Ok(Reply { answer: known.reply.answer, ..reply })
            }
            _ => Err(Error::new(
                ErrorCode::LedgerBusy,
                "could not update this clone's copy of the team's ledger",
            )
            .hint("let Elbow write to the git directory, or publish at least `commits`".to_owned())),
        }
    }

    /// Feeds the copy from the stream of changes, for as long as anyone else holds this backend.
    /// `changed` is called after each change, and when the server is lost or found.
    pub fn follow(self: &Arc<Self>, changed: impl Fn() + Send + 'static) {
        let backend = Arc::downgrade(self);
        thread::spawn(move || {
            let mut pause = Duration::ZERO;
            while let Some(opened) = backend.upgrade().map(|it| it.link.stream(it.since_copy())) {
                let mut cursor = None;
                for update in opened.into_iter().flatten() {
                    let Some(backend) = backend.upgrade() else { return };
                    let is_news = cursor.replace(update.cursor) != Some(update.cursor);
                    backend.absorb(update);
                    if is_news {
                        changed();
                    }
                }
                // The server is lost, or was never found.
                if cursor.is_some() || pause.is_zero() {
                    pause = Duration::ZERO;
                    changed();
                }
                pause = next_pause(pause);
                thread::sleep(pause);
            }
        });
    }

    /// Lanes that do not fit in one answer are fetched in halves.
    fn exchange(&self, request: &Request, since: Since, patience: Duration) -> Result<Reply<Answer>> {
        match (self.exchange_once(request, since, patience), &request.action) {
            (Err(error), Action::ReadLanes(ReadLanes(heads)))
                if error.code == ErrorCode::LimitExceeded && heads.len() > 1 =>
            {
                let read = |heads: &[LaneHead]| {
                    let half = Request { action: ReadLanes(heads.to_vec()).into(), ..request.clone() };
                    typed::<ReadLanes>(self.exchange(&half, Since::default(), patience)?)
                };
                let (first, second) = heads.split_at(heads.len() / 2);
                let (mut lanes, reply) = (read(first)?.answer, read(second)?);
                let Reply { answer, me, unread, warnings, cursor, now, due } = reply;
                lanes.extend(answer);
                Ok(Reply { answer: Answer::ReadLanes(lanes), me, unread, warnings, cursor, now, due })
            }
            (reply, _) => reply,
        }
    }

    fn exchange_once(&self, request: &Request, since: Since, patience: Duration) -> Result<Reply<Answer>> {
        if let Some((_, error)) = self.outage.lock().as_ref().filter(|(at, _)| at.elapsed() < OUTAGE_LASTS) {
            return Err(error.clone());
        }
        let mut request = request.clone();
        // These are sent often and do no harm if they arrive twice, so they are spared the cost of a receipt.
        let is_repeatable = matches!(request.action, Action::Edited(_) | Action::Heartbeat(_));
        if request.action.writes() && !is_repeatable && request.id.is_none() {
            request.id = Some(format!("{:012x}{}", Time::now().0, super::random_hex::<12>()?));
        }
        let body = serde_json::to_string(&request).or_error(ErrorCode::BadInput, "write a request")?;
        wire::fits(body.len())?;
        let start = Instant::now();
        let called = self.link.call(wire::REQUESTS, since, Some(&body), patience);
        let Response { reply, error, update } = called.inspect_err(|error| {
            if error.code == ErrorCode::LedgerUnreachable && start.elapsed() > patience / 3 {
                *self.outage.lock() = Some((Instant::now(), error.clone()));
            }
        })?;
        update.into_iter().for_each(|update| self.absorb(update));
        let empty = || Error::new(ErrorCode::VersionMismatch, "the team server's answer is empty");
        reply.ok_or_else(|| error.unwrap_or_else(empty))
    }

    fn absorb(&self, update: wire::Update) {
        *self.outage.lock() = None;
        if let Some(copy) = &self.copy {
            copy.absorb(update);
        }
    }

    fn since_copy(&self) -> Since {
        self.copy.as_ref().map(LocalCopy::since).unwrap_or_default()
    }
}

impl Backend for Http {
    fn send(&self, request: &Request) -> Result<Reply<Answer>> {
        self.exchange(request, self.since_copy(), limits::TEAM_WAIT_MAX)
    }

    /// It outlasts a restart of the server.
    fn wait(&self, cursor: Cursor, timeout: Duration) -> Result<Cursor> {
        let (start, mut pause) = (Instant::now(), Duration::ZERO);
        let left = || timeout.saturating_sub(start.elapsed());
        loop {
            let ms = Some(u32::try_from(left().as_micros().div_ceil(1000)).unwrap_or(u32::MAX));
            let moved = (self.link.stream(Since { ms, ..Since::cursor(cursor) }))
                .map(|updates| updates.map(|update| update.cursor).find(|&current| current != cursor));
            match moved {
                Ok(Some(current)) => return Ok(current),
                Ok(None) if left().is_zero() => return Ok(cursor),
                Err(error) if left().is_zero() || error.code != ErrorCode::LedgerUnreachable => {
                    return Err(error);
                }
                _ => pause = next_pause(pause),
            }
            thread::sleep(pause.min(left()));
        }
    }
}
