//! The answer to a check. Nothing else may say that a lane is clear or can land.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::OpenVerdict;
use crate::engine::assess::RawFinding;
use crate::engine::assess::input::{CrossFile, LedgerState};
use crate::lanes::Text;
use crate::model::words::{self, ago, count};
use crate::model::{Code, Finding, Gap, RepoPath, Severity, Time};

/// A check says how old the last fetch is, once it is older than this.
const FETCH_IS_RECENT: Duration = Duration::from_hours(1);

#[derive(Default)]
pub struct Report {
    pub files: Vec<CheckedFile>,
    pub verdicts: Vec<OpenVerdict>,
    pub gaps: Vec<Gap>,
    pub coverage: Coverage,
    /// The files with the lane's own work. It is empty unless the whole lane was checked.
    pub changed: Arc<Vec<RepoPath>>,
    pub cross_file: Arc<CrossFile>,
    /// What the ledger said about the files.
    pub ledger: Option<LedgerState>,
}

pub struct CheckedFile {
    pub path: RepoPath,
    /// The text that the findings' lines refer to.
    pub text: Text,
    pub findings: Vec<Finding>,
    /// The findings before they were grouped, with one for each lane and place.
    pub raw_findings: Vec<RawFinding>,
    /// Those that are muted or dismissed.
    pub silenced: Vec<RawFinding>,
}

/// What the lane was compared with.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    pub trunk: String,
    /// How many other lanes there were, besides the trunk.
    pub lanes: usize,
    /// How many branches were too old to be compared.
    pub left_out_for_age: usize,
    pub fetched_at: Option<Time>,
    /// Gaps that leave the outcome as it is, but that the summary must not hide, such as a failed fetch.
    #[serde(skip)]
    pub notices: Vec<String>,
}

/// Ordered from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Clear,
    Warnings,
    Unchecked,
}

impl Report {
    pub fn failed(gap: Gap) -> Self {
        Self { gaps: vec![gap], ..Self::default() }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.files.iter().flat_map(|file| &file.findings)
    }

    /// The findings at warning level or above.
    pub fn warnings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings().filter(|finding| finding.severity >= Severity::Warning)
    }

    /// The first reason why a finding may be missing.
    pub fn gap(&self) -> Option<&Gap> {
        self.gaps.iter().find(|gap| gap.incomplete)
    }

    pub fn outcome(&self) -> Outcome {
        if self.gap().is_some() {
            Outcome::Unchecked
        } else if self.warnings().next().is_some() || !self.verdicts.is_empty() {
            Outcome::Warnings
        } else {
            Outcome::Clear
        }
    }

    /// Whether the lane has work, git merges it with its trunk, and it has no warning and no gap. A muted warning still
    /// counts, and so does a conflict in a routine file, because git stops there too.
    pub fn can_land(&self) -> bool {
        let mut found = self.files.iter().flat_map(|file| file.raw_findings.iter().chain(&file.silenced));
        !self.changed.is_empty()
            && !self.coverage.trunk.is_empty()
            && self.outcome() == Outcome::Clear
            && !found.any(RawFinding::stops_landing)
    }

    /// One sentence on what was found, and what was covered.
    pub fn summary(&self) -> String {
        let Coverage { trunk, lanes, left_out_for_age, fetched_at, notices } = &self.coverage;
        let severities = [Severity::Error, Severity::Warning, Severity::Information, Severity::Hint];
        let of = |severity| {
            self.findings().filter(|it| it.severity == severity && it.code != Code::Unchecked).count()
        };
        let counts = severities.map(|severity| (of(severity), severity.noun()));
        let counts = counts.into_iter().chain([(self.verdicts.len(), "open verdict")]).filter(|it| it.0 > 0);
        let found = counts.map(|(number, noun)| count(number, noun)).collect::<Vec<_>>().join(", ");

        let files = count(self.files.len(), "file");
        let against = match (trunk.as_str(), *lanes) {
            ("", lanes) => count(lanes, "other lane"),
            (trunk, 0) => format!("{trunk} and no other lane"),
            (trunk, lanes) => format!("{trunk} and {}", count(lanes, "other lane")),
        };
        let mut sentence = match (self.outcome(), found.is_empty()) {
            (Outcome::Unchecked, true) => return format!("Could not check {files} in full."),
            (Outcome::Unchecked, false) => {
                return format!("{found} in {files}, which could not be checked in full.");
            }
            (_, true) if self.files.is_empty() => {
                let against =
                    if trunk.is_empty() { String::new() } else { format!(" against the trunk {trunk}") };
                return words::plain(&format!("Nothing to check: this lane has no changes{against}."))
                    .into_owned();
            }
            (_, false) if self.findings().next().is_none() => return format!("{found}."),
            (_, true) if !notices.is_empty() => format!("Nothing found in {files}, against {against}."),
            (_, true) => format!("All clear in {files}, against {against}."),
            (_, false) => format!("{found} in {files}, against {against}."),
        };
        let silenced = self.files.iter().flat_map(|file| &file.silenced);
        let silenced = silenced.filter(|it| it.finding.severity >= Severity::Warning).count();
        if silenced > 0 {
            sentence += &format!(" Muted or dismissed: {}.", count(silenced, "warning"));
        }
        if *left_out_for_age > 0 {
            sentence += &format!(" Left out for age: {}.", count(*left_out_for_age, "branch"));
        }
        if let Some(at) = fetched_at.filter(|&at| Time::now().since(at) > FETCH_IS_RECENT) {
            sentence += &format!(" The last fetch was {}.", ago(at, Time::now()));
        }
        sentence.extend(notices.iter().map(|notice| format!(" Note: {notice}.")));
        words::plain(&sentence).into_owned()
    }
}
