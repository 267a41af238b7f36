//! Commands on contracts and verdicts, and the code actions that offer them.

use std::collections::BTreeSet;

use super::{Action, Call, Target};
use crate::engine::LedgerState;
use crate::lsp::document::View;
use crate::lsp::requests::Offer;
use crate::model::ledger::{GiveVerdict, ItemName, NewItem, Review, Side, Verdict, WriteItems};
use crate::model::words::count;
use crate::model::{Error, ErrorCode, Finding, Result, Symbol};

/// Each takes four lines of a menu.
const ITEMS_OFFERED: usize = 3;

const REPLIES: [(Verdict, &str); 4] = [
    (Verdict::Compatible, "Reply compatible…"),
    (Verdict::DependsOn, "Reply depends on…"),
    (Verdict::Conflicts, "Reply conflicts…"),
    (Verdict::Duplicate, "Reply duplicate…"),
];

pub fn reply(call: &Call) -> Result<Option<String>> {
    let Some(target) = subject(call)? else { return Ok(None) };
    let (thread, item) = (target.intent.unwrap_or_default(), target.item);
    let about = item.clone().unwrap_or_else(|| format!("thread {thread}"));
    let (verdict, text) = match (call.target.verdict, &call.text) {
        (None, Some(typed)) => {
            let (verdict, text) = typed.trim().split_once(' ').unwrap_or((typed.trim(), ""));
            (verdict.parse()?, Some(text.to_owned()))
        }
        (None, None) if !call.editor.has_plugin => {
            return Err(Error::bad_input(format!("pass `elbow.reply` one of {}", Verdict::WORDS.join(", "))));
        }
        (verdict, _) => {
            let (title, verdicts) = (format!("Your verdict on {about}"), REPLIES.map(|it| it.0).to_vec());
            let verdicts = verdict.map_or(verdicts, |verdict| vec![verdict]);
            let Some(verdict) = call.editor.choose(&title, verdicts, Verdict::to_string)? else {
                return Ok(None);
            };
            let Some(text) = call.text(&format!("Reply {verdict} to {about}"), "What you will do (optional)")
            else {
                return Ok(None);
            };
            (verdict, text)
        }
    };
    call.engine.ask(GiveVerdict { thread, verdict, text, items: Vec::from_iter(item), seen: target.seen })?;
    Ok(Some(format!("Replied {verdict} to {about}.")))
}

/// The target's thread; else the item at the cursor; else one that awaits me. `None` if they cancel.
fn subject(call: &Call) -> Result<Option<Target>> {
    if call.target.intent.is_some() {
        return Ok(Some(call.target.clone()));
    }
    let here = call.view.as_ref().zip(call.target.line).map(|(view, line)| at_line(view, line));
    let mut subjects: Vec<_> = here.into_iter().flatten().map(|(subject, _)| subject).collect();
    if subjects.is_empty() {
        let files = call.engine.ledger_state(&[])?.files;
        let mine = files.reviews.iter().filter(|review| review.who == files.me.name);
        subjects.extend(mine.clone().filter(|it| it.verdict.is_none()).map(Subject::of));
        if subjects.is_empty() || call.editor.has_plugin {
            subjects.extend(mine.filter(|it| it.verdict.is_some()).map(Subject::of));
        }
    }
    if subjects.is_empty() {
        return Err(Error::new(ErrorCode::NotAllowed, "no contract awaits your verdict"));
    }
    Ok(call.editor.choose("Which item?", subjects, Subject::label)?.map(|it| it.target()))
}

pub fn rely(call: &Call) -> Result<Option<String>> {
    let item = call.engine.reliance(&call.symbol()?)?;
    store(call, format!("Your contract relies on {}.", item.name), vec![item])
}

pub fn draft(call: &Call) -> Result<Option<String>> {
    let all = call.engine.draft_contract()?;
    if all.is_empty() {
        return Ok(Some(
            "Nothing to propose: this lane changes no definition and adds no use of one.".into(),
        ));
    }
    let provided: Vec<_> = all.iter().filter(|item| item.side == Side::Provides).cloned().collect();
    let mut choices = vec![all.clone(), provided];
    choices.retain(|items| !items.is_empty());
    choices.extend(all.into_iter().map(|item| vec![item]));
    let mut labels = BTreeSet::new();
    choices.retain(|items| labels.insert(listed(items)));
    let chosen = match call.editor.has_plugin {
        true => call.editor.confirm_choice("Add to your contract", choices, |items| listed(items))?,
        // With no way to ask, the whole draft is meant.
        false => choices.into_iter().next(),
    };
    let Some(items) = chosen else { return Ok(None) };
    store(call, format!("Your contract {}.", listed(&items)), items)
}

