//! The conflicts that come from a file's name alone.

use gix::bstr::ByteSlice;

use crate::lanes::compare::conflicts::{ConflictKind, FileLevelChanges};
use crate::lanes::compare::rebase::{FileComparer, RebasedChange};
use crate::lanes::compare::snapshot::LaneSnapshot;
use crate::lanes::git::location::Location;
use crate::lanes::git::objects::{Entry, Id};
use crate::lanes::git::working_copy::{holds_file, is_absent};
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::published::teammate::Teammate;
use crate::lanes::text::merge::rebase_text;
use crate::model::ledger::FileKind;
use crate::model::{ErrorCode, OrError, RepoPath, Result};

/// What a lane has at a path.
#[derive(Clone, Copy)]
pub(crate) enum PathKind {
    Nothing,
    File,
    Folder,
}

impl FileComparer<'_> {
    /// The conflict that a path which I added or renamed has with a lane that did not change the file itself. For
    /// example, I add `a/b.py` and they add a file named `a`.
    pub fn change_from_path_conflict(&self, other: &Lane) -> Result<Option<RebasedChange>> {
        let (path, start) = (&self.mine.path, &self.mine.start);
        Ok(self.conflict_of_my_path(other)?.map(|kind| {
            let file_level = FileLevelChanges { path_conflict: Some(kind), ..FileLevelChanges::default() };
            self.work(path, start.clone(), Some(start.clone().unwrap_or_default()), file_level)
        }))
    }

    /// The path conflict with a lane that does have `work` in the file. Here the new path may also be theirs. The
    /// answer depends on other files, so it is not cached with `work`.
    pub fn path_conflict_beside(&self, other: &Lane, work: &RebasedChange) -> Result<Option<ConflictKind>> {
        let (snapshot, mine) = (self.snapshot, &self.mine);
        if mine.start.is_some() || mine.now.text.is_some() || work.theirs.is_none() {
            return if work.path == mine.path { Ok(None) } else { self.conflict_of_my_path(other) };
        }
        let (fork, Some(folder)) = (self.lane.fork_info.base, mine.path.folder()) else { return Ok(None) };
        let is_moved = matches!(
            (snapshot.kind_at(fork, &folder)?, snapshot.kind_now(self.lane, &folder)?),
            (PathKind::Folder, PathKind::Nothing)
        ) && snapshot.moves_folder(self.lane, fork, &folder)?;
        Ok(is_moved.then_some(ConflictKind::FolderMovedByMe))
    }

    fn conflict_of_my_path(&self, other: &Lane) -> Result<Option<ConflictKind>> {
        let Some((kind, place)) = self.path_conflict(other)? else { return Ok(None) };
        let is_their_work = other.kind == LaneKind::Trunk
            || self.snapshot.changed_paths(other)?.iter().any(|path| place.contains(path));
        Ok(is_their_work.then_some(kind))
    }

    /// Whether the file that they have at my new path is another file than mine, and differs from it.
    fn conflicts_with_addition(&self, other: &Lane) -> Result<bool> {
        let (snapshot, mine) = (self.snapshot, &self.mine);
        if snapshot.path_at_fork(other, &mine.path)? == self.origin {
            return Ok(false);
        }
        if other.teammate.is_some() {
            return Ok(true);
        }
        // Git first merges their changes under the old name into the file that I renamed.
        let at = |path| snapshot.current_at(other, path, &[]).map(|now| now.text);
        Ok(at(&mine.path)?
            != rebase_text(mine.start.as_ref(), mine.now.text.as_ref(), at(&self.origin)?.as_ref()))
    }

    /// Finds a conflict at my new path or at one of its parent folders, and gives the path at which it is. The search
    /// goes upwards, and stops at the first path that the other lane has or had.
    fn path_conflict(&self, other: &Lane) -> Result<Option<(ConflictKind, RepoPath)>> {
        use PathKind::{File, Folder, Nothing};
        let (snapshot, mine) = (self.snapshot, &self.mine);
        if !mine.has_new_name() {
            return Ok(None);
        }
        let fork =
            if other.kind == LaneKind::Trunk { self.lane.fork_info.base } else { other.fork_info.base };
        // A renamed or published file is compared under its old name, which would miss a file that they added under the
        // new name.
        let hides_addition = mine.is_renamed || other.teammate.is_some();
        for (height, place) in std::iter::successors(Some(mine.path.clone()), RepoPath::folder).enumerate() {
            let kind = match (height, snapshot.kind_at(fork, &place)?, snapshot.kind_now(other, &place)?) {
                (0, Nothing, File) if hides_addition && self.conflicts_with_addition(other)? => {
                    ConflictKind::BothAdded
                }
                (0, Nothing, Folder) | (1.., Nothing | Folder, File) => ConflictKind::FileAgainstFolder,
                (0, Folder, Folder) if snapshot.adds_below(other, self.lane, fork, &place)? => {
                    ConflictKind::FileAgainstFolder
                }
                (1, Folder, Nothing) if snapshot.moves_folder(other, fork, &place)? => {
                    ConflictKind::FolderMoved
                }
                (_, Nothing, Nothing) => continue,
                _ => break,
            };
            return Ok(Some((kind, place)));
        }
        Ok(None)
    }
}

