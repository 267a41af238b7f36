//! What git knows about one file: my own work there, and each other lane's.

use std::sync::Arc;

use crate::engine::assess::changed_symbols::{SymbolChange, Version};
use crate::lanes::{Lane, OtherChange, Text};
use crate::model::{Gap, Time};
use crate::syntax::Outline;

pub struct FileWork {
    /// My copy when this was gathered. It is `None` if I have deleted the file.
    pub text: Option<Text>,
    pub base: Arc<Base>,
    /// I have moved the file to this path.
    pub is_moved: bool,
    /// When I first changed the file.
    pub since: Option<Time>,
    /// The file as my own commits left it, and when the latest of them was written.
    pub committed: Option<(Text, Time)>,
    pub lane: Arc<Lane>,
    pub routine: bool,
    pub theirs: Vec<Arc<OtherLaneWork>>,
    /// The worktrees whose work in this file is all part of mine.
    pub already_in_mine: Vec<Arc<OtherLaneWork>>,
    pub gaps: Vec<Gap>,
}

pub struct OtherLaneWork {
    pub other_change: OtherChange,
    pub base: Arc<Base>,
    pub changed_symbols: Vec<SymbolChange>,
}

/// A version that own work is measured from. Most lanes share one.
pub struct Base {
    pub text: Text,
    pub outline: Arc<Outline>,
}

impl Base {
    pub fn version(&self) -> Version<'_> {
        Version { text: &self.text, outline: &self.outline }
    }
}
