//! Puts one commit after another into the trial's folder, and rewrites only the files that differ.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use gix::bstr::ByteSlice;

use super::git;
use super::repository::TrialRepository;
use crate::model::{ErrorCode, OrError, RepoPath, Result};

/// A syntax error in every language. PHP would print anything that came before its tag.
const SPOILED: &str = "<?php )( Elbow spoiled this file, to see whether the command reads it. ]\"\n";

/// A file's path, the second in which it was written, and its size.
type FileStamp = (PathBuf, u64, u64);

pub struct Checkout<'a> {
    repository: &'a TrialRepository,
    /// The blob that each stamp has stood for.
    blobs: HashMap<FileStamp, Vec<u8>>,
}

impl<'a> Checkout<'a> {
    pub fn new(repository: &'a TrialRepository) -> Self {
        Self { repository, blobs: HashMap::new() }
    }

    /// Ignored files stay, since they are what builds and `--setup` made. All other leftovers go.
    pub fn switch_to(&mut self, commit: &str) -> Result<()> {
        let git_dir = self.repository.root.join(".git");
        self.rewrite_files(commit).or_else(|_| {
            // The index may be damaged, or may name objects that the user's git has since pruned.
            for name in ["index", "index.lock"] {
                let _ = fs::remove_file(git_dir.join(name));
            }
            self.rewrite_files(commit)
        })?;
        fs::write(git_dir.join("HEAD"), format!("{commit}\n"))
            .or_error(ErrorCode::Io, "move the trial's HEAD")?;
        self.repository.git(&["clean", "-ffdq"]).bytes().map(drop)
    }

    /// Python, for one, takes a file for unchanged if its size and its time in whole seconds are. So a
    /// file that would look like an earlier version of itself is dated in the next second.
    fn rewrite_files(&mut self, commit: &str) -> Result<()> {
        let listed = self.repository.git(&["diff-index", "--cached", "--raw", "-z", commit]).bytes()?;
        let fields: Vec<_> = git::fields(&listed).collect();
        let mut changed = Vec::new();
        for [change, path] in fields.as_chunks().0 {
            let [_, _, new, old, _] = change.split_str(" ").collect::<Vec<_>>()[..] else { continue };
            let file = self.repository.root.join(path.to_path_lossy());
            self.blobs.extend(stamp(file.clone()).map(|stamp| (stamp, old.to_vec())));
            changed.push((file, new));
        }
        self.repository.git(&["read-tree", "--reset", "-u", commit]).bytes()?;
        let looks_old = |(file, new): &(PathBuf, &[u8])| {
            stamp(file.clone()).and_then(|stamp| self.blobs.get(&stamp)).is_some_and(|old| old != new)
        };
        changed.retain(looks_old);
        if !changed.is_empty() {
            let into_second =
                SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().subsec_millis();
            std::thread::sleep(Duration::from_millis((1_020 - into_second).into()));
        }
        changed
            .iter()
            .try_for_each(|(file, _)| File::options().write(true).open(file)?.set_modified(SystemTime::now()))
            .or_error(ErrorCode::Io, "set a file's time")
    }

    /// The regular files among `paths`. A link could lead to one of the user's own files.
    pub fn regular_files(&self, paths: impl Iterator<Item = RepoPath>) -> Vec<RepoPath> {
        let is_regular = |path: &RepoPath| {
            let file = self.file(path);
            file.is_file() && dunce::canonicalize(&file).is_ok_and(|real| real == file)
        };
        paths.filter(is_regular).collect()
    }

    /// The next [`Self::switch_to`] restores them.
    pub fn spoil(&self, paths: &[RepoPath]) -> Result<()> {
        paths
            .iter()
            .try_for_each(|it| fs::write(self.file(it), SPOILED))
            .or_error(ErrorCode::Io, "spoil a file")
    }

    fn file(&self, path: &RepoPath) -> PathBuf {
        self.repository.root.join(path.to_git().to_path_lossy())
    }
}

fn stamp(file: PathBuf) -> Option<FileStamp> {
    let metadata = file.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    Some((file, metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs(), metadata.len()))
}
