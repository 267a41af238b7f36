//! A lane that a teammate has published, as this clone knows it.

use std::collections::HashMap;
use std::sync::Arc;

use crate::lanes::git::objects::Id;
use crate::model::RepoPath;
use crate::model::ledger::{Published, PublishedDiff, PublishedFile};

/// A worktree on another machine. Its lane's course is the newest of its commits that this clone has.
#[derive(Debug)]
pub struct Teammate {
    pub published: Arc<Published>,
    /// Whether the course is that of its newest pushed commit.
    pub(crate) is_fetched: bool,
    /// The tips of its pushed branch where that has moved on since it published.
    pub(crate) later_pushes: Vec<Id>,
    /// The tip of their pushed branch, which they may since have rewritten.
    pub(crate) upstream: Option<Id>,
    /// The place of each file, under its old name and its new.
    pub(crate) files: HashMap<RepoPath, usize>,
}

impl Teammate {
    pub(crate) fn file(&self, name: &RepoPath) -> Option<&PublishedFile> {
        self.files.get(name).map(|&index| &self.published.work.files[index])
    }

    /// What they did to a file since their last push, if this clone has that push.
    pub(crate) fn unpushed<'a>(&self, file: &'a PublishedFile) -> Option<&'a PublishedDiff> {
        file.unpushed.as_ref().filter(|_| self.is_fetched)
    }
}
