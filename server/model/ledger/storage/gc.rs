//! Garbage collection: a table that has grown is searched for dead records, one batch at a time.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::key::Key;
use super::transaction::{Record, Transaction};
use crate::model::ledger::actors::caller_handoff::CallerRecord;
use crate::model::ledger::actors::sessions::Session;
use crate::model::ledger::attempts::Attempt;
use crate::model::ledger::messages::Member;
use crate::model::ledger::messages::inbox::{Delivery, PendingReply};
use crate::model::ledger::mutes::{Dismissal, Mutes};
use crate::model::ledger::request::Receipt;
use crate::model::ledger::{
    Actor, Entry, Intent, Item, LaneHead, Lock, Message, Order, Question, RecentEdit, Review,
};
use crate::model::{Result, Time, limits};

/// A table is searched once it has gained this many records. Twice as many are then looked at, so that the
/// search outruns any rate of growth.
const GAIN: usize = 16;

/// Where the last batch of a table ended, if that was not at the table's end.
#[derive(Serialize, Deserialize)]
struct Bookmark {
    table: String,
    after: String,
}

impl Record for Bookmark {
    const TABLE: &str = "bookmark";

    fn key(&self) -> Key {
        Self::table().part(&self.table)
    }
}

impl Transaction<'_> {
    pub(crate) fn collect_garbage(&mut self) -> Result<()> {
        let now = self.now;
        let older = move |at: Time, age: Duration| now.since(at) > age;
        self.trim(|entry: &Entry| older(entry.at, limits::RETENTION))?;
        self.trim(|message: &Message| older(message.at, limits::RETENTION))?;
        self.trim(|question: &Question| older(question.at, limits::RETENTION))?;
        self.delete_expired(|delivery: &Delivery| older(delivery.at, limits::RETENTION))?;
        self.delete_expired(|pending: &PendingReply| older(pending.at, limits::ABSENCE_MAX))?;
        self.delete_expired(|dismissal: &Dismissal| older(dismissal.at, limits::RETENTION))?;
        self.delete_expired(|edit: &RecentEdit| older(edit.at, limits::RECENT_EDIT_LASTS))?;
        self.delete_expired(|note: &CallerRecord| older(note.at, limits::CALLER_RECORD_LASTS))?;
        self.delete_expired(|attempt: &Attempt| older(attempt.at, limits::ABSENCE_MAX))?;
        self.collect_receipts()?;
        for lane in self.next_batch::<LaneHead>()?.iter().filter(|it| older(it.confirmed, limits::LANE_LASTS))
        {
            self.withdraw(lane);
        }
        let locks = self.next_batch::<Lock>()?;
        self.keep_live(locks)?;
        for intent in self.next_batch::<Intent>()? {
            match intent.ended {
                None if self
                    .actor(&intent.who)?
                    .is_none_or(|owner| older(owner.seen, limits::ABSENCE_MAX)) =>
                {
                    self.finish(intent, true, Some("Its owner did not come back".to_owned()), &[], None)?;
                }
                Some(ended) if older(ended, limits::RETENTION) => self.forget_intent(&intent)?,
                _ => {}
            }
        }
        for actor in self.next_batch::<Actor>()? {
            if older(actor.seen, limits::RETENTION) {
                self.forget_actor(&actor.name)?;
            }
        }
        self.run_due_work()?;
        // The other tables shrink along with the ones above.
        self.head.unswept.retain(|_, gained| *gained < GAIN);
        Ok(())
    }

    pub(crate) fn collect_receipts(&mut self) -> Result<()> {
        let now = self.now;
        // Receipts sort roughly oldest first, so while the first is fresh another pass would find little.
        let is_fresh = |receipt: &Receipt| now.is_within(receipt.at, limits::RECEIPT_LASTS);
        if self.budget::<Receipt>().is_some()
            && (self.bookmark::<Receipt>()?.is_some() || !self.first::<Receipt>()?.iter().any(is_fresh))
        {
            self.delete_expired(|receipt: &Receipt| now.since(receipt.at) > limits::RECEIPT_LASTS)?;
        }
        self.head.unswept.retain(|table, gained| table != <Receipt>::TABLE || *gained < GAIN);
        Ok(())
    }

    fn forget_intent(&mut self, intent: &Intent) -> Result<()> {
        let items = self.items_of(intent.id)?;
        // What has landed is the record of what shipped, and stays.
        if items.iter().any(Item::is_landed) {
            return Ok(());
        }
        items.iter().for_each(|item| self.delete(item));
        self.delete_all::<Review>(&Review::table().number(intent.id))?;
        self.delete_all::<Member>(&Member::table().number(intent.id))?;
        self.delete(intent);
        Ok(())
    }

    pub(crate) fn forget_actor(&mut self, who: &str) -> Result<()> {
        self.sign_off(who)?;
        for intent in self.open_intents_of(who)? {
            self.finish(intent, true, None, &[], None)?;
        }
        self.indexed::<Session>([Session::of(who)])?.iter().for_each(|session| self.delete(session));
        self.delete_all::<Mutes>(&Mutes::table().part(who))?;
        self.delete(&self.known_actor(who)?);
        Ok(())
    }

    fn delete_all<R: Record>(&mut self, prefix: &Key) -> Result<()> {
        self.all::<R>(prefix)?.iter().for_each(|record| self.delete(record));
        Ok(())
    }

    /// How many records of a table to look at now.
    fn budget<R: Record>(&self) -> Option<usize> {
        self.head.unswept.get(R::TABLE).filter(|&&gained| gained >= GAIN).map(|gained| 2 * gained)
    }

    /// Deletes dead records from the start of a table that sorts oldest first.
    fn trim<R: Record>(&mut self, is_dead: impl Fn(&R) -> bool) -> Result<()> {
        if let Some(budget) = self.budget::<R>()
            && self.first::<R>()?.iter().any(&is_dead)
        {
            let oldest = self.page::<R>(&R::table().all(), Order::Ascending, budget)?;
            oldest.iter().filter(|record| is_dead(record)).for_each(|record| self.delete(record));
        }
        Ok(())
    }

    fn delete_expired<R: Record>(&mut self, is_dead: impl Fn(&R) -> bool) -> Result<()> {
        self.next_batch::<R>()?
            .iter()
            .filter(|record| is_dead(record))
            .for_each(|record| self.delete(record));
        Ok(())
    }

    /// The next batch of a table that has grown enough. After its last batch it starts again.
    fn next_batch<R: Record>(&mut self) -> Result<Vec<R>> {
        let Some(budget) = self.budget::<R>() else { return Ok(Vec::new()) };
        let (whole, bookmark) = (R::table().all(), self.bookmark::<R>()?);
        let start = bookmark.as_ref().map_or(whole.start, |bookmark| bookmark.after.clone());
        let records = self.page::<R>(&(start..whole.end), Order::Ascending, budget)?;
        match records.get(budget - 1) {
            Some(last) => self.put(&Bookmark { table: R::TABLE.to_owned(), after: last.key().all().end })?,
            None => bookmark.iter().for_each(|bookmark| self.delete(bookmark)),
        }
        Ok(records)
    }

    fn bookmark<R: Record>(&self) -> Result<Option<Bookmark>> {
        self.get(&Bookmark::table().part(R::TABLE))
    }

    fn first<R: Record>(&self) -> Result<Option<R>> {
        Ok(self.page(&R::table().all(), Order::Ascending, 1)?.pop())
    }
}
