//! The trial's own repository. It borrows the user's objects, and takes every object that a trial writes.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use parking_lot::Mutex;
use tempfile::TempDir;

use super::folder::{self, Folder};
use super::git::{self, Git};
use crate::lanes::{Lane, Location, Text};
use crate::model::{Error, ErrorCode, OrError, RepoPath, Result};

/// What follows the user's own configuration, which may describe a bare or sparse repository.
const CONFIG: &str = "[core]\nrepositoryformatversion = 1\nbare = false\nsparseCheckout = false\n\
    hooksPath = .git/hooks\nfsmonitor = false\nsplitIndex = false\nignoreStat = false\nlogAllRefUpdates = false\n\
    [index]\nsparse = false\n[submodule]\nrecurse = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";

/// Git holds each file against each pathspec, so with more than this it is quicker to look at all files.
const PATHSPECS_MAX: usize = 64;

pub struct TrialRepository {
    pub root: PathBuf,
    scratch: PathBuf,
    merges: Mutex<HashMap<[String; 2], Merge>>,
}

#[derive(Clone)]
pub enum Merge {
    Clean {
        commit: String,
        tree: String,
    },
    /// With the first file that conflicts.
    Conflict(String),
}

impl TrialRepository {
    /// Rewrites all that it takes from the user's repository, so that nothing is left from a trial that was
    /// killed, or from a command that ran git.
    pub fn open(folder: &Folder, user: &Location) -> Result<Self> {
        let format = "--format=%(objectname) %(refname)";
        let refs = Git::new(&user.root, &["for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags"]);
        let (refs, scratch) = (refs.bytes()?, folder.root.join("scratch"));
        folder::remove(&scratch)
            .and_then(|()| fs::create_dir_all(&scratch))
            .and_then(|()| write_git_dir(&folder.checkout.join(".git"), user, &refs))
            .or_error(ErrorCode::Io, format_args!("prepare {}", folder.checkout.display()))?;
        Ok(Self { root: folder.checkout.clone(), scratch, merges: Mutex::default() })
    }

    pub fn git(&self, arguments: &[&str]) -> Git {
        Git::new(&self.root, arguments)
    }

