//! What an editor shows around a finding, so that the way out can be found.

use serde_json::json;

use super::support::client::{Client, codes};
use super::*;

#[test]
fn a_link_leads_to_a_read_only_copy_and_never_to_their_file() {
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", CART)]);
    ana.edit("cart.py", "return 0", "return 1");
    assert!(Client::with_plugin(&me).open("cart.py")[0]["relatedInformation"].is_null());
    let mut editor =
        Client::start_with(&me, json!({ "initializationOptions": { "plugin": true, "copies": true } }));
    let uri = editor.open("cart.py")[0]["relatedInformation"][0]["location"]["uri"].clone();
    assert!(uri.as_str().unwrap().starts_with("elbow-copy:"), "{uri}");
    assert_eq!(editor.request("elbow/read", json!({ "uri": uri }))["text"], ana.read("cart.py"));
}

#[test]
fn a_dismissal_can_be_listed_and_undone_and_ends_with_its_finding() {
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", CART)]);
    ana.edit("cart.py", "return 0", "return 1");
    let mut editor = Client::with_plugin(&me);
    editor.open("cart.py");
    editor.set_text("cart.py", &CART.replace("return 0", "return 2"));
    editor.act("cart.py", 5, "Dismiss will-conflict from ana");
    editor.overview_with("Dismissed");
    editor.act("cart.py", 5, "Show will-conflict from ana again");
    editor.expect("cart.py", &["will-conflict"]);

    editor.act("cart.py", 5, "Dismiss will-conflict from ana");
    editor.expect("cart.py", &[]);
    assert_eq!(codes(&editor.set_text("cart.py", &CART.replace("return 0", "return 22"))), [""; 0]);
    editor.set_text("cart.py", CART);
    editor.set_text("cart.py", &CART.replace("return 0", "return 3"));
    editor.expect("cart.py", &["will-conflict"]);
}

#[test]
fn closed_files_get_badges_and_a_broken_lock_is_marked_where_i_typed() {
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", CART), ("notes.txt", "a\n")]);
    ana.json(0, &["lock", "cart.py:total"]);
    ana.write("notes.txt", "b\n");
    let mut editor = Client::with_plugin(&me);
    editor.take("badges", |it| {
        it["params"]["files"][0]["kind"] == "lock" && it["params"]["files"][1]["kind"] == "work"
    });
    editor.open("cart.py");
    let found = editor.replace("cart.py", [1, 21, 1, 21], " + 1");
    assert_eq!(found[0]["range"]["start"], json!({ "line": 1, "character": 4 }));
}

#[test]
fn a_collision_between_others_is_folded_and_leads_to_its_place() {
    let base: String = (0..400).map(|line| format!("line {line}\n")).collect();
    let (sandbox, me, ana) = two_lanes(&[("notes.txt", &base)]);
    ana.write("notes.txt", base.replace("line 9\n", "hers\n").replace("line 300\n", "hers\n"));
    sandbox.worktree("bo").write("notes.txt", base.replace("line 300\n", "his\n"));
    let mut editor = Client::with_plugin(&me);
    let section = &editor.overview_with("notes.txt:301")[0];
    assert_eq!(
        [&section["expanded"], &section["children"][0]["location"]["line"]],
        [&json!(false), &json!(300)]
    );
    let actions = section["children"][0]["actions"].as_array().unwrap();
    let show = actions.iter().find(|it| it["title"] == "Show their change in ana").unwrap();
    editor.request("workspace/executeCommand", show.clone());
    assert_eq!(editor.take("a diff", |it| it["method"] == "elbow/diff")["params"]["line"], 300);
}

#[test]
fn a_draft_of_one_item_asks_before_it_is_stored() {
    let (_sandbox, me, _) = two_lanes(&[("cart.py", CART)]);
    me.edit("cart.py", "ship()", "ship(region)");
    let mut editor = Client::with_plugin(&me);
    editor.command("draftContract", json!([]));
    editor.take("a question", |it| it["method"] == "elbow/prompt");
    assert_eq!(me.json(0, &["status"])["contracts"], json!([]));
}

#[test]
fn exit_and_show_document_are_as_the_protocol_says() {
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", CART)]);
    ana.edit("cart.py", "return 0", "return 1");
    for (shuts_down, code) in [(true, 0), (false, 1)] {
        let mut editor = Client::start_with(&me, json!({ "capabilities": {} }));
        editor.open("cart.py");
        editor.act("cart.py", 5, "Show their change");
        editor.told("to see it");
        assert!(editor.received.iter().all(|it| it["method"] != "window/showDocument"));
        if shuts_down {
            editor.request("shutdown", json!(null));
        }
        editor.send_body(r#"{"jsonrpc": "2.0", "method": "exit"}"#);
        assert_eq!(editor.server.wait().unwrap().code(), Some(code));
    }
}
