//! Teammates who move files, rewrite commits and take work back.

use crate::*;

#[test]
fn conflicts_over_names_are_found_between_clones() {
    let moves = |from: &'static str, to: &'static str| move |it: &Worktree| drop(it.git(&["mv", from, to]));
    let adds = |path: &'static str| move |it: &Worktree| it.write(path, "other\n");
    type Step<'a> = &'a dyn Fn(&Worktree);
    let stories: [[Step; 2]; 4] = [
        [&moves(FILE, "x.py"), &adds("x.py")],
        [&moves(FILE, "x.py"), &moves("pkg/a.txt", "x.py")],
        [&adds("thing"), &adds("thing/x")],
        [&moves("pkg", "lib"), &adds("pkg/new.txt")],
    ];
    let team = Team::new();
    team.sandbox.main.write("pkg/a.txt", "a\n");
    team.sandbox.main.commit("Add a folder");
    let clones = [team.member("ana"), team.member("bo")];
    for (number, steps) in stories.iter().enumerate() {
        for (clone, step) in clones.iter().zip(steps) {
            clone.git(&["reset", "-q", "--hard"]);
            clone.git(&["clean", "-qfd"]);
            step(clone);
            publish(clone);
        }
        for clone in &clones {
            assert!(
                found(clone, &[]).iter().any(|it| it.starts_with("will-conflict")),
                "{number} {:?}",
                clone.root
            );
        }
    }
}

#[test]
fn a_lane_stays_as_it_was_during_a_rebase() {
    let (team, ana, bo) = pair();
    ana.edit(FILE, "return 1", "return 10");
    ana.commit("First");
    ana.edit(FILE, "return 2", "return 20");
    ana.commit("Second");
    publish(&ana);
    team.sandbox.main.edit(FILE, "return 1", "return 100");
    team.sandbox.main.commit("In the way");
    assert!(
        !ana.command("git")
            .args(["pull", "-q", "--rebase", "origin", "main"])
            .output()
            .unwrap()
            .status
            .success()
    );
    // Her own status is incomplete, since git has stopped at a conflict.
    ana.json(2, &["status"]);
    bo.edit(FILE, "return 2", "return 22");
    assert!(found(&bo, &[]).contains(&"will-conflict cart.py:tax ana/rounding".to_owned()));
}

#[test]
fn a_pushed_change_that_is_taken_back_in_the_worktree_is_gone() {
    let (_team, ana, bo) = pair();
    ana.edit(FILE, "return 1", "return 10");
    ana.commit("Ten");
    ana.git(&["push", "-q", "origin", "rounding"]);
    ana.edit(FILE, "return 10", "return 1");
    publish(&ana);
    bo.git(&["fetch", "-q"]);
    bo.edit(FILE, "return 1", "return 11");
    assert_eq!(found(&bo, &[]), [""; 0]);
}

#[test]
fn a_stack_on_a_teammate_who_amends_hears_only_of_what_she_changed_again() {
    let (_team, ana, bo) = pair();
    ana.edit(FILE, "return 1", "return 10");
    ana.commit("Ten");
    ana.git(&["push", "-q", "origin", "rounding"]);
    bo.git(&["pull", "-q", "origin", "rounding"]);
    bo.edit(FILE, "return 10", "return 11");
    ana.edit(FILE, "return 2", "return 20");
    ana.git(&["commit", "-qa", "--amend", "-m", "Amended"]);
    publish(&ana);
    assert_eq!(found(&bo, &[]), ["in-progress cart.py:tax ana/rounding"]);
    ana.git(&["push", "-qf", "origin", "rounding"]);
    publish(&ana);
    bo.git(&["fetch", "-q"]);
    assert_eq!(found(&bo, &[]), ["in-progress cart.py:tax ana/rounding"]);
}

#[test]
fn a_teammates_lock_follows_my_move_of_the_file() {
    let (_team, ana, bo) = pair();
    ana.json(0, &["lock", "cart.py:total"]);
    bo.git(&["mv", FILE, "basket.py"]);
    assert_eq!(bo.json(1, &["lock", "basket.py:total"])["error"]["code"], "LOCK_CONFLICT");
    bo.json(0, &["lock", "basket.py:tax"]);
}

#[test]
fn mute_takes_a_teammates_lane_by_its_branch() {
    let (_team, ana, bo) = pair();
    ana.edit(FILE, "return 1", "return 10");
    publish(&ana);
    bo.edit(FILE, "return 1", "return 11");
    bo.json(0, &["mute", "rounding"]);
    assert_eq!(found(&bo, &[]), [""; 0]);
}
