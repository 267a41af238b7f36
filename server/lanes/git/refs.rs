//! The repository's branches, and which of them are trunks.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use gix::bstr::ByteSlice;
use gix::refs::Target;
use serde::{Deserialize, Serialize};

use super::objects::{Id, Objects};
use crate::lanes::cache::disk::fingerprint;
use crate::model::{ErrorCode, OrError, Result, Settings};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Refs {
    pub local: BTreeMap<String, Id>,
    /// By remote, then by branch.
    pub fetched: BTreeMap<String, BTreeMap<String, Id>>,
    /// Each remote's default branch.
    defaults: BTreeMap<String, String>,
    pub unreadable: Vec<String>,
    /// Git replaces a ref by renaming a file, so any change shows in the time of one of these.
    pub folders: Vec<PathBuf>,
    /// `None` if something changed so lately that a further change might leave the same times.
    stamp: Option<u128>,
    /// The same for the same branches at the same commits.
    pub key: u128,
}

#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub remote: Option<String>,
    pub name: String,
    pub tip: Id,
}

impl Refs {
    pub fn read(git: &gix::Repository, common_dir: &Path) -> Result<Self> {
        let folders = ref_folders(common_dir);
        let mut refs = Self { stamp: stamp(common_dir, &folders), folders, ..Self::default() };
        let remotes: Vec<_> = git.remote_names().iter().map(|name| format!("{name}/")).collect();
        let all = git.refs.iter().or_error(ErrorCode::Git, "read the branches")?;
        for prefix in ["refs/heads/", "refs/remotes/"] {
            let folder = prefix.try_into().or_error(ErrorCode::Git, "read the branches")?;
            for found in all.prefixed(folder).or_error(ErrorCode::Git, "read the branches")? {
                match found {
                    Ok(found) => refs.add(&found.name.as_bstr().to_str_lossy(), &found.target, &remotes),
                    Err(error) => refs.unreadable.push(error.to_string()),
                }
            }
        }
        refs.key = fingerprint(&(&refs.local, &refs.fetched, &refs.defaults, &refs.unreadable));
        Ok(refs)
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

    /// The default trunk, then the release branches. `first_branch` is that of the first worktree.
    pub fn trunks(
        &self,
        objects: &Objects,
        settings: &Settings,
        first_branch: Option<&str>,
    ) -> Result<Vec<Branch>> {
        let default = match &settings.trunk {
            Some(name) => {
                let spelt_out =
                    || name.split_once('/').and_then(|(remote, name)| self.branch(Some(remote), name));
                let found = self
                    .on_a_remote(objects, |_| vec![name])
                    .or_else(|| self.branch(None, name))
                    .or_else(spelt_out);
                let missing = format_args!("use `{name}` as the trunk, as {} asks", Settings::FILE);
                Some(found.ok_or("there is no such branch").or_error(ErrorCode::BadSettings, missing)?)
            }
            None => {
                let usual = ["main", "master", "trunk", "develop"];
                let names = |remote: &str| {
                    self.defaults.get(remote).map(String::as_str).into_iter().chain(usual).collect()
                };
                let local = || usual.into_iter().chain(first_branch).find_map(|name| self.branch(None, name));
                self.on_a_remote(objects, names).or_else(local)
            }
        };
        let Some(default) = default else { return Ok(Vec::new()) };
        let fetched = default.remote.as_ref().and_then(|remote| self.fetched.get(remote));
        let mut names: Vec<_> =
            self.local.keys().chain(fetched.into_iter().flat_map(BTreeMap::keys)).collect();
        names.retain(|&name| *name != default.name && settings.release_branches.matches(name));
        names.sort();
        names.dedup();
        let releases = names.iter().filter_map(|name| {
            self.branch(default.remote.as_deref(), name).or_else(|| self.branch(None, name))
        });
        Ok([default.clone()].into_iter().chain(releases).collect())
    }

    /// In a fork, `origin` trails `upstream`; of those two the one that moved last is where work lands.
    fn on_a_remote<'a>(&self, objects: &Objects, names: impl Fn(&str) -> Vec<&'a str>) -> Option<Branch> {
        let on = |remote: &str| names(remote).into_iter().find_map(|name| self.branch(Some(remote), name));
        let moved_at = |branch: &Branch| objects.commit(branch.tip).ok().map(|commit| commit.info.at);
        match (on("origin"), on("upstream")) {
            (Some(origin), Some(upstream)) if moved_at(&origin) > moved_at(&upstream) => Some(origin),
            (origin, upstream) => {
                upstream.or(origin).or_else(|| self.fetched.keys().find_map(|remote| on(remote)))
            }
        }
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

pub(crate) fn ref_folders(common_dir: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    let mut pending = vec![common_dir.join("refs").join("heads"), common_dir.join("refs").join("remotes")];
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
