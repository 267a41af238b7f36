//! `elbow who`, `observe`, `away` and `name`.

use serde_json::json;

use crate::cli::style::{FAINT, GOOD, NAME, PLAIN, STRONG, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::model::ledger::{Actor, Heartbeat, Observe, Presence, Reply, SetAway, TakeName, Who};
use crate::model::words::{ago, quoted};
use crate::model::{Result, Time};

#[derive(clap::Args)]
pub struct ObserveArgs {
    /// Lay the role down
    #[arg(long)]
    stop: bool,
}

#[derive(clap::Args)]
pub struct AwayArgs {
    /// What others see while you are away
    message: Vec<String>,
    /// You are back. Declaring, locking and editing say so too
    #[arg(long, conflicts_with = "message")]
    back: bool,
}

#[derive(clap::Args)]
pub struct NameArgs {
    #[arg(value_name = "NAME")]
    wanted: String,
}

pub fn who(context: &Context) -> Result<Exit> {
    // Whoever asks is here, though a reader that may not write goes unlisted.
    let _ = context.engine()?.ask(Heartbeat);
    let Reply { answer: actors, me, now, .. } = context.engine()?.ask(Who)?;
    Ok(context.print(json!({ "actors": actors }), || match &actors[..] {
        [] => paint(PLAIN, format!("Nobody has said anything here yet. You are {me}.")),
        _ => actors.iter().map(|actor| row(actor, &me, now)).collect::<Table>().to_string(),
    }))
}

pub fn observe(context: &Context, args: &ObserveArgs) -> Result<Exit> {
    Ok(show(context, &context.engine()?.ask(Observe(!args.stop))?))
}

pub fn away(context: &Context, args: &AwayArgs) -> Result<Exit> {
    let message = (!args.message.is_empty()).then(|| args.message.join(" "));
    Ok(show(context, &context.engine()?.ask(SetAway { away: !args.back, message })?))
}

pub fn name(context: &Context, args: NameArgs) -> Result<Exit> {
    Ok(show(context, &context.engine()?.ask(TakeName { name: args.wanted })?))
}

fn show(context: &Context, reply: &Reply<Actor>) -> Exit {
    let actor = &reply.answer;
    context.print(json!({ "actor": actor }), || {
        Table::from_iter([row(actor, &actor.name, reply.now)]).to_string()
    })
}

fn row(actor: &Actor, me: &str, now: Time) -> [String; 6] {
    let is_me = actor.name == me;
    [
        paint(if is_me { STRONG } else { NAME }, format!("{} {}", if is_me { '*' } else { ' ' }, actor.name)),
        paint(PLAIN, if actor.observer { "observer".to_owned() } else { actor.kind.to_string() }),
        paint(if actor.presence == Presence::Online { GOOD } else { FAINT }, actor.presence),
        paint(PLAIN, &actor.lane),
        paint(FAINT, format!("seen {}", ago(actor.seen, now))),
        actor.away.as_deref().map(quoted).unwrap_or_default(),
    ]
}
