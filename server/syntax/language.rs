//! What Elbow knows of one language, and how a file finds its language.

use std::sync::OnceLock;

use tree_sitter::Query;

use super::table::{self, table};
use super::uses::dialect::Dialect;
use crate::model::RepoPath;

pub struct Language {
    pub name: &'static str,
    /// Joins the parts of a qualified name.
    pub separator: &'static str,
    pub extensions: &'static [&'static str],
    pub content: Content,
    /// The grammar finds errors in working files, because of macros or dialects.
    pub(super) rejects_valid_text: bool,
    pub(super) grammar: fn() -> tree_sitter::Language,
    pub(super) outline: Queries,
    pub(super) uses: Queries,
    pub(super) duplicates: Queries,
    pub(super) dialect: &'static Dialect,
}

/// What the files of a language hold. Schemas and data have a lower size limit, because large ones are often dumps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Code,
    /// Its names are identifiers, with or without quotes.
    Schema,
    /// Its names are keys, which count as literals and so are never sent to a team server.
    Data,
}

/// What a query is for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Outline,
    Uses,
    Duplicates,
}

/// Query files, joined in order and compiled on first need.
pub(super) struct Queries {
    pub sources: &'static [&'static str],
    pub compiled: OnceLock<Query>,
}

static LANGUAGES: [Language; table::LENGTH] = table();

/// Raise this when a grammar or this module changes what the same queries yield.
const REVISION: u64 = 6;

/// Changes whenever the same text may give another result, so it belongs in every cache key.
pub const FINGERPRINT: u64 = {
    let table = table();
    let mut hash = REVISION;
    let mut row = 0;
    while row < table.len() {
        hash = table[row].duplicates.hash(table[row].uses.hash(table[row].outline.hash(hash)));
        row += 1;
    }
    // A constant cannot run destructors.
    std::mem::forget(table);
    hash
};

impl Language {
    /// The language of a file. A lock file such as `package-lock.json` gets none, since it is large and generated.
    pub fn of(path: &RepoPath) -> Option<&'static Self> {
        let (stem, extension) = path.file_name().rsplit_once('.')?;
        let is_lock_file = ["-lock", ".lock", "-shrinkwrap"].iter().any(|ending| stem.ends_with(ending));
        let language = LANGUAGES.iter().find(|language| language.extensions.contains(&extension))?;
        (language.content != Content::Data || !is_lock_file).then_some(language)
    }

    /// Whether the uses in a file are followed to their definitions.
    pub fn has_uses(path: &RepoPath) -> bool {
        Self::of(path).is_some_and(|language| !language.uses.sources.is_empty())
    }

    /// Whether a file may define names that other files use.
    pub fn is_code(path: &RepoPath) -> bool {
        Self::of(path).is_some_and(|language| language.content == Content::Code)
    }

    /// The first language whose names in contracts start with `kind`.
    pub(super) fn of_kind(kind: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.dialect.kind == kind)
    }

    pub fn all() -> &'static [Self] {
        &LANGUAGES
    }

    pub(super) fn grammar(&self) -> tree_sitter::Language {
        (self.grammar)()
    }

    pub(super) fn query(&self, purpose: Purpose) -> &Query {
        let Queries { sources, compiled } = self.queries(purpose);
        compiled.get_or_init(|| {
            Query::new(&self.grammar(), &sources.concat())
                .unwrap_or_else(|error| panic!("a built-in {} query is wrong: {error}", self.name))
        })
    }

    /// Runs `work` while a query compiles, which takes as long as parsing a large file.
    pub(super) fn while_compiling<T>(&self, purpose: Purpose, work: impl FnOnce() -> T) -> T {
        if self.queries(purpose).compiled.get().is_some() {
            return work();
        }
        std::thread::scope(|scope| {
            // Without a spare thread, the query's first user compiles it.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || self.query(purpose));
            work()
        })
    }

    fn queries(&self, purpose: Purpose) -> &Queries {
        match purpose {
            Purpose::Outline => &self.outline,
            Purpose::Uses => &self.uses,
            Purpose::Duplicates => &self.duplicates,
        }
    }
}

impl Queries {
    /// FNV-1a, because it must run at compile time.
    const fn hash(&self, mut hash: u64) -> u64 {
        let mut sources = self.sources;
        while let [source, others @ ..] = sources {
            let mut bytes = source.as_bytes();
            while let [byte, rest @ ..] = bytes {
                hash = (hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
                bytes = rest;
            }
            sources = others;
        }
        hash
    }
}
