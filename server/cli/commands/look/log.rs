//! `elbow log`.

use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;

use crate::cli::context::show;
use crate::cli::style::{FAINT, NAME, PLAIN, STRONG, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::model::Result;
use crate::model::ledger::{Entry, Page, ReadLog};
use crate::model::words::quoted;

#[derive(clap::Args)]
pub struct Args {
    /// Keep printing entries as they come; with --json, one object a line
    #[arg(long, short)]
    follow: bool,
    /// How many entries to show
    #[arg(long, short = 'n', default_value_t = 50)]
    limit: usize,
    /// Show the entries after this id instead of the latest
    #[arg(long, value_name = "ID")]
    after: Option<u64>,
    /// Show the entries before this id
    #[arg(long, value_name = "ID", conflicts_with = "follow")]
    before: Option<u64>,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let engine = context.engine()?;
    let mut reply =
        engine.ask(ReadLog(Page { after: args.after, before: args.before, limit: Some(args.limit) }))?;
    let nothing = if args.follow { "" } else { "Nothing has happened yet." };
    context.print(json!({ "entries": reply.answer }), || {
        if reply.answer.is_empty() { nothing.to_owned() } else { table(&reply.answer) }
    });
    if !args.follow {
        return Ok(Exit::Done);
    }
    let mut last = args.after.unwrap_or(0);
    loop {
        match reply.answer.last() {
            Some(entry) => last = entry.id,
            None => drop(engine.backend().wait_after(&reply, Duration::from_secs(60))?),
        }
        reply = engine.ask(ReadLog(Page { after: Some(last), before: None, limit: None }))?;
        let text = || {
            if context.json { json!({ "entries": reply.answer }).to_string() } else { table(&reply.answer) }
        };
        if !reply.answer.is_empty() && !show(text()) {
            return Ok(Exit::Done);
        }
    }
}

fn table(entries: &[Entry]) -> String {
    let zone = TimeZone::system();
    let rows = entries.iter().map(|entry| {
        let at = Timestamp::from_millisecond(entry.at.0).unwrap_or_default().to_zoned_datetime(zone.clone());
        let mut what: Vec<_> = entry.symbols.iter().map(|symbol| paint(NAME, symbol)).collect();
        what.extend(entry.holder.iter().map(|holder| paint(PLAIN, format!("from {holder}"))));
        what.extend(entry.text.as_deref().map(quoted));
        [
            paint(FAINT, at.strftime("%b %d %H:%M:%S")),
            paint(STRONG, &entry.who),
            paint(PLAIN, entry.event),
            what.join(" "),
        ]
    });
    rows.collect::<Table>().to_string()
}
