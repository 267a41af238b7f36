//! The peers' own commands for the same work.

use std::path::PathBuf;
use std::time::Duration;

use crate::scene::Scene;
use crate::timing::{Race, time};

#[derive(clap::Args, Default)]
pub struct Peers {
    /// The path of amaar-mc/wit's executable
    #[arg(long)]
    wit: Option<PathBuf>,
    /// The path of rtk-ai/grit's
    #[arg(long)]
    grit: Option<PathBuf>,
    /// The path of clash-sh/clash's
    #[arg(long)]
    clash: Option<PathBuf>,
}

/// Stops Wit's daemon when it is dropped.
pub struct Daemon<'a>(&'a Scene);

impl Peers {
    /// Wit and grit work only in the first worktree.
    pub fn grit_index(&self, scene: &Scene) -> Option<Duration> {
        Some(time(scene.sandbox.main.command(self.grit.as_ref()?).arg("init"), &[0]))
    }

    pub fn add_locks<'a>(&'a self, race: &mut Race<'a>, scene: &'a Scene) -> Option<Daemon<'a>> {
        let run =
            |program: &PathBuf, args: &[&str]| time(scene.sandbox.main.command(program).args(args), &[0]);
        let name = scene.functions[0].0.rsplit([':', '.']).next().unwrap();
        if let Some(grit) = &self.grit {
            let (symbol, same) = (format!("{}::{name}", scene.file), format!("{}::{name}", scene.file));
            race.add("grit claim", move || run(grit, &["claim", "-a", "one", "-i", "work", &symbol]));
            race.add("grit release", move || run(grit, &["release", "-a", "one", &same]));
        }
        let wit = self.wit.as_ref()?;
        run(wit, &["init"]);
        for command in ["lock", "release"] {
            let symbol = format!("{}:{name}", scene.file);
            race.add(&format!("wit {command}"), move || run(wit, &[command, "--symbol", &symbol]));
        }
        Some(Daemon(scene))
    }

    /// What Wit's pre-commit hook runs.
    pub fn add_pre_commit<'a>(&'a self, race: &mut Race<'a>, scene: &'a Scene) -> Option<Daemon<'a>> {
        let (wit, main) = (self.wit.as_ref()?, &scene.sandbox.main);
        time(main.command(wit).arg("init"), &[0]);
        race.add("wit check-contracts", move || {
            time(main.command(wit).args(["check-contracts", &scene.file]), &[0])
        });
        Some(Daemon(scene))
    }

    pub fn add_clash<'a>(&'a self, race: &mut Race<'a>, scene: &'a Scene, args: &'a [&str]) {
        if let Some(clash) = &self.clash {
            race.add(&format!("clash {}", args[0]), move || {
                time(scene.me().command(clash).args(args), &[0, 2])
            });
        }
    }
}

impl Drop for Daemon<'_> {
    fn drop(&mut self) {
        let main = &self.0.sandbox.main;
        time(main.command("kill").arg(main.read(".wit/daemon.pid").trim()), &[0]);
    }
}
