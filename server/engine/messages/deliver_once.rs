//! Passes each message to an agent once, though its hooks and calls run in parallel and may be cut short.
//!
//! A message is marked as read only once it has been passed on, so none is lost. An OS lock keeps others
//! from reading it meanwhile, and a receipt covers the case that the ledger takes the mark too late.

use std::fs::{self, File, TryLockError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::model::ledger::{Heartbeat, Inbox, MarkRead, Message, PeekInbox, Reply, TakeInbox};
use crate::model::{Result, Time, limits};

/// Holds the agent's turn to read its inbox.
pub struct Delivery<'a> {
    engine: &'a Engine,
    agent: String,
    _lock: Option<File>,
    /// Another process has the turn, and is passing on the same messages.
    pub is_contested: bool,
}

/// Some of the unread messages.
pub struct Batch {
    pub messages: Vec<Message>,
    /// How many before these have been passed on, and only lack their mark.
    pub passed_on: usize,
    after: Option<u64>,
    receipt: Receipt,
}

/// While `first_unread` is the first unread message, those up to `cursor` have been passed on.
/// None is stored without one.
#[derive(Clone, Serialize, Deserialize)]
struct Receipt {
    first_unread: Option<(u64, Time)>,
    cursor: u64,
    count: usize,
}

impl<'a> Delivery<'a> {
    /// A hook that keeps the inbox for longer than this has been stopped, and a call goes ahead beside it.
    pub const TURN_WAIT: Duration = Duration::from_secs(2);

    /// Waits up to `timeout` for the turn. Where no lock can be made, as in a sandbox, it goes without.
    pub fn begin(engine: &'a Engine, timeout: Duration) -> Self {
        let (agent, deadline) = (engine.caller().key, Instant::now() + timeout);
        // Agents come and go, so they share 256 files.
        let folder = engine.location.elbow_dir().join("deliveries");
        let file = folder.join(format!("{:02x}", blake3::hash(agent.as_bytes()).as_bytes()[0]));
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(file)).ok();
        let is_taken =
            || lock.as_ref().is_some_and(|it| matches!(it.try_lock(), Err(TryLockError::WouldBlock)));
        let mut is_contested = is_taken();
        while is_contested && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
            is_contested = is_taken();
        }
        Self { engine, agent, _lock: lock, is_contested }
    }

    /// The next messages that I have not been given, or with `after` those after that cursor.
    pub fn next(&self, after: Option<u64>) -> Result<Batch> {
        let mut inbox = self.stored_messages(after)?;
        let first_unread = first_of(&inbox).filter(|_| after.is_none());
        let mut passed_on = 0;
        if let Some(earlier) = self.receipt().filter(|it| it.first_unread == first_unread) {
            inbox = self.stored_messages(Some(earlier.cursor))?;
            passed_on = earlier.count;
        }
        let receipt = Receipt { first_unread, cursor: inbox.cursor, count: passed_on + inbox.messages.len() };
        Ok(Batch { messages: inbox.messages, passed_on, after, receipt })
    }

    /// Call it once the batch has been passed on, so that a process that dies loses none.
    pub fn end(self, batch: &Batch) -> Result<()> {
        if batch.receipt.first_unread.is_some() {
            self.engine.state("delivered").put(&self.agent, &batch.receipt);
        }
        self.engine.ask(MarkRead { after: batch.after, through: batch.receipt.cursor }).map(drop)
    }

    /// A whole page of what has not been passed on, marked as read at once.
    pub(crate) fn take(self) -> Result<Reply<Inbox>> {
        if let Some(receipt) = self.receipt() {
            let unread = self.engine.ask(PeekInbox { after: None, limit: Some(1) })?.answer;
            if receipt.first_unread == first_of(&unread) {
                self.engine.ask(MarkRead { after: None, through: receipt.cursor })?;
            }
        }
        self.engine.ask(TakeInbox::default())
    }

    fn receipt(&self) -> Option<Receipt> {
        self.engine.state("delivered").get(&self.agent)
    }

    /// A notice that has only just fallen due lies past the cursor until a write has stored it.
    fn stored_messages(&self, after: Option<u64>) -> Result<Inbox> {
        let inbox = self.fitting_messages(after)?;
        let is_stored = inbox.messages.last().is_none_or(|last| last.id <= inbox.cursor);
        if is_stored || self.engine.ask(Heartbeat).is_err() {
            Ok(inbox)
        } else {
            self.fitting_messages(after)
        }
    }

    /// As many messages as one answer to an agent has room for. They stay unread.
    fn fitting_messages(&self, after: Option<u64>) -> Result<Inbox> {
        let mut inbox = self.engine.ask(PeekInbox { after, limit: Some(limits::AGENT_LINES_MAX) })?.answer;
        let mut size = 0;
        let is_over = |text: &str| {
            size += text.len();
            size > limits::AGENT_TEXT_BYTES_MAX
        };
        if let Some(room) = inbox.messages.iter().map(|message| message.text.as_str()).position(is_over) {
            inbox.messages.truncate(room.max(1));
            inbox.cursor = inbox.messages.last().map_or(inbox.cursor, |last| last.id);
        }
        Ok(inbox)
    }
}

fn first_of(inbox: &Inbox) -> Option<(u64, Time)> {
    inbox.messages.first().map(|message| (message.id, message.at))
}
