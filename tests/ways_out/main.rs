//! What a person can do about a collision: see the merge, talk, step aside, apply a fix, or resolve it.

mod editor;
mod faults;
mod preview;
mod properties;
mod proposals;
mod resolve;
#[path = "../support/mod.rs"]
mod support;

use support::{Sandbox, Worktree};

const CART: &str = "def total(items):\n    return sum(items)\n\n\ndef ship():\n    return 0\n";

/// A repository with these files, my worktree and ana's.
fn two_lanes(files: &[(&str, &str)]) -> (Sandbox, Worktree, Worktree) {
    let sandbox = Sandbox::new(files);
    let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    (sandbox, me, ana)
}

/// Commits both lanes, and merges ana's into mine. Returns whether git did so without a conflict.
fn merge(me: &Worktree, ana: &Worktree) -> bool {
    me.commit("Mine");
    ana.commit("Hers");
    me.command("git").args(["merge", "--no-edit", "ana"]).output().unwrap().status.success()
}
