//! An opened repository, and what is remembered about it between snapshots.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use gix::bstr::ByteSlice;
use parking_lot::Mutex;

use crate::lanes::cache::disk::fingerprint;
use crate::lanes::compare::snapshot::{CompareCaches, LaneSnapshot};
use crate::lanes::discover::base::AgainstBase;
use crate::lanes::discover::gaps::CloneShape;
use crate::lanes::discover::teammates::Team;
use crate::lanes::discover::trunks::Trunks;
use crate::lanes::discover::{LaneSet, LaneSetBuilder};
use crate::lanes::drafts::Drafts;
use crate::lanes::git::changes::Change;
use crate::lanes::git::head::Checkout;
use crate::lanes::git::location::Location;
use crate::lanes::git::objects::Id;
use crate::lanes::git::reflog::Reflog;
use crate::lanes::git::refs::fetch_state::FetchState;
use crate::lanes::git::refs::reftable::Reftable;
use crate::lanes::git::refs::{Refs, modified, ref_folders};
use crate::lanes::git::repo_state::RepoState;
use crate::lanes::git::status::read_index_file;
use crate::lanes::git::unmerged::{Unmerged, unmerged};
use crate::lanes::history::fork_point::ForkCache;
use crate::lanes::text::Text;
use crate::model::{Gap, RepoPath, Result, Settings, Time};

pub struct Repository {
    repo: Arc<RepoState>,
    caches: Arc<CompareCaches>,
    last: Mutex<Last>,
    against: Option<AgainstBase>,
}

/// What the last snapshot found, for the next to use if it still holds.
#[derive(Default)]
struct Last {
    refs: Option<Arc<Refs>>,
    lane_set: Option<(u128, Arc<LaneSet>)>,
    without_branches: Option<(u128, Arc<LaneSet>)>,
}

impl Repository {
    pub fn open(location: Location, settings: Arc<Settings>) -> Result<Self> {
        let repo = Arc::new(RepoState::open(location, settings)?);
        let caches = CompareCaches::new(repo.clone()).into();
        Ok(Self { repo, caches, last: Mutex::default(), against: None })
    }

    /// Makes the named lane mine, and the named base its trunk.
    #[must_use]
    pub fn against(self, against: AgainstBase) -> Self {
        Self { against: Some(against), ..self }
    }

    /// The settings as a branch or any revision has them.
    pub fn settings_at(&self, revision: &str) -> Result<Settings> {
        let (objects, tip) =
            (&self.repo.objects, self.current_refs(None)?.resolve(&self.repo, revision)?.tip);
        let text = objects.text_of(objects.blob(Some(tip), &RepoPath::new(Settings::FILE)?)?)?;
        Settings::parse(&text.unwrap_or_default().bytes().to_str_lossy())
    }

    pub fn location(&self) -> &Location {
        &self.repo.location
    }

