//! A file's names in other lanes, and the conflicts that come from its name alone.

use gix::bstr::ByteSlice;

use super::conflicts::Reshaping;
use super::rebase::{Viewer, Work};
use crate::lanes::git::objects::{Entry, Id};
use crate::lanes::git::similarity::old_name;
use crate::lanes::git::working_copy::holds_file;
use crate::lanes::history::fork_point::Ground;
use crate::lanes::{ConflictKind, Lane, LaneKind, Location, Survey, Teammate};
use crate::model::ledger::Form;
use crate::model::{RepoPath, Result};

/// What a lane has at a path.
#[derive(Clone, Copy)]
pub(crate) enum Holds {
    Nothing,
    File,
    Folder,
}

impl Viewer<'_> {
    /// The trunk may have renamed the file between our forks.
    pub fn name_at_fork_of(&self, other: &Lane) -> Result<RepoPath> {
        let fork = other.course.fork();
        let has = |name: &RepoPath| self.survey.store.objects.blob(fork, name).map(|blob| blob.is_some());
        if self.mine.trace.fork.is_some() && fork != self.lane.course.fork() && !has(&self.origin)? {
            for name in [self.newer_name()?, self.older_name()?].into_iter().flatten() {
                if has(&name)? {
                    return Ok(name);
                }
            }
        }
        Ok(self.origin.clone())
    }

    /// Every name under which another lane may have worked on the file.
    pub fn known_names(&self) -> Result<Vec<RepoPath>> {
        let own = [self.origin.clone(), self.mine.path.clone()];
        Ok(own.into_iter().chain(self.older_name()?).chain(self.newer_name()?).collect())
    }

    fn older_name(&self) -> Result<Option<RepoPath>> {
        let (store, course) = (&self.survey.store, &self.lane.course);
        let find = || {
            let forks = self.survey.roster.forks.iter();
            let forks =
                forks.filter(|other| other.ground == course.ground && other.forked_at <= course.forked_at);
            // Forks of one second are in no order, so one with the file rules out only later seconds.
            let (mut nearest, mut had_since) = (None, None);
            for other in forks.filter(|_| self.mine.trace.fork.is_some()) {
                if had_since.is_some_and(|since| since < other.forked_at) {
                    break;
                }
                match store.objects.blob(other.fork(), &self.origin)? {
                    Some(_) => had_since = Some(other.forked_at),
                    None => nearest = other.fork(),
                }
            }
            let renames = nearest.map(|fork| store.renames(Some(fork), course.fork())).transpose()?;
            Ok(renames.and_then(|renames| old_name(&renames, &self.origin).cloned()))
        };
        self.older_name.get_or_init(find).clone()
    }

    pub fn newer_name(&self) -> Result<Option<RepoPath>> {
        let (store, course) = (&self.survey.store, &self.lane.course);
        let find = || match course.ground {
            Ground::Trunk(_, tip)
                if self.mine.trace.fork.is_some()
                    && store.objects.blob(Some(tip), &self.origin)?.is_none() =>
            {
                Ok(store.renames(course.fork(), Some(tip))?.get(&self.origin).cloned())
            }
            _ => Ok(None),
        };
        self.newer_name.get_or_init(find).clone()
    }

    /// A name that I introduce can conflict with a lane that has no work in the file itself.
    pub fn clash_of_names(&self, other: &Lane) -> Result<Option<Work>> {
        let (path, start) = (&self.mine.path, &self.mine.start);
        Ok(self.my_name_clashes(other)?.map(|kind| {
            let reshaping = Reshaping { clash: Some(kind), ..Reshaping::default() };
            self.work(path, start.clone(), Some(start.clone().unwrap_or_default()), reshaping)
        }))
    }

    /// The same for a lane with `work` in the file, whose name may also be the new one. Other files decide
    /// this, so it is not kept with the work.
    pub fn clash_beside(&self, other: &Lane, work: &Work) -> Result<Option<ConflictKind>> {
        let (survey, mine) = (self.survey, &self.mine);
        if mine.start.is_some() || mine.now.text.is_some() || work.theirs.is_none() {
            return if work.path == mine.path { Ok(None) } else { self.my_name_clashes(other) };
        }
        let (fork, Some(folder)) = (self.lane.course.fork(), mine.path.folder()) else { return Ok(None) };
        let is_moved = matches!(
            (survey.held_at(fork, &folder)?, survey.held_now(self.lane, &folder)?),
            (Holds::Folder, Holds::Nothing)
        ) && survey.moves_out_of(self.lane, fork, &folder)?;
        Ok(is_moved.then_some(ConflictKind::FolderMovedByMe))
    }

    fn my_name_clashes(&self, other: &Lane) -> Result<Option<ConflictKind>> {
        let Some((kind, place)) = self.clash(other)? else { return Ok(None) };
        let is_their_work = other.kind == LaneKind::Trunk
            || self.survey.changed_paths(other)?.iter().any(|path| place.contains(path));
        Ok(is_their_work.then_some(kind))
    }

    /// Looks at my new path and then the folders around it, up to the first that they have or had.
    fn clash(&self, other: &Lane) -> Result<Option<(ConflictKind, RepoPath)>> {
        use Holds::{File, Folder, Nothing};
        let (survey, mine) = (self.survey, &self.mine);
        if !mine.has_new_name() {
            return Ok(None);
        }
        let fork = if other.kind == LaneKind::Trunk { self.lane.course.fork() } else { other.course.fork() };
        // Each of these is compared under its old name, where the two files do not meet.
        let hides_addition = mine.is_renamed || other.teammate.is_some();
        for (height, place) in std::iter::successors(Some(mine.path.clone()), RepoPath::folder).enumerate() {
            let kind = match (height, survey.held_at(fork, &place)?, survey.held_now(other, &place)?) {
                (0, Nothing, File) if hides_addition && survey.origin(other, &place)? != self.origin => {
                    ConflictKind::BothAdded
                }
                (0, Nothing, Folder) | (1.., Nothing, File) => ConflictKind::FileAgainstFolder,
                (1, Folder, Nothing) if survey.moves_out_of(other, fork, &place)? => {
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

impl Survey {
    fn held_at(&self, commit: Option<Id>, place: &RepoPath) -> Result<Holds> {
        Ok(match self.store.objects.entry(commit, place)? {
            None => Holds::Nothing,
            Some(Entry::File(_)) => Holds::File,
            Some(Entry::Folder(_)) => Holds::Folder,
        })
    }

    pub(crate) fn held_now(&self, lane: &Lane, place: &RepoPath) -> Result<Holds> {
        let Some(files) = lane.files() else {
            let committed = self.held_at(lane.course.tip(), place)?;
            return lane
                .teammate
                .as_ref()
                .map_or(Ok(committed), |it| self.held_afar(lane, it, place, committed));
        };
        Ok(match files.file(place).symlink_metadata() {
            Ok(metadata) if !metadata.is_dir() => Holds::File,
            Ok(_) if self.has_files_in(lane, files, place)? => Holds::Folder,
            _ => Holds::Nothing,
        })
    }

    /// What a teammate's published files make of what their last known commit has at a path.
    fn held_afar(
        &self,
        lane: &Lane,
        teammate: &Teammate,
        place: &RepoPath,
        committed: Holds,
    ) -> Result<Holds> {
        let files = &teammate.published.work.files;
        let kept = files.iter().find(|file| file.form != Form::Deleted && place.contains(&file.path));
        let is_published = |path: &RepoPath| teammate.file(path).is_some();
        Ok(match (kept, committed) {
            (Some(file), _) if file.path == *place => Holds::File,
            (Some(_), _) => Holds::Folder,
            (None, Holds::File) if is_published(place) => Holds::Nothing,
            (None, Holds::Folder) if files.iter().any(|file| place.contains(file.origin())) => {
                let all = self.store.objects.differences(None, lane.course.tip())?;
                if all.keys().filter(|path| place.contains(path)).all(is_published) {
                    Holds::Nothing
                } else {
                    committed
                }
            }
            _ => committed,
        })
    }

    /// A folder outlasts its files on disk, empty or with ignored ones, and not in git.
    fn has_files_in(&self, lane: &Lane, files: &Location, folder: &RepoPath) -> Result<bool> {
        let objects = &self.store.objects;
        let (tree, on_disk) =
            (objects.entry(lane.course.tip(), folder)?.and_then(Entry::folder), files.file(folder));
        Ok(objects.has_name(tree, |name| on_disk.join(name.to_path_lossy()).exists())?
            || self.status(lane)?.iter().any(|path| folder.contains(path) && holds_file(files, path)))
    }
}
