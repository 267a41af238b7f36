//! The language server: from a keystroke to its diagnostics, and what it costs to leave running.

use std::thread::sleep;
use std::time::{Duration, Instant};

use elbow::model::RepoPath;
use elbow::syntax::{Document, Language};
use serde_json::Value;

use crate::commands::forget;
use crate::scene::Scene;
use crate::support::client::Client;
use crate::timing::{percentile, report};

const KEYSTROKES: usize = 600;
/// Faster than anyone types.
const BETWEEN_KEYS: Duration = Duration::from_millis(25);

/// Types one line again and again, unclosed brackets and strings included.
struct Typist<'a> {
    editor: Client,
    scene: &'a Scene,
    line: u32,
    column: u32,
    text: &'static str,
}

impl<'a> Typist<'a> {
    fn new(scene: &'a Scene, worktree: usize, function: usize) -> Self {
        let mut editor = Client::with_plugin(&scene.worktrees[worktree]);
        editor.open(&scene.file);
        let line = scene.functions[function].1 as u32;
        editor.replace(&scene.file, [line, 0, line, 0], "\n");
        Self { editor, scene, line, column: 0, text: "        report(items[0], \"some words\", more(1, 2));" }
    }

    fn press(&mut self) -> Vec<Value> {
        let (line, column) = (self.line, self.column);
        self.editor.received.clear();
        // The indent comes at once, as in an editor.
        self.column = if column as usize == self.text.len() { 0 } else { (column + 1).max(9) };
        match self.text.get(column as usize..self.column as usize) {
            Some(typed) => self.editor.replace(&self.scene.file, [line, column, line, column], typed),
            None => self.editor.replace(&self.scene.file, [line, 0, line, column], ""),
        }
    }
}

pub fn latency(scene: &Scene) {
    scene.heading("Typing");
    let (text, language) =
        (scene.me().read(&scene.file), Language::of(&RepoPath::new(&scene.file).unwrap()).unwrap());
    let mut parser = tree_sitter::Parser::new();
    let grammar =
        if scene.file.ends_with(".py") { tree_sitter_python::LANGUAGE } else { tree_sitter_rust::LANGUAGE };
    parser.set_language(&grammar.into()).unwrap();
    assert!(
        !parser.parse(&text, None).unwrap().root_node().has_error(),
        "the yardstick must be a clean parse"
    );
    let parse = percentile((0..21).map(|_| timed(|| parser.parse(&text, None))).collect(), 50);
    report("a full parse by tree-sitter", parse, parse);
    report(
        "the same with its outline",
        percentile((0..21).map(|_| timed(|| Document::parse(language, text.as_bytes()))).collect(), 50),
        parse,
    );

    let mut me = Typist::new(scene, 0, scene.functions.len() / 2);
    let own: Vec<_> = (0..KEYSTROKES).map(|_| (sleep(BETWEEN_KEYS), timed(|| me.press())).1).collect();
    spread("my keystroke to my diagnostics", own, parse);

    let mut other = Typist::new(scene, 1, 0);
    let (file, symbol) = (&scene.file, &scene.functions[0].0);
    let id = |found: &[Value]| {
        found.iter().find(|it| it["data"]["symbol"] == **symbol).map(|it| it["data"]["id"].clone())
    };
    let mut last = id(&me.editor.expect_that(file, "the other editor", |found| id(found).is_some()));
    let across = (0..KEYSTROKES / 2).map(|_| {
        sleep(BETWEEN_KEYS);
        timed(|| {
            other.press();
            last = id(&me.editor.expect_that(file, "their keystroke", |found| id(found) != last));
        })
    });
    spread("their keystroke to my diagnostics", across.collect(), parse);
}

/// Reads `/proc`, so it needs Linux.
pub fn footprint(scene: &Scene) {
    scene.heading("Footprint");
    let read = |editor: &Client, file: &str| {
        std::fs::read_to_string(format!("/proc/{}/{file}", editor.server.id())).unwrap()
    };
    let memory = |editor: &Client, when: &str| {
        let pages: f64 = read(editor, "statm").split(' ').nth(1).unwrap().parse().unwrap();
        println!("  {when:<44}{:>10.1} MB", pages * 4096.0 / 1e6);
    };
    forget(scene);
    for when in ["resident with no file open, and no cache", "the same with a warm cache"] {
        let mut idle = Client::with_plugin(scene.me());
        idle.overview_with("Lanes");
        memory(&idle, when);
    }

    let mut me = Typist::new(scene, 0, scene.functions.len() / 2);
    me.editor.overview_with("Lanes");
    sleep(Duration::from_secs(5));
    memory(&me.editor, "with the file open");
    // User and system time, in hundredths of a second.
    let ticks = |editor: &Client| {
        read(editor, "stat").split(' ').skip(13).take(2).flat_map(str::parse::<f64>).sum::<f64>()
    };
    let (before, seconds) = (ticks(&me.editor), 120);
    sleep(Duration::from_secs(seconds));
    println!(
        "  {:<44}{:>10.2} % of a core",
        "idle for two minutes",
        (ticks(&me.editor) - before) / seconds as f64
    );
    for (edits, when) in [(10_000, "after 10,000 edits"), (90_000, "after 100,000 edits")] {
        (0..edits).for_each(|_| drop(me.press()));
        memory(&me.editor, when);
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    let _kept = std::hint::black_box(work());
    started.elapsed()
}

fn spread(name: &str, times: Vec<Duration>, parse: Duration) {
    for percent in [50, 99] {
        report(&format!("{name}, p{percent}"), percentile(times.clone(), percent), parse);
    }
}
