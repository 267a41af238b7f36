//! Trials and the landing plan, through the binary and real git.

mod bad_input;
mod checkout;
mod consent;
mod editor;
mod findings;
mod plan;
mod search;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use support::{Run, Sandbox, Worktree};

/// Counts its runs. Fails if every file that a line of `broken` names exists, or if `app.sh` is spoiled.
const CHECK: &str = r#"echo run >> "$HOME/runs"
. ./app.sh
while read -r files; do
    ls $files > /dev/null 2>&1 && echo "app.sh:2: cannot have $files" && exit 1
done < broken
exit 0
"#;

const APP: &str = "price=1\ntax=2\n\n\n\nfee=3\n";

/// A project whose check fails on each set of lanes in `broken`, such as `"a b"`.
struct Project {
    sandbox: Sandbox,
}

impl Project {
    fn new(broken: &[&str]) -> Self {
        let broken: String = broken.iter().map(|lanes| format!("{lanes}\n")).collect();
        Self { sandbox: Sandbox::new(&[("check", CHECK), ("app.sh", APP), ("broken", &broken)]) }
    }

    /// A worktree that has added a file of its own name, and has not committed it.
    fn lane(&self, name: &str) -> Worktree {
        let lane = self.sandbox.worktree(name);
        lane.write(name, format!("{name}\n"));
        lane
    }

    fn main(&self) -> &Worktree {
        &self.sandbox.main
    }

    /// How often the check has run since this was last asked.
    fn runs(&self) -> usize {
        let runs = fs::read_to_string(self.home("runs")).unwrap_or_default().lines().count();
        let _ = fs::remove_file(self.home("runs"));
        runs
    }

    fn home(&self, name: &str) -> PathBuf {
        self.sandbox.root.join("home").join(name)
    }
}

/// Runs `elbow try --json` with `arguments`, and expects it to exit with `code`.
#[track_caller]
fn attempt(lane: &Worktree, code: i32, arguments: &[&str]) -> Value {
    let run: Run = lane.elbow(&[&["try", "--json"], arguments].concat());
    assert_eq!(run.code, code, "{run:?}");
    serde_json::from_str(&run.stdout).unwrap()
}

/// Tries `lanes` with the project's check.
#[track_caller]
fn trial(lane: &Worktree, code: i32, lanes: &[&str]) -> Value {
    attempt(lane, code, &[lanes, &["--", "sh", "check"]].concat())
}

/// One field of each object in a list.
fn each(list: &Value, field: &str) -> Value {
    json!(list.as_array().unwrap().iter().map(|it| &it[field]).collect::<Vec<_>>())
}

#[track_caller]
fn assert_has(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|it| it.contains(part)), "no {part:?} in {text}");
}
