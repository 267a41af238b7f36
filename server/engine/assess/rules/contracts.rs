//! `contract`: a verdict that is awaited or disputed, a reliance that I break, a promise that I do not keep.

use std::sync::Arc;

use super::stale_use::describe_change;
use crate::engine::assess::input::{ContractImpact, ContractMention, CrossFile, LedgerState};
use crate::engine::assess::my_edits::Edits;
use crate::engine::assess::{MyFile, RawFinding};
use crate::lanes;
use crate::model::ledger::{FileClaims, Item, ItemState, Op, Review, Side, Verdict};
use crate::model::words::{ago, quoted, saying, shell_word};
use crate::model::{Code, Finding, Focus, Means, NextStep, Severity, Symbol};
use crate::syntax::Language;

const REPLY: &str = "Reply with your verdict.";
const SETTLE: &str = "Settle it with them in the thread.";

/// `known` are the findings so far. A use that is known to break needs no second warning.
pub fn check(
    my_file: MyFile,
    ledger: &LedgerState,
    cross_file: &CrossFile,
    own: Option<&Edits>,
    known: &[RawFinding],
) -> Vec<RawFinding> {
    let (files, impact) = (&ledger.files, cross_file.contracts.get(my_file.path));
    let mut raw_findings = Vec::new();
    for item in &files.items {
        let Some(symbol) = item.symbol.as_ref().filter(|it| it.path == *my_file.path) else { continue };
        if item.who == files.me.name {
            raw_findings.extend(broken_promise(my_file, ledger, item, symbol));
            let disputes = files.reviews.iter().filter(|it| it.is_about(item) && is_disputed(it));
            raw_findings.extend(disputes.map(|review| disputed(my_file, files, item, symbol, review)));
        } else if let Some(review) = files.my_review(item).filter(|review| review.is_open()) {
            let finding = my_file.at_symbol(Code::Contract, Severity::Warning, &symbol.name);
            let signature = my_file.definition(&symbol.name).map(|it| it.signature.as_str());
            raw_findings.push(theirs(my_file, finding, "", &Arc::new(item.clone()), Some(review), signature));
        } else if item.side == Side::Relies {
            raw_findings.extend(broken_reliance(my_file, files, item, symbol, impact, own));
        }
    }
    if let Some(impact) = impact.filter(|impact| !impact.mentions.is_empty()) {
        // The mentions were found in an earlier text, so their lines are mapped through what I have typed since.
        let typed = my_file.text.map(|now| lanes::diff(&impact.text, now)).unwrap_or_default();
        for mention @ ContractMention { item, review, site, .. } in &impact.mentions {
            let line = lanes::map_lines(&typed, site.line..site.line + 1).start;
            let says_more = |RawFinding { finding, .. }: &RawFinding| {
                finding.code == Code::StaleUse && finding.line == line + 1 && finding.lane == item.lane
            };
            let is_retyped = typed.iter().any(|hunk| hunk.before.contains(&site.line));
            if !is_retyped && (review.is_some() || !known.iter().any(says_more)) {
                raw_findings.push(mention_finding(my_file, mention, line));
            }
        }
    }
    raw_findings
}

fn mention_finding(my_file: MyFile, mention: &ContractMention, line: u32) -> RawFinding {
    let ContractMention { item, review, signature, site } = mention;
    let (severity, here) = match item.is_text() {
        true => (Severity::Information, ", which this line may name"),
        false => (Severity::Warning, ", which you use here"),
    };
    let finding = my_file.at_lines(Code::Contract, severity, &(line..line + 1));
    let finding =
        Finding { focus: Some(Focus { line: finding.line, columns: site.columns.clone() }), ..finding };
    theirs(my_file, finding, here, item, review.as_ref(), signature.as_deref())
}

/// For a verdict that is awaited or disputed.
pub fn next_step(review: &Review) -> NextStep {
    match review.verdict {
        Some(_) => NextStep::new(SETTLE, Means::MessageThread(review.intent)),
        None => NextStep::new(REPLY, Means::GiveVerdict(review.intent)),
    }
}

