//! What a contract calls an item: `kind:name`, or a symbol.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::key::branch;
use crate::model::ledger::validate::{self, vocabulary};
use crate::model::{Error, RepoPath, Result, Symbol, limits};

/// `py:app.models.User`, `table:messages.reply_to`, or with no kind `src/db.py:Pool.acquire`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ItemName {
    kind: Option<ItemKind>,
    text: String,
}

vocabulary! {
    ItemKind, "kind" {
        Rust = "rust",
        Python = "py",
        TypeScript = "ts",
        JavaScript = "js",
        Go = "go",
        Table = "table",
        Endpoint = "endpoint",
        Tool = "tool",
        Env = "env",
        File = "file",
        Event = "event",
    }
}

impl ItemKind {
    pub fn is_language(self) -> bool {
        matches!(self, Self::Rust | Self::Python | Self::TypeScript | Self::JavaScript | Self::Go)
    }
}

impl ItemName {
    pub fn kind(&self) -> Option<ItemKind> {
        self.kind
    }

    /// What follows the kind.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The symbol that it names, if that is known without reading code.
    pub fn symbol(&self) -> Option<Symbol> {
        match self.kind {
            None => self.text.parse().ok(),
            Some(ItemKind::File) => RepoPath::new(&self.text).ok().map(Symbol::file),
            Some(_) => None,
        }
    }

    /// `table:a` contains `table:a.b`.
    pub fn contains(&self, other: &Self) -> bool {
        other.branch().starts_with(&self.branch())
    }

    /// Its parts from the outermost in, the same for every way of spelling it.
    pub(crate) fn branch(&self) -> Vec<String> {
        let owned = |parts: Vec<&str>| parts.into_iter().map(str::to_owned).collect();
        let Some(kind) = self.kind else { return owned(vec!["symbol", &self.text]) };
        let root = kind.as_str();
        match kind {
            ItemKind::Env | ItemKind::File => owned(vec![root, &self.text]),
            ItemKind::Table => owned(branch([root], &self.text.to_lowercase())),
            // A path with no method holds all of its methods.
            ItemKind::Endpoint => match self.text.split_once(char::is_whitespace) {
                Some((method, path)) => vec![root.to_owned(), route(path), method.to_uppercase()],
                None => vec![root.to_owned(), route(&self.text)],
            },
            _ => owned(match self.text.split_once('#') {
                Some((module, name)) => branch(branch([root], module), name),
                None => branch([root], &self.text),
            }),
        }
    }
}

/// A path with `{}` for each parameter, whatever its name and its framework's notation.
fn route(path: &str) -> String {
    let step = |step: &str| {
        let rest = match step.chars().next() {
            Some(':') => Some(step[1..].trim_start_matches(|it: char| it.is_alphanumeric() || it == '_')),
            Some('{' | '<' | '[') => step.split_once(['}', '>', ']']).map(|(_, rest)| rest),
            _ => None,
        };
        rest.map_or_else(|| format!("/{step}"), |rest| format!("/{{}}{rest}"))
    };
    path.trim().trim_matches('/').split('/').map(step).collect()
}

impl FromStr for ItemName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        validate::at_most("an item's name", name.len(), limits::NAME_BYTES_MAX, "bytes")?;
        let name = name.trim();
        if name.contains(char::is_control) {
            return Err(Error::bad_input("an item's name cannot hold control characters"));
        }
        let (kind, text) = name.split_once(':').unwrap_or((name, ""));
        if kind.contains(['.', '/']) {
            name.parse::<Symbol>()?;
            return Ok(Self { kind: None, text: name.to_owned() });
        }
        let example = || "write KIND:NAME, such as `table:messages.reply_to`, or PATH:NAME".to_owned();
        let kind =
            kind.parse().map_err(|error: Error| Error { hint: error.hint.or(Some(example())), ..error })?;
        if text.trim_matches([' ', '.', ':', '#']).trim().is_empty() {
            return Err(Error::bad_input(format!("a name must follow `{kind}:`")).hint(example()));
        }
        if kind == ItemKind::File {
            RepoPath::new(text.trim())?;
        }
        Ok(Self { kind: Some(kind), text: text.trim().to_owned() })
    }
}

impl Display for ItemName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Some(kind) => write!(f, "{kind}:{}", self.text),
            None => f.write_str(&self.text),
        }
    }
}

impl TryFrom<String> for ItemName {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

impl From<ItemName> for String {
    fn from(name: ItemName) -> Self {
        name.to_string()
    }
}
