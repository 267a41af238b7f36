//! What others have said about this file: `locked`, `intent`, and edits in my own worktree.

use std::collections::BTreeMap;

use super::lock_violation::LockCheck;
use crate::engine::assess::input::{FileWork, LedgerState};
use crate::engine::assess::my_edits::EditsByBase;
use crate::engine::assess::{MyFile, RawFinding};
use crate::lanes::Text;
use crate::model::ledger::{Intent, IntentState, RecentEdit, Relation};
use crate::model::words::{ago, quoted, saying, span};
use crate::model::{Code, Focus, Means, Severity, Symbol};

pub fn check(
    my_file: MyFile,
    ledger: &LedgerState,
    work: Option<&FileWork>,
    edits: &mut EditsByBase,
    saved: Option<&Text>,
) -> Vec<RawFinding> {
    let files = &ledger.files;
    let mut raw_findings = Vec::new();

    for lock in files.locks.iter().filter(|lock| files.may_be_another(&lock.who)) {
        let names = lock.names_in(my_file.path);
        let here = || names.iter();
        if let Some(symbol) =
            here().find(|symbol| my_file.definition(&symbol.name).is_some()).or(here().next())
        {
            let lock_check = LockCheck { my_file, ledger, lock, symbol };
            let severity = lock_check.severity(work, edits, saved);
            let edited =
                (severity > Severity::Information).then(|| lock_check.edited_line(work, edits, saved));
            raw_findings.push(locked(lock_check, severity, edited.flatten()));
        }
    }

    let plans = files
        .intents
        .iter()
        .filter(|it| files.may_be_another(&it.who) && !it.review && it.state != IntentState::Stale);
    for intent in plans {
        let named: Vec<_> = intent.symbols.iter().filter(|symbol| symbol.path == *my_file.path).collect();
        if named.is_empty() && intent.covers(&my_file.symbol("")) {
            raw_findings.push(planned(my_file, intent, ""));
        }
        raw_findings.extend(named.into_iter().map(|symbol| planned(my_file, intent, &symbol.name)));
    }

    let mut latest: BTreeMap<&Symbol, &RecentEdit> = BTreeMap::new();
    for edit in files
        .recent_edits
        .iter()
        .filter(|it| it.worktree == files.me.worktree && it.symbol.path == *my_file.path)
    {
        if files.relation(&edit.who) == Relation::Theirs
            && latest.get(&edit.symbol).is_none_or(|it| it.at < edit.at)
        {
            latest.insert(&edit.symbol, edit);
        }
    }
    raw_findings.extend(latest.into_values().map(|edit| touched(my_file, edit, &files.me.lane)));
    raw_findings
}

fn locked(
    LockCheck { my_file, lock, symbol, .. }: LockCheck,
    severity: Severity,
    edited: Option<u32>,
) -> RawFinding {
    let mut finding = my_file.at_symbol(Code::Locked, severity, &symbol.name);
    // The edited line is underlined, because in a long function the name may be off the screen.
    if let Some((line, text)) = edited.zip(my_file.text) {
        let (end, text) = (text.line(line).len(), text.line(line).trim_ascii_start());
        finding.focus = Some(Focus { line: line + 1, columns: (end - text.len()) as u32..end as u32 });
    }
    let place = if lock.is_on_folder_of(my_file.path) { &lock.symbol } else { symbol };
    let (who, place, since) = (&lock.who, place.short(), ago(lock.since, my_file.now));
    let (mine, advice) = match severity {
        Severity::Information => ("", "Work elsewhere"),
        _ => (", and you are editing it", "Undo your edit"),
    };
    let (why, left) = (lock.reason.as_deref(), span(lock.expires.since(my_file.now)));
    let message = format!("{who} locked {place} {since}{mine}{} ({}, {left} left).", saying(why), lock.lane);
    let finding =
        finding.by(who, &lock.lane).because(why).saying(&message, format!("{who} {}", lock.since.0)).then(
            &format!("{advice}, or wait until {who} releases it."),
            Means::WaitForLock(lock.symbol.clone()),
        );
    RawFinding { lines: my_file.ranges(&symbol.name), ..finding.into() }
}

fn planned(my_file: MyFile, intent: &Intent, name: &str) -> RawFinding {
    let finding = my_file.at_symbol(Code::Intent, Severity::Information, name);
    let verb = if intent.state == IntentState::Declared { "plans to work on" } else { "is working on" };
    let message = format!(
        "{} {verb} {}: {} ({}, declared {}).",
        intent.who,
        finding.symbol.short(),
        quoted(&intent.description),
        intent.lane,
        ago(intent.since, my_file.now),
    );
    let finding = finding.by(&intent.who, &intent.lane).saying(&message, intent.id);
    finding.because(Some(&intent.description)).into()
}

fn touched(my_file: MyFile, edit: &RecentEdit, lane: &str) -> RawFinding {
    let (who, place, when) = (&edit.who, edit.symbol.short(), ago(edit.at, my_file.now));
    let message = format!("{who} edited {place} in this worktree {when}.");
    let finding = my_file.at_symbol(Code::InProgress, Severity::Hint, &edit.symbol.name);
    finding
        .by(who, lane)
        .saying(&message, format!("{who} {}", edit.at.0))
        .then("Read it again before you change it.", None)
        .into()
}
