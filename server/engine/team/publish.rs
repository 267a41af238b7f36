//! Tells the team where my lane's changes are.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::engine::assess::changed_symbols::{Version, changed_in_bodies, changed_symbols};
use crate::engine::{Engine, Membership, no_progress};
use crate::lanes::{Hunk, LaneSnapshot, Outgoing, Text};
use crate::model::ledger::{
    ChangeKind, HunkSymbol, LaneHead, ListLanes, PublishLane, PublishedWork, WithdrawLanes,
};
use crate::model::{ErrorCode, OrError, Publish, RepoPath, Result, Time, limits};
use crate::syntax::uses::Summary;
use crate::syntax::{Content, Language, Outline, shared_name, without_values};

impl Engine {
    /// Brings the lanes that this clone has published up to date.
    /// It does nothing without a team. A failure is a warning: what others did can still be checked.
    pub fn publish(&self, snapshot: &LaneSnapshot) {
        let Ok(Some(team)) = self.membership() else { return };
        // What git steps through is not my work. The lane stays as it was until git is done.
        if self.location.is_rebasing_or_bisecting() || team.is_silenced_by_ci() {
            return;
        }
        // That the team is away is said with its last known state.
        if let Err(error) = self.send_lane(snapshot, &team.name, team.publish)
            && error.code != ErrorCode::LedgerUnreachable
        {
            self.warn(&format!("your lane was not published: {error}"));
        }
    }

    /// For a process that has no snapshot at hand, and without a team no reason to make one.
    pub fn publish_afresh(&self) {
        if self.has_team() {
            self.snapshot(&no_progress).iter().for_each(|snapshot| self.publish(snapshot));
        }
    }

    /// What `publish` sends at this level. `None` if there is nothing to tell.
    pub fn outgoing(&self, snapshot: &LaneSnapshot, level: Publish) -> Result<Option<PublishedWork>> {
        let mut outgoing =
            snapshot.outgoing(level, &|path, old, new, hunks| self.label(path, old, new, hunks))?;
        // Summaries are cached by the lane's name, and my own may have seen more than this level shares.
        outgoing.lane.name += &format!(" {level:?}");
        let (skew, mut work) = (self.skew(), self.with_summary(snapshot, outgoing)?);
        work.convert_times(|time| skew.to_ledger(time));
        // With no files, it still says that what was pushed has been taken back.
        Ok((!work.files.is_empty() || work.omitted > 0 || !work.pushed.is_empty()).then_some(work))
    }

    pub(super) fn with_summary(&self, snapshot: &LaneSnapshot, outgoing: Outgoing) -> Result<PublishedWork> {
        let Outgoing { mut work, lane, mut changes } = outgoing;
        let mut additions = BTreeMap::new();
        for (change, key) in changes.iter().filter_map(|it| Some((it, snapshot.key_at_fork(&work.fork)?))) {
            let added = self.summaries(snapshot).additions(&lane, change).unwrap_or_default();
            let hashes: Vec<_> = added.into_iter().map(|it| it.keyed(&key).fingerprint).collect();
            additions.extend((!hashes.is_empty()).then(|| (change.path.clone(), hashes)));
        }
        changes.retain(|change| Language::is_code(&change.path));
        let summary = self.summaries(snapshot).of_changes(&lane, &changes);
        work.omits_summary = !summary.unread.is_empty();
        let mut summary = summary.summary.without_values();
        summary.additions = additions;
        if summary != Summary::default() {
            work.summary = Some(serde_json::to_string(&summary).or_error(ErrorCode::Io, "write a summary")?);
        }
        // The times may still gain a digit, and a lane that is kept gains its id.
        if serde_json::to_vec(&work).is_ok_and(|json| json.len() + (8 << 10) > limits::LANE_BYTES_MAX) {
            (work.summary, work.omits_summary) = (None, true);
        }
        Ok(work)
    }

