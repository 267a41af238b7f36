//! Turns what teammates have published into lanes.

use std::collections::HashMap;
use std::sync::Arc;

use super::LaneSetBuilder;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::git::objects::Id;
use crate::lanes::git::refs::Branch;
use crate::lanes::history::fork_point::LandsOn;
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::published::teammate::Teammate;
use crate::model::ledger::{Published, PublishedFile};
use crate::model::{Error, Gap, Result, Time};

/// What a team server has told this clone. It is empty for a clone that has joined no team.
#[derive(Default)]
pub struct Team {
    /// The name that the team knows this clone's user by.
    pub me: Option<String>,
    pub lanes: Vec<Arc<Published>>,
    /// Why some lanes may be missing.
    pub failure: Option<Error>,
}

/// Maps a person's git `user.name` to their name on the team, so that their commits and locks show one name.
pub(crate) struct MemberNames(HashMap<String, Option<String>>);

impl MemberNames {
    pub(super) fn of_team(team: &Team, my_user: &str) -> Self {
        let others = team.lanes.iter().map(|lane| (&*lane.work.user, &lane.head.owner));
        let mut names = HashMap::new();
        for (user, member) in others.chain(team.me.iter().map(|me| (my_user, me))) {
            // A name that several members commit under, such as `root`, is mapped to none of them.
            let known = names.entry(user.to_owned()).or_insert_with(|| Some(member.clone()));
            known.take_if(|known| known != member);
        }
        Self(names)
    }

    pub fn of<'a>(&'a self, user: &'a str) -> &'a str {
        self.0.get(user).and_then(Option::as_deref).unwrap_or(user)
    }

    pub(super) fn rename_owner(&self, lane: &mut Arc<Lane>) {
        if lane.teammate.is_none() && self.of(&lane.owner) != lane.owner {
            Arc::make_mut(lane).owner = self.of(&lane.owner).to_owned();
        }
    }
}

impl Lane {
    /// The trunk on which this lane's work has landed. That is the lane itself for a trunk, and its trunk for a
    /// teammate's work that has landed but is not fetched yet. Otherwise `None`.
    pub fn landed_on(&self) -> Option<&str> {
        let has_landed = self.teammate.as_ref().is_some_and(|it| it.published.work.landed_in.is_some());
        if self.kind == LaneKind::Trunk { Some(&self.name) } else { has_landed.then_some(&self.trunk) }
    }
}

impl LaneSetBuilder<'_> {
    /// A teammate's lane takes the place of the branch that they pushed from it.
    pub(crate) fn add_teammates(&self, lanes: &mut Vec<Arc<Lane>>, gaps: &mut Vec<Gap>) {
        // One branch can be published as several lanes, and the first to be named gets the plain name. So open work is
        // sorted first, then landed work.
        let mut all: Vec<_> = self.team.lanes.iter().collect();
        all.sort_by_key(|published| (published.work.files.is_empty(), published.work.landed_in.is_some()));
        for published in all.into_iter().filter(|published| !self.has_fetched_landing(published)) {
            let name = published.name_among(|name| lanes.iter().any(|lane| lane.name == name));
            let work = &published.work;
            // If the lane lists the files that it left out, each gets its own gap when it is checked. Without that
            // list, any file may be affected.
            let may_hide_any_file = work.omits_edits && work.omitted_paths.is_empty();
            gaps.extend(work.omissions().map(|message| Gap::new(&name, message, may_hide_any_file)));
            match self.teammate_lane(name.clone(), published, lanes) {
                Ok(Some(lane)) => lanes.push(lane.into()),
                Ok(None) => {
                    let message = format!("it lands on {}, which this clone has not fetched", work.trunk);
                    gaps.push(Gap::new(&name, message, false));
                }
                Err(error) => {
                    let gap = |file: &PublishedFile| Gap::new(&name, &error, true).in_file(file.origin());
                    gaps.extend(work.files.iter().map(gap));
                }
            }
        }
    }

    /// Whether this is work that has landed, and a trunk here has it already.
    fn has_fetched_landing(&self, published: &Published) -> bool {
        let commit = published.work.landed_in.as_deref().and_then(Id::parse);
        commit.is_some_and(|commit| {
            self.lane(String::new(), &published.work.trunk, &[commit]).is_ok_and(|lane| {
                !lane.fork_info.is_ahead && matches!(lane.fork_info.lands_on, LandsOn::Trunk(..))
            })
        })
    }

    fn teammate_lane(
        &self,
        name: String,
        published: &Arc<Published>,
        lanes: &mut Vec<Arc<Lane>>,
    ) -> Result<Option<Lane>> {
        let Published { head, work } = &**published;
        work.check()?;
        // If this clone lacks their trunk, its default trunk is used, unless either is a release branch. A
        // single-branch clone takes its only branch for the trunk, so the two names can differ.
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
            // The pushed branch stays a lane where the published lane does not cover it: if it is their trunk, or if
            // the published lane holds only landed work.
            let is_namesake = (named.is_some() || work.name != work.trunk)
                && work.landed_in.is_none()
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
        let lacks = |path| self.repo.objects.blob(Some(trunk.tip), path).is_ok_and(|blob| blob.is_none());
        let renamed = work.files.iter().filter(|file| known.is_none() && lacks(file.origin()));
        let renamed_bases = renamed.filter_map(|file| Id::parse(file.own.base.as_deref()?)).collect();
        let is_fetched = known == Some(0) && !work.pushed.is_empty();
        let changed_at = work.files.iter().map(|file| file.changed_at).max().unwrap_or(head.confirmed);
        Ok(Some(Lane {
            kind: LaneKind::Teammate,
            key: fingerprint(&(&head.owner, &head.worktree)),
            owner: head.owner.clone(),
            subject: work.subject.clone(),
            moved_at: changed_at.min(Time::now()),
            needs_fetch: trunk.remote.clone().filter(|_| work.landed_in.is_some()),
            bot: self.is_bot(&head.owner, &work.name),
            branch: upstream.as_ref().map(Branch::full_name),
            teammate: Some(
                Teammate {
                    published: published.clone(),
                    is_fetched,
                    later_pushes,
                    upstream: upstream.map(|it| it.tip),
                    files,
                    renamed_bases,
                    omitted: work.omitted_paths.iter().cloned().collect(),
                }
                .into(),
            ),
            ..self.lane(name, &trunk.name, &[known.map_or(trunk.tip, |index| commits[index])])?
        }))
    }
}
