//! The overview's nodes for contracts, their items and the verdicts that are open.

use super::{CHILDREN_SHOWN, Tree, node};
use crate::engine::review_line;
use crate::lsp::commands::{Action, Target};
use crate::lsp::extensions::Node;
use crate::model::ledger::{Item, LedgerOverview, OpenContract};
use crate::model::words::{self, count};

impl Tree<'_> {
    pub(super) fn contract(&self, contract: &OpenContract, board: &LedgerOverview) -> Node {
        let intent = board.intents.iter().find(|intent| intent.id == contract.intent);
        let reviews: Vec<_> = board.reviews.iter().filter(|it| it.intent == contract.intent).collect();
        let awaits_me = reviews.iter().any(|review| review.who == self.me && review.verdict.is_none());
        let who = if contract.who == self.me { "you" } else { &contract.who };
        let state =
            if awaits_me { "awaits your verdict".to_owned() } else { count(contract.items.len(), "item") };
        // What is open comes first, where a long contract cannot hide it.
        let mut items: Vec<_> = contract.items.iter().collect();
        items.sort_by_key(|item| !reviews.iter().any(|review| review.is_about(item)));
        let children = items.into_iter().take(CHILDREN_SHOWN).map(|item| {
            let verdicts = reviews.iter().filter(|it| it.is_about(item)).map(|it| review_line(it));
            self.item(item, &verdicts.collect::<Vec<_>>().join("; "))
        });
        Node {
            expanded: !reviews.is_empty(),
            children: children.collect(),
            ..node("contract", intent.map_or("", |it| &it.description), &format!("{who}, {state}"))
        }
    }

    fn item(&self, item: &Item, verdicts: &str) -> Node {
        let target = Target {
            uri: self.worktree.uri(None),
            intent: Some(item.intent),
            item: Some(item.name.to_string()),
            seen: Some(item.version),
            ..Target::default()
        };
        let label = format!("{} {}", item.side.verb(item.op), item.name);
        Node {
            tooltip: item.shape.as_deref().map(words::plain_lines),
            location: item.symbol.as_ref().and_then(|symbol| self.place(symbol)),
            actions: Vec::from_iter((item.who != self.me).then(|| Action::Reply.command("Reply…", &target))),
            ..node("symbol", &label, if verdicts.is_empty() { item.state.as_str() } else { verdicts })
        }
    }
}
