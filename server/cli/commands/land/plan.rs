//! `elbow plan`.

use std::collections::BTreeSet;

use serde_json::json;

use crate::cli::style::{self, FAINT, GOOD, NAME, PLAIN, STRONG, WARNING, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::engine::{LaneOverview, Plan, Step, TrialState};
use crate::model::Result;
use crate::model::words::{count, listed, shell_word};

/// A step shows this many of its fixes; `--json` has them all.
const FIXES_SHOWN: usize = 8;

pub fn run(context: &Context) -> Result<Exit> {
    let engine = context.engine()?;
    let mutes = engine.ledger_overview().map(|ledger| ledger.mutes).unwrap_or_default();
    let overview = context.with_progress(|progress| engine.lane_overview(None, &mutes, progress))?;
    let answer = json!({ "trunk": overview.trunk, "order": overview.plan.order, "leftOut": overview.plan.left_out, "notCompared": overview.not_compared });
    let exit = context.print(answer, || render(&overview));
    Ok(if overview.is_incomplete() { Exit::Trouble } else { exit })
}

/// One row for each step.
pub fn rows(plan: &Plan) -> impl ExactSizeIterator<Item = Vec<String>> {
    let row = |(index, step): (usize, &Step)| {
        let style = if step.ready { GOOD } else { WARNING };
        vec![paint(FAINT, format!("{}.", index + 1)), paint(NAME, &step.lane), paint(style, step.describe())]
    };
    plan.order.iter().enumerate().map(row)
}

pub fn render(overview: &LaneOverview) -> String {
    let LaneOverview { plan, trunk, not_compared, .. } = overview;
    let gaps = not_compared.iter().filter(|gap| gap.incomplete).map(|gap| [paint(PLAIN, gap)]);
    let gaps = gaps.collect::<Table>().titled("Not compared");
    if plan.order.is_empty() {
        return if gaps.is_empty() { "No lane has work to land.".to_owned() } else { gaps };
    }
    let mut text = paint(STRONG, format!("Landing plan for {trunk}")) + "\n";
    for (row, step) in rows(plan).collect::<Table>().to_string().lines().zip(&plan.order) {
        text += &format!("  {row}\n");
        for fix in step.fix.iter().take(FIXES_SHOWN) {
            let (code, place) =
                (paint(style::of(fix.severity), fix.code.as_str()), format!("{}:{}", fix.path, fix.line));
            text += &format!("        {code} {} {}\n", paint(STRONG, place), paint(FAINT, &fix.message));
            // What a lane must do about another that has yet to land follows from the order.
            let is_due = !plan.order.iter().any(|other| other.lane == fix.lane && other.lane != step.lane);
            if let Some(next) = fix.next.as_ref().filter(|it| is_due || it.command().is_none()) {
                text += &format!(
                    "          {}\n",
                    paint(PLAIN, format!("In {}: {}", step.lane, next.for_shell()))
                );
            }
        }
        if let Some(more @ 1..) = step.fix.len().checked_sub(FIXES_SHOWN) {
            text += &format!("        {}\n", paint(FAINT, format!("and {more} more; see --json")));
        }
    }
    let left_out = plan.left_out.iter().map(|it| [paint(NAME, &it.lane), paint(PLAIN, &it.reason)]);
    format!("{text}\n{}{gaps}{}", left_out.collect::<Table>().titled("Left out"), advice(plan))
}

fn advice(plan: &Plan) -> String {
    let ready = plan.ready();
    let mut advice = format!("{} of {} ready.", ready.clone().count(), count(plan.order.len(), "lane"));
    let commands: BTreeSet<_> = plan.order.iter().flat_map(|step| &step.trial_command).collect();
    if !commands.is_empty() {
        let commands: Vec<_> = commands.into_iter().map(|command| format!("`{command}`")).collect();
        advice += &format!(" Trials ran {}.", listed(&commands));
    }
    if ready.clone().any(|step| step.trial != Some(TrialState::Passed)) {
        let names: Vec<_> = ready.map(|step| shell_word(&step.lane)).collect();
        advice += &format!(" To check the trunk after each: elbow try --steps {}", names.join(" "));
    }
    paint(PLAIN, advice)
}
