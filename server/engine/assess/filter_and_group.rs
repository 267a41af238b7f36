//! Keeps Elbow quiet: drops what nobody asked to hear, and says once what many lanes would repeat.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::messages::Speaker;
use super::{Encounter, Page};
use crate::engine::{Claims, Work};
use crate::model::{Code, Finding, Symbol, words};

/// Leaves out the muted, the dismissed, and what a stronger finding about the same lane covers.
pub fn wanted(mut encounters: Vec<Encounter>, claims: Option<&Claims>) -> Vec<Encounter> {
    let mut strongest: HashMap<(String, String), Code> = HashMap::new();
    for Encounter { finding, .. } in &encounters {
        let code =
            strongest.entry((finding.lane.clone(), finding.symbol.name.clone())).or_insert(finding.code);
        *code = finding.code.min(*code);
    }
    encounters.retain(|Encounter { finding, .. }| {
        // A lock, a conflict, a broken use and a contract each ask for their own action.
        let is_covered = finding.code >= Code::SameSymbol
            && strongest[&(finding.lane.clone(), finding.symbol.name.clone())] < finding.code;
        !is_covered && !claims.is_some_and(|claims| claims.silences(finding))
    });
    encounters
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group<'a> {
    Alone(usize),
    /// Everything that git shows in a changelog, a lock file or a generated file.
    Routine,
    /// The trunk's hints, or all that one rebase would settle.
    OneLane(&'a str),
    Hints(&'a Symbol),
}

pub fn grouped(
    encounters: &[Encounter],
    page: Page,
    work: Option<&Work>,
    claims: Option<&Claims>,
) -> Vec<Finding> {
    let mut groups: BTreeMap<Group, Vec<&Encounter>> = BTreeMap::new();
    for (index, encounter) in encounters.iter().enumerate() {
        let finding = &encounter.finding;
        let group = match encounter.change.as_ref().map(|change| &change.work.rival) {
            Some(_) if work.is_some_and(|work| work.routine) => Group::Routine,
            Some(rival) if rival.advice.is_some() => Group::OneLane(&finding.lane),
            Some(_) if encounter.has_landed() && finding.code == Code::InProgress => {
                Group::OneLane(&finding.lane)
            }
            Some(_) if finding.code == Code::InProgress => Group::Hints(&finding.symbol),
            _ => Group::Alone(index),
        };
        groups.entry(group).or_default().push(encounter);
    }
    let merged = groups.into_iter().map(|(group, mut members)| {
        // The strongest and freshest member speaks for the others.
        members.sort_by_key(|it| {
            let changed_at = it.change.as_ref().map(|change| change.work.rival.changed_at);
            let is_elsewhere = page.definition(&it.finding.symbol.name).is_none();
            (it.finding.code, is_elsewhere, Reverse(changed_at), it.finding.line)
        });
        let mut finding = members[0].finding.clone();
        if let (Some(change), Some(work), [_, others @ ..]) = (&members[0].change, work, &members[..])
            && !others.is_empty()
        {
            let mut speaker =
                Speaker::new(&members[0].finding.symbol, work, &change.work.rival, claims, page.now);
            if let Group::OneLane(_) = group {
                speaker.more_places = others.len();
            } else {
                speaker.more_lanes =
                    members.iter().map(|it| &it.finding.lane).collect::<HashSet<_>>().len() - 1;
                finding.related.extend(others.iter().flat_map(|other| other.finding.related.clone()));
            }
            finding.message = words::plain(&speaker.tell(&change.news)).into_owned();
            finding.id = members.iter().map(|it| it.finding.id.as_str()).collect::<Vec<_>>().join(",");
        }
        finding
    });
    merged.collect()
}
