//! Gaps that come from a worktree's own state: an unresolved conflict, or doubt about which trunk it lands on.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::index::entry::Stage;

use crate::lanes::cache::disk::fingerprint;
use crate::lanes::compare::FileView;
use crate::lanes::compare::snapshot::LaneSnapshot;
use crate::lanes::discover::trunks::DEVELOP_INDEX;
use crate::lanes::git::status::read_index;
use crate::lanes::history::fork_point::LandsOn;
use crate::lanes::lane::{Lane, LaneKind};
use crate::model::words::shell_word;
use crate::model::{Gap, RepoPath, Result};

impl LaneSnapshot {
    /// The gap that keeps `path` from being called clear, if there is one. It concerns that file alone, so the rest of
    /// the lane is checked as usual.
    pub fn gap_in_worktree(&self, lane: &Lane, path: &RepoPath, view: &FileView) -> Option<Gap> {
        let find = || {
            if self.unmerged_paths(lane)?.contains(path) {
                let gap = Gap::new("", format!("git has stopped at a conflict in {path}"), true);
                let is_marked = view.mine.as_ref().is_none_or(|text| text.bytes().contains_str("<<<<<<<"));
                let hint = match is_marked {
                    true => "run `elbow resolve`, or mend the file and `git add` it",
                    false => "no conflict is marked in it, so check it and stage it",
                };
                return Ok(Some(gap.hint(hint.to_owned())));
            }
            let is_at_stake = lane.may_land_on_either && !lane.is_dormant() && view.mine != view.base;
            if is_at_stake { self.work_on_other_trunk(lane, path) } else { Ok(None) }
        };
        find().unwrap_or_else(|error| Some(error.into())).map(|gap| gap.in_file(path))
    }

    /// The files on which git has stopped in a lane's worktree. The index is read once per change to it.
    pub fn unmerged_paths(&self, lane: &Lane) -> Result<Arc<BTreeSet<RepoPath>>> {
        let Some(location) = lane.files() else { return Ok(Arc::default()) };
        let Ok(file) = fs::metadata(location.git_dir.join("index")) else { return Ok(Arc::default()) };
        let list = || {
            // The snapshot's copy of the index may be from before a `git add`.
            let index = read_index(location)?;
            let unmerged = index.entries().iter().filter(|entry| entry.stage() != Stage::Unconflicted);
            Ok(Arc::new(unmerged.flat_map(|entry| RepoPath::from_git(entry.path(&index))).collect()))
        };
        let key = fingerprint(&("unmerged", location.id()));
        let facts = fingerprint(&(file.modified().ok(), file.len()));
        self.lane_set.flagged_paths(&self.repo.cache).get_or_renew(key, facts, list)
    }

    /// For a lane that may land on either the default trunk or `develop`. It is compared with only one of them, so this
    /// gives a gap if the other one, or a lane that lands there, has changed the file too.
    fn work_on_other_trunk(&self, lane: &Lane, path: &RepoPath) -> Result<Option<Gap>> {
        let objects = &self.repo.objects;
        let is_on_other_trunk = |other: &&Arc<Lane>| {
            matches!(other.fork_info.lands_on, LandsOn::Trunk(0 | DEVELOP_INDEX, _))
                && !other.is_comparable_to(lane)
                && !other.only_informs()
        };
        for other in self.lanes.iter().filter(is_on_other_trunk) {
            let has_changed_it = match other.kind {
                LaneKind::Trunk => {
                    objects.blob(other.fork_info.tip(), path)? != objects.blob(lane.fork_info.fork(), path)?
                }
                _ => self.changed_paths(other)?.contains(path),
            };
            if has_changed_it {
                let (one, another, name) = (&lane.trunk, &other.trunk, &other.name);
                let message = format!(
                    "git does not record whether this lane lands on {one} or {another}, and {name} has changed {path} too"
                );
                let [one, another] = [one, another].map(|trunk| shell_word(trunk));
                let hint = format!(
                    "on that branch, say which with `git branch -u {one}` or `git branch -u {another}`"
                );
                return Ok(Some(Gap::new("", message, true).hint(hint)));
            }
        }
        Ok(None)
    }
}
