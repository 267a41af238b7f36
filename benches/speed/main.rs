//! Times the real binary against git and, when their paths are given, against its peers.
//! `docs/performance.md` says how to read it.

mod commands;
mod growth;
mod landing;
mod mcp;
mod peers;
mod scene;
#[path = "../../tests/support/mod.rs"]
mod support;
mod team;
mod timing;
mod typing;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use self::scene::Scene;

#[derive(Parser)]
struct Options {
    /// Which parts to run; by default the first four
    parts: Vec<Part>,
    /// A repository to clone and measure on; by default a generated one
    #[arg(long, requires = "file")]
    repo: Option<PathBuf>,
    /// The Rust or Python file in it that every worktree changes
    #[arg(long, requires = "repo")]
    file: Option<String>,
    #[command(flatten)]
    peers: peers::Peers,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum Part {
    Commands,
    Interfaces,
    Typing,
    Footprint,
    Sizes,
    Branches,
    Ledger,
    Landing,
}

fn main() {
    let options = Options::parse();
    let wants = |part| options.parts.contains(&part) || (options.parts.is_empty() && part < Part::Sizes);
    let real = options.repo.as_deref().zip(options.file.as_deref());
    let sizes = if real.is_some() { &[0][..] } else { &[300, 5_000] };
    let needs_scene = options.parts.iter().min().is_none_or(|first| *first < Part::Sizes);
    for &lines in sizes.iter().filter(|_| needs_scene) {
        let mut scene =
            real.map_or_else(|| Scene::generated(lines, 200), |(repo, file)| Scene::cloned(repo, file));
        scene.grow_to(1);
        if wants(Part::Commands) {
            commands::first_lock(&scene, &options.peers);
            commands::locks(&scene, &options.peers);
        }
        scene.grow_to(4);
        if wants(Part::Commands) {
            commands::locks(&scene, &peers::Peers::default());
            commands::checks(&scene, &options.peers);
        }
        scene.grow_to(16);
        if wants(Part::Commands) {
            commands::locks(&scene, &peers::Peers::default());
            commands::checks(&scene, &options.peers);
            commands::after_an_edit(&scene, &options.peers);
            commands::others(&scene);
        }
        if wants(Part::Interfaces) {
            mcp::tools(&scene);
            team::joined(&scene);
        }
        if wants(Part::Typing) {
            typing::latency(&scene);
        }
        if wants(Part::Footprint) {
            typing::footprint(&scene);
        }
    }
    wants(Part::Sizes).then(growth::sizes);
    wants(Part::Branches).then(growth::branches);
    wants(Part::Ledger).then(growth::ledger);
    wants(Part::Landing).then(landing::all);
}
