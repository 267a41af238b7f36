//! The landing plan, held against real git.

use super::*;

/// Commits with a date that says who was first.
fn commit_at(lane: &Worktree, minute: usize) {
    lane.git(&["add", "-A"]);
    lane.git(&["commit", "-qm", "Work", "--date", &format!("2024-01-01T10:{minute:02}:00Z")]);
}

/// Each step as `lane ready`, or as `lane after a,b fix code`.
fn steps(from: &Worktree) -> Vec<String> {
    let step = |it: &Value| {
        let ready = if it["ready"] == true { " ready" } else { "" };
        let text = format!("{}{ready} after {} fix {}", it["lane"], it["after"], each(&it["fix"], "code"));
        text.replace(" after []", "").replace(" fix []", "").replace(['"', '[', ']'], "")
    };
    from.json(0, &["plan"])["order"].as_array().unwrap().iter().map(step).collect()
}

#[test]
fn the_most_lanes_are_ready_and_ties_go_to_whoever_was_first() {
    let sandbox = Sandbox::new(&[("x", "0\n"), ("y", "0\n"), ("z", "0\n"), ("CHANGELOG.md", "0\n")]);
    sandbox.worktree("idle");
    let work: [(&str, &[&str]); 6] = [
        ("wide", &["x", "y"]),
        ("left", &["x"]),
        ("right", &["y"]),
        ("behind", &["z"]),
        ("news-2", &["CHANGELOG.md"]),
        ("news-1", &["CHANGELOG.md"]),
    ];
    for (minute, (name, files)) in work.into_iter().enumerate() {
        let lane = sandbox.worktree(name);
        files.iter().for_each(|file| lane.write(file, name));
        commit_at(&lane, minute);
    }
    sandbox.main.write("z", "main\n");
    sandbox.main.commit("Move on");
    let expected = [
        "left ready",
        "right ready",
        "news-2 ready",
        "wide after left,right fix will-conflict,will-conflict",
        "behind fix will-conflict",
        "news-1 after news-2 fix will-conflict",
    ];
    assert_eq!(steps(&sandbox.main), expected);
    assert_eq!(steps(&sandbox.folder("wide")), expected);
    let (plan, status) = (sandbox.main.json(0, &["plan"]), sandbox.main.json(0, &["status"]));
    assert_eq!(each(&status["plan"]["order"], "summary"), each(&plan["order"], "summary"));
    for command in ["plan", "status"] {
        let shown = sandbox.main.elbow(&[command]).stdout;
        assert!(shown.contains("after left and right: fix will-conflict in x and 1 more place"), "{shown}");
    }
}

#[test]
fn parents_and_providers_go_first_and_hold_back_what_builds_on_them() {
    let sandbox = Sandbox::new(&[("x", "0\n")]);
    let [user, child, parent, provider] =
        ["user", "child", "parent", "provider"].map(|it| sandbox.worktree(it));
    parent.write("base", "1\n");
    commit_at(&parent, 5);
    child.git(&["reset", "-q", "--hard", "parent"]);
    for (minute, lane, file) in [(1, &user, "u"), (2, &child, "c"), (6, &parent, "p"), (7, &provider, "v")] {
        lane.write(file, "1\n");
        commit_at(lane, minute);
    }
    provider.json(0, &["contract", "add", "table:fees", "--side", "provides", "--op", "add"]);
    user.json(0, &["contract", "add", "table:fees", "--side", "relies"]);
    assert_eq!(
        steps(&user),
        ["provider ready", "user ready after provider", "parent ready", "child ready after parent"]
    );

    parent.write("x", "parent\n");
    sandbox.main.write("x", "main\n");
    sandbox.main.commit("Move on");
    assert_eq!(steps(&user)[2..], ["parent fix will-conflict", "child after parent"]);
}

#[test]
fn lanes_that_fail_together_are_never_all_ready() {
    let project = Project::new(&["a b c"]);
    for (minute, name) in ["a", "b", "c", "d"].into_iter().enumerate() {
        commit_at(&project.lane(name), minute);
    }
    assert!(project.main().elbow(&["plan"]).stdout.contains("elbow try --steps a b c d"));
    trial(project.main(), 1, &[]);
    assert_eq!(steps(project.main()), ["a ready", "b ready", "d ready", "c after a,b fix fails-together"]);
    let order = &project.main().json(0, &["plan"])["order"];
    assert_eq!(each(order, "trial"), json!(["together", "together", "passed", null]));
}

