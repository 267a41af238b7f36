//! Each actor's unread messages, and the ones that await its answer.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::key::Key;
use crate::model::ledger::storage::transaction::{Head, Record, Transaction};
use crate::model::ledger::{Channel, Message, MessageKind, Order};
use crate::model::{Result, Time, limits};

/// Reads a page of unread messages, or of all those after a cursor, and leaves them unread.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PeekInbox {
    pub after: Option<u64>,
    pub limit: Option<usize>,
}

/// [`PeekInbox`], and then [`MarkRead`] for what it returns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TakeInbox {
    pub after: Option<u64>,
    pub limit: Option<usize>,
}

/// Marks the messages between two cursors as read. An inbox is read in order, so while an earlier message is
/// unread, these stay unread too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MarkRead {
    pub after: Option<u64>,
    pub through: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inbox {
    pub messages: Vec<Message>,
    /// Pass it as `after` to go on from here.
    pub cursor: u64,
}

/// A message in one inbox. A message to the room is stored once, under the reader [`ROOM`].
#[derive(Serialize, Deserialize)]
pub(crate) struct Delivery {
    reader: String,
    message: u64,
    from: String,
    pub at: Time,
}

const ROOM: &str = "";

impl Record for Delivery {
    const TABLE: &str = "inbox";

    fn key(&self) -> Key {
        Self::table().part(&self.reader).number(self.message)
    }
}

/// An answer that an actor has yet to give.
#[derive(Serialize, Deserialize)]
pub(crate) struct PendingReply {
    who: String,
    message: u64,
    pub channel: Channel,
    pub kind: MessageKind,
    pub ticket: Option<u64>,
    pub at: Time,
    reminded: bool,
}

impl Record for PendingReply {
    const TABLE: &str = "owed";

    fn key(&self) -> Key {
        Self::table().part(&self.who).number(self.message)
    }
}

impl PeekInbox {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Inbox> {
        let inbox = transaction.inbox(self.after, self.limit)?;
        // A notice that only this read has worked out may yet get another id, so the cursor stops before it.
        Ok(Inbox { cursor: inbox.cursor.min(Head::read(transaction.records.base)?.messages), ..inbox })
    }
}

impl TakeInbox {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Inbox> {
        let inbox = transaction.inbox(self.after, self.limit)?;
        MarkRead { after: self.after, through: inbox.cursor }.apply(transaction)?;
        Ok(inbox)
    }
}

impl MarkRead {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<()> {
        let me = transaction.my_actor()?;
        if let Some(after) = self.after
            && transaction.delivered(me.inbox_cursor, 1)?.iter().any(|&unread| unread <= after)
        {
            return Ok(());
        }
        let read = self.through.min(transaction.head.messages).max(me.inbox_cursor);
        transaction.update_actor(&me.name, |me| me.inbox_cursor = read).map(drop)
    }
}

/// The mentions and direct messages that the caller has not answered. Each is returned once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TakeUnanswered;

impl TakeUnanswered {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Message>> {
        let mut ids = Vec::new();
        for pending in transaction
            .pending_replies(&transaction.me)?
            .into_iter()
            .filter(|pending| !pending.reminded)
            .take(limits::PAGE_MAX)
        {
            ids.push(pending.message);
            transaction.put(&PendingReply { reminded: true, ..pending })?;
        }
        transaction.messages(ids)
    }
}

impl Transaction<'_> {
    fn inbox(&self, after: Option<u64>, limit: Option<usize>) -> Result<Inbox> {
        let after = after.unwrap_or(self.my_actor()?.inbox_cursor);
        let ids = self.delivered(after, limit.unwrap_or(usize::MAX).min(limits::PAGE_MAX))?;
        Ok(Inbox { cursor: ids.last().copied().unwrap_or(after), messages: self.messages(ids)? })
    }

    pub(crate) fn unread(&self) -> Result<usize> {
        Ok(self.delivered(self.my_actor()?.inbox_cursor, limits::PAGE_MAX)?.len())
    }

    /// The ids of the caller's first messages after a cursor.
    fn delivered(&self, after: u64, limit: usize) -> Result<Vec<u64>> {
        let mut ids = BTreeSet::new();
        for reader in [&self.me, ROOM] {
            let (mut after, mut found) = (after, 0);
            while after < self.head.messages && found < limit {
                let page = self.page::<Delivery>(
                    &Delivery::table().part(reader).after(after),
                    Order::Ascending,
                    limit,
                )?;
                after = page.last().filter(|_| page.len() == limit).map_or(u64::MAX, |last| last.message);
                for delivery in page.iter().filter(|delivery| reader != ROOM || delivery.from != self.me) {
                    ids.insert(delivery.message);
                    found += 1;
                }
            }
        }
        Ok(ids.into_iter().take(limit).collect())
    }

    fn messages(&self, ids: Vec<u64>) -> Result<Vec<Message>> {
        ids.into_iter().filter_map(|id| self.get(&Message::table().number(id)).transpose()).collect()
    }

    fn pending_replies(&self, who: &str) -> Result<Vec<PendingReply>> {
        self.all(&PendingReply::table().part(who))
    }

    /// A newcomer hears what was just said in the room, and not its whole past.
    pub(crate) fn newcomers_cursor(&self) -> Result<u64> {
        let latest = self.page::<Delivery>(
            &Delivery::table().part(ROOM).all(),
            Order::Descending,
            limits::ROOM_BACKLOG,
        )?;
        let recent = latest.iter().take_while(|delivery| self.now.is_within(delivery.at, limits::LEASE));
        Ok(recent.last().map_or(self.head.messages, |oldest| oldest.message - 1))
    }

    pub(crate) fn deliver(&mut self, message: &Message, readers: &BTreeSet<String>) -> Result<()> {
        let room = (message.channel(ROOM) == Channel::Room).then_some(ROOM);
        for reader in readers.iter().map(String::as_str).chain(room) {
            self.put(&Delivery {
                reader: reader.to_owned(),
                message: message.id,
                from: message.from.clone(),
                at: self.now,
            })?;
        }
        for who in &message.mentions {
            let channel = message.channel(who);
            let (who, kind, ticket) = (who.clone(), message.kind, message.ticket);
            self.put(&PendingReply {
                who,
                message: message.id,
                channel,
                kind,
                ticket,
                at: self.now,
                reminded: false,
            })?;
        }
        Ok(())
    }

    /// Takes back a notice whose news the reader has got in another way.
    pub(crate) fn retract(&mut self, reader: &str, message: u64) -> Result<()> {
        if let Some(delivery) = self.get::<Delivery>(&Delivery::table().part(reader).number(message))? {
            self.delete(&delivery);
        }
        Ok(())
    }

    /// Drops those of an actor's pending replies that `is_settled` picks. Returns whether there were any.
    pub(crate) fn drop_pending_replies(
        &mut self,
        who: &str,
        is_settled: impl Fn(&PendingReply) -> bool,
    ) -> Result<bool> {
        let settled: Vec<_> = self.pending_replies(who)?.into_iter().filter(is_settled).collect();
        settled.iter().for_each(|pending| self.delete(pending));
        Ok(!settled.is_empty())
    }
}
