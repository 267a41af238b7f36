//! `elbow init`.

use std::env;
use std::io::IsTerminal;
use std::path::Path;

use serde_json::json;

use crate::agent::Host;
use crate::agent::init::{self, Edit, Journal, Machine, Plan, Step};
use crate::cli::context::show;
use crate::cli::style::{BAD, FAINT, GOOD, NAME, PLAIN, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::engine::fetch_health;
use crate::lanes::{self, Text};
use crate::model::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Wire these hosts, not those that are found
    #[arg(long, num_args = 1.., conflicts_with = "undo")]
    host: Vec<Host>,
    /// Take back what `init` did, and keep what you have changed since
    #[arg(long)]
    undo: bool,
    /// Show each line that would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first, as when there is no terminal
    #[arg(long, short)]
    yes: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let location = &context.engine()?.location;
    let mut journal = Journal::open(location)?;
    let Plan { steps, hosts, mut notes } = match args.undo {
        true => journal.undoing().map(|(steps, notes)| Plan { steps, notes, ..Plan::default() })?,
        false => init::plan(location, &machine(), &args.host)?,
    };
    let name = |file: &Path| file.strip_prefix(&location.root).unwrap_or(file).display().to_string();
    if !context.json {
        let row = |step: &Step| {
            let target = step.link_target().map(|it| format!(" -> {}", name(&it))).unwrap_or_default();
            [paint(PLAIN, verb(step)), paint(NAME, name(&step.file) + &target), paint(FAINT, &step.purpose)]
        };
        show(match args.dry_run {
            true => steps.iter().map(|step| format!("{}\n{}", row(step).join(" "), patch(step))).collect(),
            false => steps.iter().map(row).collect::<Table>().to_string(),
        });
    }
    let describe = |step: &Step| {
        let target = step.link_target().map(|it| it.to_string_lossy().into_owned());
        json!({ "action": verb(step), "file": step.file.to_string_lossy(), "linkTarget": target, "purpose": step.purpose })
    };
    let changes: Vec<_> = steps.iter().map(describe).collect();
    if !args.dry_run {
        if !(steps.is_empty() || args.yes || context.json || agrees()) {
            show("Nothing was changed.".to_owned());
            return Ok(Exit::No);
        }
        if args.undo { journal.undo(&steps) } else { journal.make(&steps) }?;
    }
    let fetching = fetch_health(location).filter(|_| !args.undo);
    notes.extend(fetching.map(|it| format!("Fetching: {}.", it.message)));
    let hosts: Vec<_> = hosts.into_iter().map(Host::name).collect();
    let answer = json!({ "changes": changes, "hosts": hosts, "notes": notes, "dryRun": args.dry_run });
    Ok(context.print(answer, || {
        let alone =
            (hosts.is_empty() && !args.undo).then_some("No agent host was found. Name one with --host.");
        let notes = notes.iter().map(String::as_str).chain(alone);
        let notes: String = notes.map(|note| format!("\n- {}", paint(PLAIN, note))).collect();
        format!("{}{notes}", outcome(args, &steps))
    }))
}

fn outcome(args: &Args, steps: &[Step]) -> &'static str {
    match (steps, args.undo) {
        ([], true) => "There is nothing to undo.",
        ([], false) => "All is wired already.",
        _ if args.dry_run => "\nNothing was changed.",
        (_, true) => "\nUndone.",
        (_, false) => "\nDone. `elbow init --undo` takes it back.",
    }
}

pub fn machine() -> Machine {
    Machine {
        home: env::home_dir(),
        programs: env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(),
        codex_home: env::var_os("CODEX_HOME").filter(|home| !home.is_empty()).map(Into::into),
        own_folder: env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned())),
    }
}

fn agrees() -> bool {
    if !std::io::stdin().is_terminal() || !std::io::stdout().is_terminal() {
        return true;
    }
    anstream::eprint!("\nGo ahead? [Y/n] ");
    let answer = std::io::stdin().lines().next().and_then(Result::ok);
    answer.is_some_and(|answer| matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes"))
}

fn verb(step: &Step) -> &'static str {
    match (&step.edit, &step.before, &step.after) {
        (Edit::Move(_), ..) => "move",
        (_, None, _) => "create",
        (_, _, None) => "remove",
        _ => "change",
    }
}

/// Only the lines that change: those around them may hold keys.
fn patch(step: &Step) -> String {
    let [before, after] = [&step.before, &step.after]
        .map(|text| Text::new(text.clone().unwrap_or_default().into()).unwrap_or_default());
    let mut patch = String::new();
    for hunk in lanes::diff(&before, &after) {
        for (style, sign, text, lines) in [(BAD, '-', &before, hunk.before), (GOOD, '+', &after, hunk.after)]
        {
            patch.extend(lines.map(|it| {
                paint(style, format!("  {sign} {}", String::from_utf8_lossy(text.line(it)))) + "\n"
            }));
        }
    }
    patch
}
