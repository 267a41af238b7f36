//! The definitions of one file, and how a line or a typed name finds one.

use std::fmt::{self, Display};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::{Error, ErrorCode, RepoPath, Result, Symbol, words};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// In source order, outer first.
    pub definitions: Vec<Definition>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    /// Qualified, such as `Pool.acquire`.
    pub name: String,
    pub kind: Kind,
    /// Counted from 0, with decorators, attributes and the comments right above.
    pub lines: Range<u32>,
    pub name_line: u32,
    /// In bytes.
    pub name_columns: Range<u32>,
    /// One line, without comments or body.
    pub signature: String,
}

macro_rules! kinds {
    ($($kind:ident $word:literal),+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Kind {
            $(#[serde(rename = $word)] $kind),+
        }

        impl Kind {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$kind => $word),+
                }
            }

            pub(super) fn of_capture(capture: &str) -> Option<Self> {
                match capture {
                    $($word => Some(Self::$kind),)+
                    _ => None,
                }
            }
        }
    };
}

kinds!(
    Function "function", Method "method", Class "class", Struct "struct", Enum "enum", Trait "trait",
    Interface "interface", Impl "impl", Type "type", Module "module", Field "field", Variant "variant",
    Constant "constant", Variable "variable", Macro "macro", Key "key", Table "table", Column "column",
    Index "index"
);

impl Kind {
    /// The kind that a definition has inside `parent`. For example, a function in a class is a method.
    pub(super) fn within(self, parent: Self) -> Self {
        match self {
            _ if parent == Self::Module => self,
            Self::Function => Self::Method,
            Self::Variable => Self::Field,
            _ => self,
        }
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

const CANDIDATES_SHOWN: usize = 10;

impl Outline {
    /// The definition that owns a line. Of several that start on it, the first and outermost does.
    pub fn innermost(&self, line: u32) -> Option<&Definition> {
        let started = self.definitions.partition_point(|definition| definition.lines.start <= line);
        let mut around = self.definitions[..started].iter().rev().filter(|outer| line < outer.lines.end);
        let last = around.next()?;
        Some(around.take_while(|outer| outer.name_line == line).last().unwrap_or(last))
    }

    /// All definitions with this name. Overloads, a property and its setter, `cfg` variants, and a type and its impls
    /// share one.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Definition> {
        self.definitions.iter().filter(move |definition| definition.name == name)
    }

    /// The symbol that a typed name means. Parts of the name may be left out, as long as only one symbol matches.
    pub fn resolve(&self, path: &RepoPath, wanted: &str) -> Result<Symbol> {
        if wanted.is_empty() || self.named(wanted).next().is_some() {
            return Ok(Symbol::new(path.clone(), wanted));
        }
        let asked = Symbol::parts(wanted);
        let names = || self.definitions.iter().map(|definition| definition.name.as_str());
        type Fits = fn(&[&str], &[&str]) -> bool;
        let readings: [Fits; 4] =
            [|name, asked| name == asked, |name, asked| name.ends_with(asked), abbreviates, lacks_quotes];
        for fits in readings {
            let mut found: Vec<_> = names().filter(|name| fits(&Symbol::parts(name), &asked)).collect();
            found.sort_unstable();
            found.dedup();
            match found[..] {
                [] => {}
                [name] => return Ok(Symbol::new(path.clone(), name)),
                _ => return Err(ambiguous(path, wanted, &found)),
            }
        }
        // A Go type or a Rust impl may have its members here and its definition elsewhere.
        if names().any(|name| Symbol::name_contains(wanted, name)) {
            return Ok(Symbol::new(path.clone(), wanted));
        }
        let hint = words::did_you_mean(wanted, names()).unwrap_or_else(|| {
            format!("`elbow symbols {}` lists the names", words::shell_word(path.as_str()))
        });
        Err(Error::new(ErrorCode::UnknownSymbol, format!("no symbol `{wanted}` in {path}")).hint(hint))
    }
}

fn ambiguous(path: &RepoPath, wanted: &str, found: &[&str]) -> Error {
    let mut shown: Vec<_> = found.iter().take(CANDIDATES_SHOWN).map(|name| format!("`{name}`")).collect();
    if found.len() > CANDIDATES_SHOWN {
        shown.push(format!("and {} more", found.len() - CANDIDATES_SHOWN));
    }
    let message = format!("`{wanted}` could mean {} symbols in {path}: {}", found.len(), shown.join(", "));
    Error::new(ErrorCode::AmbiguousSymbol, message).hint("give more of the name".to_owned())
}

/// `Pool::fmt` abbreviates `Pool::Display::fmt`, and `From::from` abbreviates `Pool::From<u8>::from`.
fn abbreviates(name: &[&str], asked: &[&str]) -> bool {
    let same = |part: &str, asked: &str| part == asked || part.split('<').next() == Some(asked);
    let (Some((last, outer)), Some((asked_last, asked_outer))) = (name.split_last(), asked.split_last())
    else {
        return false;
    };
    let mut outer = outer.iter();
    same(last, asked_last) && asked_outer.iter().all(|asked| outer.any(|part| same(part, asked)))
}

/// `editor.fontSize` stands for `"editor.fontSize"`, as a shell takes the quotes away.
fn lacks_quotes(name: &[&str], asked: &[&str]) -> bool {
    let words = |parts: &[&str]| format!(".{}", parts.join(".").replace('"', ""));
    words(name).ends_with(&words(asked))
}
