//! Messages, questions and presence, in the command line and in an editor.

use serde_json::json;

use super::support::client::Client;
use super::support::eventually;
use super::*;

#[test]
fn the_room_direct_messages_and_threads_reach_the_inbox_once() {
    let (sandbox, me, ana) = shop();
    let bo = sandbox.worktree("bo");
    me.json(0, &["declare", "-d", "Postage"]);
    bo.json(0, &["follow", "1"]);
    ana.json(0, &["say", "hello", "all"]);
    ana.json(0, &["say", "--to", "me", "just you"]);
    ana.json(0, &["say", "--thread", "1", "about postage"]);
    assert_eq!(me.json(0, &["status"])["unread"], 3);
    assert!(me.elbow(&["status"]).stderr.contains("3 unread messages"));

    let texts = |answer: Value| {
        answer["messages"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| text(&it["text"]).to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(texts(me.json(0, &["inbox"])), ["hello all", "just you", "about postage"]);
    assert_eq!(texts(me.json(0, &["inbox"])), [""; 0]);
    assert_eq!(texts(me.json(0, &["inbox", "--after", "2"])), ["about postage"]);
    assert_eq!(texts(bo.json(0, &["inbox"])), ["hello all", "about postage"]);
    assert_eq!(texts(me.json(0, &["history", "--with", "ana"])), ["just you"]);
    assert_has(&me.json(0, &["say", "```\ncode\n```"])["warnings"][0], "code");
}

#[test]
fn a_waiting_inbox_returns_with_the_next_message() {
    let (_sandbox, me, ana) = shop();
    let waiter =
        me.elbow_command(&["inbox", "--wait", "1m"]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    let is_waiting = |who: Value| who["actors"].as_array().unwrap().iter().any(|actor| actor["name"] == "me");
    assert!((0..2_000).any(|_| is_waiting(ana.json(0, &["who"]))));
    ana.json(0, &["say", "--to", "me", "done with \"ship\""]);
    let shown = String::from_utf8(waiter.wait_with_output().unwrap().stdout).unwrap();
    assert!(shown.ends_with("ana to me: \"done with 'ship'\"\n"), "{shown}");
}

#[test]
fn an_away_name_is_taken_up_with_its_inbox() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["--as", "fixer", "away", "Back after lunch"]);
    me.json(0, &["say", "--to", "fixer", "Is total free?"]);
    assert!(me.elbow(&["who"]).stdout.contains("\"Back after lunch\""));
    assert_eq!(ana.json(1, &["name", "me"])["error"]["code"], "NAME_TAKEN");
    ana.json(0, &["name", "fixer"]);
    assert_eq!(ana.json(0, &["inbox"])["messages"][0]["text"], "Is total free?");
}

#[test]
fn the_observer_gets_a_question_in_their_editor_and_answers_there() {
    let (_sandbox, me, ana) = shop();
    let mut editor = Client::with_plugin(&me);
    editor.open("cart.py");
    editor.request("workspace/executeCommand", json!({ "command": "elbow.observe" }));
    assert_eq!(ana.json(0, &["ask", "Round up? [yes](command:evil)"])["ticket"], 1);
    assert!(!editor.told("Round up?").contains("]("));
    editor.overview_with("Questions");

    editor.answers.push_back("Down".into());
    editor.act("cart.py", 0, "Answer ana");
    assert_eq!(ana.json(0, &["ask", "--ticket", "1"])["answer"], "Down");
    assert_eq!(ana.json(0, &["inbox"])["messages"][0]["text"], "Down");
}

#[test]
fn an_editor_says_asks_steps_away_and_reads_its_inbox() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["observe"]);
    let mut editor = Client::with_plugin(&me);
    editor.answers.extend(["ana", "Hello", "Which rate?", "Lunch"].map(String::from));
    for command in ["elbow.say", "elbow.ask", "elbow.away"] {
        editor.request("workspace/executeCommand", json!({ "command": command }));
    }
    let messages = &ana.json(0, &["inbox"])["messages"];
    assert_eq!([&messages[0]["text"], &messages[1]["text"]], ["Hello", "Which rate?"]);
    assert_eq!(ana.json(0, &["who"])["actors"][1]["away"], "Lunch");

    ana.json(0, &["say", "Enjoy"]);
    editor.overview_with("Enjoy");
    editor.request("workspace/executeCommand", json!({ "command": "elbow.inbox" }));
    assert_eq!(me.json(0, &["who"])["unread"], 0);
}

#[test]
fn with_no_plugin_several_messages_open_as_a_file() {
    let (_sandbox, me, ana) = shop();
    me.json(0, &["declare", "-d", "Postage"]);
    ana.json(0, &["say", "--to", "me", "One"]);
    ana.json(0, &["say", "--to", "me", "Two"]);
    let mut editor = Client::start(&me);
    editor.command("inbox", json!([]));
    let history = std::fs::read_to_string(editor.shown_file()).unwrap();
    let lines: Vec<_> = history.lines().filter_map(|line| line.split(" (").next()).collect();
    assert_eq!(lines, ["ana to me: \"One\"", "ana to me: \"Two\""]);
}

#[test]
fn the_next_edit_ends_being_away_even_where_i_have_just_typed() {
    let (_sandbox, me, _) = shop();
    me.json(0, &["declare", "-d", "Postage"]);
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    editor.replace("cart.py", [13, 16, 13, 16], "5");
    eventually(|| me.json(0, &["status"])["intents"][0]["state"] != "declared");
    editor.command("away", json!(["Lunch"]));
    assert_eq!(me.json(0, &["who"])["actors"][0]["presence"], "away");
    editor.replace("cart.py", [13, 16, 13, 16], "5");
    eventually(|| me.json(0, &["who"])["actors"][0]["presence"] != "away");
}
