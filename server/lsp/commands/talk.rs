//! Commands on messages, questions and presence.

use std::time::Duration;

use tower_lsp_server::ls_types::MessageType;

use super::Call;
use super::temp_file::show_as_file;
use crate::engine::message_line;
use crate::model::ledger::{AnswerQuestion, AskObserver, Channel, Observe, Presence, Say, SetAway, Who};
use crate::model::{Error, ErrorCode, Result, limits, words};

pub fn say(call: &Call) -> Result<Option<String>> {
    let known = call.target.to.clone().map(Channel::Direct).or(call.target.intent.map(Channel::Thread));
    let Some(channel) = known.map_or_else(|| choose_channel(call), |channel| Ok(Some(channel)))? else {
        return Ok(None);
    };
    let title = format!("Message to {}", label(&channel));
    let Some(text) = call.required_text("say", &title, "One or two sentences")? else { return Ok(None) };
    let sent = format!("Sent to {}.", label(&channel));
    call.engine.ask(Say { channel, text, mentions: Vec::new(), items: Vec::new() })?;
    Ok(Some(sent))
}

fn choose_channel(call: &Call) -> Result<Option<Channel>> {
    if !call.editor.has_plugin {
        return Ok(Some(Channel::Room));
    }
    let who = call.engine.ask(Who)?;
    let present =
        who.answer.into_iter().filter(|actor| actor.name != who.me && actor.presence != Presence::Offline);
    let channels = [Channel::Room].into_iter().chain(present.map(|actor| Channel::Direct(actor.name)));
    call.editor.choose("To whom?", channels.collect(), label)
}

fn label(channel: &Channel) -> String {
    match channel {
        Channel::Room => "the room".to_owned(),
        Channel::Direct(actor) => actor.clone(),
        Channel::Thread(thread) => format!("thread {thread}"),
    }
}

/// Shows the unread messages and marks them as read.
pub fn inbox(call: &Call) -> Result<Option<String>> {
    let messages = call.engine.inbox(None, false, Duration::ZERO)?.messages;
    let lines: Vec<_> =
        messages.iter().map(|message| message_line(message, limits::TEXT_CHARS_MAX)).collect();
    lines.iter().for_each(|line| call.editor.tell(MessageType::INFO, line));
    // In a status line, each message replaces the one before.
    if lines.len() > 1 && !call.editor.has_plugin {
        show_as_file(call, "inbox", "txt", &(lines.join("\n") + "\n"))?;
    }
    Ok(messages.is_empty().then(|| "No unread messages.".to_owned()))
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
