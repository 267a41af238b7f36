//! What a request's work gets to use.

use super::feed::Feed;
use crate::backend::typed;
use crate::backend::wire::{Since, Update};
use crate::model::ledger::{self, Answer, Caller, ChangesAfter, Pending, Reply, Request};
use crate::model::{Result, Time};

/// A space within a transaction, as the earlier requests of the group have left it.
pub struct Context<'a> {
    pub records: Pending<'a>,
    pub now: Time,
    /// There while anyone follows the space.
    pub feed: &'a mut Option<Feed>,
    pub is_closing: bool,
}

impl Context<'_> {
    /// The outer error is the store's, the inner one the rules'.
    pub fn apply(&mut self, request: &Request) -> Result<Result<Reply<Answer>>> {
        let outcome = ledger::apply(&self.records, request, self.now)?;
        self.records.writes.extend(outcome.writes);
        Ok(outcome.reply)
    }

    /// What a copy lacks. It is the same for every member, and holds no message.
    pub fn update(&mut self, since: Since) -> Result<Update> {
        let after = since.after.unwrap_or(0);
        let is_ours =
            since.written.map_or(Ok(true), |written| ledger::has_passed(&self.records, after, written))?;
        let action = ChangesAfter(if is_ours { after } else { 0 }).into();
        let request = Request { id: None, caller: Caller::default(), action };
        let reply = typed::<ChangesAfter>(self.apply(&request)??)?;
        Ok(Update { after, cursor: reply.cursor, now: reply.now, changes: reply.answer })
    }
}
