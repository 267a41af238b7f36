//! `elbow declare`, `done` and `abandon`.

use serde::Serialize;

use crate::agent::notes::{self, Note};
use crate::cli::style::{FAINT, GOOD, PLAIN, WARNING, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::engine::{OpenWarnings, Overlap};
use crate::model::Result;
use crate::model::ledger::{Declare, Finished, Intent};
use crate::model::words::quoted;

#[derive(clap::Args)]
pub struct DeclareArgs {
    /// What you will do, in a few words
    #[arg(long, short)]
    description: String,
    /// Files or folders; they need not exist yet
    #[arg(long, short, alias = "file", num_args = 1.., value_name = "PATH")]
    files: Vec<String>,
    /// Such as src/db.py:Pool.acquire
    #[arg(long, short, alias = "symbols", num_args = 1..)]
    symbol: Vec<String>,
    /// You will only read
    #[arg(long)]
    review: bool,
    /// Declare it for the agent that will start in this lane
    #[arg(long = "for", value_name = "LANE")]
    lane: Option<String>,
}

#[derive(clap::Args)]
pub struct FinishArgs {
    /// What became of it, for those who waited or relied on it
    #[arg(long)]
    summary: Option<String>,
    /// Which intent; by default your newest. A person may end anyone's
    #[arg(long, value_name = "NUMBER")]
    intent: Option<u64>,
}

pub fn declare(context: &Context, args: DeclareArgs) -> Result<Exit> {
    let (files, symbols) = (context.paths(&args.files)?, context.symbols(&args.symbol)?);
    let request = Declare { description: args.description.clone(), files, symbols, review: args.review };
    let engine = context.engine()?;
    let declared = match &args.lane {
        Some(lane) => engine.as_task(lane, Some(&args.description), |task| task.declare(request))?,
        None => engine.declare(request)?,
    };
    Ok(context.print(&declared, || {
        let Intent { id, description, .. } = &declared.intent;
        let lane = paint(PLAIN, args.lane.map(|lane| format!(" for {lane}")).unwrap_or_default());
        let done = format!("{} intent {id}{lane}: {}", paint(GOOD, "Declared"), quoted(description));
        let there: Table = if context.identity.agent.is_some() {
            let notes = declared.conflicts.iter().map(Note::of_overlap).collect();
            notes::in_full(engine, notes).into_iter().map(|line| [line]).collect()
        } else {
            let row = |it: &Overlap| [paint(WARNING, it.code.as_str()), paint(PLAIN, &it.message)];
            declared.conflicts.iter().map(row).collect()
        };
        format!("{done}\n\n{}", there.titled("Already there"))
    }))
}

pub fn finish(context: &Context, args: FinishArgs, abandon: bool) -> Result<Exit> {
    #[derive(Serialize)]
    struct Answer {
        #[serde(flatten)]
        finished: Finished,
        #[serde(flatten)]
        open: OpenWarnings,
    }
    let engine = context.engine()?;
    let finished = engine.finish(args.intent, abandon, args.summary)?;
    let answer = Answer { open: engine.open_warnings_after(&finished.intent), finished };
    Ok(context.print(&answer, || {
        let Finished { intent, released, told } = &answer.finished;
        let verb = paint(GOOD, if abandon { "Abandoned" } else { "Finished" });
        let mut lines = vec![format!("{verb} intent {}: {}", intent.id, quoted(&intent.description))];
        lines.extend(released.iter().map(|lock| paint(FAINT, format!("Released {}", lock.symbol))));
        lines.extend(told.iter().map(|who| paint(FAINT, format!("Told {who}"))));
        let warnings = notes::in_full(engine, Note::of_open(&answer.open)).into_iter().map(|line| [line]);
        format!("{}\n\n{}", lines.join("\n"), warnings.collect::<Table>().titled("Open warnings"))
    }))
}
