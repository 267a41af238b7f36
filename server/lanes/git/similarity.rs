//! Rename detection, with git's measure of similarity.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use gix::bstr::ByteSlice;
use xxhash_rust::xxh3::xxh3_64;

use super::objects::{Differences, FileMode, Id, Objects};
use super::repo_state::RepoState;
use crate::lanes::cache::disk::fingerprint;
use crate::lanes::parallel::par_map;
use crate::lanes::text::is_binary;
use crate::model::{RepoPath, Result, limits};

/// From old name to new.
pub(crate) type Renames = BTreeMap<RepoPath, RepoPath>;

pub(crate) fn old_name<'a>(renames: &'a Renames, new: &RepoPath) -> Option<&'a RepoPath> {
    renames.iter().find(|&(_, renamed)| renamed == new).map(|(old, _)| old)
}

/// A deleted or added regular file that is not part of an exact rename.
struct RenameCandidate {
    path: RepoPath,
    bytes: usize,
    /// Git cuts a file into chunks at each line end and after 64 bytes. This maps the hash of each distinct chunk to
    /// the total bytes of its occurrences.
    chunks: HashMap<u64, usize>,
}

impl RenameCandidate {
    fn new(path: RepoPath, content: &[u8]) -> Self {
        let without_cr =
            (!is_binary(content) && content.contains(&b'\r')).then(|| content.replace("\r\n", "\n"));
        let mut chunks = HashMap::new();
        for chunk in
            without_cr.as_deref().unwrap_or(content).lines_with_terminator().flat_map(|line| line.chunks(64))
        {
            *chunks.entry(xxh3_64(chunk)).or_default() += chunk.len();
        }
        Self { path, bytes: content.len(), chunks }
    }

    /// The similarity in thousandths, given the number of bytes that the two files have in common.
    fn similarity(&self, other: &Self, common: usize) -> usize {
        common * 1_000 / self.bytes.max(other.bytes).max(1)
    }
}

impl RepoState {
    pub fn renames(&self, before: Option<Id>, after: Option<Id>) -> Result<Arc<Renames>> {
        self.renames.get_or([before, after], || {
            let find = || self.objects.renames_among(&self.objects.differences(before, after)?).map(Arc::new);
            self.cache.get_or(
                "renames",
                fingerprint(&(before, after, self.objects.settings().rename_key())),
                find,
            )
        })
    }
}

impl Objects {
    pub fn renames_among(&self, differences: &Differences) -> Result<Renames> {
        let only_in = |side: usize| {
            let lone = differences.iter().filter(|(_, blobs)| blobs[1 - side].is_none());
            lone.filter_map(|(path, blobs)| Some((path.clone(), blobs[side]?))).collect()
        };
        self.pair_up(only_in(0), only_in(1), &|_, blob| self.content(blob))
    }

