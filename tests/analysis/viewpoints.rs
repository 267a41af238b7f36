//! Looking from any lane or revision, and what "all clear" and "can land" mean.

use crate::{CALL, check, landing, list, shop, warnings};

#[test]
fn a_check_looks_from_a_branch_or_a_revision_with_no_worktree() {
    let (sandbox, me, ana) = shop();
    ana.write("app.py", CALL);
    ana.edit("cart.py", "sum(x)", "max(x)");
    ana.commit("Pay");
    let commit = ana.git(&["rev-parse", "HEAD"]);
    sandbox.main.git(&["worktree", "remove", ana.root.to_str().unwrap()]);
    me.edit("cart.py", "tax(x)", "tax(x, rate)");
    me.edit("cart.py", "sum(x)", "min(x)");

    let expected = ["app.py:5 stale-use", "cart.py:6 will-conflict"];
    assert_eq!(check(&sandbox.main, 1, &["--lane", "ana"]), expected);
    assert_eq!(check(&sandbox.main, 1, &["--lane", "ana", "app.py"]), expected[..1]);
    sandbox.main.git(&["branch", "-D", "ana"]);
    assert_eq!(check(&sandbox.main, 1, &["--lane", &commit]), expected);
    assert_eq!(sandbox.main.json(2, &["check", "--lane", "nobody"])["error"]["code"], "NOT_FOUND");
}

#[test]
fn a_check_from_another_lane_renews_and_publishes_nothing() {
    let (sandbox, _me, ana) = shop();
    let locked = ana.json(0, &["lock", "cart.py:tax"])["locks"].clone();
    ana.edit("cart.py", "x * 2", "x * 3");
    check(&sandbox.main, 0, &["--lane", "ana"]);
    assert_eq!(sandbox.main.json(0, &["inspect", "cart.py:tax"])["locks"], locked);
}

#[test]
fn a_lane_that_the_trunk_breaks_or_cannot_merge_cannot_land() {
    let (sandbox, me, ana) = shop();
    sandbox.worktree("bo").write("notes.txt", "one\n");
    me.write("app.py", CALL);
    ana.write("pnpm-lock.yaml", "a: 2\n");
    assert_eq!(landing(&sandbox.main.json(0, &["status"])), ["ana", "bo", "me"]);

    sandbox.main.edit("cart.py", "tax(x)", "levy(x)");
    sandbox.main.write("pnpm-lock.yaml", "a: 3\n");
    sandbox.main.commit("Rename the tax");
    assert_eq!(landing(&sandbox.main.json(0, &["status"])), ["bo"]);
    assert_eq!(check(&ana, 0, &[]), [""; 0]);
    assert!(ana.elbow(&["status"]).stdout.contains("will-conflict in pnpm-lock.yaml"));
}

#[test]
fn muting_a_lane_hides_its_warning_and_does_not_mend_it() {
    let (_sandbox, me, ana) = shop();
    me.edit("cart.py", "x * 2", "x * 3");
    ana.edit("cart.py", "x * 2", "x * 4");
    me.json(0, &["mute", "ana"]);
    let said = me.elbow(&["check"]).stdout;
    assert_eq!(said, "All clear in 1 file, against main and 2 other lanes. Muted or dismissed: 1 warning.\n");
    let status = me.json(0, &["status"]);
    assert_eq!((landing(&status), list(&status["collisions"]).len()), (vec![], 0));
}

#[test]
fn a_broken_lock_shows_in_status_and_stops_only_the_lane_that_broke_it() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:tax"]);
    ana.write("notes.txt", "one\n");
    me.edit("cart.py", "x * 2", "x * 3");
    let status = me.json(0, &["status"]);
    assert_eq!(warnings(&status["findings"]), ["cart.py:1 locked"]);
    assert_eq!(warnings(&status["collisions"]), ["cart.py:1 locked"]);
    assert_eq!(landing(&status), ["ana"]);
    assert_eq!(landing(&ana.json(0, &["status"])), ["ana"]);
}

#[test]
fn status_puts_my_collisions_first_and_cuts_no_name() {
    let (sandbox, me, ana) = shop();
    let long = "feature/a-name-that-is-longer-than-any-column-of-the-table-would-like";
    let (far, bo) = (sandbox.worktree(long), sandbox.worktree("bo"));
    for (lane, old, new) in
        [(&me, "x * 2", "1"), (&far, "x * 2", "2"), (&ana, "sum(x)", "3"), (&bo, "sum(x)", "4")]
    {
        lane.edit("cart.py", old, new);
    }
    me.write("pnpm-lock.yaml", "a: 2\n");
    far.write("pnpm-lock.yaml", "a: 3\n");
    let all = me.elbow(&["status"]).stdout;
    let lines: Vec<_> =
        all.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        lines[..2],
        ["Your collisions".to_owned(), format!("me × {long} will-conflict cart.py:tax and 1 more")]
    );

    let one = me.elbow(&["status", long]).stdout;
    assert!(one.contains("will-conflict (note)  pnpm-lock.yaml") && !one.contains("ana"), "{one}");
    assert_eq!(me.json(2, &["status", "anna"])["error"]["hint"], "did you mean `ana`?");
}

#[test]
fn check_puts_warnings_first_and_counts_only_the_lanes_that_conflict() {
    let sandbox = crate::support::Sandbox::new(&[
        ("a.txt", "one\n"),
        ("z.txt", "one\n"),
        ("CHANGELOG.md", "a\n\nb\n\nc\n"),
    ]);
    let [me, ana, bo] = ["me", "ana", "bo"].map(|name| sandbox.worktree(name));
    for (lane, text) in [(&me, "two"), (&ana, "three")] {
        lane.write("z.txt", text);
        lane.edit("CHANGELOG.md", "a", text);
    }
    bo.edit("CHANGELOG.md", "c", "four");
    let said = me.elbow(&["check"]).stdout;
    assert!(said.starts_with("warning[will-conflict]"), "{said}");
    assert!(said.contains("note[will-conflict] CHANGELOG.md") && !said.contains("+1"), "{said}");
}

#[test]
fn help_puts_every_command_in_a_group() {
    let (_sandbox, me, _ana) = shop();
    let help = me.elbow(&["--help"]).stdout;
    assert!(help.contains("See what collides:\n  status ") && !help.contains("Other:"), "{help}");
    assert!(me.elbow(&["check", "--help"]).stdout.contains("--lane <NAME>"));
}
