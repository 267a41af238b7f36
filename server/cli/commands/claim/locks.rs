//! `elbow lock`, `release` and `inspect`.

use std::time::Duration;

use serde_json::json;

use crate::cli::commands::duration;
use crate::cli::style::{FAINT, GOOD, NAME, PLAIN, WARNING, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::engine::Locked;
use crate::model::ledger::{Inspect, Lock, Release, TakeLock, Waiter};
use crate::model::words::{ago, count, quoted, span};
use crate::model::{Result, Time};

#[derive(clap::Args)]
struct Symbols {
    /// Such as src/db.py:Pool.acquire, or a path for a whole file or folder
    #[arg(value_name = "SYMBOL")]
    bare: Vec<String>,
    /// The same, as an option
    #[arg(long, short, num_args = 1..)]
    symbol: Vec<String>,
}

#[derive(clap::Args)]
pub struct LockArgs {
    #[command(flatten)]
    symbols: Symbols,
    /// What others see; by default your intent
    #[arg(long, short)]
    reason: Option<String>,
    /// How long it lasts after your last edit to the file [default: 30m]
    #[arg(long, value_parser = duration)]
    ttl: Option<Duration>,
    /// If it is taken, queue for this long
    #[arg(long, value_parser = duration, num_args = 0..=1, default_missing_value = "5m")]
    wait: Option<Duration>,
    /// Reserve a name that is not written yet
    #[arg(long)]
    new: bool,
    /// Lock them for the agent that will start in this lane
    #[arg(long = "for", value_name = "LANE", conflicts_with = "wait")]
    lane: Option<String>,
}

#[derive(clap::Args)]
pub struct ReleaseArgs {
    #[command(flatten)]
    symbols: Symbols,
    /// Release all your locks
    #[arg(long)]
    all: bool,
    /// What you did, for whoever gets the lock next
    #[arg(long)]
    summary: Option<String>,
    /// Release another actor's lock; they are told, and it is logged
    #[arg(long)]
    force: bool,
    /// Let other agents discard or stash the uncommitted edits in these files, or in all
    #[arg(long, conflicts_with_all = ["all", "force", "summary"])]
    edits: bool,
}

#[derive(clap::Args)]
pub struct InspectArgs {
    symbol: String,
}

pub fn lock(context: &Context, args: LockArgs) -> Result<Exit> {
    let symbols = context.symbols(args.symbols.bare.iter().chain(&args.symbols.symbol))?;
    let request =
        TakeLock { symbols, reason: args.reason, ttl: args.ttl, new: args.new, ..TakeLock::default() };
    let locked = match &args.lane {
        Some(lane) => context.engine()?.as_task(lane, None, |task| task.lock(request, None))?,
        None => context.engine()?.lock(request, args.wait)?,
    };
    Ok(context.print(&locked, || granted(&locked, args.lane.as_deref())))
}

fn granted(locked: &Locked, lane: Option<&str>) -> String {
    let mut lines = Vec::new();
    for lock in &locked.locks {
        let lasts = span(lock.expires.since(lock.renewed));
        let until = match lane {
            Some(lane) => paint(PLAIN, format!("for the agent that starts in {lane} within {lasts}")),
            None => format!("until {lasts} after your last edit"),
        };
        lines.push(format!("{} {} {until}", paint(GOOD, "Locked"), paint(NAME, &lock.symbol)));
    }
    lines.extend(locked.previous.iter().map(|previous| paint(PLAIN, previous.sentence())));
    let rows =
        locked.already_changed.iter().map(|it| [paint(WARNING, it.code.as_str()), paint(PLAIN, &it.message)]);
    format!("{}\n\n{}", lines.join("\n"), rows.collect::<Table>().titled("Already changed there"))
}

pub fn release(context: &Context, args: ReleaseArgs) -> Result<Exit> {
    let symbols = context.symbols(args.symbols.bare.iter().chain(&args.symbols.symbol))?;
    let engine = context.engine()?;
    if args.edits {
        let paths =
            engine.release_edits(&symbols.into_iter().map(|symbol| symbol.path).collect::<Vec<_>>())?;
        let line = || format!("{} edits in {}", paint(GOOD, "Released"), count(paths.len(), "file"));
        return Ok(context.print(json!({ "paths": paths }), line));
    }
    let released = engine.release(Release {
        symbols,
        all: args.all,
        summary: args.summary,
        force: args.force,
        grant: None,
    })?;
    Ok(context.print(json!({ "released": released }), || {
        let line = |lock: &Lock| {
            let whose = if Some(&lock.who) == engine.me().as_ref() {
                String::new()
            } else {
                format!(", and told {}", lock.who)
            };
            format!("{} {}{}\n", paint(GOOD, "Released"), paint(NAME, &lock.symbol), paint(PLAIN, whose))
        };
        if released.is_empty() {
            "Nothing to release.".to_owned()
        } else {
            released.iter().map(line).collect()
        }
    }))
}

pub fn inspect(context: &Context, args: &InspectArgs) -> Result<Exit> {
    let engine = context.engine()?;
    let symbols = engine.resolve_among_locks(context.symbols([&args.symbol])?)?;
    let reply = engine.ask(Inspect(symbols[0].clone()))?;
    Ok(context.print(&reply.answer, || match tables(&reply.answer.locks, &reply.answer.queue, reply.now) {
        tables if tables.is_empty() => format!("{} is free.", paint(NAME, &symbols[0])),
        tables => tables,
    }))
}

pub fn tables(locks: &[Lock], queue: &[Waiter], now: Time) -> String {
    let why = |reason: &Option<String>| reason.as_deref().map(quoted).unwrap_or_default();
    let locks = locks.iter().map(|lock| {
        let age = format!("{}, {} left", ago(lock.since, now), span(lock.expires.since(now)));
        [paint(NAME, &lock.symbol), paint(PLAIN, &lock.who), paint(FAINT, age), why(&lock.reason)]
    });
    let waiters = queue.iter().filter(|waiter| waiter.takes).map(|waiter| {
        let symbols = waiter.lock.symbols.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
        [
            paint(NAME, symbols),
            paint(PLAIN, &waiter.who),
            paint(FAINT, ago(waiter.since, now)),
            why(&waiter.lock.reason),
        ]
    });
    locks.collect::<Table>().titled("Locks") + &waiters.collect::<Table>().titled("Waiting, in order")
}
