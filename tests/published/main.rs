//! Lanes that teammates publish, between real clones and a real server.
#![cfg(unix)]

#[path = "../support/postgres.rs"]
mod postgres;
#[path = "../support/mod.rs"]
mod support;
#[path = "../team/team.rs"]
#[allow(dead_code, reason = "the team's suite uses the rest")]
mod team;

mod bad_input;
mod findings;
mod histories;
mod kept;
mod moves;
mod overview;
mod privacy;
mod submodules;
mod tap;

use serde_json::Value;
use support::Worktree;
use team::Team;

const FILE: &str = "cart.py";

/// Ana and Bo, each in a clone and on a branch of their own.
fn pair() -> (Team, Worktree, Worktree) {
    let team = Team::new();
    let (ana, bo) = (team.member("ana"), team.member("bo"));
    ana.git(&["switch", "-qc", "rounding"]);
    bo.git(&["switch", "-qc", "coupons"]);
    (team, ana, bo)
}

#[track_caller]
fn publish(clone: &Worktree) {
    clone.json(0, &["status"]);
}

#[track_caller]
fn check(clone: &Worktree, paths: &[&str]) -> Vec<Value> {
    let run = clone.elbow(&[&["check", "--json"], paths].concat());
    assert!(run.code < 2, "{run:?}");
    serde_json::from_str::<Value>(&run.stdout).unwrap()["findings"].as_array().unwrap().clone()
}

/// Each finding as `code symbol lane`, with a `~` if it is approximate.
#[track_caller]
fn found(clone: &Worktree, paths: &[&str]) -> Vec<String> {
    let line = |it: &Value| {
        let words = ["code", "symbol", "lane"].map(|field| it[field].as_str().unwrap()).join(" ");
        if it["approximate"] == true { words + " ~" } else { words }
    };
    check(clone, paths).iter().map(line).collect()
}

/// The lanes that `status` shows beside the clone's own.
#[track_caller]
fn lanes(clone: &Worktree) -> Vec<String> {
    let status = clone.json(0, &["status"]);
    let others = status["lanes"].as_array().unwrap().iter().filter(|lane| lane["mine"] == false);
    let mut names: Vec<_> = others.map(|lane| lane["name"].as_str().unwrap().to_owned()).collect();
    names.sort();
    names
}
