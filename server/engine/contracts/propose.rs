//! Items proposed from the code, so that nobody has to type a name or a signature.

use std::collections::HashSet;

use super::resolve::name_by_path;
use crate::engine::{Engine, no_progress};
use crate::model::ledger::{ItemName, ItemState, NewItem, Op, Side};
use crate::model::{Result, Symbol, limits, words};
use crate::syntax::uses::{self, Change, Workspace, code_name};

impl Engine {
    /// What my lane's own work provides, what can break others first, and then what its new code relies
    /// on. Nothing is stored until these go to [`Self::write_contract`].
    pub fn draft_contract(&self) -> Result<Vec<NewItem>> {
        let snapshot = self.snapshot(&no_progress)?;
        let summary = self.summaries(&snapshot).of_lane(&snapshot.me, &snapshot.me)?;
        let files = self.summaries(&snapshot).files_of(&snapshot.me);
        let changes = summary.changes().filter(|it| it.kind.is_some() && !is_test(&it.symbol));
        let mut found: Vec<_> = changes.map(|it| (Some(op(it.op)), &it.symbol, shape(it))).collect();
        found.sort_by_key(|&(op, symbol, _)| (matches!(op, Some(Op::Add | Op::Extend)), symbol));
        let relied = summary.relies().filter(|(symbol, _)| !is_test(symbol));
        found.extend(relied.map(|(symbol, signature)| (None, symbol, Some(signature.to_owned()))));
        let mut seen = HashSet::new();
        found.retain(|&(_, symbol, _)| seen.insert(symbol));
        if found.len() > limits::REQUEST_ITEMS_MAX {
            self.warn(&format!(
                "the draft has the first {} of {} items",
                limits::REQUEST_ITEMS_MAX,
                found.len()
            ));
            found.truncate(limits::REQUEST_ITEMS_MAX);
        }
        let (mut items, mut taken) = (Vec::new(), HashSet::new());
        for (op, symbol, shape) in found {
            let mut item = item(symbol, op, shape, &files)?;
            // Two packages of one repository can each have a module of the same name.
            if !taken.insert(item.name.clone()) {
                item.name = name_by_path(symbol)?;
            }
            items.push(item);
        }
        Ok(items)
    }

    /// The item that relies on a symbol as it is now.
    pub fn reliance(&self, symbol: &Symbol) -> Result<NewItem> {
        let (snapshot, symbol) = (self.snapshot(&no_progress)?, self.resolve(symbol, false)?);
        let outline = self.symbols(&symbol.path).unwrap_or_default();
        let signature = outline.named(&symbol.name).next().map(|it| it.signature.clone());
        item(&symbol, None, signature, &self.summaries(&snapshot).files_of(&snapshot.me))
    }
}

/// With no op, it relies.
fn item(symbol: &Symbol, op: Option<Op>, shape: Option<String>, files: &dyn Workspace) -> Result<NewItem> {
    let name = code_name(symbol, files).and_then(|name| name.parse::<ItemName>().ok());
    Ok(NewItem {
        name: name.map_or_else(|| name_by_path(symbol), Ok)?,
        symbol: Some(symbol.clone()),
        side: if op.is_some() { Side::Provides } else { Side::Relies },
        op,
        shape: shape.map(|shape| words::shortened(&shape, limits::SHAPE_CHARS_MAX - 1).into_owned()),
        state: op.map(|_| ItemState::Building),
    })
}

fn shape(change: &Change) -> Option<String> {
    let signature = change.new_signature.as_deref().unwrap_or_default();
    Some(match change.op {
        uses::Op::Move => format!("moved to {}\n{signature}", change.now.symbol),
        uses::Op::Remove => String::new(),
        _ => signature.to_owned(),
    })
}

fn op(op: uses::Op) -> Op {
    match op {
        uses::Op::Add => Op::Add,
        uses::Op::Extend => Op::Extend,
        uses::Op::Change => Op::Change,
        uses::Op::Remove => Op::Remove,
        uses::Op::Rename => Op::Rename,
        uses::Op::Move => Op::Move,
    }
}

/// Nobody builds on a test.
fn is_test(symbol: &Symbol) -> bool {
    symbol.path.is_test() || Symbol::name_contains("tests", &symbol.name)
}
