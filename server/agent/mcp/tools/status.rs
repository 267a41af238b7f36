//! `status`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Tool, contract};
use crate::agent::mcp::context::{Context, Lines, listed, saying, section};
use crate::engine::{Collision, LaneStatus, Step, no_progress};
use crate::model::ledger::{Entry, Inspect, Intent, Lock, Page, ReadLog, Waiter};
use crate::model::words::{self, ago, count, span};
use crate::model::{Result, Time};

/// Lanes, collisions and log entries that are listed; the most pressing or recent come first.
const SHOWN: usize = 30;

/// Show who is doing what: locks, intents, contracts, lanes and their collisions.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {
    /// Show only this symbol's lock, reason and queue
    symbol: Option<String>,
    /// Show recent activity instead
    #[serde(default)]
    log: bool,
    /// With log: entries after this number
    after: Option<u64>,
}

impl Tool for Status {
    const NAME: &str = "status";
    const ONLY_READS: bool = true;

    fn run(self, context: &Context) -> Result<Lines> {
        let engine = &context.engine;
        let or = |lines: Lines, nothing: String| if lines.is_empty() { vec![nothing] } else { lines };
        if let Some(symbol) = engine.resolve_among_locks(context.symbols(self.symbol.as_slice())?)?.pop() {
            let inspection = engine.ask(Inspect(symbol.clone()))?.answer;
            return Ok(or(
                locks(&inspection.locks, &inspection.queue, engine.ledger_now()),
                format!("{symbol} is free."),
            ));
        }
        if self.log || self.after.is_some() {
            let entries =
                engine.ask(ReadLog(Page { after: self.after, before: None, limit: Some(SHOWN) }))?;
            let lines = entries.answer.iter().map(|it| entry(it, entries.now));
            return Ok(or(lines.collect(), "Nothing has happened.".to_owned()));
        }
        let board = engine.ledger_overview()?;
        let lane_overview = engine.lane_overview(None, &board.mutes, &no_progress)?;
        let lanes = lane_overview.lanes.iter().filter(|lane| lane.mine || !lane.files.is_empty());
        let gaps = lane_overview.not_compared.iter().map(|it| format!("{}: {}", it.lane, it.message));
        let items = board.contracts.iter().flat_map(|contract| &contract.items);
        Ok([
            locks(&board.locks, &board.queue, engine.ledger_now()),
            section("Intents", board.intents.iter().map(intent)),
            section("Contracts", first(items.map(contract::headline).collect())),
            section("Open verdicts", board.reviews.iter().map(contract::review)),
            section("Collisions", first(lane_overview.collisions.iter().map(collision).collect())),
            section("Lanes", first(lanes.map(lane).collect())),
            section("Landing plan", first(lane_overview.plan.order.iter().map(step).collect())),
            section("Not compared", gaps),
        ]
        .concat())
    }
}

fn first(mut lines: Lines) -> Lines {
    if lines.len() > SHOWN {
        let more = lines.split_off(SHOWN).len();
        lines.push(format!("and {more} more"));
    }
    lines
}

fn locks(locks: &[Lock], queue: &[Waiter], now: Time) -> Lines {
    let lock = |Lock { symbol, who, lane, since, expires, reason, .. }: &Lock| {
        let (since, left) = (ago(*since, now), span(expires.since(now)));
        format!("{symbol} by {who} ({lane}, {since}, {left} left){}", saying(reason.as_ref()))
    };
    let waiter =
        |it: &Waiter| format!("{} for {} ({})", it.who, listed(&it.lock.symbols), ago(it.since, now));
    let waiters = queue.iter().filter(|waiter| waiter.takes).map(waiter);
    [section("Locks", locks.iter().map(lock)), section("Waiting, in order", waiters)].concat()
}

pub fn intent(intent: &Intent) -> String {
    let Intent { id, who, lane, state, description, .. } = intent;
    let review = if intent.review { ", only reads" } else { "" };
    format!("{id} {who} ({lane}, {state}{review}){} {}", saying(Some(description)), listed(intent.places()))
}

fn collision(Collision { code, lanes: [one, other], symbol, line, .. }: &Collision) -> String {
    format!("[{}] {one} and {other} in {symbol}, line {line}", code.as_str())
}

fn step(step: &Step) -> String {
    format!("{}: {}", step.lane, step.describe())
}

fn lane(lane: &LaneStatus) -> String {
    let (mine, files) = (if lane.mine { "yours, " } else { "" }, count(lane.files.len(), "file"));
    let subject = words::saying(lane.subject.as_deref());
    format!("{} ({mine}{}, {files}, {}){subject}", lane.name, lane.owner, ago(lane.changed_at, Time::now()))
}

fn entry(entry: &Entry, now: Time) -> String {
    let intent = entry.intent.filter(|_| entry.symbols.is_empty()).map(|id| format!("intent {id}"));
    let what = listed(entry.symbols.iter().map(ToString::to_string).chain(intent));
    let from = entry.holder.as_ref().map(|holder| format!(" from {holder}")).unwrap_or_default();
    let when = ago(entry.at, now);
    format!("#{} {when}, {} {} {what}{from}{}", entry.id, entry.who, entry.event, saying(entry.text.as_ref()))
}
