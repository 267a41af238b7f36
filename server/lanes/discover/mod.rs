//! Turns worktrees and branches into lanes.

pub mod base;
pub mod gaps;
mod requests;
pub mod teammates;
mod trunk_choice;
pub mod trunks;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use self::base::AgainstBase;
use self::gaps::{CloneShape, operation_note};
use self::teammates::{MemberNames, Team};
use self::trunk_choice::TrunkChoice;
use self::trunks::DEVELOP_INDEX;
use crate::lanes::cache::disk::{Cache, Table, fingerprint};
use crate::lanes::git::head::{Checkout, Operation};
use crate::lanes::git::objects::Id;
use crate::lanes::git::refs::{Branch, Refs};
use crate::lanes::git::repo_state::RepoState;
use crate::lanes::history::fork_point::{ForkCache, ForkInfo, LandsOn};
use crate::lanes::history::stack_base::StackBase;
use crate::lanes::lane::{Lane, LaneKind};
use crate::lanes::parallel::par_map;
use crate::model::{Gap, RepoPath, Result, Time, limits};

/// The lanes at one state of the refs.
pub(crate) struct LaneSet {
    pub me: Arc<Lane>,
    pub lanes: Vec<Arc<Lane>>,
    pub gaps: Vec<Gap>,
    pub fork_cache: Arc<ForkCache>,
    /// One entry for each commit that a lane forks from, oldest first.
    pub forks: Vec<Arc<ForkInfo>>,
    /// Maps each trunk's lane name to its branch name, such as `origin/main` to `main`.
    pub trunk_names: HashMap<String, String>,
    /// How many branches, by name, are too old to be lanes.
    pub left_out_for_age: usize,
    pub member_names: MemberNames,
    stack_bases: OnceLock<Table<Option<StackBase>>>,
    paths: OnceLock<PathSets>,
    flagged_paths: OnceLock<PathSets>,
}

type PathSets = Table<Arc<BTreeSet<RepoPath>>>;

/// What a lane set is made from.
pub(super) struct LaneSetBuilder<'a> {
    pub repo: &'a RepoState,
    pub refs: &'a Refs,
    pub trunks: &'a [Branch],
    pub fork_cache: Arc<ForkCache>,
    pub with_branches: bool,
    pub shape: CloneShape,
    /// See [`trunks::Trunks`].
    pub lacks_default: bool,
    pub team: &'a Team,
    pub against: Option<&'a AgainstBase>,
    /// The index of my lane's trunk in `trunks`, once that is known.
    pub my_trunk: OnceLock<usize>,
}

/// Bots whose author name does not always end in `[bot]`.
const BOT_AUTHORS: [&str; 5] = ["dependabot", "renovate", "renovate bot", "github-actions", "snyk-bot"];
/// Prefixes of branch names that only bots use.
const BOT_BRANCHES: [&str; 6] = [
    "dependabot/",
    "renovate/",
    "pre-commit-ci-update-config",
    "release-please--",
    "snyk-fix-",
    "snyk-upgrade-",
];

impl LaneSet {
    pub fn stack_bases(&self, cache: &Cache) -> &Table<Option<StackBase>> {
        self.stack_bases.get_or_init(|| Table::load(cache, "stack-bases", self.fork_cache.epoch))
    }

    pub fn paths(&self, cache: &Cache) -> &PathSets {
        self.paths.get_or_init(|| Table::load(cache, "paths", self.fork_cache.epoch))
    }

    /// The paths that each worktree's index flags as `skip-worktree` or `assume-unchanged`, or as unmerged.
    pub fn flagged_paths(&self, cache: &Cache) -> &PathSets {
        self.flagged_paths.get_or_init(|| Table::load(cache, "flagged-paths", 0))
    }

    pub fn save(&self) {
        [&self.paths, &self.flagged_paths].into_iter().filter_map(OnceLock::get).for_each(Table::save);
        self.fork_cache.save();
        self.stack_bases.get().inspect(|stack_bases| stack_bases.save());
    }
}

