//! Each command and hook, from the start of its process to the end.

use std::fs::{self, File};
use std::time::Duration;

use serde_json::json;

use crate::peers::Peers;
use crate::scene::Scene;
use crate::support::Worktree;
use crate::timing::{Race, report, time};

pub fn elbow(worktree: &Worktree, args: &[&str]) -> Duration {
    time(&mut worktree.elbow_command(args), &[0, 1])
}

pub fn against_rev_parse(worktree: &Worktree) -> Race<'_> {
    let mut race = Race::default();
    race.add("git rev-parse HEAD", || time(worktree.command("git").args(["rev-parse", "HEAD"]), &[0]));
    race
}

fn against_git_in_each<'a>(scene: &'a Scene, args: &'a [&str]) -> Race<'a> {
    let mut race = Race::default();
    let in_each =
        move || scene.worktrees.iter().map(|worktree| time(worktree.command("git").args(args), &[0])).sum();
    race.add(&format!("git {} in each", args[0]), in_each);
    race
}

/// Removes all that Elbow has stored.
pub fn forget(scene: &Scene) {
    drop(fs::remove_dir_all(scene.sandbox.main.root.join(".git/elbow")));
}

pub fn first_lock(scene: &Scene, peers: &Peers) {
    scene.heading("First use");
    let lock = || (forget(scene), elbow(scene.me(), &["lock", &scene.functions[0].0])).1;
    let check = || (forget(scene), elbow(scene.me(), &["check", &scene.file])).1;
    against_rev_parse(scene.me()).add("elbow lock", lock).add("elbow check FILE", check).run();
    if let Some(index) = peers.grit_index(scene) {
        report("grit init, against one first lock", index, lock());
    }
    forget(scene);
}

pub fn locks(scene: &Scene, peers: &Peers) {
    scene.heading("Locks");
    let (me, symbol) = (scene.me(), scene.functions[0].0.as_str());
    let mut race = against_rev_parse(me);
    race.add("elbow lock", || elbow(me, &["lock", symbol]))
        .add("elbow release", || elbow(me, &["release", symbol]));
    let _daemon = peers.add_locks(&mut race, scene);
    race.run();
}

pub fn checks(scene: &Scene, peers: &Peers) {
    scene.heading("Checks");
    let (me, file) = (scene.me(), scene.file.as_str());
    let (diff, check) = (["diff", file], ["check", file]);
    let mut race = against_git_in_each(scene, &diff);
    race.add("elbow check FILE", || elbow(me, &check));
    race.add("elbow hook, before an edit", || hook(scene, "PreToolUse", "Edit"));
    peers.add_clash(&mut race, scene, &check);
    race.run();

    let mut race = against_git_in_each(scene, &["status"]);
    race.add("elbow status", || elbow(me, &["status"])).add("elbow check", || elbow(me, &["check"]));
    peers.add_clash(&mut race, scene, &["status"]);
    race.run();
}

fn hook(scene: &Scene, event: &str, tool: &str) -> Duration {
    let (me, payload) = (scene.me(), scene.sandbox.root.join("hook.json"));
    let line = "uncommitted 2";
    assert!(me.read(&scene.file).contains(line));
    let input =
        json!({ "file_path": me.root.join(&scene.file), "old_string": line, "new_string": line.repeat(2) });
    let call = json!({ "session_id": "s", "cwd": me.root, "hook_event_name": event, "tool_name": tool, "tool_input": input });
    fs::write(&payload, call.to_string()).unwrap();
    time(me.elbow_command(&["hook", "claude"]).stdin(File::open(&payload).unwrap()), &[0])
}

/// What meets text that no process has parsed yet.
pub fn after_an_edit(scene: &Scene, peers: &Peers) {
    scene.heading("After an edit");
    let (me, file) = (scene.me(), scene.file.as_str());
    let original = me.read(file);
    let edit = || me.write(file, scene.noted(&original, 0, &fastrand::u64(..).to_string()));
    let mut race = against_rev_parse(me);
    race.add("elbow lock", || (edit(), elbow(me, &["lock", &scene.functions[0].0])).1);
    race.add("elbow check FILE", || (edit(), elbow(me, &["check", file])).1);
    race.add("elbow hook, after an edit", || (edit(), hook(scene, "PostToolUse", "Edit")).1);
    race.add("elbow git-hook pre-commit", || {
        edit();
        me.git(&["add", file]);
        elbow(me, &["git-hook", "pre-commit"])
    });
    let _daemon = peers.add_pre_commit(&mut race, scene);
    race.run();
    me.write(file, &original);
    me.git(&["reset", "-q"]);
    elbow(me, &["release", "--all"]);
}

pub fn others(scene: &Scene) {
    scene.heading("Other commands");
    let (me, file, symbol) = (scene.me(), scene.file.as_str(), scene.functions[0].0.as_str());
    me.git(&["add", file]);
    let commands: [(&str, &[&str]); 13] = [
        ("git-hook pre-commit", &[]),
        ("symbols", &[file]),
        ("diff", &["lane1", file]),
        ("declare", &["-d", "Work", "--files", file]),
        ("contract add", &[symbol, "--side", "relies"]),
        ("contract show", &[]),
        ("contract draft", &[]),
        ("done", &[]),
        ("say", &["hello"]),
        ("inbox", &[]),
        ("who", &[]),
        ("log", &[]),
        ("doctor", &[]),
    ];
    let mut race = against_rev_parse(me);
    race.add("elbow hook, after a read", || hook(scene, "PostToolUse", "Read"));
    for (name, args) in commands {
        let args: Vec<_> = name.split(' ').chain(args.iter().copied()).collect();
        race.add(&format!("elbow {name}"), move || elbow(me, &args));
    }
    race.run();
}
