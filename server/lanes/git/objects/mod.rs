//! Commits, trees and blobs, read once and remembered by id.

mod finder;

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Display};
use std::sync::{Arc, OnceLock};

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::diff::tree::Recorder;
use gix::diff::tree::recorder::Change;
use gix::hash::Kind as HashKind;
use gix::objs::tree::{EntryKind, EntryMode, EntryRef};
use gix::objs::{CommitRef, Find, FindHeader, Kind, TreeRefIter};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub(super) use self::finder::Finder;
use super::config::GitSettings;
use crate::lanes::cache::lru::LruCache;
use crate::lanes::text::{Text, is_binary};
use crate::model::{Error, ErrorCode, OrError, RepoPath, Result, Time, limits};

pub(crate) struct Objects {
    git: gix::ThreadSafeRepository,
    /// A handle serves one thread at a time, and keeps the delta bases that it has unpacked.
    handles: Mutex<Vec<gix::Repository>>,
    commits: LruCache<Id, Arc<Commit>>,
    trees: LruCache<Id, Arc<Vec<u8>>>,
    texts: LruCache<Id, Text>,
    /// The commits, trees and blobs made by merging several merge bases. They are never written to the repository.
    in_memory: Mutex<HashMap<ObjectHash, Vec<u8>>>,
    settings: OnceLock<GitSettings>,
}

#[derive(Debug)]
pub(crate) struct Commit {
    pub id: Id,
    pub tree: Id,
    pub parents: Vec<Id>,
    /// The author date. Unlike the committer date in `info`, it survives a rebase.
    pub authored_at: Time,
    pub info: CommitInfo,
}

/// Who made a commit, why and when.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CommitInfo {
    pub author: String,
    pub subject: String,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entry {
    File(Id),
    Folder(Id),
}

/// The files that differ between two trees, each with its blob before and after.
pub(crate) type Differences = BTreeMap<RepoPath, [Option<Id>; 2]>;

impl Objects {
    pub fn new(git: gix::ThreadSafeRepository) -> Self {
        Self {
            git,
            handles: Mutex::default(),
            commits: LruCache::new(16_000, |_| 0),
            trees: LruCache::new(4 << 20, |tree| tree.len() + 100),
            texts: LruCache::new(6 << 20, |text| text.bytes().len() + 200),
            in_memory: Mutex::default(),
            settings: OnceLock::new(),
        }
    }

    pub fn hash_kind(&self) -> HashKind {
        self.git.objects.object_hash()
    }

    pub fn with_git<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> T {
        let spare = self.handles.lock().pop();
        let git = spare.unwrap_or_else(|| self.git.to_thread_local());
        let result = work(&git);
        self.handles.lock().push(git);
        result
    }

    pub fn settings(&self) -> &GitSettings {
        self.settings.get_or_init(|| self.with_git(GitSettings::read))
    }

    pub fn keep_in_memory(&self, id: Id, bytes: Vec<u8>) -> Id {
        self.in_memory.lock().insert(id.hash, bytes);
        id
    }

    pub fn is_in_memory(&self, id: Id) -> bool {
        self.in_memory.lock().contains_key(&id.hash)
    }

    pub fn read(&self, id: Id) -> Result<Vec<u8>> {
        if let Some(bytes) = self.in_memory.lock().get(&id.hash) {
            return Ok(bytes.clone());
        }
        let mut bytes = Vec::new();
        let found = self.with_git(|git| {
            git.objects.try_find(&id.to_git(), &mut bytes).map(|data| data.map(|data| data.data.len()))
        });
        let length = found
            .or_error(ErrorCode::Git, format_args!("read git object {id}"))?
            .ok_or_else(|| missing(id))?;
        bytes.truncate(length);
        bytes.shrink_to_fit();
        Ok(bytes)
    }

    pub fn commit(&self, id: Id) -> Result<Arc<Commit>> {
        self.commits.get_or(id, || {
            let bytes = self.read(id)?;
            let commit = CommitRef::from_bytes(&bytes, self.hash_kind())
                .or_error(ErrorCode::Git, format_args!("read commit {id}"))?;
            let (author, committer) =
                (commit.author().unwrap_or_default(), commit.committer().unwrap_or_default());
            let info = CommitInfo {
                author: author.name.to_string(),
                subject: commit.message_summary().to_string(),
                at: Time::from_seconds(committer.seconds()),
            };
            let (tree, parents) = (commit.tree().into(), commit.parents().map(Id::from).collect());
            Ok(Arc::new(Commit {
                id,
                tree,
                parents,
                authored_at: Time::from_seconds(author.seconds()),
                info,
            }))
        })
    }

