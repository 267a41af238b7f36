//! `elbow check`.

use serde_json::json;

use crate::cli::{Context, Exit, findings};
use crate::model::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders for the changed files in them
    paths: Vec<String>,
    /// Look from another lane, or from any revision
    #[arg(long, value_name = "NAME")]
    lane: Option<String>,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let engine = context.engine()?;
    let scope = engine.scope(&context.folder()?, &args.paths)?;
    let report = context.with_progress(|progress| engine.check(args.lane.as_deref(), scope, progress))?;
    engine.note_presence();
    let answer = json!({
        "findings": Vec::from_iter(report.findings()),
        "verdicts": report.verdicts,
        "files": report.files.len(),
        "compared": report.coverage,
        "notCompared": report.gaps,
    });
    context.print(answer, || findings::render(&report));
    Ok(findings::exit(&report))
}
