//! What can go wrong with the file, each with its cause and its fix.

use std::io::{self, ErrorKind};
use std::path::Path;

use rusqlite::ErrorCode as Sqlite;

use super::database::FORMAT;
use crate::model::{Error, ErrorCode};

pub enum Fault {
    Busy,
    ReadOnly(String),
    Full,
    Corrupt(String),
    Newer(usize),
    Io(String),
    Explained(Error),
}

impl Fault {
    pub fn explain(self, file: &Path) -> Error {
        let (folder, file) = (file.parent().unwrap_or(file).display(), file.display());
        let (code, message, hint) = match self {
            Self::Explained(error) => return error,
            Self::Busy => (
                ErrorCode::LedgerBusy,
                format!("another process has kept the ledger {file} busy for too long"),
                "try again; if it lasts, resume or end the elbow process that is stopped".to_owned(),
            ),
            Self::ReadOnly(cause) => (
                ErrorCode::LedgerReadOnly,
                format!("the ledger {file} is read-only here: {cause}"),
                format!(
                    "allow writes to {folder} (for an agent's sandbox, `elbow init` does), or use Elbow's MCP tools"
                ),
            ),
            Self::Full => (
                ErrorCode::Io,
                format!("the disk that holds the ledger {file} is full"),
                "free some space and try again; nothing was changed".to_owned(),
            ),
            Self::Corrupt(cause) => (
                ErrorCode::LedgerCorrupt,
                format!("the ledger {file} is corrupt: {cause}"),
                "it has been left as it is; restore it, or move it away to start an empty one".to_owned(),
            ),
            Self::Newer(format) => (
                ErrorCode::VersionMismatch,
                format!(
                    "the ledger {file} has format {format}, from a newer Elbow; this one reads up to {FORMAT}"
                ),
                "upgrade Elbow".to_owned(),
            ),
            Self::Io(cause) => (
                ErrorCode::Io,
                format!("could not use the ledger {file}: {cause}"),
                format!("check {folder} and its disk"),
            ),
        };
        Error::new(code, message).hint(hint)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        // The rules know of no file, so their word on a damaged record still lacks the path and the fix.
        if error.code == ErrorCode::LedgerCorrupt && error.hint.is_none() {
            Self::Corrupt(error.message)
        } else {
            Self::Explained(error)
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Self::ReadOnly(error.to_string()),
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::Full,
            _ => Self::Io(error.to_string()),
        }
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(Sqlite::DatabaseBusy | Sqlite::DatabaseLocked | Sqlite::FileLockingProtocolFailed) => {
                Self::Busy
            }
            Some(Sqlite::ReadOnly | Sqlite::PermissionDenied) => Self::ReadOnly(error.to_string()),
            Some(Sqlite::DiskFull) => Self::Full,
            // Our statements are fixed, so one that fails, or yields no text, has met a damaged table.
            Some(Sqlite::DatabaseCorrupt | Sqlite::NotADatabase | Sqlite::Unknown) | None => {
                Self::Corrupt(error.to_string())
            }
            Some(_) => Self::Io(error.to_string()),
        }
    }
}
