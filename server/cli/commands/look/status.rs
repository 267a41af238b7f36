//! `elbow status`.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::json;

use crate::cli::commands::claim::{contract_tables, locks};
use crate::cli::style::{self, FAINT, GOOD, NAME, PLAIN, STRONG, WARNING, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::engine::{Collision, LaneOverview, LaneStatus};
use crate::model::ledger::{Intent, LedgerOverview};
use crate::model::words::{self, ago, count, quoted};
use crate::model::{Result, Severity, Time};

/// A glance takes in no more rows than this; `--json` has them all.
const ROWS_SHOWN: usize = 24;

pub fn run(context: &Context) -> Result<Exit> {
    let engine = context.engine()?;
    engine.note_presence();
    let board = engine.ledger_overview();
    let mutes = board.as_ref().map_or(&[][..], |board| &board.mutes);
    let lane_overview = context.with_progress(|progress| {
        let snapshot = engine.snapshot(progress)?;
        engine.publish(&snapshot);
        Result::<_>::Ok(engine.lane_overview(&snapshot, mutes, progress))
    })?;
    let now = Time::now();
    let is_complete = !lane_overview.not_compared.iter().any(|it| it.incomplete);
    match &board {
        Ok(board) => {
            #[derive(Serialize)]
            struct Status<'a> {
                #[serde(flatten)]
                lane_overview: &'a LaneOverview,
                #[serde(flatten)]
                board: &'a LedgerOverview,
            }
            let exit = context.print(Status { lane_overview: &lane_overview, board }, || {
                lanes(&lane_overview, now) + &ledger(board, engine.ledger_now())
            });
            Ok(if is_complete { exit } else { Exit::Trouble })
        }
        Err(error) if context.json => {
            let mut answer = json!(lane_overview);
            answer["error"] = json!(error);
            context.print(answer, String::new);
            Ok(Exit::Trouble)
        }
        Err(error) => {
            context.print((), || lanes(&lane_overview, now));
            Err(error.clone())
        }
    }
}

pub fn lanes(lane_overview: &LaneOverview, now: Time) -> String {
    let trunk =
        if lane_overview.trunk.is_empty() { String::new() } else { format!(" on {}", lane_overview.trunk) };
    let fetched =
        lane_overview.fetched_at.map(|at| format!(", fetched {}", ago(at, now))).unwrap_or_default();
    let apart = match &lane_overview.other_trunks[..] {
        [] => String::new(),
        names => format!("; other trunks: {}", words::shortened(&names.join(", "), 60)),
    };
    let mut shown: Vec<_> = lane_overview.lanes.iter().collect();
    shown.sort_by_key(|lane| {
        (!lane.mine, lane.collides_with.is_empty() && lane_overview.lanes.len() > ROWS_SHOWN)
    });
    let not_compared =
        lane_overview.not_compared.iter().map(|it| vec![paint(NAME, &it.lane), paint(PLAIN, &it.message)]);
    limited(shown.into_iter().map(|lane| lane_row(lane, lane_overview, now)))
        .titled(&format!("Lanes{trunk}{fetched}{apart}"))
        + &limited(collision_rows(&lane_overview.collisions).into_iter()).titled("Collisions")
        + &limited(not_compared).titled("Not compared")
}

fn lane_row(lane: &LaneStatus, lane_overview: &LaneOverview, now: Time) -> Vec<String> {
    let verdict = match &lane.collides_with[..] {
        [] if lane.can_land => paint(GOOD, "can land"),
        [] => String::new(),
        [only] => paint(WARNING, format!("collides with {}", words::shortened(only, 24))),
        several => paint(WARNING, format!("collides with {}", count(several.len(), "lane"))),
    };
    let size = if lane.files.is_empty() { "no changes".to_owned() } else { count(lane.files.len(), "file") };
    let onto =
        (lane.trunk != lane_overview.trunk && !lane.trunk.is_empty()).then(|| format!("on {}", lane.trunk));
    let subject = lane.subject.as_deref().map(|subject| words::shortened(subject, 56).to_string());
    vec![
        paint(
            if lane.mine { STRONG } else { NAME },
            format!("{} {}", if lane.mine { '*' } else { ' ' }, words::shortened(&lane.name, 40)),
        ),
        paint(PLAIN, words::shortened(&lane.owner, 20)),
        paint(FAINT, size),
        paint(FAINT, if lane.files.is_empty() { String::new() } else { ago(lane.changed_at, now) }),
        verdict,
        paint(PLAIN, onto.into_iter().chain(subject).collect::<Vec<_>>().join(": ")),
    ]
}

/// One row for each pair of lanes and kind of collision.
fn collision_rows(collisions: &[Collision]) -> Vec<Vec<String>> {
    let (mut groups, mut index_of) = (Vec::<Vec<_>>::new(), HashMap::new());
    for collision in collisions {
        let index =
            *index_of.entry((&collision.lanes, collision.code, collision.severity)).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
        groups[index].push(collision);
    }
    let rows = groups.into_iter().map(|places| {
        let Collision { lanes: [a, b], code, severity, symbol, .. } = places[0];
        let more = if places.len() > 1 { format!(" and {} more", places.len() - 1) } else { String::new() };
        let code =
            paint(if *severity >= Severity::Warning { style::of(*severity) } else { FAINT }, code.as_str());
        let pair = format!("{} × {}", words::shortened(a, 26), words::shortened(b, 26));
        vec![paint(PLAIN, pair), code, paint(NAME, symbol) + &paint(FAINT, more)]
    });
    rows.collect()
}

pub fn ledger(board: &LedgerOverview, now: Time) -> String {
    let intents = board.intents.iter().map(|intent| intent_row(intent, now));
    locks::tables(&board.locks, &board.queue, now)
        + &intents.collect::<Table>().titled("Intents")
        + &limited(contract_tables::item_rows(board)).titled("Contracts")
        + &limited(contract_tables::verdict_rows(board)).titled("Open verdicts")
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

fn limited(rows: impl ExactSizeIterator<Item = Vec<String>>) -> Table {
    let hidden = rows.len().saturating_sub(ROWS_SHOWN);
    let more = (hidden > 0).then(|| vec![paint(FAINT, format!("and {hidden} more; see --json"))]);
    rows.take(ROWS_SHOWN).chain(more).collect()
}
