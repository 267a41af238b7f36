//! The repository's branches and pull requests.

pub mod fetch_state;
pub mod lookup;
pub mod reftable;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use gix::bstr::ByteSlice;
use gix::refs::Target;
use serde::{Deserialize, Serialize};

use self::fetch_state::FetchState;
use self::reftable::Reftable;
use super::location::Location;
use super::objects::Id;
use crate::lanes::cache::disk::fingerprint;
use crate::model::forge::{FetchRecord, Forge};
use crate::model::{ErrorCode, OrError, Result};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Refs {
    pub local: BTreeMap<String, Id>,
    /// By remote, then by branch.
    pub fetched: BTreeMap<String, BTreeMap<String, Id>>,
    /// Each remote's default branch.
    pub defaults: BTreeMap<String, String>,
    /// The head of each request that has been fetched, whether or not it is open.
    pub requests: BTreeMap<(Forge, u64), Id>,
    pub fetch_record: FetchRecord,
    /// The branches in `fetched`, named like `origin/fix`, for which `elbow fetch` is more up to date than the user's
    /// refs.
    pub only_fetched_by_elbow: BTreeSet<String>,
    pub unreadable: Vec<String>,
    /// Git updates a ref by renaming a file, so any change to a ref changes the modification time of one of these
    /// folders.
    pub folders: Vec<PathBuf>,
    /// A fingerprint of the modification times of `folders` and `packed-refs`. `None` if one is so recent that a
    /// further change might leave it the same.
    stamp: Option<u128>,
    /// A fingerprint of the branches and requests, and of the commits that they point to.
    pub key: u128,
}

#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub remote: Option<String>,
    pub name: String,
    pub tip: Id,
}

impl Refs {
    pub fn read(git: &gix::Repository, location: &Location) -> Result<Self> {
        let (common_dir, state) = (&location.common_dir, FetchState::of(location));
        let mut folders = ref_folders(location);
        folders
            .extend(folders_under(Forge::ALL.map(|forge| common_dir.join("refs").join(forge.ref_folder()))));
        let mut refs = Self { stamp: stamp(common_dir, &folders), folders, ..Self::default() };
        refs.fetch_record = state.read();
        let remotes: Vec<_> = git.remote_names().iter().map(|name| format!("{name}/")).collect();
        refs.fetch_record.remotes.retain(|name, _| remotes.contains(&format!("{name}/")));
        let mut prefixes = vec!["refs/heads/", "refs/remotes/", "refs/pull/", "refs/merge-requests/"];
        if refs.fetch_record.remotes.contains_key(&refs.fetch_record.requests.remote) {
            prefixes.extend(["refs/elbow/pull/", "refs/elbow/merge-requests/"]);
        } else {
            refs.fetch_record.requests = Default::default();
        }
        if refs.fetch_record.remotes.values().any(|remote| !remote.outdated.is_empty()) {
            prefixes.push("refs/elbow/remotes/");
        }
        let all = match Reftable::of(common_dir) {
            Some(reftable) => reftable.refs(&prefixes)?,
            None => read_files(git, &prefixes, &mut refs.unreadable)?,
        };
        let mut own = BTreeMap::new();
        for (name, target) in &all {
            match (name.strip_prefix("refs/elbow/remotes/"), Forge::request_of_ref(name), target) {
                (Some(name), _, Target::Object(tip)) => drop(own.insert(name, Id::from(*tip))),
                // Elbow's copy of a request's head prevails over the user's.
                (_, Some(request), Target::Object(tip)) if name.starts_with("refs/elbow/") => {
                    refs.requests.insert(request, (*tip).into());
                }
                (_, Some(request), Target::Object(tip)) => {
                    refs.requests.entry(request).or_insert((*tip).into());
                }
                _ => refs.add(name, target, &remotes),
            }
        }
        refs.prefer_own(&own);
        let branches = (&refs.local, &refs.fetched, &refs.defaults, &refs.only_fetched_by_elbow);
        let list = &refs.fetch_record.requests;
        let requests = (&refs.requests, &list.open, &list.covered, &list.closed_tips);
        refs.key = fingerprint(&(branches, requests, &refs.unreadable));
        Ok(refs)
    }

    /// Uses the copy of each remote branch that `elbow fetch` brought, and drops a branch that it found deleted. If the
    /// user's own ref has moved since that fetch, the user's ref is kept.
    fn prefer_own(&mut self, own: &BTreeMap<&str, Id>) {
        for (remote, record) in &self.fetch_record.remotes {
            for (name, users_tip) in &record.outdated {
                let (branches, short_name) =
                    (self.fetched.entry(remote.clone()).or_default(), format!("{remote}/{name}"));
                if branches.get(name).copied() == users_tip.as_deref().and_then(Id::parse) {
                    match own.get(&*short_name) {
                        Some(&tip) => branches.insert(name.clone(), tip),
                        None => branches.remove(name),
                    };
                    self.only_fetched_by_elbow.insert(short_name);
                }
            }
        }
    }

