//! What a person can do about a conflict in their worktree: see its merge, talk about it, or resolve it once git has stopped.

mod conversations;
mod git_commands;
mod preview;
mod resolve;
mod undismiss;

pub use self::conversations::Contact;
pub use self::preview::MergePreview;
pub use self::resolve::{Resolution, resolve_versions};
