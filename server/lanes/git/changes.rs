//! The texts of the files that differ between two trees.

use std::collections::BTreeSet;

use super::objects::Differences;
use super::renames::Renames;
use super::repo_state::RepoState;
use crate::lanes::parallel::par_map;
use crate::lanes::text::Text;
use crate::model::{RepoPath, Result};

/// A submodule, or a binary or oversized file, is a [placeholder](Text::is_placeholder) here.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: RepoPath,
    /// Only if the file was renamed.
    pub old_path: Option<RepoPath>,
    pub before: Option<Text>,
    pub after: Option<Text>,
}

impl RepoState {
    pub fn changes(
        &self,
        differences: &Differences,
        renames: &Renames,
        wanted: &(dyn Fn(&RepoPath) -> bool + Sync),
    ) -> Result<Vec<Change>> {
        let renames = renames
            .iter()
            .filter(|&(old, new)| differences.contains_key(old) && differences.contains_key(new));
        let old_names: Renames = renames.map(|(old, new)| (new.clone(), old.clone())).collect();
        let moved: BTreeSet<_> = old_names.values().collect();
        let paths: Vec<_> = differences.keys().filter(|path| !moved.contains(path)).collect();
        let change = |&path: &&RepoPath| {
            let old_path = old_names.get(path).cloned();
            let text = |path: &RepoPath, side: usize| self.objects.text_of(differences[path][side]);
            let old = old_path.as_ref().unwrap_or(path);
            (wanted(path) || wanted(old)).then(|| {
                Ok(Change {
                    before: text(old, 0)?,
                    after: text(path, 1)?,
                    path: path.clone(),
                    old_path: old_path.clone(),
                })
            })
        };
        par_map(&paths, change).into_iter().flatten().collect()
    }
}