    fn add(&mut self, full_name: &str, target: &Target, remotes: &[String]) {
        if let (Some(name), Target::Object(tip)) = (full_name.strip_prefix("refs/heads/"), target) {
            self.local.insert(name.into(), (*tip).into());
        }
        let Some(name) = full_name.strip_prefix("refs/remotes/") else { return };
        let configured =
            remotes.iter().rfind(|remote| name.starts_with(*remote)).map(|remote| remote.len() - 1);
        let Some(slash) = configured.or_else(|| name.find('/')) else { return };
        let (remote, name) = (&name[..slash], &name[slash + 1..]);
        // GitHub's runner keeps its merge of a request here. That is nobody's branch.
        if configured.is_none() && remote == "pull" && name.ends_with("/merge") {
            return;
        }
        match target {
            Target::Object(tip) if name != "HEAD" => {
                self.fetched.entry(remote.into()).or_default().insert(name.into(), (*tip).into());
            }
            Target::Symbolic(default) if name == "HEAD" => {
                if let Some(default) =
                    default.as_bstr().to_str_lossy().strip_prefix(&format!("refs/remotes/{remote}/"))
                {
                    self.defaults.insert(remote.into(), default.into());
                }
            }
            _ => {}
        }
    }

    pub fn are_current(&self, common_dir: &Path) -> bool {
        self.stamp.is_some() && self.stamp == stamp(common_dir, &self.folders)
    }

    pub fn branch(&self, remote: Option<&str>, name: &str) -> Option<Branch> {
        let branches = remote.map_or(Some(&self.local), |remote| self.fetched.get(remote))?;
        Some(Branch { remote: remote.map(Into::into), name: name.into(), tip: *branches.get(name)? })
    }
}

impl Branch {
    /// `fix/leak` or `origin/fix/leak`.
    pub fn short_name(&self) -> String {
        self.remote.as_ref().map_or_else(|| self.name.clone(), |remote| format!("{remote}/{}", self.name))
    }

    pub fn full_name(&self) -> String {
        format!("refs/{}/{}", if self.remote.is_some() { "remotes" } else { "heads" }, self.short_name())
    }
}

fn read_files(
    git: &gix::Repository,
    prefixes: &[&str],
    unreadable: &mut Vec<String>,
) -> Result<Vec<(String, Target)>> {
    let (all, mut refs) = (git.refs.iter().or_error(ErrorCode::Git, "read the branches")?, Vec::new());
    for &prefix in prefixes {
        let folder = prefix.try_into().or_error(ErrorCode::Git, "read the branches")?;
        for found in all.prefixed(folder).or_error(ErrorCode::Git, "read the branches")? {
            match found {
                Ok(found) => refs.push((found.name.as_bstr().to_str_lossy().into_owned(), found.target)),
                Err(error) => unreadable.push(error.to_string()),
            }
        }
    }
    Ok(refs)
}

/// The folders in which a change to a branch, or a fetch by Elbow, shows.
pub(crate) fn ref_folders(location: &Location) -> Vec<PathBuf> {
    let (common_dir, refs) = (&location.common_dir, location.common_dir.join("refs"));
    let fetch_state = FetchState::of(location).folder().to_owned();
    folders_under([refs.join("heads"), refs.join("remotes"), Reftable::folder(common_dir), fetch_state])
}

fn folders_under(roots: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let (mut folders, mut pending) = (Vec::new(), Vec::from_iter(roots));
    while let Some(folder) = pending.pop() {
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        pending.extend(
            entries
                .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                .map(|entry| entry.path()),
        );
        folders.push(folder);
    }
    folders
}

fn stamp(common_dir: &Path, folders: &[PathBuf]) -> Option<u128> {
    let packed = common_dir.join("packed-refs");
    let times: Vec<_> = folders.iter().chain([&packed]).map(|path| modified(path)).collect();
    let is_settled = |time: &SystemTime| {
        // File systems keep time in ticks of a few milliseconds, or else in whole seconds.
        let is_fine = time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() > 0);
        time.elapsed().is_ok_and(|age| age > Duration::from_millis(if is_fine { 50 } else { 2_500 }))
    };
    times.iter().flatten().all(is_settled).then(|| fingerprint(&(common_dir.as_os_str(), times)))
}

pub(crate) fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}
