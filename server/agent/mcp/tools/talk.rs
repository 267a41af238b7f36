//! `say`, `inbox`, `ask` and `who`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Tool;
use crate::agent::mcp::context::{Context, Lines, listed, saying};
use crate::agent::render;
use crate::engine::Delivery;
use crate::model::ledger::{self, Actor, Channel, Page, Question, Verdict};
use crate::model::words::ago;
use crate::model::{Error, Result, limits};

/// Write to the room, to one actor or lane, or in a thread. A sentence or two, no code. @name or @allthread asks
/// for a reply.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Say {
    text: Option<String>,
    to: Option<String>,
    thread: Option<u64>,
    /// The items of the thread's contract that you mean
    #[serde(default)]
    items: Vec<String>,
    /// Your reply to the thread's contract
    #[schemars(with = "Option<String>", extend("enum" = Verdict::WORDS))]
    verdict: Option<Verdict>,
    /// Follow the thread, or stop
    follow: Option<bool>,
    /// Answer this question
    ticket: Option<u64>,
}

impl Tool for Say {
    const NAME: &str = "say";

    fn run(self, context: &Context) -> Result<Lines> {
        let (engine, mut lines) = (&context.engine, Vec::new());
        let thread = |what| self.thread.ok_or_else(|| Error::bad_input(format!("`{what}` needs `thread`")));
        let channel = channel(self.to, self.thread)?;
        if let Some(follow) = self.follow {
            let intent = engine.ask(ledger::Follow { thread: thread("follow")?, follow })?.answer;
            let verb = if follow { "follow" } else { "no longer follow" };
            lines.push(format!("You {verb} thread {}.", intent.id));
        }
        match (self.verdict, self.ticket, self.text) {
            (Some(verdict), _, text) => {
                let (thread, items) = (thread("verdict")?, self.items);
                let judged =
                    engine.ask(ledger::GiveVerdict { thread, verdict, text, items, seen: None })?.answer;
                let names = listed(judged.reviews.iter().map(|review| &review.name));
                lines.push(format!("Replied {verdict} on {names}."));
            }
            (None, _, None) if self.follow.is_some() => {}
            (None, _, None) => return Err(Error::bad_input("`text` is missing")),
            (None, Some(ticket), Some(text)) => {
                let question = engine.ask(ledger::AnswerQuestion { ticket, text })?.answer;
                lines.push(format!("Answered {}.", question.who));
            }
            (None, None, Some(text)) => {
                let sent =
                    engine.say(ledger::Say { channel, text, mentions: Vec::new(), items: self.items })?;
                lines.push(format!("Sent #{}.", sent.id));
            }
        }
        Ok(lines)
    }
}

fn channel(actor: Option<String>, thread: Option<u64>) -> Result<Channel> {
    match (actor, thread) {
        (Some(_), Some(_)) => Err(Error::bad_input("name an actor or a thread, not both")),
        (Some(actor), None) => Ok(Channel::Direct(actor)),
        (None, thread) => Ok(thread.map_or(Channel::Room, Channel::Thread)),
    }
}

/// Read your unread messages, or the history of the room, of a thread or with an actor. Reply to direct
/// messages.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inbox {
    /// Seconds to wait for one, up to 50
    #[serde(default)]
    wait: u64,
    /// Messages after this number, read or not
    after: Option<u64>,
    #[serde(default)]
    room: bool,
    thread: Option<u64>,
    with: Option<String>,
}

impl Tool for Inbox {
    const NAME: &str = "inbox";

    fn run(self, context: &Context) -> Result<Lines> {
        let (engine, channel) = (&context.engine, channel(self.with, self.thread)?);
        let messages = if self.room || channel != Channel::Room {
            let page = Page { after: self.after, before: None, limit: Some(limits::AGENT_LINES_MAX * 2) };
            engine.ask(ledger::History { channel, page })?.answer
        } else {
            context.wait(self.wait, |slice| Ok(engine.inbox(self.after, true, slice)?.messages.pop()))?;
            let delivery = Delivery::begin(engine, Delivery::TURN_WAIT);
            let batch = delivery.next(self.after)?;
            // The answer to a call that was called off reaches nobody.
            if !(context.is_cancelled)() {
                delivery.end(&batch)?;
            }
            batch.messages
        };
        Ok(if messages.is_empty() {
            vec!["No messages.".to_owned()]
        } else {
            messages.iter().map(render::message).collect()
        })
    }
}

/// Ask the human observer instead of guessing. Returns a ticket at once; work on, the answer comes to your
/// inbox. It is repeated at 5 minutes, goes to a peer at 8 and ends at 13.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    question: Option<String>,
    /// Inspect this ticket instead
    ticket: Option<u64>,
}

impl Tool for Ask {
    const NAME: &str = "ask";

    fn run(self, context: &Context) -> Result<Lines> {
        let Question { ticket, state, asked, answer, answered_by, .. } = match (self.question, self.ticket) {
            (Some(question), None) => context.engine.ask(ledger::AskObserver(question))?.answer,
            (None, Some(ticket)) => context.engine.ask(ledger::ShowQuestion(ticket))?.answer,
            _ => return Err(Error::bad_input("give either `question` or `ticket`")),
        };
        Ok(vec![match answered_by {
            Some(who) => format!("Ticket {ticket} is answered by {who}{}", saying(answer.as_ref())),
            None if asked.is_empty() => format!("Ticket {ticket} is {state}. It has reached nobody."),
            None => format!("Ticket {ticket} is {state}. It has reached {}.", listed(asked)),
        }])
    }
}

/// List the actors, and change how you appear. You have a name without registering.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Who {
    /// Take a new name, or an away or offline one with its inbox
    name: Option<String>,
    away: Option<bool>,
    /// Your away message
    message: Option<String>,
    /// Get the others' questions
    observe: Option<bool>,
}

impl Tool for Who {
    const NAME: &str = "who";

    fn run(self, context: &Context) -> Result<Lines> {
        let engine = &context.engine;
        engine.ask(ledger::Heartbeat)?;
        self.name.map(|name| engine.ask(ledger::TakeName { name })).transpose()?;
        self.observe.map(|observe| engine.ask(ledger::Observe(observe))).transpose()?;
        if let Some(away) = self.away.or(self.message.as_ref().map(|_| true)) {
            engine.ask(ledger::SetAway { away, message: self.message })?;
        }
        let line = |Actor { name, kind, lane, presence, observer, seen, away, .. }: &Actor| {
            let (role, seen) = (if *observer { ", observer" } else { "" }, ago(*seen, engine.ledger_now()));
            format!("{name} is {presence} ({kind}{role}, {lane}, seen {seen}){}", saying(away.as_ref()))
        };
        let actors = engine.ask(ledger::Who)?.answer;
        let present = actors.iter().filter(|actor| actor.presence != ledger::Presence::Offline).count();
        Ok(actors.iter().take(present + limits::AGENT_LINES_MAX).map(line).collect())
    }
}