/// The finding for another actor's item, to which I can reply. `signature` is the definition's in my lane.
fn theirs(
    my_file: MyFile,
    mut finding: Finding,
    here: &str,
    item: &Arc<Item>,
    review: Option<&Review>,
    signature: Option<&str>,
) -> RawFinding {
    let (thread, verdict) = (item.intent, review.map(|review| review.verdict));
    let (relation, next, means) = match verdict {
        Some(Some(verdict)) => (format!(", and you replied {verdict}"), SETTLE, Means::MessageThread(thread)),
        Some(None) => (", and awaits your verdict".to_owned(), REPLY, Means::GiveVerdict(thread)),
        None => (String::new(), REPLY, Means::GiveVerdict(thread)),
    };
    let shape =
        item.shape.as_deref().map(|shape| format!(" Its shape: {}.", quoted(shape))).unwrap_or_default();
    let message =
        format!("{}'s contract {}{here}{relation}{}.{shape}", item.who, item.phrase(), source(item, my_file));
    let is_removed = item.op == Some(Op::Remove);
    // The diff starts from the item's previous shape only if I was asked for a verdict, and so have seen that shape.
    let seen = item.previous_shape.as_deref().filter(|_| review.is_some());
    let old = seen.or(signature).filter(|_| item.shape.is_some() || is_removed);
    finding.detail = difference(old, item.shape.as_deref());
    let finding = finding.by(&item.who, &item.lane).saying(&message, facts(item, verdict));
    RawFinding { item: Some(item.clone()), ..finding.because(item.why.as_deref()).then(next, means).into() }
}

fn disputed(
    my_file: MyFile,
    files: &FileClaims,
    item: &Item,
    symbol: &Symbol,
    review: &Review,
) -> RawFinding {
    let who = &review.who;
    let lane = files.items.iter().find(|it| it.who == *who).map_or(who, |it| &it.lane);
    let verb = if review.verdict == Some(Verdict::Duplicate) { "duplicates" } else { "conflicts with" };
    let why = saying(review.text.as_deref());
    let message = format!(
        "{who} replied that your contract, which {}, {verb} their work{why} ({}).",
        item.phrase(),
        ago(review.at, my_file.now),
    );
    let finding = my_file.at_symbol(Code::Contract, Severity::Warning, &symbol.name).by(who, lane);
    let finding = finding.saying(&message, facts(item, Some(review.verdict)));
    finding.because(review.text.as_deref()).then(SETTLE, Means::MessageThread(item.intent)).into()
}

