//! Commands on messages, questions and presence.

use std::time::Duration;

use tower_lsp_server::ls_types::Uri;

use super::{Action, Call, Target, temp_file};
use crate::engine::message_line;
use crate::engine::ways_out::Contact;
use crate::lsp::document::View;
use crate::lsp::requests::Offer;
use crate::lsp::uri::file_uri;
use crate::model::ledger::{
    AnswerQuestion, AskObserver, Channel, MarkRead, Message, MessageKind, Observe, Presence, Say, SetAway,
    Verdict,
};
use crate::model::{Code, Error, ErrorCode, Means, Result, Time, limits, words};

/// Each takes a line of a menu.
const REPLIES_OFFERED: usize = 3;

/// Writing to whoever is behind a finding on this line, and replying to the latest unread messages.
pub fn offers(view: &View, line: u32) -> Vec<Offer<'_>> {
    let me = view.ledger_state().map(|ledger| ledger.files.me.name.as_str()).unwrap_or_default();
    let findings = view.assessment.at(line).into_iter().map(|it| &it.finding);
    let about_others = findings.filter(|it| !it.who.is_empty() && it.who != me && it.code != Code::Unchecked);
    let messages = about_others.filter_map(|finding| {
        let mut target = Target::symbol(&view.uri, &finding.symbol);
        match finding.means() {
            Some(Means::MessageThread(thread)) => target.intent = Some(*thread),
            // The trunk is nobody.
            _ if finding.who == view.sweep.trunk => return None,
            _ => (target.to, target.lane) = (Some(finding.who.clone()), Some(finding.lane.clone())),
        }
        Some((
            Action::Say,
            format!("Message {} about {}…", finding.who, finding.symbol.short()),
            target,
            Some(finding),
        ))
    });
    let unread = view.sweep.unread.iter().rev().filter(|message| message.kind != MessageKind::Question);
    let replies = unread.filter_map(|message| {
        let (action, target) = reply_to(message, me, Some(view.uri.clone()))?;
        Some((
            action,
            format!("Write back to {}: {}", message.from, words::quoted_up_to(&message.text, 60)),
            target,
            None,
        ))
    });
    messages.chain(replies.take(REPLIES_OFFERED)).collect()
}

/// A message's text. A contract's notice is stored with commands for a shell, where an editor has actions.
pub fn text_of(message: &Message) -> String {
    let Some(thread) = message.thread.filter(|_| message.kind == MessageKind::Contract) else {
        return message.text.clone();
    };
    let text = message
        .text
        .replace(&format!("answer with: {}", Verdict::command(thread)), "reply with your verdict.");
    text.replace(&format!(": elbow contract show {thread}."), ", see the contract in the overview.")
}

/// Who says what, and where, with at most `most` characters of their words.
pub fn line_of(message: &Message, most: usize) -> String {
    message_line(&Message { text: text_of(message), ..message.clone() }, most)
}

/// The command that answers a message. Elbow's own notices have none.
pub fn reply_to(message: &Message, me: &str, uri: Option<Uri>) -> Option<(Action, Target)> {
    let target = Target { uri, ..Target::default() };
    Some(match (message.kind, message.channel(me)) {
        (MessageKind::Notice, _) => return None,
        _ if message.from == me => return None,
        (MessageKind::Question, _) => (Action::Answer, Target { ticket: message.ticket, ..target }),
        (_, Channel::Direct(actor)) => (Action::Say, Target { to: Some(actor), ..target }),
        (_, Channel::Thread(thread)) => (Action::Say, Target { intent: Some(thread), ..target }),
        (_, Channel::Room) => (Action::Say, Target { to: Some(String::new()), ..target }),
    })
}

pub fn say(call: &Call) -> Result<Option<String>> {
    let Some((channel, name)) = addressee(call)? else { return Ok(None) };
    let place = call.target.symbol.as_ref();
    let title =
        format!("Message to {name}{}", place.map(|it| format!(" about {}", it.short())).unwrap_or_default());
    let Some(text) = call.required_text("say", &title, "One or two sentences")? else { return Ok(None) };
    let text = place.map_or(text.clone(), |place| format!("About {place}: {text}"));
    call.engine.ask(Say { channel, text, ..Say::default() })?;
    call.engine.mark_answered_as_read()?;
    Ok(Some(format!("Sent to {name}.")))
}

