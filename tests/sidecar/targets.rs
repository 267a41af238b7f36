//! What a command acts on when it is not told.

use serde_json::json;

use super::support::client::Client;
use super::*;

#[test]
fn the_place_is_the_last_edit_however_it_was_sent_and_never_a_file_that_was_only_opened() {
    let (_sandbox, me, _) = shop_with(&[("cart.py", CART), ("other.py", CART)]);
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    editor.command("lock", json!([]));
    editor.told("this needs a place");
    editor.set_text("cart.py", &CART.replace("return 0", "return 5"));
    editor.open("other.py");
    editor.command("lock", json!([]));
    assert_eq!(me.json(0, &["status"])["locks"][0]["symbol"], "cart.py:Cart.ship");
}

#[test]
fn a_plugin_whose_cursor_is_in_no_file_locks_nothing() {
    let (_sandbox, me, _) = shop();
    let mut editor = Client::with_plugin(&me);
    editor.open("cart.py");
    editor.replace("cart.py", [13, 16, 13, 16], "5");
    editor.command("lock", json!(["Postage"]));
    editor.told("put the cursor in a file");
}

#[test]
fn with_no_plugin_an_answer_goes_to_the_question_that_was_picked_or_to_none() {
    let (sandbox, me, ana) = shop();
    let bo = sandbox.worktree("bo");
    me.json(0, &["observe"]);
    ana.json(0, &["ask", "Drop the table?"]);
    bo.json(0, &["ask", "Fix a typo?"]);
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    editor.command("answer", json!(["Maybe"]));
    let refusal = editor.told("Which question?");
    assert!(refusal.contains("Drop the table?") && refusal.contains("Fix a typo?"), "{refusal}");
    editor.act("cart.py", 0, "Answer bo");
    editor.command("answer", json!(["Yes"]));
    assert_eq!(bo.json(0, &["inbox"])["messages"][0]["text"], "Yes");
    assert_eq!(ana.json(0, &["inbox"])["messages"], json!([]));
}

#[test]
fn the_intent_to_end_is_the_one_that_covers_the_symbol() {
    let (_sandbox, me, _) = shop();
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    editor.act("cart.py", 7, "Declare");
    editor.act("cart.py", 13, "Declare");
    editor.act("cart.py", 16, "Declare");
    editor.command("finish", json!([{ "uri": editor.uri("cart.py"), "line": 21 }]));
    editor.told("Which intent?");
    editor.command("finish", json!([{ "uri": editor.uri("cart.py"), "line": 13 }]));
    editor.told("Finished \"Working on Cart.ship\"");
    editor.act("cart.py", 7, "Abandon \"Working on Cart.total\"");
}
