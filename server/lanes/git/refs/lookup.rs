//! What decides, and what shows, the effect of a git command in a worktree: revisions, stashes and settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::bstr::ByteSlice;

use crate::lanes::git::changes::Change;
use crate::lanes::git::head::{Checkout, Operation};
use crate::lanes::git::location::Location;
use crate::lanes::git::objects::Id;
use crate::lanes::git::renames::Renames;
use crate::lanes::git::repo_state::RepoState;
use crate::lanes::text::Text;
use crate::model::{RepoPath, Result, limits};

pub struct GitLookup(RepoState);

/// One entry of `git stash list`. All worktrees of a repository share that list.
pub struct Stash {
    pub id: String,
    /// It was made on the branch that this worktree has checked out.
    pub is_from_here: bool,
}

impl GitLookup {
    /// For the worktree that holds `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        RepoState::open(Location::discover(folder)?, Arc::default()).map(Self)
    }

    pub fn is_revision(&self, name: &str) -> bool {
        self.0.commit_named(name).is_some()
    }

    pub fn head(&self) -> Option<String> {
        self.0.commit_named("HEAD").map(|id| id.to_git().to_string())
    }

    /// The id of the only parent of `HEAD`, if it has one, and the wanted files that differ from it.
    pub fn last_commit(
        &self,
        wanted: &(dyn Fn(&RepoPath) -> bool + Sync),
    ) -> Result<Option<(String, Vec<Change>)>> {
        let (objects, Some(head)) = (&self.0.objects, self.0.commit_named("HEAD")) else { return Ok(None) };
        let [parent] = objects.commit(head)?.parents[..] else { return Ok(None) };
        let differences = objects.differences(Some(parent), Some(head))?;
        Ok(Some((parent.to_git().to_string(), self.0.changes(&differences, &Renames::default(), wanted)?)))
    }

    pub fn file_at(&self, commit: &str, path: &RepoPath) -> Result<Option<Text>> {
        self.0.objects.text_of(self.0.objects.blob(Id::parse(commit), path)?)
    }

    pub fn is_merging(&self) -> bool {
        matches!(self.checkout().operation, Some(Operation::Merge(_)))
    }

    pub fn is_rebasing(&self) -> bool {
        self.checkout().operation == Some(Operation::Rebase)
    }

    /// The root of the only worktree whose path ends in `name`.
    pub fn worktree_named(&self, name: &str) -> Option<PathBuf> {
        let mut named = self.0.location.worktrees().into_iter().filter(|it| it.root.ends_with(name));
        named.next().filter(|_| named.next().is_none()).map(|only| only.root)
    }

    /// The newest first, so that an index is the `N` of `stash@{N}`.
    pub fn stashes(&self) -> Vec<Stash> {
        let branch = Checkout::head_branch(&self.0.location.git_dir).unwrap_or("(no branch)".to_owned());
        let openings = ["WIP on", "On"].map(|it| format!("{it} {branch}:"));
        let ids = (0..limits::PAGE_MAX).map_while(|at| self.0.commit_named(&format!("refs/stash@{{{at}}}")));
        ids.map(|id| {
            let is_from_here = self.0.objects.with_git(|git| {
                let Ok(commit) = git.find_commit(id.to_git()) else { return false };
                openings.iter().any(|it| commit.message_raw_sloppy().starts_with_str(it))
            });
            Stash { id: id.to_git().to_string(), is_from_here }
        })
        .collect()
    }

    /// Whether the configuration makes `git pull`, `git merge` or `git rebase` stash uncommitted changes.
    /// `given` has each `-c NAME=VALUE`, and `rebases` is what the options of a pull say.
    pub fn autostashes(&self, command: &str, given: &[&str], rebases: Option<bool>) -> bool {
        let setting = |key: &str| self.setting(key, given);
        if command != "pull" {
            return setting(&format!("{command}.autoStash")) == Some(true);
        }
        let rebases = rebases
            .or_else(|| setting(&format!("branch.{}.rebase", self.checkout().branch?)))
            .or_else(|| setting("pull.rebase"));
        let key = if rebases == Some(true) { "rebase.autoStash" } else { "merge.autoStash" };
        setting("pull.autoStash").or_else(|| setting(key)) == Some(true)
    }

    /// A key without a value is on, and so is a value that is no boolean, such as `merges`.
    fn setting(&self, key: &str, given: &[&str]) -> Option<bool> {
        let mut given = given.iter().map(|&it| it.split_once('=').unwrap_or((it, "true")));
        if let Some((_, value)) = given.rfind(|(name, _)| name.eq_ignore_ascii_case(key)) {
            return Some(Self::is_on(value));
        }
        self.0.objects.with_git(|git| {
            let config = git.config_snapshot();
            config.boolean(key).or_else(|| config.string(key).map(|_| true))
        })
    }

    /// How git reads the value of a setting or an option that turns something on.
    pub fn is_on(value: &str) -> bool {
        !["", "false", "no", "off", "0"].iter().any(|off| value.eq_ignore_ascii_case(off))
    }

    fn checkout(&self) -> Checkout {
        Checkout::read(self.0.location.clone())
    }
}
