//! Holds a contract against the code as it lands.

use crate::engine::assess::signature_check::SignatureCheckCache;
use crate::engine::{Engine, no_progress};
use crate::lanes::{Lane, LaneSnapshot};
use crate::model::ledger::{IntentId, Item, ItemName, Op, ShowContract, Side};
use crate::model::words::quoted;
use crate::model::{RepoPath, Result, Symbol};
use crate::syntax::uses::Workspace;

impl Engine {
    /// The items that an intent provides in this worktree and that its code does not match, each with how.
    pub(in crate::engine) fn unmatched_items(
        &self,
        intent: Option<IntentId>,
    ) -> Result<Vec<(ItemName, String)>> {
        let (mut items, here) = (self.ask(ShowContract(intent))?.answer.items, self.caller().worktree);
        items.retain(|item| item.side == Side::Provides && !item.is_text() && item.worktree == here);
        let mut unkept = Vec::new();
        if !items.is_empty() {
            let snapshot = self.snapshot(&no_progress)?;
            for item in items {
                unkept.extend(self.mismatch(&snapshot, &snapshot.me, &item)?.map(|how| (item.name, how)));
            }
        }
        Ok(unkept)
    }

    /// How the code in a lane differs from an item, if it does.
    pub(in crate::engine) fn mismatch(
        &self,
        snapshot: &LaneSnapshot,
        lane: &Lane,
        item: &Item,
    ) -> Result<Option<String>> {
        let files = self.summaries(snapshot).files_of(lane);
        let outline_of =
            |path: &RepoPath| self.outlines.of(path, &snapshot.read(lane, path)?.unwrap_or_default());
        let is_there = |symbol: &Symbol| match symbol.is_file() {
            true => snapshot
                .list(lane, symbol.path.folder().as_ref().map_or("", RepoPath::as_str))
                .is_ok_and(|paths| paths.contains(&symbol.path)),
            false => {
                outline_of(&symbol.path).is_ok_and(|outline| outline.named(&symbol.name).next().is_some())
                    || files.facts(&symbol.path).is_some_and(|facts| facts.defines(&symbol.name))
            }
        };
        if matches!(item.op, Some(Op::Remove | Op::Rename | Op::Move)) {
            let stays = item.symbol.as_ref().is_some_and(is_there);
            return Ok(stays.then(|| "it is still there".to_owned()));
        }
        // What was placed before it was written may have come to stand behind a re-export.
        for symbol in item.symbol.iter().cloned().chain(self.candidate_symbols(snapshot, lane, &item.name)) {
            if is_there(&symbol) {
                let Some(shape) = item.shape.as_deref().filter(|_| !symbol.is_file()) else {
                    return Ok(None);
                };
                let outline = outline_of(&symbol.path)?;
                let actual = SignatureCheckCache::default().broken(&symbol, shape, &outline);
                return Ok(actual.map(|it| format!("it is {}, not {}", quoted(&it.signature), quoted(shape))));
            }
        }
        Ok(Some("it is not there".to_owned()))
    }
}
