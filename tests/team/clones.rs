//! What people see in clones that have joined, are offline, or leave.

use std::net::TcpListener;
use std::process::Stdio;
use std::time::Duration;

use elbow::backend::{Sqlite, Store};
use elbow::engine::{Engine, Identity};
use elbow::model::RepoPath;
use serde_json::Value;

use crate::team::*;

fn codes(check: &Value) -> Vec<&str> {
    check["findings"].as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap()).collect()
}

#[test]
fn clones_by_different_urls_and_at_different_commits_share_their_locks() {
    let team = Team::new();
    let (ana, bo) = (team.member("ana"), team.member("bo"));
    ana.git(&["remote", "set-url", "origin", "git@git.example:shop.git"]);
    bo.git(&["remote", "set-url", "origin", "https://git.example/shop"]);
    ana.write("notes.txt", "unpushed");
    ana.commit("Keep notes");

    ana.json(0, &["lock", "cart.py:total", "--reason", "Fix rounding"]);
    let refusal = bo.json(1, &["lock", "cart.py"]);
    assert!(refusal["error"]["message"].as_str().unwrap().starts_with("ana locked `cart.py:total`"));
    assert_eq!(codes(&bo.json(0, &["check", "cart.py"])), ["locked"]);
    bo.edit("cart.py", "return 1", "return 3");
    assert_eq!(bo.json(1, &["check"])["findings"][0]["severity"], "error");
    assert!(bo.elbow(&["doctor"]).stdout.contains(&format!("bo in shop at {}", team.server.url)));
}

#[test]
fn only_the_clone_that_had_a_worktree_judges_it_gone() {
    let team = Team::new();
    let (laptop, desk) = (team.member("ana"), team.clone_as("desk"));
    assert_eq!(join(&desk, &team.token("ana", "shop"), &[&team.server.url]).code, 0);
    let side = team.sandbox.folder("side");
    laptop.git(&["worktree", "add", "-q", side.root.to_str().unwrap()]);
    side.json(0, &["lock", "cart.py:total"]);
    assert_eq!(locks(&desk), ["ana@side cart.py:total"]);
    desk.json(1, &["lock", "cart.py:total"]);

    laptop.git(&["worktree", "remove", side.root.to_str().unwrap()]);
    assert!(locks(&laptop).is_empty());
    desk.json(0, &["lock", "cart.py:total"]);
}

