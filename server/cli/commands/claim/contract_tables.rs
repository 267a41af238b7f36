//! Contracts and verdicts for a terminal.

use std::collections::BTreeSet;

use crate::cli::style::{FAINT, GOOD, NAME, PLAIN, STRONG, WARNING, paint};
use crate::cli::table::Table;
use crate::engine::review_line;
use crate::model::ledger::{
    Contract, Hits, Item, ItemName, LedgerOverview, NewItem, Op, Review, Side, Written,
};
use crate::model::words::{self, count, quoted};

/// A row has room for this much of a shape; `contract show` has all of it.
const SHAPE_CHARS: usize = 72;

pub fn written(Written { intent, items, collisions, asked }: &Written) -> String {
    let stored = format!("{} in the contract of intent {}:", count(items.len(), "item"), intent.id);
    let mut text = format!("{} {stored} {}\n", paint(GOOD, "Stored"), quoted(&intent.description));
    let rows: Table = items.iter().map(|item| [String::from(" ")].into_iter().chain(row(item))).collect();
    text +=
        &format!("{rows}\n{}", collisions.iter().map(owned_row).collect::<Table>().titled("Collides with"));
    let (mine, theirs): (Vec<_>, Vec<_>) = asked.iter().partition(|review| review.who == intent.who);
    for who in BTreeSet::from_iter(theirs.iter().map(|review| &review.who)) {
        text += &(paint(PLAIN, format!("Asked {who} for a verdict.")) + "\n");
    }
    text.extend(BTreeSet::from_iter(mine.iter().map(|review| review.intent)).into_iter().map(answer));
    text
}

pub fn drafted(items: &[NewItem]) -> String {
    if items.is_empty() {
        return "Nothing to propose: this lane changes no definition and adds no use of one.".to_owned();
    }
    let rows = items.iter().map(|it| cells(it.side, it.op, &it.name, it.shape.as_deref()));
    rows.collect::<Table>().titled("Proposed")
        + "Nothing is stored yet. To store it: elbow contract draft --store"
}

pub fn hits(hits: &Hits) -> String {
    if hits.items.is_empty() {
        return "No contract has such an item. Give a whole name (py:shop.tax.tax), or its start ('py:shop.*').".to_owned();
    }
    let more = if hits.more { paint(FAINT, "and more; give a longer prefix") } else { String::new() };
    format!("{}{more}", hits.items.iter().map(owned_row).collect::<Table>())
}

pub fn contract(Contract { intent, items, reviews }: &Contract, me: &str) -> String {
    let title = paint(STRONG, format!("Intent {}: {}", intent.id, quoted(&intent.description)));
    let mut text =
        format!("{title} {}\n", paint(FAINT, format!("({}, {}, {})", intent.who, intent.lane, intent.state)));
    for item in items {
        let place = item.symbol.as_ref().map(ToString::to_string).filter(|it| it != item.name.text());
        let notes = place.map_or_else(|| item.state.to_string(), |place| format!("{}, {place}", item.state));
        let [verb, name, _] = cells(item.side, item.op, &item.name, None);
        text += &format!("\n  {verb} {name}  {}\n", paint(FAINT, notes));
        let shape = words::plain_lines(item.shape.as_deref().unwrap_or_default());
        text.extend(shape.lines().map(|line| format!("    {} {line}\n", paint(FAINT, "|"))));
        text.extend(reviews.iter().filter(|it| it.is_about(item)).map(|it| format!("    {}\n", verdict(it))));
    }
    if items.is_empty() {
        text += "It has no items.\n";
    }
    let awaits_me = reviews.iter().any(|review| review.who == me && review.verdict.is_none());
    if awaits_me { format!("{text}\n{}", answer(intent.id)) } else { text }
}

/// For `status`.
pub fn item_rows(board: &LedgerOverview) -> impl ExactSizeIterator<Item = Vec<String>> {
    let items: Vec<_> = board.contracts.iter().flat_map(|contract| &contract.items).collect();
    items.into_iter().map(owned_row)
}

/// For `status`.
pub fn verdict_rows(board: &LedgerOverview) -> impl ExactSizeIterator<Item = Vec<String>> {
    let row = |it: &Review| {
        vec![paint(FAINT, it.intent), paint(PLAIN, &it.owner), paint(NAME, &it.name), verdict(it)]
    };
    board.reviews.iter().map(row)
}

fn answer(thread: u64) -> String {
    format!(
        "Your verdict is awaited: elbow reply {thread} (compatible | depends-on | conflicts | duplicate) [TEXT]\n"
    )
}

fn verdict(review: &Review) -> String {
    paint(if review.is_open() { WARNING } else { GOOD }, review_line(review))
}

fn owned_row(item: &Item) -> Vec<String> {
    [paint(FAINT, item.intent), paint(PLAIN, &item.who)].into_iter().chain(row(item)).collect()
}

fn row(item: &Item) -> [String; 4] {
    let [verb, name, shape] = cells(item.side, item.op, &item.name, item.shape.as_deref());
    let state = if item.side == Side::Provides { item.state.as_str() } else { "" };
    [verb, name, paint(FAINT, state), shape]
}

fn cells(side: Side, op: Option<Op>, name: &ItemName, shape: Option<&str>) -> [String; 3] {
    let shape = words::shortened(shape.unwrap_or_default(), SHAPE_CHARS);
    [paint(PLAIN, side.verb(op)), paint(NAME, name), paint(PLAIN, shape)]
}
