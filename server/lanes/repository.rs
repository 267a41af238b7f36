//! An opened repository, and what is remembered about it between surveys.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::cache::disk::fingerprint;
use super::cache::lru::Memo;
use super::compare::Works;
use super::compare::renames::Sighting;
use super::discover::{Muster, Roster};
use super::git::attributes::{self, Attributes};
use super::git::head::Checkout;
use super::git::objects::{Id, Objects};
use super::git::open::open_git;
use super::git::refs::{Refs, modified, ref_folders};
use super::git::similarity::Renames;
use super::git::status::read_index;
use super::history::file_history::{Trace, TrunkLog};
use super::history::fork_point::Courses;
use super::{Cache, Change, Drafts, Location, Survey, Text, Trouble};
use crate::model::ledger::Published;
use crate::model::{Error, RepoPath, Result, Settings, Time};

pub struct Repository {
    store: Arc<Store>,
    last: Mutex<Last>,
}

/// What the last survey found, for the next to use if it still holds.
#[derive(Default)]
struct Last {
    refs: Option<Arc<Refs>>,
    roster: Option<(u128, Arc<Roster>)>,
}

/// What surveys share. Results are keyed by what they were computed from.
pub(super) struct Store {
    pub location: Location,
    pub settings: Arc<Settings>,
    pub cache: Cache,
    pub objects: Objects,
    pub traces: Memo<u128, Arc<Trace>>,
    pub works: Memo<u128, Arc<Works>>,
    /// Forgotten at each survey, because the files that they come from may have changed.
    pub attributes: Memo<RepoPath, Attributes>,
    pub trunk_logs: Memo<(Id, RepoPath), Arc<Mutex<TrunkLog>>>,
    pub renames: Memo<[Option<Id>; 2], Arc<Renames>>,
    pub sightings: Memo<(PathBuf, RepoPath), Sighting>,
    /// The user of every worktree that has no configuration of its own.
    common_user: OnceLock<Option<String>>,
}

impl Repository {
    pub fn open(location: Location, settings: Arc<Settings>) -> Result<Self> {
        let store = Store {
            objects: Objects::new(open_git(&location)?.into_sync()),
            cache: Cache::new(&location),
            location,
            settings,
            traces: Memo::new(10_000, |_| 0),
            works: Memo::new(64, |_| 0),
            attributes: Memo::new(1_000, |_| 0),
            trunk_logs: Memo::new(256, |_| 0),
            renames: Memo::new(20_000, |renames| renames.len()),
            sightings: Memo::new(1_000, |_| 0),
            common_user: OnceLock::new(),
        };
        Ok(Self { store: store.into(), last: Mutex::default() })
    }

    pub fn location(&self) -> &Location {
        &self.store.location
    }

