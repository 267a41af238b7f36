//! Agents in a clone that has joined a team.

use crate::team::{Team, eventually};
use crate::*;

/// Ana's clone, a second worktree of it, and Bo's clone, where `total` has changed.
fn office() -> (Team, Worktree, Worktree, Worktree) {
    let team = Team::new();
    let (ana, bo, aside) = (team.member("ana"), team.member("bo"), team.sandbox.folder("aside"));
    ana.git(&["worktree", "add", "-q", "../aside"]);
    bo.edit("cart.py", "return 1", "return 10");
    (team, ana, aside, bo)
}

#[track_caller]
fn hears_of_a_conflict(clone: &Worktree, lane: &str) {
    eventually(|| {
        let answer: Value = serde_json::from_str(&clone.elbow(&["check", "--json"]).stdout).unwrap();
        answer["findings"][0]["code"] == "will-conflict" && answer["findings"][0]["lane"] == lane
    });
}

#[test]
fn a_hooked_edit_is_published_from_whatever_worktree_it_is_in() {
    let (_team, ana, _, bo) = office();
    Session::claude(&ana, "s").edit("../aside/cart.py", "return 1", "return 11").unwrap();
    hears_of_a_conflict(&bo, "ana/aside");
}

#[test]
fn what_a_shell_command_has_changed_is_published() {
    let (_team, ana, aside, bo) = office();
    aside.edit("cart.py", "return 1", "return 11");
    Session::claude(&ana, "s").tool(
        "PostToolUse",
        "Bash",
        &json!({ "command": "cd ../aside && make format" }),
    );
    hears_of_a_conflict(&bo, "ana/aside");
}

#[test]
fn work_is_published_when_the_agent_stops_or_ends() {
    for event in ["Stop", "SessionEnd"] {
        let (_team, _, aside, bo) = office();
        aside.edit("cart.py", "return 1", "return 11");
        Session::claude(&aside, "s").fire(event, json!({}));
        hears_of_a_conflict(&bo, "ana/aside");
    }
}

#[test]
fn an_mcp_server_publishes_the_worktrees_that_its_agent_turns_to() {
    let (_team, ana, aside, bo) = office();
    aside.edit("cart.py", "return 1", "return 11");
    let mut server = mcp_server(&ana, "check", &json!({ "paths": [aside.root.join("cart.py")] }));
    hears_of_a_conflict(&bo, "ana/aside");
    server.wait().unwrap();
}

#[test]
fn each_outage_is_told_once_and_so_is_an_edit_inside_a_lock_that_is_known() {
    let (mut team, ana, _, bo) = office();
    let agent = Session::claude(&ana, "s");
    let before_edit = |old: &str| {
        agent.tool(
            "PreToolUse",
            "Edit",
            &json!({ "file_path": "cart.py", "old_string": old, "new_string": "0" }),
        )
    };
    team.server.kill();
    assert_has(&context(&before_edit("1")), &["[unchecked]"]);
    assert_eq!(before_edit("1"), Value::Null);

    team.restart();
    bo.json(0, &["lock", "cart.py:tax"]);
    assert!(denial(&before_edit("2")).is_some());
    team.server.kill();
    assert_has(&context(&before_edit("1")), &["[unchecked]"]);

    team.restart();
    ana.json(0, &["who"]);
    agent.read("none.txt");
    team.server.kill();
    assert_has(&context(&before_edit("2")), &["[unchecked]", "warning[locked]", "bo locked", "out of reach"]);
}

#[test]
fn a_commit_is_published_by_the_hook_that_init_installs() {
    let (_team, _, aside, bo) = office();
    aside.json(0, &["init"]);
    aside.edit("cart.py", "return 1", "return 11");
    aside.commit("Raise the total");
    hears_of_a_conflict(&bo, "ana/aside");
}

#[test]
fn another_agents_edits_are_guarded_while_the_server_is_away() {
    let (mut team, ana, _, _) = office();
    let [first, second] = ["a", "b"].map(|id| Session::claude(&ana, id));
    first.edit("cart.py", "return 1", "return 11").unwrap();
    team.server.kill();
    assert_has(&second.run("git stash").unwrap_err(), &["would stash ana/claude-"]);
    first.run("git stash").unwrap();
}