#[test]
fn a_trial_in_steps_finds_a_lane_that_needs_a_later_one() {
    let project = Project::new(&[]);
    for (minute, name) in ["a", "b"].into_iter().enumerate() {
        commit_at(&project.lane(name), minute);
    }
    let (main, check) = (project.main(), "test ! -e a || test -e b");
    attempt(main, 0, &["--save", "--", check]);
    assert_eq!(each(&attempt(main, 1, &["--steps", "a", "b"])["failures"], "lanes"), json!([["a"]]));
    attempt(main, 0, &[]);
    assert_eq!(steps(main), ["b ready", "a fix fails-together"]);

    main.git(&["merge", "-q", "b"]);
    attempt(main, 0, &[]);
    assert_eq!(steps(main), ["a ready"]);
}

#[test]
fn steps_that_passed_stay_so_while_the_lanes_land_as_tried() {
    let project = Project::new(&[]);
    for (minute, name) in ["a", "b", "c"].into_iter().enumerate() {
        commit_at(&project.lane(name), minute);
    }
    let main = project.main();
    let trials = || each(&main.json(0, &["plan"])["order"], "trial");
    assert_eq!(trial(&project.sandbox.folder("b"), 0, &["--steps", "a", "b", "c"])["runs"], 3);
    main.git(&["merge", "-q", "--squash", "a"]);
    main.commit("Land a");
    assert_eq!(trials(), json!(["passed", "passed"]));
    main.git(&["merge", "-q", "--no-edit", "b"]);
    assert_eq!(trials(), json!(["passed"]));
    main.write("other", "");
    main.commit("Something else");
    assert_eq!(trials(), json!([null]));
}

#[test]
fn another_command_s_pass_does_not_hide_a_failure() {
    let project = Project::new(&["a"]);
    let a = project.lane("a");
    trial(&a, 1, &[]);
    a.write("more", "");
    attempt(&a, 0, &["--", "true"]);
    let step = &a.json(0, &["plan"])["order"][0];
    assert_eq!((&step["trial"], &step["trialCommand"]), (&json!("outdated"), &json!("sh check")));
}

#[test]
fn a_lane_is_not_ready_on_a_rewritten_parent_that_git_cannot_merge_with_it_nor_in_a_rebase() {
    let sandbox = Sandbox::new(&[("x", "0\n")]);
    let [parent, child] = ["parent", "child"].map(|name| sandbox.worktree(name));
    parent.write("x", "1\n");
    commit_at(&parent, 1);
    child.git(&["merge", "-q", "parent"]);
    child.write("y", "1\n");
    commit_at(&child, 2);
    parent.git(&["commit", "-q", "--amend", "-m", "Better words"]);
    assert_eq!(steps(&sandbox.main), ["parent ready", "child ready after parent"]);

    parent.write("x", "2\n");
    parent.git(&["commit", "-qa", "--amend", "--no-edit"]);
    let summary = || sandbox.main.json(0, &["plan"])["order"][1]["summary"].clone();
    assert_eq!(steps(&sandbox.main), ["parent ready", "child after parent"]);
    assert_has(&summary(), "after parent: rebase it");
    child.command("git").args(["rebase", "parent"]).output().unwrap();
    assert_has(&summary(), "finish its rebase");
    child.git(&["rebase", "--skip"]);
    assert_eq!(steps(&sandbox.main), ["parent ready", "child ready after parent"]);
}

#[test]
fn the_plan_says_when_the_trunk_is_to_be_pushed_and_gives_the_rebase() {
    let sandbox = Sandbox::new(&[("x", "0\n")]);
    let clone = sandbox.folder("clone");
    sandbox.main.git(&["clone", "-q", ".", clone.root.to_str().unwrap()]);
    clone.set_user("me");
    for (minute, (name, file)) in [("a", "y"), ("b", "x")].into_iter().enumerate() {
        clone.git(&["switch", "-qc", name, "main"]);
        clone.write(file, name);
        commit_at(&clone, minute);
    }
    sandbox.main.write("x", "main\n");
    sandbox.main.commit("Move on");
    clone.git(&["switch", "-q", "main"]);
    clone.git(&["pull", "-q"]);
    clone.git(&["merge", "-q", "--no-edit", "a"]);
    let shown = clone.elbow(&["plan"]).stdout;
    assert!(shown.contains("push it, to land a") && shown.contains("Run: git rebase origin/main"), "{shown}");
}

