//! Passes each message to an agent once, though its hooks and calls run in parallel and may be cut short.
//!
//! A message is marked as read only once it has been passed on, so none is lost. An OS lock keeps others
//! from reading it meanwhile, and a receipt covers the case that the ledger takes the mark too late.

use std::fs::{self, File, TryLockError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::lanes::Cache;
use crate::model::ledger::{Hello, Inbox, Message};
use crate::model::{Result, Time};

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
    receipt: Receipt,
}

/// While `first_unread` is the first unread message, those up to `cursor` have been passed on.
#[derive(Clone, Serialize, Deserialize)]
struct Receipt {
    first_unread: Option<(u64, Time)>,
    cursor: u64,
    count: usize,
}

impl<'a> Delivery<'a> {
    /// Waits up to `patience` for the turn. Where no lock can be made, as in a sandbox, it goes without.
    pub fn begin(engine: &'a Engine, patience: Duration) -> Self {
        let (agent, deadline) = (engine.caller().key, Instant::now() + patience);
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
        let first_unread = inbox.messages.first().filter(|_| after.is_none()).map(|it| (it.id, it.at));
        let earlier = self.cache().get::<Receipt>("delivered", self.agent.as_bytes());
        let mut passed_on = 0;
        if let Some(earlier) = earlier.filter(|it| first_unread.is_some() && it.first_unread == first_unread)
        {
            inbox = self.stored_messages(Some(earlier.cursor))?;
            passed_on = earlier.count;
        }
        let receipt = Receipt { first_unread, cursor: inbox.cursor, count: passed_on + inbox.messages.len() };
        Ok(Batch { messages: inbox.messages, passed_on, receipt })
    }

    /// Call it once the batch has been passed on.
    pub fn end(self, batch: &Batch) -> Result<()> {
        if batch.receipt.first_unread.is_some() {
            self.cache().put("delivered", self.agent.as_bytes(), &batch.receipt);
        }
        self.engine.mark_read(batch.receipt.cursor)
    }

    /// A notice that has only just fallen due lies past the cursor until a write has stored it.
    fn stored_messages(&self, after: Option<u64>) -> Result<Inbox> {
        let inbox = self.engine.next_messages(after)?;
        let is_stored = inbox.messages.last().is_none_or(|last| last.id <= inbox.cursor);
        if is_stored || self.engine.ask(Hello).is_err() {
            Ok(inbox)
        } else {
            self.engine.next_messages(after)
        }
    }

    fn cache(&self) -> Cache {
        Cache::new(&self.engine.location)
    }
}
