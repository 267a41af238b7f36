//! Ways to keep two changes on which git's merge stops. It works on texts alone, and does no I/O.

mod conflict;
mod markers;
mod nesting;
mod proposal;
mod step_aside;
mod tokens;

pub use self::conflict::{Part, Versions, append_lines};
pub use self::markers::{append_marked, is_as_git_left_it, marked_conflicts};
pub use self::proposal::{NoProposal, propose};
pub use self::step_aside::{Source, StepAside, step_aside};
pub use self::tokens::whole_words;
