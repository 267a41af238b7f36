//! Finds breaks that merge cleanly, by comparing my changed definitions and new uses with those of the other lanes.
//!
//! The cost depends on the size of my change, not of theirs. A first pass picks the lanes in which something seems to
//! break. Only those get the exact comparison, which leaves out the work that we share.

mod merged_uses;
mod narrowing;
mod same_checkout;
mod search;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::search::Search;
use super::summaries::Summarized;
use super::{Analysis, Scope};
use crate::engine::assess::input::{CrossFile, OtherLaneWork, StaleUseGroup};
use crate::lanes::{Change, FileView, Lane, LaneKind};
use crate::model::{Gap, RepoPath, Result, Symbol, Time};
use crate::syntax::uses::{Cause, SearchTerm, StaleUse, Summary, stale_uses};
use crate::syntax::{FINGERPRINT, Language};

/// In a lane with at most this many changed source files, all of them are parsed. That also finds a use under an alias,
/// which a search by name would miss.
const FILES_READ_WHOLE: usize = 8;

/// Looking at this many files in each worktree is quicker than listing all its changes.
const FILES_LOOKED_UP_MAX: usize = 32;

/// The summaries of small lanes, by name. They are kept because an overview compares each with every other lane.
#[derive(Default)]
pub struct KnownSummaries(Mutex<HashMap<String, Result<Arc<Summary>>>>);

type Views<'a> = [(&'a RepoPath, Result<FileView>)];

