//! One thing to tell one actor about one place. Every front end shows the same findings.

use serde::{Deserialize, Serialize};

use super::{RepoPath, Symbol};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub path: RepoPath,
    pub symbol: Symbol,
    /// Counted from 1 in the reader's own copy of the file.
    pub line: u32,
    /// Inclusive.
    pub end_line: u32,
    /// Empty only for `unchecked`, as is `lane`.
    pub who: String,
    pub lane: String,
    /// Who, where, why, how fresh and what to do, in one line.
    pub message: String,
    /// Symbols were compared because lines could not be.
    pub approximate: bool,
    /// Stays the same until the facts change. Dismissing a finding stores it.
    pub id: String,
    /// Code that explains the finding, such as an old and a new signature, in diff form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Related>,
}

/// Another place that explains a finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Related {
    /// An absolute path: the place may be in another worktree.
    pub file: String,
    pub line: u32,
    pub message: String,
}

/// Ordered from the strongest to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    Unchecked,
    Locked,
    WillConflict,
    StaleUse,
    Contract,
    SameSymbol,
    Intent,
    InProgress,
}

impl Code {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unchecked => "unchecked",
            Self::Locked => "locked",
            Self::WillConflict => "will-conflict",
            Self::StaleUse => "stale-use",
            Self::Contract => "contract",
            Self::SameSymbol => "same-symbol",
            Self::Intent => "intent",
            Self::InProgress => "in-progress",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Hint,
    Information,
    Warning,
    Error,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Information => "information",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}
