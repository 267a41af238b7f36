//! Reading messages: waiting for them, and each as one line.

pub mod deliver_once;

use std::time::{Duration, Instant};

use super::{Delivery, Engine};
use crate::model::ledger::{Heartbeat, Inbox, Message, MessageKind, PeekInbox, TakeInbox};
use crate::model::{Result, limits, words};

impl Engine {
    /// The unread messages, or all after a cursor. With none, it waits up to `wait` for the first.
    pub fn inbox(&self, after: Option<u64>, peek: bool, wait: Duration) -> Result<Inbox> {
        let started = Instant::now();
        loop {
            if !wait.is_zero() {
                self.ask(Heartbeat)?;
            }
            let reply = match peek {
                true => self.ask(PeekInbox { after, limit: None })?,
                false if after.is_none() => Delivery::begin(self, Delivery::TURN_WAIT).take()?,
                false => self.ask(TakeInbox { after, limit: None })?,
            };
            let left = wait.saturating_sub(started.elapsed());
            if !reply.answer.messages.is_empty() || left.is_zero() {
                return Ok(reply.answer);
            }
            // Asking again now and then keeps a long wait from looking like absence.
            self.backend().wait_after(&reply, left.min(limits::OFFLINE_AFTER / 3))?;
        }
    }
}

/// Who says what, and where, with at most `most` characters of their words.
/// An actor's own words are quoted; Elbow's notices are not.
pub fn message_line(message: &Message, most: usize) -> String {
    let from = format!("{}{}", message.from, if message.from_observer { " (the observer)" } else { "" });
    let text = words::quoted_up_to(&message.text, most);
    let place = message_place(message);
    let about = if message.items.is_empty() {
        String::new()
    } else {
        format!(", about {}", message.items.join(", "))
    };
    let line = match (message.kind, message.ticket) {
        (MessageKind::Notice, _) => message.text.clone(),
        (MessageKind::Contract, _) => format!("{} ({place})", message.text),
        (MessageKind::Question, Some(ticket)) => format!("{from} asks (ticket {ticket}): {text}"),
        (MessageKind::Answer, Some(ticket)) => format!("{from} answers (ticket {ticket}): {text}"),
        _ => format!("{from} {place}{about}: {text}"),
    };
    words::plain(&line).into_owned()
}

/// `to bo`, `in thread 2` or `in the room`.
pub fn message_place(message: &Message) -> String {
    match (&message.to, message.thread) {
        (Some(to), _) => format!("to {to}"),
        (None, Some(thread)) => format!("in thread {thread}"),
        (None, None) => "in the room".to_owned(),
    }
}
