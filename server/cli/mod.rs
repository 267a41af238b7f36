//! The command line. Each command converts its arguments, calls the engine and prints its answer.

mod commands;
mod context;
mod findings;
mod formats;
mod help;
mod logging;
mod style;
mod table;

use std::mem::replace;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use self::commands::Command;
use self::context::{Context, Exit};
use crate::model::Error;

/// Tells you, while you type, that someone else is working on the same code.
///
/// Exit 0: done, or nothing at warning level. Exit 1: refused, or warnings. Exit 2: bad usage, or could not check.
#[derive(Parser)]
#[command(
    name = "elbow",
    version,
    max_term_width = 110,
    after_help = "Nothing needs setting up. Try `elbow demo`."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object, errors included
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// Act under this name, as ELBOW_AS does
    #[arg(long = "as", global = true, value_name = "NAME", display_order = 101)]
    name: Option<String>,
}

pub fn main() -> ExitCode {
    logging::start();
    let exit = match Cli::try_parse() {
        Ok(cli) => {
            let context = Context::new(cli.json, cli.name);
            cli.command.run(&context).unwrap_or_else(|error| context.fail(&error))
        }
        // An agent's host takes any other exit code for a denial.
        Err(error) if is_hook() => {
            let _ = error.print();
            Exit::Done
        }
        Err(error) if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") => {
            Context::new(true, None).fail(&usage_error(&error))
        }
        // Grouping is left until help is asked for, so that no other run pays for it.
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
            ) =>
        {
            help::with_groups(Cli::command()).try_get_matches().err().unwrap_or(error).exit()
        }
        Err(error) => error.exit(),
    };
    ExitCode::from(exit as u8)
}

/// Whether the command is `hook`, on a command line that cannot be parsed.
fn is_hook() -> bool {
    let mut is_name = false;
    let command = std::env::args_os().skip(1).find(|word| {
        let is_option = replace(&mut is_name, word == "--as") || word.as_encoded_bytes().starts_with(b"-");
        word == "hook" || !is_option
    });
    command.is_some_and(|command| command == "hook")
}

fn usage_error(error: &clap::Error) -> Error {
    let text = error.render().to_string();
    let (message, advice) = text.split_once("\n\n").unwrap_or((&text, ""));
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    Error::bad_input(one_line(message.trim_start_matches("error: "))).hint(one_line(advice))
}
