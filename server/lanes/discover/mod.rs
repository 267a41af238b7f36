//! Turns worktrees and branches into lanes.

pub mod path_index;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use self::path_index::Traffic;
use super::cache::disk::{Table, fingerprint};
use super::cache::lru::spread;
use super::git::head::{Checkout, Operation};
use super::git::objects::Id;
use super::git::refs::{Branch, Refs};
use super::history::fork_point::{Course, Courses, Ground};
use super::history::stack_base::{Anchor, once_in};
use super::repository::Store;
use super::{Cache, Lane, LaneKind, Trouble};
use crate::model::ledger::Published;
use crate::model::{RepoPath, Result, Time, limits};

/// The lanes at one state of the refs.
pub(super) struct Roster {
    pub me: Arc<Lane>,
    pub lanes: Vec<Arc<Lane>>,
    pub troubles: Vec<Trouble>,
    pub courses: Arc<Courses>,
    /// One course for each commit that a lane forks from, oldest first.
    pub forks: Vec<Arc<Course>>,
    /// Each trunk's name without its remote's.
    pub trunk_names: HashMap<String, String>,
    pub traffic: OnceLock<Traffic>,
    anchors: OnceLock<Table<Option<Anchor>>>,
    paths: OnceLock<PathSets>,
    overlooked: OnceLock<PathSets>,
}

type PathSets = Table<Arc<BTreeSet<RepoPath>>>;

/// What a roster is made from.
pub(super) struct Muster<'a> {
    pub store: &'a Store,
    pub refs: &'a Refs,
    pub trunks: &'a [Branch],
    pub courses: Arc<Courses>,
    pub is_shallow: bool,
    pub teammates: &'a [Arc<Published>],
}

/// Bots that do not always sign with `[bot]`.
const BOT_AUTHORS: [&str; 5] = ["dependabot", "renovate", "renovate bot", "github-actions", "snyk-bot"];
/// How the names of bots' branches start, and those of people's do not.
const BOT_BRANCHES: [&str; 6] = [
    "dependabot/",
    "renovate/",
    "pre-commit-ci-update-config",
    "release-please--",
    "snyk-fix-",
    "snyk-upgrade-",
];

impl Roster {
    pub fn anchors(&self, cache: &Cache) -> &Table<Option<Anchor>> {
        self.anchors.get_or_init(|| Table::load(cache, "anchors", self.courses.epoch))
    }

    pub fn paths(&self, cache: &Cache) -> &PathSets {
        self.paths.get_or_init(|| Table::load(cache, "paths", self.courses.epoch))
    }

    pub fn overlooked(&self, cache: &Cache) -> &PathSets {
        self.overlooked.get_or_init(|| Table::load(cache, "overlooked", 0))
    }

    pub fn save(&self) {
        [&self.paths, &self.overlooked].into_iter().filter_map(OnceLock::get).for_each(Table::save);
        self.courses.save();
        self.anchors.get().inspect(|anchors| anchors.save());
    }
}

