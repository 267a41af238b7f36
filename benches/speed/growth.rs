//! The same work at the usual size and at ten times that.

use std::fmt::Write as _;
use std::fs::{self, File};

use elbow::backend::{Sqlite, Store};
use elbow::model::ledger::{Action, Caller, Pending, Records, Release, Request, TakeLock, Writes, apply};

use crate::commands::{against_rev_parse, elbow, forget};
use crate::scene::Scene;
use crate::timing::time;
use crate::typing;

pub fn sizes() {
    for (lines, files, worktrees) in
        [(5_000, 5_000, 10), (50_000, 5_000, 10), (5_000, 50_000, 10), (5_000, 5_000, 100)]
    {
        let mut scene = Scene::generated(lines, files);
        scene.grow_to(worktrees);
        measure(&scene, "Size");
        if lines > 5_000 {
            typing::latency(&scene);
        }
    }
}

pub fn branches() {
    for branches in [500, 5_000] {
        let mut scene = Scene::generated(1_000, 5_000);
        scene.grow_to(1);
        add_branches(&scene, branches);
        let cold = || (forget(&scene), elbow(scene.me(), &["check", &scene.file])).1;
        measure(&scene, &format!("{branches} branches, one in 25 of them in the file"));
        against_rev_parse(scene.me()).add("elbow check FILE, with no cache", cold).run();
    }
}

pub fn ledger() {
    for (locks, entries) in [(1_000, 100_000), (10_000, 1_000_000)] {
        let mut scene = Scene::generated(1_000, 200);
        scene.grow_to(2);
        fill_ledger(&scene, locks, entries);
        measure(&scene, &format!("{locks} locks, {entries} log entries"));
    }
}

fn measure(scene: &Scene, what: &str) {
    scene.heading(what);
    let (me, symbol) = (scene.me(), scene.functions[0].0.as_str());
    let commands: [&[&str]; 6] =
        [&["lock", symbol], &["release", symbol], &["check", &scene.file], &["check"], &["status"], &["log"]];
    let mut race = against_rev_parse(me);
    for args in commands {
        race.add(
            &format!("elbow {}{}", args[0], if args == ["check", &scene.file] { " FILE" } else { "" }),
            move || elbow(me, args),
        );
    }
    race.run();
    let size = me.command("du").args(["-sm", "../main/.git/elbow"]).output().unwrap().stdout;
    println!(
        "  {:<44}{:>10} MB",
        "ledger and cache on disk",
        String::from_utf8_lossy(&size).split('\t').next().unwrap()
    );
}

/// Each has one commit that changes one file.
pub fn add_branches(scene: &Scene, branches: usize) {
    let main = &scene.sandbox.main;
    let (shared, mut stream) = (main.read(&scene.file), String::new());
    for number in 0..branches {
        let (path, text) = match number % 25 {
            0 => (scene.file.clone(), scene.noted(&shared, number + 3, "branch")),
            _ => (
                format!("src/part{}/file{number}.rs", number / 20),
                format!("pub fn f{number}() {{ work() }}\n"),
            ),
        };
        let commit = format!(
            "commit refs/heads/branch{number}\ncommitter one <one@example.com> now\ndata 4\nWork\nfrom refs/heads/main^0"
        );
        writeln!(stream, "{commit}\nM 100644 inline {path}\ndata {}\n{text}", text.len()).unwrap();
    }
    let file = scene.sandbox.root.join("branches");
    fs::write(&file, stream).unwrap();
    time(
        main.command("git").args(["fast-import", "--date-format=now"]).stdin(File::open(file).unwrap()),
        &[0],
    );
    main.git(&["pack-refs", "--all"]);
}

fn fill_ledger(scene: &Scene, locks: usize, entries: usize) {
    let ledger = Sqlite::in_folder(&scene.sandbox.main.root.join(".git/elbow"));
    let request = |actor: usize, action: Action| {
        let name = format!("actor{}", actor % 100);
        let caller = Caller {
            key: name.clone(),
            name,
            named: true,
            worktree: "lane1".into(),
            lane: "lane1".into(),
            ..Caller::default()
        };
        Request { id: None, caller, action }
    };
    let symbols = |number: usize| vec![format!("src/held{}.rs:f{number}", number / 10).parse().unwrap()];
    let lock = |number| {
        request(number, TakeLock { symbols: symbols(number), new: true, ..TakeLock::default() }.into())
    };
    let release = |number| request(number, Release { symbols: symbols(number), ..Release::default() }.into());
    let past = (0..(entries - locks) / 2).flat_map(|number| [lock(number % 100), release(number % 100)]);
    let requests: Vec<_> = past.chain((0..locks).map(lock)).collect();
    for batch in requests.chunks(2_000) {
        let apply_all = |base: &dyn Records, now| {
            let mut records = Pending { base, writes: Writes::new() };
            for request in batch {
                let outcome = apply(&records, request, now)?;
                outcome.reply?;
                records.writes.extend(outcome.writes);
            }
            Ok(records.writes)
        };
        ledger.transact(Sqlite::LOCAL, true, Box::new(apply_all)).unwrap();
    }
}
