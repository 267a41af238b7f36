//! What people did, read from git, worktrees and editor buffers.
//!
//! A [`Repository`] is surveyed into [`Lane`]s. [`Survey::file`] finds the lanes with own work in
//! one file, and [`Rival::compare`] says where git's merge with one of them would conflict.

mod ancestry;
mod anchor;
mod attributes;
mod cache;
mod changes;
mod checkout;
mod course;
mod diff;
mod drafts;
mod histogram;
mod lane;
mod location;
mod memo;
mod merge;
mod moves;
mod names;
mod objects;
mod open;
mod outgoing;
mod overlooked;
mod patch;
mod reflog;
mod refs;
mod renames;
mod repository;
mod rival;
mod roster;
mod side;
mod status;
mod submodules;
mod survey;
mod teammates;
mod text;
mod trace;
mod traffic;
mod veil;
mod view;
mod work;
mod worktree;

pub use cache::Cache;
pub use changes::Change;
pub use diff::{Hunk, diff, map_lines, unified};
pub use drafts::{Draft, Drafts};
pub use lane::{Lane, LaneKind, Trouble};
pub use location::Location;
pub use outgoing::Outgoing;
pub use repository::Repository;
pub use rival::{Comparison, Conflict, ConflictKind, Rival};
pub use survey::Survey;
pub use teammates::Teammate;
pub use text::Text;
pub use view::FileView;

pub use crate::model::ledger::State;
