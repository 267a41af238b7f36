//! What people did, read from git, worktrees and editor buffers.
//!
//! A [`Repository`] gives a [`LaneSnapshot`] of its [`Lane`]s. [`LaneSnapshot::file`] finds the lanes with
//! own work in one file, and [`OtherChange::compare`] says where git's merge with one of them would conflict.
//!
//! The modules import one way: `text`, `cache`, `git`, `history`, `published`, `discover`, `compare`.
//! `tests/lanes/layers.rs` has the whole order.

mod cache;
mod compare;
mod discover;
mod drafts;
mod export;
mod git;
mod history;
mod landed;
mod lane;
mod local_state;
mod parallel;
mod published;
mod repository;
mod routine;
mod text;
mod whole_lane;
mod worktree_gaps;

pub use self::cache::disk::Cache;
pub use self::compare::FileView;
pub use self::compare::conflict_owner::ConflictOwner;
pub use self::compare::conflicts::{Comparison, Conflict, ConflictKind, OtherChange};
pub use self::compare::snapshot::LaneSnapshot;
pub use self::compare::uncommitted::FileVersions;
pub use self::discover::base::AgainstBase;
pub use self::discover::teammates::Team;
pub use self::drafts::{Draft, Drafts};
pub use self::export::Outgoing;
pub use self::git::changes::Change;
pub use self::git::location::Location;
pub use self::git::refs::fetch_state::FetchState;
pub use self::git::refs::lookup::{GitLookup, Stash};
pub use self::git::unmerged::Unmerged;
pub use self::landed::{CommittedFile, Landing};
pub use self::lane::{Lane, LaneKind, LaneRequest};
pub use self::local_state::LocalState;
pub use self::published::teammate::Teammate;
pub use self::repository::Repository;
pub use self::text::Text;
pub use self::text::diff::{Hunk, diff, map_lines, unified};
pub use self::text::merge::{Region, regions};
pub use self::whole_lane::made_here::MadeHere;
pub use crate::model::ledger::State;
