//! `contract`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Tool, status};
use crate::agent::mcp::context::{Context, Lines, listed, section};
use crate::agent::render::verbatim;
use crate::engine::review_line;
use crate::model::ledger::{
    Item, ItemState, NewItem, Op, RemoveItems, Review, ShowContract, Side, WriteItems,
};
use crate::model::{Error, Result};

/// What your task changes that others can see, and what it relies on. Write it before you edit: owners of
/// colliding items are told. `add` also updates; `draft` proposes items from your changes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    action: Action,
    #[serde(default)]
    items: Vec<Entry>,
    /// For remove, or for search, where prefix* works
    #[serde(default)]
    names: Vec<String>,
    /// Actors to ask for a verdict
    #[serde(default)]
    mentions: Vec<String>,
    /// Words for the thread
    text: Option<String>,
    /// Default: your newest
    intent: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Add,
    Remove,
    Search,
    Show,
    Draft,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// path:Name, or KIND:name with py, rust, ts, go, table, endpoint, tool, env, file or event
    name: String,
    #[schemars(with = "String", extend("enum" = Side::WORDS))]
    side: Side,
    #[schemars(with = "Option<String>", extend("enum" = Op::WORDS))]
    op: Option<Op>,
    /// The signature or type that others build against
    shape: Option<String>,
    #[schemars(with = "Option<String>", extend("enum" = ItemState::WORDS))]
    state: Option<ItemState>,
}

impl Tool for Contract {
    const NAME: &str = "contract";

    fn run(self, context: &Context) -> Result<Lines> {
        let (engine, Self { action, items, names, mentions, text, intent }) = (&context.engine, self);
        let lines = match action {
            Action::Add if items.is_empty() && mentions.is_empty() => {
                return Err(Error::bad_input("`add` needs `items`, or `mentions` for those that it has"));
            }
            Action::Remove | Action::Search if names.is_empty() => {
                return Err(Error::bad_input("`remove` and `search` need `names`"));
            }
            Action::Add => {
                let item = |Entry { name, side, op, shape, state }| {
                    Ok(NewItem {
                        name: engine.item_name(&context.folder, &name)?.parse()?,
                        symbol: None,
                        side,
                        op,
                        shape,
                        state,
                    })
                };
                let items = items.into_iter().map(item).collect::<Result<_>>()?;
                let written = engine.write_contract(WriteItems { intent, items, mentions, text })?;
                let names = listed(written.items.iter().map(|item| &item.name));
                [
                    vec![format!("The contract of intent {} holds {names}.", written.intent.id)],
                    section("It collides with", written.collisions.iter().map(with_shape)),
                    section("Verdicts", written.asked.iter().map(review)),
                ]
                .concat()
            }
            Action::Remove => {
                let names =
                    names.into_iter().map(|name| engine.item_name(&context.folder, &name).unwrap_or(name));
                let removed = engine.remove_from_contract(RemoveItems { intent, names: names.collect() })?;
                vec![format!("Removed {}.", listed(removed.iter().map(|item| &item.name)))]
            }
            Action::Search => {
                let mut lines = Vec::new();
                for name in &names {
                    let hits = engine.search_contracts(name)?;
                    lines.extend(hits.items.iter().map(headline));
                    lines.extend(hits.more.then(|| format!("More items match {name}.")));
                }
                lines
            }
            Action::Show => {
                let shown = engine.ask(ShowContract(intent))?.answer;
                [
                    vec![format!("Intent {}", status::intent(&shown.intent))],
                    section("Items", shown.items.iter().map(with_shape)),
                    section("Verdicts", shown.reviews.iter().map(review)),
                ]
                .concat()
            }
            Action::Draft => {
                let proposal = |NewItem { name, side, op, shape, .. }| {
                    let op = op.map(|op| format!(", {op}")).unwrap_or_default();
                    format!("{name} ({side}{op}){}", code(" Shape", shape.as_ref()))
                };
                section(
                    "Not stored yet; add those that matter",
                    engine.draft_contract()?.into_iter().map(proposal),
                )
            }
        };
        Ok(if lines.is_empty() { vec!["No items.".to_owned()] } else { lines })
    }
}

pub fn headline(item: &Item) -> String {
    format!("{} {} (intent {}, {}, {})", item.who, item.phrase(), item.intent, item.side, item.state)
}

fn with_shape(item: &Item) -> String {
    let (now, before) = (code(" Shape", item.shape.as_ref()), code(" Before", item.previous_shape.as_ref()));
    format!("{}.{now}{before}", headline(item))
}

pub fn review(review: &Review) -> String {
    format!("{} in thread {}, {}", review.name, review.intent, review_line(review))
}

fn code(label: &str, shape: Option<&String>) -> String {
    shape.map(|shape| format!("{label}: {}", verbatim(shape))).unwrap_or_default()
}
