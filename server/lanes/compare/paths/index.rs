//! Which branches changed which paths, so that a check of many files need not ask every branch about each.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::ops::Bound;
use std::sync::Arc;

use crate::lanes::cache::disk::fingerprint;
use crate::lanes::compare::snapshot::LaneSnapshot;
use crate::lanes::history::fork_point::ForkInfo;
use crate::lanes::lane::LaneKind;
use crate::lanes::parallel::par_map;
use crate::model::{RepoPath, Result};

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
            (lane.kind == LaneKind::Branch).then(|| indexed_paths(snapshot, &lane.fork_info).ok())?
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
    /// path, the lanes that changed its folder, or have a file in place of one of its parents, are added. So
    /// are the `stacked` ones.
    pub fn candidates<'a>(
        &self,
        names: impl Iterator<Item = &'a RepoPath>,
        new: Option<&RepoPath>,
        stacked: impl Iterator<Item = usize>,
    ) -> Vec<usize> {
        let mut lanes: Vec<_> = self.everywhere.iter().copied().chain(stacked).collect();
        lanes.extend(names.filter_map(|name| self.by_path.get(name.as_str())).flatten());
        if let Some(new) = new.map(RepoPath::as_str) {
            lanes.extend(
                new.match_indices('/').filter_map(|(slash, _)| self.by_path.get(&new[..slash])).flatten(),
            );
            let folder = format!("{new}/");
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

/// The files that a branch changed, and the folders that it removed, since a file that is added to one may conflict.
fn indexed_paths(snapshot: &LaneSnapshot, fork_info: &ForkInfo) -> Result<Arc<BTreeSet<RepoPath>>> {
    let objects = &snapshot.repo.objects;
    snapshot.lane_set.paths(&snapshot.repo.cache).get_or(fingerprint(&("indexed", fork_info.key())), || {
        let mut paths = BTreeSet::new();
        for (path, [_, after]) in objects.differences(fork_info.base, fork_info.tip())? {
            for folder in successors(path.folder().filter(|_| after.is_none()), RepoPath::folder) {
                paths.extend(objects.entry(fork_info.tip(), &folder)?.is_none().then_some(folder));
            }
            paths.insert(path);
        }
        Ok(paths.into())
    })
}