impl Analysis<'_> {
    /// `changes` and `views` are those of the files that are being checked.
    pub(super) fn stale_uses(&self, changes: &[Change], views: &Views, scope: &Scope) -> CrossFile {
        let mut found = CrossFile::default();
        let is_edited = |change: &&Change| change.before != change.after || change.old_path.is_some();
        let edited: Vec<_> =
            changes.iter().filter(|it| Language::is_code(&it.path)).filter(is_edited).cloned().collect();
        let failure = self.add_breaks_of_merged_uses(&mut found, &edited).err();
        found.gaps.extend(failure.map(Gap::from));
        let failure = self.add_stale_uses(&mut found, edited, views, scope).err();
        found.gaps.extend(failure.map(Gap::from));
        let failure = self.add_breaks_in_my_checkout(&mut found).err();
        found.gaps.extend(failure.map(Gap::from));
        found
    }

    fn add_stale_uses(
        &self,
        found: &mut CrossFile,
        mut changes: Vec<Change>,
        views: &Views,
        scope: &Scope,
    ) -> Result<()> {
        let (lane, summaries, mut others) = (self.lane()?, self.summaries()?, self.others()?);
        // A teammate's lane has no text, so it is compared only with other teammates. Its breaks with a local lane are
        // found by the check from that lane.
        others.retain(|other| lane.teammate.is_none() || other.teammate.is_some());
        // A small lane is summarized first, so that only the files that matter are read in other worktrees. They are
        // scanned after all for an overview, which needs their changes anyway, and if a file of mine cannot be parsed,
        // to learn whether it concerns anybody.
        let small_lane = (scope.is_whole_lane && self.is_mine() && is_parsing_cheaper(&changes, &others))
            .then(|| summaries.of_changes(lane, &changes))
            .filter(|mine| mine.unread.is_empty());
        let skips_scans = small_lane.is_some();
        let lists_lanes =
            (scope.is_whole_lane && !skips_scans) || others.iter().all(|other| other.kind == LaneKind::Trunk);
        // The changes are not narrowed for an editor, which must know which files to watch before any lane has changed
        // them.
        if lists_lanes && scope.open.is_none() {
            self.narrow_to_what_they_concern(&mut changes, &others);
        }
        if changes.is_empty() {
            return Ok(());
        }
        let mine = match lane.teammate {
            Some(_) => summaries.of_files(lane, lane, &|_| true)?,
            None => small_lane.unwrap_or_else(|| summaries.of_changes(lane, &changes)),
        };
        for (path, error) in &mine.unread {
            let gap = Gap { message: format!("{path}: {error}"), ..error.clone().into() };
            found.gaps.push(if changes.iter().any(|it| it.path == *path) { gap.in_file(path) } else { gap });
        }
        let search = Search::about(&mine);
        if scope.open.is_some() {
            found.folders_to_watch = self.folders_to_watch(&search, &mine.summary, &others)?;
        }
        if search.is_empty() {
            return Ok(());
        }
        let looks_up_files =
            !scope.is_whole_lane || (skips_scans && search.paths.len() <= FILES_LOOKED_UP_MAX);
        if looks_up_files && search.terms.is_empty() {
            let definers = self.lanes_changing(&search, &mine.summary, views)?;
            others.retain(|other| other.teammate.is_some() || definers.iter().any(|it| it.is(other)));
        }
        others.retain(|other| has_usable_summary(other, &changes, &search, &mut found.gaps));
        let mut reported = Vec::new();
        let suspects = self.each(&others, |other| self.seems_to_break(other, &mine.summary, &search));
        for (other, is_suspect) in others.into_iter().zip(suspects) {
            tracing::trace!(lane = other.name, ?is_suspect, "looked for broken uses");
            let added = is_suspect
                .and_then(|it| if it { self.add_breaks_with(found, other, &mut reported) } else { Ok(()) });
            // A lane that cannot be read gets a gap, and the others are still compared.
            found.gaps.extend(added.err().map(|error| Gap::from(error).in_lane(&other.name)));
        }
        Ok(())
    }

    /// The source files that another lane has changed. For a trunk, those with changes that this lane does not have
    /// yet.
    fn source_paths(&self, other: &Lane) -> Result<Vec<RepoPath>> {
        let paths = self.snapshot()?.changed_paths_seen_from(other, self.lane()?)?;
        Ok(paths.iter().filter(|path| Language::is_code(path)).cloned().collect())
    }

    /// The lanes whose work in the search's files may alter a name that I use.
    fn lanes_changing(&self, search: &Search, mine: &Summary, at_hand: &Views) -> Result<Vec<Arc<Lane>>> {
        let (snapshot, names, mut lanes) = (self.snapshot()?, mine.names_used(), Vec::new());
        for path in search.paths.iter().filter(|path| Language::is_code(path)) {
            let view = match at_hand.iter().find(|(known, _)| *known == path) {
                Some((_, view)) => view.clone()?,
                None if snapshot.read(self.lane()?, path).is_ok_and(|text| text.is_none()) => continue,
                None => snapshot.file(self.lane()?, path)?,
            };
            if view.other_changes.is_empty() && view.gaps.is_empty() {
                continue;
            }
            let work = self.file_work_from(path, view)?;
            let has_my_locals = |name: &str| {
                let symbol = Symbol::new(path.clone(), name);
                mine.functions_with_locals().any(|function| function.overlaps(&symbol))
            };
            let may_alter = |theirs: &&Arc<OtherLaneWork>| {
                let change = &theirs.other_change;
                change.path != *path
                    || change.theirs.is_none()
                    || theirs.changed_symbols.iter().any(|changed| match changed.name.as_str() {
                        // Adding an import takes no name away.
                        "" => !change.hunks[changed.hunk].before.is_empty(),
                        name => {
                            name.split(['.', ':']).any(|part| names.contains(part)) || has_my_locals(name)
                        }
                    })
            };
            lanes.extend(work.theirs.iter().filter(may_alter).map(|theirs| theirs.other_change.lane.clone()));
            // A lane with a gap here is kept, so that the exact comparison reports why it could not be compared.
            let has_gap =
                |lane: &&Arc<Lane>| work.gaps.iter().any(|gap| gap.path.is_some() && gap.lane == lane.name);
            lanes.extend(snapshot.lanes.iter().filter(has_gap).cloned());
        }
        Ok(lanes)
    }

    fn seems_to_break(&self, other: &Arc<Lane>, mine: &Summary, search: &Search) -> Result<bool> {
        let paths = self.source_paths(other)?;
        // A teammate's lane is never skipped: its summary is already here, and does not list the files that its uses
        // depend on.
        if other.teammate.is_none() && !paths.iter().any(|path| search.may_concern(mine, path)) {
            return Ok(false);
        }
        let seen_from = if other.kind == LaneKind::Trunk { self.lane()? } else { other };
        let whole = (other.kind != LaneKind::Trunk && is_read_whole(other, &paths))
            .then(|| self.known_summary(other));
        // If the whole summary fails, the file at fault may be irrelevant, so only the files that the search concerns
        // are tried.
        let theirs = match whole {
            Some(Ok(summary)) => summary,
            _ => self.summary_for(search, mine, other, seen_from)?.into(),
        };
        Ok(!stale_uses(mine, &theirs).is_empty() || !stale_uses(&theirs, mine).is_empty())
    }

    fn known_summary(&self, lane: &Lane) -> Result<Arc<Summary>> {
        if let Some(known) = self.known.0.lock().get(&lane.name) {
            return known.clone();
        }
        let summary =
            self.cached_for_commits(lane, lane, (), || self.summaries()?.of_lane(lane, lane)).map(Arc::new);
        self.known.0.lock().insert(lane.name.clone(), summary.clone());
        summary
    }

    /// The summary of those files of another lane that the search concerns.
    fn summary_for(
        &self,
        search: &Search,
        mine: &Summary,
        other: &Lane,
        seen_from: &Lane,
    ) -> Result<Summary> {
        let summaries = self.summaries()?;
        if other.teammate.is_some() {
            return summaries.of_lane(other, seen_from);
        }
        self.cached_for_commits(other, seen_from, search, || {
            let mut changes = summaries.changes(other, seen_from, &|path| search.may_concern(mine, path))?;
            if changes.len() > FILES_READ_WHOLE {
                changes.retain(|change| search.concerns(change, summaries));
            }
            summaries.of_changes(other, &changes).complete()
        })
    }

    /// Caches `make` on disk for a lane that is only commits. Their ids are the key, so a hit reads no file.
    pub(super) fn cached_for_commits<T: Serialize + DeserializeOwned>(
        &self,
        lane: &Lane,
        seen_from: &Lane,
        what: impl Hash,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Some(history) = self.snapshot()?.history_key(lane, seen_from) else { return make() };
        let (cache, mut key) = (self.readers.cache, DefaultHasher::new());
        (history, FINGERPRINT, what).hash(&mut key);
        let key = key.finish().to_le_bytes();
        cache
            .get("branch-summary", &key)
            .map_or_else(|| make().inspect(|it| cache.put("branch-summary", &key, it)), Ok)
    }

    /// My uses that another lane breaks, and its uses that I break.
    fn breaks_with(&self, other: &Lane) -> Result<[Vec<StaleUse>; 2]> {
        let mine: Summarized = self.summaries()?.of_files(self.lane()?, other, &|_| true)?;
        let mut search = Search::about(&mine);
        let mut theirs = self.summary_for(&search, &mine.summary, other, self.lane()?)?;
        // A definition that seems gone may have moved to a file that I had no reason to read.
        let gone = stale_uses(&theirs, &mine.summary).into_iter().filter(|it| it.cause == Cause::Gone);
        let terms = search.terms.len();
        search.terms.extend(gone.map(|it| SearchTerm::naming(&it.change.symbol)));
        if search.terms.len() > terms {
            theirs = self.summary_for(&search, &mine.summary, other, self.lane()?)?;
        }
        Ok([stale_uses(&theirs, &mine.summary), stale_uses(&mine.summary, &theirs)])
    }

    fn add_breaks_with(
        &self,
        found: &mut CrossFile,
        other: &Arc<Lane>,
        reported: &mut Vec<StaleUse>,
    ) -> Result<()> {
        let [mut in_mine, mut in_theirs] = self.breaks_with(other)?;
        // Work that is in several lanes is reported once.
        in_mine.retain(|it| !reported.contains(it));
        in_theirs.retain(|it| !reported.contains(it));
        reported.extend(in_mine.iter().chain(&in_theirs).cloned());
        self.add_groups(found, other, None, [in_mine, in_theirs])
    }

    /// `agent` is set if the other side is another agent in this lane's own worktree.
    fn add_groups(
        &self,
        found: &mut CrossFile,
        other: &Arc<Lane>,
        agent: Option<&str>,
        [in_mine, mut in_theirs]: [Vec<StaleUse>; 2],
    ) -> Result<()> {
        in_theirs.sort_by(|a, b| Symbol::cmp(&a.change.symbol, &b.change.symbol));
        let mine = in_mine.chunks(1).map(|uses| (true, uses));
        let theirs = in_theirs.chunk_by(|a, b| a.change == b.change).map(|uses| (false, uses));
        for (use_is_mine, uses) in mine.chain(theirs) {
            let (used, defined) = (&uses[0].path, &uses[0].change.now.symbol.path);
            let (here, there) = if use_is_mine { (used, defined) } else { (defined, used) };
            let saved =
                other.worktree.as_ref().and_then(|it| it.file(there).metadata().ok()?.modified().ok());
            let changed_at = saved.map_or(other.moved_at, Time::from);
            let text = self.snapshot()?.read(self.lane()?, here)?.unwrap_or_default();
            let groups = &mut found.stale_uses.entry(here.clone()).or_insert((text, Vec::new())).1;
            groups.push(StaleUseGroup {
                lane: other.clone(),
                agent: agent.map(str::to_owned),
                changed_at,
                use_is_mine,
                is_from_trunk: false,
                uses: uses.to_vec(),
            });
        }
        Ok(())
    }
}

