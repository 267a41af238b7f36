//! No warning is lost, each is heard before a stop, and the rest takes few words.

use crate::*;

const PAY: &str = "printf 'from cart import tax\\n\\n\\ndef pay():\\n    return tax(1)\\n' > pay.py";

#[test]
fn what_a_hook_had_no_time_for_comes_with_a_later_one() {
    let (_sandbox, mine, mara) = locked_shop();
    mara.edit("cart.py", "0.2", "0.3");
    mine.edit("cart.py", "0.2", "0.4");
    let agent = Session::claude(&mine, "s");
    let mut hurried = mine.elbow_command(&["hook", "claude"]);
    hurried.env("ELBOW_HOOK_TIMEOUT", "0ms");
    let read = json!({ "tool_name": "Read", "tool_input": { "file_path": "cart.py" } });
    assert_has(&run(hurried, &agent.payload("PostToolUse", read)).stdout, &["[unchecked]", "a later hook"]);
    // A hook before a tool checks nothing itself, so this can only be the result from the background.
    let mut told = String::new();
    support::eventually(|| {
        told += &context(&agent.tool("PreToolUse", "Grep", &json!({})));
        !told.is_empty()
    });
    assert_has(&told, &["warning[will-conflict] cart.py:13", "[locked] Cart.total"]);
    assert_eq!(agent.read("cart.py"), "");
}

#[test]
fn a_break_in_a_finished_file_comes_with_the_next_hook_and_names_the_agent_behind_it() {
    let (_sandbox, mine, mara) = shop();
    let (agent, other) = (Session::claude(&mine, "s"), Session::claude(&mara, "other"));
    assert_eq!(agent.run(PAY).unwrap(), "");
    other.run("sed -i s/tax/levy/ cart.py").unwrap();
    let told = agent.read("notes.txt");
    assert_has(&told, &["warning[stale-use] pay.py:1", &format!("elbow say --to {}", other.name())]);
    assert_eq!(agent.read("notes.txt"), "");
}

#[test]
fn each_of_two_agents_in_one_checkout_is_stopped_only_for_its_own_files() {
    let (_sandbox, mine, mara) = shop();
    let [first, second] = ["a", "b"].map(|id| Session::claude(&mine, id));
    mara.edit("cart.py", "0.2", "0.3");
    first.edit("cart.py", "0.2", "0.4").unwrap();
    assert_eq!(second.edit("notes.txt", "one", "two").unwrap(), "");
    assert_eq!([&first, &second].map(|agent| agent.fire("Stop", json!({})).is_null()), [false, true]);
}

#[test]
fn work_in_another_worktree_is_checked_before_a_stop_and_a_stop_with_no_time_is_not_all_clear() {
    let (sandbox, _mine, mara) = shop();
    let agent = Session::claude(&sandbox.main, "s");
    agent.edit("../mine/cart.py", "0.2", "0.4").unwrap();
    mara.edit("cart.py", "0.2", "0.3");
    assert_has(agent.fire("Stop", json!({}))["reason"].as_str().unwrap(), &["[will-conflict] cart.py"]);

    let hurried = || {
        let mut hook = sandbox.main.elbow_command(&["hook", "claude"]);
        hook.env("ELBOW_HOOK_TIMEOUT", "0ms");
        run(hook, &agent.payload("Stop", json!({}))).stdout
    };
    assert_has(&hurried(), &["\"block\"", "[unchecked]"]);
    assert_eq!(hurried(), "");
}

#[test]
fn more_warnings_than_fit_come_with_the_next_hooks() {
    let (_sandbox, mine, mara) = shop();
    for number in 0..15 {
        mara.write(&format!("{number}.txt"), "hers\n");
        mine.write(&format!("{number}.txt"), "mine\n");
    }
    let agent = Session::claude(&mine, "s");
    assert_eq!([(); 3].map(|()| agent.read("notes.txt").matches("[will-conflict]").count()), [12, 3, 0]);
}

