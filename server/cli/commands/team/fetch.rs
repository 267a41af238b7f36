//! `elbow fetch`.

use std::time::Duration;

use serde_json::json;

use crate::cli::commands::duration;
use crate::cli::style::{HINT, WARNING, paint};
use crate::cli::{Context, Exit};
use crate::engine;
use crate::lanes::Location;
use crate::model::words::{count, plain};
use crate::model::{ErrorCode, Result, Time, limits};

#[derive(clap::Args)]
pub struct Args {
    /// How long gh or glab may take to list the open requests [default: 60s]
    #[arg(long, value_parser = duration)]
    timeout: Option<Duration>,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let location = Location::discover_clone(&context.folder()?)?;
    let record = engine::fetch(&location, args.timeout.unwrap_or(limits::FORGE_TIME_MAX))?;
    let fetched = record.remotes.iter().filter(|(_, remote)| remote.attempts.failure.is_none());
    let fetched: Vec<_> = fetched.map(|(name, _)| name.as_str()).collect();
    let (gaps, requests) = (record.gaps(None, Time::now()), &record.requests);
    let open: Vec<_> = requests.open.values().collect();
    let listing_failure = requests.attempts.failure.as_ref();

    context.print(json!({ "remotes": fetched, "requests": open, "gaps": gaps }), || {
        let is_listed =
            requests.forge.is_some() && listing_failure.is_none() && fetched.contains(&&*requests.remote);
        let listed =
            if is_listed { format!(", with {}", count(open.len(), "open request")) } else { String::new() };
        let mut lines = Vec::from_iter(
            (!fetched.is_empty()).then(|| format!("Fetched {}{listed}.", plain(&fetched.join(", ")))),
        );
        for gap in &gaps {
            lines.push(format!(
                "{} {} {}",
                paint(WARNING, "warning:"),
                plain(&gap.lane),
                plain(&gap.message)
            ));
            lines.extend(gap.hint.iter().map(|hint| format!("{} {hint}", paint(HINT, "hint:"))));
        }
        lines.join("\n")
    });
    // Nobody has to install gh or glab.
    let has_failed = fetched.len() < record.remotes.len()
        || listing_failure.is_some_and(|failure| failure.code != ErrorCode::NotFound);
    Ok(if has_failed { Exit::Trouble } else { Exit::Done })
}
