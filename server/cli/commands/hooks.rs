//! `elbow hook` and `elbow git-hook`.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use super::duration;
use crate::agent::{Host, git_hook, hook};
use crate::cli::style::{self, WARNING, paint};
use crate::cli::{Context, Exit};
use crate::engine::Engine;
use crate::model::{Error, Result, limits, words};

#[derive(clap::Args)]
pub struct AgentArgs {
    host: Host,
    /// Give up after this long [default: 300ms]
    #[arg(long, env = "ELBOW_HOOK_TIMEOUT", value_parser = duration)]
    timeout: Option<Duration>,
}

#[derive(clap::Args)]
pub struct GitArgs {
    #[arg(value_name = "NAME")]
    hook: GitHook,
    /// What git passes to the hook
    arguments: Vec<PathBuf>,
    /// Give up after this long [default: 2s]
    #[arg(long, env = "ELBOW_HOOK_TIMEOUT", value_parser = duration)]
    timeout: Option<Duration>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum GitHook {
    /// Refuses a staged change inside another's lock, and prints the other warnings
    PreCommit,
    /// Adds the Elbow-Intent trailer
    #[value(alias = "prepare-commit-msg")]
    CommitMsg,
}

pub fn agent(context: &Context, args: &AgentArgs) -> Exit {
    let (name, patience) = (context.identity.name.clone(), args.timeout.unwrap_or(limits::HOOK_TIME_MAX));
    // A host takes any other exit code for a denial.
    let _ = std::panic::catch_unwind(|| hook::run(args.host, name, patience));
    Exit::Done
}

/// Elbow's own trouble is a warning and exit 0, so that a hook manager that runs it lets the commit through.
pub fn git(context: &Context, args: &GitArgs) -> Result<Exit> {
    let engine = Engine::open(&context.folder()?, context.identity.clone())?;
    let patience = args.timeout.unwrap_or(limits::GIT_HOOK_TIME_MAX);
    if let GitHook::CommitMsg = args.hook {
        let file = args.arguments.first().ok_or_else(|| Error::bad_input("name the message's file"))?;
        let failure = git_hook::commit_msg(engine, file, patience).err();
        failure.iter().for_each(|error| warn("add the Elbow-Intent trailer", error));
        return Ok(context.print(json!({ "unchecked": failure }), String::new));
    }
    let verdict = git_hook::pre_commit(engine, patience);
    let (is_refused, findings) =
        (!verdict.refusals.is_empty(), [verdict.warnings, verdict.refusals].concat());
    for it in findings.iter().filter(|_| !context.json) {
        let label = paint(style::of(it.severity), format!("{}[{}]", it.severity.as_str(), it.code.as_str()));
        anstream::eprintln!("{label} {}:{} {}", words::plain(it.path.as_str()), it.line, it.message);
    }
    verdict.failure.iter().for_each(|error| warn("check this commit", error));
    if is_refused && !context.json {
        anstream::eprintln!("Elbow refused this commit. To commit anyway: git commit --no-verify");
    }
    // The installed script waits for this word, since a program that is broken can exit with any code.
    let word = || if is_refused { "refused".to_owned() } else { String::new() };
    context.print(json!({ "refused": is_refused, "findings": findings, "unchecked": verdict.failure }), word);
    Ok(if is_refused { Exit::No } else { Exit::Done })
}

fn warn(doing: &str, error: &Error) {
    let hint = error.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
    let text = format!("Elbow could not {doing}: {error}{hint}");
    anstream::eprintln!("{} {}", paint(WARNING, "warning[unchecked]"), words::plain(&text));
}
