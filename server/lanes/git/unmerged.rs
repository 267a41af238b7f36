//! The files on which a merge, a rebase or a cherry-pick has stopped.

use gix::index::entry::Stage;

use super::location::Location;
use super::objects::{Id, Objects};
use super::status::read_index;
use crate::lanes::text::Text;
use crate::model::{RepoPath, Result};

/// The versions that the index holds of a conflicted file. Each is `None` where the file does not exist.
pub struct Unmerged {
    pub path: RepoPath,
    pub base: Option<Text>,
    pub ours: Option<Text>,
    pub theirs: Option<Text>,
}

pub(crate) fn unmerged(
    location: &Location,
    objects: &Objects,
    is_wanted: &dyn Fn(&RepoPath) -> bool,
) -> Result<Vec<Unmerged>> {
    let index = read_index(location)?;
    let entries: Vec<_> =
        index.entries().iter().filter(|entry| entry.stage() != Stage::Unconflicted).collect();
    let mut files = Vec::new();
    for stages in entries.chunk_by(|a, b| a.path(&index) == b.path(&index)) {
        let path = RepoPath::from_git(stages[0].path(&index))?;
        let text = |stage| {
            let entry = stages.iter().copied().find(|entry| entry.stage() == stage);
            objects.text_of(entry.map(Id::of_index_entry))
        };
        if is_wanted(&path) {
            files.push(Unmerged {
                base: text(Stage::Base)?,
                ours: text(Stage::Ours)?,
                theirs: text(Stage::Theirs)?,
                path,
            });
        }
    }
    Ok(files)
}
