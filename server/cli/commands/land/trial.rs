//! `elbow try`.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use crate::cli::commands::duration;
use crate::cli::style::{ERROR, FAINT, GOOD, NAME, PLAIN, WARNING, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::engine::trials::{Failure, NOT_MADE_HERE, Recipe, Request, Trial, TrialStep};
use crate::model::words::{self, count};
use crate::model::{ErrorCode, Result, limits};

/// More lanes than this that were not made here are counted, and not listed.
const STRANGERS_SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(
    after_help = "Exit 0: passed. Exit 1: failed. Exit 2: could not try, or a named lane was left out."
)]
pub struct Args {
    /// Lanes to merge with yours. With none, all whose commits were made in this clone
    #[arg(value_name = "LANE")]
    lanes: Vec<String>,
    /// Take only the named lanes, and not yours as well
    #[arg(long, requires = "lanes")]
    only: bool,
    /// Try the named lanes as they would land: the first, then the first two, and so on
    #[arg(long, requires = "lanes")]
    steps: bool,
    /// A shell line to run before the command each time, such as 'npm install'
    #[arg(long, value_name = "CMD", requires = "command")]
    setup: Option<String>,
    /// Remember the command and the setup for this repository, and for your editor
    #[arg(long, requires = "command")]
    save: bool,
    /// Try again, at low priority, whenever the lanes have changed and gone quiet
    #[arg(long)]
    watch: bool,
    /// Run the command even on merges whose result is known
    #[arg(long)]
    again: bool,
    /// Stop a run that takes longer than this [default: 30m]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    timeout: Option<Duration>,
    /// Remove the trial's folder, to free its space, and run nothing
    #[arg(long, conflicts_with_all = ["lanes", "command", "watch", "again"])]
    clean: bool,
    /// The project's checks: a program and its arguments, or one shell line. By default the saved command
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let engine = context.engine()?;
    let spinner = Spinner::new(context);
    if args.clean {
        let (folder, bytes) = engine.remove_trial_folder(&|step| spinner.show(&step))?;
        let text = || paint(PLAIN, format!("Removed {} ({} MiB).", folder.display(), bytes >> 20));
        return Ok(context.print(json!({ "folder": folder, "bytes": bytes }), text));
    }
    let has_command = !args.command.is_empty();
    let recipe = if has_command {
        Recipe { command: args.command, setup: args.setup }
    } else {
        engine.saved_recipe()?
    };
    let timeout = args.timeout.unwrap_or(limits::TRIAL_TIME);
    let (only_named, in_steps, again) = (args.only, args.steps, args.again);
    let request = Request { only_named, in_steps, again, timeout, ..Request::new(args.lanes, recipe) };
    let attempt =
        || if args.watch { watch(context, &request, &spinner) } else { once(context, &request, &spinner) };
    let result = if args.save { engine.saving(&request.recipe, attempt) } else { attempt() };
    result.map_err(|error| match &error.hint {
        Some(hint) if error.code == ErrorCode::NotFound && !has_command => {
            let hint = format!("{hint}; a command goes after `--`");
            error.hint(hint)
        }
        _ => error,
    })
}

fn once(context: &Context, request: &Request, spinner: &Spinner) -> Result<Exit> {
    let trial = context.engine()?.try_lanes(request, &|step| spinner.show(&step));
    spinner.clear();
    Ok(print(context, &trial?))
}

fn watch(context: &Context, request: &Request, spinner: &Spinner) -> Result<Exit> {
    let watched = context.engine()?.watch_lanes(request, &|step| spinner.show(&step), |trial| {
        spinner.clear();
        trial.map_or_else(|error| context.fail(&error), |trial| print(context, &trial));
        if !context.json {
            anstream::eprintln!("{}\n", paint(FAINT, "Watching the lanes. Ctrl+C ends it."));
        }
        true
    });
    spinner.clear();
    watched.map(|()| Exit::Done)
}

fn print(context: &Context, trial: &Trial) -> Exit {
    context.print(trial, || render(trial));
    match trial {
        _ if trial.left_out.iter().any(|it| it.was_asked_for) => Exit::Trouble,
        Trial { passed: true, .. } => Exit::Done,
        _ if trial.failures.is_empty() => Exit::Trouble,
        _ => Exit::No,
    }
}

/// The verdicts come last, where the eye is.
pub fn render(trial: &Trial) -> String {
    let mut text: String = trial.failures.iter().map(|failure| with_output(failure, trial)).collect();
    let (strangers, others): (Vec<_>, Vec<_>) =
        trial.left_out.iter().partition(|it| it.reason == NOT_MADE_HERE && !it.was_asked_for);
    let listed = others.iter().chain(strangers.iter().take(STRANGERS_SHOWN));
    let more = strangers.get(STRANGERS_SHOWN..).filter(|rest| !rest.is_empty());
    text += &listed
        .map(|it| vec![paint(NAME, &it.lane), paint(PLAIN, &it.reason)])
        .chain(more.map(|rest| vec![paint(FAINT, format!("and {} more; see --json", rest.len()))]))
        .collect::<Table>()
        .titled("Left out");
    if trial.groups.len() > 1 && !trial.in_steps {
        let rows = trial.groups.iter().map(|lanes| [paint(NAME, lanes.join(", "))]);
        text += &rows.collect::<Table>().titled("Lanes conflict, so they were tried in these groups");
    }
    for failure in &trial.failures {
        text += &format!("{} {}\n", paint(ERROR, "Failed:"), paint(PLAIN, failure.summary(&trial.trunk)));
    }
    if let Some(caveat) = trial.caveat() {
        text += &(paint(WARNING, caveat) + "\n");
    }
    let style = if trial.passed { GOOD } else { FAINT };
    let runs =
        if trial.runs == 0 { "known from an earlier trial".to_owned() } else { count(trial.runs, "run") };
    match trial.groups.is_empty() {
        true => text + &paint(WARNING, "Nothing was tried."),
        false => text + &paint(style, format!("{} ({runs}).", trial.summary())),
    }
}

fn with_output(failure: &Failure, trial: &Trial) -> String {
    let output: String = failure.output.lines().map(|line| format!("  {line}\n")).collect();
    format!("{}\n{output}\n", paint(ERROR, failure.summary(&trial.trunk)))
}

/// Shows what runs now: in place on a terminal, and else as a line for each run.
struct Spinner {
    bar: parking_lot::Mutex<Option<ProgressBar>>,
    is_quiet: bool,
}

impl Spinner {
    fn new(context: &Context) -> Self {
        Self { bar: None.into(), is_quiet: context.json }
    }

    fn show(&self, step: &TrialStep) {
        let message = words::plain(&step.to_string()).into_owned();
        if std::io::stderr().is_terminal() {
            self.clear();
            let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
            let bar =
                ProgressBar::new_spinner().with_style(style.unwrap_or(ProgressStyle::default_spinner()));
            bar.enable_steady_tick(Duration::from_millis(200));
            *self.bar.lock() = Some(bar.with_message(message));
        } else if !self.is_quiet {
            anstream::eprintln!("{message}");
        }
    }

    fn clear(&self) {
        self.bar.lock().take().inspect(|bar| bar.finish_and_clear());
    }
}
