//! The short notes above symbols: who is there, or my own lock or change.

use std::collections::{BTreeMap, BTreeSet};

use super::filter_and_group::more_lanes;
use super::my_edits::Edits;
use super::{MyFile, RawFinding};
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

pub fn lenses(
    my_file: MyFile,
    raw_findings: &[RawFinding],
    held: &[&Symbol],
    own: Option<&Edits>,
) -> Vec<Lens> {
    let mut lenses = Vec::new();
    let mut add = |name: &str, title: &str, action| {
        let line = if name.is_empty() { Some(0) } else { my_file.definition(name).map(|it| it.name_line) };
        let title = words::plain(title).into_owned();
        lenses.extend(line.map(|line| Lens { line, symbol: my_file.symbol(name), title, action }));
    };

    let mut present: BTreeMap<&str, Vec<&RawFinding>> = BTreeMap::new();
    let mut locked: Vec<&Symbol> = held.to_vec();
    for raw_finding @ RawFinding { finding, .. } in raw_findings {
        if finding.code == Code::Locked {
            let title = format!("Locked by {}{}", finding.who, reason(raw_finding));
            add(&finding.symbol.name, &title, LensAction::AwaitRelease);
            locked.push(&finding.symbol);
        } else if !(finding.symbol.is_file()
            || raw_finding.has_landed() && finding.severity == Severity::Hint)
        {
            present.entry(&finding.symbol.name).or_default().push(raw_finding);
        }
    }
    for (name, mut here) in present {
        here.sort_by_key(|raw_finding| raw_finding.finding.code);
        add(
            name,
            &title(here[0], more_lanes(&here)),
            LensAction::ShowChange { lane: here[0].finding.lane.clone() },
        );
    }
    for symbol in held {
        add(&symbol.name, "Release", LensAction::Release);
    }
    let changed: BTreeSet<_> =
        own.iter().flat_map(|own| &own.changed_symbols).map(|changed| changed.name.as_str()).collect();
    for name in changed {
        if !name.is_empty() && !locked.iter().any(|lock| lock.overlaps(&my_file.symbol(name))) {
            add(name, "Lock", LensAction::Lock);
        }
    }
    lenses.sort_by_key(|lens| lens.line);
    lenses
}

fn title(raw_finding: &RawFinding, others: usize) -> String {
    let finding = &raw_finding.finding;
    let name = if raw_finding.has_landed() { &finding.lane } else { &finding.who };
    let who = if others == 0 { name.clone() } else { format!("{name} +{others}") };
    let overlap = match finding.code {
        Code::WillConflict => format!("Will conflict with {who}"),
        Code::StaleUse | Code::DefinedTwice => format!("Breaks when merged with {who}"),
        Code::FailsTogether => format!("Failed a trial with {who}"),
        Code::Contract => format!("In the contract of {who}"),
        Code::SameSymbol => format!("Also changed by {who}"),
        Code::Intent => format!("Planned by {who}"),
        _ => format!("Being changed by {who}"),
    };
    if raw_finding.has_landed() {
        return overlap;
    }
    let lane = if finding.lane == finding.who { String::new() } else { format!(" ({})", finding.lane) };
    format!("{overlap}{lane}{}", reason(raw_finding))
}

fn reason(raw_finding: &RawFinding) -> String {
    let quote = |why: &String| format!(": {}", words::quoted_up_to(why, REASON_CHARS));
    raw_finding.finding.why.as_ref().map(quote).unwrap_or_default()
}
