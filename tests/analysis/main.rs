//! The one analysis: what it finds from any lane, and that every front end says the same.

mod agreement;
mod assess;
mod front_ends;
mod gaps;
mod stale_uses;
#[path = "../support/mod.rs"]
mod support;
mod trials;
mod viewpoints;

use serde_json::Value;
use support::{Sandbox, Worktree};

const CART: &str = "def tax(x):\n    return x * 2\n\n\ndef total(x):\n    return sum(x)\n";
const CALL: &str = "from cart import tax\n\n\ndef pay():\n    return tax(1)\n";

/// A repository with `cart.py`, my worktree and ana's.
fn shop() -> (Sandbox, Worktree, Worktree) {
    let sandbox = Sandbox::new(&[("cart.py", CART), ("pnpm-lock.yaml", "a: 1\n")]);
    let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    (sandbox, me, ana)
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

/// The warnings and errors among some findings, each as `path:line code`, in order.
fn warnings(findings: &Value) -> Vec<String> {
    let serious = list(findings).iter().filter(|it| it["severity"] == "warning" || it["severity"] == "error");
    let brief = |it: &Value| format!("{}:{} {}", it["path"], it["line"], it["code"]).replace('"', "");
    let mut all: Vec<_> = serious.map(brief).collect();
    all.sort();
    all
}

#[track_caller]
fn check(worktree: &Worktree, exit: i32, arguments: &[&str]) -> Vec<String> {
    warnings(&worktree.json(exit, &[&["check"], arguments].concat())["findings"])
}

/// The names of the lanes that a `status` says can land.
fn landing(status: &Value) -> Vec<&str> {
    let ready = list(&status["lanes"]).iter().filter(|lane| lane["canLand"] == true);
    let mut names: Vec<_> = ready.map(|lane| lane["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}
