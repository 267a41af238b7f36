//! The overview made from published lanes alone, for a team server, which has no repository.

use std::collections::{BTreeMap, BTreeSet};

use super::{Collision, LaneOverview, LaneStatus};
use crate::engine::assess::rules::lowered_for_bots;
use crate::lanes::{Hunk, regions};
use crate::model::ledger::{FileKind, Published, PublishedDiff, PublishedFile, PublishedHunk};
use crate::model::{Code, Gap, RepoPath, Severity, Symbol};
use crate::syntax::duplicates::{Fingerprint, may_share_scope};
use crate::syntax::uses::{Summary, stale_uses};

impl LaneOverview {
    /// Two lanes are compared by lines if they changed the same blob, and otherwise by symbols. The server cannot see
    /// the trunk, so it never says that a lane can land.
    pub fn of_published(published: &[Published]) -> Self {
        let mut overview = Self::default();
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, lane) in published.iter().enumerate() {
            let name = lane.name_among(|name| overview.lanes.iter().any(|lane| lane.name == name));
            if let Some(message) = lane.work.omissions() {
                overview.not_compared.push(Gap::new(&name, message, false));
            }
            overview.lanes.push(status(lane, name));
            for file in &lane.work.files {
                by_file.entry((&lane.work.trunk, file.origin())).or_default().push((index, file));
            }
        }
        for files in by_file.values() {
            for (&(a, of_a), &(b, of_b)) in pairs(files).filter(|((a, _), (b, _))| a != b) {
                let is_stacked =
                    published[a].work.pushed.iter().any(|id| published[b].work.pushed.contains(id));
                let [base_a, base_b] = [of_a, of_b].map(|file| &own_diff(file, is_stacked).base);
                let may_conflict =
                    |file: &&PublishedFile| file.form != FileKind::Deleted && !file.never_conflicts;
                if base_a != base_b && [of_a, of_b].iter().all(may_conflict) {
                    let (path, other) = (&of_a.path, &overview.lanes[b].name);
                    let message = format!(
                        "it changed another version of {path} than {other}, so their lines are not compared"
                    );
                    overview
                        .not_compared
                        .push(Gap::new(&overview.lanes[a].name, message, true).in_file(path));
                }
                for (name, (code, line)) in overlaps(of_a, of_b, is_stacked) {
                    let is_warning = code == Code::WillConflict && !of_a.routine;
                    overview.collide([a, b], code, is_warning, Symbol::new(of_a.path.clone(), name), line);
                }
            }
        }
        overview.compare_summaries(published);
        overview.collisions.sort_by_key(|collision| std::cmp::Reverse(collision.severity));
        overview
    }

    fn compare_summaries(&mut self, published: &[Published]) {
        let mut summaries = Vec::new();
        for (index, lane) in published.iter().enumerate() {
            match lane.work.summary.as_deref().map(Summary::received) {
                Some(Ok(summary)) => summaries.push((index, summary)),
                Some(Err(error)) => {
                    let lane = self.lanes[index].name.clone();
                    self.not_compared.push(Gap::from(error).in_lane(&lane));
                }
                None => {}
            }
        }
        for (a, b) in
            pairs(&summaries).filter(|(a, b)| published[a.0].work.trunk == published[b.0].work.trunk)
        {
            for ((user, uses), (definer, definitions)) in [(a, b), (b, a)] {
                for found in stale_uses(definitions, uses) {
                    self.collide(
                        [*user, *definer],
                        Code::StaleUse,
                        true,
                        found.change.symbol,
                        found.change.now.line,
                    );
                }
            }
            for path in defined_twice((&published[a.0], &a.1), (&published[b.0], &b.1)) {
                self.collide([a.0, b.0], Code::DefinedTwice, true, Symbol::file(path.clone()), 0);
            }
        }
    }

    fn collide(&mut self, pair: [usize; 2], code: Code, is_warning: bool, symbol: Symbol, line: u32) {
        let lanes = pair.map(|index| self.lanes[index].name.clone());
        let severity = if is_warning { Severity::Warning } else { Severity::Information };
        let severity = lowered_for_bots(severity, pair.iter().any(|&index| self.lanes[index].bot));
        for (index, other) in
            pair.into_iter().zip(lanes.iter().rev()).filter(|_| severity == Severity::Warning)
        {
            if !self.lanes[index].collides_with.contains(other) {
                self.lanes[index].collides_with.push(other.clone());
            }
        }
        self.collisions.push(Collision {
            code,
            severity,
            lanes,
            who: pair.map(|index| self.lanes[index].owner.clone()),
            path: symbol.path.clone(),
            symbol,
            line: line + 1,
        });
    }
}

fn status(Published { head, work }: &Published, name: String) -> LaneStatus {
    LaneStatus {
        name,
        owner: head.owner.clone(),
        subject: work.subject.clone(),
        request: None,
        started_at: work.files.iter().map(|file| file.since).min().unwrap_or(head.confirmed),
        changed_at: work.files.iter().map(|file| file.changed_at).max().unwrap_or(head.confirmed),
        worktree: None,
        worktree_id: Some(head.worktree.clone()),
        trunk: work.trunk.clone(),
        mine: false,
        bot: work.bot,
        files: work.files.iter().map(|file| file.path.clone()).collect::<Vec<_>>().into(),
        collides_with: Vec::new(),
        can_land: false,
        trial_passed: false,
        landed: false,
        to_fix: Vec::new(),
    }
}

fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().flat_map(|(index, a)| items[index + 1..].iter().map(move |b| (a, b)))
}

/// The first lane's files that add a name, key or number which the second lane adds too. The hashes are keyed by the
/// fork, so they match only between lanes that left the trunk at the same tree.
fn defined_twice<'a>(a: (&Published, &'a Summary), b: (&Published, &Summary)) -> Vec<&'a RepoPath> {
    let collides = |(path, ours): &(&RepoPath, &Vec<Fingerprint>)| {
        b.1.additions.iter().any(|(other, theirs)| {
            let is_same_file = *path == other;
            // A file that has no scope in common with its folder may have one through a module that re-exports it.
            let may_meet = if is_same_file {
                are_apart(a.0, b.0, path)
            } else {
                may_share_scope(path, other) || !may_share_scope(path, path)
            };
            let mut theirs = theirs.iter().filter(|it| is_same_file || it.spans_files);
            may_meet && theirs.any(|it| ours.iter().any(|own| own.collides_with(it)))
        })
    };
    a.1.additions.iter().filter(collides).map(|(path, _)| path).collect()
}

/// Whether two lanes add no lines at one place in a file. Where they do, git keeps one copy or conflicts, and a hash
/// does not say in which hunk its name stands.
fn are_apart(a: &Published, b: &Published, path: &RepoPath) -> bool {
    let [a, b] = [a, b].map(|lane| lane.work.files.iter().find(|it| it.path == *path).map(|it| &it.own));
    let adds = |hunks: &[Hunk]| hunks.iter().any(|hunk| !hunk.after.is_empty());
    a.zip(b).is_some_and(|(a, b)| {
        let (ours, theirs) = (hunks_of(a), hunks_of(b));
        a.base == b.base && regions(&ours, &theirs).into_iter().all(|it| !adds(it.ours) || !adds(it.theirs))
    })
}

/// For each symbol that both lanes changed in a file: the strongest finding's code, and a line in the base.
fn overlaps<'a>(
    a: &'a PublishedFile,
    b: &'a PublishedFile,
    is_stacked: bool,
) -> BTreeMap<&'a str, (Code, u32)> {
    match [a, b].map(|file| file.form == FileKind::Deleted) {
        [true, true] => return BTreeMap::new(),
        [false, false] if a.path == b.path || a.old_path.is_none() || b.old_path.is_none() => {}
        _ => return BTreeMap::from([("", (Code::WillConflict, 0))]),
    }
    let never_conflicts = a.never_conflicts && a.form == FileKind::Text;
    let [a, b] = [a, b].map(|file| own_diff(file, is_stacked));
    let (mut ours, mut theirs, mut conflicts) = (Vec::new(), Vec::new(), Vec::new());
    if a.base == b.base {
        let (hunks_a, hunks_b) = (hunks_of(a), hunks_of(b));
        let (mut rest_a, mut rest_b) = (a.hunks.iter(), b.hunks.iter());
        for region in regions(&hunks_a, &hunks_b) {
            let here: Vec<_> = rest_a.by_ref().take(region.ours.len()).collect();
            let there = Vec::from_iter(rest_b.by_ref().take(region.theirs.len()));
            if region.ours != region.theirs {
                conflicts.extend(here.first().copied().filter(|_| region.is_contested() && !never_conflicts));
                ours.extend(here);
                theirs.extend(there);
            }
        }
    } else {
        (ours, theirs) = (a.hunks.iter().collect(), b.hunks.iter().collect());
    }
    let their_names: BTreeSet<_> = theirs.iter().flat_map(|hunk| &hunk.symbols).map(|it| &it.name).collect();
    let mut met = BTreeMap::new();
    for hunk in ours {
        for symbol in hunk.symbols.iter().filter(|it| !it.name.is_empty() && their_names.contains(&it.name)) {
            met.entry(symbol.name.as_str()).or_insert((Code::SameSymbol, hunk.start));
        }
    }
    for hunk in conflicts {
        met.insert(hunk.symbols.first().map_or("", |symbol| &symbol.name), (Code::WillConflict, hunk.start));
    }
    met
}

/// The new lines are counted from 0 in each hunk, so that the same change is equal in two lanes.
fn hunks_of(diff: &PublishedDiff) -> Vec<Hunk> {
    let hunk = |it: &PublishedHunk| Hunk { before: it.before(), after: 0..it.added, hash: it.hash.into() };
    diff.hunks.iter().map(hunk).collect()
}

/// For stacked lanes, which share pushed commits, only the unpushed changes count as a lane's own.
fn own_diff(file: &PublishedFile, is_stacked: bool) -> &PublishedDiff {
    file.unpushed.as_ref().filter(|_| is_stacked).unwrap_or(&file.own)
}
