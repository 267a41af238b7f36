//! `lock` and `release`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Tool;
use crate::agent::mcp::context::{Context, Lines, listed, section};
use crate::model::words::{count, span};
use crate::model::{Error, ErrorCode, Result, ledger, limits};

/// Lock all of these symbols, or none. Others cannot edit them until you release or stop editing the file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    /// Such as src/db.py:Pool.acquire, or a whole file or folder
    symbols: Vec<String>,
    reason: Option<String>,
    /// If taken, queue for this many seconds, up to 50. Call again to keep your place
    wait: Option<u64>,
    /// How long it outlasts your last edit. Default: 30
    minutes: Option<u32>,
    /// The names are not written yet
    #[serde(default)]
    new: bool,
}

impl Tool for Lock {
    const NAME: &str = "lock";

    fn run(self, context: &Context) -> Result<Lines> {
        let (engine, symbols) = (&context.engine, context.symbols(&self.symbols)?);
        let ttl = self.minutes.map(|minutes| Duration::from_mins(minutes.into()));
        let request = ledger::TakeLock {
            symbols,
            reason: self.reason,
            ttl,
            new: self.new,
            ..ledger::TakeLock::default()
        };
        let locked = match self.wait.filter(|&seconds| seconds > 0) {
            None => engine.lock(request, None)?,
            Some(seconds) => {
                let request = engine.prepare(request)?;
                let locked =
                    context.wait(seconds, |slice| engine.queue(&request, slice, limits::MCP_PLACE_KEPT))?;
                if (context.is_cancelled)() {
                    engine.ask(ledger::LeaveQueue(request.symbols.clone()))?;
                }
                locked.ok_or_else(|| still_queued(&request))?
            }
        };
        let mut lines = vec![format!("Locked {}.", listed(locked.locks.iter().map(|lock| &lock.symbol)))];
        lines.extend(locked.previous.iter().map(|previous| previous.sentence()));
        if !locked.previous.is_empty() {
            lines.push("Read the code again: their change may have made yours needless.".to_owned());
        }
        lines.extend(section(
            "Already changed there",
            locked.already_changed.into_iter().map(|it| it.message),
        ));
        Ok(lines)
    }
}

fn still_queued(request: &ledger::TakeLock) -> Error {
    let hint = format!(
        "your place is kept for {}, and your inbox will say when it is your turn; call lock with wait again, or release with leave",
        span(limits::MCP_PLACE_KEPT)
    );
    let message = format!("you are still in the queue for {}", listed(&request.symbols));
    Error::new(ErrorCode::LockConflict, message).hint(hint)
}

/// Release these locks, else all of yours.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Release {
    #[serde(default)]
    symbols: Vec<String>,
    /// What you changed, for the next holder
    summary: Option<String>,
    /// Free another's stuck lock. They are told
    #[serde(default)]
    force: bool,
    /// Leave the queue instead
    #[serde(default)]
    leave: bool,
    /// Instead, let other agents discard your uncommitted edits there
    #[serde(default)]
    edits: bool,
}

impl Tool for Release {
    const NAME: &str = "release";

    fn run(self, context: &Context) -> Result<Lines> {
        let (engine, symbols) = (&context.engine, context.symbols(&self.symbols)?);
        if self.edits {
            let paths: Vec<_> = symbols.into_iter().map(|symbol| symbol.path).collect();
            return Ok(vec![format!(
                "Released edits in {}.",
                count(engine.release_edits(&paths)?.len(), "file")
            )]);
        }
        if self.leave {
            engine.ask(ledger::LeaveQueue(engine.resolve_among_locks(symbols)?))?;
            return Ok(vec!["You have left the queue.".to_owned()]);
        }
        let request = ledger::Release {
            all: symbols.is_empty(),
            symbols,
            summary: self.summary,
            force: self.force,
            grant: None,
        };
        Ok(vec![match &engine.release(request)?[..] {
            [] => "Nothing to release.".to_owned(),
            released => format!("Released {}.", listed(released.iter().map(|lock| &lock.symbol))),
        }])
    }
}
