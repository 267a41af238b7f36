//! What a fetch may touch, and fetching in the background.

use std::fs;
use std::process::{Child, Stdio};

use elbow::model::forge::Forge;
use serde_json::json;

use crate::support::client::Client;
use crate::support::{Worktree, eventually};
use crate::{NONE, Project, conflicts};

#[test]
fn a_fetch_moves_none_of_the_users_refs_so_a_lease_still_protects_a_colleague() {
    let project = Project::new(Forge::GitHub);
    let me = project.my_clone();
    me.git(&["push", "-q", "-u", "origin", "mine"]);
    me.git(&["tag", "only-here"]);
    me.git(&["remote", "set-head", "origin", "--delete"]);
    for key in ["fetch.prune", "fetch.pruneTags", "remote.origin.pruneTags"] {
        me.git(&["config", key, "true"]);
    }
    me.git(&["config", "remote.origin.tagOpt", "--tags"]);
    let theirs = project.push_conflict(&["refs/heads/mine", "refs/heads/double", "refs/tags/v1"]);

    let users_refs = || me.git(&["for-each-ref", "refs/heads", "refs/remotes", "refs/tags"]);
    let before = users_refs();
    assert_eq!(project.fetch(&me).stdout, "Fetched origin.\n");
    assert_eq!(users_refs(), before);
    assert!(!me.root.join(".git/FETCH_HEAD").exists());
    assert!(conflicts(&me).contains(&"warning origin/double".to_owned()));

    let push = me.command("git").args(["push", "--force-with-lease", "origin", "mine"]).output().unwrap();
    assert!(String::from_utf8_lossy(&push.stderr).contains("stale info"), "{push:?}");
    assert_eq!(project.origin.git(&["rev-parse", "mine"]), theirs);
}

#[test]
fn the_later_of_elbows_fetch_and_the_users_counts() {
    let project = Project::new(Forge::GitHub);
    project.push_conflict(&["refs/heads/double"]);
    let me = project.my_clone();
    project.origin.git(&["branch", "-q", "-D", "double"]);
    assert_eq!(conflicts(&me), ["warning origin/double"]);
    project.fetch(&me);
    assert_eq!(conflicts(&me), NONE);

    project.push(&["refs/heads/double"], |main| main.edit("cart.py", "sum(", "max("));
    me.git(&["fetch", "-q"]);
    assert_eq!(conflicts(&me), ["warning origin/double"]);

    project.origin.git(&["branch", "-q", "-D", "double"]);
    project.push_conflict(&["refs/heads/main"]);
    project.fetch(&me);
    assert_eq!(conflicts(&me), ["warning origin/main"]);
    let check = me.elbow(&["check"]).stdout;
    assert!(check.contains("git fetch origin && git rebase"), "the user's origin/main is behind: {check}");

    me.git(&["remote", "remove", "origin"]);
    assert_eq!(conflicts(&me), NONE);
    assert!(project.fetch(&me).stderr.contains("no remote"));
}

#[test]
fn offline_it_says_how_old_its_view_is_and_goes_on() {
    let project = Project::new(Forge::GitHub);
    let me = project.my_clone();
    project.push_conflict(&["refs/heads/double"]);
    project.fetch(&me);
    fs::rename(&project.origin.root, project.sandbox.root.join("away")).unwrap();
    let fetched = project.fetch(&me);
    assert!(fetched.code == 2 && fetched.stdout.contains("origin could not be fetched"), "{fetched:?}");
    assert_eq!(conflicts(&me), ["warning origin/double"]);
    assert!(me.elbow(&["check"]).stdout.contains("; last fetched "));
    assert!(me.elbow(&["doctor"]).stdout.contains(" origin could not be fetched"));
}

#[test]
fn doctor_says_what_works_in_a_bare_clone() {
    let project = Project::new(Forge::GitHub);
    let doctor = project.origin.elbow(&["doctor"]);
    assert!(doctor.code == 0 && doctor.stdout.contains("elbow check --base"), "{doctor:?}");
}

/// An MCP server, which lives until it is dropped.
struct LongLived(Child);

impl LongLived {
    fn start(project: &Project, clone: &Worktree) -> Self {
        Self(project.command(clone, "elbow").arg("mcp").stdin(Stdio::piped()).spawn().unwrap())
    }
}

impl Drop for LongLived {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn long_lived_processes_fetch_one_at_a_time_and_cannot_prompt() {
    let project = Project::new(Forge::GitHub);
    let (me, root) = (project.my_clone(), project.sandbox.root.display());
    let checks = format!(
        "mkdir {root}/busy || echo overlap >>{root}/faults; [ $GIT_TERMINAL_PROMPT = 0 ] || echo prompt >>{root}/faults; \
         (: </dev/tty) && echo terminal >>{root}/faults; sleep 0.2; rmdir {root}/busy"
    );
    me.git(&["config", "core.sshCommand", &format!("sh -c '{checks}; cd {root} && eval \"$2\"' ssh")]);
    me.git(&["config", "elbow.fetch", "1s"]);
    let _processes = [(); 3].map(|()| LongLived::start(&project, &me));
    project.push_conflict(&["refs/heads/double"]);
    eventually(|| conflicts(&me) == ["warning origin/double"]);
    project.origin.git(&["branch", "-q", "-D", "double"]);
    eventually(|| conflicts(&me).is_empty());
    assert_eq!(fs::read_to_string(project.sandbox.root.join("faults")).unwrap_or_default(), "");
}

#[test]
fn only_the_users_own_configuration_turns_fetching_on() {
    let project = Project::new(Forge::GitHub);
    let me = project.my_clone();
    let health = || {
        let checks = me.json(0, &["doctor"])["checks"].as_array().unwrap().clone();
        checks.into_iter().find(|check| check["name"] == "fetch").unwrap()["message"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    me.write(".gitconfig", "[elbow]\nfetch = 1s\n");
    me.git(&["config", "include.path", "../.gitconfig"]);
    let off = health();
    assert!(off.contains("not fetched unasked") && off.contains("does not count"), "{off}");

    for hint in off.split('`').skip(1).step_by(2) {
        assert!(project.command(&me, "sh").args(["-c", hint]).output().unwrap().status.success(), "{hint}");
    }
    assert!(health().starts_with("every 5 min"));
    me.git(&["config", "elbow.fetch", "often"]);
    assert_eq!(health(), "elbow.fetch is \"often\", which is no interval");
}

#[test]
fn an_editor_offers_to_fetch_and_then_warns_of_a_branch_that_i_never_fetched() {
    let project = Project::new(Forge::GitHub);
    let me = project.my_clone();
    let plugin = json!({ "initializationOptions": { "plugin": true }, "capabilities": { "window": { "showMessage": {} } } });
    project.push_conflict(&["refs/heads/double"]);
    let mut server = project.command(&me, "elbow");
    server.arg("lsp");
    let mut editor = Client::of_server(server, &me, plugin);
    editor.answers.push_back("Fetch in the background".into());
    editor.open("cart.py");
    editor.take("the offer", |it| it["method"] == "window/showMessageRequest");
    eventually(|| me.git(&["config", "--list"]).contains("elbow.fetch=5m"));
    editor.expect("cart.py", &["will-conflict"]);
}
