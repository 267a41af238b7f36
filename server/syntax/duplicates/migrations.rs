//! Database migrations, which have a number in their file's name or name their parent in their text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::numbers::Number;
use super::{Addition, Fingerprint, What};
use crate::model::RepoPath;
use crate::syntax::text::Lines;
use crate::syntax::uses::{Site, hash};

/// How one tool lays its migrations out.
struct Layout {
    /// A path must have one of these endings, which spares most paths the cost of compiling the patterns.
    endings: &'static [&'static str],
    /// Captures the `folder` that they share, the migration's `name`, and its `number` if it has one.
    path: &'static str,
    /// Captures a `parent` in the text. With an `app`, that must be the one in the path.
    parent: Option<&'static str>,
}

const LAYOUTS: [Layout; 5] = [
    // Django.
    Layout {
        endings: &[".py"],
        path: r"^(?<folder>(?:.*/)?(?:(?<app>[^/]+)/)migrations/|migrations/)(?<name>(?<number>[0-9]+)_[^/]*)\.py$",
        parent: Some(r#"\([ \t\r\n]*["'](?<app>[^"']+)["'],[ \t\r\n]*["'](?<parent>[0-9]+_[^"']*)["']"#),
    },
    // Alembic.
    Layout {
        endings: &[".py"],
        path: r"^(?<folder>(?:.*/)?versions/)(?<name>.+)\.py$",
        parent: Some(r#"(?m)^down_revision[^=\n]*=[ \t(]*["'](?<parent>[^"']+)["']"#),
    },
    // Flyway.
    Layout {
        endings: &[".sql", ".java", ".kt"],
        path: r"^(?<folder>(?:.*/)?)(?<name>(?<number>V[0-9]+(?:[._][0-9]+)*)__[^/]*)\.[a-z]+$",
        parent: None,
    },
    // A numbered folder for each migration.
    Layout {
        endings: &["/up.sql", "/down.sql", "/migration.sql"],
        path: r"^(?<folder>(?:.*/)?)(?<name>(?<number>[0-9]+)[-_][^/]*)/[a-z]+\.sql$",
        parent: None,
    },
    // Numbered SQL files.
    Layout {
        endings: &[".sql"],
        path: r"^(?<folder>(?:.*/)?)(?<name>(?<number>[0-9]+)(?:[-_][^/]*?)?)(?:[._](?:up|down))?\.sql$",
        parent: None,
    },
];

/// Starts like `2027-01-04`, `V2027.01.04`, `20270104` or a Unix time.
const DATE: &str = r"^V?(?:(?:19|20)[0-9]{2}[-_.][01][0-9](?:[^0-9]|$)|[1-9][0-9]{5})";

struct Patterns {
    date: Regex,
    layouts: Vec<(Regex, Option<Regex>)>,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compile = |pattern| Regex::new(pattern).expect("the built-in patterns are valid");
    let layouts = LAYOUTS.iter().map(|layout| (compile(layout.path), layout.parent.map(compile))).collect();
    Patterns { date: compile(DATE), layouts }
});

/// What a migration's path says, and the pattern of its parents.
fn read(path: &RepoPath) -> Option<(Captures<'_>, Option<&'static Regex>)> {
    let path = path.as_str();
    let is_numbered = |step: &str| step.trim_start_matches('V').starts_with(|it: char| it.is_ascii_digit());
    if !path.rsplit('/').take(2).any(is_numbered) && !path.contains("versions/") {
        return None;
    }
    LAYOUTS.iter().enumerate().find_map(|(index, layout)| {
        layout.endings.iter().find(|ending| path.ends_with(**ending))?;
        let (pattern, parent) = &PATTERNS.layouts[index];
        Some((pattern.captures(path)?, parent.as_ref()))
    })
}

pub fn share_folder(one: &RepoPath, other: &RepoPath) -> bool {
    read(one).is_some_and(|(one, _)| read(other).is_some_and(|(other, _)| one["folder"] == other["folder"]))
}

pub fn added(path: &RepoPath, before: Option<(&RepoPath, &[u8])>, after: &[u8]) -> Vec<Addition> {
    let old = before.map(|(path, text)| taken(path, text)).unwrap_or_default();
    let mut new = taken(path, after);
    new.retain(|new| old.iter().all(|old| old.fingerprint.identity != new.fingerprint.identity));
    new
}

fn taken(path: &RepoPath, text: &[u8]) -> Vec<Addition> {
    let Some((found, parents)) = read(path) else { return Vec::new() };
    let (folder, name) = (&found["folder"], &found["name"]);
    let addition = |what, value: &str, site, identity, free| {
        // The up and down files of one migration share their name, so they are not duplicates of each other.
        let fingerprint = Fingerprint { identity, condition: 0, content: hash(name), spans_files: true };
        Addition { what, value: value.to_owned(), site, fingerprint, free }
    };
    let mut taken = Vec::new();
    if let Some(written) = found.name("number").filter(|_| !PATTERNS.date.is_match(name))
        && let Some(number) = Number::parse(written.as_str())
    {
        let identity = |count| hash((folder, number.prefix.replace('_', "."), count));
        let free = number.after(number.count).map(|(text, count)| (text, identity(count))).collect();
        let site = Site { line: 0, columns: 0..0 };
        taken.push(addition(What::MigrationNumber, written.as_str(), site, identity(number.count), free));
    }
    let (text, app) = (String::from_utf8_lossy(text), found.name("app").map(|app| app.as_str()));
    let lines = Lines::of(text.as_bytes());
    for dependency in parents.iter().flat_map(|pattern| pattern.captures_iter(&text)) {
        let is_own = dependency.name("app").is_none_or(|named| Some(named.as_str()) == app);
        if let Some(parent) = dependency.name("parent").filter(|_| is_own) {
            let (line, column) = lines.position(parent.start());
            let site = Site { line, columns: column..column + parent.len() as u32 };
            let identity = hash((folder, parent.as_str()));
            taken.push(addition(What::MigrationParent, parent.as_str(), site, identity, Vec::new()));
        }
    }
    taken
}
