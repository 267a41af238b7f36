//! What others have said about this file: `locked`, `intent`, and edits in my own worktree.

use std::collections::BTreeMap;

use super::lock_violation::LockCheck;
use crate::engine::assess::input::{FileWork, LedgerState};
use crate::engine::assess::my_edits::EditsByBase;
use crate::engine::assess::{MyFile, RawFinding};
use crate::lanes::Text;
use crate::model::ledger::{Intent, IntentState, RecentEdit, Relation};
use crate::model::words::{ago, quoted, saying, shell_word, span};
use crate::model::{Code, Severity, Symbol};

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
        let here = || lock.names().filter(|symbol| symbol.path == *my_file.path);
        if let Some(symbol) =
            here().find(|symbol| my_file.definition(&symbol.name).is_some()).or(here().next())
        {
            let lock_check = LockCheck { my_file, ledger, lock, symbol };
            let severity = lock_check.severity(work, edits, saved);
            raw_findings.push(locked(lock_check, severity));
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

fn locked(LockCheck { my_file, lock, symbol, .. }: LockCheck, severity: Severity) -> RawFinding {
    let lines = my_file.ranges(&symbol.name);
    let finding = my_file.at_symbol(Code::Locked, severity, &symbol.name);

    let (who, place, since) = (&lock.who, symbol.short(), ago(lock.since, my_file.now));
    let why = saying(lock.reason.as_deref());
    let (opening, advice) = match severity {
        Severity::Information => (format!("{who} locked {place} {since}"), "Work elsewhere"),
        _ => (format!("You are editing {place}, which {who} locked {since}"), "Undo it"),
    };
    let message = format!(
        "{opening}{why} ({}, {} left). {advice}, or wait: elbow lock {} --wait 5m",
        lock.lane,
        span(lock.expires.since(my_file.now)),
        shell_word(&lock.symbol.to_string()),
    );
    let finding = finding.by(who, &lock.lane).saying(&message, format!("{who} {}", lock.since.0));
    RawFinding {
        finding,
        lines,
        why: lock.reason.clone(),
        change: None,
        elsewhere: None,
        item: None,
        stale_uses: None,
    }
}

fn planned(my_file: MyFile, intent: &Intent, name: &str) -> RawFinding {
    let finding = my_file.at_symbol(Code::Intent, Severity::Information, name);
    let verb = if intent.state == IntentState::Declared { "plans to work on" } else { "is working on" };
    let message = format!(
        "{} {verb} {}: {} ({}, declared {}). Agree who goes first: elbow say --to {} TEXT",
        intent.who,
        finding.symbol.short(),
        quoted(&intent.description),
        intent.lane,
        ago(intent.since, my_file.now),
        shell_word(&intent.who),
    );
    let finding = finding.by(&intent.who, &intent.lane).saying(&message, intent.id);
    RawFinding { why: Some(intent.description.clone()), ..finding.into() }
}

fn touched(my_file: MyFile, edit: &RecentEdit, lane: &str) -> RawFinding {
    let (who, place, when) = (&edit.who, edit.symbol.short(), ago(edit.at, my_file.now));
    let message = format!("{who} edited {place} in this worktree {when}. Read it again before you change it");
    let finding = my_file.at_symbol(Code::InProgress, Severity::Hint, &edit.symbol.name);
    finding.by(who, lane).saying(&message, format!("{who} {}", edit.at.0)).into()
}
