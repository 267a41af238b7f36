//! Git's objects, refs, index and working copies.

pub mod attributes;
pub mod changes;
pub mod config;
pub mod head;
pub mod location;
pub mod objects;
pub mod open;
pub mod reflog;
pub mod refs;
pub mod renames;
pub mod repo_state;
pub mod status;
pub mod submodules;
pub mod unmerged;
pub mod working_copy;
pub mod worktrees;
