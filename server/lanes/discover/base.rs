//! Compares one lane with a base that the caller names, as in CI.

use super::LaneSetBuilder;
use super::trunks::Trunks;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::git::head::Checkout;
use crate::lanes::git::objects::Id;
use crate::lanes::git::refs::{Branch, Refs};
use crate::lanes::git::repo_state::RepoState;
use crate::lanes::history::fork_point::LandsOn;
use crate::lanes::lane::Lane;
use crate::model::{Error, ErrorCode, Result, words};

/// `base` and `lane` each name a branch, a pull request's lane such as `pull/12`, or any revision.
#[derive(Clone, Debug)]
pub struct AgainstBase {
    pub base: String,
    /// With `None`, the lane is what is checked out.
    pub lane: Option<String>,
}

impl Refs {
    /// The branch with this name. For any other revision, such as a tag, it gives a made-up branch at that commit.
    pub fn resolve(&self, repo: &RepoState, name: &str) -> Result<Branch> {
        let short = name.strip_prefix("refs/heads/").or(name.strip_prefix("refs/remotes/")).unwrap_or(name);
        let fetched = || short.split_once('/').and_then(|(remote, name)| self.branch(Some(remote), name));
        let request = || {
            let (folder, number) = name.split_once('/')?;
            let mut requests = self.requests.iter();
            requests
                .find(|((forge, it), _)| forge.ref_folder() == folder && number.parse() == Ok(*it))
                .map(|it| *it.1)
        };
        let commit = || {
            let tip = request().or_else(|| repo.commit_named(name))?;
            Some(Branch { remote: None, name: name.to_owned(), tip })
        };
        let found = self.branch(None, short).or_else(fetched).or_else(commit);
        // A CI job's clone has no local branches.
        found.or_else(|| self.branch(Some("origin"), short)).ok_or_else(|| {
            let hint =
                "`git fetch origin '+refs/heads/*:refs/remotes/origin/*'` brings every branch".to_owned();
            let message = format!("this clone has no branch or commit {}", words::quoted(name));
            Error::new(ErrorCode::NotFound, message).hint(hint)
        })
    }

    /// The base, then those of the `usual` trunks that other lanes may be landing on instead.
    pub fn trunks_from(&self, repo: &RepoState, base: &str, usual: Trunks) -> Result<Trunks> {
        let base = self.resolve(repo, base)?;
        let is_branch = self.branch(base.remote.as_deref(), &base.name).is_some();
        // The base replaces the default trunk if it is only a commit, or if that trunk was only a guess.
        let others = usual.branches.into_iter().skip(usize::from(!is_branch || usual.lacks_default));
        let others: Vec<_> = others.filter(|trunk| trunk.name != base.name).collect();
        Ok(Trunks { branches: [base].into_iter().chain(others).collect(), lacks_default: false })
    }
}

impl LaneSetBuilder<'_> {
    /// My lane, with the named base as its trunk, even if it forked from another trunk.
    pub(super) fn lane_against_base(&self, against: &AgainstBase, mine: &Checkout) -> Result<Lane> {
        let (objects, base) = (&self.repo.objects, &self.trunks[0]);
        let branch = match (&against.lane, self.merged_head(mine)?) {
            (Some(name), _) => self.refs.resolve(self.repo, name)?,
            (None, Some(tip)) => Branch { remote: None, name: "HEAD^2".to_owned(), tip },
            (None, None) if mine.location.is_bare_clone() => self.refs.resolve(self.repo, "HEAD")?,
            (None, None) => {
                let lane = self.worktree_lane(mine, true)?;
                let fork_info =
                    self.fork_cache.of(objects, &Vec::from_iter(lane.fork_info.tip()), Some(0))?;
                return Ok(Lane { trunk: base.short_name(), fork_info, ..lane });
            }
        };
        let lane = self.lane(branch.short_name(), &base.name, &[branch.tip])?;
        let key = fingerprint(&("against a base", lane.fork_info.key()));
        Ok(Lane { key, branch: Some(branch.full_name()), has_drafts: false, ..lane })
    }

    /// If `HEAD` is a forge's merge of a pull request into the base, this gives the request's head, `HEAD^2`. CI checks
    /// out such a merge, and in it the request's changes cannot be told from the base's.
    fn merged_head(&self, mine: &Checkout) -> Result<Option<Id>> {
        let objects = &self.repo.objects;
        let Some(head) = mine.detached_at.filter(|_| mine.operation.is_none()) else { return Ok(None) };
        let [first, second] = objects.commit(head)?.parents[..] else { return Ok(None) };
        let is_in_base = |commit| {
            let fork_info = self.fork_cache.of(objects, &[commit], Some(0));
            fork_info.is_ok_and(|it| !it.is_ahead && matches!(it.lands_on, LandsOn::Trunk(..)))
        };
        if !is_in_base(first) || is_in_base(second) {
            return Ok(None);
        }
        let hint = self.shape.fetch_command().map(|fetch| format!("run `{fetch}`"));
        let message = "this shallow clone has the merge of the request, but not the request's own commits";
        objects.commit(second).map_err(|error| Error { message: message.into(), hint, ..error })?;
        Ok(Some(second))
    }
}