    /// Whoever lowers the level takes back at once what the old one shared.
    pub(crate) fn withdraw_below(&self, old: Option<&Membership>, level: Publish) {
        if old.is_some_and(|old| level < old.publish)
            && let Err(error) = self.withdraw_lanes()
        {
            self.warn(&format!("what you published stays until this clone next reaches the team: {error}"));
        }
    }

    /// Withdraws every lane of this clone.
    pub(crate) fn withdraw_lanes(&self) -> Result<()> {
        let ids = self.worktree_ids();
        let heads = self.request_or_stale(ListLanes)?.reply.answer.into_iter();
        self.withdraw(heads.map(|head| head.worktree).filter(|id| ids.is_here(id)).collect())
    }

    fn send_lane(&self, snapshot: &LaneSnapshot, owner: &str, level: Publish) -> Result<()> {
        let ids = self.worktree_ids();
        let here = ids.of(&self.location);
        let mut heads = self.lane_heads()?;
        heads.retain(|head| head.owner == owner && ids.is_here(&head.worktree));
        if level == Publish::Nothing {
            return self.withdraw(heads.into_iter().map(|head| head.worktree).collect());
        }
        let work = self.outgoing(snapshot, level)?;
        let digest = work.as_ref().map(PublishedWork::digest).transpose()?;
        let mine = heads.iter().find(|head| head.worktree == here).cloned();
        // What is kept goes first, so that no reader finds the work in neither lane.
        let mut ended = self.keep_past_work(snapshot, heads, work.as_ref())?;

        let now = self.ledger_time(Time::now());
        let is_current = |head: &LaneHead| {
            Some(&head.digest) == digest.as_ref() && now.since(head.confirmed) < limits::LANE_RENEWS
        };
        match work {
            Some(work) if !mine.as_ref().is_some_and(is_current) => {
                work.omissions().inspect(|omissions| self.warn(&format!("of your lane, {omissions}")));
                self.keep_versions(&work.files);
                self.send(work)?;
            }
            Some(_) => {}
            None => ended.extend(mine.map(|head| head.worktree)),
        }
        self.withdraw(ended)
    }

    /// The next publication reads it back from the cache, to see what has changed.
    pub(super) fn send(&self, work: PublishedWork) -> Result<()> {
        self.cache.put("published", work.digest()?.as_bytes(), &work);
        self.ask(PublishLane(work)).map(drop)
    }

    fn withdraw(&self, worktrees: Vec<String>) -> Result<()> {
        if worktrees.is_empty() { Ok(()) } else { self.ask(WithdrawLanes(worktrees)).map(drop) }
    }

    pub(super) fn label(
        &self,
        path: &RepoPath,
        before: &Text,
        after: &Text,
        hunks: &[Hunk],
    ) -> Vec<Vec<HunkSymbol>> {
        let mut labels = vec![Vec::new(); hunks.len()];
        if Language::of(path).is_some_and(|language| language.content == Content::Data) {
            return labels;
        }
        let old = self.outlines.of(path, before).unwrap_or_default();
        let old = Version { text: before, outline: &old };
        let mut new = Arc::<Outline>::default();
        let touched = changed_in_bodies(old, after, hunks).unwrap_or_else(|| {
            new = self.outlines.of_edited(path, before, after).unwrap_or_default();
            changed_symbols(old, Version { text: after, outline: &new }, hunks)
        });
        for changed in touched {
            let shared = shared_name(path, &changed.name);
            if shared != changed.name {
                let label =
                    HunkSymbol { name: shared.to_owned(), kind: ChangeKind::Changed, signature: None };
                labels[changed.hunk].push(label);
                continue;
            }
            let written =
                new.named(&changed.name).find(|it| hunks[changed.hunk].after.contains(&it.name_line));
            let signature = written
                .filter(|_| changed.kind != ChangeKind::Removed)
                .map(|it| without_values(&it.signature));
            labels[changed.hunk].push(HunkSymbol { name: changed.name, kind: changed.kind, signature });
        }
        labels
    }
}
