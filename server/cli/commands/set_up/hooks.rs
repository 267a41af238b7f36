//! `elbow hook`, `elbow git-hook` and `elbow publish`.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use crate::agent::{Host, git_hook, hook, publisher};
use crate::cli::commands::duration;
use crate::cli::style::{self, WARNING, paint};
use crate::cli::{Context, Exit};
use crate::engine::{Engine, Identity};
use crate::model::{Error, Result, limits, words};

#[derive(clap::Args)]
pub struct AgentArgs {
    host: Host,
    /// Leave the rest to a later hook after this long [default: 2s]
    #[arg(long, env = "ELBOW_HOOK_TIMEOUT")]
    timeout: Option<String>,
    /// Finish the checks of a hook that had no time, and store the result for a later one
    #[arg(long, hide = true)]
    deferred: bool,
}

#[derive(clap::Args)]
pub struct GitArgs {
    #[arg(value_name = "NAME")]
    hook: GitHook,
    /// What git passes to the hook
    arguments: Vec<PathBuf>,
    /// Give up after this long [default: 2s]
    #[arg(long, env = "ELBOW_HOOK_TIMEOUT")]
    timeout: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum GitHook {
    /// Refuses a staged change inside another's lock, and prints the other warnings
    PreCommit,
    /// Notes a template, so that a commit which leaves it untouched is still called off
    PrepareCommitMsg,
    /// Adds the Elbow-Intent trailer
    CommitMsg,
    /// Publishes your lane, if this clone has joined a team
    PostCommit,
}

pub fn agent(context: &Context, args: &AgentArgs) -> Exit {
    let (name, timeout) =
        (context.identity.name.clone(), timeout(args.timeout.as_deref(), limits::HOOK_TIME_MAX));
    // A host takes any other exit code for a denial.
    let _ = std::panic::catch_unwind(|| match args.deferred {
        true => hook::run_deferred(args.host, name),
        false => hook::run(args.host, name, timeout),
    });
    Exit::Done
}

/// Not as the agent, whom a request would bring back online after its session has ended.
pub fn publish(context: &Context) -> Result<Exit> {
    publisher::run(&Engine::open(&context.folder()?, Identity::default())?).map(|()| Exit::Done)
}

/// Elbow's own trouble is a warning and exit 0, so that a hook manager that runs it lets the commit through.
pub fn git(context: &Context, args: &GitArgs) -> Result<Exit> {
    let engine = Engine::open(&context.folder()?, context.identity.clone())?;
    let timeout = timeout(args.timeout.as_deref(), limits::GIT_HOOK_TIME_MAX);
    if matches!(args.hook, GitHook::PostCommit) {
        publisher::after_commit(&engine, timeout);
        return Ok(context.print(json!({}), String::new));
    }
    if !matches!(args.hook, GitHook::PreCommit) {
        let file = args.arguments.first().ok_or_else(|| Error::bad_input("name the message's file"))?;
        let failure = match (args.hook, args.arguments.get(1)) {
            (GitHook::CommitMsg, _) => git_hook::commit_msg(engine, file, timeout).err(),
            (_, Some(source)) if source == "template" => {
                git_hook::note_template(&engine.location, file).err()
            }
            _ => None,
        };
        failure.iter().for_each(|error| warn("add the Elbow-Intent trailer", error));
        return Ok(context.print(json!({ "unchecked": failure }), String::new));
    }
    let verdict = git_hook::pre_commit(engine, timeout);
    let (is_refused, findings) =
        (!verdict.refusals.is_empty(), [verdict.warnings, verdict.refusals].concat());
    for it in findings.iter().filter(|_| !context.json) {
        let label = paint(style::of(it.severity), format!("{}[{}]", it.severity.as_str(), it.code.as_str()));
        anstream::eprintln!("{label} {}:{} {}", words::plain(it.path.as_str()), it.line, it.for_shell());
    }
    verdict.failure.iter().for_each(|error| warn("check this commit", error));
    if is_refused && !context.json {
        // Only a person gets to decide that a lock does not matter.
        let way_out =
            if context.identity.agent.is_none() { " To commit anyway: git commit --no-verify" } else { "" };
        anstream::eprintln!("Elbow refused this commit.{way_out}");
    }
    // The installed script waits for this word, since a program that is broken can exit with any code.
    let word = || if is_refused { "refused".to_owned() } else { String::new() };
    context.print(json!({ "refused": is_refused, "findings": findings, "unchecked": verdict.failure }), word);
    Ok(if is_refused { Exit::No } else { Exit::Done })
}

/// A slip in this setting must not switch the hooks off.
fn timeout(timeout: Option<&str>, usual: Duration) -> Duration {
    timeout.filter(|text| !text.is_empty()).map_or(Ok(usual), duration).unwrap_or_else(|advice| {
        anstream::eprintln!("{} the hook's timeout is ignored: {advice}", paint(WARNING, "note:"));
        usual
    })
}

fn warn(doing: &str, error: &Error) {
    let hint = error.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
    let text = format!("Elbow could not {doing}: {error}{hint}");
    anstream::eprintln!("{} {}", paint(WARNING, "warning[unchecked]"), words::plain(&text));
}
