//! Which deleted and added files git's merge would take for renames.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::ops::ControlFlow;
use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::diff::Rewrites;
use gix::diff::blob::pipeline::Mode;
use gix::diff::rewrites::Tracker;
use gix::diff::rewrites::tracker::visit::{Destination, Source};
use gix::diff::tree::visit::Change;
use gix::objs::Kind;
use gix::objs::tree::EntryKind;
use gix::worktree::stack::state::attributes;

use super::attributes::no_index;
use super::objects::{Differences, Finder, Id, Objects};
use super::repo_state::RepoState;
use crate::lanes::cache::disk::fingerprint;
use crate::model::{ErrorCode, OrError, RepoPath, Result, limits};

/// From old name to new.
pub(crate) type Renames = BTreeMap<RepoPath, RepoPath>;

pub(crate) fn old_name<'a>(renames: &'a Renames, new: &RepoPath) -> Option<&'a RepoPath> {
    renames.iter().find(|&(_, renamed)| renamed == new).map(|(old, _)| old)
}

impl RepoState {
    pub fn renames(&self, before: Option<Id>, after: Option<Id>) -> Result<Arc<Renames>> {
        self.renames.get_or([before, after], || {
            let find = || self.objects.renames_among(&self.objects.differences(before, after)?).map(Arc::new);
            self.cache.get_or(
                "renames",
                fingerprint(&(before, after, self.objects.settings().rename_key())),
                find,
            )
        })
    }
}

impl Objects {
    pub fn renames_among(&self, differences: &Differences) -> Result<Renames> {
        let only_in = |side: usize| {
            let lone = differences.iter().filter(|(_, blobs)| blobs[1 - side].is_none());
            lone.filter_map(|(path, blobs)| Some((path.clone(), blobs[side]?))).collect()
        };
        self.pair_up(only_in(0), only_in(1), |_, blob| self.content(blob))
    }

    /// `read_added` gives the bytes of an added file, unless it is too large. Git need not have its blob.
    pub fn pair_up(
        &self,
        deleted: Vec<(RepoPath, Id)>,
        added: Vec<(RepoPath, Id)>,
        read_added: impl Fn(&RepoPath, Id) -> Result<Option<Vec<u8>>>,
    ) -> Result<Renames> {
        let (settings, mut renames) = (self.settings(), Renames::new());
        if !settings.finds_renames || deleted.is_empty() || added.is_empty() {
            return Ok(renames);
        }
        // A merge counts against `merge.renameLimit` only the deleted files that the other side changed. That is
        // at least one.
        let limit =
            if added.len() > settings.rename_limit.saturating_pow(2) { 1 } else { limits::RENAME_FILES_MAX };
        let mut tracker = Tracker::new(Rewrites { limit, ..Rewrites::default() });
        for (files, is_added) in [(&deleted, false), (&added, true)] {
            for (path, blob) in files {
                let (entry_mode, oid, relation) = (EntryKind::from(blob.mode).into(), blob.to_git(), None);
                let change = match is_added {
                    true => Change::Addition { entry_mode, oid, relation },
                    false => Change::Deletion { entry_mode, oid, relation },
                };
                tracker.try_push_change(change, path.to_git().as_bstr());
            }
        }
        let added_as: HashMap<_, _> = added.iter().map(|(path, blob)| (blob.hash(), path)).collect();
        let blobs = Finder::new(Kind::Blob, |id: Id| {
            let bytes =
                added_as.get(&id.hash()).map_or_else(|| self.content(id), |path| read_added(path, id))?;
            Ok(bytes.unwrap_or_default())
        });
        // With no worktree roots and no attributes, gix runs no filter.
        let platform = self.with_git(|git| {
            let stack = git.attributes_only(&no_index(), attributes::Source::IdMapping)?.detach();
            gix::diff::resource_cache(git, Mode::ToGit, stack, Default::default())
        });
        let mut platform = platform.or_error(ErrorCode::Git, "look for renames")?;
        let note = |new: Destination<Change>, old: Option<Source<Change>>| {
            let path = |name: &[u8]| RepoPath::from_git(name).ok();
            renames.extend(old.and_then(|old| path(old.location).zip(path(new.location))));
            ControlFlow::Continue(())
        };
        let emitted =
            tracker.emit(note, &mut platform, &blobs, |_| Ok::<_, Infallible>(()), Default::default());
        blobs.outcome(emitted, "look for renames").map(|_| renames)
    }
}
