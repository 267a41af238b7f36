//! `elbow contract` and `elbow reply`.

use serde_json::json;

use super::contract_tables::{contract, drafted, hits, written};
use crate::cli::style::{GOOD, PLAIN, paint};
use crate::cli::{Context, Exit};
use crate::model::Result;
use crate::model::ledger::{GiveVerdict, NewItem, RemoveItems, ShowContract, WriteItems};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add an item to your contract, or update one; the owners of colliding items are told
    Add(AddArgs),
    /// Take items out of your contract
    Remove {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        /// Which of your intents; by default the newest
        #[arg(long, value_name = "NUMBER")]
        intent: Option<u64>,
    },
    /// Find open and landed items in all contracts
    Search {
        /// A name in any spelling, or `prefix*`
        pattern: String,
    },
    /// Show a contract with its shapes and verdicts
    Show {
        /// The intent's number; by default your newest
        intent: Option<u64>,
    },
    /// Propose items from your lane's own work
    Draft {
        /// Add them to your contract
        #[arg(long)]
        store: bool,
        #[command(flatten)]
        audience: Audience,
    },
}

#[derive(clap::Args)]
pub struct AddArgs {
    /// PATH:NAME, or KIND:NAME with the kind rust, py, ts, js, go, table, endpoint, tool, env, file or event
    #[arg(value_name = "NAME")]
    item: String,
    /// `provides` if you make or change it, `relies` if you need it to stay
    #[arg(long)]
    side: String,
    /// add, extend, change (the default), remove, rename or move
    #[arg(long)]
    op: Option<String>,
    /// What others build against: a signature, a type, a hunk or a plan
    #[arg(long, allow_hyphen_values = true)]
    shape: Option<String>,
    /// planned (the default), building or landed
    #[arg(long)]
    state: Option<String>,
    #[command(flatten)]
    audience: Audience,
}

#[derive(clap::Args)]
pub struct Audience {
    /// Also ask these actors for a verdict
    #[arg(long, num_args = 1.., value_name = "ACTOR")]
    mention: Vec<String>,
    /// Words for the thread
    #[arg(long)]
    text: Option<String>,
    /// Which of your intents; by default the newest, or else a new one
    #[arg(long, value_name = "NUMBER")]
    intent: Option<u64>,
}

#[derive(clap::Args)]
pub struct ReplyArgs {
    /// The number of the intent whose contract you answer
    thread: u64,
    /// compatible, depends-on, conflicts or duplicate
    verdict: String,
    /// What you will do
    text: Vec<String>,
    /// Answer only this item; repeat for several
    #[arg(long, value_name = "NAME")]
    item: Vec<String>,
}

pub fn run(context: &Context, command: Command) -> Result<Exit> {
    let engine = context.engine()?;
    match command {
        Command::Add(args) => {
            let item = NewItem {
                name: engine.item_name(&context.folder()?, &args.item)?.parse()?,
                symbol: None,
                side: args.side.parse()?,
                op: args.op.as_deref().map(str::parse).transpose()?,
                shape: args.shape,
                state: args.state.as_deref().map(str::parse).transpose()?,
            };
            write(context, vec![item], args.audience)
        }
        Command::Remove { names, intent } => {
            let folder = context.folder()?;
            let names =
                names.into_iter().map(|name| engine.item_name(&folder, &name).unwrap_or(name)).collect();
            let items = engine.remove_from_contract(RemoveItems { intent, names })?;
            let lines = items
                .iter()
                .map(|it| format!("{} {} ({})\n", paint(GOOD, "Removed"), paint(PLAIN, &it.name), it.side));
            Ok(context.print(json!({ "items": items }), || lines.collect()))
        }
        Command::Search { pattern } => {
            let found = engine.search_contracts(&pattern)?;
            Ok(context.print(&found, || hits(&found)))
        }
        Command::Show { intent } => {
            let reply = engine.ask(ShowContract(intent))?;
            Ok(context.print(&reply.answer, || contract(&reply.answer, &reply.me)))
        }
        Command::Draft { store, audience } => match engine.draft_contract()? {
            items if store && !items.is_empty() => write(context, items, audience),
            items => Ok(context.print(json!({ "items": items }), || drafted(&items))),
        },
    }
}

pub fn reply(context: &Context, args: ReplyArgs) -> Result<Exit> {
    let (thread, verdict, text) = (args.thread, args.verdict.parse()?, Some(args.text.join(" ")));
    let judged =
        context.engine()?.ask(GiveVerdict { thread, verdict, text, items: args.item, seen: None })?.answer;
    Ok(context.print(&judged, || {
        let items =
            judged.reviews.iter().map(|it| paint(PLAIN, format!("  {}'s {}", it.owner, it.name)) + "\n");
        format!("{} {verdict} in thread {thread}\n{}", paint(GOOD, "Replied"), items.collect::<String>())
    }))
}

fn write(context: &Context, items: Vec<NewItem>, audience: Audience) -> Result<Exit> {
    let (engine, Audience { mention: mentions, text, intent }) = (context.engine()?, audience);
    let stored = engine.write_contract(WriteItems { intent, items, mentions, text })?;
    Ok(context.print(&stored, || written(&stored)))
}
