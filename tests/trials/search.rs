//! Who is blamed for a failure, and how many runs it takes to tell.

use super::*;

fn sixteen_lanes(project: &Project) -> Vec<Worktree> {
    let lanes: Vec<_> = ('a'..='p').map(|name| project.lane(&name.to_string())).collect();
    lanes[0].edit("app.sh", "fee=3", "fee=40");
    lanes
}

#[test]
fn lanes_that_work_cost_one_run_and_an_unchanged_trial_none() {
    let project = Project::new(&[]);
    let lanes = sixteen_lanes(&project);
    let first = trial(project.main(), 0, &[]);
    assert_eq!((&first["passed"], &first["runs"], project.runs()), (&json!(true), &json!(2), 2));
    assert_eq!(first["lanes"].as_array().unwrap().len(), 16);

    lanes[3].commit("The same work, committed");
    assert_eq!((&trial(&lanes[5], 0, &[])["runs"], project.runs()), (&json!(0), 0));
    lanes[3].write("more", "");
    assert_eq!((&trial(project.main(), 0, &[])["runs"], project.runs()), (&json!(1), 1));
    trial(project.main(), 0, &["--again"]);
    assert_eq!(project.runs(), 2);
}

#[test]
fn one_bad_pair_among_sixteen_lanes_takes_at_most_24_runs() {
    let project = Project::new(&["g o"]);
    sixteen_lanes(&project);
    let found = trial(project.main(), 1, &[]);
    let failure = json!({
        "kind": "together", "lanes": ["g", "o"], "path": "app.sh", "line": 2, "output": "app.sh:2: cannot have g o",
    });
    assert_eq!(found["failures"], json!([failure]));
    let runs = project.runs();
    assert!(runs <= 24 && found["runs"] == runs, "{runs} runs: {found}");
    assert_eq!((&trial(project.main(), 1, &[])["failures"], project.runs()), (&found["failures"], 0));
}

#[test]
fn three_lanes_and_separate_pairs_are_found_exactly() {
    for (broken, expected) in
        [(&["a c e"][..], json!([["a", "c", "e"]])), (&["a b", "d e"], json!([["a", "b"], ["d", "e"]]))]
    {
        let project = Project::new(broken);
        let _lanes = ["a", "b", "c", "d", "e"].map(|name| project.lane(name));
        assert_eq!(each(&trial(project.main(), 1, &[])["failures"], "lanes"), expected);
    }
}

#[test]
fn three_lanes_that_fail_are_found_among_several_pairs_that_do() {
    let broken = ["a d", "b e", "c f", "d e f"];
    let project = Project::new(&broken);
    let _lanes = ["a", "b", "c", "d", "e", "f"].map(|name| project.lane(name));
    let found = trial(project.main(), 1, &[]);
    let expected: Vec<_> = broken.iter().map(|it| json!(it.split(' ').collect::<Vec<_>>())).collect();
    let failing = each(&found["failures"], "lanes");
    assert!(expected.iter().all(|it| failing.as_array().unwrap().contains(it)), "{failing}");
}

#[test]
fn a_lane_that_fails_alone_is_blamed_alone() {
    let project = Project::new(&["b"]);
    let [a, _] = ["a", "b"].map(|name| project.lane(name));
    let failures = &trial(&a, 1, &[])["failures"];
    assert_eq!((each(failures, "kind"), each(failures, "lanes")), (json!(["alone"]), json!([["b"]])));
}

