//! Names and rules. Every other module uses this one; it uses none of them and does no I/O.

mod error;
mod finding;
pub mod forge;
mod gap;
pub mod ledger;
pub mod limits;
mod next_step;
mod path;
mod settings;
mod symbol;
mod time;
pub mod words;

pub use error::{Error, ErrorCode, OrError, Result};
pub use finding::{Code, Finding, Focus, Related, Severity};
pub use gap::Gap;
pub use next_step::{Means, NextStep, Rebase};
pub use path::RepoPath;
pub use settings::{Patterns, Publish, Settings};
pub use symbol::Symbol;
pub use time::Time;