#[test]
fn open_warnings_are_heard_once_before_a_stop_and_again_if_they_change() {
    let (_sandbox, mine, mara) = shop();
    let agent = Session::claude(&mine, "s");
    let stop = |fields| agent.fire("Stop", fields)["reason"].as_str().map(str::to_owned);
    agent.shell("elbow declare -d Pay");
    agent.run(PAY).unwrap();
    mara.edit("cart.py", "def tax", "def levy");
    assert_eq!(stop(json!({ "stop_hook_active": true })), None);
    assert_eq!(stop(json!({ "status": "aborted" })), None);
    assert_eq!(agent.sub_agent("reader").fire("SubagentStop", json!({})), Value::Null);
    assert_has(&stop(json!({})).unwrap(), &["Before you stop", "[stale-use] pay.py:1", "levy"]);
    assert_eq!(stop(json!({})), None);

    mara.write("pay.py", "PAID = True\n");
    assert_has(&agent.read("notes.txt"), &["[will-conflict] pay.py"]);
    assert_has(&stop(json!({})).unwrap(), &["[will-conflict] pay.py"]);
    assert_has(&agent.shell("elbow done"), &["Finished intent", "will-conflict", "stale-use"]);
}

#[test]
fn a_command_that_fails_is_heard_and_an_edit_that_fails_is_not_recorded() {
    let (_sandbox, mine, mara) = shop();
    let (agent, other) = (Session::claude(&mine, "s"), Session::claude(&mine, "other"));
    mara.edit("cart.py", "0.2", "0.3");
    mine.edit("cart.py", "0.2", "0.4");
    let told =
        agent.tool("PostToolUseFailure", "Bash", &json!({ "command": "sed -i s/2/4/ cart.py; false" }));
    assert_has(&context(&told), &["[will-conflict]"]);
    agent.tool(
        "PostToolUseFailure",
        "Edit",
        &json!({ "file_path": "cart.py", "old_string": "0.2", "new_string": "0.4" }),
    );
    other.run("git stash").unwrap();
}

#[test]
fn a_read_beside_three_busy_lanes_is_one_line_for_each() {
    let functions: String = (0..12).map(|n| format!("def step_{n}():\n    return {n}\n\n\n")).collect();
    let sandbox = Sandbox::new(&[("steps.py", &functions)]);
    for (name, first) in [("ana", 0), ("bo", 4), ("cy", 8)] {
        let lane = sandbox.worktree(name);
        let agent = Session::claude(&lane, name);
        agent
            .shell(&format!("elbow declare -d '{}' --files steps.py", "Make every step say why. ".repeat(6)));
        agent.shell(&format!("elbow lock steps.py:step_{first}"));
        (first..first + 4).for_each(|n| lane.edit("steps.py", &format!("return {n}\n"), "return None\n"));
    }
    let told = Session::claude(&sandbox.worktree("mine"), "s").read("steps.py");
    assert!(told.len() <= 800 && told.lines().count() == 5 && !told.contains("Agree"), "{told}");
    assert_has(&told, &["[locked] step_4 [in-progress] step_5, step_6, step_7"]);
}

#[test]
fn gemini_and_copilot_hear_again_after_a_compaction_and_only_then() {
    let (_sandbox, mine, _) = locked_shop();
    let is_told = |agent: &Session, event| {
        !agent.tool(event, "read_file", &json!({ "file_path": "cart.py" })).is_null()
    };
    let copilot = Session::of("copilot", &mine, "s");
    assert!(is_told(&copilot, "PostToolUse"));
    assert_eq!(copilot.fire("PreCompact", json!({ "trigger": "auto" })), Value::Null);
    assert!(is_told(&copilot, "PostToolUse"));

    let gemini = Session::of("gemini", &mine, "s");
    assert!(is_told(&gemini, "AfterTool"));
    let mut transcript = String::new();
    for (trigger, tokens, expected) in
        [("auto", 900, false), ("auto", 950, false), ("auto", 300, true), ("manual", 300, true)]
    {
        transcript +=
            &format!("{}\n", json!({ "type": "gemini", "tokens": { "input": tokens, "output": 1 } }));
        mine.write("../transcript", &transcript);
        gemini.fire(
            "PreCompress",
            json!({ "trigger": trigger, "transcript_path": mine.root.join("../transcript") }),
        );
        assert_eq!(is_told(&gemini, "AfterTool"), expected, "{trigger} {tokens}");
    }
}
