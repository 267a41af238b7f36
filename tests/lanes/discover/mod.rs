//! Which lanes count, on which trunk, and for how long, as the command line tells it.

mod base;
mod landed;
mod trunks;
mod worktrees;

use serde_json::Value;

use crate::support::{Run, Worktree};

/// Each finding of a bare `check` as `severity code lane`.
#[track_caller]
fn findings(worktree: &Worktree, code: i32) -> Vec<String> {
    let line = |it: &Value| ["severity", "code", "lane"].map(|field| it[field].as_str().unwrap()).join(" ");
    worktree.json(code, &["check"])["findings"].as_array().unwrap().iter().map(line).collect()
}

fn said(run: &Run) -> String {
    format!("{}{}", run.stdout, run.stderr)
}
