//! Lanes and own work, held against real git.

mod branches;
mod conflict_owners;
mod discover;
mod drafts;
mod failures;
mod files;
mod formats;
mod git_rules;
mod histories;
mod layers;
mod merges;
mod states;
mod submodules;
#[path = "../support/mod.rs"]
mod support;
mod texts;
mod worktrees;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use elbow::lanes::{Comparison, FileView, Lane, LaneSnapshot, Location, OtherChange, Repository, diff};
use elbow::model::{RepoPath, Settings};
use support::{Sandbox, Worktree};

const FILE: &str = "a.txt";
const NOTHING: [&str; 0] = [];

/// `one` to `twelve`, a word to a line.
const WORDS: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\nten\neleven\ntwelve\n";

/// A repository with [`WORDS`] in [`FILE`], and the worktrees `me` and `ana`.
fn pair() -> (Sandbox, Worktree, Worktree) {
    pair_with(&[])
}

/// Like [`pair`], with more files.
fn pair_with(files: &[(&str, &str)]) -> (Sandbox, Worktree, Worktree) {
    let sandbox = Sandbox::new(&[&[(FILE, WORDS)], files].concat());
    let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    (sandbox, me, ana)
}

/// `count` fixed seeds, or the range in `ELBOW_SEEDS`, such as `17..18`.
fn seeds(count: u64) -> Range<u64> {
    let Ok(range) = std::env::var("ELBOW_SEEDS") else { return 0..count };
    let (first, end) = range.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

fn path(name: &str) -> RepoPath {
    RepoPath::new(name).unwrap()
}

fn compare(view: &FileView, other_change: &OtherChange) -> Comparison {
    other_change
        .compare(view.mine.as_ref(), &diff(&other_change.base, &view.mine.clone().unwrap_or_default()))
}

/// For each lane that has something to say: `ana conflicts: Lines 2..3`, else `ana changed 4..5`.
fn summary(view: &FileView) -> Vec<String> {
    assert_eq!(view.gaps, []);
    let line = |other_change: &OtherChange| {
        let Comparison { conflicts, theirs, .. } = compare(view, other_change);
        let conflicts: Vec<_> = conflicts.iter().map(|at| format!("{:?} {:?}", at.kind, at.lines)).collect();
        let changed: Vec<_> = theirs.iter().map(|hunk| format!("{:?}", hunk.before)).collect();
        match (conflicts.is_empty(), changed.is_empty()) {
            (false, _) => Some(format!("{} conflicts: {}", other_change.lane.name, conflicts.join(", "))),
            (true, false) => Some(format!("{} changed {}", other_change.lane.name, changed.join(", "))),
            (true, true) => None,
        }
    };
    view.other_changes.iter().filter_map(line).collect()
}

fn lane<'a>(snapshot: &'a LaneSnapshot, name: &str) -> &'a Arc<Lane> {
    snapshot.lanes.iter().find(|lane| lane.name == name).unwrap_or_else(|| panic!("no lane {name}"))
}

impl Worktree {
    fn location(&self) -> Location {
        Location::discover(&self.root).unwrap()
    }

    fn repository(&self) -> Repository {
        Repository::open(self.location(), Arc::new(Settings::default())).unwrap()
    }

    fn snapshot(&self) -> Arc<LaneSnapshot> {
        self.repository().snapshot(&|_, _| {}).unwrap()
    }

    fn view(&self, file: &str) -> FileView {
        let snapshot = self.snapshot();
        snapshot.file(&snapshot.me, &path(file)).unwrap()
    }

    fn sees(&self, file: &str) -> Vec<String> {
        summary(&self.view(file))
    }

    fn lanes(&self) -> Vec<String> {
        self.snapshot().lanes.iter().map(|lane| lane.name.clone()).collect()
    }

    fn changed_in(&self, name: &str) -> Vec<String> {
        let snapshot = self.snapshot();
        snapshot.changed_paths(lane(&snapshot, name)).unwrap().iter().map(ToString::to_string).collect()
    }

    /// Replaces a word of [`FILE`] and commits that.
    fn change(&self, old: &str, new: &str) {
        self.edit(FILE, old, new);
        self.commit(&format!("Make {old} {new}"));
    }

    /// The tree that git's merge makes, and the files in which it conflicts.
    fn merge(&self, ours: &str, theirs: &str) -> (String, BTreeSet<String>) {
        let args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", ours, theirs];
        let output = String::from_utf8(self.command("git").args(args).output().unwrap().stdout).unwrap();
        let mut lines = output.lines().map(String::from);
        (lines.next().unwrap(), lines.collect())
    }

    /// Runs `git merge`, which follows more settings than `git merge-tree` does, and takes it back.
    fn conflicts_of_merging(&self, theirs: &str) -> BTreeSet<String> {
        let is_clean = self.try_git(&["merge", "--no-commit", "--no-ff", theirs]);
        let unmerged = self.git(&["ls-files", "--unmerged", "--format=%(path)"]);
        assert_eq!(is_clean, unmerged.is_empty(), "merging {theirs}");
        self.git(&["reset", "-q", "--hard"]);
        unmerged.lines().map(String::from).collect()
    }

    /// Runs a shell script, in which `lines NAME` prints twenty lines, `change NUMBER WORD FILE` replaces the
    /// first word of a line, and `save` commits everything.
    #[track_caller]
    fn sh(&self, script: &str) {
        const FUNCTIONS: &str = r#"
            lines() { seq -f "line %g of the file $1" 20; }
            change() { sed -i "$1s/^[A-Za-z]*/$2/" "$3"; }
            save() { git add -A; git commit -q --allow-empty -m "${1:-After $(git rev-parse -q --short --verify HEAD) in $PWD}"; }
        "#;
        let output = self.command("sh").args(["-ec", &format!("{FUNCTIONS}{script}")]).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    }

    /// Runs a git command that may stop at a conflict.
    fn try_git(&self, args: &[&str]) -> bool {
        self.command("git").args(args).output().unwrap().status.success()
    }
}
