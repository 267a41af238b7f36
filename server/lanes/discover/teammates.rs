//! Turns what teammates have published into lanes.

use std::collections::HashMap;
use std::sync::Arc;

use super::LaneSetBuilder;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::git::objects::Id;
use crate::lanes::git::refs::Branch;
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::published::teammate::Teammate;
use crate::model::ledger::Published;
use crate::model::{Gap, Result, Time};

impl LaneSetBuilder<'_> {
    /// A teammate's lane takes the place of the branch that they pushed from it.
    pub(crate) fn add_teammates(&self, lanes: &mut Vec<Arc<Lane>>, problems: &mut Vec<Gap>) {
        for published in self.teammates {
            let name = published.name_among(|name| lanes.iter().any(|lane| lane.name == name));
            let work = &published.work;
            problems.extend(work.omissions().map(|message| Gap::new(&name, message, work.omits_edits)));
            match self.teammate_lane(name.clone(), published, lanes) {
                Ok(Some(lane)) => lanes.push(lane.into()),
                Ok(None) => {
                    let message = format!("lands on {}, which this clone has not fetched", work.trunk);
                    problems.push(Gap::new(&name, message, false));
                }
                Err(error) => problems.push(Gap::new(&name, error, true)),
            }
        }
    }

    fn teammate_lane(
        &self,
        name: String,
        published: &Arc<Published>,
        lanes: &mut Vec<Arc<Lane>>,
    ) -> Result<Option<Lane>> {
        let Published { head, work } = &**published;
        work.check()?;
        // A clone of a single branch takes that for its trunk, and the others call theirs otherwise.
        let is_release = |name: &str| self.repo.settings.release_branches.matches(name);
        let default =
            self.trunks.first().filter(|trunk| !is_release(&trunk.name) && !is_release(&work.trunk));
        let named = self.trunks.iter().find(|trunk| trunk.name == work.trunk);
        let Some(trunk) = named.or(default) else { return Ok(None) };
        let commits: Vec<_> = work.pushed.iter().chain([&work.fork]).filter_map(|id| Id::parse(id)).collect();
        let known = commits.iter().position(|&id| self.repo.objects.commit(id).is_ok());

        let namesakes: Vec<_> =
            self.refs.fetched.keys().map(|remote| format!("refs/remotes/{remote}/{}", work.name)).collect();
        let upstream = self.refs.fetched.keys().find_map(|remote| self.refs.branch(Some(remote), &work.name));
        let mut later_pushes = Vec::new();
        lanes.retain(|lane| {
            // What is on their trunk is not in what they publish.
            let is_namesake = (named.is_some() || work.name != work.trunk)
                && lane.branch.as_ref().is_some_and(|branch| namesakes.contains(branch));
            let Some(tip) = lane.fork_info.tip().filter(|_| is_namesake && lane.kind == LaneKind::Branch)
            else {
                return true;
            };
            let is_theirs =
                commits.contains(&tip) || (lane.owner == work.user && lane.moved_at <= head.confirmed);
            later_pushes.extend((!is_theirs).then_some(tip));
            !is_theirs
        });

        let mut files = HashMap::new();
        for (index, file) in work.files.iter().enumerate() {
            files.extend([(file.origin().clone(), index), (file.path.clone(), index)]);
        }
        let is_fetched = known == Some(0) && !work.pushed.is_empty();
        let changed_at = work.files.iter().map(|file| file.changed_at).max().unwrap_or(head.confirmed);
        Ok(Some(Lane {
            kind: LaneKind::Teammate,
            key: fingerprint(&(&head.owner, &head.worktree)),
            owner: head.owner.clone(),
            subject: work.subject.clone(),
            moved_at: changed_at.min(Time::now()),
            bot: self.is_bot(&head.owner, &work.name),
            branch: upstream.as_ref().map(Branch::full_name),
            teammate: Some(
                Teammate {
                    published: published.clone(),
                    is_fetched,
                    later_pushes,
                    upstream: upstream.map(|it| it.tip),
                    files,
                }
                .into(),
            ),
            ..self.lane(name, &trunk.name, &[known.map_or(trunk.tip, |index| commits[index])])?
        }))
    }
}