    /// The lanes as they are now. `progress` is called with the number of branches examined so far, and their total.
    pub fn snapshot(&self, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Arc<LaneSnapshot>> {
        self.snapshot_with(&Team::default(), progress)
    }

    /// The same with the lanes that teammates have published.
    pub fn snapshot_with(
        &self,
        team: &Team,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Arc<LaneSnapshot>> {
        self.take_snapshot(team, true, progress)
    }

    /// Only the worktrees and the trunks, which is quick however many branches there are.
    pub fn snapshot_of_worktrees(&self) -> Result<Arc<LaneSnapshot>> {
        self.take_snapshot(&Team::default(), false, &|_, _| {})
    }

    fn take_snapshot(
        &self,
        team: &Team,
        with_branches: bool,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Arc<LaneSnapshot>> {
        let RepoState { location, cache, .. } = &*self.repo;
        self.repo.attributes.clear();
        let mut last = self.last.lock();
        let refs = self.current_refs(last.refs.take())?;
        last.refs = Some(refs.clone());
        let (others, mut gaps) = other_checkouts(location);
        gaps.extend(team.failure.iter().map(|failure| Gap::new("the team", failure, true)));
        let heads: Vec<_> = team.lanes.iter().map(|lane| &lane.head).collect();
        let mine = Checkout::read(location.clone());
        let git_dirs = || others.iter().chain([&mine]).map(|checkout| &checkout.location.git_dir);
        let shallow = modified(&location.common_dir.join("shallow"));
        let places: Vec<_> = others.iter().map(|other| other.location.root.as_os_str()).collect();
        let users: Vec<_> = git_dirs().map(|git_dir| modified(&git_dir.join("config.worktree"))).collect();
        // Branches age out of the lane set with no change to any file.
        let hour = Time::now().0 / 3_600_000;
        let key = fingerprint(&(refs.key, &mine, &others, places, users, shallow, hour, heads, &team.me));
        let last_set = if with_branches { &mut last.lane_set } else { &mut last.without_branches };
        let lane_set = match last_set.take() {
            Some((known, lane_set)) if known == key => lane_set,
            previous => {
                let shape = CloneShape::of(&self.repo, shallow.is_some());
                let usual = refs.trunks(&self.repo, &shape);
                let Trunks { branches: trunks, lacks_default } = match &self.against {
                    Some(against) => {
                        refs.trunks_from(&self.repo, &against.base, usual.unwrap_or_default())?
                    }
                    None => usual?,
                };
                let tips: Vec<_> = trunks.iter().map(|trunk| trunk.tip).collect();
                if self.against.is_some() {
                    self.repo.attributes_from.get_or_init(|| tips[0]);
                }
                let epoch = fingerprint(&(&tips, shallow, self.repo.objects.settings().rename_key()));
                let kept = previous
                    .map(|(_, lane_set)| lane_set.fork_cache.clone())
                    .filter(|fork_cache| fork_cache.epoch == epoch);
                let fork_cache = kept.unwrap_or_else(|| ForkCache::new(cache, &tips, epoch).into());
                let builder = LaneSetBuilder {
                    repo: &self.repo,
                    refs: &refs,
                    trunks: &trunks,
                    fork_cache,
                    with_branches,
                    shape,
                    lacks_default,
                    team,
                    against: self.against.as_ref(),
                    my_trunk: Default::default(),
                };
                builder.lane_set(&mine, &others, progress)?.into()
            }
        };
        *last_set = Some((key, Arc::clone(&lane_set)));
        let users_fetch = last_fetch(&refs, &lane_set, location, git_dirs());
        let remotes = refs.fetch_record.remotes.iter();
        let mut of_trunk = remotes.filter(|(name, _)| lane_set.me.trunk.starts_with(&format!("{name}/")));
        let fetched_at =
            users_fetch.max(of_trunk.next().and_then(|(_, remote)| remote.attempts.succeeded_at));
        let failures = refs.fetch_record.gaps(users_fetch, Time::now());
        Ok(LaneSnapshot::new(self.repo.clone(), self.caches.clone(), lane_set, gaps, fetched_at, failures)
            .into())
    }

    fn current_refs(&self, last: Option<Arc<Refs>>) -> Result<Arc<Refs>> {
        /// With up to this many refs, reading them from git is as quick as reading a cached copy.
        const WORTH_SAVING: usize = 32;
        let RepoState { location, objects, cache, .. } = &*self.repo;
        if let Some(refs) =
            last.or_else(|| cache.get("refs", b"")).filter(|refs| refs.are_current(&location.common_dir))
        {
            return Ok(refs);
        }
        let refs = objects.with_git(|git| Refs::read(git, location))?;
        let count = refs.local.len()
            + refs.requests.len()
            + refs.fetched.values().map(|branches| branches.len()).sum::<usize>();
        if count > WORTH_SAVING && refs.are_current(&location.common_dir) {
            cache.put("refs", b"", &refs);
        }
        Ok(refs.into())
    }

    /// Whether this is a changelog, a lock file or a generated file.
    pub fn is_routine(&self, path: &RepoPath, text: &Text) -> bool {
        self.repo.is_routine(path, text)
    }

    /// Whether git neither tracks the file nor would add it.
    pub fn is_ignored(&self, path: &RepoPath) -> Result<bool> {
        self.repo.is_ignored(&self.repo.location, path)
    }

    /// The folders to watch, each without its subfolders, to notice a change to a ref, a `HEAD`, the list of worktrees
    /// or a draft. Ask again after such a change, because it may add or remove a folder.
    pub fn watch_paths(&self) -> Vec<PathBuf> {
        let location = &self.repo.location;
        let (common_dir, drafts) = (&location.common_dir, Drafts::folder(location));
        // A folder must exist to be watched, and these two would otherwise appear only with the first draft or fetch.
        let _ = fs::create_dir_all(&drafts);
        let _ = fs::create_dir_all(FetchState::of(location).folder());
        let mut folders =
            vec![common_dir.clone(), common_dir.join("refs"), common_dir.join("worktrees"), drafts];
        let git_dirs = fs::read_dir(common_dir.join("worktrees")).into_iter().flatten().flatten();
        folders.extend(git_dirs.flat_map(|entry| [Reftable::folder(&entry.path()), entry.path()]));
        folders.extend(ref_folders(location));
        folders.retain(|folder| folder.is_dir());
        folders.sort();
        folders
    }

    /// What the next commit would change. In a git hook, this reads the index that `GIT_INDEX_FILE` names.
    pub fn staged(&self) -> Result<Vec<Change>> {
        let location = &self.repo.location;
        let index = std::env::var_os("GIT_INDEX_FILE")
            .map_or_else(|| location.git_dir.join("index"), |file| location.root.join(file));
        let checkout = Checkout::read(location.clone());
        let refs = self.current_refs(self.last.lock().refs.clone())?;
        let head = checkout.detached_at.or_else(|| refs.local.get(checkout.branch.as_ref()?).copied());
        let differences = self.repo.staged(head, &*read_index_file(location, &index)?)?;
        self.repo.changes(&differences, &self.repo.objects.renames_among(&differences)?, &|_| true)
    }

    /// The wanted files among those on which git has stopped in this worktree.
    pub fn unmerged(&self, is_wanted: &dyn Fn(&RepoPath) -> bool) -> Result<Vec<Unmerged>> {
        unmerged(&self.repo.location, &self.repo.objects, is_wanted)
    }

    /// The file's text in each commit that an unfinished merge, squash or cherry-pick brings in. The text is empty
    /// where that commit has no such file.
    pub fn merging(&self, path: &RepoPath) -> Result<Vec<Text>> {
        let RepoState { location, objects, .. } = &*self.repo;
        let read = |name| fs::read(location.git_dir.join(name)).unwrap_or_default();
        let notes = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "SQUASH_MSG"].map(read);
        let [merged, picked, squashed] = notes.each_ref().map(|it| String::from_utf8_lossy(it));
        let squashed = squashed.lines().find_map(|line| line.strip_prefix("commit "));
        // Unlike `MERGE_HEAD`, `CHERRY_PICK_HEAD` is a ref, so a reftable repository has no file for it.
        let picked = Reftable::of(&location.git_dir)
            .map_or(picked, |it| it.commit("CHERRY_PICK_HEAD").unwrap_or_default().into());
        let commits = merged.lines().chain(picked.lines()).chain(squashed).filter_map(Id::parse);
        commits.map(|it| Ok(objects.text_of(objects.blob(Some(it), path)?)?.unwrap_or_default())).collect()
    }
}

/// The other worktrees, and a gap for each that cannot be seen.
fn other_checkouts(location: &Location) -> (Vec<Checkout>, Vec<Gap>) {
    let (mut others, mut gaps) = (Vec::new(), Vec::new());
    for worktree in location.registered_worktrees() {
        match worktree {
            Ok(other) if other == *location => {}
            Ok(other) => others.push(Checkout::read(other)),
            Err(unseen) => {
                gaps.push(unseen.gap());
                others.extend(unseen.moved.map(Checkout::read));
            }
        }
    }
    (others, gaps)
}

/// When my trunk was last fetched. A fetch that failed, or that asked for another branch, does not count.
fn last_fetch<'a>(
    refs: &Refs,
    lane_set: &LaneSet,
    location: &Location,
    git_dirs: impl Iterator<Item = &'a PathBuf>,
) -> Option<Time> {
    if refs.fetched.is_empty() {
        return None;
    }
    let (trunk, common_dir) = (&lane_set.me.trunk, &location.common_dir);
    let fetched_name = lane_set.trunk_names.get(trunk).filter(|&name| name != trunk);
    let mention = fetched_name.map_or("\t".to_owned(), |name| format!("\tbranch '{name}' of "));
    // Each worktree has a `FETCH_HEAD` of its own.
    let files = git_dirs.map(|git_dir| git_dir.join("FETCH_HEAD")).chain([common_dir.join("FETCH_HEAD")]);
    let mut fetches: Vec<_> = files.filter_map(|file| Some((modified(&file)?, file))).collect();
    fetches.sort();
    let fetch =
        fetches.into_iter().rfind(|(_, file)| fs::read(file).is_ok_and(|it| it.contains_str(&mention)));
    // `git clone` writes no `FETCH_HEAD`. It writes a reflog, or with `--single-branch` only `packed-refs`.
    let logs = refs.fetched.keys().map(|remote| format!("{remote}/HEAD")).chain([trunk.clone()]);
    let logged = || {
        logs.filter_map(|name| Reflog::of(location, Some(&format!("refs/remotes/{name}"))).last_moved()).max()
    };
    let packed = || modified(&common_dir.join("packed-refs")).map(Time::from);
    fetch.map(|(time, _)| time.into()).or_else(logged).or_else(packed)
}
