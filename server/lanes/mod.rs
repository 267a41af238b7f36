//! What people did, read from git, worktrees and editor buffers.
//!
//! A [`Repository`] is surveyed into [`Lane`]s. [`LaneSnapshot::file`] finds the lanes with own work in
//! one file, and [`OtherChange::compare`] says where git's merge with one of them would conflict.

mod cache;
mod compare;
mod discover;
mod drafts;
mod git;
mod history;
mod lane;
mod published;
mod repository;
mod snapshot;
mod text;

pub use self::cache::disk::Cache;
pub use self::compare::FileView;
pub use self::compare::changed_files::Change;
pub use self::compare::conflicts::{Comparison, Conflict, ConflictKind, OtherChange};
pub use self::drafts::{Draft, Drafts};
pub use self::git::location::Location;
pub use self::lane::{Lane, LaneKind, LaneProblem};
pub use self::published::export::Outgoing;
pub use self::published::import::Teammate;
pub use self::repository::Repository;
pub use self::snapshot::LaneSnapshot;
pub use self::text::Text;
pub use self::text::diff::{Hunk, diff, map_lines, unified};
pub use crate::model::ledger::State;