    /// Pairs deleted files with added ones as git does: equal files first, then files with the same base name that are
    /// 75% similar, then the best pairs that are 50% similar. Empty files are never renames. Equal files are paired by
    /// their ids, without being read.
    pub fn pair_up(
        &self,
        mut deleted: Vec<(RepoPath, Id)>,
        mut added: Vec<(RepoPath, Id)>,
        read_added: ReadBlob,
    ) -> Result<Renames> {
        let settings = self.settings();
        if !settings.finds_renames {
            return Ok(Renames::new());
        }
        deleted.retain(|(_, blob)| !blob.to_git().is_empty_blob());
        let mut renames = equal_pairs(&deleted, &added);
        let mut taken: HashSet<_> = renames.values().cloned().collect();
        let is_regular = |blob: &Id| blob.mode.file_type() == FileMode::Regular;
        deleted.retain(|(path, blob)| is_regular(blob) && !renames.contains_key(path));
        added.retain(|(path, blob)| is_regular(blob) && !taken.contains(path));
        if deleted.is_empty() || added.is_empty() {
            return Ok(renames);
        }
        let read_all = |files: &[(RepoPath, Id)], read: ReadBlob| {
            let candidate = |(path, blob): &(RepoPath, Id)| {
                Ok(read(path, *blob)?.map(|content| RenameCandidate::new(path.clone(), &content)))
            };
            par_map(files, candidate).into_iter().filter_map(Result::transpose).collect::<Result<Vec<_>>>()
        };
        let (mut deleted, mut added) =
            (read_all(&deleted, &|_, blob| self.content(blob))?, read_all(&added, read_added)?);
        for (find, is_limited) in [(same_basename_pairs as FindPairs, false), (alike_pairs, true)] {
            deleted.retain(|old| !renames.contains_key(&old.path));
            added.retain(|new| !taken.contains(&new.path));
            // Git gives up if deleted files times added files exceeds the square of `merge.renameLimit`. It counts only
            // the deleted files that the other side changed, so this assumes the least, which is one.
            if is_limited && added.len() > settings.rename_limit.saturating_pow(2) {
                break;
            }
            for (old, new) in find(&deleted, &added) {
                if !renames.contains_key(&old.path) && taken.insert(new.path.clone()) {
                    renames.insert(old.path.clone(), new.path.clone());
                }
            }
        }
        Ok(renames)
    }
}

/// Gives a file's bytes, unless it is too large.
type ReadBlob<'a> = &'a (dyn Fn(&RepoPath, Id) -> Result<Option<Vec<u8>>> + Sync);

type FindPairs = for<'a> fn(&'a [RenameCandidate], &'a [RenameCandidate]) -> Pairs<'a>;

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

fn equal_pairs(deleted: &[(RepoPath, Id)], added: &[(RepoPath, Id)]) -> Renames {
    let content = |blob: &Id| blob.with_mode(blob.mode.file_type());
    let mut sources: HashMap<_, Vec<_>> = HashMap::new();
    deleted.iter().for_each(|(path, blob)| sources.entry(content(blob)).or_default().push(path));
    let source = |(new, blob): &(RepoPath, Id)| {
        let equal = sources.get_mut(&content(blob)).filter(|equal| !equal.is_empty())?;
        let same_basename = equal.iter().position(|old| old.file_name() == new.file_name());
        Some((equal.remove(same_basename.unwrap_or(0)).clone(), new.clone()))
    };
    added.iter().filter_map(source).collect()
}

fn same_basename_pairs<'a>(deleted: &'a [RenameCandidate], added: &'a [RenameCandidate]) -> Pairs<'a> {
    let targets = group(added, |new| new.path.file_name());
    let pair = |(name, sources): (&str, Vec<&'a RenameCandidate>)| {
        let (&[old], &[new]) = (&sources[..], &targets.get(name)?[..]) else { return None };
        let common =
            old.chunks.iter().filter_map(|(chunk, bytes)| Some(*bytes.min(new.chunks.get(chunk)?))).sum();
        (old.similarity(new, common) >= 750).then_some((old, new))
    };
    group(deleted, |old| old.path.file_name()).into_iter().filter_map(pair).collect()
}

fn alike_pairs<'a>(deleted: &'a [RenameCandidate], added: &'a [RenameCandidate]) -> Pairs<'a> {
    /// Git, too, keeps the 4 best candidates for each new file.
    const CANDIDATES: usize = 4;
    if deleted.len().saturating_mul(added.len()) > limits::RENAME_FILES_MAX.pow(2) {
        return Vec::new();
    }
    let mut holders: HashMap<u64, Vec<(usize, usize)>> = HashMap::new();
    for (index, old) in deleted.iter().enumerate() {
        old.chunks.iter().for_each(|(&chunk, &bytes)| holders.entry(chunk).or_default().push((index, bytes)));
    }
    let mut scored = Vec::new();
    for new in added {
        let mut common = vec![0; deleted.len()];
        for (chunk, &bytes) in &new.chunks {
            for &(index, held) in holders.get(chunk).into_iter().flatten() {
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
