//! `elbow serve` and `elbow token`.

use std::io::IsTerminal;
use std::path::Path;

use serde_json::json;

use crate::backend::{Store, wire};
use crate::cli::style::{FAINT, NAME, PLAIN, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::model::words::{ago, count};
use crate::model::{Error, ErrorCode, Result, Time, limits};
use crate::platform::process::interrupted;
use crate::serve::tokens::{self, Grant};
use crate::serve::{Options, Server};

#[derive(clap::Args)]
pub struct ServeArgs {
    /// Where to listen. It speaks plain HTTP, so beyond this machine put a TLS proxy in front
    #[arg(long, env = "ELBOW_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:7420")]
    listen: String,
    #[command(flatten)]
    database: Database,
    /// Requests a second that each token may send
    #[arg(long, value_name = "N", default_value_t = limits::TEAM_REQUEST_RATE, value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,
}

#[derive(clap::Args)]
pub struct TokenArgs {
    #[command(subcommand)]
    command: TokenCommand,
    #[command(flatten)]
    database: Database,
}

#[derive(clap::Args)]
struct Database {
    /// The path of an SQLite file, or a postgres:// URL
    #[arg(
        long,
        global = true,
        env = "ELBOW_DATABASE",
        hide_env_values = true,
        default_value = "elbow-team.db"
    )]
    database: String,
}

#[derive(clap::Subcommand)]
enum TokenCommand {
    /// Make a token for one person and space, and print it this once
    Create {
        /// The name that the person and their agents act under
        #[arg(value_name = "NAME")]
        person: String,
        /// The name of the repository that the team shares
        #[arg(long)]
        space: String,
    },
    /// Show who has tokens
    List {
        /// Only in this space
        #[arg(long)]
        space: Option<String>,
    },
    /// End a token, or all of a person's
    Revoke {
        /// A person's name, or a token or its id
        #[arg(value_name = "NAME_OR_ID")]
        which: String,
        /// Only in this space
        #[arg(long)]
        space: Option<String>,
    },
}

pub fn serve(context: &Context, args: &ServeArgs) -> Result<Exit> {
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false);
    // With `RUST_LOG` set, logging has started already.
    let _ = if std::io::stderr().is_terminal() {
        log.try_init()
    } else {
        log.json().flatten_event(true).try_init()
    };
    let options = Options { rate: args.rate, ..Options::default() };
    let server = Server::bind(&args.listen, <dyn Store>::open(&args.database.database)?, options)?;
    let url = format!("http://{}", server.address);
    tracing::info!(url, version = wire::VERSION, "listening");
    context.print(json!({ "url": url }), || format!("Listening on {url}"));
    server.run(interrupted()).map(|()| Exit::Done)
}

pub fn token(context: &Context, args: TokenArgs) -> Result<Exit> {
    let database = &args.database.database;
    let store = <dyn Store>::open(database)?;
    // A store reads a missing file as an empty one.
    let is_missing = !database.contains("://") && matches!(Path::new(database).try_exists(), Ok(false));
    if is_missing && !matches!(args.command, TokenCommand::Create { .. }) {
        return Err(Error::new(ErrorCode::NotFound, format!("there is no database file `{database}`"))
            .hint("pass the server's own with --database or ELBOW_DATABASE".to_owned()));
    }
    Ok(match args.command {
        TokenCommand::Create { person, space } => {
            let (token, Grant { id, name, space, .. }) = tokens::create(&*store, &person, &space)?;
            context.print(json!({ "token": token, "id": id, "name": name, "space": space }), || token.clone())
        }
        TokenCommand::List { space } => {
            let grants = tokens::list(&*store, space.as_deref())?;
            context.print(json!({ "tokens": grants }), || match &grants[..] {
                [] => "There are no tokens.".to_owned(),
                grants => table(grants).to_string(),
            })
        }
        TokenCommand::Revoke { which, space } => {
            let grants = tokens::revoke(&*store, &which, space.as_deref())?;
            let title = format!("Revoked {}", count(grants.len(), "token"));
            context.print(json!({ "revoked": grants }), || table(&grants).titled(&title))
        }
    })
}

fn table(grants: &[Grant]) -> Table {
    let row = |grant: &Grant| {
        let made = format!("made {}", ago(grant.created, Time::now()));
        [paint(PLAIN, &grant.id), paint(NAME, &grant.name), paint(PLAIN, &grant.space), paint(FAINT, made)]
    };
    grants.iter().map(row).collect()
}
