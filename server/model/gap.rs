//! The one type for "could not check".

use std::fmt::{self, Display};

use serde::Serialize;

use super::{Error, ErrorCode, RepoPath};

/// Something that was not compared, or only in part. Users see it as `unchecked`, or under "Not compared".
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Gap {
    /// The lane that was not compared. It is empty if the cause lies elsewhere, as in the ledger.
    pub lane: String,
    pub message: String,
    /// Whether a finding may be missing because of it. A lane that shares no history with mine hides none.
    pub incomplete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// The one file whose findings may be missing. With `None`, any file's may be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    #[serde(skip)]
    pub code: ErrorCode,
    /// Whether the summary of a check names it even if it is not `incomplete`.
    #[serde(skip)]
    pub is_in_summary: bool,
}

impl Gap {
    pub fn new(lane: &str, message: impl ToString, incomplete: bool) -> Self {
        Self { incomplete, ..Self::from(Error::new(ErrorCode::Git, message.to_string())) }.in_lane(lane)
    }

    #[must_use]
    pub fn in_lane(self, lane: &str) -> Self {
        Self { lane: lane.to_owned(), ..self }
    }

    #[must_use]
    pub fn in_file(self, path: &RepoPath) -> Self {
        Self { path: Some(path.clone()), ..self }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<Option<String>>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// Whether a finding in this file may be missing because of it.
    pub fn bears_on(&self, path: &RepoPath) -> bool {
        self.incomplete && self.path.as_ref().is_none_or(|own| own == path)
    }
}

impl From<Error> for Gap {
    fn from(Error { code, message, hint }: Error) -> Self {
        Self { lane: String::new(), message, incomplete: true, hint, path: None, code, is_in_summary: false }
    }
}

impl From<&Gap> for Error {
    fn from(gap: &Gap) -> Self {
        Self { code: gap.code, message: gap.to_string(), hint: gap.hint.clone() }
    }
}

impl Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.lane {
            "" => f.write_str(&self.message),
            lane => write!(f, "in {lane}, {}", self.message),
        }
    }
}
