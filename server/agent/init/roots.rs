//! Where a repository's folders were when `init` ran, so that its journal follows a move or a copy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::lanes::Location;

/// Each worktree's folder by its id, and git's common directory under the empty id.
#[derive(Default, Serialize, Deserialize)]
pub struct Roots(BTreeMap<String, PathBuf>);

impl Roots {
    pub fn of(location: &Location) -> Self {
        // A copy's git directory still lists the original's worktrees.
        let is_own = |it: &Location| Location::discover(&it.root).is_ok_and(|found| found == *it);
        let own = location.worktrees().into_iter().filter(|it| it.root.to_str().is_some() && is_own(it));
        Self(own.map(|it| (it.id(), it.root)).chain([(String::new(), location.common_dir.clone())]).collect())
    }

    /// Where `path` is `now`. `None` if it lay outside the repository, or in a worktree that is gone.
    pub fn follow(&self, path: &Path, now: &Self) -> Option<PathBuf> {
        let around = self.0.iter().filter_map(|(id, root)| Some((id, path.strip_prefix(root).ok()?)));
        let (id, inside) = around.min_by_key(|(_, inside)| inside.as_os_str().len())?;
        Some(now.0.get(id)?.join(inside))
    }
}
