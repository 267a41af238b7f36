//! Elbow's own share of a trial, what Cargo rebuilds in one, and the plan against `status`.

use std::cell::Cell;
use std::fs;

use crate::commands::elbow;
use crate::growth::add_branches;
use crate::scene::Scene;
use crate::support::Sandbox;
use crate::timing::{Race, time};

const LANES: usize = 8;

pub fn all() {
    own_share();
    cargo_rebuilds();
    plan();
}

/// The command does nothing but notice a spoiled file, so all of the time is Elbow's.
fn own_share() {
    let mut scene = Scene::generated(1_000, 10_000);
    scene.grow_to(LANES);
    scene.heading("A repeated trial");
    let (me, by_hand, round) = (scene.me(), scene.sandbox.folder("by-hand"), Cell::new(0));
    let (main, folder) = (&scene.sandbox.main, by_hand.root.to_str().unwrap());
    let trial = || time(&mut me.elbow_command(&["try", "--", "grep", "-q", "struct", &scene.file]), &[0]);
    Race::default()
        .add("a fresh worktree, and git merge of each", || {
            let mut took =
                time(main.command("git").args(["worktree", "add", "--detach", folder, "main"]), &[0]);
            for lane in 0..LANES {
                took +=
                    time(by_hand.command("git").args(["merge", "--no-edit", &format!("lane{lane}")]), &[0]);
            }
            main.git(&["worktree", "remove", folder]);
            took
        })
        .add("elbow try, after an edit", || {
            round.set(round.get() + 1);
            me.write("src/part0/file0.rs", format!("pub fn f0() {{}}{}\n", " ".repeat(round.get())));
            trial()
        })
        .add("elbow try, with nothing changed", trial)
        .run();
}

/// A workspace of independent crates, with one lane in each.
fn cargo_rebuilds() {
    let workspace = "[workspace]\nresolver = \"3\"\nmembers = [\"crates/*\"]\n";
    let sandbox = Sandbox::new(&[("Cargo.toml", workspace), (".gitignore", "target\nCargo.lock\n")]);
    for number in 0..LANES {
        let manifest =
            format!("[package]\nname = \"part{number}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n");
        sandbox.main.write(&format!("crates/part{number}/Cargo.toml"), manifest);
        sandbox.main.write(&format!("crates/part{number}/src/lib.rs"), "pub const SIZE: u32 = 0;\n");
    }
    sandbox.main.commit("Fill");
    let lanes: Vec<_> = (0..LANES).map(|number| sandbox.worktree(&format!("lane{number}"))).collect();
    let edit = |lane: usize| lanes[lane].edit(&format!("crates/part{lane}/src/lib.rs"), "= ", "= 1 + ");
    (0..LANES).for_each(edit);
    let (log, cargo) = (sandbox.root.join("cargo.log"), std::path::Path::new(env!("CARGO")));
    let compiled = || {
        let mut trial = lanes[0].elbow_command(&["try", "--", r#""$CARGO" build 2> "$LOG""#]);
        time(trial.env("CARGO", cargo).env("RUSTC", cargo.with_file_name("rustc")).env("LOG", &log), &[0]);
        fs::read_to_string(&log).unwrap().matches("Compiling").count()
    };
    compiled();
    println!("\nCrates of {LANES} that Cargo compiles in a trial, after a one-line change in one lane");
    for (lane, name) in ["the second trial", "the third", "the fourth"].into_iter().enumerate() {
        edit(lane);
        println!("  {name:<44}{:>10}", compiled());
    }
}

fn plan() {
    let mut scene = Scene::generated(1_000, 5_000);
    scene.grow_to(1);
    add_branches(&scene, 200);
    scene.heading("The plan for 200 branches");
    let me = scene.me();
    Race::default()
        .add("elbow status", || elbow(me, &["status"]))
        .add("elbow plan", || elbow(me, &["plan"]))
        .run();
}
