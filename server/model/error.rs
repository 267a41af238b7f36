//! The one error type: a stable code, what failed, and what to try.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorCode {
    LockConflict,
    NotHolder,
    Deadlock,
    NameTaken,
    NotAllowed,
    NoIntent,
    NotFound,
    UnknownSymbol,
    AmbiguousSymbol,
    UnknownPath,
    OutsideRepository,
    NotARepository,
    BadInput,
    BadSettings,
    LimitExceeded,
    NotText,
    Git,
    Io,
    LedgerBusy,
    LedgerReadOnly,
    LedgerCorrupt,
    LedgerUnreachable,
    VersionMismatch,
    Unauthorized,
    RateLimited,
}

impl ErrorCode {
    /// The request was understood and the rules said no, as opposed to bad usage or a fault.
    pub fn is_refusal(self) -> bool {
        matches!(
            self,
            Self::LockConflict
                | Self::NotHolder
                | Self::Deadlock
                | Self::NameTaken
                | Self::NotAllowed
                | Self::NoIntent
        )
    }
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    pub fn bad_input(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::BadInput, message)
    }

    /// What stands in for an answer when working it out panicked.
    pub fn crashed() -> Self {
        Self::new(ErrorCode::Io, "Elbow failed unexpectedly")
            .hint("see its standard error, and report it".to_owned())
    }

    /// Whether its hint is for someone who has a shell.
    pub fn hints_at_command(&self) -> bool {
        let starts = ["elbow ", "`git ", "git fetch", "`--", " --"];
        self.hint.as_ref().is_some_and(|hint| starts.iter().any(|start| hint.contains(start)))
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<Option<String>>) -> Self {
        Self { hint: hint.into(), ..self }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Turns a library's error into ours, keeping its words as the cause.
pub trait OrError<T> {
    fn or_error(self, code: ErrorCode, doing: impl Display) -> Result<T>;
}

impl<T, E: Display> OrError<T> for Result<T, E> {
    fn or_error(self, code: ErrorCode, doing: impl Display) -> Result<T> {
        self.map_err(|cause| Error::new(code, format!("could not {doing}: {cause}")))
    }
}
