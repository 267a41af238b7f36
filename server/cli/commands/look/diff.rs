//! `elbow diff`.

use serde_json::json;

use crate::cli::style::{BAD, GOOD, NAME, PLAIN, STRONG, paint};
use crate::cli::{Context, Exit};
use crate::engine::FileDiff;
use crate::engine::ways_out::MergePreview;
use crate::lanes::Text;
use crate::model::{Result, Symbol};

#[derive(clap::Args)]
pub struct Args {
    /// A lane, or the person whose lane it is
    lane: String,
    /// Only this symbol, file or folder
    symbol: Option<String>,
    /// Show its merge with your work: base, mine, theirs and the result of each conflict
    #[arg(long)]
    merged: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let (engine, within) = (context.engine()?, context.symbols(&args.symbol)?.pop());
    if args.merged {
        return merged(context, &args.lane, within.as_ref());
    }
    let (lane, files) =
        context.with_progress(|progress| engine.diff(&args.lane, within.as_ref(), progress))?;
    let patches: Vec<_> = files
        .iter()
        .map(|file| json!({ "path": file.path, "oldPath": file.old_path, "diff": file.patch() }))
        .collect();
    Ok(context.print(json!({ "lane": lane.name, "who": lane.owner, "files": patches }), || match &within {
        _ if !files.is_empty() => files.iter().map(coloured).collect(),
        Some(symbol) => paint(PLAIN, format!("{} has no work of its own in {symbol}.", lane.name)),
        None => paint(PLAIN, format!("{} has no work of its own.", lane.name)),
    }))
}

fn merged(context: &Context, lane: &str, within: Option<&Symbol>) -> Result<Exit> {
    let engine = context.engine()?;
    let (lane, previews) = context.with_progress(|progress| engine.preview_merge(lane, within, progress))?;
    let text = |text: &Text| String::from_utf8_lossy(text.bytes()).into_owned();
    let file = |preview: &MergePreview| {
        json!({
            "path": preview.path,
            "conflicts": preview.conflicts,
            "merged": text(&preview.marked),
            "result": preview.result.as_ref().ok().map(text),
            "reason": preview.result.as_ref().err(),
        })
    };
    let files: Vec<_> = previews.iter().map(file).collect();
    Ok(context.print(json!({ "lane": lane.name, "who": lane.owner, "files": files }), || {
        MergePreview::report_all(&previews, &lane)
    }))
}

pub fn coloured(file: &FileDiff) -> String {
    let line = |(index, line): (usize, &str)| {
        let style = match line.as_bytes().first() {
            _ if index < 2 => STRONG,
            Some(b'+') => GOOD,
            Some(b'-') => BAD,
            Some(b'@') => NAME,
            _ => PLAIN,
        };
        // The patch is plain already, and painting would turn its tabs into spaces.
        format!("{style}{line}{style:#}\n")
    };
    file.patch().lines().enumerate().map(line).collect()
}
