//! `assess` by itself. Each test is one marked-up string.
//!
//! `//- base`, `//- trunk` and `//- worktree:NAME` start a version of `cart.py`, and `//- lock:NAME SYMBOL` takes
//! a lock. The version in `worktree:me` is never saved, as in an editor. Below any of its lines,
//! `#^ SEVERITY CODE: LANE` expects a finding that starts on that line.

use elbow::engine::{AssessInput, CrossFile, Engine, Identity, MyFile, assess, no_progress};
use elbow::lanes::Text;
use elbow::model::{RepoPath, Time};
use elbow::syntax::{Document, Language};

use crate::support::Sandbox;

#[track_caller]
fn check(fixture: &str) {
    let mut sections = fixture.split("//- ").skip(1).map(|it| it.split_once('\n').unwrap());
    let sandbox = Sandbox::new(&[("cart.py", sections.next().unwrap().1)]);
    let (me, mut typed, mut expected) = (sandbox.worktree("me"), String::new(), Vec::new());
    for (header, text) in sections {
        match header.split([':', ' ']).collect::<Vec<_>>()[..] {
            ["trunk"] => {
                sandbox.main.write("cart.py", text);
                sandbox.main.commit("Land it");
            }
            ["worktree", "me"] => {
                for line in text.lines() {
                    match line.strip_prefix("#^ ") {
                        Some(finding) => expected.push(format!("{} {finding}", typed.lines().count())),
                        None => typed += &format!("{line}\n"),
                    }
                }
            }
            ["worktree", name] => sandbox.worktree(name).write("cart.py", text),
            ["lock", name, symbol] => {
                drop(sandbox.worktree(name).json(0, &["lock", &format!("cart.py:{symbol}")]))
            }
            _ => panic!("unknown section {header}"),
        }
    }
    let (engine, path) =
        (Engine::open(&me.root, Identity::default()).unwrap(), RepoPath::new("cart.py").unwrap());
    let (work, ledger) =
        (engine.analysis(&no_progress).file_work(&path), engine.ledger_state(std::slice::from_ref(&path)));
    // With the repository gone, any read that `assess` tried would fail.
    drop((engine, sandbox));

    let text = Text::new(typed.into()).unwrap();
    let outline = Document::parse(Language::of(&path).unwrap(), text.bytes()).unwrap().outline();
    let my_file = MyFile { path: &path, text: Some(&text), outline: &outline, now: Time::now() };
    let cross_file = &CrossFile::default();
    let input = AssessInput { work: &work, ledger: Some(&ledger), cross_file, saved: None, unparsed: None };
    let findings = assess(my_file, input).findings.into_iter();
    let found =
        findings.map(|it| format!("{} {} {}: {}", it.line, it.severity.as_str(), it.code.as_str(), it.lane));
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn changes_to_one_line_conflict() {
    check(
        "
//- base
def total(): return 1
//- worktree:ana
def total(): return 2
//- worktree:me
def total(): return 3
#^ warning will-conflict: ana
",
    );
}

#[test]
fn the_same_change_is_no_finding() {
    check(
        "
//- base
def total(): return 1
//- worktree:ana
def total(): return 2
//- worktree:me
def total(): return 2
",
    );
}

#[test]
fn distant_lines_of_one_function_are_the_same_symbol() {
    check(
        "
//- base
def total():
    a = 1
    b = 2
    return a + b
//- worktree:ana
def total():
    a = 10
    b = 2
    return a + b
//- worktree:me
def total():
#^ information same-symbol: ana
    a = 1
    b = 2
    return a - b
",
    );
}

#[test]
fn their_work_in_another_function_is_a_hint_there() {
    check(
        "
//- base
def tax(): return 1

def total(): return 1
//- worktree:ana
def tax(): return 2

def total(): return 1
//- worktree:me
def tax(): return 1
#^ hint in-progress: ana

def total(): return 3
",
    );
}

#[test]
fn a_conflict_with_the_trunk_stands_where_my_lines_are_now() {
    check(
        "
//- base
A = 1

def total(): return 1
//- trunk
A = 1

def total(): return 2
//- worktree:me
import os
A = 1

def total(): return 3
#^ warning will-conflict: main
",
    );
}

#[test]
fn a_conflict_with_a_bot_is_information() {
    check(
        "
//- base
VERSION = 1
//- worktree:dependabot
VERSION = 2
//- worktree:me
VERSION = 3
#^ information will-conflict: dependabot
",
    );
}

#[test]
fn a_lock_is_an_error_only_where_i_edit() {
    check(
        "
//- base
def tax(): return 1

def total(): return 1
//- lock:ana tax
//- lock:bo total
//- worktree:me
def tax(): return 1
#^ information locked: ana

def total(): return 3
#^ error locked: bo
",
    );
}

#[test]
fn removing_a_class_breaks_the_lock_on_its_method() {
    check(
        "
//- base
A = 1

class Cart:
    def total(self): return 1
//- lock:ana Cart.total
//- worktree:me
A = 1
#^ error locked: ana
",
    );
}
