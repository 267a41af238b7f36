//! Four threads, so that nothing slow stands between a keystroke and its diagnostics.
//!
//! `git`, `ledger` and `sweep` each gather facts for one worktree, and none waits for another.
//! `assessor` does no I/O: it turns the latest facts and text into findings, and alone publishes.

pub mod assessor;
pub mod git;
pub mod ledger;
mod page;
mod publisher;
pub mod sweep;
mod thrift;
mod unsaved;

pub use assessor::Assessor;
pub use git::GitReader;
pub use ledger::LedgerReader;
pub use sweep::{Report, Sweeper};

use crate::model::{Error, ErrorCode};

/// What stands in for the facts when gathering them panicked.
fn crashed() -> Error {
    Error::new(ErrorCode::Io, "Elbow failed unexpectedly").hint("see the language server's log".to_owned())
}
