//! The git hooks.

use crate::*;

fn pre_commit(worktree: &Worktree) -> Run {
    worktree.git(&["add", "-A"]);
    run(worktree.elbow_command(&["git-hook", "pre-commit"]), b"")
}

#[test]
fn only_what_is_staged_can_break_a_lock() {
    let (_sandbox, mine, _) = locked_shop();
    mine.edit("cart.py", "0.2", "0.3");
    mine.git(&["add", "-A"]);
    mine.edit("cart.py", "sum(", "max(");
    assert_eq!(run(mine.elbow_command(&["git-hook", "pre-commit"]), b"").code, 0);
    mine.git(&["add", "-A"]);
    mine.write("cart.py", CART);
    let refused = run(mine.elbow_command(&["git-hook", "pre-commit"]), b"");
    assert_eq!(refused.code, 1);
    assert_has(&refused.stderr, &["error[locked] cart.py:5", "mara", "Fix rounding", "--no-verify"]);
}

#[test]
fn deleting_or_moving_a_locked_file_is_refused() {
    let (_sandbox, mine, _) = locked_shop();
    mine.git(&["mv", "cart.py", "basket.py"]);
    assert_eq!(pre_commit(&mine).code, 1);
    mine.git(&["rm", "-qf", "basket.py"]);
    assert_eq!(pre_commit(&mine).code, 1);
}

#[test]
fn work_from_before_the_lock_can_be_committed() {
    let (_sandbox, mine, mara) = shop();
    mine.edit("cart.py", "sum(", "max(");
    mara.json(0, &["lock", "cart.py:Cart.total"]);
    assert_eq!(pre_commit(&mine).code, 0);
    mine.edit("cart.py", "max(", "min(");
    assert_eq!(pre_commit(&mine).code, 1);
}

#[test]
fn a_merge_may_bring_in_changes_inside_a_lock() {
    let (sandbox, mine, _) = locked_shop();
    sandbox.main.edit("cart.py", "sum(", "max(");
    sandbox.main.commit("Land");
    mine.write("notes.txt", "two\n");
    mine.commit("Mine");
    mine.git(&["merge", "-q", "--no-commit", "--no-ff", "main"]);
    let run = pre_commit(&mine);
    assert_eq!(run.code, 0, "{run:?}");
}

#[test]
fn a_person_can_commit_what_their_agent_did_under_its_lock() {
    let (sandbox, mine, _) = shop();
    let agent = Session::claude(&sandbox.main, "s");
    agent.shell("elbow lock cart.py:tax");
    agent.edit("../mine/cart.py", "0.2", "0.3").unwrap();
    agent.edit("notes.txt", "one", "two").unwrap();
    assert_eq!(mine.json(0, &["check"])["findings"][0]["severity"], "information");
    assert_eq!(pre_commit(&mine).code, 0);
}

#[test]
fn the_holders_branch_can_be_merged_but_not_added_to() {
    for how in ["merge", "merge --squash", "cherry-pick"] {
        let (_sandbox, mine, mara) = locked_shop();
        mara.write("cart.py", CART.replace("sum(", "max(").replace("0.2", "0.3"));
        mara.commit("Hers");
        mine.edit("cart.py", "0.2", "0.4");
        mine.commit("Mine");
        assert_eq!(
            mine.command("git").args(how.split(' ')).arg("mara").output().unwrap().status.code(),
            Some(1)
        );
        mine.write("cart.py", CART.replace("sum(", "max(").replace("0.2", "0.5"));
        let run = pre_commit(&mine);
        assert_eq!(run.code, 0, "{how}: {run:?}");
        mine.edit("cart.py", "max(", "min(");
        assert_eq!(pre_commit(&mine).code, 1, "{how}");
    }
}

#[test]
fn a_merge_may_join_both_sides_work_in_a_locked_file() {
    let (_sandbox, mine, mara) = shop();
    mine.edit("cart.py", "0.2", "0.4");
    mine.commit("Mine");
    mara.json(0, &["lock", "cart.py"]);
    mara.edit("cart.py", "sum(", "max(");
    mara.commit("Hers");
    mine.git(&["merge", "-q", "--no-commit", "mara"]);
    assert_eq!(pre_commit(&mine).code, 0);
    mine.edit("cart.py", "import math\n", "");
    assert_eq!(pre_commit(&mine).code, 1);
}

#[test]
fn a_contract_warning_refuses_the_commit_only_if_a_setting_says_so() {
    let (_sandbox, mine, mara) = shop();
    mara.json(0, &["contract", "add", "cart.py:tax", "--side", "relies"]);
    mine.edit("cart.py", "def tax(amount)", "def tax(amount, rate)");
    let warned = pre_commit(&mine);
    assert_eq!(warned.code, 0);
    assert_has(&warned.stderr, &["warning[contract]", "mara"]);
    mine.write(".elbow.toml", "block-on-contract = true\n");
    assert_eq!(pre_commit(&mine).code, 1);
}

#[test]
fn other_warnings_are_printed_and_the_commit_goes_ahead() {
    let (_sandbox, mine, mara) = shop();
    mara.edit("cart.py", "0.2", "0.3");
    mine.edit("cart.py", "0.2", "0.4");
    let run = pre_commit(&mine);
    assert_eq!((run.code, run.stdout.as_str()), (0, ""));
    assert_has(&run.stderr, &["warning[will-conflict] cart.py:13"]);
}
