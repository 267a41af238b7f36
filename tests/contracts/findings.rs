//! The `contract` finding.

use super::*;

#[test]
fn an_awaited_item_stands_at_its_symbol_and_at_its_uses_until_i_reply() {
    let (_sandbox, ana, bo) = shop();
    rely(&bo, TAX);
    let thread = provide(&ana, TAX, &["--shape", WITH_REGION]);
    let files = ["shop/bill.py", "shop/cart.py", "shop/tax.py"];
    assert_eq!(
        found(&bo, &files),
        ["warning shop/bill.py 1 ana", "warning shop/bill.py:refund 9 ana", "warning shop/tax.py:tax 1 ana"]
    );
    assert_eq!(
        rows(&contract_findings(&bo, &files), &["detail"]),
        vec![format!("-def tax(amount)\n+{WITH_REGION}"); 3]
    );
    assert_eq!(found(&ana, &files), NOTHING);
    bo.json(0, &["reply", &thread, "compatible"]);
    assert_eq!(found(&bo, &files), NOTHING);
}

#[test]
fn a_use_that_i_add_hears_of_a_plan_before_its_code_exists() {
    let (_sandbox, ana, bo) = shop();
    ana.json(0, &["declare", "--description", "Contract for regions"]);
    let thread = provide(&ana, TAX, &["--op", "extend"]);
    bo.edit("shop/bill.py", "return 0", "return levy(1)  # tax");
    assert_eq!(found(&bo, &[]), NOTHING);
    provide(&ana, TAX, &["--op", "change", "--shape", WITH_REGION]);
    for paths in [&[][..], &["shop/bill.py"]] {
        assert_eq!(found(&bo, paths), ["warning shop/bill.py:bill 5 ana"]);
    }
    let news =
        "ana's contract changes `py:shop.tax.tax`, which you use here: \"Contract for regions\" (ana, ";
    assert_one(&rows(&contract_findings(&bo, &[]), &["message"]), news);

    ana.edit("shop/tax.py", "def tax(amount)", WITH_REGION);
    assert_eq!(rows(&bo.json(1, &["check"])["findings"], &["code"]), ["stale-use"]);
    bo.edit("shop/bill.py", "levy(1)", "levy(1, 'north')");
    bo.json(0, &["reply", &thread, "depends-on"]);
    assert_eq!(found(&bo, &[]), NOTHING);
}

#[test]
fn only_a_breaking_change_to_what_another_relies_on_warns() {
    let (_sandbox, ana, bo) = shop();
    rely(&bo, TAX);
    for (old, new, warns) in [
        ("return amount", "return amount * 2", false),
        ("(amount)", "(amount, region=None)", false),
        ("rate()", "rate(day)", false),
        ("(amount)", "(amount, region)", true),
        ("def tax", "def duty", true),
        ("def tax(amount):\n    return amount\n\n\n", "", true),
    ] {
        ana.write("shop/tax.py", FILES[1].1.replace(old, new));
        let expected = Vec::from_iter(warns.then_some("warning shop/tax.py:tax 1 bo"));
        assert_eq!([found(&ana, &[]), found(&ana, &["shop/tax.py"])], [&expected[..]; 2], "{new}");
    }
    ana.git(&["rm", "-qf", "shop/tax.py"]);
    assert_eq!(found(&ana, &[]).len(), 1);
}

#[test]
fn their_agreement_ends_the_warning_about_my_change() {
    let (_sandbox, ana, bo) = shop();
    rely(&bo, "py:shop.cart.Cart");
    ana.edit("shop/cart.py", "(self)", "(self, coupon)");
    assert_eq!(contract_findings(&ana, &[])[0]["detail"], "-def total(self)\n+def total(self, coupon)");
    let thread = ana.json(0, &["contract", "draft", "--store"])["intent"]["id"].to_string();
    assert_one(&rows(&contract_findings(&ana, &[]), &["next"]), "They have been asked");
    bo.json(0, &["reply", &thread, "compatible"]);
    assert_eq!(found(&ana, &[]), NOTHING);
}

#[test]
fn any_edit_changes_a_file_with_no_symbols() {
    let (_sandbox, ana, bo) = shop();
    rely(&bo, "file:deploy.toml");
    assert_eq!(found(&ana, &["deploy.toml"]), NOTHING);
    ana.edit("deploy.toml", "2", "4");
    assert_eq!([found(&ana, &[]), found(&ana, &["deploy.toml"])], [["warning deploy.toml 1 bo"]; 2]);
}

#[test]
fn only_a_signature_is_held_against_the_code_and_from_building_on() {
    let (_sandbox, ana, _) = shop();
    for plan in ["Takes the region from the order", "-def tax(amount):\n+def tax(amount, region):"] {
        provide(&ana, TAX, &["--shape", plan, "--state", "building"]);
        assert_eq!(ana.json(0, &["contract", "show"])["items"][0]["shape"], plan);
        assert_eq!(found(&ana, &["shop/tax.py"]), NOTHING);
    }
    provide(&ana, TAX, &["--shape", WITH_REGION, "--state", "planned"]);
    assert_eq!(found(&ana, &["shop/tax.py"]), NOTHING);
    provide(&ana, TAX, &["--state", "building"]);
    assert_eq!(found(&ana, &["shop/tax.py"]), ["warning shop/tax.py:tax 1 ana"]);
    ana.edit("shop/tax.py", "(amount)", "(\n    amount,\n    region,\n)");
    assert_eq!(found(&ana, &[]), NOTHING);
}

