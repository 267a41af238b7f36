//! Work in other worktrees of one repository.

use std::fs;

use elbow::lanes::{Location, State};
use elbow::model::ErrorCode;

use super::*;

#[test]
fn a_saved_change_is_seen_though_elbow_never_ran_there() {
    let (_sandbox, me, ana) = pair();
    assert_eq!(me.sees(FILE), NOTHING);
    ana.edit(FILE, "three", "3");
    let view = me.view(FILE);
    assert_eq!(summary(&view), ["ana changed 2..3"]);
    assert_eq!(
        (view.other_changes[0].state, view.other_changes[0].who.as_str()),
        (State::Uncommitted, "ana")
    );
}

#[test]
fn a_commit_that_has_not_landed_stays_in_view() {
    let (_sandbox, me, ana) = pair();
    ana.change("three", "3");
    ana.commit("Something else");
    let view = me.view(FILE);
    assert_eq!(summary(&view), ["ana changed 2..3"]);
    assert_eq!(
        (view.other_changes[0].state, view.other_changes[0].why.as_deref()),
        (State::Committed, Some("Make three 3"))
    );
}

#[test]
fn additions_at_one_spot_conflict() {
    let (_sandbox, me, ana) = pair();
    me.write(FILE, format!("import a\n{WORDS}mine\n"));
    ana.write(FILE, format!("import b\n{WORDS}hers\n"));
    assert_eq!(me.sees(FILE), ["ana conflicts: Lines 0..1, Lines 13..14"]);
}

#[test]
fn adjacent_lines_conflict_and_distant_lines_do_not() {
    let (_sandbox, me, ana) = pair();
    ana.edit(FILE, "three", "3");
    me.edit(FILE, "five", "5");
    assert_eq!(me.sees(FILE), ["ana changed 2..3"]);
    me.edit(FILE, "four", "4");
    assert_eq!(me.sees(FILE), ["ana conflicts: Lines 2..5"]);
}

#[test]
fn an_identical_change_is_nobodys_business() {
    let (_sandbox, me, ana) = pair();
    ana.change("three", "3");
    me.edit(FILE, "three", "3");
    let view = me.view(FILE);
    assert_eq!(compare(&view, &view.other_changes[0]), Comparison::default());
    me.git(&["checkout", "."]);
    me.change("ten", "10");
    me.git(&["cherry-pick", "ana"]);
    assert_eq!(me.sees(FILE), NOTHING);
}

#[test]
fn work_that_is_in_several_lanes_is_reported_once() {
    let (sandbox, me, ana) = pair();
    ana.change("three", "3");
    ana.git(&["branch", "copy"]);
    let bo = sandbox.worktree("bo");
    bo.git(&["merge", "-q", "ana"]);
    bo.change("ten", "10");
    me.edit(FILE, "three", "drei");
    let view = me.view(FILE);
    assert_eq!(summary(&view), ["ana conflicts: Lines 2..3", "bo changed 9..10"]);
    assert_eq!(view.other_changes[0].also[0].name, "copy");
}

#[test]
fn who_was_first_outlasts_saves_and_commits() {
    let (_sandbox, me, ana) = pair();
    let backdate = |worktree: &Worktree, seconds| {
        let file = fs::File::options().write(true).open(worktree.root.join(FILE)).unwrap();
        file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(seconds)).unwrap();
    };
    ana.edit(FILE, "three", "3");
    backdate(&ana, 60);
    me.edit(FILE, "three", "drei");
    backdate(&me, 30);
    let first = me.view(FILE).other_changes[0].since;
    ana.change("ten", "10");
    let (mine, hers) = (me.view(FILE), ana.view(FILE));
    assert_eq!((mine.other_changes[0].since, hers.since), (first, Some(first)));
    assert!(first < hers.other_changes[0].since);
    assert_eq!(mine.since, Some(hers.other_changes[0].since));
}

#[test]
fn changed_paths_hold_committed_staged_saved_and_untracked_work() {
    let sandbox =
        Sandbox::new(&[(FILE, WORDS), ("b", "b\n"), ("c", "c\n"), ("d", "d\n"), (".gitignore", "*.env\n")]);
    let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    ana.write("d", "undone below\n");
    ana.change("one", "1");
    ana.write("d", "d\n");
    ana.git(&["rm", "-q", "b"]);
    ana.write("c", "c\r\n");
    ana.write("new/e", "e\n");
    ana.write("secret.env", "hers\n");
    me.write("secret.env", "mine\n");
    assert_eq!(me.changed_in("ana"), [FILE, "b", "new/e"]);
    assert!(me.view("secret.env").other_changes.is_empty());
    let snapshot = me.snapshot();
    let all = [".gitignore", FILE, "c", "d", "new/e"].map(path);
    assert_eq!(snapshot.paths(lane(&snapshot, "ana")).unwrap(), all);
}

