//! The repository's branches.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use gix::bstr::ByteSlice;
use gix::refs::Target;
use serde::{Deserialize, Serialize};

use super::objects::Id;
use crate::lanes::cache::disk::fingerprint;
use crate::model::{ErrorCode, OrError, Result};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Refs {
    pub local: BTreeMap<String, Id>,
    /// By remote, then by branch.
    pub fetched: BTreeMap<String, BTreeMap<String, Id>>,
    /// Each remote's default branch.
    pub defaults: BTreeMap<String, String>,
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
