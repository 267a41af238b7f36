//! Which branches changed which paths, so that a check of many files need not ask every branch about each.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::snapshot::LaneSnapshot;
use crate::lanes::lane::LaneKind;
use crate::lanes::parallel::par_map;
use crate::model::RepoPath;

/// A lane is given by its index in the snapshot's `lanes`.
#[derive(Default)]
pub(crate) struct PathIndex {
    by_path: BTreeMap<String, Vec<usize>>,
    /// Lanes that must be asked about any file: worktrees, trunks, and branches that could not be listed.
    everywhere: Vec<usize>,
}

impl PathIndex {
    pub fn of(snapshot: &LaneSnapshot) -> Self {
        let mut path_index = Self::default();
        let listed = par_map(&snapshot.lanes, |lane| {
            (lane.kind == LaneKind::Branch).then(|| snapshot.paths_since_fork(&lane.fork_info).ok())?
        });
        for (index, paths) in listed.into_iter().enumerate() {
            if paths.is_none() {
                path_index.everywhere.push(index);
            }
            for path in paths.iter().flat_map(|paths| paths.iter()) {
                path_index.by_path.entry(path.to_string()).or_default().push(index);
            }
        }
        path_index
    }

    /// The sorted indices of the lanes that may have work in a file with one of these `names`. If my file has a `new`
    /// path, the lanes that changed its folder, or have a file in place of one of its parents, are added.
    pub fn candidates<'a>(
        &self,
        names: impl Iterator<Item = &'a RepoPath>,
        new: Option<&RepoPath>,
    ) -> Vec<usize> {
        let mut lanes = self.everywhere.clone();
        lanes.extend(names.filter_map(|name| self.by_path.get(name.as_str())).flatten());
        if let Some(new) = new.map(RepoPath::as_str) {
            lanes.extend(
                new.match_indices('/').filter_map(|(slash, _)| self.by_path.get(&new[..slash])).flatten(),
            );
            let folder = format!("{}/", new.rsplit_once('/').map_or(new, |(folder, _)| folder));
            let from_folder =
                self.by_path.range::<str, _>((Bound::Included(folder.as_str()), Bound::Unbounded));
            lanes.extend(
                from_folder.take_while(|(path, _)| path.starts_with(&folder)).flat_map(|(_, lanes)| lanes),
            );
        }
        lanes.sort_unstable();
        lanes.dedup();
        lanes
    }
}