impl LaneSetBuilder<'_> {
    pub fn lane_set(
        self,
        mine: &Checkout,
        others: &[Checkout],
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<LaneSet> {
        let me = Arc::new(match self.against {
            Some(against) => self.lane_against_base(against, mine)?,
            None => self.worktree_lane(mine, true)?,
        });
        let mut gaps: Vec<_> =
            self.refs.unreadable.iter().map(|error| Gap::new("refs", error, false)).collect();
        gaps.extend(self.missing_branches(&me));
        if let LandsOn::Trunk(place, _) = me.fork_info.lands_on {
            self.my_trunk.get_or_init(|| place);
        }
        let mut keep = |name: &str, lane: Result<Option<Lane>>| {
            lane.unwrap_or_else(|error| {
                gaps.push(Gap::new(name, error, true));
                None
            })
        };
        let mut lanes = vec![me.clone()];
        for checkout in others {
            lanes.extend(keep(&checkout.name(), self.worktree_lane(checkout, false).map(Some)).map(Arc::new));
        }
        for trunk in self.trunks {
            let lane = self.branch_lane(trunk, LaneKind::Trunk).map(Some);
            lanes.extend(keep(&trunk.short_name(), lane).map(Arc::new));
        }
        let branches = if self.with_branches { self.branches(&lanes) } else { Vec::new() };
        let done = AtomicUsize::new(0);
        let (expired, branches): (Vec<_>, Vec<_>) = branches.into_iter().partition(|branch| {
            self.age_of(branch).is_ok_and(|age| age > self.branch_days().max(limits::OLD_BRANCH_LASTS))
        });
        let kept: HashSet<_> =
            branches.iter().map(|branch| &branch.name).chain(lanes.iter().map(|lane| &lane.name)).collect();
        let expired = expired.iter().filter(|branch| self.may_have_own_commits(branch));
        let expired = expired.map(|branch| &branch.name).filter(|name| !kept.contains(name));
        let expired = expired.inspect(|name| tracing::debug!(lane = name, "not compared: it is too old"));
        let left_out_for_age = expired.collect::<HashSet<_>>().len();
        let found = par_map(&branches, |branch| {
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, branches.len());
            self.unlanded_lane(branch)
        });
        let found = branches
            .iter()
            .zip(found)
            .filter_map(|(branch, lane)| Some((&*branch.name, keep(&branch.short_name(), lane)?)));
        self.add_branches(&mut lanes, found)?;
        if self.against.is_some() {
            // In CI, my own commit is also the tip of other refs. Those are not other lanes.
            lanes.retain(|lane| {
                lane.kind != LaneKind::Branch || lane.is(&me) || lane.fork_info.tip() != me.fork_info.tip()
            });
        }
        self.add_requests(&mut lanes, &mut gaps);
        gaps.extend(
            others.iter().filter_map(|other| operation_note(other, false)).chain(operation_note(mine, true)),
        );
        gaps.extend(lanes.iter().filter_map(|lane| self.unrelated_history(lane, &me)));
        self.add_teammates(&mut lanes, &mut gaps);
        let member_names = MemberNames::of_team(self.team, &me.owner);
        lanes.iter_mut().for_each(|lane| member_names.rename_owner(lane));
        let me = lanes[0].clone();
        // A branch with a history of its own, such as `gh-pages`, matters only to worktrees of that history.
        let targets: Vec<_> = lanes
            .iter()
            .filter(|lane| lane.kind != LaneKind::Branch)
            .map(|lane| lane.fork_info.lands_on)
            .collect();
        lanes.retain(|lane| {
            matches!(lane.fork_info.lands_on, LandsOn::Trunk(..))
                || targets.contains(&lane.fork_info.lands_on)
        });
        let forks: HashMap<_, _> =
            lanes.iter().map(|lane| (lane.fork_info.fork(), &lane.fork_info)).collect();
        let mut forks: Vec<_> = forks.into_values().cloned().collect();
        forks.sort_by_key(|fork_info| (fork_info.forked_at, fork_info.fork()));
        self.fork_cache.save();
        let (stack_bases, paths, flagged_paths) = Default::default();
        let trunk_names = self.trunks.iter().map(|trunk| (trunk.short_name(), trunk.name.clone())).collect();
        Ok(LaneSet {
            me,
            lanes,
            gaps,
            fork_cache: self.fork_cache,
            forks,
            trunk_names,
            left_out_for_age,
            member_names,
            stack_bases,
            paths,
            flagged_paths,
        })
    }

    /// The branches that are not yet lanes, local ones first. `taken` has the lanes so far: trunks and worktrees.
    fn branches(&self, taken: &[Arc<Lane>]) -> Vec<Branch> {
        let fetched = self.refs.fetched.iter().map(|(remote, branches)| (Some(remote), branches));
        let all = [(None, &self.refs.local)].into_iter().chain(fetched).flat_map(|(remote, branches)| {
            branches.iter().map(move |(name, &tip)| Branch {
                remote: remote.cloned(),
                name: name.clone(),
                tip,
            })
        });
        let taken: HashSet<_> = taken.iter().filter_map(|lane| lane.branch.as_deref()).collect();
        all.filter(|branch| !taken.contains(branch.full_name().as_str())).collect()
    }

    /// Adds the branches as lanes. A worktree, its branch and the remote branches of that name count as one lane, as
    /// long as one of them has, or once had, the commits of the other.
    fn add_branches<'a>(
        &self,
        lanes: &mut Vec<Arc<Lane>>,
        found: impl Iterator<Item = (&'a str, Lane)>,
    ) -> Result<()> {
        let on_branches =
            lanes.iter().enumerate().filter(|(_, lane)| lane.worktree.is_some() && lane.branch.is_some());
        let mut by_name: HashMap<_, _> =
            on_branches.map(|(index, lane)| (lane.name.clone(), index)).collect();
        for (name, lane) in found {
            let namesake = *by_name.entry(name.to_owned()).or_insert(lanes.len());
            match lanes.get(namesake) {
                Some(known) if self.supersedes(known, &lane)? => {}
                Some(known) if known.worktree.is_none() && self.supersedes(&lane, known)? => {
                    lanes[namesake] = lane.into()
                }
                _ => lanes.push(lane.into()),
            }
        }
        Ok(())
    }

    fn supersedes(&self, lane: &Lane, other: &Lane) -> Result<bool> {
        let objects = &self.repo.objects;
        let Some(tip) = other.fork_info.tip().filter(|&tip| Some(tip) != lane.fork_info.tip()) else {
            return Ok(true);
        };
        lane.history().reachable_with_reflog(self.repo).contains(objects, &*objects.commit(tip)?)
    }

    fn age_of(&self, branch: &Branch) -> Result<Duration> {
        Ok(Time::now().since(self.fork_cache.committed_at(&self.repo.objects, branch.tip)?))
    }

    fn branch_days(&self) -> Duration {
        Duration::from_hours(24) * self.repo.settings.branch_days
    }

    /// Whether an expired branch may have commits that have not landed. Walking the history of every old branch would
    /// cost too much, so it is walked only for a branch that is named like a trunk.
    fn may_have_own_commits(&self, branch: &Branch) -> bool {
        self.trunks.iter().all(|trunk| trunk.tip != branch.tip)
            && (self.trunks.iter().all(|trunk| trunk.name != branch.name)
                || !matches!(self.unlanded_lane(branch), Ok(None)))
    }

    /// `None` if the trunk has all of the branch's commits.
    fn unlanded_lane(&self, branch: &Branch) -> Result<Option<Lane>> {
        let is_old = self.age_of(branch)? > self.branch_days();
        let lane = Lane { is_old, ..self.branch_lane(branch, LaneKind::Branch)? };
        Ok((lane.fork_info.is_ahead || matches!(lane.fork_info.lands_on, LandsOn::Unrelated(_)))
            .then_some(lane))
    }

    fn branch_lane(&self, branch: &Branch, kind: LaneKind) -> Result<Lane> {
        let name = Some(branch.full_name());
        let lane = self.lane(branch.short_name(), &branch.name, &[branch.tip])?;
        let needs_fetch =
            branch.remote.clone().filter(|_| self.refs.only_fetched_by_elbow.contains(&lane.name));
        let mut lane = Lane { kind, key: fingerprint(&name), branch: name, needs_fetch, ..lane };
        if kind == LaneKind::Trunk {
            lane.subject = Some(lane.fork_info.info.subject.clone());
            lane.bot = false;
        }
        Ok(lane)
    }

    fn worktree_lane(&self, checkout: &Checkout, is_mine: bool) -> Result<Lane> {
        let name = checkout.name();
        let branch_tip = checkout.branch.as_ref().and_then(|name| self.refs.local.get(name)).copied();
        let has_files = is_mine || !checkout.is_rebasing_or_bisecting();
        let tip =
            if has_files { checkout.detached_at.or(branch_tip) } else { branch_tip.or(checkout.detached_at) };
        let merging = if let Some(Operation::Merge(other)) = checkout.operation { Some(other) } else { None };
        let tips: Vec<_> = tip.into_iter().chain(merging).collect();
        let lane = self.lane(name.clone(), checkout.branch.as_deref().unwrap_or_default(), &tips)?;
        let owner = self.repo.user_at(&checkout.location);
        Ok(Lane {
            kind: LaneKind::Worktree,
            key: fingerprint(&(checkout.location.id(), &name)),
            bot: self.is_bot(&owner, &name),
            owner,
            worktree: Some(checkout.location.clone()),
            branch: checkout.branch.as_ref().map(|name| format!("refs/heads/{name}")),
            has_files,
            ..lane
        })
    }

    pub fn lane(&self, name: String, branch: &str, tips: &[Id]) -> Result<Lane> {
        let named = self
            .trunks
            .iter()
            .position(|trunk| trunk.name == branch)
            .or_else(|| self.base_of_request(branch));
        let mut fork_info = self.fork_cache.of(&self.repo.objects, tips, named)?;
        let choice =
            if named.is_none() { self.choose_trunk(branch, &fork_info)? } else { TrunkChoice::AsFound };
        let chosen = match choice {
            TrunkChoice::AsFound => None,
            TrunkChoice::Other(index) => Some(index),
            // It is put on my trunk, so that it is compared with my lane.
            TrunkChoice::DefaultOrDevelop => self.my_trunk.get().copied().filter(|&it| it == DEVELOP_INDEX),
        };
        if chosen.is_some() {
            fork_info = self.fork_cache.of(&self.repo.objects, tips, chosen)?;
        }
        let may_land_on_either = choice == TrunkChoice::DefaultOrDevelop;
        let trunk = match fork_info.lands_on {
            LandsOn::Trunk(trunk, _) => self.trunks[trunk].short_name(),
            _ => String::new(),
        };
        let bot = self.is_bot(&fork_info.info.author, branch);
        Ok(Lane { bot, has_drafts: true, may_land_on_either, ..Lane::of_commits(name, trunk, fork_info) })
    }

    pub fn is_bot(&self, author: &str, branch: &str) -> bool {
        author.ends_with("[bot]")
            || BOT_AUTHORS.iter().any(|bot| author.eq_ignore_ascii_case(bot))
            || BOT_BRANCHES.iter().any(|start| branch.starts_with(start))
            || [author, branch].iter().any(|name| self.repo.settings.bots.matches(name))
    }
}
