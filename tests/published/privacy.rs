//! What leaves the machine, seen on the wire.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Worktree;
use crate::support::client::Client;
use crate::tap::Tap;
use crate::team::{CART, Team, eventually, join};
use crate::{FILE, found, lanes, pair, publish};

fn tapped() -> (Team, Tap, Worktree) {
    let team = Team::new();
    let (tap, ana) = (Tap::before(&team, 0), team.clone_as("ana"));
    assert_eq!(join(&ana, &team.token("ana", "shop"), &[&tap.url]).code, 0);
    (team, tap, ana)
}

/// Returns what the hook said before the edit.
fn edit_as_agent(clone: &Worktree, path: &str, old: &str, new: &str) -> String {
    let input = json!({ "file_path": clone.root.join(path), "old_string": old, "new_string": new });
    let fire = |event: &str| {
        let payload = json!({
            "hook_event_name": event, "session_id": "one", "cwd": clone.root, "tool_name": "Edit", "tool_input": input,
        });
        let mut command = clone.elbow_command(&["hook", "claude"]);
        command.env("ELBOW_HOOK_TIMEOUT", "60s").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut hook = command.spawn().unwrap();
        hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    };
    let said = fire("PreToolUse");
    clone.edit(path, old, new);
    fire("PostToolUse");
    said
}

#[test]
fn a_lock_on_an_ignored_file_still_holds() {
    let (_team, ana, bo) = pair();
    for clone in [&ana, &bo] {
        clone.write(".git/info/exclude", "local.txt\n");
        clone.write("local.txt", "1\n");
    }
    ana.json(0, &["lock", "local.txt"]);
    assert_eq!(found(&bo, &["local.txt"]), ["locked local.txt rounding"]);
}

