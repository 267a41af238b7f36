//! Repositories and worktrees in unusual states.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::*;

/// Each trouble as `lane: message`, marked with `!` if it leaves my check incomplete.
fn gaps(worktree: &Worktree) -> Vec<String> {
    let line = |problem: &elbow::model::Gap| {
        format!("{}{}: {}", if problem.incomplete { "!" } else { "" }, problem.lane, problem.message)
    };
    worktree.snapshot().gaps.iter().map(line).collect()
}

#[test]
fn a_lane_in_mid_rebase_is_its_branch() {
    let (sandbox, me, ana) = pair();
    ana.change("three", "3");
    ana.change("ten", "10");
    sandbox.main.change("three", "III");
    me.git(&["merge", "-q", "main"]);
    assert!(!ana.try_git(&["rebase", "main"]));
    assert_eq!(me.sees(FILE), ["ana changed 2..3, 9..10"]);
    assert_eq!(ana.sees(FILE), NOTHING);
    assert_eq!(ana.location().lane_name(), "ana");
    assert!(gaps(&me)[0].starts_with("ana: it is in the middle of a rebase"));
}

#[test]
fn a_lane_in_mid_merge_does_not_own_what_it_is_taking_in() {
    let (sandbox, me, ana) = pair();
    ana.change("three", "3");
    sandbox.main.write("other", "other\n");
    sandbox.main.change("ten", "10");
    me.git(&["merge", "-q", "main"]);
    ana.git(&["merge", "-q", "--no-commit", "main"]);
    me.edit(FILE, "10", "zehn");
    assert_eq!(me.sees(FILE), ["ana changed 2..3"]);
    assert_eq!(me.changed_in("ana"), [FILE]);
}

#[test]
fn a_bisection_or_an_old_detached_commit_is_not_work() {
    let (sandbox, me, ana) = pair();
    ["one", "two", "three", "four"].iter().for_each(|word| sandbox.main.change(word, "x"));
    me.git(&["merge", "-q", "main"]);
    sandbox.main.git(&["bisect", "start", "main", "ana"]);
    ana.git(&["switch", "-q", "--detach", "main~2"]);
    assert_eq!(me.sees(FILE), NOTHING);
    assert_eq!(me.lanes(), ["me", "main", "ana", "main"]);
    ana.change("ten", "10");
    assert_eq!(me.sees(FILE), ["ana changed 9..10"]);
}

#[test]
fn unborn_and_unrelated_lanes_are_named_and_not_compared() {
    let (_sandbox, me, ana) = pair();
    ana.git(&["checkout", "-q", "--orphan", "pages"]);
    ana.edit(FILE, "one", "1");
    assert_eq!(me.sees(FILE), NOTHING);
    assert!(gaps(&me)[0].starts_with("pages: it has no commit yet"));
    ana.commit("Start afresh");
    assert_eq!((me.sees(FILE), ana.sees(FILE)), (vec![], vec![]));
    assert!(gaps(&me)[0].starts_with("pages: it shares no"));
}

#[test]
fn a_repository_without_commits_works() {
    let sandbox = Sandbox::new(&[]);
    sandbox.main.git(&["init", "-q", "../new"]);
    let new = sandbox.folder("new");
    new.write(FILE, WORDS);
    assert_eq!(new.changed_in(&new.location().lane_name()), [FILE]);
    assert_eq!((new.sees(FILE), gaps(&new)), (vec![], vec![]));
}

#[test]
fn a_worktree_whose_folder_is_gone_leaves_its_branch() {
    let (_sandbox, me, ana) = pair();
    ana.change("three", "3");
    fs::remove_dir_all(&ana.root).unwrap();
    assert_eq!(me.sees(FILE), ["ana changed 2..3"]);
    assert!(gaps(&me)[0].starts_with("ana: its folder"));
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_deleted() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let sandbox = Sandbox::new(&[("in/a", WORDS), ("out/a", WORDS)]);
        let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
        ana.git(&["sparse-checkout", "set", index, "in"]);
        ana.edit("in/a", "one", "1");
        me.edit("out/a", "one", "1");
        assert_eq!(me.sees("out/a"), NOTHING);
        assert_eq!(me.changed_in("ana"), ["in/a"]);
        assert_eq!(ana.repository().staged().unwrap(), []);
    }
}

pub fn clone_with(sandbox: &Sandbox, options: &[&str]) -> Worktree {
    sandbox.main.git(&["config", "uploadpack.allowFilter", "true"]);
    sandbox.main.git(&[&["clone", "-q", "--no-local"], options, &[".", "../clone"]].concat());
    sandbox.folder("clone")
}

#[test]
fn a_shallow_clone_compares_what_it_can_and_names_the_rest() {
    let (sandbox, me, ana) = pair();
    ana.change("three", "3");
    sandbox.main.change("one", "1");
    me.git(&["merge", "-q", "main"]);
    me.change("ten", "10");
    let clone = clone_with(&sandbox, &["--depth=1", "--no-single-branch"]);
    assert_eq!(clone.sees(FILE), ["origin/me changed 9..10"]);
    assert!(
        gaps(&clone)[0]
            .starts_with("!origin/ana: its history does not meet origin/main in this shallow clone")
    );
    clone.git(&["fetch", "-q", "--unshallow"]);
    assert_eq!((clone.sees(FILE).len(), gaps(&clone)), (2, vec![]));
}

#[test]
fn a_partial_clone_says_which_file_it_could_not_compare() {
    let (sandbox, _me, ana) = pair();
    ana.change("three", "3");
    let clone = clone_with(&sandbox, &["--filter=blob:none"]);
    let problem = &clone.view(FILE).gaps[0];
    assert!(
        problem.incomplete && problem.lane == "origin/ana" && problem.message.contains("not in this clone")
    );
    assert_eq!(clone.changed_in("origin/ana"), [FILE]);
}

#[test]
fn the_worktrees_of_a_bare_repository_are_lanes() {
    let sandbox = Sandbox::new(&[(FILE, WORDS)]);
    sandbox.main.git(&["clone", "-q", "--bare", ".", "../bare/.git"]);
    let [me, ana] = ["me", "ana"].map(|name| {
        sandbox.folder("bare").git(&["worktree", "add", "-q", name]);
        sandbox.folder(&format!("bare/{name}"))
    });
    ana.edit(FILE, "three", "3");
    assert_eq!(me.lanes(), ["me", "ana", "main"]);
    assert_eq!((me.sees(FILE), me.changed_in("ana")), (vec!["ana changed 2..3".into()], vec![FILE.into()]));
}

#[test]
fn reading_changes_nothing_of_gits() {
    fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| !path.ends_with("elbow"));
        paths
            .flat_map(|path| {
                if path.is_dir() { files(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() }
            })
            .collect()
    }
    let (sandbox, me, ana) = pair();
    ana.change("three", "3");
    me.write(FILE, WORDS);
    let before = files(&sandbox.root);
    assert_eq!((me.sees(FILE).len(), me.changed_in("ana").len(), me.changed_in("me").len()), (1, 1, 0));
    assert_eq!(files(&sandbox.root), before);
}
