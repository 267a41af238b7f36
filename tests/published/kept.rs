//! Work that stays published after it has left its worktree, and work that is never published.

use crate::support::Worktree;
use crate::team::{Team, join, locks};
use crate::{FILE, check, found, lanes, pair, publish};

const CONFLICT: [&str; 1] = ["will-conflict cart.py:total ana/rounding"];

/// Ana has committed and published a change that conflicts with Bo's edit.
fn conflicting() -> (Team, Worktree, Worktree) {
    let (team, ana, bo) = pair();
    ana.edit(FILE, "return 1", "return 10");
    ana.commit("Round");
    publish(&ana);
    bo.edit(FILE, "return 1", "return 11");
    (team, ana, bo)
}

fn squash(team: &Team, ana: &Worktree) {
    ana.git(&["push", "-q", "origin", "rounding"]);
    team.sandbox.main.git(&["merge", "-q", "--squash", "rounding"]);
    team.sandbox.main.commit("Land it");
    ana.git(&["fetch", "-q"]);
}

#[test]
fn a_conflict_stays_once_it_has_landed_until_i_fetch() {
    for moves_on in [false, true] {
        let (team, ana, bo) = conflicting();
        squash(&team, &ana);
        if moves_on {
            ana.git(&["switch", "-qc", "next", "origin/main"]);
            ana.git(&["branch", "-qD", "rounding"]);
            ana.write("other.txt", "other\n");
        }
        publish(&ana);
        publish(&ana);
        assert_eq!(found(&bo, &[]), CONFLICT);
        assert_eq!(check(&bo, &[])[0]["command"], "git fetch origin && git rebase origin/main");
        assert!(!lanes(&bo).contains(&"ana/rounding".to_owned()));
        bo.git(&["fetch", "-q"]);
        assert_eq!(found(&bo, &[]), ["will-conflict cart.py:total origin/main"]);
    }
}

#[test]
fn a_conflict_stays_if_the_branch_is_deleted_before_its_landing_is_pulled() {
    let (team, ana, bo) = conflicting();
    ana.git(&["push", "-q", "origin", "rounding"]);
    team.sandbox.main.git(&["merge", "-q", "--squash", "rounding"]);
    team.sandbox.main.commit("Land it");
    team.sandbox.main.git(&["branch", "-qD", "rounding"]);
    ana.git(&["switch", "-q", "main"]);
    for command in [["branch", "-qD", "rounding"], ["pull", "-q", "--prune"]] {
        ana.git(&command);
        publish(&ana);
        assert_eq!(found(&bo, &[]), CONFLICT);
    }
}

#[test]
fn a_branch_that_is_renamed_while_it_is_not_checked_out_stays_published() {
    let (_team, ana, bo) = conflicting();
    for command in [&["switch", "-q", "main"][..], &["branch", "-m", "rounding", "cents"], &["status"]] {
        ana.git(command);
        publish(&ana);
    }
    assert_eq!(found(&bo, &[]), ["will-conflict cart.py:total ana/cents"]);
}

#[test]
fn work_that_is_dropped_while_the_trunk_moves_leaves_nothing() {
    let (team, ana, bo) = conflicting();
    team.sandbox.main.edit(FILE, "return 2", "return 20");
    team.sandbox.main.commit("Someone else's");
    ana.git(&["fetch", "-q"]);
    ana.git(&["reset", "-q", "--hard", "origin/main"]);
    publish(&ana);
    assert!(lanes(&bo).is_empty());
}

#[test]
fn a_branch_stays_published_after_a_switch_until_it_is_deleted() {
    let (_team, ana, bo) = conflicting();
    for branch in [&["-c", "hotfix", "main"][..], &["rounding"], &["main"]] {
        ana.git(&[&["switch", "-q"], branch].concat());
        publish(&ana);
        publish(&ana);
        assert_eq!((found(&bo, &[]), lanes(&bo)), (vec![CONFLICT[0].into()], vec!["ana/rounding".into()]));
    }
    ana.git(&["branch", "-qD", "rounding"]);
    publish(&ana);
    assert!(lanes(&bo).is_empty());
}