#[test]
fn no_body_no_value_no_ignored_path_and_nothing_unsaved_is_sent() {
    let (_team, tap, ana) = tapped();
    ana.write(".gitignore", "HUSH*\n");
    ana.edit(FILE, "return 1", "return 'HUSH committed'  # HUSH comment");
    ana.commit("Visible subject");
    ana.write("HUSH.env", "HUSH=1\n");
    ana.write("HUSH/local.py", "def HUSH_ignored():\n    pass\n");
    ana.write("notes.txt", "HUSH prose\n");
    ana.write(
        "a.py",
        "from cart import tax\nKEY = 'HUSH'\n\n\n@guard('HUSH')\ndef visible_py(a='HUSH', b=f('HUSH')):\n    \
         '''HUSH'''\n    HUSH_local = tax('HUSH', rate='HUSH')\n\n\nclass C:\n    pin: str = 'HUSH'\n",
    );
    ana.write(
        "src/lib.rs",
        "pub const KEY: &str = \"HUSH\";\npub enum E { A = HUSH }\n/// HUSH\npub fn visible_rs() { g(\"HUSH\") }\n\
         macro_rules! m { () => { HUSH } }\npub struct S { #[doc = \"HUSH\"] pub a: u8 }\n",
    );
    ana.write(
        "a.ts",
        "export const key = `HUSH`;\nexport enum E { A = 'HUSH' }\nexport const f = (a = 'HUSH') => HUSH + 1;\n\
         export function visible_ts(a: 'HUSH', b = /HUSH/) { return 'HUSH' }\nexport default { a: 'HUSH' };\n\
         describe('HUSH', () => { it('HUSH', () => {}) });\n",
    );
    ana.write(
        "a.go",
        "package a\n\nconst Key = \"HUSH\"\n\nvar X, Y = \"HUSH\", 2\n\ntype T struct {\n\tA string `x:\"HUSH\"`\n}\n\n\
         func VisibleGo() { print(\"HUSH\") }\n",
    );
    let mut editor = Client::start(&ana);
    editor.open(FILE);
    editor.set_text(FILE, &format!("{CART}\n\ndef HUSH_unsaved():\n    pass\n"));
    editor.open("HUSH/local.py");
    editor.set_text("HUSH/local.py", "def HUSH_ignored():\n    return 1\n");
    eventually(|| ana.elbow(&["shared", "--publish", "unsaved"]).stdout.contains("HUSH_unsaved"));
    eventually(|| tap.seen().contains(r#""edited":{"path":"cart.py""#));
    ana.json(0, &["check", "HUSH.env", "HUSH/local.py"]);
    edit_as_agent(&ana, "HUSH/local.py", "pass", "return 2");
    edit_as_agent(&ana, "a.go", "print", "println");
    assert!(tap.seen().contains(r#""edited":{"path":"a.go","names":["VisibleGo"]"#));
    ana.json(0, &["check"]);
    ana.json(0, &["status"]);

    let seen = tap.seen();
    for visible in ["Visible subject", "visible_py", "visible_rs", "visible_ts", "VisibleGo", "notes.txt"] {
        assert!(seen.contains(visible), "{visible}");
    }
    let leaks = seen.match_indices("HUSH").map(|(at, _)| seen.get(at.saturating_sub(60)..at + 20));
    assert_eq!(leaks.collect::<Vec<_>>(), []);
    assert!(!seen.contains(&ana.git(&["rev-parse", "HEAD"])));
    assert!(!seen.contains(ana.root.to_str().unwrap()));
}

#[test]
fn at_level_nothing_no_path_is_sent_that_nobody_named_and_locks_still_hold() {
    let (team, tap, ana) = tapped();
    ana.json(0, &["join", "--publish", "nothing"]);
    ana.write("src/HUSH.py", "A = 1\n");
    ana.json(0, &["declare", "--description", "Tidy up", "--files", "src"]);
    ana.json(0, &["check", "src/HUSH.py"]);
    let mut editor = Client::start(&ana);
    editor.open("src/HUSH.py");
    editor.set_text("src/HUSH.py", "A = 2\n");
    eventually(|| ana.json(0, &["status"])["intents"][0]["state"] == "active");
    drop(editor);
    edit_as_agent(&ana, "src/HUSH.py", "1", "3");
    ana.json(0, &["check"]);

    team.member("bo").json(0, &["lock", "cart.py:total"]);
    let said = edit_as_agent(&ana, FILE, "return 1", "return 10");
    assert!(said.contains("deny") && said.contains("bo locked"), "{said}");
    let seen = tap.seen();
    assert!(seen.contains(r#""edited":{"path":"cart.py","names":[]"#));
    assert_eq!(seen.find("HUSH").map(|at| seen.get(at.saturating_sub(200)..at)), None);
}

#[test]
fn below_level_saved_the_new_name_of_a_locked_symbol_stays_home() {
    for (level, is_sent) in [("nothing", false), ("commits", false), ("saved", true)] {
        let (_team, tap, ana) = tapped();
        ana.json(0, &["join", "--publish", level]);
        ana.json(0, &["lock", "cart.py:total"]);
        ana.edit(FILE, "def total", "def new_name");
        ana.json(0, &["check"]);
        assert_eq!(tap.seen().contains(r#""to":"cart.py:new_name""#), is_sent, "{level}");
        assert_eq!(tap.seen().contains("new_name"), is_sent, "{level}");
    }
}

#[test]
fn shared_prints_what_is_sent_and_it_is_sent_only_when_it_changes() {
    let (_team, tap, ana) = tapped();
    assert_eq!(ana.json(0, &["shared"])["request"], Value::Null);
    ana.edit(FILE, "return 1", "return 10");
    let action = ana.json(0, &["shared"])["request"]["action"].to_string();
    assert!(!tap.seen().contains("publishLane"));
    publish(&ana);
    publish(&ana);
    assert_eq!(tap.seen().matches(&action).count(), 1);
}

#[test]
fn each_level_shares_one_step_more() {
    let (_team, ana, bo) = pair();
    ana.write("committed.txt", "1\n");
    ana.commit("One");
    ana.write("saved.txt", "2\n");
    let mut editor = Client::start(&ana);
    editor.open(FILE);
    editor.set_text(FILE, &CART.replace("return 1", "return 10"));
    for (level, files) in [
        ("unsaved", &[FILE, "committed.txt", "saved.txt"][..]),
        ("saved", &["committed.txt", "saved.txt"]),
        ("commits", &["committed.txt"]),
    ] {
        ana.json(0, &["join", "--publish", level]);
        eventually(|| {
            publish(&ana);
            bo.json(0, &["status"])["lanes"][1]["files"] == Value::from(files)
        });
    }
    drop(editor);
    ana.json(0, &["join", "--publish", "nothing"]);
    assert_eq!(lanes(&bo), [""; 0]);

    bo.edit(FILE, "return 2", "return 21");
    publish(&bo);
    assert_eq!(found(&ana, &[FILE]), ["in-progress cart.py:tax bo/coupons"]);
    assert_eq!(lanes(&bo), [""; 0]);
}
