//! What others have said about this file: `locked`, `intent`, and edits in my own worktree.

use std::collections::BTreeMap;

use super::lock_violation::Fence;
use crate::engine::assess::my_edits::EditsByBase;
use crate::engine::assess::{Encounter, Page};
use crate::engine::{Claims, Work};
use crate::lanes::Text;
use crate::model::ledger::{Intent, IntentState, Standing, Touch};
use crate::model::words::{ago, quoted, saying, shell_word, span};
use crate::model::{Code, Severity, Symbol};

pub fn meet(
    page: Page,
    claims: &Claims,
    work: Option<&Work>,
    edits: &mut EditsByBase,
    saved: Option<&Text>,
) -> Vec<Encounter> {
    let files = &claims.files;
    let mut encounters = Vec::new();

    for lease in files.locks.iter().filter(|lease| files.may_be_another(&lease.who)) {
        let here = || lease.names().filter(|symbol| symbol.path == *page.path);
        if let Some(symbol) = here().find(|symbol| page.definition(&symbol.name).is_some()).or(here().next())
        {
            let fence = Fence { page, claims, lease, symbol };
            let severity = fence.severity(work, edits, saved);
            encounters.push(locked(fence, severity));
        }
    }

    let plans = files
        .intents
        .iter()
        .filter(|it| files.may_be_another(&it.who) && !it.review && it.state != IntentState::Stale);
    for intent in plans {
        let named: Vec<_> = intent.symbols.iter().filter(|symbol| symbol.path == *page.path).collect();
        if named.is_empty() && intent.covers(&page.symbol("")) {
            encounters.push(planned(page, intent, ""));
        }
        encounters.extend(named.into_iter().map(|symbol| planned(page, intent, &symbol.name)));
    }

    let mut latest: BTreeMap<&Symbol, &Touch> = BTreeMap::new();
    for touch in
        files.touches.iter().filter(|it| it.worktree == files.me.worktree && it.symbol.path == *page.path)
    {
        if files.standing(&touch.who) == Standing::Theirs
            && latest.get(&touch.symbol).is_none_or(|it| it.at < touch.at)
        {
            latest.insert(&touch.symbol, touch);
        }
    }
    encounters.extend(latest.into_values().map(|touch| touched(page, touch, &files.me.lane)));
    encounters
}

fn locked(Fence { page, lease, symbol, .. }: Fence, severity: Severity) -> Encounter {
    let lines = page.ranges(&symbol.name);
    let finding = page.at_symbol(Code::Locked, severity, &symbol.name);

    let (who, place, since) = (&lease.who, symbol.short(), ago(lease.since, page.now));
    let why = saying(lease.reason.as_deref());
    let (opening, advice) = match severity {
        Severity::Information => (format!("{who} locked {place} {since}"), "Work elsewhere"),
        _ => (format!("You are editing {place}, which {who} locked {since}"), "Undo it"),
    };
    let message = format!(
        "{opening}{why} ({}, {} left). {advice}, or wait: elbow lock {} --wait 5m",
        lease.lane,
        span(lease.expires.since(page.now)),
        shell_word(&lease.symbol.to_string()),
    );
    let finding = finding.by(who, &lease.lane).saying(&message, format!("{who} {}", lease.since.0));
    Encounter { finding, lines, why: lease.reason.clone(), change: None, elsewhere: None, item: None }
}

fn planned(page: Page, intent: &Intent, name: &str) -> Encounter {
    let finding = page.at_symbol(Code::Intent, Severity::Information, name);
    let verb = if intent.state == IntentState::Declared { "plans to work on" } else { "is working on" };
    let message = format!(
        "{} {verb} {}: {} ({}, declared {}). Agree who goes first: elbow say --to {} TEXT",
        intent.who,
        finding.symbol.short(),
        quoted(&intent.description),
        intent.lane,
        ago(intent.since, page.now),
        shell_word(&intent.who),
    );
    let finding = finding.by(&intent.who, &intent.lane).saying(&message, intent.id);
    Encounter { why: Some(intent.description.clone()), ..finding.into() }
}

fn touched(page: Page, touch: &Touch, lane: &str) -> Encounter {
    let (who, place, when) = (&touch.who, touch.symbol.short(), ago(touch.at, page.now));
    let message = format!("{who} edited {place} in this worktree {when}. Read it again before you change it");
    let finding = page.at_symbol(Code::InProgress, Severity::Hint, &touch.symbol.name);
    finding.by(who, lane).saying(&message, format!("{who} {}", touch.at.0)).into()
}
