//! Which branches are trunks.

use std::collections::BTreeMap;

use super::LaneSetBuilder;
use super::gaps::CloneShape;
use crate::lanes::git::head::Checkout;
use crate::lanes::git::objects::{Id, Objects};
use crate::lanes::git::reflog::Reflog;
use crate::lanes::git::refs::{Branch, Refs};
use crate::lanes::git::repo_state::RepoState;
use crate::lanes::history::fork_point::{ForkInfo, LandsOn};
use crate::model::{Error, ErrorCode, Result, Settings, limits};

/// If `develop` exists and is not the default branch, it is a second trunk, for the lanes that fork from it.
const DEVELOP: &str = "develop";
/// The index of `develop` among the trunks, if it is one.
pub(crate) const DEVELOP_PLACE: usize = 1;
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

/// Which trunk a lane lands on, when `develop` may contain its fork from the default trunk too.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Belongs {
    AsFound,
    ToDevelop,
    ToEither,
}

impl LaneSetBuilder<'_> {
    /// Chooses between the default trunk and `develop`. Once a release is merged, both contain a feature's fork. Then
    /// the reflog decides, else the trunk on which the fork was committed, else the branch's upstream.
    pub(super) fn belongs(&self, branch: &str, on_default: &ForkInfo) -> Result<Belongs> {
        let objects = &self.repo.objects;
        let ([default, develop, ..], LandsOn::Trunk(0, _), Some(fork)) =
            (self.trunks, on_default.lands_on, on_default.fork())
        else {
            return Ok(Belongs::AsFound);
        };
        if develop.name != DEVELOP || self.fork_cache.of(objects, &[fork], Some(DEVELOP_PLACE))?.is_ahead {
            return Ok(Belongs::AsFound);
        }
        let told_by = |names: &[String]| {
            let is_named = |trunk: &Branch| {
                names.iter().any(|name| name.rsplit('/').next() == trunk.name.rsplit('/').next())
            };
            match (is_named(default), is_named(develop)) {
                (true, false) => Some(Belongs::AsFound),
                (false, true) => Some(Belongs::ToDevelop),
                _ => None,
            }
        };
        Ok(match told_by(&self.origins_of(branch)) {
            Some(belongs) => belongs,
            None if !is_first_parent(objects, default.tip, fork)? => Belongs::ToDevelop,
            None if !is_first_parent(objects, develop.tip, fork)? => Belongs::AsFound,
            None => told_by(self.upstream_of(branch).as_slice()).unwrap_or(Belongs::ToEither),
        })
    }

    /// The branches that `branch` may have been created from, then those that they were created from, up to a trunk.
    fn origins_of(&self, branch: &str) -> Vec<String> {
        let (mut origins, mut pending) = (Vec::new(), vec![branch.to_owned()]);
        while let Some(name) = pending.pop() {
            for start in Reflog::start_points(&self.repo.location, &name) {
                if !origins.contains(&start) {
                    pending.extend(self.trunks.iter().all(|it| it.name != start).then(|| start.clone()));
                    origins.push(start);
                }
            }
        }
        origins
    }

    fn upstream_of(&self, branch: &str) -> Option<String> {
        let key = format!("branch.{branch}.merge");
        self.repo.objects.with_git(|git| git.config_snapshot().string(key.as_str()).map(|it| it.to_string()))
    }
}

/// Whether `commit` was made on the branch at `tip`, and not merged into it.
fn is_first_parent(objects: &Objects, tip: Id, commit: Id) -> Result<bool> {
    let (at, mut next) = (objects.commit(commit)?.info.at, Some(objects.commit(tip)?));
    while let Some(current) = next.filter(|it| it.info.at + limits::CLOCK_SLACK >= at) {
        if current.id == commit {
            return Ok(true);
        }
        next = objects.parents(&current)?.into_iter().next();
    }
    Ok(false)
}
