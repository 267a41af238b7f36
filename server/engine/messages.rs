//! Messages as one line each.

use crate::model::ledger::{Message, MessageKind};
use crate::model::words;

/// Who says what, and where. An actor's own words are quoted; Elbow's notices are not.
pub fn message_line(message: &Message) -> String {
    let place = match (&message.to, message.thread) {
        (Some(_), _) => "to you".to_owned(),
        (None, Some(thread)) => format!("in thread {thread}"),
        (None, None) => "in the room".to_owned(),
    };
    match message.kind {
        MessageKind::Notice | MessageKind::Contract => words::plain(&message.text).into_owned(),
        _ => format!("{} {place}: {}", words::plain(&message.from), words::quoted(&message.text)),
    }
}
