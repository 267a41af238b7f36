//! The commit that a teammate points a submodule to.

use super::*;

fn point(clone: &Worktree, digit: &str) {
    std::fs::create_dir_all(clone.root.join("sub")).unwrap();
    clone.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        &format!("160000,{},sub", digit.repeat(clone.git(&["rev-parse", "HEAD"]).len())),
    ]);
}

#[test]
fn a_submodule_conflicts_unless_both_move_it_alike() {
    let (team, ana, bo) = pair();
    point(&team.sandbox.main, "1");
    team.sandbox.main.git(&["commit", "-qm", "Add a submodule"]);
    for clone in [&ana, &bo] {
        clone.git(&["pull", "-q", "--no-recurse-submodules", "origin", "main"]);
    }
    point(&ana, "2");
    publish(&ana);
    point(&bo, "3");
    assert_eq!(found(&bo, &[]), ["will-conflict sub ana/rounding"]);
    point(&bo, "2");
    assert_eq!(found(&bo, &[]), [""; 0]);
}
