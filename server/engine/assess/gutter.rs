//! Gutter marks: the lines of my copy where somebody works or holds a lock.

use serde::{Deserialize, Serialize};

use super::{MyFile, RawFinding};
use crate::model::{Code, Finding, Severity, Symbol, words};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mark {
    /// Counted from 0.
    pub line: u32,
    /// Inclusive.
    pub end_line: u32,
    pub kind: MarkKind,
    pub who: String,
}

/// Where two meet on a line, the first of these wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MarkKind {
    Conflict,
    Lock,
    Work,
    OwnLock,
}

impl MarkKind {
    pub fn of(finding: &Finding) -> Self {
        match finding.code {
            Code::Locked => Self::Lock,
            _ if finding.severity >= Severity::Warning => Self::Conflict,
            _ => Self::Work,
        }
    }
}

pub fn marks(my_file: MyFile, raw_findings: &[RawFinding], held: &[&Symbol]) -> Vec<Mark> {
    let mut spans = Vec::new();
    for RawFinding { finding, lines, .. } in raw_findings.iter().filter(|it| it.finding.code != Code::Intent)
    {
        spans.extend(lines.iter().map(|lines| (MarkKind::of(finding), finding.who.as_str(), lines.clone())));
    }
    for symbol in held {
        spans.extend(my_file.ranges(&symbol.name).into_iter().map(|lines| (MarkKind::OwnLock, "you", lines)));
    }
    let line_count = my_file.text.map_or(0, |text| text.line_count());
    if spans.is_empty() || line_count == 0 {
        return Vec::new();
    }

    spans.sort_by_key(|&(kind, ..)| std::cmp::Reverse(kind));
    let mut painted = vec![u32::MAX; line_count as usize];
    for (index, (.., lines)) in (0..).zip(&spans) {
        // An insertion has no line of its own, and marks the one above.
        let start = lines.start.saturating_sub(u32::from(lines.is_empty())).min(line_count - 1);
        painted[start as usize..lines.end.clamp(start + 1, line_count) as usize].fill(index);
    }
    let mut next = 0;
    let runs = painted.chunk_by(|a, b| a == b).filter_map(|run| {
        let line = next;
        next += run.len() as u32;
        let (kind, who, _) = spans.get(run[0] as usize)?;
        Some(Mark { line, end_line: next - 1, kind: *kind, who: words::plain(who).into_owned() })
    });
    runs.collect()
}
