//! Locks and intents end when their work has landed, and not before.

use crate::*;

const CART: &str = "def tax(x):\n    return x * 2\n\n\ndef total(x):\n    return sum(x)\n";

/// Ana has declared an intent and locked both functions.
fn claimed() -> (Sandbox, Worktree, Worktree) {
    let (sandbox, me, ana) = pair_with(&[("cart.py", CART)]);
    ana.json(0, &["declare", "-d", "Raise the tax", "--symbol", "cart.py:tax"]);
    ana.json(0, &["lock", "cart.py:tax", "cart.py:total"]);
    (sandbox, me, ana)
}

fn raise_tax(worktree: &Worktree) {
    worktree.edit("cart.py", "x * 2", "x * 3");
    worktree.commit("Raise the tax");
}

fn squash(sandbox: &Sandbox) {
    sandbox.main.git(&["merge", "-q", "--squash", "ana"]);
    sandbox.main.commit("Land it");
}

/// The names of the locked symbols, then `intent` for each open one.
fn claims(worktree: &Worktree) -> Vec<String> {
    let status = worktree.json(0, &["status"]);
    let locks = status["locks"].as_array().unwrap().iter();
    let locks = locks.map(|lock| lock["symbol"].as_str().unwrap().replace("cart.py:", ""));
    locks.chain(status["intents"].as_array().unwrap().iter().map(|_| "intent".to_owned())).collect()
}

const ALL: [&str; 3] = ["tax", "total", "intent"];

#[test]
fn what_was_edited_and_has_landed_ends_however_it_landed() {
    let merge = |sandbox: &Sandbox| drop(sandbox.main.git(&["merge", "-q", "ana"]));
    let pick = |sandbox: &Sandbox| drop(sandbox.main.git(&["cherry-pick", "ana"]));
    for land in [merge, squash, pick] {
        let (sandbox, me, ana) = claimed();
        raise_tax(&ana);
        sandbox.main.change("ten", "10");
        assert_eq!(claims(&me), ALL);
        land(&sandbox);
        assert_eq!(claims(&me), ["total"]);
        assert!(ana.elbow(&["inbox"]).stdout.contains("landed on main"));
    }
}

#[test]
fn the_next_to_ask_gets_the_lock_and_so_does_its_holder() {
    for name in ["me", "ana"] {
        let (sandbox, me, ana) = claimed();
        raise_tax(&ana);
        squash(&sandbox);
        sandbox.folder(name).json(0, &["lock", "cart.py:tax"]);
        assert!(claims(&me).contains(&"tax".to_owned()));
    }
}

#[test]
fn more_work_in_the_lane_keeps_the_intent_and_more_in_the_symbol_keeps_the_lock() {
    let (sandbox, me, ana) = claimed();
    raise_tax(&ana);
    squash(&sandbox);
    ana.edit("cart.py", "x * 3", "x * 4");
    assert_eq!(claims(&me), ALL);
    ana.git(&["checkout", "-q", "."]);
    ana.edit("cart.py", "sum(x)", "sum(x) + 1");
    assert_eq!(claims(&me), ["total", "intent"]);
}

#[test]
fn work_that_was_dropped_undone_or_left_on_another_branch_has_not_landed() {
    for args in [
        &["reset", "-q", "--hard", "main"][..],
        &["revert", "--no-edit", "HEAD"],
        &["switch", "-qc", "other", "main"],
    ] {
        let (_sandbox, me, ana) = claimed();
        raise_tax(&ana);
        ana.git(args);
        assert_eq!(claims(&me), ALL, "{args:?}");
    }
}

#[test]
fn taking_in_anothers_change_is_no_edit() {
    let (sandbox, me, ana) = claimed();
    raise_tax(&sandbox.main);
    ana.git(&["merge", "-q", "main"]);
    assert_eq!(claims(&me), ALL);
}

#[test]
fn work_from_before_a_claim_does_not_end_it() {
    let (sandbox, me, ana) = pair_with(&[("cart.py", CART)]);
    raise_tax(&ana);
    squash(&sandbox);
    ana.json(0, &["declare", "-d", "Raise it further"]);
    ana.json(0, &["lock", "cart.py:tax"]);
    assert_eq!(claims(&me), ["tax", "intent"]);
    sandbox.main.edit("cart.py", "sum(x)", "sum(x) + 1");
    sandbox.main.commit("Someone else's");
    assert_eq!(claims(&me), ["tax", "intent"]);
}

#[test]
fn an_intent_that_was_declared_after_the_last_commit_ends_when_that_lands() {
    for land in [squash, |sandbox: &Sandbox| drop(sandbox.main.git(&["merge", "-q", "--no-ff", "ana"]))] {
        let (sandbox, me, ana) = pair_with(&[("cart.py", CART)]);
        raise_tax(&ana);
        ana.json(0, &["declare", "-d", "Raise the tax"]);
        ana.json(0, &["lock", "cart.py:tax"]);
        land(&sandbox);
        assert_eq!(claims(&me), ["tax"]);
    }
}

#[test]
fn all_stays_in_a_worktree_on_the_trunk() {
    let (sandbox, me, _ana) = pair_with(&[("cart.py", CART)]);
    sandbox.main.json(0, &["declare", "-d", "Raise the tax"]);
    sandbox.main.json(0, &["lock", "cart.py:tax"]);
    raise_tax(&sandbox.main);
    assert_eq!(claims(&me), ["tax", "intent"]);
}

#[test]
fn an_intent_stays_while_the_trunk_lacks_an_item_of_its_contract() {
    let (sandbox, me, ana) = claimed();
    ana.json(0, &["contract", "add", "cart.py:levy", "--side", "provides", "--op", "add"]);
    raise_tax(&ana);
    squash(&sandbox);
    assert_eq!(claims(&me), ["total", "intent"]);
    ana.write("cart.py", "def levy():\n    pass\n\n\n".to_owned() + &ana.read("cart.py"));
    ana.commit("Add the levy");
    sandbox.main.git(&["cherry-pick", "ana"]);
    assert_eq!(claims(&me), ["total"]);
}

#[test]
fn an_intent_ends_even_if_its_worktree_was_removed_before_anyone_looked() {
    for (lands, deletes_branch) in [(true, false), (true, true), (false, false), (false, true)] {
        let (sandbox, me, ana) = claimed();
        raise_tax(&ana);
        if lands {
            squash(&sandbox);
        }
        me.git(&["worktree", "remove", "../ana"]);
        assert!(!deletes_branch || me.try_git(&["branch", "-D", "ana"]));
        assert_eq!(claims(&me).is_empty(), lands);
    }
}

#[test]
fn stashed_work_keeps_the_claims_on_its_files() {
    for stash in [&["stash", "-q"][..], &["stash", "-qm", "Later"]] {
        let (sandbox, me, ana) = claimed();
        raise_tax(&ana);
        ana.edit("cart.py", "x * 3", "x * 4");
        squash(&sandbox);
        ana.git(stash);
        me.edit("cart.py", "sum(x)", "max(x)");
        me.git(stash);
        assert_eq!(claims(&me), ALL);
        ana.git(&["stash", "drop", "-q", "stash@{1}"]);
        assert_eq!(claims(&me), ["total"]);
    }
}
