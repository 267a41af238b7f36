//! `elbow symbols`.

use serde_json::json;

use crate::cli::style::{FAINT, NAME, PLAIN, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::model::{Result, words};

#[derive(clap::Args)]
pub struct Args {
    path: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let engine = context.engine()?;
    let symbols = engine.list_symbols(&engine.path(&context.folder()?, &args.path)?)?;
    Ok(context.print(json!({ "symbols": symbols }), || {
        let rows = symbols.iter().map(|it| {
            let lines: Vec<_> = it.ranges.iter().map(|[first, last]| format!("{first}-{last}")).collect();
            let signature = paint(FAINT, words::shortened(&it.signature, 80));
            [
                paint(NAME, &it.symbol),
                paint(PLAIN, it.kind),
                paint(FAINT, words::shortened(&lines.join(","), 20)),
                signature,
            ]
        });
        if symbols.is_empty() {
            paint(PLAIN, format!("{} defines nothing.", args.path))
        } else {
            rows.collect::<Table>().to_string()
        }
    }))
}
