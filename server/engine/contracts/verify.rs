//! Holds a contract against the code as it lands.

use crate::engine::assess::signature_check::SignatureCheckCache;
use crate::engine::{Engine, no_progress};
use crate::lanes::LaneSnapshot;
use crate::model::ledger::{IntentId, Item, ItemName, Op, ShowContract, Side};
use crate::model::words::quoted;
use crate::model::{Result, Symbol};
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
                unkept.extend(self.mismatch(&snapshot, &item)?.map(|how| (item.name, how)));
            }
        }
        Ok(unkept)
    }

    fn mismatch(&self, snapshot: &LaneSnapshot, item: &Item) -> Result<Option<String>> {
        let files = self.summaries(snapshot).files_of(&snapshot.me);
        let is_there = |symbol: &Symbol| match symbol.is_file() {
            true => self.location.file(&symbol.path).exists(),
            false => {
                self.symbols(&symbol.path).is_ok_and(|outline| outline.named(&symbol.name).next().is_some())
                    || files.facts(&symbol.path).is_some_and(|facts| facts.defines(&symbol.name))
            }
        };
        if matches!(item.op, Some(Op::Remove | Op::Rename | Op::Move)) {
            let stays = item.symbol.as_ref().is_some_and(is_there);
            return Ok(stays.then(|| "it is still there".to_owned()));
        }
        // What was placed before it was written may have come to stand behind a re-export.
        for symbol in
            item.symbol.iter().cloned().chain(self.candidate_symbols(snapshot, &snapshot.me, &item.name))
        {
            if is_there(&symbol) {
                let Some(shape) = item.shape.as_deref().filter(|_| !symbol.is_file()) else {
                    return Ok(None);
                };
                let outline = self.symbols(&symbol.path)?;
                let actual = SignatureCheckCache::default().broken(&symbol, shape, &outline);
                return Ok(actual.map(|it| format!("it is {}, not {}", quoted(&it.signature), quoted(shape))));
            }
        }
        Ok(Some("it is not there".to_owned()))
    }
}
