//! Which branches are trunks.

use std::collections::BTreeMap;

use crate::lanes::git::objects::Objects;
use crate::lanes::git::refs::{Branch, Refs};
use crate::model::{ErrorCode, OrError, Result, Settings};

impl Refs {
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
