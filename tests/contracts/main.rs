//! Contracts through the real binary: the command line and the language server.

mod bad_input;
mod drafts;
mod editor;
mod findings;
mod names;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;

use serde_json::Value;
use support::{Sandbox, Worktree};

const FILES: [(&str, &str); 5] = [
    ("shop/__init__.py", ""),
    ("shop/tax.py", "def tax(amount):\n    return amount\n\n\ndef rate():\n    return 1\n"),
    (
        "shop/bill.py",
        "from shop.tax import tax as levy\n\n\ndef bill():\n    return 0\n\n\ndef refund():\n    return -levy(2)\n",
    ),
    ("shop/cart.py", "class Cart:\n    def total(self):\n        return 0\n"),
    ("deploy.toml", "workers = 2\n"),
];
const TAX: &str = "py:shop.tax.tax";
const WITH_REGION: &str = "def tax(amount, region)";

/// A repository with the worktrees of ana and bo.
fn shop() -> (Sandbox, Worktree, Worktree) {
    let sandbox = Sandbox::new(&FILES);
    let (ana, bo) = (sandbox.worktree("ana"), sandbox.worktree("bo"));
    (sandbox, ana, bo)
}

/// Returns the contract's thread.
#[track_caller]
fn provide(who: &Worktree, name: &str, options: &[&str]) -> String {
    who.json(0, &[&["contract", "add", name, "--side", "provides"], options].concat())["intent"]["id"]
        .to_string()
}

#[track_caller]
fn rely(who: &Worktree, name: &str) -> Value {
    who.json(0, &["contract", "add", name, "--side", "relies"])
}

/// Each of a list as the values of `fields`, joined by spaces.
#[track_caller]
fn rows(list: &Value, fields: &[&str]) -> Vec<String> {
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |it: &Value| fields.iter().map(|field| cell(&it[field])).collect::<Vec<_>>().join(" ");
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}")).iter().map(row).collect()
}

#[track_caller]
fn inbox(who: &Worktree) -> Vec<String> {
    rows(&who.json(0, &["inbox"])["messages"], &["text"])
}

/// Each open verdict as `who verdict`.
#[track_caller]
fn open_verdicts(who: &Worktree) -> Vec<String> {
    rows(&who.json(0, &["status"])["reviews"], &["who", "verdict"])
}

#[track_caller]
fn contract_findings(who: &Worktree, paths: &[&str]) -> Value {
    let run = who.elbow(&[&["check", "--json"], paths].concat());
    assert!(run.code < 2, "{run:?}");
    let all: Value = serde_json::from_str(&run.stdout).unwrap();
    all["findings"].as_array().unwrap().iter().filter(|it| it["code"] == "contract").cloned().collect()
}

/// Each `contract` finding as `severity symbol line who`.
#[track_caller]
fn found(who: &Worktree, paths: &[&str]) -> Vec<String> {
    rows(&contract_findings(who, paths), &["severity", "symbol", "line", "who"])
}

#[track_caller]
fn assert_one(texts: &[String], part: &str) {
    assert!(texts.len() == 1 && texts[0].contains(part), "not just one {part:?}: {texts:#?}");
}

const NOTHING: [&str; 0] = [];
