//! Submodules: the commits that lanes point them to, and the repositories inside.

use super::*;

const CONFLICT: [&str; 1] = ["ana conflicts: Submodule 0..1"];

/// The worktrees `me` and `ana` of a repository with the submodule `sub`, which only `me` has checked
/// out. In it `near` follows the commit that both point to, `far` follows `near`, and `aside` neither.
fn with_submodule() -> (Sandbox, Worktree, Worktree) {
    let sandbox = Sandbox::new(&[(FILE, WORDS)]);
    let library = Sandbox::new(&[(FILE, WORDS)]);
    for (name, start) in [("near", "main"), ("far", "near"), ("aside", "main")] {
        library.main.git(&["switch", "-q", "-c", name, start]);
        library.main.commit(name);
    }
    library.main.git(&["switch", "-q", "main"]);
    let submodule = ["-c", "protocol.file.allow=always", "submodule", "-q"];
    sandbox.main.git(&[&submodule[..], &["add", library.main.root.to_str().unwrap(), "sub"]].concat());
    sandbox.main.commit("Add a submodule");
    let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    me.git(&[&submodule[..], &["update", "--init"]].concat());
    (sandbox, me, ana)
}

fn stage(sandbox: &Sandbox, worktree: &Worktree, branch: &str) {
    let commit = sandbox.folder("me/sub").git(&["rev-parse", &format!("origin/{branch}")]);
    worktree.git(&["update-index", "--cacheinfo", &format!("160000,{commit},sub")]);
}

/// Commits what both have staged, and says whether git then conflicts when `worktree` merges them.
fn git_conflicts(worktree: &Worktree, other: &Worktree) -> bool {
    for worktree in [worktree, other] {
        worktree.git(&["commit", "-q", "--allow-empty", "-m", "Move the submodule"]);
    }
    !worktree.merge("me", "ana").1.is_empty()
}

#[test]
fn moving_a_submodule_apart_conflicts() {
    let (sandbox, me, ana) = with_submodule();
    assert!(me.changed_in("me").is_empty() && me.changed_in("ana").is_empty());
    assert_eq!(me.sees("sub"), NOTHING);
    stage(&sandbox, &ana, "aside");
    assert_eq!(me.sees("sub"), ["ana changed 0..1"]);
    stage(&sandbox, &me, "near");
    assert_eq!(me.sees("sub"), CONFLICT);
    assert!(git_conflicts(&me, &ana));
    assert_eq!(me.sees("sub"), CONFLICT);
    for (worktree, args) in [(&me, &["check"][..]), (&me, &["check", "sub"]), (&ana, &["check", "sub"])] {
        let finding = &worktree.json(1, args)["findings"][0];
        assert_eq!([&finding["code"], &finding["path"]], ["will-conflict", "sub"]);
    }
    assert!(me.elbow(&["diff", "ana", "sub"]).stdout.contains("+(submodule: "));
}

#[test]
fn moving_it_to_the_same_commit_is_no_collision() {
    let (sandbox, me, ana) = with_submodule();
    stage(&sandbox, &me, "near");
    stage(&sandbox, &ana, "near");
    assert!(!git_conflicts(&ana, &me));
    assert_eq!(ana.sees("sub"), NOTHING);
}

#[test]
fn moving_it_along_one_line_conflicts_only_where_it_is_not_checked_out() {
    let (sandbox, me, ana) = with_submodule();
    stage(&sandbox, &me, "near");
    stage(&sandbox, &ana, "far");
    assert!(!git_conflicts(&me, &ana));
    assert_eq!(me.sees("sub"), ["ana changed 0..1"]);
    assert!(git_conflicts(&ana, &me));
    assert_eq!(ana.sees("sub"), ["me conflicts: Submodule 0..1"]);
}

#[test]
fn removing_it_conflicts_with_moving_it() {
    let (sandbox, me, ana) = with_submodule();
    stage(&sandbox, &me, "near");
    ana.git(&["rm", "-q", "sub"]);
    assert!(git_conflicts(&me, &ana));
    assert_eq!(me.sees("sub"), ["ana conflicts: DeletedByThem 0..1"]);
}

#[test]
fn what_happens_inside_it_belongs_to_its_own_repository() {
    let (sandbox, _me, ana) = with_submodule();
    let sub = sandbox.folder("me/sub");
    sub.git(&["switch", "-q", "near"]);
    sub.git(&["worktree", "add", "-q", "../../beside"]);
    sub.edit(FILE, "three", "3");
    assert_eq!(ana.changed_in("me"), NOTHING);
    assert_eq!(sandbox.folder("beside").sees(FILE), ["near changed 2..3"]);
}
