//! `elbow attempt`.

use serde_json::json;

use crate::cli::style::{NAME, PLAIN, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::model::Result;
use crate::model::ledger::ShowAttempts;

#[derive(clap::Args)]
pub struct Args {
    /// A short name for the task. Without one, the attempts are listed
    task: Option<String>,
    /// The lanes that attempt it; by default this one
    #[arg(value_name = "LANE")]
    lanes: Vec<String>,
    /// Take the mark from these lanes, or from this one
    #[arg(long, num_args = 0.., value_name = "LANE", conflicts_with = "task")]
    end: Option<Vec<String>>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let engine = context.engine()?;
    let attempts = match (args.task, args.end) {
        (None, None) => engine.ask(ShowAttempts)?.answer,
        (task, end) => engine.mark_attempts(task, end.unwrap_or(args.lanes))?,
    };
    Ok(context.print(json!({ "attempts": attempts }), || {
        let mut rows: Vec<_> =
            attempts.0.iter().map(|(lane, task)| [paint(PLAIN, task), paint(NAME, lane)]).collect();
        rows.sort();
        if rows.is_empty() {
            "No lane is an attempt.".to_owned()
        } else {
            Table::from_iter(rows).titled("Attempts")
        }
    }))
}
