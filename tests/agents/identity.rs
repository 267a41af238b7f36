//! An agent is one actor however it calls, and two agents are two.

use elbow::model::ledger::{TakeLock, TakeName};

use crate::*;

#[test]
fn an_agent_is_never_blocked_by_the_lock_that_it_took_in_its_shell() {
    let (_sandbox, mine, _) = shop();
    let agent = Session::claude(&mine, "s");
    agent.shell("elbow lock cart.py:tax");
    assert_eq!(agent.edit("cart.py", "0.2", "0.3"), Ok(String::new()));
    assert_eq!(agent.sub_agent("child").edit("cart.py", "0.3", "0.4"), Ok(String::new()));
    assert!(Session::claude(&mine, "other").edit("cart.py", "0.4", "0.5").is_err());
}

#[test]
fn two_sub_agents_with_one_environment_are_two_actors() {
    let (_sandbox, mine, _) = shop();
    let [first, second] = ["a", "b"].map(|id| Session::claude(&mine, "s").sub_agent(id));
    first.shell("cd . && elbow lock 'cart.py:tax' --reason \"New \\\"rate\\\"\" 2>&1 | cat");
    assert_eq!(holders(&mine), [first.name()]);
    assert_ne!(first.name(), second.name());
    first.edit("cart.py", "0.2", "0.3").unwrap();
    assert!(second.edit("cart.py", "0.3", "0.4").is_err());
}

#[test]
fn a_sub_agent_is_known_whatever_its_shell_expands_or_skips() {
    let (_sandbox, mine, _) = shop();
    for (id, script) in [
        ("a", "# I'll lock it\nelbow lock cart.py:tax --reason a # mine"),
        ("b", "elbow lock \"$PWD/cart.py:tax\" --reason b"),
        ("c", "for it in tax; do elbow lock cart.py:${it} $NOTHING --reason c; done"),
        ("d", "elbow lock --reason d $(echo cart.py:tax)"),
        ("e", "elbow lock --reason \"e `echo now`\" cart.py:tax"),
        ("f", "elbow lock --reason f c*.py"),
        ("g", "echo cart.py:tax | xargs elbow lock --reason g"),
        ("h", "cat <<'END' >/dev/null\nIt's mine\nEND\nelbow lock cart.py:tax --reason h"),
    ] {
        let agent = Session::claude(&mine, "s").sub_agent(id);
        agent.shell(script);
        assert_eq!(holders(&mine), [agent.name()], "{script}");
        agent.shell("elbow release --all");
    }
}

#[test]
fn a_command_that_two_sub_agents_may_have_run_locks_neither_out() {
    let (_sandbox, mine, _) = shop();
    let parent = Session::claude(&mine, "s");
    let [first, second] = ["a", "b"].map(|id| parent.sub_agent(id));
    second.tool("PreToolUse", "Bash", &json!({ "command": "elbow lock $OTHER" }));
    first.shell("it=cart.py:tax; elbow lock $it");
    assert_eq!(holders(&mine), [parent.name()]);
}

#[test]
fn a_command_that_has_ended_is_not_taken_for_a_later_one() {
    let (_sandbox, mine, _) = shop();
    let parent = Session::claude(&mine, "s");
    let [first, second] = ["a", "b"].map(|id| parent.sub_agent(id));
    for event in ["PreToolUse", "PostToolUse"] {
        second.tool(event, "Bash", &json!({ "command": "elbow lock $OTHER" }));
    }
    first.shell("it=cart.py:tax; elbow lock $it");
    assert_eq!(holders(&mine), [first.name()]);
}

#[test]
fn an_agent_with_a_hidden_session_is_known_in_the_worktree_that_its_command_enters() {
    for script in ["cd ../mara && elbow lock cart.py:tax", "to=mara; cd ../$to && elbow lock cart.py:tax"] {
        let (_sandbox, mine, _) = shop();
        let agent = Session::of("gemini", &mine, "s");
        agent.shell(script);
        assert_eq!(holders(&mine), [agent.name()], "{script}");
    }
}

#[test]
fn each_of_two_agents_in_one_worktree_hears_that_the_other_just_edited_there() {
    let (_sandbox, mine, _) = shop();
    let [first, second] = ["a", "b"].map(|id| Session::claude(&mine, id));
    first.edit("cart.py", "0.2", "0.3").unwrap();
    assert_has(&second.edit("cart.py", "0.3", "0.4").unwrap(), &[&first.name(), "[in-progress] tax"]);
    let input = json!({ "file_path": "cart.py", "content": mine.read("cart.py").replace("[]", "list()") });
    second.tool("PreToolUse", "Write", &input);
    mine.edit("cart.py", "[]", "list()");
    second.tool("PostToolUse", "Write", &input);
    let told = first.read("cart.py");
    assert_has(&told, &[&second.name(), "[in-progress] Cart.clear, tax"]);
    assert_eq!(told.lines().count(), 3, "{told}");
}

#[test]
fn a_host_that_hides_its_session_from_the_shell_is_known_by_its_hook() {
    let (_sandbox, mine, _) = shop();
    let [first, second] = ["a", "b"].map(|id| Session::of("gemini", &mine, id));
    first.shell("elbow lock cart.py:tax");
    let input = json!({ "file_path": "cart.py", "old_string": "0.2", "new_string": "0.3" });
    assert_eq!(first.tool("BeforeTool", "replace", &input), Value::Null);
    assert_eq!(second.tool("BeforeTool", "replace", &input)["decision"], "deny");
}