#[test]
fn one_repository_follows_each_change_between_surveys() {
    let (sandbox, me, ana) = pair();
    let repository = me.repository();
    let sees = || {
        let snapshot = repository.snapshot(&|_, _| {}).unwrap();
        summary(&snapshot.file(&snapshot.me, &path(FILE)).unwrap())
    };
    assert_eq!(sees(), NOTHING);
    ana.change("three", "3");
    assert_eq!(sees(), ["ana changed 2..3"]);
    sandbox.worktree("bo").edit(FILE, "ten", "10");
    sandbox.main.git(&["merge", "-q", "ana"]);
    sandbox.main.git(&["gc", "-q"]);
    assert_eq!(sees(), ["main changed 2..3", "bo changed 9..10"]);
    assert!(repository.watch_paths().contains(&ana.location().git_dir));
}

#[test]
fn staged_changes_are_those_of_the_index() {
    let (_sandbox, me, _ana) = pair();
    me.git(&["mv", FILE, "b.txt"]);
    me.write("new", "staged\n");
    me.git(&["add", "new"]);
    me.write("new", "not staged\n");
    let staged = me.repository().staged().unwrap();
    let names: Vec<_> = staged.iter().map(|change| (change.path.as_str(), change.old_path.clone())).collect();
    assert_eq!(names, [("b.txt", Some(path(FILE))), ("new", None)]);
    assert_eq!(staged[1].after.as_ref().unwrap().bytes(), b"staged\n");
}

#[test]
fn each_file_belongs_to_its_innermost_repository() {
    let (sandbox, me, ana) = pair();
    me.git(&["init", "-q", "inner"]);
    me.write("inner/x", "x\n");
    let inner = Location::discover(&me.root.join("inner/not/yet/there")).unwrap();
    assert_eq!(inner.root, me.root.join("inner"));
    assert_eq!(ana.changed_in("me"), NOTHING);
    assert_eq!(Location::discover(&sandbox.root.join("home/x")).unwrap_err().code, ErrorCode::NotARepository);
}

#[test]
fn a_location_knows_its_names_and_its_siblings() {
    let (sandbox, me, ana) = pair();
    let location = me.location();
    assert_eq!([location.id(), location.lane_name(), location.user()], ["me", "me", "me"]);
    assert_eq!(location.worktrees(), [sandbox.main.location(), ana.location(), me.location()]);
    assert_eq!(location.repo_path(&me.root.join("no/../such/file")).unwrap(), path("such/file"));
    assert_eq!(location.repo_path(&me.root.join("../ana/x")).unwrap_err().code, ErrorCode::OutsideRepository);
    me.write("../identity", "[user]\nname = Mara\n");
    me.git(&["config", "--worktree", "include.path", sandbox.root.join("identity").to_str().unwrap()]);
    assert_eq!(location.user(), "Mara");
}

#[cfg(unix)]
#[test]
fn links_are_not_followed_and_pipes_are_not_opened() {
    let (sandbox, me, _ana) = pair();
    me.write("../outside/secret", "secret\n");
    std::os::unix::fs::symlink(sandbox.root.join("outside/secret"), me.root.join("link")).unwrap();
    std::os::unix::fs::symlink(sandbox.root.join("outside"), me.root.join("folder")).unwrap();
    assert!(me.command("mkfifo").arg("pipe").status().unwrap().success());
    let location = me.location();
    assert_eq!(location.read(&path("link")).unwrap_err().code, ErrorCode::NotText);
    assert_eq!(location.read(&path("folder/secret")), Ok(None));
    assert_eq!(location.read(&path("pipe")), Ok(None));
}

#[test]
fn a_formatter_that_rewrites_every_file_is_one_listing() {
    let names: Vec<_> = (0..500).map(|number| format!("src/{}/{number}.txt", number % 20)).collect();
    let sandbox = Sandbox::new(&names.iter().map(|name| (name.as_str(), WORDS)).collect::<Vec<_>>());
    let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    names.iter().for_each(|name| ana.write(name, WORDS.to_uppercase()));
    let snapshot = me.snapshot();
    let list = || snapshot.changed_paths(lane(&snapshot, "ana")).unwrap();
    assert_eq!(list().len(), names.len());
    assert!(Arc::ptr_eq(&list(), &list()));
}

#[test]
fn a_file_that_git_is_told_to_overlook_is_nobodys_work() {
    for flag in ["skip-worktree", "assume-unchanged"] {
        let (_sandbox, me, ana) = pair();
        ana.git(&["update-index", &format!("--{flag}"), FILE]);
        ana.edit(FILE, "three", "3");
        assert_eq!(me.sees(FILE), NOTHING);
        assert_eq!(me.changed_in("ana"), NOTHING);
        ana.git(&["update-index", &format!("--no-{flag}"), FILE]);
        assert_eq!(me.sees(FILE), ["ana changed 2..3"]);
    }
}

#[test]
fn detached_worktrees_in_folders_of_one_name_are_told_apart() {
    let (_sandbox, me, _) = pair();
    for folder in ["../a/app", "../b/app"] {
        me.git(&["worktree", "add", "-q", "--detach", folder]);
    }
    assert_eq!(
        me.lanes().into_iter().filter(|name| name.starts_with("app")).collect::<Vec<_>>(),
        ["app", "app1"]
    );
}
