//! `elbow contract draft`.

use super::*;

#[test]
fn a_draft_has_each_kind_of_change_with_real_signatures_and_what_new_code_uses() {
    let body = |name: &str| format!("def {name}(a):\n    return '{name}' * a\n\n\n");
    let old =
        ["extended", "changed", "renamed", "moved", "used", "idle"].map(body).concat() + "removed = 1\n";
    let sandbox = Sandbox::new(&[("lib.py", &old), ("other.py", "")]);
    let ana = sandbox.worktree("ana");
    assert!(ana.elbow(&["contract", "draft", "--store"]).stdout.starts_with("Nothing to propose"));
    ana.edit("lib.py", "extended(a)", "extended(a, b=1)");
    ana.edit("lib.py", "changed(a)", "changed(a, b)");
    ana.edit("lib.py", "def renamed", "def retitled");
    ana.edit("lib.py", "removed = 1\n", "");
    ana.edit("lib.py", &body("moved"), "");
    ana.write(
        "other.py",
        format!("from lib import used\n\n\n{}def added():\n    return used(1)\n", body("moved")),
    );
    ana.write("tests/test_lib.py", "def test_it():\n    pass\n");
    ana.write("conftest.py", "def database():\n    pass\n");

    let fields = ["side", "op", "name", "shape"];
    let proposed = rows(&ana.json(0, &["contract", "draft"])["items"], &fields);
    assert_eq!(
        proposed,
        [
            "provides change py:lib.changed def changed(a, b)",
            "provides move py:lib.moved moved to other.py:moved\ndef moved(a)",
            "provides remove py:lib.removed ",
            "provides rename py:lib.renamed def retitled(a)",
            "provides extend py:lib.extended def extended(a, b=1)",
            "provides add py:other.added def added()",
            "relies null py:lib.used def used(a)",
        ]
    );
    assert_eq!(rows(&ana.json(0, &["status"])["contracts"], &["who"]), NOTHING);

    let revision = || ana.json(0, &["contract", "draft", "--store"])["intent"]["revision"].clone();
    assert_eq!([revision(), revision()], [1, 1]);
    assert_eq!(rows(&ana.json(0, &["contract", "show"])["items"], &fields).len(), proposed.len());
    assert_eq!(found(&ana, &[]), NOTHING);
}

#[test]
fn done_says_which_promises_the_code_does_not_match() {
    let (_sandbox, ana, bo) = shop();
    rely(&bo, TAX);
    ana.write("shop/tax.py", format!("{WITH_REGION}:\n    return 0\n\n\nclass Dropped:\n    pass\n"));
    ana.edit("shop/cart.py", "total(self):", "total(self, coupon):\n        self.coupon = coupon");
    ana.edit("shop/bill.py", "def refund", "def repay");
    provide(&ana, "py:shop.Duty", &["--op", "add"]);
    provide(&ana, "table:taxes", &["--op", "add"]);
    ana.json(0, &["contract", "draft", "--store"]);
    ana.write("shop/duty.py", "class Duty:\n    pass\n");
    ana.write("shop/__init__.py", "from .duty import Duty\n");
    ana.git(&["checkout", "-q", "shop/tax.py"]);
    inbox(&bo);

    let unkept =
        |name, how| format!("your code does not match `py:shop.tax.{name}` as you promised it: it is {how}");
    assert_eq!(
        ana.json(0, &["done"])["warnings"],
        serde_json::json!([
            unkept("Dropped", "not there"),
            unkept("rate", "still there"),
            unkept("tax", "\"def tax(amount)\", not \"def tax(amount, region)\""),
        ])
    );
    assert_one(&inbox(&bo), "Their code does not match what they promised for `py:shop.tax.tax`.");
}
