//! What a person who runs several agents can do: tasks, folder locks, messages to a lane, and attempts.

use crate::*;

fn codes(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

#[test]
fn tasks_overlap_before_any_code_and_the_agent_that_starts_takes_its_own() {
    let (sandbox, mine, mara) = shop();
    let lead = &sandbox.main;
    lead.json(0, &["declare", "--for", "mine", "-d", "New rate", "--files", "cart.py"]);
    lead.json(0, &["lock", "--for", "mine", "cart.py:tax"]);
    let later =
        lead.json(0, &["declare", "--for", "later", "-d", "Totals", "--symbol", "cart.py:Cart.total"]);
    assert_has(&later["conflicts"].to_string(), &["New rate"]);
    lead.json(0, &["lock", "--for", "later", "cart.py:Cart.total"]);
    assert!(Session::claude(&mara, "other").edit("cart.py", "0.2", "0.4").is_err());

    let agent = Session::claude(&mine, "s");
    assert_has(&agent.edit("cart.py", "0.2", "0.3").unwrap(), &["taken over", "New rate"]);
    assert!(agent.edit("cart.py", "sum(", "max(").is_err(), "a lane with no worktree keeps its lock");
    let last = Session::claude(&sandbox.worktree("later"), "last");
    assert_has(&context(&last.fire("SessionStart", json!({}))), &["Totals", "You hold `cart.py:Cart.total`"]);
    assert_eq!(holders(lead), [last.name(), agent.name()]);
}

#[test]
fn an_unfinished_task_goes_back_to_its_lane_when_its_agent_ends() {
    let (sandbox, ..) = shop();
    let lead = &sandbox.main;
    lead.json(0, &["declare", "--for", "later", "-d", "New rate", "--files", "cart.py"]);
    lead.json(0, &["lock", "--for", "later", "cart.py:tax"]);
    let lane = sandbox.worktree("later");
    lane.git(&["branch", "-m", "worktree-later"]);
    let starts = |agent: &Session| context(&agent.fire("SessionStart", json!({})));
    let [first, second, third] = ["a", "b", "c"].map(|id| Session::claude(&lane, id));

    let child = first.sub_agent("child");
    assert_has(&context(&child.fire("SubagentStart", json!({}))), &["New rate"]);
    child.fire("SubagentStop", json!({}));
    assert_has(&first.edit("cart.py", "0.2", "0.3").unwrap(), &["taken over", "New rate"]);
    first.shell("elbow lock cart.py:Cart");
    first.fire("SessionEnd", json!({}));
    assert_eq!(holders(lead), ["task@worktree-later"]);
    assert_has(&starts(&second), &["New rate", "You hold `cart.py:tax`"]);

    second.shell("elbow done");
    second.fire("SessionEnd", json!({}));
    assert!(!starts(&third).contains("taken over") && holders(lead).is_empty());
}

#[test]
fn a_person_writes_to_a_lane_as_the_observer_and_ends_a_dead_agents_intent() {
    let (sandbox, mine, _) = shop();
    let (lead, agent) = (&sandbox.main, Session::claude(&mine, "s"));
    lead.json(0, &["observe"]);
    lead.json(0, &["say", "--to", "mine", "Keep the rate"]);
    assert_has(
        &context(&agent.fire("SessionStart", json!({}))),
        &["root (the observer) to", "\"Keep the rate\""],
    );
    assert_eq!(lead.json(2, &["say", "--to", "nowhere", "Lost"])["error"]["code"], "NOT_FOUND");

    agent.shell("elbow declare -d Rate && elbow lock cart.py:tax");
    lead.json(0, &["abandon", "--intent", "1"]);
    assert!(holders(lead).is_empty());
    assert_has(&lead.elbow(&["log"]).stdout, &["abandoned", &format!("from {}", agent.name())]);
}

#[test]
fn a_folder_lock_covers_new_files_and_excuses_earlier_work() {
    let sandbox = Sandbox::new(&[("db/1.sql", "one\n"), ("db2/1.sql", "one\n")]);
    let (mine, mara) = (sandbox.worktree("mine"), sandbox.worktree("mara"));
    mine.write("db/1.sql", "earlier\n");
    assert_has(&mara.json(0, &["lock", "db/"])["alreadyChanged"].to_string(), &["db/1.sql"]);
    assert_eq!(codes(&mine.json(0, &["check"])), ["locked"]);

    let agent = Session::claude(&mine, "s");
    let write = |path| agent.tool("PreToolUse", "Write", &json!({ "file_path": path, "content": "new\n" }));
    assert_has(denial(&write("db/deep/2.sql")).unwrap(), &["locked db ", "elbow lock db --wait"]);
    assert!(denial(&write("db/1.sql")).is_some() && denial(&write("db2/2.sql")).is_none());
    mine.git(&["mv", "db2/1.sql", "db/3.sql"]);
    mine.json(1, &["check"]);
    mine.git(&["mv", "db/3.sql", "db2/1.sql"]);
    mine.write("db/2.sql", "new\n");
    mine.json(1, &["check"]);
    mine.git(&["add", "-A"]);
    assert_eq!(run(mine.elbow_command(&["git-hook", "pre-commit"]), b"").code, 1);
    mara.json(0, &["release", "db"]);
    mine.json(0, &["check"]);
}

#[test]
fn attempts_do_not_warn_each_other_and_others_hear_of_them_once() {
    let (sandbox, mine, mara) = shop();
    let third = sandbox.worktree("third");
    for (lane, rate) in [(&mine, "0.3"), (&mara, "0.4"), (&third, "0.5")] {
        lane.edit("cart.py", "0.2", rate);
    }
    let lanes = |lane: &Worktree| {
        let report = lane.json(1, &["check"]);
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["lane"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(lanes(&third).len(), 2);
    sandbox.main.json(0, &["attempt", "rate", "mine", "mara"]);
    assert_eq!(lanes(&mine), ["third"]);
    assert_eq!(lanes(&third).len(), 1);

    third.git(&["checkout", "."]);
    mara.edit("cart.py", "class Cart", "class Basket");
    mine.write("pay.py", "from cart import Cart\n");
    for attempt in [&mine, &mara] {
        attempt.json(0, &["lock", "cart.py:tax"]);
        assert!(codes(&attempt.json(0, &["check"])).is_empty());
    }
    mara.json(0, &["attempt", "--end"]);
    assert_eq!(holders(&mine).len(), 1, "the later lock has ended");
    assert_has(&mara.elbow(&["inbox"]).stdout, &["You lost your lock"]);
    assert!(codes(&mine.json(1, &["check"])).contains(&"stale-use"));
}