#[test]
fn a_line_that_i_added_and_that_names_an_item_is_information() {
    let (sandbox, ana, _) = shop();
    for name in [
        "table:messages.reply_to",
        "table:users.id",
        "env:JOBS",
        "endpoint:GET /v1/users/{id}",
        "event:task.started",
    ] {
        provide(&ana, name, &["--op", "remove"]);
    }
    provide(&ana, "env:FRESH", &["--op", "add"]);
    sandbox.main.write("job.sh", "echo $JOBS\n");
    sandbox.main.commit("Jobs");
    let cy = sandbox.worktree("cy");
    let naming = [
        "SELECT m.reply_to FROM x",
        "SELECT id FROM users",
        "-j$JOBS",
        "curl $H/v1/users/7",
        "on task.started",
    ];
    let others = [
        "reply_to_all",
        "SELECT id FROM orders",
        "$MAX_JOBS",
        "/v1/usersets",
        "the task has started",
        "$FRESH",
    ];
    cy.write("job.sh", [&["echo $JOBS"][..], &naming, &others].concat().join("\n"));
    let expected: Vec<_> = (2..7).map(|line| format!("information job.sh {line} ana")).collect();
    assert_eq!([found(&cy, &[]), found(&cy, &["job.sh"])], [&expected[..]; 2]);
    cy.json(0, &["check"]);

    // Fewer words than items: each word is looked up.
    cy.write("job.sh", "echo $JOBS\nJOBS\n");
    assert_eq!(found(&cy, &[]), ["information job.sh 2 ana"]);
    ana.write("job.sh", "JOBS\n");
    assert_eq!(found(&ana, &[]), NOTHING);
}

#[test]
fn a_bare_check_covers_my_promises_and_verdicts_in_files_that_i_have_not_changed() {
    let (_sandbox, ana, bo) = shop();
    rely(&bo, TAX);
    let thread = provide(&ana, TAX, &["--shape", WITH_REGION]);
    provide(&ana, "shop/unwritten.py:fresh", &["--op", "add"]);
    assert_eq!(found(&bo, &[]), ["warning shop/tax.py:tax 1 ana"]);
    ana.json(0, &["check"]);
    bo.json(0, &["reply", &thread, "conflicts"]);
    assert_eq!(found(&ana, &[]), ["warning shop/tax.py:tax 1 bo"]);
    bo.json(0, &["reply", &thread, "compatible"]);
    provide(&ana, TAX, &["--state", "building"]);
    assert_eq!(found(&ana, &[]), ["warning shop/tax.py:tax 1 ana"]);
    assert_eq!(bo.json(0, &["check"])["files"], 0);
}

#[test]
fn a_bare_check_is_not_clear_while_a_verdict_on_a_table_is_open() {
    let (_sandbox, ana, bo) = shop();
    let verdicts = |who: &Worktree, code| rows(&who.json(code, &["check"])["verdicts"], &["message"]);
    rely(&bo, "table:orders.total");
    let thread = provide(&ana, "table:orders", &["--op", "remove"]);
    bo.edit("shop/cart.py", "return 0", "return 1");
    assert_one(&verdicts(&bo, 1), "ana's item `table:orders` awaits your verdict");
    assert!(bo.elbow(&["check"]).stdout.ends_with("\n1 open verdict.\n"));
    bo.json(0, &["check", "shop/cart.py"]);
    assert_eq!(verdicts(&ana, 0), NOTHING);
    bo.json(0, &["reply", &thread, "conflicts"]);
    assert_one(&verdicts(&ana, 1), "bo replied conflicts to your item");
    bo.json(0, &["reply", &thread, "compatible"]);
    assert_eq!([verdicts(&ana, 0), verdicts(&bo, 0)], [NOTHING; 2]);
}

#[test]
fn a_warning_names_the_field_that_was_retyped_and_the_import_that_was_removed() {
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", "[package]\nname = \"app\"\n"),
        ("src/lib.rs", "pub struct Price {\n    pub cents: u32,\n}\n"),
        ("util.py", "import os\n"),
    ]);
    let (ana, bo) = (sandbox.worktree("ana"), sandbox.worktree("bo"));
    let message = |path| rows(&ana.json(1, &["check", path])["findings"], &["message"]);
    rely(&bo, "src/lib.rs:Price");
    bo.write("job.py", "from util import os\n");
    ana.edit("src/lib.rs", "u32", "u64");
    ana.write("util.py", "");
    assert_one(&message("src/lib.rs"), "to `pub struct Price { pub cents: u64 }`");
    assert_one(&message("util.py"), "you removed the import of os from util.py");
}