impl Muster<'_> {
    pub fn roster(
        self,
        mine: &Checkout,
        others: &[Checkout],
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Roster> {
        let me = Arc::new(self.worktree_lane(mine, true)?);
        let mut troubles: Vec<_> =
            self.refs.unreadable.iter().map(|error| Trouble::new("refs", error, false)).collect();
        let mut keep = |name: &str, lane: Result<Option<Lane>>| {
            lane.unwrap_or_else(|error| {
                troubles.push(Trouble::new(name, error, true));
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
        let (branches, done) = (self.branches(&lanes), AtomicUsize::new(0));
        let found = spread(&branches, |branch| {
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, branches.len());
            self.recent_lane(branch)
        });
        let found = branches
            .iter()
            .zip(found)
            .filter_map(|(branch, lane)| Some((&*branch.name, keep(&branch.short_name(), lane)?)));
        self.add_branches(&mut lanes, found)?;
        troubles.extend(others.iter().filter_map(|other| midway(other, false)).chain(midway(mine, true)));
        troubles.extend(lanes.iter().filter_map(|lane| self.apart(lane, &me)));
        self.add_teammates(&mut lanes, &mut troubles);
        // A branch with a history of its own, such as `gh-pages`, matters only to worktrees of that history.
        let grounds: Vec<_> = lanes
            .iter()
            .filter(|lane| lane.kind != LaneKind::Branch)
            .map(|lane| lane.course.ground)
            .collect();
        lanes.retain(|lane| {
            matches!(lane.course.ground, Ground::Trunk(..)) || grounds.contains(&lane.course.ground)
        });
        let forks: HashMap<_, _> = lanes.iter().map(|lane| (lane.course.fork(), &lane.course)).collect();
        let mut forks: Vec<_> = forks.into_values().cloned().collect();
        forks.sort_by_key(|course| (course.forked_at, course.fork()));
        self.courses.save();
        let (traffic, anchors, paths, overlooked) = Default::default();
        let trunk_names = self.trunks.iter().map(|trunk| (trunk.short_name(), trunk.name.clone())).collect();
        Ok(Roster {
            me,
            lanes,
            troubles,
            courses: self.courses,
            forks,
            trunk_names,
            traffic,
            anchors,
            paths,
            overlooked,
        })
    }

    /// Local branches first. Those that are a trunk or are checked out are `taken`.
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

    /// A worktree, its branch and remote branches of that name are one lane, if one holds the other.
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
        let objects = &self.store.objects;
        let Some(tip) = other.course.tip().filter(|&tip| Some(tip) != lane.course.tip()) else {
            return Ok(true);
        };
        once_in(objects, &self.store.location, lane).holds(objects, &*objects.commit(tip)?)
    }

    fn recent_lane(&self, branch: &Branch) -> Result<Option<Lane>> {
        let age = Time::now().since(self.courses.committed_at(&self.store.objects, branch.tip)?);
        if age > Duration::from_hours(24) * self.store.settings.branch_days {
            return Ok(None);
        }
        let lane = self.branch_lane(branch, LaneKind::Branch)?;
        Ok((lane.course.is_ahead || matches!(lane.course.ground, Ground::Apart(_))).then_some(lane))
    }

    fn branch_lane(&self, branch: &Branch, kind: LaneKind) -> Result<Lane> {
        let name = Some(branch.full_name());
        let lane = self.lane(branch.short_name(), &branch.name, &[branch.tip])?;
        let mut lane = Lane { kind, key: fingerprint(&name), branch: name, ..lane };
        if kind == LaneKind::Trunk {
            lane.subject = Some(lane.course.credit.subject.clone());
            lane.bot = false;
        }
        Ok(lane)
    }

    fn worktree_lane(&self, checkout: &Checkout, is_mine: bool) -> Result<Lane> {
        let name = checkout.name();
        let branch_tip = checkout.branch.as_ref().and_then(|name| self.refs.local.get(name)).copied();
        let has_files = is_mine || !checkout.is_stepping();
        let tip =
            if has_files { checkout.detached_at.or(branch_tip) } else { branch_tip.or(checkout.detached_at) };
        let merging = if let Some(Operation::Merge(other)) = checkout.operation { Some(other) } else { None };
        let tips: Vec<_> = tip.into_iter().chain(merging).collect();
        let lane = self.lane(name.clone(), checkout.branch.as_deref().unwrap_or_default(), &tips)?;
        let owner = self.store.user_at(&checkout.location);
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
        let named = self.trunks.iter().position(|trunk| trunk.name == branch);
        let course = self.courses.of(&self.store.objects, tips, named)?;
        Ok(Lane {
            name,
            kind: LaneKind::Branch,
            owner: course.credit.author.clone(),
            subject: course.is_ahead.then(|| course.credit.subject.clone()),
            moved_at: course.credit.at,
            worktree: None,
            teammate: None,
            trunk: if let Ground::Trunk(trunk, _) = course.ground {
                self.trunks[trunk].short_name()
            } else {
                String::new()
            },
            bot: self.is_bot(&course.credit.author, branch),
            key: 0,
            course,
            branch: None,
            has_files: false,
            has_drafts: true,
        })
    }

    pub fn is_bot(&self, author: &str, branch: &str) -> bool {
        author.ends_with("[bot]")
            || BOT_AUTHORS.iter().any(|bot| author.eq_ignore_ascii_case(bot))
            || BOT_BRANCHES.iter().any(|start| branch.starts_with(start))
            || [author, branch].iter().any(|name| self.store.settings.bots.matches(name))
    }

    fn apart(&self, lane: &Lane, me: &Lane) -> Option<Trouble> {
        let trunk = self.trunks.first()?.short_name();
        let (message, is_cut_off) = match lane.course.ground {
            Ground::Trunk(..) => return None,
            Ground::Unborn => (format!("has no commit yet, so it is not compared with {trunk}"), false),
            Ground::Apart(_) if self.is_shallow => (
                format!(
                    "does not meet {trunk} in this shallow clone; `git fetch --unshallow` brings the rest"
                ),
                true,
            ),
            Ground::Apart(oldest)
                if self.store.objects.commit(oldest).is_ok_and(|oldest| oldest.parents.is_empty()) =>
            {
                (format!("shares no history with {trunk}, so it is not compared"), false)
            }
            Ground::Apart(_) => {
                (format!("is more than {} commits from {trunk}", limits::LANE_COMMITS_MAX), true)
            }
        };
        let concerns_me = lane.is(me) || (self.is_shallow && !lane.is_comparable_to(me));
        Some(Trouble::new(&lane.name, message, is_cut_off && concerns_me))
    }
}

fn midway(checkout: &Checkout, is_mine: bool) -> Option<Trouble> {
    let operation = match checkout.operation? {
        Operation::Rebase => "rebase",
        Operation::Bisect => "bisection",
        Operation::Merge(_) => return None,
    };
    let compared = if is_mine { "what is checked out now is" } else { "only its branch's commits are" };
    Some(Trouble::new(
        &checkout.name(),
        format!("is in the middle of a {operation}, so {compared} compared"),
        false,
    ))
}