impl LaneSnapshot {
    /// Whether git would stop at a file added to `folder`, which `lane` has removed since the commit `before`.
    ///
    /// A folder has moved if one of its files has, with the subfolders between them: `a/b/x` to `c/b/x` moves
    /// `a`, and `a/b/x` to `c/x` moves only `a/b`.
    fn moves_folder(&self, lane: &Lane, before: Option<Id>, folder: &RepoPath) -> Result<bool> {
        let settings = self.repo.objects.settings();
        if !settings.finds_renames || !settings.moved_folders_conflict {
            return Ok(false);
        }
        let renames = [self.repo.renames(before, lane.fork_info.tip())?, self.uncommitted_renames(lane)?];
        let published = lane.teammate.iter().flat_map(|it| &it.published.work.files);
        let published = published.filter_map(|file| Some((file.old_path.as_ref()?, &file.path)));
        let depth = folder.as_str().split('/').count();
        Ok(renames.iter().flat_map(|renames| renames.iter()).chain(published).any(|(old, new)| {
            let subfolders = old.as_str().split('/').count().saturating_sub(depth + 1);
            let [old_folders, new_folders] =
                [old, new].map(|it| it.as_str().rsplit('/').skip(1).take(subfolders));
            folder.contains(old) && old_folders.eq(new_folders)
        }))
    }

    /// Whether `other` has added a file below `folder` since the commit `before`.
    fn adds_below(&self, other: &Lane, me: &Lane, before: Option<Id>, folder: &RepoPath) -> Result<bool> {
        for path in self.changed_paths_seen_from(other, me)?.iter().filter(|path| folder.contains(path)) {
            if self.repo.objects.blob(before, path)?.is_none()
                && matches!(self.kind_now(other, path)?, PathKind::File)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn kind_at(&self, commit: Option<Id>, place: &RepoPath) -> Result<PathKind> {
        Ok(match self.repo.objects.entry(commit, place)? {
            None => PathKind::Nothing,
            Some(Entry::File(_)) => PathKind::File,
            Some(Entry::Folder(_)) => PathKind::Folder,
        })
    }

    pub(crate) fn kind_now(&self, lane: &Lane, place: &RepoPath) -> Result<PathKind> {
        let Some(files) = lane.files() else {
            let committed = self.kind_at(lane.fork_info.tip(), place)?;
            return lane
                .teammate
                .as_ref()
                .map_or(Ok(committed), |it| self.kind_in_published(lane, it, place, committed));
        };
        Ok(match files.file(place).symlink_metadata() {
            Ok(metadata) if !metadata.is_dir() => PathKind::File,
            Ok(_) if self.has_files_in(lane, files, place)? => PathKind::Folder,
            Ok(_) => PathKind::Nothing,
            Err(error) if is_absent(&error) => PathKind::Nothing,
            Err(error) => return Err(error).or_error(ErrorCode::Io, format_args!("read {place}")),
        })
    }

    /// What a teammate has at `place`: `committed`, from their last commit that this clone has, corrected by the files
    /// that they published.
    fn kind_in_published(
        &self,
        lane: &Lane,
        teammate: &Teammate,
        place: &RepoPath,
        committed: PathKind,
    ) -> Result<PathKind> {
        let files = &teammate.published.work.files;
        let kept = files.iter().find(|file| file.form != FileKind::Deleted && place.contains(&file.path));
        let is_published = |path: &RepoPath| teammate.file(path).is_some();
        Ok(match (kept, committed) {
            (Some(file), _) if file.path == *place => PathKind::File,
            (Some(_), _) => PathKind::Folder,
            (None, PathKind::File) if is_published(place) => PathKind::Nothing,
            (None, PathKind::Folder) if files.iter().any(|file| place.contains(file.origin())) => {
                let all = self.repo.objects.differences(None, lane.fork_info.tip())?;
                if all.keys().filter(|path| place.contains(path)).all(is_published) {
                    PathKind::Nothing
                } else {
                    committed
                }
            }
            _ => committed,
        })
    }

    /// Whether git would see any file in `folder`. A folder that is empty, or has only ignored files, exists on disk
    /// but not for git.
    fn has_files_in(&self, lane: &Lane, files: &Location, folder: &RepoPath) -> Result<bool> {
        let objects = &self.repo.objects;
        let (tree, on_disk) =
            (objects.entry(lane.fork_info.tip(), folder)?.and_then(Entry::folder), files.file(folder));
        Ok(objects.has_name(tree, |name| on_disk.join(name.to_path_lossy()).exists())?
            || self.status(lane)?.iter().any(|path| folder.contains(path) && holds_file(files, path)))
    }
}
