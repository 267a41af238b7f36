//! `stale-use` from end to end. `tests/syntax` holds the cases of each language.

use super::support::client::Client;
use super::*;

const FILES: [(&str, &str); 2] = [
    ("tax.py", "def tax(amount):\n    return amount\n"),
    ("bill.py", "from tax import tax\n\n\ndef bill():\n    return 0\n"),
];

#[test]
fn both_sides_are_told_and_status_shows_the_pair() {
    let (_sandbox, me, ana) = shop_with(&FILES);
    ana.edit("tax.py", "(amount)", "(amount, region)");
    me.edit("bill.py", "return 0", "return tax(1)");
    for paths in [&["bill.py"][..], &[]] {
        let mine = check(&me, 1, paths);
        assert_eq!(brief(&mine), ["warning stale-use bill.py:bill ana"]);
        assert_has(&mine[0]["message"], "from `def tax(amount)` to `def tax(amount, region)`");
    }
    let hers = check(&ana, 1, &[]);
    assert_eq!(brief(&hers), ["warning stale-use tax.py:tax me"]);
    assert_has(&hers[0]["message"], "bill.py:5");
    assert_eq!(me.json(0, &["status"])["collisions"][0]["code"], "stale-use");
}

#[test]
fn the_first_check_of_one_file_hears_of_a_break_from_any_kind_of_lane() {
    let (defines, uses) =
        (("tax.py", "(amount)", "(amount, region)"), ("bill.py", "return 0", "return tax(1)"));
    for (mine, theirs, place) in [(uses, defines, "bill.py:bill"), (defines, uses, "tax.py:tax")] {
        for lane in ["worktree", "branch", "main"] {
            let (sandbox, me, ana) = shop_with(&FILES);
            let other = if lane == "main" { &sandbox.main } else { &ana };
            other.edit(theirs.0, theirs.1, theirs.2);
            other.commit("Theirs");
            if lane == "branch" {
                me.git(&["worktree", "remove", "../ana"]);
            }
            me.edit(mine.0, mine.1, mine.2);
            let who = if lane == "main" { "main" } else { "ana" };
            assert_eq!(
                brief(&check(&me, 1, &[mine.0])),
                [format!("warning stale-use {place} {who}")],
                "{lane}"
            );
        }
    }
}

#[test]
fn a_cached_summary_never_causes_a_warning_that_is_no_longer_true() {
    let (_sandbox, me, ana) = shop_with(&FILES);
    ana.edit("tax.py", "(amount)", "(amount, region)");
    me.edit("bill.py", "return 0", "return tax(1)");
    check(&me, 1, &[]);
    ana.edit("tax.py", "region", "region=None");
    assert_eq!(check(&me, 0, &["bill.py"]).len(), 0);
}

#[test]
fn a_change_that_has_landed_breaks_my_use_until_i_fit_it() {
    let (sandbox, me, _) = shop_with(&FILES);
    sandbox.main.edit("tax.py", "(amount)", "(amount, region)");
    sandbox.main.commit("Regions");
    me.edit("bill.py", "return 0", "return tax(1)");
    assert_eq!(brief(&check(&me, 1, &[])), ["warning stale-use bill.py:bill main"]);
    me.edit("bill.py", "tax(1)", "tax(1, 'north')");
    assert_eq!(check(&me, 0, &[]).len(), 0);
}

#[test]
fn an_unsaved_use_is_judged_moves_with_its_line_and_shows_both_signatures() {
    let (_sandbox, me, ana) = shop_with(&FILES);
    ana.edit("tax.py", "(amount)", "(amount, region)");
    let mut editor = Client::start(&me);
    editor.open("bill.py");
    editor.replace("bill.py", [4, 11, 4, 12], "tax(1)");
    editor.expect("bill.py", &["stale-use"]);
    assert_eq!(
        editor.replace("bill.py", [0, 0, 0, 0], "\n")[0]["range"],
        support::client::edit([5, 11, 5, 14], "")["range"]
    );
    assert!(editor.hover("bill.py", 5).unwrap().contains("-def tax(amount)\n+def tax(amount, region)"));
    assert_eq!(editor.replace("bill.py", [5, 16, 5, 16], ", 2").len(), 0);
}

#[test]
fn the_warning_outlives_a_rebase_or_a_merge_until_the_use_fits() {
    for take_in in [&["rebase", "main"][..], &["merge", "--no-edit", "main"]] {
        let (sandbox, me, _) =
            shop_with(&[FILES[0], ("rate.py", "def rate():\n    return 1\n\n\ndef last():\n    pass\n")]);
        sandbox.main.edit("tax.py", "(amount)", "(amount, region)");
        sandbox.main.edit("rate.py", "def rate", "def levy");
        sandbox.main.commit("Regions");
        me.write("bill.py", "from tax import tax\n\ntax(1)\n");
        me.edit("rate.py", "pass", "return rate()");
        me.commit("Bill");
        me.git(take_in);
        let found = check(&me, 1, &[]);
        assert_eq!(brief(&found), ["warning stale-use bill.py main", "warning stale-use rate.py:last main"]);
        assert_eq!(found[1]["next"], "Your lane has that change, so call `levy`.");
        me.edit("bill.py", "tax(1)", "tax(1, 'north')");
        me.edit("rate.py", "rate()", "levy()");
        assert_eq!(check(&me, 0, &[]).len(), 0);
    }
}

#[test]
fn a_local_that_my_merged_text_has_is_not_gone() {
    let bill = |result: &str| {
        format!("def bill(items):\n    total = sum(item.price for item in items)\n    return {result}\n")
    };
    let (sandbox, me, _) = shop_with(&[("bill.py", &bill("0, 0"))]);
    me.write("notes.txt", "Billing\n");
    me.commit("Start");
    sandbox.main.write("bill.py", bill("0"));
    sandbox.main.commit("One result");
    me.git(&["merge", "--no-edit", "main"]);
    me.write("bill.py", bill("total"));
    assert_eq!(check(&me, 0, &[]).len(), 0);
}

#[test]
fn a_use_that_i_take_in_from_the_trunk_is_stale_until_i_mend_it() {
    for take_in in [&["rebase", "main"][..], &["merge", "--no-edit", "main"]] {
        let (sandbox, me, _) = shop_with(&[FILES[0]]);
        me.edit("tax.py", "def tax", "def levy");
        me.commit("Rename");
        sandbox.main.write("bill.py", "from tax import tax\n\ntax(1)\n");
        sandbox.main.commit("Bill");
        me.git(take_in);
        let found = check(&me, 1, &[]);
        assert_eq!(brief(&found), ["warning stale-use tax.py:levy main"]);
        assert_eq!(found[0]["next"], "Your lane has that use, so call `levy` there.");
        me.write("bill.py", "from tax import levy\n\nlevy(1)\n");
        assert_eq!(check(&me, 0, &[]).len(), 0);
    }
}

#[test]
fn a_use_that_cannot_be_proved_is_information_and_a_common_word_is_nothing() {
    let model = "class Order\n  def label_list\n    []\n  end\n\n  def get\n    1\n  end\nend\n";
    let (_sandbox, me, ana) = shop_with(&[("order.rb", model)]);
    ana.write("order.rb", model.replace("label_list", "labels").replace("get", "fetch"));
    me.write("order.erb", "<%= order.get %>\n");
    assert_eq!(check(&me, 0, &[]).len(), 0);
    me.write("order.erb", "<%= order.label_list %>\n");
    let found = check(&me, 0, &["order.erb"]);
    assert_eq!(brief(&found), ["information stale-use order.erb ana"]);
    assert_eq!(found[0]["approximate"], true);
}
