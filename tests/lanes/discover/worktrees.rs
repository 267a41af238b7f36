//! Worktrees that are out of sight, and ones that git is told about in unusual ways.

use std::fs;

use super::{findings, said};
use crate::support::Run;
use crate::*;

#[test]
fn a_lock_ends_with_its_worktree_only_once_git_has_removed_that() {
    for is_locked in [false, true] {
        let (sandbox, me, ana) = pair();
        ana.json(0, &["lock", FILE]);
        assert!(!is_locked || ana.try_git(&["worktree", "lock", "."]));
        fs::rename(&ana.root, sandbox.root.join("unmounted")).unwrap();
        // A locked worktree is expected back, and may hold work that cannot be seen.
        let status = me.json(if is_locked { 2 } else { 0 }, &["status"]);
        assert_eq!(status["notCompared"][0]["lane"], "ana");
        assert_eq!(me.json(1, &["lock", FILE])["error"]["code"], "LOCK_CONFLICT");
        assert!(!is_locked || me.try_git(&["worktree", "unlock", "ana"]));
        me.git(&["worktree", "prune"]);
        me.json(0, &["lock", FILE]);
    }
}

#[test]
fn a_worktree_in_a_folder_that_is_not_mounted_leaves_a_check_incomplete() {
    let (sandbox, me, _ana) = pair();
    me.git(&["worktree", "add", "-q", "../host/bo"]);
    fs::rename(sandbox.root.join("host"), sandbox.root.join("unmounted")).unwrap();
    me.edit(FILE, "three", "3");
    let run = me.elbow(&["check"]);
    assert!(run.code == 2 && said(&run).contains("cannot be seen from here"), "{run:?}");
}

#[test]
fn the_first_worktree_of_a_separate_git_directory_is_named_until_elbow_has_run_there() {
    let sandbox = Sandbox::new(&[(FILE, WORDS)]);
    sandbox.main.git(&["init", "-q", "--separate-git-dir", "../store"]);
    let me = sandbox.worktree("me");
    sandbox.main.edit(FILE, "three", "3");
    me.edit(FILE, "three", "III");
    assert!(said(&me.elbow(&["check"])).contains("git does not record where its folder is"));
    sandbox.main.json(0, &["lock", FILE]);
    assert!(findings(&me, 1).contains(&"warning will-conflict main".to_owned()));
    fs::rename(&sandbox.main.root, sandbox.root.join("moved")).unwrap();
    assert_eq!(me.json(1, &["lock", FILE])["error"]["code"], "LOCK_CONFLICT");
}

#[test]
fn git_dir_and_git_work_tree_name_the_repository() {
    let (sandbox, me, ana) = pair();
    ana.edit(FILE, "three", "3");
    me.edit(FILE, "three", "III");
    let (outside, git_dir) = (sandbox.folder("home"), me.git(&["rev-parse", "--absolute-git-dir"]));
    let check = |folder: &Worktree, variables: &[(&str, &str)]| -> Run {
        folder.elbow_command(&["check", FILE]).envs(variables.iter().copied()).output().unwrap().into()
    };
    assert_eq!(check(&outside, &[("GIT_DIR", &git_dir)]).code, 1);
    fs::remove_file(me.root.join(".git")).unwrap();
    let named = check(&me, &[("GIT_DIR", &git_dir), ("GIT_WORK_TREE", ".")]);
    assert!(named.code == 1 && named.stdout.contains("will-conflict"), "{named:?}");
    assert!(check(&ana, &[("GIT_DIR", "nowhere")]).stderr.contains("GIT_DIR is nowhere"));
}

#[test]
fn each_worktree_has_its_own_excludes_file() {
    let (sandbox, me, ana) = pair_with(&[("ignored-names", "*.log\n")]);
    for file in ["ignored-names", sandbox.main.root.join("ignored-names").to_str().unwrap()] {
        ana.git(&["config", "--worktree", "core.excludesFile", file]);
        ana.write("debug.log", "ana\n");
        me.write("debug.log", "me\n");
        assert_eq!((me.changed_in("ana"), ana.changed_in("me")), (vec![], vec!["debug.log".to_owned()]));
        assert_eq!(me.sees("debug.log"), NOTHING);
    }
}

#[test]
fn a_path_in_a_submodule_is_said_to_be_there() {
    let (_sandbox, me, _ana) = pair();
    me.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../main", "lib"]);
    let error = &me.json(2, &["check", "lib/a.txt"])["error"];
    assert!(error["message"].as_str().unwrap().contains("is in `lib`, a submodule"), "{error}");
}

#[cfg(unix)]
#[test]
fn settings_that_are_a_link_to_standard_input_are_refused_at_once() {
    let (_sandbox, me, _ana) = pair();
    std::os::unix::fs::symlink("/dev/stdin", me.root.join(".elbow.toml")).unwrap();
    let (reader, _kept_open) = std::io::pipe().unwrap();
    let run: Run = me.elbow_command(&["check"]).stdin(reader).output().unwrap().into();
    assert!(run.code == 2 && run.stderr.contains("not a regular file"), "{run:?}");
}

#[test]
fn a_worktree_that_was_moved_without_git_is_found_or_else_named() {
    let (sandbox, me, ana) = pair();
    ana.edit(FILE, "three", "3");
    me.edit(FILE, "three", "III");
    fs::rename(&ana.root, sandbox.root.join("moved")).unwrap();
    assert_eq!(findings(&me, 1), ["warning will-conflict ana"]);
    fs::create_dir(sandbox.root.join("far")).unwrap();
    fs::rename(sandbox.root.join("moved"), sandbox.root.join("far/moved")).unwrap();
    let said = me.elbow(&["check"]).stdout;
    assert!(said.starts_with("Nothing found") && said.contains("Note: in ana, its folder"), "{said}");
    sandbox.folder("far/moved").elbow(&["who"]);
    assert_eq!(findings(&me, 1), ["warning will-conflict ana"]);
}

#[test]
fn a_worktree_with_an_unmerged_file_is_not_clear_and_cannot_land() {
    let (sandbox, me, _ana) = pair();
    me.write("other.txt", "one\n");
    me.change("three", "III");
    sandbox.main.change("three", "3");
    assert!(!me.try_git(&["merge", "main"]));
    for text in [me.read(FILE), sandbox.main.read(FILE)] {
        me.write(FILE, text);
        let run = me.elbow(&["check"]);
        let advice = if me.read(FILE).contains("<<<<<<<") { "elbow resolve" } else { "stage it" };
        assert!(run.code == 2 && run.stdout.contains(advice), "{run:?}");
        assert_eq!(findings(&me, 2).len(), 1);
        assert!(!me.elbow(&["status"]).stdout.contains("can land"));
    }
    me.json(0, &["check", "other.txt"]);
    me.git(&["add", FILE]);
    assert_eq!(findings(&me, 0), NOTHING);
}
