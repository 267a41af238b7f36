//! "Could not check" is never "all clear", whatever failed and whoever asks.

use std::fs;

use serde_json::json;

use crate::front_ends::{board, hook, mcp};
use crate::support::client::Client;
use crate::support::{Run, Sandbox, Worktree};
use crate::{CALL, CART, check, landing, list, shop};

/// Breaks something in ana's lane, or returns the variable that makes the analysis panic.
type Fault = fn(&Sandbox, &Worktree) -> Option<&'static str>;

const FAULTS: [(&str, Fault); 3] = [
    ("an unreadable lane", |sandbox, ana| {
        ana.edit("cart.py", "x * 2", "x * 3");
        ana.commit("Raise the tax");
        let blob = ana.git(&["rev-parse", "HEAD:cart.py"]);
        fs::remove_file(sandbox.main.root.join(".git/objects").join(&blob[..2]).join(&blob[2..])).unwrap();
        None
    }),
    ("a failed parse", |_, ana| {
        ana.write(
            "cart.py",
            format!("DATA = [{}]\n\n\n{}", "1, ".repeat(40_000), CART.replace("tax(x)", "levy(x)")),
        );
        None
    }),
    ("a panic", |_, ana| {
        ana.edit("cart.py", "x * 2", "x * 3");
        Some("ELBOW_TEST_PANIC")
    }),
];

#[test]
fn no_front_end_says_clear_after_a_failure() {
    for (fault, inject) in FAULTS {
        let (sandbox, me, ana) = shop();
        me.edit("cart.py", "sum(x)", "sum(x) + tax(1)");
        assert_eq!(check(&me, 0, &[]), [""; 0]);
        assert_eq!(landing(&me.json(0, &["status"])), ["me"]);
        let variable = inject(&sandbox, &ana);
        let elbow = |arguments: &[&str]| {
            let mut command = me.elbow_command(arguments);
            command.envs(variable.map(|name| (name, "1")));
            command
        };
        let run = |arguments: &[&str]| Run::from(elbow(arguments).output().unwrap());
        let assert_unchecked = |front_end: &str, said: &str| {
            let said = said.to_lowercase();
            let admits = ["unchecked", "could not", "not compared", "failed unexpectedly"];
            assert!(admits.iter().any(|words| said.contains(words)), "{fault}, {front_end}: {said}");
            let reassures = ["all clear", "can land", "nothing collides", "nobody else"];
            assert!(!reassures.iter().any(|words| said.contains(words)), "{fault}, {front_end}: {said}");
        };

        for command in [&["check"][..], &["check", "cart.py"], &["status"]] {
            let Run { code, stdout, stderr } = run(command);
            assert_eq!(code, 2, "{fault}, {command:?}: {stdout}{stderr}");
            assert_unchecked(command[0], &(stdout + &stderr));
        }
        for tool in ["check", "status"] {
            assert_unchecked(tool, &mcp(elbow(&["mcp"]), tool, json!({})));
        }
        let edit = json!({ "file_path": me.root.join("cart.py"), "old_string": "sum(x)", "new_string": "sum(x) + tax(1)" });
        assert_unchecked("a hook", &hook(elbow(&["hook", "claude"]), &me, "PostToolUse", edit));
        let lanes = board(elbow(&["board", "--json"]));
        assert_eq!(landing(&lanes), [""; 0], "{fault}");
        assert!(list(&lanes["notCompared"]).iter().any(|gap| gap["incomplete"] == true), "{fault}: {lanes}");

        let plugin = json!({ "initializationOptions": { "plugin": true } });
        let mut editor = Client::of_server(elbow(&["lsp"]), &me, plugin);
        assert_unchecked("the editor", &editor.status("unchecked").to_string());
        let statuses = editor.received.iter().filter(|it| it["method"] == "elbow/status");
        assert!(statuses.map(ToString::to_string).all(|it| !it.contains("Nothing collides")), "{fault}");
        editor.open("cart.py");
        editor.expect_that("cart.py", "unchecked", |all| all.iter().any(|it| it["code"] == "unchecked"));
        editor.answers.push_back("Round the tax".to_owned());
        editor.command("declare", json!([{ "uri": editor.uri("cart.py"), "symbol": "cart.py:tax" }]));
        assert_unchecked("the editor's declare", &editor.told("Declared"));

        assert_unchecked("declare", &run(&["declare", "-d", "Round it", "--symbol", "cart.py:tax"]).stdout);
        let declaration = json!({ "description": "Round it again", "files": ["cart.py"] });
        assert_unchecked("MCP's declare", &mcp(elbow(&["mcp"]), "declare", declaration));
        assert_unchecked("lock", &run(&["lock", "cart.py"]).stdout);
    }
}

