//! `path:Qualified.name`, the name of a place in the code.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Error, ErrorCode, RepoPath, Result, limits};
use crate::platform::SYSTEM;

/// A definition with all that is inside it. With an empty name, it is a whole file or a whole folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Symbol {
    pub path: RepoPath,
    /// A list of parts, joined by `.` or `::`. A part that holds a `.` or a lone `:` is in double quotes.
    pub name: String,
}

impl Symbol {
    pub fn new(path: RepoPath, name: impl Into<String>) -> Self {
        Self { path, name: name.into() }
    }

    pub fn file(path: RepoPath) -> Self {
        Self::new(path, "")
    }

    pub fn is_file(&self) -> bool {
        self.name.is_empty()
    }

    /// What to call it where the file is already known.
    pub fn short(&self) -> &str {
        if self.is_file() { self.path.as_str() } else { &self.name }
    }

    pub fn contains(&self, other: &Self) -> bool {
        if self.is_file() {
            return self.path.contains(&other.path);
        }
        self.path == other.path && Self::name_contains(&self.name, &other.name)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.contains(other) || other.contains(self)
    }

    /// The narrower of the two, if one lies in the other.
    pub fn overlap<'a>(&'a self, other: &'a Self) -> Option<&'a Self> {
        self.contains(other).then_some(other).or_else(|| other.contains(self).then_some(self))
    }

    /// Nesting follows from names alone, so the ledger never has to read code.
    pub fn name_contains(outer: &str, inner: &str) -> bool {
        outer.is_empty()
            || inner
                .strip_prefix(outer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.') || rest.starts_with("::"))
    }

    /// Splits at the last `:` that is outside quotes, and not part of a `::` or of a drive such as `C:\`.
    pub fn split(text: &str) -> (&str, &str) {
        let drive = SYSTEM.drive_length(text);
        let lone =
            |&at: &usize| at >= drive && !text[..at].ends_with(':') && !text[at + 1..].starts_with(':');
        let colons = unquoted(text).filter(|&(_, character)| character == ':').map(|(at, _)| at);
        match colons.filter(lone).last() {
            Some(at) => (&text[..at], &text[at + 1..]),
            None => (text, ""),
        }
    }

    /// Splits a qualified name at each `.` or `::` that is outside brackets and quotes.
    pub fn parts(name: &str) -> Vec<&str> {
        let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_u32);
        for (at, character) in unquoted(name) {
            match character {
                '<' | '[' | '(' => depth += 1,
                '>' | ']' | ')' => depth = depth.saturating_sub(1),
                '.' | ':' if depth == 0 => parts.push(&name[std::mem::replace(&mut start, at + 1)..at]),
                _ => {}
            }
        }
        parts.push(&name[start..]);
        parts.retain(|part| !part.is_empty());
        parts
    }
}

/// The characters of a text that are outside pairs of double quotes, with their offsets.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quoted_to = 0;
    text.char_indices().filter(move |&(at, character)| {
        if character == '"' && at >= quoted_to {
            quoted_to = text[at + 1..].find('"').map_or(0, |length| at + length + 2);
        }
        at >= quoted_to
    })
}

impl FromStr for Symbol {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (path, name) = Self::split(text);
        if name.len() > limits::NAME_BYTES_MAX {
            let message = format!("a symbol's name may have at most {} bytes", limits::NAME_BYTES_MAX);
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        if name.contains(char::is_control) {
            return Err(Error::bad_input("a symbol's name cannot hold control characters"));
        }
        Ok(Self::new(RepoPath::new(path)?, name))
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A file whose own name has a colon keeps the separator, so that it reads back as a file.
        if self.is_file() && Self::split(self.path.as_str()).0 == self.path.as_str() {
            write!(f, "{}", self.path)
        } else {
            write!(f, "{}:{}", self.path, self.name)
        }
    }
}

impl TryFrom<String> for Symbol {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Symbol> for String {
    fn from(symbol: Symbol) -> Self {
        symbol.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn symbol(text: &str) -> Symbol {
        text.parse().unwrap()
    }

    #[test]
    fn a_symbol_reads_back_as_it_is_written() {
        for (text, path, name) in [
            ("src/db.rs:Pool::acquire", "src/db.rs", "Pool::acquire"),
            ("src/db.py", "src/db.py", ""),
            ("a:b.py:Pool.acquire", "a:b.py", "Pool.acquire"),
            ("a:b.py:", "a:b.py", ""),
            (r#"package.json:scripts."build:prod""#, "package.json", r#"scripts."build:prod""#),
            (r#"a"b.py:total"#, r#"a"b.py"#, "total"),
        ] {
            let parsed = symbol(text);
            assert_eq!((parsed.path.as_str(), parsed.name.as_str()), (path, name));
            assert_eq!(parsed.to_string(), text);
        }
    }

    #[test]
    fn nesting_stops_at_whole_names() {
        assert!(symbol("a.py").contains(&symbol("a.py:Pool.get")));
        assert!(
            symbol("db").contains(&symbol("db/a.py:Pool")) && !symbol("db").overlaps(&symbol("db2/a.py"))
        );
        assert!(symbol("a.rs:Pool").contains(&symbol("a.rs:Pool::get")));
        assert!(!symbol("a.py:Pool").overlaps(&symbol("a.py:PoolSize")));
        assert!(!symbol("a.py:Pool").overlaps(&symbol("b.py:Pool")));
    }
}
