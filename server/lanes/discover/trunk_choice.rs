//! Which trunk a lane lands on, when the default trunk is not the only one that contains its fork. That is usual
//! once `develop` or a release branch has been merged into the default trunk.

use super::LaneSetBuilder;
use super::trunks::DEVELOP;
use crate::lanes::git::reflog::Reflog;
use crate::lanes::history::fork_point::{ForkInfo, LandsOn, Reaches};
use crate::model::Result;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TrunkChoice {
    AsFound,
    /// The trunk with this index.
    Other(usize),
    DefaultOrDevelop,
}

impl LaneSetBuilder<'_> {
    /// The reflog decides, else the trunk on which the fork was committed, else the branch's upstream.
    pub(super) fn choose_trunk(&self, branch: &str, found: &ForkInfo) -> Result<TrunkChoice> {
        let (2.., LandsOn::Trunk(0, _), Some(fork)) = (self.trunks.len(), found.lands_on, found.fork())
        else {
            return Ok(TrunkChoice::AsFound);
        };
        let reaches = self.fork_cache.trunks_reaching(&self.repo.objects, fork)?;
        let others = || (1..reaches.len()).filter(|&index| reaches[index] != Reaches::No);
        let Some(first_other) = others().next() else { return Ok(TrunkChoice::AsFound) };
        let named_in = |names: &[String]| {
            let is_named = |&index: &usize| {
                names.iter().any(|name| name.rsplit('/').next() == self.trunks[index].name.rsplit('/').next())
            };
            match [0].into_iter().chain(others()).filter(is_named).collect::<Vec<_>>()[..] {
                [0] => Some(TrunkChoice::AsFound),
                [index] => Some(TrunkChoice::Other(index)),
                _ => None,
            }
        };
        let develop = Some(first_other).filter(|&index| self.trunks[index].name == DEVELOP);
        let committed_on = others().find(|&index| reaches[index] == Reaches::ByFirstParents);
        let by_upstream = || named_in(self.upstream_of(branch).as_slice());
        let choice = named_in(&self.origins_of(branch)).or_else(|| match (reaches[0], committed_on) {
            (Reaches::ByFirstParents, None) => None,
            (Reaches::ByFirstParents, Some(_)) if committed_on == develop => {
                by_upstream().or(Some(TrunkChoice::DefaultOrDevelop))
            }
            // Most such lanes were begun before the release branch was cut.
            (Reaches::ByFirstParents, Some(_)) => by_upstream(),
            _ => committed_on.or(develop).map(TrunkChoice::Other),
        });
        Ok(choice.unwrap_or(TrunkChoice::AsFound))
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
