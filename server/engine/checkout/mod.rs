//! Several agents in one checkout: who edited what, and the git commands that would take another's edits.

pub mod authors;
mod commits;
pub mod git_commands;
mod own_work;
mod recording;
mod shell_edits;
mod stashes;