/// Where the message goes, and what to call that. `None` if the person cancels.
fn addressee(call: &Call) -> Result<Option<(Channel, String)>> {
    let contact = match (&call.target.to, call.target.intent) {
        (Some(who), _) => {
            Some(Contact { who: who.clone(), lane: call.target.lane.clone() }).filter(|_| !who.is_empty())
        }
        (None, Some(thread)) => return Ok(Some((Channel::Thread(thread), format!("thread {thread}")))),
        (None, None) if !call.editor.has_plugin => None,
        (None, None) => {
            let label = |contact: &Option<Contact>| match contact {
                Some(Contact { who, lane: Some(lane) }) if lane != who => format!("{who} ({lane})"),
                Some(contact) => contact.who.clone(),
                None => "the room".to_owned(),
            };
            let contacts = [None].into_iter().chain(call.engine.contacts()?.into_iter().map(Some));
            let Some(chosen) = call.editor.choose("To whom?", contacts.collect(), label)? else {
                return Ok(None);
            };
            chosen
        }
    };
    Ok(Some(match contact {
        Some(contact) => (Channel::Direct(call.engine.actor_for(&contact)?), contact.who),
        None => (Channel::Room, "the room".to_owned()),
    }))
}

/// Opens the latest conversations as a file, with a button under each message, and marks all as read.
pub fn inbox(call: &Call) -> Result<Option<String>> {
    let unread = call.engine.inbox(None, true, Duration::ZERO)?;
    let me = call.engine.me().unwrap_or_default();
    let messages =
        call.engine.conversations_of(&[call.engine.received()?, unread.messages.clone()].concat(), &me)?;
    if messages.is_empty() {
        return Ok(Some("No unread messages, and no earlier ones.".to_owned()));
    }
    let is_new = |message: &Message| unread.messages.iter().any(|it| it.id == message.id);
    let line = |message: &Message| {
        let (age, mark) = (words::ago(message.at, Time::now()), if is_new(message) { ", new" } else { "" });
        format!("{} ({age}{mark})\n", line_of(message, limits::TEXT_CHARS_MAX))
    };
    let file = temp_file::write(call, "messages", "txt", &messages.iter().map(line).collect::<String>())?;
    let buttons = messages.iter().zip(0..).filter_map(|(message, line)| {
        let (action, target) = reply_to(message, &me, file_uri(&call.engine.location.root))?;
        Some((line, action.command(&format!("Write back to {}…", message.from), &target)))
    });
    let first_new = messages.iter().position(is_new).unwrap_or(messages.len() - 1);
    call.editor.show(&file, first_new as u32, buttons.collect());
    call.engine.ask(MarkRead { after: None, through: unread.cursor })?;
    Ok(unread.messages.is_empty().then(|| "No unread messages.".to_owned()))
}

pub fn ask(call: &Call) -> Result<Option<String>> {
    let Some(text) = call.required_text("ask", "Ask the observer", "Your question")? else { return Ok(None) };
    Ok(Some(format!("Asked, as ticket {}.", call.engine.ask(AskObserver(text))?.answer.ticket)))
}

pub fn answer(call: &Call) -> Result<Option<String>> {
    let mut questions = call.engine.ledger_state(&[])?.files.questions;
    questions.retain(|question| call.target.ticket.is_none_or(|ticket| ticket == question.ticket));
    if questions.is_empty() {
        return Err(Error::new(ErrorCode::NotAllowed, "no question awaits your answer"));
    }
    let asks = |who: &str, text: &str| {
        format!("{who} asks: {}", words::quoted_up_to(text, limits::MESSAGE_CHARS_SOFT))
    };
    let Some(question) = call.editor.choose("Which question?", questions, |it| asks(&it.who, &it.text))?
    else {
        return Ok(None);
    };
    let Some(text) = call.required_text("answer", &asks(&question.who, &question.text), "Your answer")?
    else {
        return Ok(None);
    };
    call.engine.ask(AnswerQuestion { ticket: question.ticket, text })?;
    call.engine.mark_answered_as_read()?;
    Ok(Some(format!("Answered {}.", question.who)))
}

/// Steps away, or comes back.
pub fn away(call: &Call) -> Result<Option<String>> {
    if call.engine.ledger_state(&[])?.files.me.presence == Presence::Away {
        call.engine.ask(SetAway { away: false, message: None })?;
        return Ok(Some("You are back.".to_owned()));
    }
    let Some(message) = call.text("What should others see while you are away?", "Message (optional)") else {
        return Ok(None);
    };
    call.engine.ask(SetAway { away: true, message })?;
    Ok(Some("You are away until you next edit.".to_owned()))
}

/// Takes up the observer's role, or lays it down.
pub fn observe(call: &Call) -> Result<Option<String>> {
    let was_observer = call.engine.ledger_state(&[])?.files.me.observer;
    call.engine.ask(Observe(!was_observer))?;
    let done = if was_observer { "You no longer observe." } else { "You now get the agents' questions." };
    Ok(Some(done.to_owned()))
}
