//! What can be done about a conflict: see its merge, step aside from it, or resolve it once git has stopped.

mod conflict;
mod markers;
mod proposal;
mod resolve;
mod step_aside;
mod tokens;

pub use self::conflict::{Part, Versions};
pub use self::markers::marked_conflicts;
pub use self::proposal::{NoProposal, propose};
pub use self::resolve::{Resolution, resolve_versions};
pub use self::step_aside::{Source, StepAside, step_aside};
