//! Names, keys and numbers that two lanes both add, and that cannot both stay once merged.
//!
//! [`Addition::in_file`] lists what one lane's change to a file adds. [`duplicates`] compares two such lists, and needs
//! no text.

mod additions;
mod migrations;
mod numbers;

use serde::{Deserialize, Serialize};

use super::Language;
use super::uses::Site;
use crate::model::{RepoPath, Result, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum What {
    Name,
    Key,
    Number,
    MigrationNumber,
    MigrationParent,
}

/// A name, key or number that a lane's version of a file has, and its base does not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Addition {
    pub what: What,
    /// The qualified name, the key or the number.
    pub value: String,
    pub site: Site,
    pub fingerprint: Fingerprint,
    /// For a number: the next ones that are unused in this version, each with its `identity` hash.
    free: Vec<(String, u64)>,
}

/// All that is compared of an addition. It holds only hashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// A hash of the value, its scope, and what tells overloads apart.
    identity: u64,
    /// A hash of the `cfg` or `#if` condition that it is under, or 0 for none.
    condition: u64,
    /// A hash of its text, if two identical copies would do no harm. Otherwise 0.
    content: u64,
    /// Whether its scope is wider than its file.
    pub spans_files: bool,
}

/// One of my additions that another lane has made too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Duplicate {
    pub mine: Addition,
    /// The index of their addition in the list given to [`duplicates`].
    pub theirs: usize,
    /// For a number: the next one that both lanes leave free, spelled like mine.
    pub next_free: Option<String>,
}

impl Addition {
    /// `before` is the file's old path and text, unless it is new.
    pub fn in_file(path: &RepoPath, before: Option<(&RepoPath, &[u8])>, after: &[u8]) -> Result<Vec<Self>> {
        let mut added = migrations::added(path, before, after);
        // Git already reports two new files at one path. So a new file matters only if it shares a scope with other
        // files.
        if let Some(language) =
            Language::of(path).filter(|it| before.is_some() || it.dialect.may_share_names_at(path))
        {
            added.extend(additions::added(language, path, before.map_or(&[], |(_, text)| text), after)?);
        }
        Ok(added)
    }

    /// The number that a migration takes by its path alone.
    pub fn of_migration(path: &RepoPath) -> Option<Self> {
        Self::in_migration(path, &[]).pop()
    }

    /// The number and the parents that a new file takes, if it is a migration.
    pub fn in_migration(path: &RepoPath, text: &[u8]) -> Vec<Self> {
        migrations::added(path, None, text)
    }

    /// The next of its numbers that none of `taken` has.
    pub fn next_free(&self, taken: &[Self]) -> Option<String> {
        let is_free = |identity| taken.iter().all(|it| it.fingerprint.identity != identity);
        self.free.iter().find(|(_, identity)| is_free(*identity)).map(|(value, _)| value.clone())
    }

    /// Whether `other` is one of the next numbers of its series.
    pub fn is_followed_by(&self, other: &Self) -> bool {
        self.free.iter().any(|(_, identity)| *identity == other.fingerprint.identity)
    }

    /// Whether a file may add something to a scope that other files share.
    pub fn may_span_files(path: &RepoPath) -> bool {
        migrations::share_folder(path, path)
            || Language::of(path).is_some_and(|it| it.dialect.may_share_names_at(path))
    }

    /// The same addition in the scope of a module that re-exports all the names of its file.
    #[must_use]
    pub(super) fn reexported_by(&self, module: &str) -> Self {
        let identity = super::uses::hash((module, self.fingerprint.identity));
        Self { fingerprint: Fingerprint { identity, spans_files: true, ..self.fingerprint }, ..self.clone() }
    }

    /// The same addition with keyed hashes, so that only someone who has `key` can test guesses against them.
    #[must_use]
    pub fn keyed(mut self, key: &[u8; 32]) -> Self {
        let Fingerprint { identity, condition, content, .. } = &mut self.fingerprint;
        let hashes =
            [identity, condition, content].into_iter().chain(self.free.iter_mut().map(|it| &mut it.1));
        for hash in hashes.filter(|hash| **hash != 0) {
            let keyed = blake3::keyed_hash(key, &hash.to_le_bytes());
            // 48 bits are kept, because some JSON readers round larger integers.
            *hash = keyed.as_bytes()[..6].iter().fold(1, |hash, &byte| hash << 8 | u64::from(byte));
        }
        self
    }
}

impl Fingerprint {
    pub fn collides_with(&self, other: &Self) -> bool {
        self.identity == other.identity
            && (self.condition == other.condition || self.condition == 0 || other.condition == 0)
            && (self.content == 0 || self.content != other.content)
    }
}

/// Whether two different files may add to the same scope.
pub fn may_share_scope(one: &RepoPath, other: &RepoPath) -> bool {
    migrations::share_folder(one, other)
        || Language::of(one).zip(Language::of(other)).is_some_and(|(language, of_other)| {
            language.dialect.kind == of_other.dialect.kind && language.dialect.may_share_names(one, other)
        })
}

/// My additions that collide with theirs, at most one for each line. The members of a type that is itself a duplicate
/// are left out.
pub fn duplicates(mine: &[Addition], theirs: &[Fingerprint], is_same_file: bool) -> Vec<Duplicate> {
    let mut by_identity = std::collections::HashMap::<_, Vec<_>>::new();
    for (index, fingerprint) in theirs.iter().enumerate().filter(|(_, it)| is_same_file || it.spans_files) {
        by_identity.entry(fingerprint.identity).or_default().push(index);
    }
    let duplicate = |mine: &Addition| {
        let mut alike = by_identity.get(&mine.fingerprint.identity)?.iter().copied();
        let index = alike.find(|&index| mine.fingerprint.collides_with(&theirs[index]))?;
        let free = mine.free.iter().find(|(_, identity)| !by_identity.contains_key(identity));
        Some(Duplicate { mine: mine.clone(), theirs: index, next_free: free.map(|(value, _)| value.clone()) })
    };
    let mut found: Vec<_> = mine.iter().filter_map(duplicate).collect();
    found.sort_by_key(|it| (it.mine.site.line, it.mine.what));
    found.dedup_by(|Duplicate { mine: next, .. }, Duplicate { mine: kept, .. }| {
        next.site.line == kept.site.line
            || (kept.what, next.what) == (What::MigrationNumber, What::MigrationParent)
            || ((kept.what, next.what) == (What::Name, What::Name)
                && Symbol::name_contains(&kept.value, &next.value))
    });
    found
}
