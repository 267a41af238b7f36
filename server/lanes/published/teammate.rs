//! A lane that a teammate has published, as this clone knows it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::lanes::git::objects::Id;
use crate::model::RepoPath;
use crate::model::ledger::{Published, PublishedDiff, PublishedFile};

/// Work on another machine. Its lane's tip is the newest of its commits that this clone has.
#[derive(Debug)]
pub struct Teammate {
    pub published: Arc<Published>,
    /// Whether this clone has its newest pushed commit.
    pub(crate) is_fetched: bool,
    /// The tips of its pushed branch where that has moved on since it published.
    pub(crate) later_pushes: Vec<Id>,
    /// The tip of their pushed branch, which they may since have rewritten.
    pub(crate) upstream: Option<Id>,
    /// The index of each file in the published list, under both its old name and its new one.
    pub(crate) files: HashMap<RepoPath, usize>,
    /// The files, or folders of files, that it changed and could not publish.
    pub(crate) omitted: HashSet<RepoPath>,
    /// The base blobs of changed files whose paths this clone's trunk lacks. A newer trunk may have renamed those
    /// files.
    pub(crate) renamed_bases: HashSet<Id>,
}

impl Teammate {
    pub fn file(&self, name: &RepoPath) -> Option<&PublishedFile> {
        self.files.get(name).map(|&index| &self.published.work.files[index])
    }

    /// Whether it may have changed this file without saying how.
    pub fn omits(&self, path: &RepoPath) -> bool {
        !self.omitted.is_empty()
            && self.file(path).is_none()
            && std::iter::successors(Some(path.clone()), RepoPath::folder)
                .any(|it| self.omitted.contains(&it))
    }

    /// What they did to a file since their last push, if this clone has that push.
    pub(crate) fn unpushed<'a>(&self, file: &'a PublishedFile) -> Option<&'a PublishedDiff> {
        file.unpushed.as_ref().filter(|_| self.is_fetched)
    }
}
