//! `elbow demo`: a scratch repository in which four made-up people collide, checked by the real engine.

mod story;

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::land::{plan, trial};
use super::look::status;
use crate::cli::style::{FAINT, NAME, STRONG, paint};
use crate::cli::{Context, Exit, findings};
use crate::engine::trials::{Recipe, Request, Trial};
use crate::engine::{Engine, Identity, Scope, no_progress};
use crate::model::{Error, ErrorCode, OrError, Result, Time, words};

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder to build it in; by default a temporary one
    folder: Option<PathBuf>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let folder = empty_folder(args.folder)?;
    let story = story::tell(&folder)?;
    let engine = Engine::open(&story.mine, Identity::default())?;
    let report = engine.check(None, Scope::lane(), &no_progress)?;
    let (lanes, ledger) = (engine.lane_overview(None, &[], &no_progress)?, engine.ledger_overview()?);
    let trial = try_with_one_lane(&engine);
    let after_trial = engine.lane_overview(None, &[], &no_progress)?;

    let all: Vec<_> = report.findings().collect();
    let (file, other) = (story.mine.join(story::FILE), story.theirs.join(story::FILE));
    let answer = json!({ "folder": folder, "worktree": story.mine, "file": file, "otherWorktree": story.theirs, "findings": all, "trial": trial.as_ref().ok(), "plan": after_trial.plan });
    Ok(context.print(answer, || {
        let now = Time::now();
        let word = |path: &PathBuf| words::shell_word(&path.display().to_string()).into_owned();
        let command = |text: String| paint(STRONG, format!("$ {text}"));
        [
            paint(
                FAINT,
                format!("A made-up shop with four worktrees, in {}. You are kim.", folder.display()),
            ),
            format!(
                "\n\n{}\n{}{}",
                command("elbow status".into()),
                status::lanes(&lanes, now, status::ROWS_SHOWN),
                status::ledger(&ledger, now, status::ROWS_SHOWN)
            ),
            format!("{}\n{}\n\n", command("elbow check".into()), findings::render(&report)),
            format!(
                "{}\n{}\n\n",
                command(format!("elbow try {} -- {}", story::TRIED_LANE, story::CHECKS.join(" "))),
                trial.as_ref().map_or_else(|error| paint(FAINT, error), trial::render)
            ),
            format!("{}\n{}\n\n", command("elbow plan".into()), plan::render(&after_trial)),
            "To see it live, open these two in editors that run `elbow lsp`, and type in one of them:\n"
                .to_owned(),
            format!("  {}\n  {}\n", paint(NAME, word(&file)), paint(NAME, word(&other))),
            "Neovim 0.11 needs no plugin:\n".to_owned(),
            paint(NAME, format!("  nvim {} -c {}", word(&file), words::shell_word(&start_in_neovim()))),
        ]
        .concat()
    }))
}

/// It needs Python. Without that, the demo shows the error and goes on.
fn try_with_one_lane(engine: &Engine) -> Result<Trial> {
    let recipe = Recipe { command: story::CHECKS.map(str::to_owned).into(), setup: None };
    let lanes = vec![story::TRIED_LANE.to_owned()];
    let request = Request::new(lanes, recipe);
    let trial = engine.try_lanes(&request, &drop);
    let _ = engine.remove_trial_folder(&drop);
    trial
}

fn start_in_neovim() -> String {
    let binary = std::env::current_exe().unwrap_or_else(|_| "elbow".into());
    format!(
        r#"lua vim.diagnostic.config{{virtual_text=true}} vim.lsp.start{{cmd={{[[{}]],"lsp"}}}}"#,
        binary.display()
    )
}

fn empty_folder(wanted: Option<PathBuf>) -> Result<PathBuf> {
    let made = match wanted {
        Some(folder) if fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some()) => {
            return Err(Error::bad_input(format!("{} is not empty", folder.display()))
                .hint("name a new folder".to_owned()));
        }
        Some(folder) => fs::create_dir_all(&folder).map(|()| folder),
        None => tempfile::Builder::new().prefix("elbow-demo-").tempdir().map(tempfile::TempDir::keep),
    };
    made.and_then(dunce::canonicalize).or_error(ErrorCode::Io, "make the demo's folder")
}