    /// A commit with all of the lane's work, as `git add -A` and `git commit` in its worktree would make it.
    /// `touched` are the files there that may differ from its last commit.
    pub fn commit_of(&self, lane: &Lane, touched: &BTreeSet<RepoPath>) -> Result<String> {
        let tips = lane.commit_ids();
        let Some(tip) = tips.first() else { return Err(Error::bad_input("it has no commit yet")) };
        let Some(worktree) = lane.working_files() else { return Ok(tip.clone()) };
        let status = status(&worktree.root, touched)?;
        let entries: Vec<_> = git::fields(&status).filter_map(|it| it.split_at_checked(3)).collect();
        let is_unmerged = |state: &[u8]| state.contains(&b'U') || matches!(state, b"AA " | b"DD ");
        if entries.iter().any(|(state, _)| is_unmerged(state))
            || worktree.git_dir.join("CHERRY_PICK_HEAD").exists()
            || lane.is_rebasing()
        {
            return Err(Error::bad_input(
                "git has stopped there in the middle of a merge, a rebase or a cherry-pick",
            ));
        }
        if entries.is_empty() && tips.len() == 1 {
            return Ok(tip.clone());
        }
        // What is checked out in a submodule or a nested repository is not this lane's work.
        let is_repository = |path: &[u8]| worktree.root.join(path.to_path_lossy()).join(".git").exists();
        let unstaged = entries.iter().filter(|(state, path)| state[1] != b' ' && !is_repository(path));
        let unstaged = unstaged.flat_map(|(_, path)| path.iter().chain(&[0])).copied().collect();

        let copy = || {
            let folder = TempDir::new_in(&self.scratch)?;
            copy_with_time(&worktree.git_dir.join("index"), &folder.path().join("index")).map(|()| folder)
        };
        let index = copy().or_error(ErrorCode::Io, "copy its index")?;
        let git = |arguments: &[&str]| {
            Git::new(&worktree.root, arguments)
                .env("GIT_INDEX_FILE", index.path().join("index"))
                .env("GIT_OBJECT_DIRECTORY", self.root.join(".git/objects"))
        };
        git(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]).input(unstaged).bytes()?;
        self.commit(&git(&["write-tree"]).line()?, &tips)
    }

    pub fn merge(&self, ours: &str, theirs: &str) -> Result<Merge> {
        let parents = [ours, theirs].map(str::to_owned);
        if let Some(known) = self.merges.lock().get(&parents) {
            return Ok(known.clone());
        }
        let merge =
            self.git(&["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs]);
        let output = merge.env("GIT_ATTR_SOURCE", ours).output()?;
        let mut fields = git::fields(&output.stdout).map(|field| field.to_str_lossy().into_owned());
        let merge = match (output.status.code(), fields.next()) {
            (Some(0), Some(tree)) => Merge::Clean { commit: self.commit(&tree, &parents)?, tree },
            (Some(1), Some(_)) => Merge::Conflict(fields.next().unwrap_or_else(|| "a folder".to_owned())),
            _ => {
                let is_old = output.stderr.contains_str("usage:");
                let hint = is_old.then(|| "a trial needs git 2.38 or later".to_owned());
                return Err(git::failure("git merge-tree", &output).hint(hint));
            }
        };
        self.merges.lock().insert(parents, merge.clone());
        Ok(merge)
    }

    /// The same tree and parents always give the same commit, so repeated trials add no objects.
    fn commit(&self, tree: &str, parents: &[String]) -> Result<String> {
        let parents: String = parents.iter().map(|parent| format!("parent {parent}\n")).collect();
        // Git takes a commit that is older than its parents for a sign of a wrong clock, so this is in 2100.
        let by = "Elbow <elbow@localhost> 4102444800 +0000";
        let commit = format!("tree {tree}\n{parents}author {by}\ncommitter {by}\n\nTrial\n");
        self.git(&["hash-object", "-t", "commit", "-w", "--stdin"]).input(commit.into()).line()
    }

    pub fn tree_of(&self, commit: &str) -> Result<String> {
        self.git(&["rev-parse", &format!("{commit}^{{tree}}")]).line()
    }

    pub fn paths(&self, commit: &str) -> Result<Vec<RepoPath>> {
        let listed = self.git(&["ls-tree", "-r", "-z", "--name-only", commit]).bytes()?;
        Ok(git::fields(&listed).flat_map(RepoPath::from_git).collect())
    }

    /// `None` if the commit has no such file, or if that is not text.
    pub fn text(&self, commit: &str, path: &RepoPath) -> Option<Text> {
        Text::new(self.git(&["cat-file", "blob", &format!("{commit}:{path}")]).bytes().ok()?).ok()
    }
}

/// Git's own status of the `touched` files. Naming them spares git a second look at the whole worktree.
fn status(worktree: &Path, touched: &BTreeSet<RepoPath>) -> Result<Vec<u8>> {
    if touched.is_empty() {
        return Ok(Vec::new());
    }
    let status = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty"];
    let status = Git::new(worktree, &status);
    if touched.len() <= PATHSPECS_MAX { status.paths(touched) } else { status }.bytes()
}

fn write_git_dir(git_dir: &Path, user: &Location, refs: &[u8]) -> io::Result<()> {
    // Git takes a repository's formats only from its own file, and not from one that it includes.
    let format = format!("[extensions]\nobjectFormat = {}\n", user.hash_kind());
    let user = &user.common_dir;
    fs::create_dir_all(git_dir)?;
    for entry in fs::read_dir(git_dir)? {
        let entry = entry?;
        match entry.file_name().to_str() {
            Some("objects" | "index" | "lfs") => {}
            _ if entry.file_type()?.is_dir() => fs::remove_dir_all(entry.path())?,
            _ => fs::remove_file(entry.path())?,
        }
    }
    ["refs", "info", "objects/info"].iter().try_for_each(|name| fs::create_dir_all(git_dir.join(name)))?;
    let config = user.join("config").to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
    fs::write(git_dir.join("config"), format!("[include]\npath = \"{config}\"\n{CONFIG}{format}"))?;
    fs::write(git_dir.join("HEAD"), "ref: refs/heads/elbow-trial\n")?;
    fs::write(git_dir.join("packed-refs"), refs)?;
    fs::write(git_dir.join("objects/info/alternates"), user.join("objects").as_os_str().as_encoded_bytes())?;
    for name in ["shallow", "info/attributes", "info/exclude"] {
        if user.join(name).exists() {
            fs::copy(user.join(name), git_dir.join(name))?;
        }
    }
    Ok(())
}

/// Git reads again every file that is as new as the index, so a copy of the index must keep its time.
fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    let (mut from, mut to) = (File::open(from)?, File::create(to)?);
    io::copy(&mut from, &mut to)?;
    to.set_modified(from.metadata()?.modified()?)
}
