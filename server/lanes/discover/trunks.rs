//! Which branches are trunks.

use std::collections::BTreeMap;

use super::gaps::CloneShape;
use crate::lanes::git::head::Checkout;
use crate::lanes::git::objects::Objects;
use crate::lanes::git::reflog::Reflog;
use crate::lanes::git::refs::{Branch, Refs};
use crate::lanes::git::repo_state::RepoState;
use crate::model::{Error, ErrorCode, Result, Settings};

/// If `develop` exists and is not the default branch, it is a second trunk, for the lanes that fork from it.
pub(super) const DEVELOP: &str = "develop";
/// The index of `develop` among the trunks, if it is one.
pub(crate) const DEVELOP_INDEX: usize = 1;
const USUAL_TRUNKS: [&str; 4] = ["main", "master", "trunk", DEVELOP];

#[derive(Default)]
pub(crate) struct Trunks {
    /// The default trunk, then `develop` and the release branches.
    pub branches: Vec<Branch>,
    /// The first trunk is only a guess, because this clone has not fetched the default branch.
    pub lacks_default: bool,
}

impl Refs {
    pub fn trunks(&self, repo: &RepoState, shape: &CloneShape) -> Result<Trunks> {
        let RepoState { objects, settings, location, .. } = repo;
        let anywhere =
            |name: &str| self.on_a_remote(objects, |_| vec![name]).or_else(|| self.branch(None, name));
        let known = match &settings.trunk {
            Some(name) => {
                let spelt_out =
                    || name.split_once('/').and_then(|(remote, name)| self.branch(Some(remote), name));
                Some(anywhere(name).or_else(spelt_out).ok_or_else(|| no_such_trunk(name, shape))?)
            }
            None => {
                let names = |remote: &str| {
                    self.defaults.get(remote).map(String::as_str).into_iter().chain(USUAL_TRUNKS).collect()
                };
                let local = || USUAL_TRUNKS.into_iter().find_map(|name| self.branch(None, name));
                self.on_a_remote(objects, names).or_else(local)
            }
        };
        let is_known = known.is_some();
        let Some(default) = known.or_else(|| anywhere(&Checkout::head_branch(&location.common_dir)?)) else {
            return Ok(Trunks::default());
        };
        // The first worktree's branch is a fair guess at the trunk only if the repository was started here, not cloned.
        let lacks_default = !is_known
            && (shape.is_shallow || !self.fetched.is_empty())
            && !settings.release_branches.matches(&default.name)
            && !Reflog::of(location, Some(&format!("refs/heads/{}", default.name))).starts_a_history();
        let fetched = default.remote.as_ref().and_then(|remote| self.fetched.get(remote));
        let mut names: Vec<_> =
            self.local.keys().chain(fetched.into_iter().flat_map(BTreeMap::keys)).collect();
        names.retain(|&name| {
            *name != default.name && (name == DEVELOP || settings.release_branches.matches(name))
        });
        names.sort_by_key(|&name| (name != DEVELOP, name));
        names.dedup();
        let others = names.iter().filter_map(|name| {
            self.branch(default.remote.as_deref(), name).or_else(|| self.branch(None, name))
        });
        Ok(Trunks { branches: [default.clone()].into_iter().chain(others).collect(), lacks_default })
    }

    /// Finds the first of `names` on a remote. In a forked repository `origin` lags behind `upstream`, so if both have
    /// the branch, the one with the newer commit is taken.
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

fn no_such_trunk(name: &str, shape: &CloneShape) -> Error {
    let fetch = shape.fetch_command().map(|command| format!("; if the remote has it, run `{command}`"));
    let cause = format!("there is no such branch{}", fetch.unwrap_or_default());
    Error::new(
        ErrorCode::BadSettings,
        format!("could not use `{name}` as the trunk, as {} asks: {cause}", Settings::FILE),
    )
}