#[test]
fn where_the_holder_may_be_the_caller_the_edit_goes_ahead_with_a_warning() {
    let (_sandbox, mine, mara) = shop();
    // No hook can know what a script does.
    mine.write("../script", "elbow lock cart.py:tax");
    Session::of("gemini", &mine, "s").shell("sh ../script");
    assert_has(
        &Session::claude(&mine, "s").edit("cart.py", "0.2", "0.3").unwrap(),
        &["warning[locked]", "may be you"],
    );
    assert!(Session::claude(&mara, "far").edit("cart.py", "0.2", "0.3").is_err());
}

#[test]
fn a_lock_taken_under_another_name_in_its_shell_does_not_block_the_agent_and_ends_with_it() {
    let (_sandbox, mine, _) = shop();
    let agent = Session::claude(&mine, "s");
    assert!(
        agent
            .command("elbow")
            .args(["lock", "cart.py:tax", "--as", "fixer"])
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(holders(&mine), ["fixer"]);
    assert_has(&agent.edit("cart.py", "0.2", "0.3").unwrap(), &["may be you"]);
    assert!(Session::claude(&mine, "other").edit("cart.py", "0.3", "0.4").is_err());
    assert!(agent.name().starts_with("claude-"));
    agent.fire("SessionEnd", json!({}));
    assert!(holders(&mine).is_empty());
}

#[test]
fn an_agent_that_another_host_started_keeps_its_own_name() {
    let (_sandbox, mine, _) = shop();
    let agent = Session::of("codex", &mine, "inner");
    agent.shell("export CLAUDE_CODE_SESSION_ID=outer; elbow lock cart.py:tax; elbow lock \"$PWD/notes.txt\"");
    assert_eq!(agent.edit("notes.txt", "one", "two"), Ok(String::new()));
    assert_eq!(agent.edit("cart.py", "0.2", "0.3"), Ok(String::new()));
}

#[test]
fn a_sub_agent_that_stops_leaves_the_locks_of_a_name_that_it_shares() {
    let (_sandbox, mine, _) = shop();
    mine.json(0, &["lock", "cart.py:tax", "--as", "fixer"]);
    let stop = Session::claude(&mine, "s").sub_agent("child").payload("SubagentStop", json!({}));
    run(mine.elbow_command(&["hook", "claude", "--as", "fixer"]), &stop);
    assert_eq!(holders(&mine), ["fixer"]);
}

#[test]
fn locks_end_with_the_sub_agent_or_the_session_but_not_with_a_turn() {
    let (_sandbox, mine, _) = shop();
    let (agent, child) = (Session::claude(&mine, "s"), Session::claude(&mine, "s").sub_agent("child"));
    agent.shell("elbow lock cart.py:tax");
    child.shell("elbow lock cart.py:Cart");
    agent.fire("Stop", json!({}));
    agent.fire("SubagentStop", json!({}));
    assert_eq!(holders(&mine).len(), 2);
    child.fire("SubagentStop", json!({}));
    assert_eq!(holders(&mine), [agent.name()]);
    agent.fire("SessionEnd", json!({}));
    assert!(holders(&mine).is_empty());
}

#[test]
#[cfg(unix)]
fn locks_end_with_an_mcp_server_that_is_terminated() {
    let (_sandbox, mine, _) = shop();
    let mut server = mcp_server(&mine, "lock", &json!({ "symbols": ["cart.py"] }));
    assert_eq!(holders(&mine).len(), 1);
    let _still_open = server.stdin.take();
    assert!(mine.command("sh").arg("-c").arg(format!("kill {}", server.id())).status().unwrap().success());
    server.wait().unwrap();
    assert!(holders(&mine).is_empty());
}

#[test]
fn a_killed_agents_lock_ends_with_its_lease_and_its_name_is_taken_up_with_its_inbox() {
    let (_sandbox, mine, mara) = shop();
    let lock = |symbol: &str| TakeLock { symbols: vec![symbol.parse().unwrap()], ..TakeLock::default() };
    let name = Session::claude(&mine, "killed").ask_in_the_past(30, lock("cart.py:tax")).me;
    Session::claude(&mine, "quiet").ask_in_the_past(25, lock("cart.py:Cart"));
    mara.json(0, &["say", "--to", &name, "For whoever goes on"]);
    let heir = Session::claude(&mine, "heir");
    heir.edit("cart.py", "0.2", "0.3").unwrap();
    assert!(heir.edit("cart.py", "sum(", "max(").is_err());
    heir.ask_in_the_past(0, TakeName { name: name.clone() });
    assert_has(&heir.read("notes.txt"), &[&format!("you are {name}"), "For whoever goes on"]);
}

#[test]
#[cfg(target_os = "linux")]
fn in_a_sandbox_with_a_read_only_git_directory_reads_work_and_a_write_says_the_fix() {
    let (_sandbox, mine, _) = locked_shop();
    let sandboxed = |command: &str| {
        let mut shell = Session::of("codex", &mine, "s").command("unshare");
        shell.args(["--map-root-user", "--mount", "sh", "-ec"]);
        shell.arg(format!("mount --bind -o ro ../main/.git ../main/.git; {command}"));
        run(shell, b"")
    };
    assert_has(&sandboxed("elbow check cart.py").stdout, &["mara locked Cart.total"]);
    let write = sandboxed("elbow lock cart.py:tax");
    assert_eq!(write.code, 2);
    assert_has(&write.stderr, &["read-only", "elbow init"]);
}
