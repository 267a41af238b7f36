//! The names that the trunk has given one file, under which lanes with other forks know it.

use std::sync::Arc;

use crate::lanes::compare::rebase::FileComparer;
use crate::lanes::git::objects::Id;
use crate::lanes::git::renames::old_name;
use crate::lanes::history::fork_point::{ForkInfo, LandsOn};
use crate::lanes::lane::Lane;
use crate::model::{RepoPath, Result};

impl FileComparer<'_> {
    /// The file's name at the other lane's fork. It differs from mine if the trunk renamed the file between our forks.
    pub fn name_at_fork_of(&self, other: &Lane) -> Result<RepoPath> {
        let fork = other.fork_info.base;
        if self.mine.file_history.fork.is_some()
            && fork != self.lane.fork_info.base
            && self.first_at(fork, [&self.origin])?.is_none()
            && let Some(name) = self.first_at(fork, &self.trunk_names()?)?
        {
            return Ok(name.clone());
        }
        Ok(self.origin.clone())
    }

    /// Every name under which another lane may have worked on the file.
    pub fn known_names(&self) -> Result<Vec<RepoPath>> {
        let own = [self.origin.clone(), self.mine.path.clone()];
        Ok(own.into_iter().chain(self.trunk_names()?).collect())
    }

    /// The other names that the file has at the trunk's tip and at the other lanes' forks.
    fn trunk_names(&self) -> Result<Vec<RepoPath>> {
        let (repo, fork_info) = (&self.snapshot.repo, &self.lane.fork_info);
        let find = || {
            if self.mine.file_history.fork.is_none() {
                return Ok(Vec::new());
            }
            let forks = self.snapshot.lane_set.forks.iter().filter(|it| it.lands_on == fork_info.lands_on);
            // Forks made in the same second are in no known order. So after a fork that has the file, the search goes
            // on to the end of that second.
            let (mut earlier, mut had_since) = (Vec::new(), None);
            for other in forks.clone().filter(|other| other.forked_at <= fork_info.forked_at) {
                if had_since.is_some_and(|since| since < other.forked_at) {
                    break;
                }
                match repo.objects.blob(other.base, &self.origin)? {
                    Some(_) => had_since = Some(other.forked_at),
                    None => earlier.push(other),
                }
            }
            let mut names = Vec::from_iter(self.newer_name()?);
            if !names.is_empty() {
                let later = forks.filter(|other| other.forked_at >= fork_info.forked_at);
                self.add_names_at(later, &mut names, |fork| {
                    Ok(repo.renames(fork_info.base, fork)?.get(&self.origin).cloned())
                })?;
            }
            self.add_names_at(earlier.into_iter().rev(), &mut names, |fork| {
                Ok(old_name(&*repo.renames(fork, fork_info.base)?, &self.origin).cloned())
            })?;
            Ok(names)
        };
        self.trunk_names.get_or_init(find).clone()
    }

    /// Adds the file's name at each of `forks`, which lead away from mine. The slow `follow` is called only at a fork
    /// that has none of the names so far, and not beyond the second in which the file is lost.
    fn add_names_at<'f>(
        &self,
        forks: impl Iterator<Item = &'f Arc<ForkInfo>>,
        names: &mut Vec<RepoPath>,
        follow: impl Fn(Option<Id>) -> Result<Option<RepoPath>>,
    ) -> Result<()> {
        let mut lost_at = None;
        for fork in forks {
            if lost_at.is_some_and(|time| time != fork.forked_at) {
                break;
            }
            if self.first_at(fork.base, names.iter().chain([&self.origin]))?.is_none() {
                match follow(fork.base)? {
                    Some(name) => names.push(name),
                    None => lost_at = Some(fork.forked_at),
                }
            }
        }
        Ok(())
    }

    /// The first of `names` that is a file in `commit`.
    fn first_at<'n>(
        &self,
        commit: Option<Id>,
        names: impl IntoIterator<Item = &'n RepoPath>,
    ) -> Result<Option<&'n RepoPath>> {
        for name in names {
            if self.snapshot.repo.objects.blob(commit, name)?.is_some() {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    pub fn newer_name(&self) -> Result<Option<RepoPath>> {
        let (repo, fork_info) = (&self.snapshot.repo, &self.lane.fork_info);
        let find = || match fork_info.lands_on {
            LandsOn::Trunk(_, tip)
                if self.mine.file_history.fork.is_some()
                    && repo.objects.blob(Some(tip), &self.origin)?.is_none() =>
            {
                Ok(repo.renames(fork_info.base, Some(tip))?.get(&self.origin).cloned())
            }
            _ => Ok(None),
        };
        self.newer_name.get_or_init(find).clone()
    }
}
