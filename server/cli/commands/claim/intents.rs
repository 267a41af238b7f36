//! `elbow declare`, `done` and `abandon`.

use crate::cli::style::{FAINT, GOOD, PLAIN, WARNING, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::model::Result;
use crate::model::ledger::Declare;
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
}

#[derive(clap::Args)]
pub struct FinishArgs {
    /// What became of it, for those who waited or relied on it
    #[arg(long)]
    summary: Option<String>,
    /// Which intent; by default your newest
    #[arg(long, value_name = "NUMBER")]
    intent: Option<u64>,
}

pub fn declare(context: &Context, args: DeclareArgs) -> Result<Exit> {
    let (files, symbols) = (context.paths(&args.files)?, context.symbols(&args.symbol)?);
    let declared = context.engine()?.declare(Declare {
        description: args.description,
        files,
        symbols,
        review: args.review,
    })?;
    Ok(context.print(&declared, || {
        let intent = &declared.intent;
        let done =
            format!("{} intent {}: {}", paint(GOOD, "Declared"), intent.id, quoted(&intent.description));
        let rows =
            declared.conflicts.iter().map(|it| [paint(WARNING, it.code.as_str()), paint(PLAIN, &it.message)]);
        format!("{done}\n\n{}", rows.collect::<Table>().titled("Already there"))
    }))
}

pub fn finish(context: &Context, args: FinishArgs, abandon: bool) -> Result<Exit> {
    let finished = context.engine()?.finish(args.intent, abandon, args.summary)?;
    Ok(context.print(&finished, || {
        let verb = paint(GOOD, if abandon { "Abandoned" } else { "Finished" });
        let mut lines =
            vec![format!("{verb} intent {}: {}", finished.intent.id, quoted(&finished.intent.description))];
        lines.extend(finished.released.iter().map(|lock| paint(FAINT, format!("Released {}", lock.symbol))));
        lines.extend(finished.told.iter().map(|who| paint(FAINT, format!("Told {who}"))));
        lines.join("\n")
    }))
}
