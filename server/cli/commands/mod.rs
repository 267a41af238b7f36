//! The table of commands.

mod claim;
mod demo;
mod land;
mod look;
mod set_up;
mod talk;
mod team;

use std::time::Duration;

use clap::Subcommand;

use self::claim::{attempts, contracts, intents, locks};
use self::land::{plan, resolve, trial};
use self::look::{board, check, diff, log, mute, status, symbols};
use self::set_up::{completions, doctor, hooks, init, man};
use self::talk::{messages, presence};
use self::team::{fetch, membership, serve, shared};
use super::{Context, Exit};
use crate::model::Result;
use crate::platform::process::interrupted;
use crate::{agent, lsp};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show every lane, which of them collide, and all locks, intents and contracts
    Status(status::Args),
    /// Show the findings in the named files, else in those that this worktree changed or has a contract in
    Check(check::Args),
    /// Merge lanes in a scratch checkout, and run the project's checks there
    Try(trial::Args),
    /// Show in which order the lanes can land, and what each later one must fix
    Plan,
    /// Show another lane's own work
    Diff(diff::Args),
    /// Propose a result for the files on which a merge or a rebase has stopped
    Resolve(resolve::Args),
    /// List the names in a file that can be locked
    Symbols(symbols::Args),
    /// Say what you are about to do, and hear who is there already
    Declare(intents::DeclareArgs),
    /// Finish your intent and release its locks
    Done(intents::FinishArgs),
    /// Give up your intent and release its locks
    Abandon(intents::FinishArgs),
    /// Mark lanes as alternatives for one task, which then neither warn nor lock each other
    Attempt(attempts::Args),
    /// Lock symbols: all of them, or none
    Lock(locks::LockArgs),
    /// Release locks
    Release(locks::ReleaseArgs),
    /// Show who holds a lock on a symbol, why, and who waits for it
    Inspect(locks::InspectArgs),
    /// Say what your work provides and relies on, and read what others' does
    #[command(subcommand)]
    Contract(contracts::Command),
    /// Give your verdict on a contract
    Reply(contracts::ReplyArgs),
    /// Send a short message to the room, to one actor, or to a thread
    Say(messages::SayArgs),
    /// Read your unread direct, thread and room messages
    Inbox(messages::InboxArgs),
    /// Read earlier messages of the room, a thread or a conversation
    History(messages::HistoryArgs),
    /// Get the messages of an intent's thread
    Follow(messages::FollowArgs),
    /// Ask the observer a question, or look up its ticket
    Ask(messages::AskArgs),
    /// Answer a question
    Answer(messages::AnswerArgs),
    /// List who is online, away or offline
    Who,
    /// Become the observer, who gets the agents' questions
    Observe(presence::ObserveArgs),
    /// Say that you are away, or back
    Away(presence::AwayArgs),
    /// Go by another name: a new one, or an away or offline one with its inbox
    Name(presence::NameArgs),
    /// Serve a live page of lanes, collisions, locks, contracts and questions
    Board(board::Args),
    /// Show what has happened in the ledger
    Log(log::Args),
    /// Hear nothing about some lanes, paths or people
    Mute(mute::Args),
    /// Hear about them again
    Unmute(mute::Args),
    /// Bring colleagues' branches and open pull requests, and move none of your refs
    Fetch(fetch::Args),
    /// Share locks, intents and work in progress with a team, through its server
    Join(membership::JoinArgs),
    /// Go back to this repository's own ledger
    Leave,
    /// Print exactly what a team server gets about this worktree
    Shared(shared::Args),
    /// Run a team server
    Serve(serve::ServeArgs),
    /// Create, list and revoke a team server's tokens
    Token(serve::TokenArgs),
    /// Wire Elbow into git's hooks and the coding agents that you use
    Init(init::Args),
    /// Say what works, what does not, and how to fix it
    Doctor,
    /// Make a scratch repository with colliding worktrees, and check it
    Demo(demo::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Write the manual pages into a folder
    Man(man::Args),
    /// Run the MCP server on standard input and output
    Mcp,
    /// Answer one hook event of an agent host, on standard input and output
    Hook(hooks::AgentArgs),
    /// Do the work of one of git's hooks
    GitHook(hooks::GitArgs),
    /// Tell the team of this worktree's work, as hooks do in the background
    #[command(hide = true)]
    Publish,
    /// Run the language server on standard input and output
    Lsp {
        /// Accepted because some clients always pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Status(args) => status::run(context, &args),
            Self::Check(args) => check::run(context, &args),
            Self::Plan => plan::run(context),
            Self::Try(args) => trial::run(context, args),
            Self::Diff(args) => diff::run(context, &args),
            Self::Resolve(args) => resolve::run(context, &args),
            Self::Symbols(args) => symbols::run(context, args),
            Self::Declare(args) => intents::declare(context, args),
            Self::Done(args) => intents::finish(context, args, false),
            Self::Abandon(args) => intents::finish(context, args, true),
            Self::Attempt(args) => attempts::run(context, args),
            Self::Lock(args) => locks::lock(context, args),
            Self::Release(args) => locks::release(context, args),
            Self::Inspect(args) => locks::inspect(context, &args),
            Self::Contract(command) => contracts::run(context, command),
            Self::Reply(args) => contracts::reply(context, args),
            Self::Say(args) => messages::say(context, args),
            Self::Inbox(args) => messages::inbox(context, &args),
            Self::History(args) => messages::history(context, args),
            Self::Follow(args) => messages::follow(context, &args),
            Self::Ask(args) => messages::ask(context, &args),
            Self::Answer(args) => messages::answer(context, &args),
            Self::Who => presence::who(context),
            Self::Observe(args) => presence::observe(context, &args),
            Self::Away(args) => presence::away(context, &args),
            Self::Name(args) => presence::name(context, args),
            Self::Board(args) => board::run(context, &args),
            Self::Log(args) => log::run(context, &args),
            Self::Mute(args) => mute::run(context, args, true),
            Self::Unmute(args) => mute::run(context, args, false),
            Self::Fetch(args) => fetch::run(context, &args),
            Self::Join(args) => membership::join(context, &args),
            Self::Leave => membership::leave(context),
            Self::Shared(args) => shared::run(context, &args),
            Self::Serve(args) => serve::serve(context, &args),
            Self::Token(args) => serve::token(context, args),
            Self::Doctor => doctor::run(context),
            Self::Demo(args) => demo::run(context, args),
            Self::Completions(args) => Ok(completions::run(context, &args)),
            Self::Man(args) => man::run(context, &args),
            Self::Init(args) => init::run(context, &args),
            Self::Mcp => agent::mcp::run(context.identity.name.clone(), context.folder()?, interrupted())
                .map(|()| Exit::Done),
            Self::Hook(args) => Ok(hooks::agent(context, &args)),
            Self::GitHook(args) => hooks::git(context, &args),
            Self::Publish => hooks::publish(context),
            Self::Lsp { .. } => lsp::run(context.identity.clone())
                .map(|is_orderly| if is_orderly { Exit::Done } else { Exit::No }),
        }
    }
}

/// `90s`, `30m`, `1h 30m`.
fn duration(text: &str) -> Result<Duration, String> {
    let parsed = text.parse::<jiff::SignedDuration>().ok().and_then(|duration| duration.try_into().ok());
    parsed.ok_or_else(|| "write a duration with its unit, such as 90s, 30m or 2h".to_owned())
}
