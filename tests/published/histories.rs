//! Clones at different commits, with some work pushed and some not.

use crate::support::Worktree;
use crate::team::Team;
use crate::{FILE, found, lanes, pair, publish};

fn land(team: &Team, old: &str, new: &str) {
    team.sandbox.main.edit(FILE, old, new);
    team.sandbox.main.commit("Land");
}

/// Ana has pushed a change to `total`, and only saved one to `tax`.
fn half_pushed() -> (Team, Worktree, Worktree) {
    let (team, ana, bo) = pair();
    ana.edit(FILE, "return 1", "return 10");
    ana.commit("Round");
    ana.git(&["push", "-q", "origin", "rounding"]);
    ana.edit(FILE, "return 2", "return 20");
    publish(&ana);
    (team, ana, bo)
}

#[test]
fn whoever_has_the_others_base_compares_lines_and_the_other_symbols() {
    let (team, ana, bo) = pair();
    land(&team, "def total", "import os\n\n\ndef total");
    // Another URL, and a remote by another name.
    bo.git(&["remote", "remove", "origin"]);
    bo.git(&["remote", "add", "up", &format!("file://{}", team.sandbox.main.root.display())]);
    bo.git(&["fetch", "-q", "up"]);
    bo.git(&["merge", "-q", "up/main"]);
    bo.edit(FILE, "return 2", "return 21");
    ana.edit(FILE, "return 2", "return 20");
    ana.commit("Not pushed");
    publish(&ana);

    assert_eq!(found(&bo, &[]), ["will-conflict cart.py:tax ana/rounding"]);
    let findings = ana.json(2, &["check"])["findings"].clone();
    assert_eq!(crate::support::client::codes(findings.as_array().unwrap()), ["unchecked", "same-symbol"]);
    assert!(findings[1]["symbol"] == "cart.py:tax" && findings[1]["approximate"] == true, "{findings}");
    ana.git(&["fetch", "-q"]);
    assert!(found(&ana, &[]).contains(&"will-conflict cart.py:tax bo/coupons".to_owned()));
}

#[test]
fn without_their_base_a_change_beside_mine_is_not_called_clean() {
    let (team, ana, bo) = pair();
    land(&team, "def total", "import os\n\n\ndef total");
    bo.git(&["pull", "-q", "origin", "main"]);
    bo.edit(FILE, "return 2\n", "return 2\n\n\ndef theirs():\n    return 3\n");
    publish(&bo);
    ana.edit(FILE, "def total():\n", "def total():\n    pass\n");
    ana.json(0, &["check"]);
    ana.edit(FILE, "return 2\n", "return 2\n\n\ndef mine():\n    return 4\n");
    let run = ana.elbow(&["check"]);
    assert!(run.code == 2 && run.stdout.contains("`git fetch` brings"), "{run:?}");
    assert!(!ana.elbow(&["status"]).stdout.contains("can land"));
}

#[test]
fn a_trunk_that_moved_in_other_files_costs_no_exactness() {
    let (team, ana, bo) = pair();
    team.sandbox.main.write("other.txt", "news\n");
    team.sandbox.main.commit("Land");
    bo.git(&["pull", "-q", "origin", "main"]);
    bo.edit(FILE, "return 2", "return 21");
    publish(&bo);
    ana.edit(FILE, "return 2", "return 20");
    assert_eq!(found(&ana, &[]), ["will-conflict cart.py:tax bo/coupons"]);
}

#[test]
fn a_published_lane_and_its_pushed_branch_are_one() {
    let (_team, _ana, bo) = half_pushed();
    let both = ["in-progress cart.py:total ana/rounding", "in-progress cart.py:tax ana/rounding"];
    assert_eq!(found(&bo, &[FILE]), both);

    bo.git(&["fetch", "-q"]);
    assert_eq!(found(&bo, &[FILE]), both);
    assert_eq!(lanes(&bo), ["ana/rounding"]);
    let diff = bo.elbow(&["diff", "ana"]).stdout;
    assert!(diff.contains("+    return 10") && !diff.contains("return 20"), "{diff}");
}

#[test]
fn commits_that_we_share_are_nobodys_own_work() {
    let (_team, ana, bo) = half_pushed();
    bo.git(&["fetch", "-q"]);
    bo.git(&["switch", "-q", "rounding"]);
    bo.edit(FILE, "return 10", "return 100");
    assert_eq!(found(&bo, &[]), ["in-progress cart.py:tax ana/rounding"]);
    assert_eq!(found(&ana, &[]), ["in-progress cart.py:total bo/rounding"]);
}

#[test]
fn work_that_landed_after_it_was_published_is_forgotten() {
    let (team, ana, bo) = pair();
    ana.edit(FILE, "return 1", "return 10");
    publish(&ana);
    land(&team, "return 1", "return 10");
    land(&team, "return 10", "return 100");
    bo.git(&["pull", "-q", "origin", "main"]);
    bo.edit(FILE, "return 100", "return 1000");
    assert_eq!(found(&bo, &[]), [""; 0]);
    assert_eq!(lanes(&bo), [""; 0]);
}
