//! Pull requests and merge requests as lanes.

use std::collections::HashMap;
use std::sync::Arc;

use super::LaneSetBuilder;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::git::objects::Id;
use crate::lanes::lane::{Lane, LaneKind, LaneRequest};
use crate::lanes::parallel::par_map;
use crate::model::forge::{Forge, PullRequest};
use crate::model::{Gap, Result, Time, limits, words};

impl LaneSetBuilder<'_> {
    /// A request describes the lane that already has its work. Any other, such as a fork's, is a lane of its own.
    pub(super) fn add_requests(&self, lanes: &mut Vec<Arc<Lane>>, gaps: &mut Vec<Gap>) {
        let list = &self.refs.fetch_record.requests;
        lanes.retain(|lane| {
            let is_closed = |tip: Id| list.closed_tips.contains(&tip.to_git().to_string());
            let is_remote = lane.branch.as_ref().is_some_and(|name| name.starts_with("refs/remotes/"));
            !(lane.kind == LaneKind::Branch && is_remote && lane.fork_info.tip().is_some_and(is_closed))
        });
        let is_closed = |forge, number| list.forge == Some(forge) && list.is_closed(number);
        let heads: Vec<_> =
            self.refs.requests.iter().filter(|&(&(forge, number), _)| !is_closed(forge, number)).collect();
        let found = par_map(&heads, |&(&(forge, number), &tip)| self.request_lane(forge, number, tip));

        let mut by_tip: HashMap<_, _> =
            lanes.iter().enumerate().rev().map(|(at, it)| (it.fork_info.tip(), at)).collect();
        for ((&(forge, number), _), lane) in heads.into_iter().zip(found) {
            let lane = match lane {
                Ok(Some(lane)) => lane,
                Ok(None) => continue,
                Err(error) => {
                    gaps.push(Gap::new(&name_of(forge, number), error, list.open.contains_key(&number)));
                    continue;
                }
            };
            let is_open = lane.request.as_ref().is_some_and(|request| request.open.is_some());
            let holders: Vec<_> =
                (0..lanes.len()).filter(|&at| self.holds(&lanes[at], at == 0, &lane)).collect();
            let holders: Vec<_> =
                holders.into_iter().chain(by_tip.get(&lane.fork_info.tip()).copied()).collect();
            for &at in holders.iter().filter(|_| is_open) {
                let holder = Arc::make_mut(&mut lanes[at]);
                (holder.request, holder.subject) = (lane.request.clone(), lane.subject.clone());
            }
            if holders.is_empty() {
                by_tip.insert(lane.fork_info.tip(), lanes.len());
                lanes.push(lane.into());
            }
        }
        gaps.extend(self.unfetched_requests(|tip| by_tip.contains_key(&Some(tip))));
    }

    /// A forge may list a request before its ref exists, and a mirror may never have that ref.
    fn unfetched_requests(&self, is_a_lane: impl Fn(Id) -> bool) -> Option<Gap> {
        let list = &self.refs.fetch_record.requests;
        let forge = list.forge?;
        let mut unfetched = list.open.values().filter(|open| {
            !self.refs.requests.contains_key(&(forge, open.number))
                && !Id::parse(&open.tip).is_some_and(&is_a_lane)
        });
        let name = name_of(forge, unfetched.next()?.number);
        let others = Some(unfetched.count()).filter(|&count| count > 0);
        let others = others.map(|count| format!(", nor those of {}", words::count(count, "other request")));
        let message = format!("the commits could not be fetched{}", others.unwrap_or_default());
        let gap = Gap::new(&name, message, false).hint("run `elbow fetch` again later".to_owned());
        Some(Gap { is_in_summary: true, ..gap })
    }

    /// The place among the trunks of the base of the open request from this branch, if there is one.
    pub(super) fn base_of_request(&self, branch: &str) -> Option<usize> {
        let mut open = self.refs.fetch_record.requests.open.values();
        let request = open.find(|request| !request.is_from_fork && request.branch == branch)?;
        self.trunks.iter().position(|trunk| trunk.name == request.base)
    }

    /// `None` if its work has landed, or if it is so old that nobody would care unless it is known to be open.
    fn request_lane(&self, forge: Forge, number: u64, tip: Id) -> Result<Option<Lane>> {
        let list = &self.refs.fetch_record.requests;
        let open = list.open.get(&number).filter(|_| list.forge == Some(forge));
        let age = Time::now().since(self.fork_cache.committed_at(&self.repo.objects, tip)?);
        if open.is_none() && age > self.branch_days().max(limits::OLD_BRANCH_LASTS) {
            return Ok(None);
        }
        let (name, label) = (name_of(forge, number), forge.label(number));
        let lane = self.lane(name, open.map_or("", |open| &open.base), &[tip])?;
        Ok(lane.fork_info.is_ahead.then(|| Lane {
            key: fingerprint(&lane.name),
            subject: open.map(|open| format!("{label} {}", open.title)).or(lane.subject.clone()),
            bot: self.is_bot(&lane.owner, open.map_or("", |open| &open.branch)),
            is_old: age > self.branch_days(),
            request: Some(Arc::new(LaneRequest { label, open: open.cloned() })),
            ..lane
        }))
    }

    /// Whether `lane` is the branch that the request was pushed from, now or before it was rewritten.
    fn holds(&self, lane: &Lane, is_mine: bool, request_lane: &Lane) -> bool {
        let has_its_commits = || self.supersedes(lane, request_lane) == Ok(true);
        let Some(open) = request_lane.request.as_ref().and_then(|request| request.open.as_ref()) else {
            return (is_mine || lane.worktree.is_some()) && has_its_commits();
        };
        lane.kind != LaneKind::Trunk && is_named_after(lane, open) && has_its_commits()
    }
}

/// `pull/12` or `merge-requests/12`. A shell would misread `#12` and `!12`.
fn name_of(forge: Forge, number: u64) -> String {
    format!("{}/{number}", forge.ref_folder())
}

fn is_named_after(lane: &Lane, request: &PullRequest) -> bool {
    lane.name.strip_suffix(&request.branch).is_some_and(|remote| remote.is_empty() || remote.ends_with('/'))
}
