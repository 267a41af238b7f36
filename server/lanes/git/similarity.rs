//! Which deleted files live on under new names, by git's measure of likeness.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::objects::{Differences, Id};
use super::repo_state::RepoState;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::text::Text;
use crate::model::{RepoPath, Result, limits};

/// From old name to new.
pub(crate) type Renames = BTreeMap<RepoPath, RepoPath>;

pub(crate) fn old_name<'a>(renames: &'a Renames, new: &RepoPath) -> Option<&'a RepoPath> {
    renames.iter().find(|&(_, renamed)| renamed == new).map(|(old, _)| old)
}

/// A file that only one side has.
pub(crate) struct RenameCandidate {
    pub path: RepoPath,
    hash: u128,
    bytes: usize,
    /// How many bytes each distinct piece of a line makes up.
    pieces: HashMap<u64, usize>,
}

impl RenameCandidate {
    pub fn new(path: RepoPath, text: &Text) -> Self {
        let mut pieces = HashMap::new();
        for piece in text.bytes().split_inclusive(|&byte| byte == b'\n').flat_map(|line| line.chunks(64)) {
            *pieces.entry(xxh3_64(piece)).or_default() += piece.len();
        }
        Self { path, hash: text.hash(), bytes: text.bytes().len(), pieces }
    }

    /// In thousandths, given the bytes that both have.
    fn similarity(&self, other: &Self, common: usize) -> usize {
        common * 1_000 / self.bytes.max(other.bytes)
    }
}

impl RepoState {
    pub fn renames(&self, before: Option<Id>, after: Option<Id>) -> Result<Arc<Renames>> {
        self.renames.get_or([before, after], || {
            let find = || self.renames_among(&self.objects.differences(before, after)?).map(Arc::new);
            self.cache.get_or("renames", fingerprint(&[before, after]), find)
        })
    }

    pub fn renames_among(&self, differences: &Differences) -> Result<Renames> {
        let only_in = |side: usize| {
            differences.iter().filter_map(move |(path, blobs)| {
                Some((path, blobs[side].filter(|_| blobs[1 - side].is_none())?))
            })
        };
        if only_in(0).next().is_none() || only_in(1).next().is_none() {
            return Ok(Renames::new());
        }
        // A partial clone may lack a blob, whose id still shows a move without changes.
        let text = |blob| self.objects.text(blob).unwrap_or_else(|_| Text::placeholder(blob));
        let candidates = |side| {
            only_in(side).map(|(path, blob)| RenameCandidate::new(path.clone(), &text(blob))).collect()
        };
        Ok(pair_up(candidates(0), candidates(1)))
    }
}

/// As git does: equal files first, then namesakes that are three quarters alike, then the best pairs
/// that are half alike. Empty files are never renames.
pub(crate) fn pair_up(mut deleted: Vec<RenameCandidate>, mut added: Vec<RenameCandidate>) -> Renames {
    let mut renames = Renames::new();
    let mut taken = HashSet::new();
    for find in [equal_pairs, same_basename_pairs, alike_pairs] {
        deleted.retain(|old| old.bytes > 0 && !renames.contains_key(&old.path));
        added.retain(|new| new.bytes > 0 && !taken.contains(&new.path));
        for (old, new) in find(&deleted, &added) {
            if !renames.contains_key(&old.path) && taken.insert(new.path.clone()) {
                renames.insert(old.path.clone(), new.path.clone());
            }
        }
    }
    renames
}

/// Candidates, the best first.
type Pairs<'a> = Vec<(&'a RenameCandidate, &'a RenameCandidate)>;

fn group<'a, K: Eq + std::hash::Hash>(
    files: &'a [RenameCandidate],
    key: impl Fn(&'a RenameCandidate) -> K,
) -> HashMap<K, Vec<&'a RenameCandidate>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    files.iter().for_each(|file| groups.entry(key(file)).or_default().push(file));
    groups
}

fn equal_pairs<'a>(deleted: &'a [RenameCandidate], added: &'a [RenameCandidate]) -> Pairs<'a> {
    let mut sources = group(deleted, |old| old.hash);
    let source = |new: &'a RenameCandidate| {
        let equal = sources.get_mut(&new.hash).filter(|equal| !equal.is_empty())?;
        let namesake = equal.iter().position(|old| old.path.file_name() == new.path.file_name());
        Some((equal.remove(namesake.unwrap_or(0)), new))
    };
    added.iter().filter_map(source).collect()
}

fn same_basename_pairs<'a>(deleted: &'a [RenameCandidate], added: &'a [RenameCandidate]) -> Pairs<'a> {
    let targets = group(added, |new| new.path.file_name());
    let pair = |(name, sources): (&str, Vec<&'a RenameCandidate>)| {
        let (&[old], &[new]) = (&sources[..], &targets.get(name)?[..]) else { return None };
        let common =
            old.pieces.iter().filter_map(|(piece, bytes)| Some(*bytes.min(new.pieces.get(piece)?))).sum();
        (old.similarity(new, common) >= 750).then_some((old, new))
    };
    group(deleted, |old| old.path.file_name()).into_iter().filter_map(pair).collect()
}

fn alike_pairs<'a>(deleted: &'a [RenameCandidate], added: &'a [RenameCandidate]) -> Pairs<'a> {
    /// Git keeps as many candidates for each new file.
    const CANDIDATES: usize = 4;
    if deleted.len().saturating_mul(added.len()) > limits::RENAME_FILES_MAX.pow(2) {
        return Vec::new();
    }
    let mut holders: HashMap<u64, Vec<(usize, usize)>> = HashMap::new();
    for (index, old) in deleted.iter().enumerate() {
        old.pieces.iter().for_each(|(&piece, &bytes)| holders.entry(piece).or_default().push((index, bytes)));
    }
    let mut scored = Vec::new();
    for new in added {
        let mut common = vec![0; deleted.len()];
        for (piece, &bytes) in &new.pieces {
            for &(index, held) in holders.get(piece).into_iter().flatten() {
                common[index] += held.min(bytes);
            }
        }
        let scores = deleted.iter().zip(common).map(|(old, common)| (old.similarity(new, common), old, new));
        let mut best: Vec<_> = scores.filter(|&(similarity, ..)| similarity >= 500).collect();
        best.sort_by_key(|&(similarity, ..)| Reverse(similarity));
        scored.extend(best.into_iter().take(CANDIDATES));
    }
    scored.sort_by_key(|&(similarity, old, new)| {
        Reverse((similarity, old.path.file_name() == new.path.file_name()))
    });
    scored.into_iter().map(|(_, old, new)| (old, new)).collect()
}