/// `changes py:tax.tax, relies on py:bill.bill and 2 more items`.
fn listed(items: &[NewItem]) -> String {
    let first = items.iter().take(ITEMS_OFFERED).map(|it| format!("{} {}", it.side.verb(it.op), it.name));
    let more = items.len().saturating_sub(ITEMS_OFFERED);
    let more = if more == 0 { String::new() } else { format!(" and {}", count(more, "more item")) };
    first.collect::<Vec<_>>().join(", ") + &more
}

fn store(call: &Call, done: String, items: Vec<NewItem>) -> Result<Option<String>> {
    call.engine.write_contract(WriteItems { items, text: call.text.clone(), ..WriteItems::default() })?;
    Ok(Some(done))
}

/// The replies to the items on a line. On any other line, those to the items that await my verdict, which
/// may have no place in my code.
pub fn replies(view: &View, line: u32) -> Vec<Offer<'_>> {
    let files = view.ledger_state().map(|claims| &claims.files);
    let mut subjects: Vec<_> =
        at_line(view, line).into_iter().map(|(it, finding)| (it, Some(finding))).collect();
    if let Some(files) = files.filter(|_| subjects.is_empty()) {
        let awaited = files.reviews.iter().filter(|it| it.who == files.me.name && it.verdict.is_none());
        subjects.extend(awaited.map(|review| (Subject::of(review), None)));
    }
    let is_plain = matches!(subjects[..], [(_, Some(_))]);
    let mut offers = Vec::new();
    for (subject, finding) in subjects.iter().take(ITEMS_OFFERED) {
        for (verdict, title) in REPLIES {
            let title = if is_plain { title.to_owned() } else { format!("{title} ({})", subject.label()) };
            let target = Target { uri: Some(view.uri.clone()), verdict: Some(verdict), ..subject.target() };
            offers.push((Action::Reply, title, target, *finding));
        }
    }
    offers
}

/// The ways to add to my own contract.
pub fn additions<'a>(view: &View, symbol: &Symbol) -> Vec<Offer<'a>> {
    let (target, mut offers) = (Target::symbol(&view.uri, symbol), Vec::new());
    let is_in_my_contract = view.ledger_state().is_some_and(|LedgerState { files, .. }| {
        files.items.iter().any(|item| item.who == files.me.name && item.symbol.as_ref() == Some(symbol))
    });
    if !symbol.is_file() && !is_in_my_contract {
        offers.push((Action::Rely, format!("Rely on {}", symbol.short()), target.clone(), None));
    }
    offers.push((Action::DraftContract, "Draft contract…".to_owned(), target, None));
    offers
}

fn at_line(view: &View, line: u32) -> Vec<(Subject, &Finding)> {
    let mut subjects: Vec<(Subject, &Finding)> = Vec::new();
    for raw_finding in view.assessment.at(line) {
        let Some(item) = &raw_finding.item else { continue };
        let (thread, owner, name) = (item.intent, item.who.clone(), item.name.clone());
        let subject = Subject { thread, owner, name, version: item.version };
        if subjects.iter().all(|(known, _)| *known != subject) {
            subjects.push((subject, &raw_finding.finding));
        }
    }
    subjects
}

/// The version of an item that a person has before them.
#[derive(PartialEq)]
struct Subject {
    thread: u64,
    owner: String,
    name: ItemName,
    version: u32,
}

impl Subject {
    fn of(review: &Review) -> Self {
        let (thread, owner, name) = (review.intent, review.owner.clone(), review.name.clone());
        Self { thread, owner, name, version: review.version }
    }

    fn target(&self) -> Target {
        let (intent, item) = (Some(self.thread), Some(self.name.to_string()));
        Target { intent, item, seen: Some(self.version), ..Target::default() }
    }

    fn label(&self) -> String {
        format!("{}'s {}", self.owner, self.name)
    }
}
