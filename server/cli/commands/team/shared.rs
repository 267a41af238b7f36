//! `elbow shared`.

use serde_json::json;

use super::membership::levels;
use crate::cli::{Context, Exit};
use crate::model::ledger::{PublishLane, Request};
use crate::model::{Publish, Result, words};

#[derive(clap::Args)]
pub struct Args {
    /// Show what this level would send [default: the one joined with, else saved]
    #[arg(long, value_name = "LEVEL", value_parser = levels())]
    publish: Option<Publish>,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let engine = context.engine()?;
    let level = args.publish.or(engine.membership()?.map(|team| team.level())).unwrap_or_default();
    let work = context.with_progress(|progress| engine.outgoing(&*engine.snapshot(progress)?, level))?;
    let request =
        work.map(|work| Request { id: None, caller: engine.caller(), action: PublishLane(work).into() });
    Ok(context.print(json!({ "publish": level, "request": request }), || match &request {
        Some(request) => words::plain_lines(&format!("{:#}", json!(request))),
        None => "Nothing would be sent.".to_owned(),
    }))
}