/// A teammate's summary may be malformed, or lack files. That is a gap only where my change is in one of
/// their files or leads to one.
fn has_usable_summary(other: &Lane, changes: &[Change], search: &Search, gaps: &mut Vec<Gap>) -> bool {
    let Some(teammate) = &other.teammate else { return true };
    let work = &teammate.published.work;
    let is_usable = work.summary.as_deref().is_none_or(|json| Summary::received(json).is_ok());
    let is_missing = |path: &&RepoPath| {
        Language::is_code(path)
            && (teammate.omits(path) || ((work.omits_summary || !is_usable) && teammate.file(path).is_some()))
    };
    let is_mine = |path: &RepoPath| changes.iter().any(|change| change.path == *path);
    let cause = if is_usable { "were not published" } else { "are malformed" };
    for path in changes
        .iter()
        .map(|it| &it.path)
        .chain(search.paths.iter().filter(|it| !is_mine(it)))
        .filter(is_missing)
    {
        let gap = Gap::new(&other.name, format!("their definitions and uses in {path} {cause}"), true);
        gaps.push(if is_mine(path) { gap.in_file(path) } else { gap });
    }
    is_usable
}

fn is_read_whole(lane: &Lane, source_paths: &[RepoPath]) -> bool {
    lane.teammate.is_some() || source_paths.len() <= FILES_READ_WHOLE
}

/// Whether parsing my changes costs less than listing the other lanes' changes, which takes a scan of each worktree.
pub(super) fn is_parsing_cheaper(changes: &[Change], others: &[&Arc<Lane>]) -> bool {
    changes.len() <= FILES_READ_WHOLE && others.iter().any(|other| other.worktree.is_some())
}
