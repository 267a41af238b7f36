//! A report in the forms that forges show beside a request's changes.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::engine::Report;
use crate::model::{Finding, Severity, words};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// Annotations for GitHub Actions
    Github,
    /// A GitLab Code Quality report
    Gitlab,
}

/// Hints are left out, since a forge shows only a few annotations of each level.
fn shown(report: &Report) -> impl Iterator<Item = &Finding> {
    report.findings().filter(|finding| finding.severity > Severity::Hint)
}

/// Workflow commands, then the summary.
pub fn github(report: &Report) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let annotation = |finding: &Finding| {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Information | Severity::Hint => "notice",
        };
        let detail = finding.detail.as_deref().map(|detail| format!("\n{}", words::plain_lines(detail)));
        format!(
            "::{level} file={},line={},endLine={},title=elbow {}::{}\n",
            property(&words::plain(finding.path.as_str())),
            finding.line,
            finding.end_line,
            finding.code.as_str(),
            data(&(finding.for_shell() + &detail.unwrap_or_default()))
        )
    };
    // The summary may repeat other people's words, and the runner obeys `##[command]` anywhere in a plain line.
    shown(report).map(annotation).collect::<String>() + &report.summary().replace("##[", "## [")
}

pub fn gitlab(report: &Report) -> Value {
    let mut seen = HashMap::new();
    let issue = |finding: &Finding| {
        let severity = match finding.severity {
            Severity::Error => "blocker",
            Severity::Warning => "major",
            Severity::Information | Severity::Hint => "info",
        };
        // GitLab shows only one of the issues that share a fingerprint.
        let repeats = *seen.entry(finding.id.clone()).and_modify(|count| *count += 1).or_insert(0);
        json!({
            "description": finding.for_shell(),
            "check_name": finding.code.as_str(),
            "fingerprint": blake3::hash(format!("{} {repeats}", finding.id).as_bytes()).to_hex()[..32],
            "severity": severity,
            "location": { "path": finding.path, "lines": { "begin": finding.line, "end": finding.end_line } },
        })
    };
    shown(report).map(issue).collect()
}