    /// A shallow clone lacks the parents of its oldest commits.
    pub fn parents(&self, commit: &Commit) -> Result<Vec<Arc<Commit>>> {
        let parents = commit.parents.iter().map(|&parent| self.commit(parent));
        parents
            .filter(|parent| !parent.as_ref().is_err_and(|error| error.code == ErrorCode::NotFound))
            .collect()
    }

    /// The text of a blob, or a placeholder for one that git does not merge by lines.
    pub fn text(&self, id: Id) -> Result<Text> {
        if id.mode == FileMode::Submodule {
            return Ok(Text::submodule(id.to_git()));
        }
        self.texts.get_or(id, || {
            let Some(bytes) = self.content(id)? else { return Ok(Text::oversized(id)) };
            if is_opaque(&bytes) { Ok(Text::placeholder(id)) } else { Text::new(bytes) }
        })
    }

    /// A blob's bytes, unless it is too large to compare.
    pub fn content(&self, id: Id) -> Result<Option<Vec<u8>>> {
        let header = self.with_git(|git| git.objects.try_header(&id.to_git()));
        let is_oversized =
            header.ok().flatten().is_some_and(|header| header.size > limits::FILE_BYTES_MAX as u64);
        (!is_oversized).then(|| self.read(id)).transpose()
    }

    pub fn text_of(&self, blob: Option<Id>) -> Result<Option<Text>> {
        blob.map(|blob| self.text(blob)).transpose()
    }

    fn tree(&self, id: Option<Id>) -> Result<Arc<Vec<u8>>> {
        match id.filter(|id| !id.to_git().is_empty_tree()) {
            Some(id) => self.trees.get_or(id, || self.read(id).map(Arc::new)),
            None => Ok(Arc::default()),
        }
    }

    pub fn tree_of(&self, commit: Option<Id>) -> Result<Option<Id>> {
        commit.map(|commit| Ok(self.commit(commit)?.tree)).transpose()
    }

    /// What a commit has at `path`. A submodule counts as a file that names a commit.
    pub fn entry(&self, commit: Option<Id>, path: &RepoPath) -> Result<Option<Entry>> {
        let mut found = self.tree_of(commit)?.map(Entry::Folder);
        for name in path.to_git().split_str("/") {
            let Some(Entry::Folder(folder)) = found else { return Ok(None) };
            found = entries(self.hash_kind(), &self.tree(Some(folder))?)
                .find(|entry| entry.filename == name)
                .map(Entry::of);
        }
        Ok(found)
    }

    pub fn blob(&self, commit: Option<Id>, path: &RepoPath) -> Result<Option<Id>> {
        Ok(self.entry(commit, path)?.and_then(Entry::file))
    }

    pub fn has_name(&self, tree: Option<Id>, wanted: impl Fn(&[u8]) -> bool) -> Result<bool> {
        Ok(entries(self.hash_kind(), &self.tree(tree)?).any(|entry| wanted(entry.filename)))
    }

    /// A tree's files and folders by name; a folder's name ends in a slash.
    pub fn listing(&self, tree: Option<Id>) -> Result<HashMap<Vec<u8>, Id>> {
        let named = |entry: EntryRef<'_>| match Entry::of(entry) {
            Entry::File(id) => (entry.filename.to_vec(), id),
            Entry::Folder(id) => ([entry.filename.as_bytes(), b"/"].concat(), id),
        };
        Ok(entries(self.hash_kind(), &self.tree(tree)?).map(named).collect())
    }

    pub fn differences(&self, before: Option<Id>, after: Option<Id>) -> Result<Differences> {
        let roots = [self.tree(self.tree_of(before)?)?, self.tree(self.tree_of(after)?)?];
        let [before, after] = roots.each_ref().map(|tree| TreeRefIter::from_bytes(tree, self.hash_kind()));
        let trees = Finder::new(Kind::Tree, |id| self.tree(Some(id)).map(Arc::unwrap_or_clone));
        let mut recorder = Recorder::default();
        let compared =
            gix::diff::tree(before, after, gix::diff::tree::State::default(), &trees, &mut recorder);
        trees.outcome(compared, "compare two trees")?;
        let mut differences = Differences::new();
        for change in recorder.records {
            let (path, sides) = match change {
                Change::Deletion { path, entry_mode, oid, .. } => (path, [Some((entry_mode, oid)), None]),
                Change::Addition { path, entry_mode, oid, .. } => (path, [None, Some((entry_mode, oid))]),
                Change::Modification { path, previous_entry_mode, previous_oid, entry_mode, oid } => {
                    (path, [Some((previous_entry_mode, previous_oid)), Some((entry_mode, oid))])
                }
            };
            let blobs = sides.map(|side| side.and_then(|(mode, id)| Entry::new(mode, id).file()));
            if blobs[0] != blobs[1] {
                differences.extend(RepoPath::from_git(&path).map(|path| (path, blobs)));
            }
        }
        Ok(differences)
    }
}

