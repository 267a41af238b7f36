//! Breaks that merge cleanly: what one lane did to definitions, held against what another uses.
//!
//! 1. [`Facts::of`] reads one text: its definitions with their shapes, its imports, its references.
//!    Facts depend on the language and the bytes alone, so cache them under a hash of those and
//!    [`FINGERPRINT`](super::FINGERPRINT). They never leave the machine.
//! 2. [`Summary::of`] compares the facts of a lane's changed files, before and after. It follows each
//!    added reference through a [`Workspace`], which it asks only for the files on the way, and notes
//!    every name that the reference passed: imports, re-exports, modules, base classes, the definition.
//!    A summary holds names and signatures and no bodies, and goes to a team server without its values.
//! 3. [`stale_uses`] needs only two summaries. A use is stale if the other lane took away a name that
//!    it passed, or if it fits the old shape and not the new. In any doubt it is not.
//!
//! Contracts build on [`Summary::changes`], [`Summary::relies`], [`uses_of`], [`symbols_named`],
//! [`code_name`] and [`shape_matches`]. All lines count from 0.

mod canonical;
mod changes;
mod compare;
mod compatibility;
pub(super) mod dialect;
mod facts;
mod files;
mod locals;
mod modules;
mod names;
mod redact;
mod reexports;
mod resolve;
mod search;
mod shape;
mod signature;
mod stale;
mod summary;

use std::sync::Arc;

pub use self::changes::{Change, Op, Place};
pub use self::compatibility::Mismatch;
pub(super) use self::facts::hash;
pub use self::facts::{Facts, Site};
pub use self::files::Source;
pub use self::names::{code_name, shape_matches, symbols_named};
pub use self::reexports::Reexporters;
pub use self::search::SearchTerm;
pub use self::stale::{Cause, StaleUse, stale_uses};
pub use self::summary::{ChangedFile, Summary, uses_of};
use super::Language;
use crate::model::RepoPath;

/// The files of one lane as they are now, with its changes.
pub trait Workspace {
    /// `None` if there is no such file. Many paths are only tried.
    fn read(&self, path: &RepoPath) -> Option<Vec<u8>>;

    /// The files and folders right inside a folder. The root is `""`.
    fn list(&self, folder: &str) -> Vec<RepoPath>;

    /// Override this to put a cache in front of [`Facts::of`].
    fn facts(&self, path: &RepoPath) -> Option<Arc<Facts>> {
        Some(Arc::new(Facts::of(Language::of(path)?, &self.read(path)?)))
    }
}
