//! The whole picture: every lane with work, and which pairs of them collide.

pub mod published;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde::Serialize;

use super::file_work::gap;
use super::stale_uses::has_stale_use;
use crate::engine::assess::lane_findings;
use crate::engine::{Engine, FileWork, MyFile, Progress};
use crate::lanes::{Drafts, Lane, LaneKind, LaneSnapshot};
use crate::model::ledger::{LedgerOverview, Overview};
use crate::model::{Code, Error, Patterns, RepoPath, Result, Severity, Symbol, Time};
use crate::syntax::uses::Summary;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LaneOverview {
    pub trunk: String,
    /// Release branches and the default one, whose lanes are not compared with mine.
    pub other_trunks: Vec<String>,
    pub fetched_at: Option<Time>,
    /// Mine, then the others from the most recently changed.
    pub lanes: Vec<LaneStatus>,
    /// Mine first, and the strongest first.
    pub collisions: Vec<Collision>,
    pub not_compared: Vec<NotCompared>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LaneStatus {
    pub name: String,
    pub owner: String,
    pub subject: Option<String>,
    pub changed_at: Time,
    pub worktree: Option<String>,
    /// As actors, locks and intents name the worktree, be it here or a teammate's.
    pub worktree_id: Option<String>,
    pub trunk: String,
    pub mine: bool,
    pub bot: bool,
    pub files: Arc<Vec<RepoPath>>,
    /// The lanes and trunks that it has a warning with.
    pub collides_with: Vec<String>,
    /// It has work, was compared in full, and troubles no other lane.
    pub can_land: bool,
}

#[derive(Serialize)]
pub struct Collision {
    pub code: Code,
    pub severity: Severity,
    /// `path` and `line` are those of the first lane's copy.
    pub lanes: [String; 2],
    pub who: [String; 2],
    pub path: RepoPath,
    pub symbol: Symbol,
    pub line: u32,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct NotCompared {
    pub lane: String,
    pub message: String,
    /// Whether findings of mine may be missing because of it.
    pub incomplete: bool,
}

impl Engine {
    /// The ledger's side of the picture.
    pub fn ledger_overview(&self) -> Result<LedgerOverview> {
        let mut board = self.ask(Overview)?.answer;
        self.drop_orphans(&mut board.locks);
        Ok(board)
    }

    /// `mutes` are the caller's own.
    pub fn lane_overview(
        &self,
        snapshot: &LaneSnapshot,
        mutes: &[String],
        progress: Progress,
    ) -> LaneOverview {
        let muted = self.muted(mutes);
        let is_shown = |lane: &Lane| {
            lane.kind != LaneKind::Trunk && !muted.matches(&lane.name) && !muted.matches(&lane.owner)
        };
        let shown: Vec<_> =
            snapshot.lanes.iter().filter(|lane| Arc::ptr_eq(lane, &snapshot.me) || is_shown(lane)).collect();
        let done = AtomicUsize::new(0);
        let looks: Vec<_> = shown
            .par_iter()
            .map(|lane| {
                let look = self.compare_lane(snapshot, lane, &muted);
                progress(done.fetch_add(1, Ordering::Relaxed) + 1, shown.len());
                look
            })
            .collect();

        let problems = snapshot.problems.iter();
        let mut not_compared: BTreeSet<_> = problems
            .map(|it| NotCompared {
                lane: it.lane.clone(),
                message: it.message.clone(),
                incomplete: it.incomplete,
            })
            .collect();
        let (mut lanes, mut collisions, mut told) = (Vec::new(), Vec::new(), BTreeSet::new());
        for mut look in looks {
            // Both lanes of a pair see its collisions, each under its own names.
            look.collisions
                .retain(|it| !told.contains(&(it.lanes[1].clone(), it.lanes[0].clone(), it.path.clone())));
            told.extend(
                look.collisions.iter().map(|it| (it.lanes[0].clone(), it.lanes[1].clone(), it.path.clone())),
            );
            collisions.append(&mut look.collisions);
            not_compared.extend(look.not_compared);
            lanes.push(look.lane);
        }
        match self.broken_uses(snapshot, &shown, progress) {
            Ok(broken) => collisions.extend(broken.into_iter().filter(|it| !muted.matches(it.path.as_str()))),
            Err(error) => {
                not_compared.insert(NotCompared {
                    lane: "uses".to_owned(),
                    message: error.message,
                    incomplete: true,
                });
            }
        }
        collisions.sort_by_key(|it| (!it.lanes.contains(&snapshot.me.name), std::cmp::Reverse(it.severity)));

        mark_can_land(&mut lanes, &collisions, &not_compared);
        lanes.retain(|lane| lane.worktree.is_some() || !lane.files.is_empty());
        lanes.sort_by_key(|lane| (!lane.mine, lane.files.is_empty(), std::cmp::Reverse(lane.changed_at)));
        let (trunk, not_compared) = (snapshot.me.trunk.clone(), not_compared.into_iter().collect());
        let other_trunks = snapshot.lanes.iter().filter(|it| it.kind == LaneKind::Trunk && it.name != trunk);
        let other_trunks = other_trunks.map(|lane| lane.name.clone()).collect();
        LaneOverview { trunk, other_trunks, fetched_at: snapshot.fetched_at, lanes, collisions, not_compared }
    }

    /// `stale-use` between any two of `lanes`, and between mine and its trunk. The use's lane comes first.
    fn broken_uses(
        &self,
        snapshot: &LaneSnapshot,
        lanes: &[&Arc<Lane>],
        progress: Progress,
    ) -> Result<Vec<Collision>> {
        let mut lanes: Vec<_> =
            lanes.iter().copied().zip(self.summaries(snapshot, lanes, progress)?).collect();
        lanes.retain(|(_, summary)| *summary != Summary::default());
        let mut pairs = Vec::new();
        for (index, (a, of_a)) in lanes.iter().enumerate() {
            let with_stale_use = lanes[index + 1..]
                .iter()
                .filter(|(b, of_b)| a.is_comparable_to(b) && has_stale_use(of_a, of_b));
            pairs.extend(with_stale_use.map(|(b, _)| (*a, *b)));
            let trunks =
                snapshot.lanes.iter().filter(|it| it.kind == LaneKind::Trunk && it.is_comparable_to(a));
            pairs.extend(trunks.filter(|_| Arc::ptr_eq(a, &snapshot.me)).map(|trunk| (*a, trunk)));
        }
        let mut collisions = Vec::new();
        for (a, b) in pairs {
            for (found, [user, definer]) in
                self.stale_between(snapshot, a, b)?.into_iter().zip([[a, b], [b, a]])
            {
                collisions.extend(found.into_iter().map(|it| Collision {
                    code: Code::StaleUse,
                    severity: if a.bot || b.bot { Severity::Information } else { Severity::Warning },
                    lanes: [user.name.clone(), definer.name.clone()],
                    who: [user.owner.clone(), definer.owner.clone()],
                    path: it.path,
                    symbol: it.change.symbol,
                    line: it.site.line + 1,
                }));
            }
        }
        Ok(collisions)
    }

    fn compare_lane(&self, snapshot: &LaneSnapshot, lane: &Arc<Lane>, muted: &Patterns) -> LaneResult {
        let mine = Arc::ptr_eq(lane, &snapshot.me);
        let (mut collisions, mut not_compared) = (Vec::new(), Vec::new());
        let mut failed =
            |message| not_compared.push(NotCompared { lane: lane.name.clone(), message, incomplete: true });
        let files = snapshot.changed_paths(lane).map_err(|error| failed(error.message)).unwrap_or_default();
        // What only a merge of the whole lane shows would take too long for every branch.
        let merged = lane.worktree.as_ref().and_then(|_| snapshot.paths_to_merge(lane).ok());
        for path in merged.as_ref().unwrap_or(&files).iter().filter(|path| !muted.matches(path.as_str())) {
            match self.file_work_from(snapshot, lane, path) {
                Ok(work) => {
                    collisions.extend(self.collisions_in(lane, path, &work));
                    let is_listed =
                        |it: &Error| snapshot.problems.iter().filter_map(gap).any(|gap| gap == *it);
                    work.gaps.into_iter().filter(|it| !is_listed(it)).for_each(|it| failed(it.message));
                }
                Err(error) => failed(error.message),
            }
        }
        collisions.retain(|it: &Collision| !muted.matches(&it.lanes[1]) && !muted.matches(&it.who[1]));

        let saved = lane.worktree.iter().flat_map(|worktree| files.iter().map(|path| worktree.file(path)));
        let saved_at =
            saved.filter_map(|file| Some(Time::from(file.metadata().ok()?.modified().ok()?))).max();
        let typed_at = lane.worktree.as_ref().and_then(Drafts::last_typed);
        let lane = LaneStatus {
            name: lane.name.clone(),
            owner: lane.owner.clone(),
            subject: lane.subject.clone(),
            changed_at: lane.moved_at.max(saved_at.max(typed_at).unwrap_or_default()),
            worktree: lane.worktree.as_ref().map(|worktree| worktree.root.display().to_string()),
            worktree_id: self.worktree_ids().of_lane(lane),
            trunk: lane.trunk.clone(),
            mine,
            bot: lane.bot,
            files,
            collides_with: Vec::new(),
            can_land: false,
        };
        LaneResult { lane, collisions, not_compared }
    }

    fn collisions_in(&self, lane: &Lane, path: &RepoPath, work: &FileWork) -> Vec<Collision> {
        if work.theirs.is_empty() {
            return Vec::new();
        }
        let outline = self.outline_or_none(path, &work.base.text, work.text.as_ref());
        let my_file = MyFile { path, text: work.text.as_ref(), outline: &outline, now: Time::now() };
        let mut findings: Vec<_> = lane_findings(my_file, work).into_iter().map(|it| it.finding).collect();
        findings.retain(|finding| finding.code < Code::InProgress);
        findings.dedup_by(|a, b| (a.code, &a.lane, &a.symbol) == (b.code, &b.lane, &b.symbol));
        let collisions = findings.into_iter().map(|finding| Collision {
            code: finding.code,
            severity: if lane.bot { Severity::Information } else { finding.severity },
            lanes: [lane.name.clone(), finding.lane],
            who: [lane.owner.clone(), finding.who],
            path: finding.path,
            symbol: finding.symbol,
            line: finding.line,
        });
        collisions.collect()
    }
}

/// Fills in `collides_with` and `can_land`.
fn mark_can_land(lanes: &mut [LaneStatus], collisions: &[Collision], not_compared: &BTreeSet<NotCompared>) {
    let mut opponents: BTreeMap<&str, BTreeSet<&String>> = BTreeMap::new();
    for Collision { lanes: [a, b], .. } in collisions.iter().filter(|it| it.severity >= Severity::Warning) {
        opponents.entry(a).or_default().insert(b);
        opponents.entry(b).or_default().insert(a);
    }
    for lane in lanes {
        lane.collides_with =
            opponents.get(lane.name.as_str()).into_iter().flatten().map(|&it| it.clone()).collect();
        let is_certain = !not_compared.iter().any(|it| it.incomplete || it.lane == lane.name);
        lane.can_land = !lane.files.is_empty() && lane.collides_with.is_empty() && is_certain;
    }
}

/// What one lane sees.
struct LaneResult {
    lane: LaneStatus,
    collisions: Vec<Collision>,
    not_compared: Vec<NotCompared>,
}
