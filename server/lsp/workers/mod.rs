//! Four threads, so that nothing slow stands between a keystroke and its diagnostics.
//!
//! `git`, `ledger` and `sweep` each gather facts for one worktree, and none waits for another.
//! `assessor` does no I/O: it turns the latest facts and text into findings, and alone publishes.

pub mod assessor;
pub mod git;
pub mod ledger;
mod parsed_file;
mod publisher;
pub mod sweep;
mod unsaved;

pub use self::assessor::Assessor;
pub use self::git::GitReader;
pub use self::ledger::LedgerReader;
pub use self::sweep::{Sweep, Sweeper};
