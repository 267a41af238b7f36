//! Filters and groups findings: drops those that a stronger one covers, and merges those that many lanes would repeat.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::input::{FileWork, LedgerState};
use super::messages::MessageBuilder;
use super::{MyFile, RawFinding};
use crate::model::ledger::Attempts;
use crate::model::{Code, Finding, Symbol, words};

/// Leaves out what a stronger finding about the same lane and symbol covers.
pub fn without_covered(mut raw_findings: Vec<RawFinding>) -> Vec<RawFinding> {
    let mut strongest: HashMap<(String, String), Code> = HashMap::new();
    for RawFinding { finding, .. } in &raw_findings {
        let code =
            strongest.entry((finding.lane.clone(), finding.symbol.name.clone())).or_insert(finding.code);
        *code = finding.code.min(*code);
    }
    raw_findings.retain(|RawFinding { finding, .. }| {
        // Only the milder codes can be covered. A lock, a conflict, a broken use and a contract each need their own
        // action.
        let is_covered = finding.code >= Code::SameSymbol
            && strongest[&(finding.lane.clone(), finding.symbol.name.clone())] < finding.code;
        !is_covered
    });
    raw_findings
}

/// Only one attempt at a task will land, so a finding is shown for the first of them that has it.
pub fn mark_repeats(raw_findings: &mut [RawFinding], attempts: &Attempts) {
    let mut first_lanes = HashMap::new();
    for RawFinding { finding, repeats_an_attempt, .. } in raw_findings {
        if let Some(task) = attempts.task_of(&finding.lane) {
            let place = (task, finding.code, finding.severity, finding.symbol.clone());
            *repeats_an_attempt = *first_lanes.entry(place).or_insert(finding.lane.clone()) != finding.lane;
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group<'a> {
    Alone(usize),
    /// Every finding from another lane's change to a changelog, a lock file or a generated file.
    Routine,
    /// The trunk's hints, or all that one rebase would settle.
    OneLane(&'a str),
    Hints(&'a Symbol),
}

pub fn grouped(
    raw_findings: &[RawFinding],
    my_file: MyFile,
    work: Option<&FileWork>,
    ledger: Option<&LedgerState>,
) -> Vec<Finding> {
    let mut groups: BTreeMap<Group, Vec<&RawFinding>> = BTreeMap::new();
    for (index, raw_finding) in raw_findings.iter().filter(|it| !it.repeats_an_attempt).enumerate() {
        let finding = &raw_finding.finding;
        let group = match raw_finding.change.as_ref().map(|change| &change.work.other_change) {
            Some(_) if work.is_some_and(|work| work.routine) => Group::Routine,
            Some(other_change) if other_change.advice.is_some() => Group::OneLane(&finding.lane),
            Some(_) if raw_finding.has_landed() && finding.code == Code::InProgress => {
                Group::OneLane(&finding.lane)
            }
            Some(_) if finding.code == Code::InProgress => Group::Hints(&finding.symbol),
            _ => Group::Alone(index),
        };
        groups.entry(group).or_default().push(raw_finding);
    }
    let merged = groups.into_iter().map(|(group, mut members)| {
        // The group is shown as its strongest finding, and among equals as the most recent.
        members.sort_by_key(|it| {
            let changed_at = it.change.as_ref().map(|change| change.work.other_change.changed_at);
            let is_elsewhere = my_file.definition(&it.finding.symbol.name).is_none();
            (
                it.finding.code,
                Reverse(it.finding.severity),
                is_elsewhere,
                Reverse(changed_at),
                it.finding.line,
            )
        });
        let mut finding = members[0].finding.clone();
        if let (Some(change), Some(work), [_, others @ ..]) = (&members[0].change, work, &members[..])
            && !others.is_empty()
        {
            let mut builder = MessageBuilder::new(
                &members[0].finding.symbol,
                work,
                &change.work.other_change,
                ledger,
                my_file.now,
            );
            if let Group::OneLane(_) = group {
                builder.more_places = others.len();
            } else {
                builder.more_lanes = more_lanes(&members);
                finding.related.extend(others.iter().flat_map(|other| other.finding.related.clone()));
            }
            finding.message = words::plain(&builder.render(&change.overlap)).into_owned();
            finding.id = members.iter().map(|it| it.finding.id.as_str()).collect::<Vec<_>>().join(",");
        }
        finding
    });
    merged.collect()
}

/// How many other lanes have a finding with the same code as the first. Only those count in `Ana +2`, so that a lane
/// which merely works nearby is not shown as a conflict.
pub fn more_lanes(findings: &[&RawFinding]) -> usize {
    let alike = findings.iter().filter(|it| it.finding.code == findings[0].finding.code);
    alike.map(|it| &it.finding.lane).collect::<HashSet<_>>().len() - 1
}