#[test]
fn a_failing_trunk_blames_nobody_and_is_tried_afresh() {
    let project = Project::new(&[]);
    let [a, _] = ["a", "b"].map(|name| project.lane(name));
    let needs_tool = ["--", r#"test -e "$HOME/tool""#];
    let failures = &attempt(&a, 1, &needs_tool)["failures"];
    assert_eq!((each(failures, "kind"), each(failures, "lanes")), (json!(["trunk"]), json!([[]])));
    fs::write(project.home("tool"), "").unwrap();
    attempt(&a, 0, &needs_tool);
}

#[test]
fn a_flaky_command_blames_nobody() {
    let project = Project::new(&[]);
    let [a, _] = ["a", "b"].map(|name| project.lane(name));
    let run = a.elbow(&["try", "--", r#"rm "$HOME/flake" || { touch "$HOME/flake"; exit 1; }"#]);
    assert!(run.code == 1 && run.stdout.contains("the command is flaky"), "{run:?}");
    assert!(!run.stdout.contains("together"), "{run:?}");
}

#[test]
fn a_command_that_tests_another_checkout_never_passes() {
    let project = Project::new(&[]);
    let a = project.lane("a");
    let elsewhere = ["--", r#"cd "$(cat "$HOME/installed")" && sh check"#];
    fs::write(project.home("installed"), a.root.to_str().unwrap()).unwrap();
    a.edit("app.sh", "fee=3", "fee=4");
    for _ in 0..2 {
        assert_has(
            &attempt(&a, 2, &elsewhere)["error"]["message"],
            "also passes with a syntax error in app.sh",
        );
    }
    assert!(a.read("app.sh").contains("fee=4"));
    fs::write(project.home("installed"), ".").unwrap();
    assert_eq!(attempt(&a, 0, &elsewhere)["runs"], 2);
}

#[test]
fn lanes_that_conflict_are_tried_in_groups_or_left_out() {
    let project = Project::new(&["b c"]);
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| project.lane(name));
    a.edit("app.sh", "price=1", "price=10");
    b.edit("app.sh", "price=1", "price=200");
    d.edit("app.sh", "fee=3", "fee=4");
    project.main().edit("app.sh", "fee=3", "fee=5");
    project.main().commit("Raise the fee");

    let all = trial(&c, 1, &[]);
    assert_eq!(all["groups"], json!([["c", "a"], ["c", "b"]]));
    assert_eq!(all["leftOut"], json!([{ "lane": "d", "reason": "it conflicts with main in app.sh" }]));
    assert_eq!(each(&all["failures"], "lanes"), json!([["c", "b"]]));

    let apart = c.elbow(&["try", "--", "sh check; . ./app.sh"]).stdout;
    assert!(
        apart.contains("with c, a and b in 2 groups, and never all together, leaving out 1 lane"),
        "{apart}"
    );

    let named = trial(&a, 2, &["b"]);
    assert_eq!(named["leftOut"], json!([{ "lane": "b", "reason": "it conflicts with a in app.sh" }]));
    assert_eq!(named["passed"], false);
}

#[test]
fn a_failure_is_not_taken_for_noticing_the_spoiled_files() {
    let project = Project::new(&[]);
    let a = project.lane("a");
    a.write("unused.py", "");
    attempt(&a, 1, &["--", "! ls a"]);
    fs::remove_file(a.root.join("a")).unwrap();
    assert_has(&attempt(&a, 2, &["--", "! ls a"])["error"]["message"], "also passes with a syntax error");
}

#[test]
fn a_failing_pair_is_reported_though_the_command_does_not_run_the_changed_source() {
    let project = Project::new(&[]);
    let [a, _] = ["a", "b"].map(|name| project.lane(name));
    a.write("unused.py", "");
    let found = attempt(&a, 1, &["--", "! ls a b"]);
    assert_eq!(each(&found["failures"], "lanes"), json!([["a", "b"]]));
    assert_has(&found["warnings"][0], "no pass is recorded");
    assert_eq!(each(&a.json(0, &["status"])["lanes"], "trialPassed"), json!([false, false, false]));
}

#[test]
fn any_revision_can_be_named_and_my_own_lane_can_be_left_out() {
    let project = Project::new(&["a b"]);
    let [a, b] = ["a", "b"].map(|name| project.lane(name));
    b.commit("Work");
    b.git(&["tag", "proposal"]);
    assert_eq!(each(&trial(&a, 1, &["proposal"])["failures"], "lanes"), json!([["a", "proposal"]]));
    assert_eq!(trial(&a, 0, &["--only", "b"])["lanes"], json!(["b"]));
}

#[test]
fn a_file_that_is_read_here_does_not_vouch_for_a_package_that_is_installed_from_a_worktree() {
    let check = "import helper, shop\nassert shop.PRICE == 1\n";
    let sandbox =
        Sandbox::new(&[("check.py", check), ("helper.py", ""), ("src/shop/__init__.py", "PRICE = 1\n")]);
    let (main, a) = (&sandbox.main, sandbox.worktree("a"));
    let venv = sandbox.root.join("venv");
    assert!(
        main.command("python3").args(["-m", "venv", "--without-pip"]).arg(&venv).status().unwrap().success()
    );
    let (python, folder) = (venv.join("bin/python"), "import site; print(site.getsitepackages()[0])");
    let folder = Run::from(main.command(&python).args(["-c", folder]).output().unwrap()).stdout;
    fs::write(PathBuf::from(folder.trim()).join("shop.pth"), main.root.join("src").to_str().unwrap())
        .unwrap();
    let command = ["--", python.to_str().unwrap(), "-B", "check.py"];

    a.write("helper.py", "READY = True\n");
    attempt(&a, 0, &command);
    a.write("src/shop/__init__.py", "PRICE = 2\n");
    assert_has(&attempt(&a, 2, &command)["error"]["message"], "syntax error in src/shop/__init__.py");
}

#[test]
fn a_new_file_that_nothing_reads_passes_if_the_command_reads_its_folder() {
    let project = Project::new(&[]);
    let a = project.lane("a");
    a.write("unused.sh", "");
    assert_eq!(trial(&a, 0, &[])["runs"], 2);
}

#[test]
fn a_stacked_lane_is_not_blamed_for_its_parent_s_work() {
    let project = Project::new(&["parent other"]);
    let [child, parent, _] = ["child", "parent", "other"].map(|name| project.lane(name));
    parent.commit("Work");
    child.git(&["merge", "-q", "parent"]);
    child.commit("More");
    assert_eq!(each(&trial(&child, 1, &[])["failures"], "lanes"), json!([["other", "parent"]]));
}
