//! The short notes above symbols: who is there, or my own lock or change.

use std::collections::{BTreeMap, BTreeSet};

use super::my_edits::Edits;
use super::{Encounter, Page};
use crate::model::{Code, Severity, Symbol, words};

#[derive(Clone, Debug, PartialEq)]
pub struct Lens {
    /// Counted from 0.
    pub line: u32,
    pub symbol: Symbol,
    pub title: String,
    pub action: LensAction,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LensAction {
    ShowChange { lane: String },
    AwaitRelease,
    Lock,
    Release,
}

/// A lens shares its line with others, so it repeats less of a reason than a finding does.
const REASON_CHARS: usize = 48;

pub fn lenses(page: Page, encounters: &[Encounter], held: &[&Symbol], own: Option<&Edits>) -> Vec<Lens> {
    let mut lenses = Vec::new();
    let mut add = |name: &str, title: &str, action| {
        let line = if name.is_empty() { Some(0) } else { page.definition(name).map(|it| it.name_line) };
        let title = words::plain(title).into_owned();
        lenses.extend(line.map(|line| Lens { line, symbol: page.symbol(name), title, action }));
    };

    let mut present: BTreeMap<&str, Vec<&Encounter>> = BTreeMap::new();
    let mut locked: Vec<&Symbol> = held.to_vec();
    for encounter @ Encounter { finding, .. } in encounters {
        if finding.code == Code::Locked {
            let title = format!("Locked by {}{}", finding.who, reason(encounter));
            add(&finding.symbol.name, &title, LensAction::AwaitRelease);
            locked.push(&finding.symbol);
        } else if !(finding.symbol.is_file() || encounter.has_landed() && finding.severity == Severity::Hint)
        {
            present.entry(&finding.symbol.name).or_default().push(encounter);
        }
    }
    for (name, mut here) in present {
        here.sort_by_key(|encounter| encounter.finding.code);
        let lanes: BTreeSet<_> = here.iter().map(|encounter| &encounter.finding.lane).collect();
        add(
            name,
            &title(here[0], lanes.len() - 1),
            LensAction::ShowChange { lane: here[0].finding.lane.clone() },
        );
    }
    for symbol in held {
        add(&symbol.name, "Release", LensAction::Release);
    }
    let changed: BTreeSet<_> =
        own.iter().flat_map(|own| &own.touches).map(|touch| touch.name.as_str()).collect();
    for name in changed {
        if !name.is_empty() && !locked.iter().any(|lock| lock.overlaps(&page.symbol(name))) {
            add(name, "Lock", LensAction::Lock);
        }
    }
    lenses.sort_by_key(|lens| lens.line);
    lenses
}

fn title(encounter: &Encounter, others: usize) -> String {
    let finding = &encounter.finding;
    let name = if encounter.has_landed() { &finding.lane } else { &finding.who };
    let who = if others == 0 { name.clone() } else { format!("{name} +{others}") };
    let news = match finding.code {
        Code::WillConflict => format!("Will conflict with {who}"),
        Code::StaleUse => format!("Breaks when merged with {who}"),
        Code::Contract => format!("In the contract of {who}"),
        Code::SameSymbol => format!("Also changed by {who}"),
        Code::Intent => format!("Planned by {who}"),
        _ => format!("Being changed by {who}"),
    };
    if encounter.has_landed() {
        return news;
    }
    let lane = if finding.lane == finding.who { String::new() } else { format!(" ({})", finding.lane) };
    format!("{news}{lane}{}", reason(encounter))
}

fn reason(encounter: &Encounter) -> String {
    let quote = |why: &String| format!(": {}", words::quoted_up_to(why, REASON_CHARS));
    encounter.why.as_ref().map(quote).unwrap_or_default()
}
