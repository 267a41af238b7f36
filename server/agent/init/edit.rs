//! The kinds of change that `init` makes to a file. Each can be taken out of a file that has changed since.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{json, toml};

const BLOCK_START: &str = "# >>> elbow";
const BLOCK_END: &str = "# <<< elbow";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Edit {
    /// A file that is all ours.
    File(String),
    /// Lines at the start of a shell script.
    Script(String),
    Json(Vec<Addition>),
    Toml(Vec<Addition>),
    /// The file goes here, to make room for one that runs it.
    Move(PathBuf),
}

/// A value under a path of keys. What the user has there already stays.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Addition {
    pub parents: Vec<String>,
    pub key: String,
    pub value: Value,
    /// The key names a list, and the value joins it.
    pub joins: bool,
}

impl Addition {
    pub fn set(parents: &[&str], key: &str, value: Value) -> Self {
        let parents = parents.iter().map(|&parent| parent.to_owned()).collect();
        Self { parents, key: key.to_owned(), value, joins: false }
    }

    pub fn join(parents: &[&str], key: &str, value: Value) -> Self {
        Self { joins: true, ..Self::set(parents, key, value) }
    }
}

impl Edit {
    /// The new text, or the reason why the old one cannot be edited. Additions that it has already are dropped.
    pub(super) fn make(&mut self, text: Option<&str>) -> Result<Option<String>, String> {
        let old = text.unwrap_or_default();
        Ok(Some(match self {
            Self::Move(_) => return Ok(None),
            Self::File(content) => text.unwrap_or(content).to_owned(),
            Self::Script(_) if old.contains(BLOCK_START) => old.to_owned(),
            Self::Script(lines) => with_block(text.unwrap_or("#!/bin/sh\n"), lines),
            Self::Json(additions) => as_saved(old, |text| json::add(text, additions))?,
            Self::Toml(additions) => as_saved(old, |text| toml::add(text, additions))?,
        }))
    }

    /// What is left of an edited file without our part, where `before` is what we found.
    pub(super) fn take_out(&self, text: &str, before: &str) -> Result<String, String> {
        match self {
            Self::File(_) | Self::Move(_) => Ok(text.to_owned()),
            Self::Script(_) => Ok(without_block(text)),
            Self::Json(additions) => as_saved(text, |text| json::remove(text, additions, unmarked(before))),
            Self::Toml(additions) => as_saved(text, |text| toml::remove(text, additions, unmarked(before))),
        }
    }
}

/// Keeps a byte order mark and CRLF line ends, which the parsers refuse or drop.
fn as_saved(text: &str, change: impl FnOnce(&str) -> Result<String, String>) -> Result<String, String> {
    let plain = unmarked(text).replace("\r\n", "\n");
    let changed = change(&plain)?;
    if changed == plain {
        return Ok(text.to_owned());
    }
    let changed = if text.contains("\r\n") { changed.replace('\n', "\r\n") } else { changed };
    Ok(format!("{}{changed}", &text[..text.len() - unmarked(text).len()]))
}

fn unmarked(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Ours goes first, since a script may end in `exec` or `exit`. Husky's preamble runs the script anew.
fn with_block(script: &str, lines: &str) -> String {
    let is_preamble = |line: &&str| line.starts_with("#!") || line.contains("husky.sh");
    let (head, rest) =
        script.split_at(script.split_inclusive('\n').take_while(is_preamble).map(str::len).sum());
    let gap = if head.is_empty() || head.ends_with('\n') { "" } else { "\n" };
    format!("{head}{gap}{BLOCK_START}: added by `elbow init`\n{lines}\n{BLOCK_END}\n{rest}")
}

fn without_block(script: &str) -> String {
    let parts =
        script.split_once(BLOCK_START).and_then(|(head, rest)| Some((head, rest.split_once(BLOCK_END)?.1)));
    parts.map_or(script.to_owned(), |(head, rest)| {
        format!("{head}{}", rest.split_once('\n').unwrap_or_default().1)
    })
}
