//! Contracts through code actions, with and without a plugin.

use serde_json::json;

use super::support::client::{Client, codes};
use super::*;

#[track_caller]
fn expect_contracts(editor: &mut Client, path: &str, number: usize) {
    let count = |all: &[Value]| codes(all).iter().filter(|code| **code == "contract").count();
    editor.expect_that(path, &format!("{number} contract findings"), |all| count(all) == number);
}

#[test]
fn two_people_with_no_plugin_go_from_a_contract_to_its_landing() {
    let (_sandbox, ana, bo) = shop();
    let (mut hers, mut his) = (Client::start(&ana), Client::start(&bo));
    his.open("shop/tax.py");
    his.open("shop/bill.py");
    his.act("shop/tax.py", 1, "Rely on tax");
    his.told("Your contract relies on py:shop.tax.tax");

    hers.open("shop/tax.py");
    hers.replace("shop/tax.py", [0, 14, 0, 14], ", region");
    expect_contracts(&mut hers, "shop/tax.py", 1);
    hers.act("shop/tax.py", 0, "Draft contract…");
    his.told("ana changes `py:shop.tax.tax`");
    expect_contracts(&mut his, "shop/bill.py", 2);
    assert!(his.hover("shop/bill.py", 8).unwrap().contains(&format!("-def tax(amount)\n+{WITH_REGION}")));
    his.act("shop/bill.py", 8, "Reply compatible…");
    expect_contracts(&mut his, "shop/bill.py", 0);
    expect_contracts(&mut hers, "shop/tax.py", 0);

    let broken = hers.replace("shop/tax.py", [0, 22, 0, 22], ", day");
    assert!(broken[0]["message"].as_str().unwrap().contains("You promised another shape"));
    hers.act("shop/tax.py", 0, "Draft contract…");
    expect_contracts(&mut his, "shop/tax.py", 1);
    his.act("shop/tax.py", 0, "Reply depends on…");
    expect_contracts(&mut hers, "shop/tax.py", 0);

    hers.act("shop/tax.py", 0, "Finish");
    his.told("ana finished `py:shop.tax.tax`");
    let landed = &bo.json(0, &["contract", "search", TAX])["items"][1];
    assert_eq!([&landed["state"], &landed["shape"]], ["landed", "def tax(amount, region, day)"]);
}

#[test]
fn an_item_with_no_place_is_announced_and_answered_from_any_line() {
    let (_sandbox, ana, bo) = shop();
    rely(&bo, "table:messages");
    let mut editor = Client::start(&bo);
    editor.open("shop/cart.py");
    provide(&ana, "table:messages.reply_to", &["--op", "remove"]);
    editor.told("ana removes `table:messages.reply_to`");
    editor.act("shop/cart.py", 2, "Reply duplicate… (ana's table:messages.reply_to)");
    assert_eq!(open_verdicts(&ana), ["bo duplicate"]);
}

#[test]
fn a_plugin_shows_contracts_and_prompts_for_the_verdict_and_its_text() {
    let (_sandbox, ana, bo) = shop();
    rely(&bo, TAX);
    provide(&ana, TAX, &["--shape", WITH_REGION]);
    let mut editor = Client::with_plugin(&bo);
    editor.open("shop/tax.py");
    editor.act("shop/tax.py", 0, "Reply compatible…");
    assert_eq!(open_verdicts(&ana), ["bo null"], "a cancelled prompt sends nothing");

    let sections = editor.overview_with("awaits your verdict");
    let section = sections.as_array().unwrap().iter().find(|it| it["label"] == "Contracts").unwrap();
    let item = &section["children"][1]["children"][0];
    assert_eq!([&item["label"], &item["tooltip"]], ["changes py:shop.tax.tax", WITH_REGION]);
    editor.answers.extend(["conflicts".into(), "I have no region".into()]);
    editor.request("workspace/executeCommand", item["actions"][0].clone());
    assert_eq!(inbox(&ana).last().unwrap(), "conflicts: I have no region");
}

#[test]
fn a_verdict_never_goes_to_a_shape_that_i_have_not_seen_nor_is_one_guessed() {
    let (_sandbox, ana, bo) = shop();
    rely(&bo, TAX);
    provide(&ana, TAX, &["--shape", WITH_REGION]);
    let mut editor = Client::start(&bo);
    editor.open("shop/tax.py");
    editor.expect("shop/tax.py", &["contract"]);
    let offered = editor.actions("shop/tax.py", 0).remove(0);
    assert_eq!(offered["title"], "Reply compatible…");
    provide(&ana, TAX, &["--shape", "def tax(order)"]);
    editor.request("workspace/executeCommand", offered["command"].clone());
    editor.told("has changed since you read it");
    editor.request("workspace/executeCommand", json!({ "command": "elbow.reply" }));
    editor.told("one of compatible, depends-on");
    assert_eq!(open_verdicts(&ana), ["bo null"]);
}

#[test]
fn a_match_by_text_follows_my_typing() {
    let (_sandbox, ana, bo) = shop();
    provide(&ana, "env:JOBS", &["--op", "remove"]);
    let mut editor = Client::start(&bo);
    editor.open("deploy.toml");
    editor.replace("deploy.toml", [0, 10, 0, 11], "'$JOBS'");
    editor.expect("deploy.toml", &["contract"]);
    assert_eq!(
        editor.replace("deploy.toml", [0, 0, 0, 0], "\n")[0]["range"]["start"],
        json!({ "line": 1, "character": 12 })
    );
    assert_eq!(editor.replace("deploy.toml", [1, 12, 1, 16], "CORES").len(), 0);
}
