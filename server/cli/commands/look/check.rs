//! `elbow check`.

use serde_json::json;

use crate::cli::{Context, Exit, findings};
use crate::model::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders for the changed files in them
    paths: Vec<String>,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let (engine, folder) = (context.engine()?, context.folder()?);
    let is_root =
        |path: &String| dunce::canonicalize(folder.join(path)).is_ok_and(|it| it == engine.location.root);
    let (roots, named): (Vec<_>, Vec<_>) = args.paths.iter().cloned().partition(is_root);
    let named = context.paths(&named)?;
    let is_whole = named.is_empty() || !roots.is_empty();
    let files = context.with_progress(|progress| engine.check(&named, is_whole, progress))?;
    let verdicts = if is_whole { engine.open_verdicts() } else { Vec::new() };
    engine.note_presence();
    let all: Vec<_> = findings::all(&files).collect();
    let answer = json!({ "findings": all, "verdicts": verdicts, "files": files.len() });
    context.print(answer, || findings::render(&files, &verdicts));
    Ok(findings::exit(&files).max(if verdicts.is_empty() { Exit::Done } else { Exit::No }))
}
