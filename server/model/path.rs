//! A file's name inside a repository, the same in every worktree and on every machine.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Error, ErrorCode, Result, limits};
use crate::platform::{SYSTEM, System};

/// Relative, with `/` between its parts, and never leading out of the worktree or into `.git`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RepoPath(Arc<str>);

/// Git's paths are bytes. One that is not UTF-8 is held as this private-use character plus its value.
const RAW_BYTE: u32 = 0x10_FF00;

impl RepoPath {
    pub fn new(path: &str) -> Result<Self> {
        Self::check_length(path.len())?;
        let escapes = |part: &str| {
            matches!(part, "" | "." | "..")
                || part.eq_ignore_ascii_case(".git")
                || part.contains('\0')
                || (SYSTEM == System::Windows && part.contains(['\\', ':']))
        };
        if path.split('/').any(escapes) {
            let message = format!("`{path}` is not a path inside the repository");
            return Err(Error::new(ErrorCode::OutsideRepository, message));
        }
        Ok(Self(path.into()))
    }

    pub fn check_length(bytes: usize) -> Result<()> {
        if bytes > limits::PATH_BYTES_MAX {
            let message = format!("a path may have at most {} bytes", limits::PATH_BYTES_MAX);
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        Ok(())
    }

    pub fn from_git(bytes: &[u8]) -> Result<Self> {
        let mut path = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            path.push_str(chunk.valid());
            path.extend(
                chunk.invalid().iter().filter_map(|&byte| char::from_u32(RAW_BYTE + u32::from(byte))),
            );
        }
        Self::new(&path)
    }

    pub fn to_git(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.0.len());
        for character in self.0.chars() {
            match u32::from(character).checked_sub(RAW_BYTE) {
                Some(byte @ 0x80..) => bytes.push(byte as u8),
                _ => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        bytes
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// Whether its name or its folder says that it holds tests.
    pub fn is_test(&self) -> bool {
        let file = self.file_name();
        file == "conftest.py"
            || file.starts_with("test_")
            || ["_test.", ".test.", ".spec.", "_spec."].iter().any(|it| file.contains(it))
            || self.0.split('/').any(|folder| matches!(folder, "test" | "tests" | "__tests__"))
    }

    /// `None` at the root.
    pub fn folder(&self) -> Option<Self> {
        self.0.rsplit_once('/').map(|(folder, _)| Self(folder.into()))
    }

    /// Whether `other` is this path, or lies in the folder that this path names.
    pub fn contains(&self, other: &Self) -> bool {
        other.0.strip_prefix(&*self.0).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl TryFrom<String> for RepoPath {
    type Error = Error;

    fn try_from(path: String) -> Result<Self> {
        Self::new(&path)
    }
}

impl Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_that_leave_the_worktree_are_refused() {
        for path in ["", "/etc/passwd", "../a", "a/../../b", "a//b", ".git/config", "a/.GIT/x", "a\0"] {
            assert_eq!(RepoPath::new(path).unwrap_err().code, ErrorCode::OutsideRepository, "{path:?}");
        }
    }

    #[test]
    fn a_latin1_name_survives_the_round_trip() {
        let bytes = b"caf\xe9/\xc3\xa9.py";
        assert_eq!(RepoPath::from_git(bytes).unwrap().to_git(), bytes);
    }
}