#[test]
fn waiters_outlast_a_restart_and_get_the_lock_in_turn() {
    let mut team = Team::new();
    let [ana, bo, cy] = ["ana", "bo", "cy"].map(|name| team.member(name));
    ana.json(0, &["lock", "cart.py:total"]);
    let queued = || ana.json(0, &["status"])["queue"].as_array().unwrap().len();
    let waits = [(&bo, 1), (&cy, 2)].map(|(clone, place)| {
        let mut wait = clone.elbow_command(&["lock", "cart.py:total", "--wait", "2m"]);
        let wait = wait.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        eventually(|| queued() == place);
        wait
    });

    team.restart();
    for (holder, wait) in [&ana, &bo].into_iter().zip(waits) {
        holder.json(0, &["release", "--all"]);
        let output = wait.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(locks(&ana), ["cy cart.py:total"]);
}

#[test]
fn a_waiter_is_led_to_the_holders_change_and_never_told_that_there_is_none() {
    let team = Team::new();
    let (ana, bo) = (team.member("ana"), team.member("bo"));
    let hand_over = |ending: &[&str]| {
        ana.json(0, &["lock", "cart.py:total"]);
        ana.edit("cart.py", "return 1", "return 11");
        let wait =
            bo.elbow_command(&["lock", "cart.py:total", "--wait", "2m"]).stdout(Stdio::piped()).spawn();
        eventually(|| ana.json(0, &["inspect", "cart.py:total"])["queue"][0].is_object());
        ana.json(0, ending);
        let said = String::from_utf8(wait.unwrap().wait_with_output().unwrap().stdout).unwrap();
        bo.json(0, &["release", "--all"]);
        said
    };
    let released = hand_over(&["release", "--all"]);
    assert!(released.contains("not in your lane yet: elbow diff ana/main\n"), "{released}");

    ana.git(&["checkout", "cart.py"]);
    ana.json(0, &["status"]);
    ana.json(0, &["declare", "--description", "Totals"]);
    let done = hand_over(&["done"]);
    assert!(done.contains("not in your lane yet"), "{done}");

    ana.json(0, &["join", "--publish", "nothing"]);
    let unpublished = hand_over(&["release", "--all"]);
    assert!(unpublished.contains("may have changes there"), "{unpublished}");
}

#[test]
fn offline_nothing_is_granted_and_the_last_known_state_has_its_age() {
    let mut team = Team::new();
    let (ana, bo) = (team.member("ana"), team.member("bo"));
    ana.json(0, &["lock", "cart.py:total"]);
    assert_eq!(locks(&bo), ["ana cart.py:total"]);
    team.server.kill();

    assert_eq!(bo.json(2, &["lock", "cart.py:tax"])["error"]["code"], "LEDGER_UNREACHABLE");
    let status = bo.json(2, &["status"]);
    assert_eq!(held(&status["locks"]), ["ana cart.py:total"]);
    assert!(status["warnings"][0].as_str().unwrap().contains("last known state, from "), "{status}");
    assert_eq!(codes(&bo.json(2, &["check", "cart.py"])), ["unchecked", "locked"]);
    bo.write("new.py", "x = 1\n");
    assert_eq!(codes(&bo.json(2, &["check", "new.py"])), ["unchecked"]);
    bo.json(2, &["doctor"]);

    team.restart();
    assert_eq!(locks(&bo), ["ana cart.py:total"]);
    assert!(!bo.root.join(".git/elbow/ledger.db").exists());
}

#[test]
fn a_copy_follows_a_server_that_was_restored_from_a_backup() {
    let mut team = Team::new();
    let (ana, bo, backup) = (team.member("ana"), team.member("bo"), team.sandbox.root.join("backup.db"));
    let database = rusqlite::Connection::open(&team.database).unwrap();
    database.execute("VACUUM INTO ?", [backup.to_str().unwrap()]).unwrap();
    drop(database);
    ana.json(0, &["lock", "cart.py:total"]);

    let terminate = format!("kill {}", team.server.process.id());
    assert!(ana.command("sh").args(["-c", &terminate]).status().unwrap().success());
    team.server.process.wait().unwrap();
    std::fs::copy(&backup, &team.database).unwrap();
    team.restart();
    bo.json(0, &["lock", "cart.py:tax"]);
    assert_eq!(locks(&ana), ["bo cart.py:tax"]);
    team.server.kill();
    assert_eq!(held(&ana.json(2, &["status"])["locks"]), ["bo cart.py:tax"]);
}

#[test]
fn a_damaged_copy_is_made_anew_and_a_damaged_membership_grants_nothing() {
    let mut team = Team::new();
    let ana = team.member("ana");
    ana.json(0, &["lock", "cart.py:total"]);
    let copy = ana.root.join(".git/elbow/team").read_dir().unwrap().next().unwrap().unwrap().path();
    copy.read_dir().unwrap().for_each(|file| std::fs::write(file.unwrap().path(), [7; 5_000]).unwrap());
    assert_eq!([locks(&ana), locks(&ana)], [["ana cart.py:total"]; 2]);
    team.server.kill();
    assert!(ana.elbow(&["status"]).stdout.contains("cart.py:total"));

    ana.write(".git/elbow/team.json", "{");
    assert_eq!(ana.json(2, &["lock", "cart.py:tax"])["error"]["code"], "BAD_SETTINGS");
    ana.json(0, &["leave"]);
    ana.json(0, &["lock", "cart.py:tax"]);
}

#[test]
fn a_server_named_in_the_settings_hears_nothing() {
    let (team, listener) = (Team::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}", listener.local_addr().unwrap());
    team.sandbox.main.write(".elbow.toml", format!("server = \"{url}\"\n"));
    team.sandbox.main.commit("Name a server");
    let (clone, token) = (team.clone_as("ana"), team.token("ana", "shop"));
    for args in [&["status"][..], &["check", "cart.py"], &["lock", "cart.py"], &["doctor"]] {
        assert!(clone.elbow_command(args).env("ELBOW_TOKEN", &token).output().unwrap().status.success());
    }
    let run = join(&clone, &token, &[]);
    assert!(run.code == 2 && run.stderr.contains(&format!("elbow join {url}")), "{run:?}");
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn joining_and_leaving_say_what_becomes_of_the_locks() {
    let team = Team::new();
    let (ana, bo, token) = (team.clone_as("ana"), team.member("bo"), team.token("ana", "shop"));
    ana.json(0, &["lock", "cart.py:tax"]);
    let run = join(&ana, &format!("{token}\r\n"), &[&team.server.url, "--publish", "commits"]);
    assert!(run.stdout.contains("1 local lock") && run.stdout.contains("cart.py:tax"), "{run:?}");
    assert!(!run.stdout.contains(&token) && ana.git(&["status", "--porcelain", "--ignored"]).is_empty());
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            ana.root.join(".git/elbow/team.json").metadata().unwrap().permissions().mode() & 0o777,
            0o600
        );
    }
    assert_eq!(ana.json(0, &["join"])["publish"], "commits");
    ana.json(0, &["join", "--publish", "nothing"]);
    assert_eq!(ana.json(0, &["join"])["publish"], "nothing");
    assert_eq!(join(&ana, &team.token("ana", "other"), &[&team.server.url]).code, 1);

    ana.json(0, &["lock", "cart.py:total", "--as", "robot"]);
    assert_eq!(locks(&bo), ["ana/robot cart.py:total"]);
    let left = ana.json(0, &["leave"]);
    assert_eq!(
        [held(&left["released"]), held(&left["localLocks"])],
        [["ana/robot cart.py:total"], ["ana cart.py:tax"]]
    );
    assert!(locks(&bo).is_empty() && !ana.root.join(".git/elbow/team.json").exists());
    ana.json(2, &["leave"]);

    join(&ana, &token, &[&team.server.url]);
    assert_eq!(ana.json(0, &["status"])["me"], "ana");
}

