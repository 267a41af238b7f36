//! What a person can do about a conflict in their worktree: see its merge, or resolve it once git has stopped.

mod preview;
mod resolve;

pub use self::preview::MergePreview;
pub use self::resolve::{Resolution, resolve_versions};
