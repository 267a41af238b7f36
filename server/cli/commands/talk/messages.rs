//! `elbow say`, `inbox`, `history`, `follow`, `ask` and `answer`.

use std::time::Duration;

use serde_json::json;

use crate::cli::commands::duration;
use crate::cli::style::{FAINT, GOOD, PLAIN, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::engine::{message_line, message_place};
use crate::model::ledger::{
    AnswerQuestion, AskObserver, Channel, Follow, History, Message, Page, Question, Say, ShowQuestion,
};
use crate::model::words::{ago, quoted, quoted_up_to};
use crate::model::{Result, Time, limits};

#[derive(clap::Args)]
pub struct SayArgs {
    /// `@name` mentions an actor; in a thread, `@allthread` mentions everyone in it
    #[arg(required = true)]
    text: Vec<String>,
    /// Send it to one actor, or to whoever works in a lane
    #[arg(long, value_name = "ACTOR", conflicts_with = "thread")]
    to: Option<String>,
    /// Send it to the thread of this intent
    #[arg(long, value_name = "NUMBER")]
    thread: Option<u64>,
    /// An item of that intent's contract that it is about; repeat for several
    #[arg(long, requires = "thread", value_name = "NAME")]
    item: Vec<String>,
}

#[derive(clap::Args)]
pub struct InboxArgs {
    /// If there is none, wait this long for one
    #[arg(long, value_parser = duration, num_args = 0..=1, default_missing_value = "5m")]
    wait: Option<Duration>,
    /// Read from this cursor on, whether read or not
    #[arg(long, value_name = "CURSOR")]
    after: Option<u64>,
    /// Leave them unread
    #[arg(long)]
    peek: bool,
}

#[derive(clap::Args)]
pub struct HistoryArgs {
    /// Your direct messages with this actor, instead of the room
    #[arg(long, value_name = "ACTOR", conflicts_with = "thread")]
    with: Option<String>,
    /// The thread of this intent
    #[arg(long, value_name = "NUMBER")]
    thread: Option<u64>,
    /// Show the messages before this id
    #[arg(long, value_name = "ID")]
    before: Option<u64>,
}

#[derive(clap::Args)]
pub struct FollowArgs {
    /// The intent's number
    thread: u64,
    /// Stop following it
    #[arg(long)]
    stop: bool,
}

#[derive(clap::Args)]
pub struct AskArgs {
    #[arg(required_unless_present = "ticket")]
    text: Vec<String>,
    /// Show what has become of an earlier question
    #[arg(long, conflicts_with = "text", value_name = "NUMBER")]
    ticket: Option<u64>,
}

#[derive(clap::Args)]
pub struct AnswerArgs {
    ticket: u64,
    #[arg(required = true)]
    text: Vec<String>,
}

pub fn say(context: &Context, args: SayArgs) -> Result<Exit> {
    let say = Say {
        channel: channel(args.to, args.thread),
        text: args.text.join(" "),
        mentions: Vec::new(),
        items: args.item,
    };
    let message = context.engine()?.say(say)?;
    let answers =
        message.ticket.map(|ticket| format!(", as the answer to ticket {ticket}")).unwrap_or_default();
    let place = paint(PLAIN, message_place(&message));
    let line = || format!("{} {place}{answers}: {}", paint(GOOD, "Sent"), quoted(&message.text));
    Ok(context.print(json!({ "message": message }), line))
}

pub fn inbox(context: &Context, args: &InboxArgs) -> Result<Exit> {
    let engine = context.engine()?;
    let inbox = engine.inbox(args.after, args.peek, args.wait.unwrap_or_default())?;
    Ok(context.print(&inbox, || listed(&inbox.messages, engine.ledger_now(), "No unread messages.")))
}

pub fn history(context: &Context, args: HistoryArgs) -> Result<Exit> {
    let page = Page { before: args.before, ..Page::default() };
    let reply = context.engine()?.ask(History { channel: channel(args.with, args.thread), page })?;
    Ok(context
        .print(json!({ "messages": reply.answer }), || listed(&reply.answer, reply.now, "No messages.")))
}

pub fn follow(context: &Context, args: &FollowArgs) -> Result<Exit> {
    let intent = context.engine()?.ask(Follow { thread: args.thread, follow: !args.stop })?.answer;
    let verb = paint(GOOD, if args.stop { "No longer following" } else { "Following" });
    Ok(context.print(json!({ "intent": intent }), || {
        format!("{verb} thread {}: {}", intent.id, quoted(&intent.description))
    }))
}

pub fn ask(context: &Context, args: &AskArgs) -> Result<Exit> {
    let engine = context.engine()?;
    let reply = match args.ticket {
        Some(ticket) => engine.ask(ShowQuestion(ticket))?,
        None => engine.ask(AskObserver(args.text.join(" ")))?,
    };
    Ok(context.print(&reply.answer, || ticket(&reply.answer, reply.now)))
}

pub fn answer(context: &Context, args: &AnswerArgs) -> Result<Exit> {
    let reply = context.engine()?.ask(AnswerQuestion { ticket: args.ticket, text: args.text.join(" ") })?;
    Ok(context.print(&reply.answer, || ticket(&reply.answer, reply.now)))
}

fn channel(actor: Option<String>, thread: Option<u64>) -> Channel {
    actor.map(Channel::Direct).or(thread.map(Channel::Thread)).unwrap_or_default()
}

fn listed(messages: &[Message], now: Time, nothing: &str) -> String {
    let rows =
        messages.iter().map(|it| [paint(FAINT, ago(it.at, now)), message_line(it, limits::TEXT_CHARS_MAX)]);
    if messages.is_empty() { nothing.to_owned() } else { rows.collect::<Table>().to_string() }
}

fn ticket(question: &Question, now: Time) -> String {
    let Question { ticket, who, state, asked, .. } = question;
    let reached = if asked.is_empty() { "nobody yet".to_owned() } else { asked.join(", ") };
    let opening =
        format!("Ticket {ticket} from {who}, {}: {}", ago(question.at, now), quoted(&question.text));
    let outcome = match question.answered_by.as_ref().zip(question.answer.as_ref()) {
        Some((by, answer)) => format!("{by} answered: {}", quoted_up_to(answer, limits::TEXT_CHARS_MAX)),
        None => format!("It is {state}, and has reached {reached}. An answer comes to the asker's inbox."),
    };
    format!("{}\n{}", paint(PLAIN, opening), paint(PLAIN, outcome))
}
