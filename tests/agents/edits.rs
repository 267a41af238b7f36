//! Which edits a hook stops.

use std::fs::File;

use crate::*;

#[test]
fn an_edit_inside_a_lock_is_denied_with_who_why_and_what_to_do() {
    let (_sandbox, mine, _) = locked_shop();
    let denial = Session::claude(&mine, "s").edit("cart.py", "sum(self.items)", "0").unwrap_err();
    assert_has(
        &denial,
        &["cart.py:Cart.total", "mara", "\"Fix rounding\"", "elbow lock cart.py:Cart.total --wait"],
    );
}

#[test]
fn edits_beside_a_lock_go_ahead() {
    let (_sandbox, mine, _) = locked_shop();
    let agent = Session::claude(&mine, "s");
    agent.edit("cart.py", "self.items = []", "self.items.clear()").unwrap();
    agent.edit("cart.py", "import math\n", "import math\nimport os\n").unwrap();
    // The locked lines are only the anchor here.
    let anchor = "return sum(self.items)\n";
    agent.edit("cart.py", anchor, &format!("{anchor}\n    def count(self):\n        return 1\n")).unwrap();
}

#[test]
fn decorating_extending_renaming_or_removing_a_locked_symbol_is_denied() {
    let (_sandbox, mine, _) = locked_shop();
    for (old, new) in [
        ("    def total", "    @property\n    def total"),
        ("sum(self.items)\n", "sum(self.items)\n        pass\n"),
        ("\n    def clear", "\n        pass\n\n    def clear"),
        ("self.items = []\n", "self.items = []\n\n    def total(self):\n        pass\n"),
        ("def total", "def sum"),
        ("class Cart", "class Basket"),
        ("    def total(self):\n        return sum(self.items)\n\n", ""),
    ] {
        assert!(Session::claude(&mine, "s").edit("cart.py", old, new).is_err(), "{new:?}");
    }
}

#[test]
fn a_whole_file_is_judged_by_what_it_changes() {
    let (_sandbox, mine, _) = locked_shop();
    let write = |content: String| {
        let input = json!({ "file_path": "cart.py", "content": content });
        denial(&Session::claude(&mine, "s").tool("PreToolUse", "Write", &input)).is_some()
    };
    assert!(!write(CART.replace("0.2", "0.25")));
    assert!(!write(CART.replace("0.2", "0.25").replace('\n', "\r\n")));
    assert!(write(CART.replace("sum(", "max(")));
    assert!(write(String::new()));
}

#[test]
fn a_file_as_windows_saves_it_is_guarded_like_the_clean_one() {
    let (_sandbox, mine, _) = locked_shop();
    let saved = format!("\u{feff}{}", CART.replace('\n', "\r\n"));
    mine.write("cart.py", [saved.as_bytes(), b"# caf\xe9"].concat());
    let denied = |old: &str| {
        let input =
            json!({ "file_path": "cart.py", "old_string": old, "new_string": "def f(self):\n        pass" });
        denial(&Session::claude(&mine, "s").tool("PreToolUse", "Edit", &input)).is_some()
    };
    assert!(denied("def total(self):\n        return sum(self.items)"));
    assert!(denied("def total(self):\r\n        return sum(self.items)"));
    assert!(!denied("def clear(self):\n        self.items = []"));
}

#[test]
fn locks_on_whole_files_and_unwritten_names_hold_too() {
    let (_sandbox, mine, mara) = shop();
    mara.json(0, &["lock", "notes.txt"]);
    mara.json(0, &["lock", "--new", "cart.py:discount", "later/new.py"]);
    let agent = Session::claude(&mine, "s");
    assert!(agent.edit("notes.txt", "one", "two").is_err());
    assert!(agent.edit("cart.py", "def tax", "def discount():\n    pass\n\n\ndef tax").is_err());
    let create = json!({ "file_path": "later/new.py", "content": "x = 1\n" });
    assert!(denial(&agent.tool("PreToolUse", "Write", &create)).is_some());
    assert!(
        denial(&agent.tool("PreToolUse", "NotebookEdit", &json!({ "notebook_path": "notes.txt" }))).is_some()
    );
}

#[test]
fn an_agent_that_strayed_into_a_lock_may_undo_that() {
    let (_sandbox, mine, _) = locked_shop();
    mine.edit("cart.py", "sum(", "max(");
    let agent = Session::claude(&mine, "s");
    assert!(agent.edit("cart.py", "max(", "min(").is_err());
    agent.edit("cart.py", "max(", "sum(").unwrap();
}

#[test]
fn the_holders_work_in_a_shared_worktree_cannot_be_written_over() {
    let (_sandbox, _, mara) = locked_shop();
    mara.edit("cart.py", "sum(", "max(");
    assert!(Session::claude(&mara, "s").edit("cart.py", "max(", "sum(").is_err());
}

