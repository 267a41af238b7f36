//! The real binary, as a person meets it: through the command line and through LSP.

mod actions;
mod bad_input;
mod commands;
mod duplicates;
mod editors;
mod findings;
mod layers;
#[cfg(unix)]
mod limits;
mod live;
mod locks;
mod noise;
#[path = "../support/mod.rs"]
mod support;
mod talk;
mod targets;
mod uses;
mod workspace;

use serde_json::Value;
use support::{Sandbox, Worktree};

const CART: &str = "\
import os

import sys


class Cart:
    def total(self):
        first = 1
        second = 2
        third = 3
        return first + second + third

    def ship(self):
        return 0

    def run(self):
        return 1


class Till:
    def run(self):
        return 2
";

/// A repository with `cart.py`, my worktree and ana's.
fn shop() -> (Sandbox, Worktree, Worktree) {
    shop_with(&[("cart.py", CART)])
}

fn shop_with(files: &[(&str, &str)]) -> (Sandbox, Worktree, Worktree) {
    let sandbox = Sandbox::new(files);
    let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    (sandbox, me, ana)
}

#[track_caller]
fn check(worktree: &Worktree, exit: i32, paths: &[&str]) -> Vec<Value> {
    worktree.json(exit, &[&["check"], paths].concat())["findings"].as_array().unwrap().clone()
}

/// Each finding as `severity code symbol who`.
fn brief(findings: &[Value]) -> Vec<String> {
    findings
        .iter()
        .map(|it| ["severity", "code", "symbol", "who"].map(|field| text(&it[field])).join(" "))
        .collect()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

#[track_caller]
fn assert_has(value: &Value, part: &str) {
    assert!(text(value).contains(part), "no {part:?} in {value}");
}