#[test]
fn a_failed_parse_of_a_definition_is_not_remembered_as_no_break() {
    let (_sandbox, me, ana) = shop();
    me.write("app.py", CALL);
    let renamed = CART.replace("tax(x)", "levy(x)");
    ana.write("cart.py", format!("{renamed}DATA = [{}]\n", "1, ".repeat(40_000)));
    for scope in [&[][..], &["app.py"], &[]] {
        assert_eq!(check(&me, 2, scope), ["app.py:1 unchecked"]);
    }
    ana.write("cart.py", renamed);
    assert_eq!(check(&me, 1, &[]), ["app.py:1 stale-use", "app.py:5 stale-use"]);
}

#[test]
fn a_file_that_cannot_be_parsed_leaves_other_lanes_able_to_land() {
    let (sandbox, me, ana) = shop();
    me.edit("cart.py", "sum(x)", "max(x)");
    ana.write("data.py", format!("DATA = [{}]\n", "1, ".repeat(40_000)));
    sandbox.worktree("bo").write("notes.txt", "one\n");
    assert_eq!(check(&me, 0, &[]), [""; 0]);
    assert_eq!(landing(&me.json(2, &["status"])), ["bo", "me"]);
}

#[test]
fn an_edit_that_cannot_be_placed_in_a_locked_file_is_unchecked() {
    let (_sandbox, me, ana) = shop();
    let edit = json!({ "file_path": me.root.join("cart.py"), "old_string": "not there", "new_string": "1" });
    let before_edit = || hook(me.elbow_command(&["hook", "claude"]), &me, "PreToolUse", edit.clone());
    assert_eq!(before_edit(), "");
    ana.json(0, &["lock", "cart.py:tax"]);
    assert!(before_edit().contains("warning[unchecked]"));
}

#[test]
fn deleting_the_cache_changes_no_answer() {
    let (sandbox, me, ana) = shop();
    let first_here = || {
        let message = me.json(1, &["check"])["findings"][0]["message"].to_string();
        message.contains("first")
    };
    let set_saved = |at: &Worktree, seconds_ago| {
        let time = std::time::SystemTime::now() - std::time::Duration::from_secs(seconds_ago);
        fs::File::options().write(true).open(at.root.join("cart.py")).unwrap().set_modified(time).unwrap();
    };
    ana.edit("cart.py", "x * 2", "x * 3");
    set_saved(&ana, 600);
    me.edit("cart.py", "x * 2", "x * 4");
    set_saved(&me, 300);
    assert!(first_here());
    // Her later save must not make me the first.
    ana.edit("cart.py", "x * 3", "x * 5");
    fs::remove_dir_all(sandbox.main.root.join(".git/elbow/cache")).unwrap();
    assert!(first_here());
}

#[test]
fn the_log_is_off_by_default_and_says_what_was_not_compared() {
    let (sandbox, me, ana) = shop();
    me.edit("cart.py", "sum(x)", "max(x)");
    FAULTS[0].1(&sandbox, &ana);
    assert_eq!(me.elbow(&["check"]).stderr, "");
    let logged = Run::from(me.elbow_command(&["check"]).env("RUST_LOG", "elbow=debug").output().unwrap());
    assert!(logged.stderr.contains("not compared: in ana, cart.py could not be compared"), "{logged:?}");
}
