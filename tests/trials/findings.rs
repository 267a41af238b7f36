//! A trial's failure as a finding, and how long that lasts.

use super::*;

/// The severity, place and other lane of each `fails-together` in a check of the whole lane.
#[track_caller]
fn found(lane: &Worktree, code: i32) -> Vec<String> {
    let findings = lane.json(code, &["check"])["findings"].as_array().unwrap().clone();
    let shown = |it: &Value| {
        format!("{} {}:{} {}", it["severity"], it["path"], it["line"], it["lane"]).replace('"', "")
    };
    findings.iter().filter(|it| it["code"] == "fails-together").map(shown).collect()
}

#[test]
fn each_lane_is_warned_at_the_failing_line_of_its_own_copy() {
    let project = Project::new(&["a b"]);
    let [a, b, c] = ["a", "b", "c"].map(|name| project.lane(name));
    a.edit("app.sh", "price=1\n", "");
    trial(&c, 1, &[]);
    // The merge lacks the first line, which b still has in a file that it never changed.
    assert_eq!(
        (found(&a, 1), found(&b, 1)),
        (vec!["warning app.sh:2 b".into()], vec!["warning app.sh:3 a".into()])
    );
    assert_eq!(found(&c, 0), [""; 0]);
    let shown = b.elbow(&["check"]).stdout;
    assert!(
        shown.contains("a's lane and this one fail `sh check` together") && shown.contains("cannot have a b"),
        "{shown}"
    );

    assert_eq!(b.json(1, &["check"])["findings"][0]["command"], "elbow try a");
    assert!(c.elbow(&["plan"]).stdout.contains("ready, trial passed, commit it first"));

    let status = c.json(0, &["status"]);
    let lane = |name: &str| status["lanes"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
    assert_eq!((&lane("a")["collidesWith"], &lane("a")["canLand"]), (&json!(["b"]), &json!(false)));
    assert!(!c.elbow(&["status"]).stdout.contains("can land, trial passed"), "c has not passed alone");
    trial(&c, 0, &["c"]);
    assert!(c.elbow(&["status"]).stdout.contains("can land, trial passed"));
}

#[test]
fn output_that_names_no_place_leads_to_the_first_changed_file() {
    let project = Project::new(&[]);
    let [a, b] = ["a", "b"].map(|name| project.lane(name));
    attempt(&a, 1, &["--", "! ls a b"]);
    assert_eq!((found(&a, 1), found(&b, 1)), (vec!["warning a:1 b".into()], vec!["warning b:1 a".into()]));
}

#[test]
fn a_failure_drops_to_information_when_a_lane_moves_on_and_ends_with_a_pass() {
    let project = Project::new(&["a b"]);
    let [a, b] = ["a", "b"].map(|name| project.lane(name));
    trial(&a, 1, &[]);
    b.commit("The same work");
    fs::remove_dir_all(project.main().root.join(".git/elbow/cache")).ok();
    assert_eq!(found(&a, 1), ["warning app.sh:2 b"]);

    b.git(&["mv", "b", "harmless"]);
    assert_eq!(
        (found(&a, 0), found(&b, 0)),
        (vec!["information app.sh:2 b".into()], vec!["information app.sh:2 a".into()])
    );
    assert!(a.elbow(&["check"]).stdout.contains("Since then, b changed"));
    attempt(&a, 0, &["--", "true"]);
    trial(&a, 0, &["a"]);
    assert_eq!(found(&a, 0).len(), 1, "neither another command nor one lane alone settles it");
    trial(&a, 0, &[]);
    assert_eq!((found(&a, 0), found(&b, 0)), (vec![], vec![]));
}

#[test]
fn a_failure_outlasts_the_other_lane_s_landing_and_ends_with_its_abandonment() {
    let project = Project::new(&["a b", "c d"]);
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| project.lane(name));
    trial(&a, 1, &[]);
    a.commit("Work");
    project.main().git(&["merge", "--squash", "a"]);
    project.main().commit("Land a");
    for lane in [&a, &c] {
        project.main().git(&["worktree", "remove", "--force", lane.root.to_str().unwrap()]);
    }
    project.main().git(&["branch", "-D", "a", "c"]);
    assert_eq!((found(&b, 0), found(&d, 0)), (vec!["information app.sh:2 a".into()], vec![]));
    let order = &b.json(0, &["plan"])["order"];
    assert_eq!((each(order, "lane"), each(order, "ready")), (json!(["d", "b"]), json!([true, false])));
}

#[test]
fn a_lane_that_fails_alone_gets_no_finding_and_cannot_land() {
    let project = Project::new(&["b"]);
    let [a, b] = ["a", "b"].map(|name| project.lane(name));
    trial(&a, 1, &[]);
    assert_eq!((found(&a, 0), found(&b, 0)), (vec![], vec![]));
    assert_eq!(b.json(0, &["status"])["lanes"][0]["canLand"], false);
    let step = &a.json(0, &["plan"])["order"][1];
    assert_eq!((&step["lane"], &step["ready"]), (&json!("b"), &json!(false)));
    assert_has(&step["fix"][0]["message"], "fails `sh check` once merged with main");
}

#[test]
fn a_finding_shows_the_output_around_its_place() {
    let project = Project::new(&[]);
    let [a, _] = ["a", "b"].map(|name| project.lane(name));
    attempt(&a, 1, &["--", "ls a b || exit 0; echo app.sh:2: the cause; seq 40; false"]);
    assert_has(&a.json(1, &["check"])["findings"][0]["detail"], "app.sh:2: the cause");
}
