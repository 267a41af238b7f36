//! `elbow mute` and `elbow unmute`.

use serde_json::json;

use crate::cli::style::{PLAIN, paint};
use crate::cli::{Context, Exit};
use crate::model::Result;
use crate::model::ledger::Mute;

#[derive(clap::Args)]
pub struct Args {
    /// Globs of lanes, paths or people. With none, lists what is muted
    globs: Vec<String>,
}

pub fn run(context: &Context, args: Args, mute: bool) -> Result<Exit> {
    let (engine, folder) = (context.engine()?, context.folder()?);
    // A word may have meant nothing more than itself when it was muted.
    let known = if mute { Vec::new() } else { engine.ask(Mute::default())?.answer };
    let glob = |typed: String| if known.contains(&typed) { typed } else { engine.glob(&folder, &typed) };
    let globs = args.globs.into_iter().map(glob).collect();
    let request =
        if mute { Mute { add: globs, ..Mute::default() } } else { Mute { remove: globs, ..Mute::default() } };
    let muted = engine.ask(request)?.answer;
    Ok(context.print(json!({ "muted": muted }), || match &muted[..] {
        [] => "Nothing is muted.".to_owned(),
        globs => paint(PLAIN, format!("Muted: {}", globs.join("  "))),
    }))
}