#[test]
fn a_lasting_process_is_woken_by_joining_by_teammates_and_by_outages() {
    let mut team = Team::new();
    let (ana, bo) = (team.member("ana"), team.clone_as("bo"));
    let engine = Engine::open(&bo.root, Identity::default()).unwrap();
    engine.follow_ledger();
    let local = Sqlite::in_folder(&engine.location.elbow_dir());
    std::fs::create_dir_all(engine.location.elbow_dir()).unwrap();
    let mut signal = local.listen().unwrap();
    let mut woken_until = |locks: usize, is_stale: bool| loop {
        let (start, patience) = (std::time::Instant::now(), Duration::from_secs(60));
        signal.wait(patience).unwrap();
        assert!(start.elapsed() < patience, "no signal came");
        let claims = engine.last_known_state(&[RepoPath::new("cart.py").unwrap()]).unwrap();
        if (claims.files.locks.len(), claims.stale.is_some()) == (locks, is_stale) {
            break;
        }
    };
    ana.json(0, &["lock", "cart.py:total"]);
    join(&bo, &team.token("bo", "shop"), &[&team.server.url]);
    woken_until(1, false);
    ana.json(0, &["lock", "cart.py:tax"]);
    woken_until(2, false);
    team.server.kill();
    woken_until(2, true);
    team.restart();
    ana.json(0, &["release", "cart.py:tax"]);
    woken_until(1, false);
    bo.json(0, &["leave"]);
    woken_until(0, false);
}
