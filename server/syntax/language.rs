//! The table of languages: each is a grammar, its queries and a row here.

use std::sync::OnceLock;

use tree_sitter::Query;

use super::uses::dialect::{self, Dialect};
use crate::model::RepoPath;

pub struct Language {
    pub name: &'static str,
    /// Joins the parts of a qualified name.
    pub separator: &'static str,
    pub extensions: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
    outline: Queries,
    uses: Queries,
    pub(super) dialect: &'static Dialect,
}

/// What a query is for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Outline,
    Uses,
}

/// Query files, joined in order and compiled on first need.
struct Queries {
    sources: &'static [&'static str],
    compiled: OnceLock<Query>,
}

macro_rules! queries {
    ($file:literal in $($folder:literal),+) => {
        Queries {
            sources: &[$(include_str!(concat!("../../queries/", $folder, "/", $file, ".scm"))),+],
            compiled: OnceLock::new(),
        }
    };
}

static LANGUAGES: [Language; 6] = table();

const fn table() -> [Language; 6] {
    [
        Language {
            name: "Rust",
            separator: "::",
            extensions: &["rs"],
            grammar: || tree_sitter_rust::LANGUAGE.into(),
            outline: queries!("outline" in "rust"),
            uses: queries!("uses" in "rust"),
            dialect: &dialect::RUST,
        },
        Language {
            name: "Python",
            separator: ".",
            extensions: &["py", "pyi", "pyw"],
            grammar: || tree_sitter_python::LANGUAGE.into(),
            outline: queries!("outline" in "python"),
            uses: queries!("uses" in "python"),
            dialect: &dialect::PYTHON,
        },
        Language {
            name: "TypeScript",
            separator: ".",
            extensions: &["ts", "mts", "cts"],
            grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            outline: queries!("outline" in "typescript", "ecma"),
            uses: queries!("uses" in "ecma", "typescript"),
            dialect: &dialect::ECMASCRIPT,
        },
        Language {
            name: "TSX",
            separator: ".",
            extensions: &["tsx"],
            grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
            outline: queries!("outline" in "typescript", "ecma"),
            uses: queries!("uses" in "ecma", "typescript", "jsx"),
            dialect: &dialect::ECMASCRIPT,
        },
        Language {
            name: "JavaScript",
            separator: ".",
            extensions: &["js", "jsx", "mjs", "cjs"],
            grammar: || tree_sitter_javascript::LANGUAGE.into(),
            outline: queries!("outline" in "ecma", "javascript"),
            uses: queries!("uses" in "ecma", "javascript", "jsx"),
            dialect: &dialect::ECMASCRIPT,
        },
        Language {
            name: "Go",
            separator: ".",
            extensions: &["go"],
            grammar: || tree_sitter_go::LANGUAGE.into(),
            outline: queries!("outline" in "go"),
            uses: queries!("uses" in "go"),
            dialect: &dialect::GO,
        },
    ]
}

/// Raise this when a grammar or this module changes what the same queries yield.
const REVISION: u64 = 3;

/// Changes whenever the same text may give another result, so it belongs in every cache key.
pub const FINGERPRINT: u64 = {
    let table = table();
    let mut hash = REVISION;
    let mut row = 0;
    while row < table.len() {
        hash = table[row].uses.hash(table[row].outline.hash(hash));
        row += 1;
    }
    // A constant cannot run destructors.
    std::mem::forget(table);
    hash
};

impl Language {
    pub fn of(path: &RepoPath) -> Option<&'static Self> {
        let (_, extension) = path.file_name().rsplit_once('.')?;
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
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