    /// The lanes as they are now. `progress` hears how many of how many branches have been placed.
    pub fn survey(&self, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Arc<Survey>> {
        self.survey_with(&[], None, progress)
    }

    /// The same with the lanes that teammates have published. `gap` says why some may be missing.
    pub fn survey_with(
        &self,
        teammates: &[Arc<Published>],
        gap: Option<Error>,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Arc<Survey>> {
        let Store { location, objects, settings, cache, .. } = &*self.store;
        self.store.attributes.clear();
        let mut last = self.last.lock();
        let refs = self.current_refs(last.refs.take())?;
        last.refs = Some(refs.clone());
        let (others, mut troubles) = other_checkouts(location);
        troubles.extend(gap.map(|gap| Trouble::new("the team", gap, true)));
        let heads: Vec<_> = teammates.iter().map(|lane| &lane.head).collect();
        let mine = Checkout::read(location.clone());
        let git_dirs = || others.iter().chain([&mine]).map(|checkout| &checkout.location.git_dir);
        let shallow = modified(&location.common_dir.join("shallow"));
        let places: Vec<_> = others.iter().map(|other| other.location.root.as_os_str()).collect();
        let users: Vec<_> = git_dirs().map(|git_dir| modified(&git_dir.join("config.worktree"))).collect();
        // Branches age out of the roster with no change to any file.
        let hour = Time::now().0 / 3_600_000;
        let key = fingerprint(&(refs.key, &mine, &others, places, users, shallow, hour, heads));
        let roster = match last.roster.take() {
            Some((known, roster)) if known == key => roster,
            previous => {
                let trunks =
                    refs.trunks(objects, settings, Checkout::head_branch(&location.common_dir).as_deref())?;
                let tips: Vec<_> = trunks.iter().map(|trunk| trunk.tip).collect();
                let epoch = fingerprint(&(&tips, shallow));
                let kept = previous
                    .map(|(_, roster)| roster.courses.clone())
                    .filter(|courses| courses.epoch == epoch);
                let courses = kept.unwrap_or_else(|| Courses::new(cache, &tips, epoch).into());
                let muster = Muster {
                    store: &self.store,
                    refs: &refs,
                    trunks: &trunks,
                    courses,
                    is_shallow: shallow.is_some(),
                    teammates,
                };
                muster.roster(&mine, &others, progress)?.into()
            }
        };
        last.roster = Some((key, Arc::clone(&roster)));
        let fetched_at = last_fetch(&refs, &location.common_dir, git_dirs());
        Ok(Survey::new(self.store.clone(), roster, troubles, fetched_at).into())
    }

    fn current_refs(&self, last: Option<Arc<Refs>>) -> Result<Arc<Refs>> {
        /// Fewer branches are read as quickly as their copy.
        const WORTH_SAVING: usize = 32;
        let Store { location, objects, cache, .. } = &*self.store;
        if let Some(refs) =
            last.or_else(|| cache.get("refs", b"")).filter(|refs| refs.are_current(&location.common_dir))
        {
            return Ok(refs);
        }
        let refs = objects.with_git(|git| Refs::read(git, &location.common_dir))?;
        let count = refs.local.len() + refs.fetched.values().map(|branches| branches.len()).sum::<usize>();
        if count > WORTH_SAVING && refs.are_current(&location.common_dir) {
            cache.put("refs", b"", &refs);
        }
        Ok(refs.into())
    }

    /// Whether this is a changelog, a lock file or a generated file.
    pub fn is_routine(&self, path: &RepoPath, text: &Text) -> bool {
        self.store.is_routine(path, text)
    }

    /// Whether git neither tracks the file nor would add it.
    pub fn is_ignored(&self, path: &RepoPath) -> bool {
        self.store.is_ignored(&self.store.location, path).unwrap_or(false)
    }

    /// The folders, each to be watched without its subfolders, in which a change to a ref, a `HEAD`,
    /// the list of worktrees or a draft shows. Such a change may also change this list.
    pub fn watch_paths(&self) -> Vec<PathBuf> {
        let location = &self.store.location;
        let (common_dir, drafts) = (&location.common_dir, Drafts::folder(location));
        // It must be there to be watched before the first draft comes.
        let _ = fs::create_dir_all(&drafts);
        let mut folders =
            vec![common_dir.clone(), common_dir.join("refs"), common_dir.join("worktrees"), drafts];
        let git_dirs = fs::read_dir(common_dir.join("worktrees")).into_iter().flatten().flatten();
        folders.extend(git_dirs.map(|entry| entry.path()));
        folders.extend(ref_folders(common_dir));
        folders.retain(|folder| folder.is_dir());
        folders.sort();
        folders
    }

    /// What the next commit would change, with the index that git names to a hook.
    pub fn staged(&self) -> Result<Vec<Change>> {
        let location = &self.store.location;
        let index = std::env::var_os("GIT_INDEX_FILE")
            .map_or_else(|| location.git_dir.join("index"), |file| location.root.join(file));
        let checkout = Checkout::read(location.clone());
        let refs = self.current_refs(self.last.lock().refs.clone())?;
        let head = checkout.detached_at.or_else(|| refs.local.get(checkout.branch.as_ref()?).copied());
        let differences = self.store.staged(head, &*read_index(&index)?)?;
        self.store.changes(&differences, &self.store.renames_among(&differences)?, &|_| true)
    }

    /// The file in each commit that a merge, squash or cherry-pick under way brings in. Empty if it has none.
    pub fn merging(&self, path: &RepoPath) -> Result<Vec<Text>> {
        let Store { location, objects, .. } = &*self.store;
        let read = |name| fs::read(location.git_dir.join(name)).unwrap_or_default();
        let notes = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "SQUASH_MSG"].map(read);
        let [merged, picked, squashed] = notes.each_ref().map(|it| String::from_utf8_lossy(it));
        let squashed = squashed.lines().find_map(|line| line.strip_prefix("commit "));
        let commits = merged.lines().chain(picked.lines()).chain(squashed).filter_map(Id::parse);
        commits.map(|it| Ok(objects.text_of(objects.blob(Some(it), path)?)?.unwrap_or_default())).collect()
    }
}

impl Store {
    pub fn is_routine(&self, path: &RepoPath, text: &Text) -> bool {
        let marked = self.attributes(path).generated;
        self.settings.routine_files.matches(path.as_str())
            || marked.unwrap_or_else(|| attributes::looks_routine(path, text))
    }

    pub fn user_at(&self, location: &Location) -> String {
        if location.git_dir.join("config.worktree").exists() {
            return location.user();
        }
        let varies = |git: &gix::Repository| {
            git.config_snapshot()
                .plumbing()
                .sections_by_name("includeIf")
                .is_some_and(|mut all| all.next().is_some())
        };
        let common =
            self.common_user.get_or_init(|| (!self.objects.with_git(varies)).then(|| location.user()));
        common.clone().unwrap_or_else(|| location.user())
    }
}

/// The other worktrees, and a trouble for each whose folder is gone.
fn other_checkouts(location: &Location) -> (Vec<Checkout>, Vec<Trouble>) {
    let (mut others, mut troubles) = (Vec::new(), Vec::new());
    for worktree in location.registered_worktrees() {
        match worktree {
            Ok(other) if other == *location => {}
            Ok(other) => others.push(Checkout::read(other)),
            Err(folder) => {
                let name = folder.file_name().unwrap_or_default().to_string_lossy();
                let message = format!(
                    "its folder {} is gone, so only its branch's commits are compared",
                    folder.display()
                );
                troubles.push(Trouble::new(&name, message, false));
            }
        }
    }
    (others, troubles)
}

/// A fetch leaves `FETCH_HEAD` in the worktree that ran it; a clone leaves only a reflog.
fn last_fetch<'a>(
    refs: &Refs,
    common_dir: &Path,
    git_dirs: impl Iterator<Item = &'a PathBuf>,
) -> Option<Time> {
    if refs.fetched.is_empty() {
        return None;
    }
    let fetches = git_dirs.map(|git_dir| git_dir.join("FETCH_HEAD")).chain([common_dir.join("FETCH_HEAD")]);
    let clones =
        refs.fetched.keys().map(|remote| common_dir.join(format!("logs/refs/remotes/{remote}/HEAD")));
    fetches.chain(clones).filter_map(|file| modified(&file)).max().map(Time::from)
}