#[test]
fn on_random_lanes_as_many_are_ready_as_git_can_merge_and_git_merges_them_in_that_order() {
    for (seed, count) in [(1, 6), (2, 9), (3, 12)] {
        let mut random = fastrand::Rng::with_seed(seed);
        let base: Vec<_> = (0..24).map(|line| format!("line {line}\n")).collect();
        let sandbox = Sandbox::new(&[("0.txt", &base.concat()), ("1.txt", &base.concat())]);
        let main = &sandbox.main;
        for lane in 0..count {
            main.git(&["switch", "-qc", &format!("l{lane}"), "main"]);
            for _ in 0..random.usize(1..=3) {
                let file = format!("{}.txt", random.usize(..2));
                let mut lines: Vec<_> = main.read(&file).split_inclusive('\n').map(str::to_owned).collect();
                lines[random.usize(..24)] = format!("by {lane}\n");
                main.write(&file, lines.concat());
            }
            commit_at(main, lane);
        }
        main.git(&["switch", "-q", "main"]);
        let conflicts = |&(a, b): &(usize, usize)| {
            let merge = main.command("git").args(["merge-tree", &format!("l{a}"), &format!("l{b}")]).output();
            !merge.unwrap().status.success()
        };
        let pairs: Vec<_> = (0..count).flat_map(|b| (0..b).map(move |a| (a, b))).filter(conflicts).collect();
        let is_free = |set: &u32| pairs.iter().all(|(a, b)| set >> a & set >> b & 1 == 0);
        let largest = (0..1 << count).filter(is_free).map(u32::count_ones).max().unwrap() as usize;

        let steps = steps(main);
        let ready: Vec<_> = steps.iter().filter_map(|it| it.strip_suffix(" ready")).collect();
        assert!(ready.len() == largest && largest < count, "seed {seed}: {largest} can land, {steps:?}");
        ready.iter().for_each(|lane| drop(main.git(&["merge", "-q", "--no-edit", lane])));
    }
}

#[test]
fn a_plan_and_a_trial_take_one_attempt_at_a_task() {
    let project = Project::new(&["a b"]);
    for (minute, name) in ["a", "b", "c"].into_iter().enumerate() {
        commit_at(&project.lane(name), minute);
    }
    project.main().json(0, &["attempt", "fees", "a", "b"]);
    let left_out = json!([{ "lane": "b", "reason": "another attempt at fees" }]);
    assert_eq!(steps(project.main()), ["a ready", "c ready"]);
    assert_eq!(project.main().json(0, &["plan"])["leftOut"], left_out);
    assert_eq!(trial(project.main(), 0, &[])["leftOut"], left_out);
}

#[test]
fn a_branch_that_has_long_been_still_is_neither_planned_nor_tried_unnamed() {
    let project = Project::new(&["old"]);
    project.lane("new");
    let main = project.main();
    main.git(&["switch", "-qc", "old"]);
    main.write("old", "");
    main.git(&["add", "-A"]);
    let mut commit = main.command("git");
    assert!(
        commit
            .args(["commit", "-qm", "Old"])
            .env("GIT_COMMITTER_DATE", "2020-01-01T10:00:00Z")
            .status()
            .unwrap()
            .success()
    );
    main.git(&["switch", "-q", "main"]);
    assert_eq!((steps(main), &trial(main, 0, &[])["lanes"]), (vec!["new ready".to_owned()], &json!(["new"])));
    trial(main, 1, &["old"]);
}

#[test]
fn a_lane_that_has_copied_another_and_gone_on_is_not_ready_beside_it() {
    let sandbox = Sandbox::new(&[("x", "0\n")]);
    let [a, b] = ["a", "b"].map(|name| sandbox.worktree(name));
    for (minute, lane, text) in [(1, &a, "1\n"), (2, &b, "1\n"), (3, &b, "2\n")] {
        lane.write("x", text);
        commit_at(lane, minute);
    }
    assert!(!a.command("git").args(["merge-tree", "a", "b"]).output().unwrap().status.success());
    assert_eq!(each(&a.json(0, &["plan"])["order"], "ready"), json!([true, false]));
}

#[test]
fn the_trunk_of_the_project_that_was_forked_is_not_to_land() {
    let sandbox = Sandbox::new(&[("x", "0\n")]);
    let [fork, clone] = ["fork", "clone"].map(|name| sandbox.folder(name));
    for (from, to) in [(&sandbox.main, &fork), (&fork, &clone)] {
        from.git(&["clone", "-q", ".", to.root.to_str().unwrap()]);
        to.set_user("me");
    }
    sandbox.main.write("x", "1\n");
    sandbox.main.git(&["add", "-A"]);
    let mut commit = sandbox.main.command("git");
    let an_hour_ago = format!("{} +0000", jiff::Timestamp::now().as_second() - 3_600);
    assert!(
        commit
            .args(["commit", "-qm", "Up"])
            .env("GIT_COMMITTER_DATE", an_hour_ago)
            .status()
            .unwrap()
            .success()
    );
    fork.commit("Ours");
    clone.git(&["remote", "add", "upstream", sandbox.main.root.to_str().unwrap()]);
    clone.git(&["fetch", "-q", "--all"]);
    assert!(!steps(&clone).iter().any(|it| it.contains("/main")), "{:?}", steps(&clone));
}
