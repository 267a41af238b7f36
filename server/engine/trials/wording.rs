//! What every front end says about a trial.

use std::fmt::{self, Display};

use super::{Failure, FailureKind, Trial, TrialStep};
use crate::model::words::{count, listed};

/// More lanes than this are counted, and not named.
const NAMES_MAX: usize = 4;

fn some(lanes: &[String]) -> String {
    if lanes.len() > NAMES_MAX { count(lanes.len(), "lane") } else { listed(lanes) }
}

impl Display for TrialStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waiting => f.write_str("Waiting for another trial of this repository"),
            Self::Running { run, lanes } if lanes.is_empty() => write!(f, "Run {run}: the trunk alone"),
            Self::Running { run, lanes } => write!(f, "Run {run}: {}", some(lanes)),
            Self::Verifying => f.write_str("Checking, once, that the command notices a spoiled file"),
        }
    }
}

impl Trial {
    /// ``Passed: `make test` on main with ana and bo``.
    pub fn summary(&self) -> String {
        let with =
            if self.lanes.is_empty() { "alone".to_owned() } else { format!("with {}", some(&self.lanes)) };
        format!(
            "{} `{}` on {} {with}",
            if self.passed { "Passed:" } else { "Tried" },
            self.command,
            self.trunk
        )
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
