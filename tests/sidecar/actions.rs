//! Lenses, hovers and code actions.

use serde_json::json;

use super::support::client::Client;
use super::*;

#[test]
fn a_client_with_no_plugin_declares_locks_releases_and_finishes() {
    let (_sandbox, me, ana) = shop();
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    editor.act("cart.py", 13, "Declare intent…");
    editor.act("cart.py", 13, "Lock Cart.ship");
    let status = ana.json(0, &["status"]);
    assert_eq!(
        [&status["locks"][0]["symbol"], &status["intents"][0]["description"]],
        ["cart.py:Cart.ship", "Working on Cart.ship"]
    );

    editor.act("cart.py", 13, "Release Cart.ship");
    editor.act("cart.py", 0, "Finish");
    let status = ana.json(0, &["status"]);
    assert_eq!([&status["locks"], &status["intents"]], [&json!([]), &json!([])]);
}

#[test]
fn a_plugin_is_asked_for_the_text_and_cancelling_does_nothing() {
    let (_sandbox, me, _) = shop();
    let mut editor = Client::with_plugin(&me);
    editor.open("cart.py");
    editor.act("cart.py", 7, "Lock");
    editor.answers.push_back("Rounding".into());
    editor.act("cart.py", 13, "Lock");
    let locks = &me.json(0, &["status"])["locks"];
    assert_eq!((locks.as_array().unwrap().len(), &locks[0]["reason"]), (1, &"Rounding".into()));
    assert_eq!(editor.overview_with("Rounding")[0]["children"][0]["location"]["line"], 12);
}

#[test]
fn a_lens_stands_only_where_there_is_something_to_say() {
    let (_sandbox, me, ana) = shop();
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    assert_eq!(editor.lenses("cart.py"), []);

    me.json(0, &["lock", "cart.py:Cart.run"]);
    ana.json(0, &["lock", "cart.py:ship", "--reason", "Postage"]);
    ana.edit("cart.py", "return 2", "return 3");
    editor.replace("cart.py", [7, 17, 7, 17], "0");
    editor.expect("cart.py", &["locked", "in-progress"]);
    editor.take("a refresh", |message| message["method"] == "workspace/codeLens/refresh");
    let titles =
        [(6, "Lock"), (12, "Locked by ana: \"Postage\""), (15, "Release"), (20, "Being changed by ana")];
    assert_eq!(editor.lenses("cart.py"), titles.map(|(line, title)| (line, title.to_owned())));
}

#[test]
fn the_hover_has_who_why_and_their_change_and_their_words_stay_text() {
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "return 0", "return 5  # ``` [x](command:evil)");
    ana.commit("<b>` [run](command:evil)");
    let mut editor = Client::with_plugin(&me);
    editor.open("cart.py");
    let hover = editor.hover("cart.py", 13).unwrap();
    assert!(hover.starts_with("`ana`: `` \"<b>` [run](command:evil)\" ``\n\n````diff\n"), "{hover}");
    assert!(hover.contains("\n-        return 0\n+        return 5") && hover.ends_with("\n````"), "{hover}");
    assert_eq!(editor.hover("cart.py", 7), None);
}

#[test]
fn their_change_opens_as_a_patch_or_for_a_plugin_as_two_texts() {
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "return 0", "return 5");
    let (mut plain, mut plugin) = (Client::start(&me), Client::with_plugin(&me));
    for editor in [&mut plain, &mut plugin] {
        editor.open("cart.py");
        editor.act("cart.py", 13, "Show their change");
    }
    let patch = std::fs::read_to_string(plain.shown_file()).unwrap();
    assert!(patch.contains("+        return 5"), "{patch}");
    let diff = &plugin.take("a diff", |message| message["method"] == "elbow/diff")["params"];
    assert_eq!(
        [&diff["before"], &diff["after"], &diff["line"]],
        [&json!(CART), &json!(ana.read("cart.py")), &json!(13)]
    );
}

#[test]
fn a_plugin_gets_marks_a_status_and_the_collisions_between_other_lanes() {
    let (sandbox, me, ana) = shop();
    let bo = sandbox.worktree("bo");
    ana.edit("cart.py", "return 0", "return 5");
    bo.edit("cart.py", "return 0", "return 6");
    let mut editor = Client::with_plugin(&me);
    editor.open("cart.py");
    editor.replace("cart.py", [13, 16, 13, 16], "7");
    editor.take("marks", |it| {
        it["params"]["marks"][0]["kind"] == "conflict" && it["params"]["marks"][0]["line"] == 13
    });
    editor.take("a status", |it| {
        it["params"]["text"] == "2 conflicts" && it["params"]["files"][0]["kind"] == "conflict"
    });
    assert_eq!(editor.overview_with("ana × bo")[1]["label"], "Collisions between others");
}

#[test]
fn tell_me_when_free_tells_me() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:ship"]);
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    editor.act("cart.py", 13, "Tell me when Cart.ship is free");
    ana.json(0, &["release", "--all", "--summary", "Postage is done"]);
    editor.told("Postage is done");
}

#[test]
fn each_patch_gets_a_file_of_its_own_and_only_the_latest_are_kept() {
    let (_sandbox, me, ana) = shop();
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    let show = |number| {
        ana.write("cart.py", CART.replace("return 0", &format!("return {number}")));
        editor.command("showChange", json!(["ana"]));
        editor.shown_file()
    };
    let files: std::collections::BTreeSet<_> = (1..=22).map(show).collect();
    assert_eq!((files.len(), files.iter().filter(|it| std::fs::exists(it).unwrap()).count()), (22, 20));
}

#[test]
fn their_change_is_found_after_my_rename_and_behind_a_stale_use() {
    let bill = "from tax import tax\n\n\ndef bill():\n    return 0\n";
    let (_sandbox, me, ana) =
        shop_with(&[("cart.py", CART), ("tax.py", "def tax(a):\n    return a\n"), ("bill.py", bill)]);
    ana.edit("cart.py", "return 0", "return 5");
    ana.edit("tax.py", "(a)", "(a, region)");
    me.git(&["mv", "cart.py", "basket.py"]);
    me.edit("bill.py", "return 0", "return tax(1)");
    let mut editor = Client::with_plugin(&me);
    let shown = |editor: &mut Client| {
        editor.take("a diff", |it| it["method"] == "elbow/diff")["params"]["after"].take()
    };
    for (mine, line, hers) in [("basket.py", 13, "cart.py"), ("bill.py", 4, "tax.py")] {
        editor.open(mine);
        editor.act(mine, line, "Show their change");
        assert_eq!(shown(&mut editor), ana.read(hers));
        editor.command("showChange", json!([{ "uri": editor.uri(mine), "line": line }]));
        assert_eq!(shown(&mut editor), ana.read(hers));
    }
}

#[test]
fn a_broken_lock_counts_as_an_error_and_refuses_to_be_dismissed() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:ship"]);
    let mut editor = Client::with_plugin(&me);
    editor.open("cart.py");
    editor.replace("cart.py", [13, 16, 13, 16], "5");
    editor.status("1 error, 1 lock");
    editor.command("dismiss", json!([{ "uri": editor.uri("cart.py"), "line": 13 }]));
    editor.told("cannot be dismissed");
}
