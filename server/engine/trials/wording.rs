//! What every front end says about a trial.

use std::fmt::{self, Display};

use super::{Failure, FailureKind, Trial, TrialStep};
use crate::model::words::{count, listed};

/// More lanes than this are counted, and not named.
const NAMES_MAX: usize = 4;

fn some(lanes: &[String]) -> String {
    if lanes.len() > NAMES_MAX { count(lanes.len(), "lane") } else { listed(lanes) }
}

/// What one run was made on.
pub fn merged(lanes: &[String]) -> String {
    if lanes.is_empty() { "the trunk alone".to_owned() } else { some(lanes) }
}

impl Display for TrialStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waiting => f.write_str("Waiting for another trial of this repository"),
            Self::Running { run, lanes, is_repeat } => {
                write!(f, "Run {run}: {}{}", merged(lanes), if *is_repeat { ", again" } else { "" })
            }
            Self::Verifying => f.write_str("Checking, once, that the command notices a spoiled file"),
        }
    }
}

impl Trial {
    /// ``Passed: `make test` on main with ana and bo``.
    pub fn summary(&self) -> String {
        let (lanes, verdict) = (some(&self.lanes), if self.passed { "Passed:" } else { "Tried" });
        let with = match self.groups.len() {
            _ if self.lanes.is_empty() => "alone".to_owned(),
            2.. if self.in_steps => format!("with {lanes}, one more at each step"),
            groups @ 2.. => format!("with {lanes} in {groups} groups, and never all together"),
            _ => format!("with {lanes}"),
        };
        let but = match self.left_out.len() {
            0 => String::new(),
            lanes => format!(", leaving out {}", count(lanes, "lane")),
        };
        format!("{verdict} `{}` on {} {with}{but}", self.command, self.trunk)
    }

    /// `None` if the search was complete.
    pub fn caveat(&self) -> Option<String> {
        let stopped = || format!("The search stopped after {} runs, so more sets may fail.", self.runs);
        (!self.complete).then(|| stopped() + " Try again to go on.")
    }
}

impl Failure {
    pub fn summary(&self, trunk: &str) -> String {
        let lanes = listed(&self.lanes);
        let place = self.path.as_ref().zip(self.line).map(|(path, line)| format!(", at {path}:{line}"));
        let place = place.unwrap_or_default();
        match self.kind {
            FailureKind::Together => format!("{lanes} pass alone and fail together{place}"),
            FailureKind::Alone => format!("{lanes} fails alone on {trunk}{place}"),
            FailureKind::Trunk => format!("{trunk} fails by itself{place}, so no lane is blamed"),
            FailureKind::Flaky => {
                format!(
                    "the command is flaky: it failed{place} and then passed on the same files, so no lane is blamed"
                )
            }
        }
    }
}
