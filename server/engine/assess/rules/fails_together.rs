//! `fails-together`: the project's checks passed on each lane alone, and failed on their merge.

use crate::engine::assess::input::{CrossFile, FailedTrial, SinceTrial, TrialPartner};
use crate::engine::assess::{MyFile, RawFinding};
use crate::lanes;
use crate::model::words::{self, ago, listed, shell_word};
use crate::model::{Code, Finding, Means, Rebase, Severity, Time};

/// A finding's detail holds this many of the last lines of the output.
const OUTPUT_LINES: usize = 12;
const COMMAND_CHARS: usize = 60;

pub fn check(my_file: MyFile, cross_file: &CrossFile) -> Vec<RawFinding> {
    let Some((saved, failures)) = cross_file.failed_trials.get(my_file.path) else { return Vec::new() };
    let typed = my_file.text.map(|now| lanes::diff(saved, now)).unwrap_or_default();
    let place = |failed: &FailedTrial| {
        let lines = lanes::map_lines(&typed, failed.line - 1..failed.line);
        describe(my_file.at_lines(Code::FailsTogether, Severity::Warning, &lines), failed, my_file.now).into()
    };
    failures.iter().map(place).collect()
}

/// Fills in a finding that has only its place. It is a warning until a lane of the trial changes or lands, and
/// information after that.
pub fn describe(finding: Finding, failed: &FailedTrial, now: Time) -> Finding {
    let FailedTrial { trunk, others, .. } = failed;
    let (command, age) = (words::shortened(&failed.command, COMMAND_CHARS), ago(failed.at, now));
    let names = |since: Option<SinceTrial>| {
        let lanes = others.iter().filter(|it| since.is_none_or(|since| it.since == since));
        listed(&lanes.map(|it| it.name.as_str()).collect::<Vec<_>>())
    };
    let whose = |it: &TrialPartner| {
        if it.owner == it.name {
            format!("{}'s lane", it.name)
        } else {
            format!("{}'s lane {}", it.owner, it.name)
        }
    };
    let (landed, changed) = (names(Some(SinceTrial::Landed)), names(Some(SinceTrial::Changed)));
    let since = match (failed.has_changed, changed.is_empty(), landed.is_empty()) {
        (true, ..) => Some("This lane has changed since".to_owned()),
        (_, false, _) => Some(format!("Since then, {changed} changed")),
        (_, _, false) => Some(format!("Since then, {landed} landed")),
        _ => None,
    };
    let lanes = listed(&others.iter().map(whose).collect::<Vec<_>>());
    let message = match &since {
        _ if others.is_empty() => {
            format!("This lane fails `{command}` once merged with {trunk} (tried {age})")
        }
        None => format!("{lanes} and this one fail `{command}` together, and pass alone (tried {age})"),
        Some(since) => format!("{lanes} and this one failed `{command}` together (tried {age}). {since}"),
    };
    let words = others.iter().filter(|it| it.since != SinceTrial::Landed).map(|it| shell_word(&it.name));
    let retry =
        Means::Command(format!("elbow try {}", words.collect::<Vec<_>>().join(" ")).trim_end().to_owned());
    let rebase =
        Means::Rebase(Rebase { onto: trunk.clone(), upstream: None, fetch: failed.needs_fetch.clone() });
    let (next, means) = match &since {
        _ if !failed.is_behind && (others.is_empty() || (since.is_some() && failed.still_holds())) => {
            ("Fix the failure, then try again.".to_owned(), retry)
        }
        _ if others.is_empty() => (format!("Rebase onto {trunk}, and fix the failure."), rebase),
        None => (format!("Agree with {} who adapts, then try again.", names(None)), retry),
        Some(_) if failed.still_holds() => {
            (format!("Rebase onto {trunk}, fix the failure, then try again."), rebase)
        }
        Some(_) => ("Try again, to see whether it still fails.".to_owned(), retry),
    };
    let lines: Vec<_> = failed.output.lines().collect();
    let (who, lane) = others.first().map_or((trunk, trunk), |it| (&it.owner, &it.name));
    Finding {
        severity: if since.is_some() { Severity::Information } else { Severity::Warning },
        detail: Some(lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n"))
            .filter(|it| !it.is_empty()),
        ..finding.by(who, lane)
    }
    .then(&next, means)
    .saying(&format!("{message}."), format_args!("{} {}", failed.command, names(None)))
}