fn entries(hash_kind: HashKind, tree: &[u8]) -> impl Iterator<Item = EntryRef<'_>> {
    TreeRefIter::from_bytes(tree, hash_kind).map_while(Result::ok)
}

/// Binary, or a pointer to a file that Git LFS keeps elsewhere.
pub(crate) fn is_opaque(bytes: &[u8]) -> bool {
    is_binary(bytes) || bytes.starts_with(b"version https://git-lfs.")
}

fn missing(id: Id) -> Error {
    Error::new(ErrorCode::NotFound, format!("git object {id} is not in this clone")).hint(
        "in a partial clone, `git log -p ..LANE` brings one lane's files, and `git fetch --refetch --no-filter` all".to_owned(),
    )
}

impl Entry {
    fn of(entry: EntryRef<'_>) -> Self {
        Self::new(entry.mode, entry.oid.to_owned())
    }

    fn new(mode: EntryMode, id: ObjectId) -> Self {
        let id = Id::new(id, mode.kind().into());
        if mode.is_tree() { Self::Folder(id) } else { Self::File(id) }
    }

    pub fn file(self) -> Option<Id> {
        if let Self::File(id) = self { Some(id) } else { None }
    }

    pub fn folder(self) -> Option<Id> {
        if let Self::Folder(id) = self { Some(id) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum ObjectHash {
    Sha1([u8; 20]),
    Sha256([u8; 32]),
}

/// An object's hash with its file mode. The mode is included because a merge treats a change of mode as a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Id {
    hash: ObjectHash,
    pub mode: FileMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum FileMode {
    /// Commits and trees have this mode too.
    Regular,
    Executable,
    Link,
    /// The hash is that of a commit in another repository.
    Submodule,
}

impl FileMode {
    /// Git merges two files only if both are regular files, both are links or both are submodules.
    pub fn file_type(self) -> Self {
        if self == Self::Executable { Self::Regular } else { self }
    }
}

impl From<EntryKind> for FileMode {
    fn from(kind: EntryKind) -> Self {
        match kind {
            EntryKind::Tree | EntryKind::Blob => Self::Regular,
            EntryKind::BlobExecutable => Self::Executable,
            EntryKind::Link => Self::Link,
            EntryKind::Commit => Self::Submodule,
        }
    }
}

impl From<FileMode> for EntryKind {
    fn from(mode: FileMode) -> Self {
        match mode {
            FileMode::Regular => Self::Blob,
            FileMode::Executable => Self::BlobExecutable,
            FileMode::Link => Self::Link,
            FileMode::Submodule => Self::Commit,
        }
    }
}

impl Id {
    pub fn new(id: ObjectId, mode: FileMode) -> Self {
        let hash = match id {
            ObjectId::Sha256(hash) => ObjectHash::Sha256(hash),
            id => ObjectHash::Sha1(id.as_bytes().try_into().unwrap_or_default()),
        };
        Self { hash, mode }
    }

    pub fn of_index_entry(entry: &gix::index::Entry) -> Self {
        Self::new(
            entry.id,
            entry.mode.to_tree_entry_mode().map_or(FileMode::Regular, |mode| mode.kind().into()),
        )
    }

    pub fn parse(hex: &str) -> Option<Self> {
        ObjectId::from_hex(hex.as_bytes()).ok().map(Self::from)
    }

    pub fn of_blob(hash_kind: HashKind, bytes: &[u8]) -> Result<Self> {
        gix::objs::compute_hash(hash_kind, Kind::Blob, bytes)
            .map(Self::from)
            .or_error(ErrorCode::Git, "hash a file")
    }

    pub fn with_mode(self, mode: FileMode) -> Self {
        Self { mode, ..self }
    }

    pub fn hash(self) -> ObjectHash {
        self.hash
    }

    pub fn to_git(self) -> ObjectId {
        match self.hash {
            ObjectHash::Sha1(hash) => ObjectId::Sha1(hash),
            ObjectHash::Sha256(hash) => ObjectId::Sha256(hash),
        }
    }
}

impl From<ObjectId> for Id {
    fn from(id: ObjectId) -> Self {
        Self::new(id, FileMode::Regular)
    }
}

impl Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_git().to_hex_with_len(12).fmt(f)
    }
}