/// My own work changes what `item` relies on, and its owner has not agreed to that.
fn broken_reliance(
    my_file: MyFile,
    files: &FileClaims,
    item: &Item,
    symbol: &Symbol,
    impact: Option<&ContractImpact>,
    own: Option<&Edits>,
) -> Option<RawFinding> {
    let change = impact.into_iter().flat_map(|it| &it.breaking).find(|it| it.symbol.overlaps(symbol));
    // In a file that is no code, any edit may matter to somebody who relies on all of it.
    let is_edited = || {
        symbol.is_file() && !Language::is_code(my_file.path) && own.is_some_and(|own| !own.hunks.is_empty())
    };
    let changed = change.map(|it| &it.symbol).or_else(|| is_edited().then_some(symbol))?;
    // Git cannot tell who edited a shared worktree, so there the change is mine only if the ledger recorded my edit.
    let is_mine = item.worktree != files.me.worktree
        || files.recent_edits.iter().any(|it| it.who == files.me.name && it.symbol.overlaps(changed));
    let is_about_it = |review: &&Review| {
        review.who == item.who
            && review.owner == files.me.name
            && review.symbol.as_ref().is_some_and(|it| it.contains(changed))
    };
    let review = files.reviews.iter().find(is_about_it);
    let is_expected = item.shape.is_some() && change.is_some_and(|it| it.new_signature == item.shape);
    if !is_mine || is_expected || review.is_some_and(|review| review.verdict.is_some()) {
        return None;
    }

    let now = change.map(|it| &it.now).filter(|now| now.symbol.path == *my_file.path);
    let mut finding = match (now, own.and_then(|own| own.hunks.first())) {
        (Some(now), _) if my_file.definition(&now.symbol.name).is_some() => {
            my_file.at_symbol(Code::Contract, Severity::Warning, &now.symbol.name)
        }
        (Some(now), _) => my_file.at_lines(Code::Contract, Severity::Warning, &(now.line..now.line + 1)),
        (None, hunk) => {
            my_file.at_lines(Code::Contract, Severity::Warning, &hunk.map_or(0..1, |it| it.after.clone()))
        }
    };
    finding.symbol = changed.clone();
    finding.detail =
        change.and_then(|it| difference(it.old_signature.as_deref(), it.new_signature.as_deref()));
    let ask = "Ask them, by adding the change to your contract.";
    let (next, command) = match (review, change) {
        (Some(review), _) => {
            ("They have been asked; wait for their verdict.", format!("show {}", review.intent))
        }
        (None, Some(_)) => (ask, "draft --store".to_owned()),
        (None, None) => (ask, format!("add {} --side provides", shell_word(&item.name.to_string()))),
    };
    let describe_change = change.map_or_else(|| format!("changed {changed}"), describe_change);
    let message = format!(
        "{}'s contract {}{}, and you {describe_change}.",
        item.who,
        item.phrase(),
        source(item, my_file)
    );
    let facts = format!("{} {:?}", facts(item, None), finding.detail);
    let finding = finding.by(&item.who, &item.lane).because(item.why.as_deref()).saying(&message, facts);
    Some(finding.then(next, Means::Command(format!("elbow contract {command}"))).into())
}

fn broken_promise(my_file: MyFile, ledger: &LedgerState, item: &Item, symbol: &Symbol) -> Option<RawFinding> {
    let is_due =
        item.side == Side::Provides && item.state >= ItemState::Building && item.op != Some(Op::Remove);
    let shape = item.shape.as_deref().filter(|_| is_due)?;
    let definition = ledger.signature_checks.broken(symbol, shape, my_file.outline)?;
    let message = format!(
        "You promised another shape for {} {}: {}.",
        symbol.short(),
        ago(item.at, my_file.now),
        quoted(shape),
    );
    let command = format!(
        "elbow contract add {} --side provides --shape {}",
        shell_word(&item.name.to_string()),
        shell_word(&definition.signature)
    );
    let mut finding = my_file.at_definition(Code::Contract, Severity::Warning, definition);
    finding.detail = difference(Some(shape), Some(&definition.signature));
    let facts = format!("{} {}", facts(item, None), definition.signature);
    let finding = finding.by(&item.who, &item.lane).saying(&message, facts);
    Some(finding.then("Change the code, or the promise.", Means::Command(command)).into())
}

/// The end of a message about an item: its reason, its lane and its age.
fn source(item: &Item, my_file: MyFile) -> String {
    let why = saying(item.why.as_deref());
    format!("{why} ({}, {})", item.lane, ago(item.at, my_file.now))
}

fn is_disputed(review: &Review) -> bool {
    review.is_open() && review.verdict.is_some()
}

fn facts(item: &Item, verdict: Option<Option<Verdict>>) -> String {
    format!("{} {} {} {verdict:?}", item.intent, item.name, item.version)
}

/// Two shapes as a diff.
fn difference(old: Option<&str>, new: Option<&str>) -> Option<String> {
    let sides = [('-', old.filter(|_| old != new)), ('+', new)].into_iter();
    let lines = sides
        .flat_map(|(sign, shape)| shape.unwrap_or_default().lines().map(move |it| format!("{sign}{it}")));
    Some(lines.collect::<Vec<_>>().join("\n")).filter(|diff| !diff.is_empty())
}
