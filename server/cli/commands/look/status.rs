//! `elbow status`.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::json;

use crate::cli::commands::claim::{contract_tables, locks};
use crate::cli::commands::land::plan;
use crate::cli::style::{self, FAINT, GOOD, NAME, PLAIN, STRONG, WARNING, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::engine::{Collision, LaneOverview, LaneStatus};
use crate::model::ledger::{Intent, LedgerOverview};
use crate::model::words::{self, ago, count, quoted};
use crate::model::{Code, Result, Severity, Time};

/// A glance takes in no more rows than this.
pub const ROWS_SHOWN: usize = 24;

#[derive(clap::Args)]
pub struct Args {
    /// Show only this lane, with every place where it collides
    lane: Option<String>,
    /// Show every row
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
struct Status<'a> {
    #[serde(flatten)]
    lanes: &'a LaneOverview,
    #[serde(flatten)]
    ledger: &'a LedgerOverview,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let engine = context.engine()?;
    engine.note_presence();
    let claims = engine.ledger_overview();
    let mutes = claims.as_ref().map_or(&[][..], |claims| &claims.mutes);
    let overview =
        context.with_progress(|progress| engine.lane_overview(args.lane.as_deref(), mutes, progress))?;
    let rows = if args.all || args.lane.is_some() { usize::MAX } else { ROWS_SHOWN };
    // A trunk has no row of its own, so there may be no table at all.
    let text = || match (lanes(&overview, Time::now(), rows), &args.lane) {
        (tables, Some(name)) if tables.is_empty() => {
            paint(PLAIN, format!("No collisions to show for {name}.")) + "\n\n"
        }
        (tables, _) => tables,
    };
    match &claims {
        Ok(claims) => {
            let status = Status { lanes: &overview, ledger: claims };
            let exit = context.print(status, || text() + &ledger(claims, engine.ledger_now(), rows));
            Ok(if overview.is_incomplete() { Exit::Trouble } else { exit })
        }
        Err(error) if context.json => {
            let mut answer = json!(overview);
            answer["error"] = json!(error);
            context.print(answer, String::new);
            Ok(Exit::Trouble)
        }
        Err(error) => {
            context.print((), text);
            Err(error.clone())
        }
    }
}

/// Each table has at most `rows` rows. With no limit, a collision gets a row for each of its places.
pub fn lanes(overview: &LaneOverview, now: Time, rows: usize) -> String {
    let trunk = if overview.trunk.is_empty() { String::new() } else { format!(" on {}", overview.trunk) };
    let fetched = overview.fetched_at.map(|at| format!(", fetched {}", ago(at, now))).unwrap_or_default();
    let other_trunks = match &overview.other_trunks[..] {
        [] => String::new(),
        names => format!("; other trunks: {}", words::shortened(&names.join(", "), 60)),
    };
    let left_out = match overview.left_out_for_age {
        0 => String::new(),
        number => format!("; {} left out for age", count(number, "branch")),
    };
    let mut shown: Vec<_> = overview.lanes.iter().collect();
    shown.sort_by_key(|lane| (!lane.mine, lane.collides_with.is_empty() && overview.lanes.len() > rows));
    let me = overview.lanes.iter().find(|lane| lane.mine).map(|lane| &lane.name);
    let (mine, others): (Vec<_>, Vec<_>) =
        overview.collisions.iter().partition(|it| me.is_some_and(|me| it.lanes.contains(me)));
    let gaps = overview.not_compared.iter().map(|gap| {
        let hint = gap.hint.as_ref().map(|hint| format!(". To fix: {hint}")).unwrap_or_default();
        vec![paint(NAME, &gap.lane), paint(PLAIN, format!("{}{hint}", gap.message))]
    });
    // A promise that my code does not keep, or a lock in my own worktree, is with no other lane.
    let alone = overview
        .findings
        .iter()
        .filter(|it| it.code != Code::Unchecked && it.code != Code::WillConflict && Some(&it.lane) == me);
    let alone = alone.map(|it| vec![paint(WARNING, it.code.as_str()), paint(PLAIN, it.for_shell())]);
    // A plan of one lane says nothing that its row does not.
    let steps = plan::rows(&overview.plan).skip(usize::from(overview.plan.order.len() == 1));
    let others_title = if mine.is_empty() { "Collisions" } else { "Other collisions" };
    [
        limited(collision_rows(&mine, rows).into_iter(), rows).titled("Your collisions"),
        limited(Vec::from_iter(alone).into_iter(), rows).titled("Your other warnings"),
        limited(shown.into_iter().map(|lane| lane_row(lane, overview, now)), rows)
            .titled(&format!("Lanes{trunk}{fetched}{other_trunks}{left_out}")),
        limited(collision_rows(&others, rows).into_iter(), rows).titled(others_title),
        limited(steps, rows).titled("Landing plan"),
        limited(gaps, rows).titled("Not compared"),
    ]
    .concat()
}

fn lane_row(lane: &LaneStatus, overview: &LaneOverview, now: Time) -> Vec<String> {
    let verdict = match (&lane.collides_with[..], lane.to_fix.first()) {
        ([], _) if lane.can_land && lane.trial_passed => paint(GOOD, "can land, trial passed"),
        ([], _) if lane.can_land => paint(GOOD, "can land"),
        ([], Some(first)) => paint(WARNING, format!("{} in {}", first.code.as_str(), first.path)),
        ([], None) => String::new(),
        ([only], _) => paint(WARNING, format!("collides with {only}")),
        (several, _) => paint(WARNING, format!("collides with {}", count(several.len(), "lane"))),
    };
    let size = match lane.files.len() {
        0 if lane.landed => "landed".to_owned(),
        0 => "no changes".to_owned(),
        files => count(files, "file"),
    };
    let onto = (lane.trunk != overview.trunk && !lane.trunk.is_empty()).then(|| format!("on {}", lane.trunk));
    let subject = lane.subject.as_deref().map(|subject| words::shortened(subject, 56).to_string());
    vec![
        paint(
            if lane.mine { STRONG } else { NAME },
            format!("{} {}", if lane.mine { '*' } else { ' ' }, lane.name),
        ),
        paint(PLAIN, &lane.owner),
        paint(FAINT, size),
        paint(FAINT, if lane.files.is_empty() { String::new() } else { ago(lane.changed_at, now) }),
        verdict,
        paint(PLAIN, onto.into_iter().chain(subject).collect::<Vec<_>>().join(": ")),
    ]
}

/// One row for each pair of lanes, with its strongest collision.
fn collision_rows(collisions: &[&Collision], rows: usize) -> Vec<Vec<String>> {
    let (mut pairs, mut index_of) = (Vec::<Vec<&Collision>>::new(), HashMap::new());
    for collision in collisions {
        let [a, b] = &collision.lanes;
        let index = *index_of.entry((a.min(b), a.max(b))).or_insert(pairs.len());
        pairs.resize_with(pairs.len().max(index + 1), Vec::new);
        pairs[index].push(collision);
    }
    let row = |pair: String, Collision { code, severity, symbol, .. }: &Collision, more: String| {
        let code = match (*severity >= Severity::Warning, code) {
            (true, _) => paint(style::of(*severity), code.as_str()),
            (false, Code::SameSymbol) => paint(FAINT, code.as_str()),
            (false, _) => paint(FAINT, format!("{} (note)", code.as_str())),
        };
        vec![paint(PLAIN, pair), code, paint(NAME, symbol) + &paint(FAINT, more)]
    };
    let mut table = Vec::new();
    for places in pairs {
        let [a, b] = &places[0].lanes;
        let more = if places.len() > 1 && rows < usize::MAX {
            format!(" and {} more", places.len() - 1)
        } else {
            String::new()
        };
        table.push(row(format!("{a} × {b}"), places[0], more));
        table.extend(
            places[1..].iter().filter(|_| rows == usize::MAX).map(|it| row(String::new(), it, String::new())),
        );
    }
    table
}

pub fn ledger(ledger: &LedgerOverview, now: Time, rows: usize) -> String {
    let intents = ledger.intents.iter().map(|intent| intent_row(intent, now));
    locks::tables(&ledger.locks, &ledger.queue, now)
        + &intents.collect::<Table>().titled("Intents")
        + &limited(contract_tables::item_rows(ledger), rows).titled("Contracts")
        + &limited(contract_tables::verdict_rows(ledger), rows).titled("Open verdicts")
}

fn intent_row(intent: &Intent, now: Time) -> [String; 5] {
    let places: Vec<_> = intent.places().map(|place| place.to_string()).collect();
    let state = if intent.review { format!("{} review", intent.state) } else { intent.state.to_string() };
    [
        paint(FAINT, intent.id),
        paint(PLAIN, &intent.who),
        paint(FAINT, format!("{state}, {}", ago(intent.since, now))),
        quoted(&intent.description),
        paint(NAME, words::shortened(&places.join(" "), 80)),
    ]
}

fn limited(all: impl ExactSizeIterator<Item = Vec<String>>, rows: usize) -> Table {
    let hidden = all.len().saturating_sub(rows);
    let more = (hidden > 0).then(|| vec![paint(FAINT, format!("and {hidden} more: elbow status --all"))]);
    all.take(rows).chain(more).collect()
}