#[test]
fn a_branch_outlasts_its_worktree_and_is_one_lane_in_the_next() {
    let (team, ana, bo) = conflicting();
    ana.git(&["switch", "-q", "main"]);
    publish(&ana);
    ana.git(&["worktree", "add", "-q", "../aside", "rounding"]);
    publish(&team.sandbox.folder("aside"));
    assert_eq!(lanes(&bo), ["ana/rounding"]);
    std::fs::rename(team.sandbox.root.join("aside"), team.sandbox.root.join("unmounted")).unwrap();
    publish(&ana);
    assert_eq!(lanes(&bo), ["ana/rounding"]);
    ana.git(&["worktree", "prune"]);
    publish(&ana);
    assert_eq!(found(&bo, &[]), CONFLICT);
    ana.json(0, &["join", "--publish", "nothing"]);
    assert!(lanes(&bo).is_empty());
}

#[test]
fn the_holders_check_ends_a_lock_whose_work_has_landed() {
    let (team, ana, bo) = pair();
    ana.json(0, &["lock", "cart.py:total"]);
    ana.edit(FILE, "return 1", "return 10");
    ana.commit("Round");
    assert_eq!((check(&ana, &[]).len(), locks(&bo).len()), (0, 1));
    squash(&team, &ana);
    assert_eq!((check(&ana, &[]).len(), locks(&bo).len()), (0, 0));
}

#[test]
fn with_ci_set_nothing_is_published_or_withdrawn_unless_a_level_was_chosen() {
    let (team, ana, bo) = conflicting();
    let job = team.clone_as("job");
    let in_ci =
        |clone: &Worktree| clone.elbow_command(&["check"]).env("CI", "true").output().unwrap().status.code();
    assert_eq!(join(&job, &team.token("job", "shop"), &[&team.server.url]).code, 0);
    job.edit(FILE, "return 1", "return 12");
    assert_eq!((in_ci(&job), in_ci(&ana)), (Some(1), Some(0)));
    assert_eq!(lanes(&bo), ["ana/rounding"]);
    job.json(0, &["join", "--publish", "saved"]);
    in_ci(&job);
    assert_eq!(lanes(&bo), ["ana/rounding", "job/main"]);
}

#[test]
fn a_person_has_one_name_and_a_branch_does_not_get_it_twice() {
    let (_team, ana, bo) = pair();
    ana.git(&["config", "user.name", "Ana Lima"]);
    ana.edit(FILE, "return 2", "return 20");
    ana.commit("Tax");
    ana.git(&["push", "-q", "origin", "rounding"]);
    ana.git(&["switch", "-qc", "ana/gift", "main"]);
    ana.edit(FILE, "return 1", "return 10");
    publish(&ana);
    bo.git(&["fetch", "-q"]);
    assert_eq!(lanes(&bo), ["ana/gift", "origin/rounding"]);
    assert_eq!(check(&bo, &[FILE]).iter().map(|it| &it["who"]).collect::<Vec<_>>(), ["ana", "ana"]);
    assert!(
        !bo.elbow(&["status"]).stdout.contains("Lima") && !ana.elbow(&["status"]).stdout.contains("Lima")
    );
}

#[test]
fn a_change_to_a_version_or_a_name_that_i_have_not_fetched_is_unchecked() {
    for name in [FILE, "basket.py"] {
        let (team, ana, bo) = pair();
        match name {
            FILE => team.sandbox.main.edit(FILE, "return 2", "return 20"),
            _ => drop(team.sandbox.main.git(&["mv", FILE, name])),
        }
        team.sandbox.main.commit("Move on");
        ana.git(&["pull", "-q", "origin", "main"]);
        ana.edit(name, "return 1", "return 10");
        publish(&ana);
        bo.edit(FILE, "return 1", "return 11");
        let run = bo.elbow(&["check"]);
        assert!(
            run.code == 2 && run.stdout.contains("`git fetch`") && !run.stdout.contains("cleanly"),
            "{run:?}"
        );
        bo.git(&["fetch", "-q"]);
        assert!(found(&bo, &[]).contains(&CONFLICT[0].to_owned()));
    }
}
