//! What a worktree has checked out, and what git is in the middle of there.

use std::fs;
use std::path::Path;

use serde::Serialize;

use super::location::Location;
use super::objects::Id;
use super::refs::reftable::Reftable;

#[derive(Debug, Serialize)]
pub(crate) struct Checkout {
    #[serde(skip)]
    pub location: Location,
    /// The checked-out branch. It stays set while a rebase or a bisection has detached `HEAD` from it.
    pub branch: Option<String>,
    pub detached_at: Option<Id>,
    pub operation: Option<Operation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) enum Operation {
    Rebase,
    Bisect,
    Merge(Id),
}

impl Checkout {
    pub fn read(location: Location) -> Self {
        let read = |name: &str| first_line(&location.git_dir.join(name));
        let head = head_of(&location.git_dir).unwrap_or_default();
        let (mut branch, detached_at) = (branch_of(&head), Id::parse(&head));
        let mut operation = read("MERGE_HEAD").and_then(|id| Id::parse(&id)).map(Operation::Merge);
        if detached_at.is_some() {
            if let Some(name) = read("rebase-merge/head-name").or_else(|| read("rebase-apply/head-name")) {
                branch = name.strip_prefix("refs/heads/").map(Into::into);
                operation = Some(Operation::Rebase);
            } else if let Some(name) = read("BISECT_START") {
                branch = Id::parse(&name).is_none().then_some(name);
                operation = Some(Operation::Bisect);
            }
        }
        Self { location, branch, detached_at, operation }
    }

    /// Whether a rebase or a bisection has other commits than the branch's checked out.
    pub fn is_rebasing_or_bisecting(&self) -> bool {
        matches!(self.operation, Some(Operation::Rebase | Operation::Bisect))
    }

    pub fn head_branch(git_dir: &Path) -> Option<String> {
        branch_of(&head_of(git_dir)?)
    }

    pub fn name(&self) -> String {
        let folder = || {
            let (id, name) =
                (self.location.id(), self.location.root.file_name().unwrap_or_default().to_string_lossy());
            // If two worktrees' folders have the same name, git adds a number to the second id, as in `app1`.
            let is_numbered = id.strip_prefix(&*name).is_some_and(|rest| rest.parse::<u32>().is_ok());
            if is_numbered { id } else { name.into_owned() }
        };
        self.branch.clone().unwrap_or_else(folder)
    }
}

fn head_of(git_dir: &Path) -> Option<String> {
    let head = first_line(&git_dir.join("HEAD"))?;
    // A reftable repository keeps this placeholder in the file.
    if head == "ref: refs/heads/.invalid" { Reftable::of(git_dir)?.head() } else { Some(head) }
}

fn branch_of(head: &str) -> Option<String> {
    head.strip_prefix("ref: refs/heads/").map(Into::into)
}

fn first_line(file: &Path) -> Option<String> {
    String::from_utf8_lossy(&fs::read(file).ok()?).lines().next().map(Into::into)
}
