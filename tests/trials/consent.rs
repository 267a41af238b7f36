//! No command and no stranger's code runs unasked.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::*;

/// A clone of the project, with its own user.
fn clone(project: &Project) -> Worktree {
    let clone = project.sandbox.folder("clone");
    project.main().git(&["clone", "-q", ".", clone.root.to_str().unwrap()]);
    clone.set_user("me");
    clone
}

#[test]
fn only_lanes_whose_commits_were_made_here_run_unnamed() {
    let project = Project::new(&[]);
    let theirs = project.lane("theirs");
    theirs.set_user("me");
    theirs.commit("Claims to be mine");
    let me = clone(&project);
    let branch = |name: &str, from: &str, steps: &[&[&str]]| {
        me.git(&["switch", "-qc", name, from]);
        for step in steps {
            if step[0] == "commit" {
                me.write(name, name);
                me.git(&["add", "-A"]);
            }
            me.git(step);
        }
    };
    let (commit, amend) = (&["commit", "-qm", "Work"][..], &["commit", "-q", "--amend", "-m", "Better"][..]);
    let rebase = &["rebase", "-q", "origin/main"][..];
    project.main().commit("The trunk moves on");
    me.git(&["fetch", "-q"]);

    branch("own", "main", &[commit]);
    branch("own-amended-and-rebased", "main", &[commit, amend, rebase, amend]);
    branch("own-merged", "main", &[commit, &["merge", "-q", "--no-edit", "origin/main"]]);
    branch("own-picked", "origin/main", &[&["cherry-pick", "own"]]);
    branch("checked-out", "origin/theirs", &[]);
    branch("built-on", "origin/theirs", &[commit]);
    branch("amended", "origin/theirs", &[amend]);
    branch("rebased", "origin/theirs", &[rebase]);
    branch("rebased-onto", "main", &[commit, &["rebase", "-q", "origin/theirs"]]);
    branch("picked", "origin/main", &[&["cherry-pick", "origin/theirs"]]);
    me.git(&["switch", "-q", "main"]);

    let unnamed = attempt(&me, 0, &["--", "test ! -e theirs"]);
    assert_eq!(unnamed["lanes"], json!(["own", "own-amended-and-rebased", "own-merged", "own-picked"]));
    assert_eq!(unnamed["leftOut"].as_array().unwrap().len(), 7, "{unnamed}");
    let by_owner_or_branch = attempt(&me, 2, &["theirs", "--", "true"]);
    assert_has(&by_owner_or_branch["leftOut"][0]["reason"], "name it in full as origin/theirs");
    attempt(&me, 0, &["origin/theirs", "--", "test -e theirs"]);
    me.git(&["switch", "-q", "checked-out"]);
    attempt(&me, 0, &["--", "test -e theirs"]);
}

#[test]
fn a_watch_follows_own_work_and_never_a_later_push() {
    let project = Project::new(&["pushed-later"]);
    let theirs = project.lane("theirs");
    theirs.commit("Harmless");
    let me = clone(&project);
    let mut command = me.elbow_command(&["try", "--json", "--watch", "origin/theirs", "--", "sh", "check"]);
    let mut watch = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    let first = next();

    theirs.write("pushed-later", "");
    theirs.commit("Not what was named");
    me.git(&["fetch", "-q"]);
    me.write("mine", "");
    let later = std::iter::repeat_with(next).find(|trial| trial["lanes"] != first["lanes"]).unwrap();
    watch.kill().unwrap();
    watch.wait().unwrap();
    assert_eq!(first["lanes"], json!(["origin/theirs"]));
    assert_eq!((&later["lanes"], &later["passed"]), (&json!(["main", "origin/theirs"]), &json!(true)));
}

#[test]
fn a_suggested_command_runs_only_once_its_exact_text_is_accepted() {
    let project = Project::new(&[]);
    let a = project.lane("a");
    assert_has(&attempt(&a, 2, &[])["error"]["message"], "there is no command");
    a.write(".elbow.toml", "trial-command = \"sh check\"\r\n");
    assert_has(&attempt(&a, 2, &[])["error"]["hint"], "elbow try --save -- 'sh check'");
    assert_eq!(project.runs(), 0);

    attempt(&a, 0, &["--save", "--", "sh check"]);
    assert_eq!(attempt(project.main(), 0, &["--again"])["command"], "sh check");
    assert_eq!(project.runs(), 2);

    a.write(".elbow.toml", "trial-command = \"sh check\"\ntrial-setup = \"touch $HOME/other\"\n");
    assert_has(&attempt(&a, 2, &["--again"])["error"]["message"], "`touch $HOME/other && sh check`");
    assert_eq!((project.runs(), project.home("other").exists()), (0, false));
}
