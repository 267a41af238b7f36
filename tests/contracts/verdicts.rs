//! Who is told, and what each verdict does.

use std::collections::BTreeSet;

use super::*;

/// Bo relies on `tax`, and ana plans to change it. Returns her thread, with both inboxes read.
fn collide(ana: &Worktree, bo: &Worktree) -> String {
    rely(bo, "shop/tax.py:tax");
    let thread = provide(ana, TAX, &["--shape", WITH_REGION]);
    for owner in [ana, bo] {
        assert_one(&inbox(owner), "ana changes `py:shop.tax.tax`");
    }
    thread
}

#[test]
fn two_actors_write_look_tell_keep_it_true_and_land() {
    let (_sandbox, ana, bo) = shop();
    ana.json(0, &["declare", "--description", "Tax by region"]);
    let thread = provide(&ana, TAX, &["--op", "extend", "--shape", "def tax(amount, region=None)"]);
    provide(&bo, "py:shop.bill.bill", &[]);

    let hits = ana.json(0, &["contract", "search", "py:shop.*"]);
    assert_eq!(rows(&hits["items"], &["who", "name"]), ["bo py:shop.bill.bill", "ana py:shop.tax.tax"]);
    assert!(bo.elbow(&["contract", "show", &thread]).stdout.contains("| def tax(amount, region=None)"));

    provide(&ana, TAX, &["--mention", "bo"]);
    assert_one(&inbox(&bo), &format!("elbow reply {thread}"));
    assert!(bo.elbow(&["status"]).stdout.contains("awaits bo"));
    bo.json(0, &["reply", &thread, "depends-on", "I", "will", "pass", "it"]);
    assert_eq!(inbox(&ana), ["depends-on: I will pass it"]);

    provide(&ana, TAX, &["--op", "change", "--shape", WITH_REGION, "--state", "building"]);
    assert_one(&inbox(&bo), WITH_REGION);
    bo.json(0, &["reply", &thread, "compatible"]);
    ana.json(0, &["say", "--thread", &thread, "--item", TAX, "It is final"]);
    assert_eq!(rows(&bo.json(0, &["inbox"])["messages"], &["items"]), [format!("[\"{TAX}\"]")]);

    ana.json(0, &["done", "--summary", "Shipped"]);
    assert_one(&inbox(&bo), "ana finished `py:shop.tax.tax`, which you rely on");
    let hits = bo.json(0, &["contract", "search", "shop/tax.py:tax"]);
    assert_eq!(rows(&hits["items"], &["who", "side", "state"]), ["bo relies planned", "ana provides landed"]);
    assert_eq!(bo.json(0, &["contract", "show", &thread])["items"][0]["shape"], WITH_REGION);
}

#[test]
fn only_breaking_ops_alarm_those_who_rely() {
    let (_sandbox, ana, bo) = shop();
    for (op, told) in [("add", 0), ("extend", 0), ("change", 1), ("remove", 1), ("rename", 1), ("move", 1)] {
        rely(&bo, &format!("event:{op}"));
        provide(&ana, &format!("event:{op}"), &["--op", op]);
        assert_eq!((inbox(&ana).len(), inbox(&bo).len()), (told, told), "{op}");
    }
}

#[test]
fn two_who_provide_one_name_are_told_once() {
    let (_sandbox, ana, bo) = shop();
    for _ in 0..2 {
        provide(&ana, "py:shop.tax.exempt", &["--op", "add"]);
        provide(&bo, "shop/tax.py:exempt", &["--op", "add"]);
    }
    assert_eq!((inbox(&ana).len(), inbox(&bo).len()), (1, 1));
}

#[test]
fn compatible_holds_until_the_shape_changes() {
    let (_sandbox, ana, bo) = shop();
    let thread = collide(&ana, &bo);
    bo.json(0, &["reply", &thread, "compatible"]);
    provide(&ana, TAX, &["--shape", WITH_REGION]);
    assert_eq!([inbox(&bo), open_verdicts(&bo), found(&bo, &["shop/tax.py"])], [NOTHING; 3]);

    provide(&ana, TAX, &["--shape", "def tax(order)"]);
    assert_one(&inbox(&bo), "def tax(order)");
    assert_eq!(
        contract_findings(&bo, &["shop/tax.py"])[0]["detail"],
        format!("-{WITH_REGION}\n+def tax(order)")
    );
}

#[test]
fn depends_on_joins_my_contract() {
    let (_sandbox, ana, bo) = shop();
    bo.json(0, &["declare", "--description", "Bills"]);
    let thread = provide(&ana, "endpoint:POST /v1/tax", &["--op", "add", "--mention", "bo"]);
    bo.json(0, &["reply", &thread, "depends-on"]);
    assert_eq!(
        rows(&bo.json(0, &["contract", "show"])["items"], &["side", "name"]),
        ["relies endpoint:POST /v1/tax"]
    );
}

#[test]
fn a_conflict_is_shown_to_both_until_a_contract_changes() {
    let (_sandbox, ana, bo) = shop();
    let thread = collide(&ana, &bo);
    bo.json(0, &["reply", &thread, "conflicts", "I have no region"]);
    assert_one(&rows(&contract_findings(&ana, &["shop/tax.py"]), &["message"]), "I have no region");
    assert_one(&rows(&contract_findings(&bo, &["shop/tax.py"]), &["message"]), "you replied conflicts");
    bo.json(0, &["contract", "remove", TAX]);
    assert_eq!(
        [open_verdicts(&ana), found(&ana, &["shop/tax.py"]), found(&bo, &["shop/tax.py"])],
        [NOTHING; 3]
    );
}

#[test]
fn a_duplicate_stays_open_until_one_intent_ends() {
    let (_sandbox, ana, bo) = shop();
    let thread = collide(&ana, &bo);
    bo.json(0, &["reply", &thread, "duplicate"]);
    provide(&ana, TAX, &["--shape", "def tax(order)"]);
    assert_eq!(open_verdicts(&ana), ["bo duplicate"]);
    bo.json(0, &["abandon"]);
    assert_eq!(open_verdicts(&ana), NOTHING);
}

#[test]
fn i_am_told_when_they_abandon_what_i_rely_on() {
    let (_sandbox, ana, bo) = shop();
    collide(&ana, &bo);
    ana.json(0, &["abandon"]);
    assert_one(&inbox(&bo), "ana abandoned `py:shop.tax.tax`");
    assert_eq!(found(&bo, &["shop/tax.py"]), NOTHING);
}

#[test]
fn each_command_says_plainly_what_it_did() {
    let (_sandbox, ana, bo) = shop();
    let thread = provide(&ana, "env:JOBS", &[]);
    rely(&ana, "env:JOBS");
    assert_eq!(bo.elbow(&["say", "--thread", &thread, "why?"]).stdout, "Sent in thread 1: \"why?\"\n");
    assert!(bo.elbow(&["contract", "search", "JOB"]).stdout.contains("or its start"));
    assert_eq!(
        ana.elbow(&["contract", "remove", "env:JOBS"]).stdout.lines().collect::<BTreeSet<_>>(),
        BTreeSet::from(["Removed env:JOBS (provides)", "Removed env:JOBS (relies)"])
    );
}