#[test]
fn the_files_path_decides_the_lane() {
    let (sandbox, _, mara) = shop();
    mara.edit("cart.py", "0.2", "0.3");
    let told = Session::claude(&sandbox.main, "s").edit("../mine/cart.py", "0.2", "0.4").unwrap();
    assert_has(&told, &["warning[will-conflict] cart.py:13", "mara"]);
    assert_eq!(sandbox.main.read("cart.py"), CART);
}

#[test]
fn an_edit_by_a_shell_command_is_still_seen() {
    let (_sandbox, mine, mara) = shop();
    mara.edit("cart.py", "0.2", "0.3");
    let (agent, script) = (Session::claude(&mine, "s"), "cd . && sed -i.bak 's/0.2/0.4/' cart.py 2>&1");
    agent.shell(script);
    assert_has(
        &context(&agent.tool("PostToolUse", "Bash", &json!({ "command": script }))),
        &["will-conflict"],
    );
    assert_eq!(mara.json(1, &["check"])["findings"][0]["code"], "will-conflict");
}

#[test]
fn bad_input_lets_the_edit_through_in_silence() {
    let (sandbox, mine, _) = locked_shop();
    let agent = Session::claude(&mine, "s");
    let deep = "[".repeat(100_000);
    for payload in ["", "{", "[]", "null", "{\"hook_event_name\":7}", "\u{0}\u{1}", &deep] {
        let run = run(mine.elbow_command(&["hook", "claude"]), payload.as_bytes());
        assert_eq!((run.code, run.stdout.as_str()), (0, ""));
    }
    let edit = |path: &str, old: &str| json!({ "file_path": path, "old_string": old, "new_string": "x" });
    let outside = sandbox.root.join("home/cart.py");
    for (tool, input) in [
        ("Teleport", edit("cart.py", "sum(")),
        ("Edit", edit(outside.to_str().unwrap(), "sum(")),
        ("Edit", json!(3)),
    ] {
        assert_eq!(agent.tool("PreToolUse", tool, &input), Value::Null, "{tool} {input}");
    }
}

#[test]
fn a_usage_error_exits_0() {
    let (_sandbox, mine, _) = shop();
    for arguments in [
        &["hook"][..],
        &["hook", "emacs"],
        &["hook", "claude", "--what"],
        &["hook", "--json"],
        &["--json", "hook"],
        &["--as", "fixer", "hook", "claude", "--what"],
    ] {
        let run = run(mine.elbow_command(arguments), b"{}");
        assert_eq!((run.code, run.stdout.as_str()), (0, ""), "{arguments:?}");
        assert_has(&run.stderr, &["error"]);
    }
}

#[test]
fn a_timeout_that_cannot_be_read_leaves_the_hook_on() {
    let (_sandbox, mine, _) = locked_shop();
    let edit = json!({ "tool_name": "Write", "tool_input": { "file_path": "cart.py", "content": "" } });
    for timeout in ["1000", ""] {
        let mut command = mine.elbow_command(&["hook", "claude"]);
        command.env("ELBOW_HOOK_TIMEOUT", timeout);
        let run = run(command, &Session::claude(&mine, "s").payload("PreToolUse", edit.clone()));
        // A busy machine may not finish in the usual time.
        assert!(run.stdout.contains("[locked]") || run.stdout.contains("2000 ms"), "{run:?}");
        assert_eq!(run.stderr.contains("with its unit"), !timeout.is_empty(), "{run:?}");
    }
}

#[test]
fn a_corrupt_ledger_lets_the_edit_through_as_unchecked() {
    let (sandbox, mine, _) = locked_shop();
    for file in ["ledger.db", "ledger.db-wal"] {
        sandbox.main.write(&format!(".git/elbow/{file}"), "not a database ".repeat(1_000));
    }
    assert_has(
        &Session::claude(&mine, "s").edit("cart.py", "sum(", "max(").unwrap(),
        &["[unchecked]", "corrupt"],
    );
    assert_eq!(Session::claude(&mine, "s").edit("cart.py", "max(", "min("), Ok(String::new()), "told once");
}

#[test]
fn a_hook_that_is_held_up_defers_with_unchecked_and_locks_still_deny() {
    let (sandbox, mine, _) = locked_shop();
    let turn = File::open(sandbox.main.root.join(".git/elbow/ledger.db-lock")).unwrap();
    turn.lock().unwrap();
    let agent = Session::claude(&mine, "s");
    assert!(agent.edit("cart.py", "sum(", "max(").is_err());

    let input = json!({ "file_path": "cart.py", "old_string": "0.1", "new_string": "0.2" });
    let mut command = mine.elbow_command(&["hook", "claude"]);
    command.env("ELBOW_HOOK_TIMEOUT", "300ms");
    let run =
        run(command, &agent.payload("PostToolUse", json!({ "tool_name": "Edit", "tool_input": input })));
    assert_eq!(run.code, 0);
    assert_has(&run.stdout, &["warning[unchecked]", "300 ms", "a later hook"]);
}
