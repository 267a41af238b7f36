//! `elbow join` and `elbow leave`.

use std::io::{self, BufRead, IsTerminal, Read};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};

use crate::cli::style::{NAME, PLAIN, paint};
use crate::cli::table::Table;
use crate::cli::{Context, Exit};
use crate::engine::{Joined, Left, Membership};
use crate::model::ledger::Lock;
use crate::model::words::{count, shell_word};
use crate::model::{Error, ErrorCode, OrError, Publish, Result, limits};

#[derive(clap::Args)]
#[command(after_help = "The token comes from ELBOW_TOKEN, or else from a prompt or standard input.")]
pub struct JoinArgs {
    /// The team server. Without it, shows the team that is joined, or changes --publish
    url: Option<String>,
    /// How much of your work is described to the team; never its text [default: saved]
    #[arg(long, value_name = "LEVEL", value_parser = levels())]
    publish: Option<Publish>,
    /// Send the token over plain HTTP, though the server is not on this machine
    #[arg(long, requires = "url")]
    allow_http: bool,
}

pub fn levels() -> impl TypedValueParser<Value = Publish> {
    PossibleValuesParser::new(["nothing", "commits", "saved", "unsaved"])
        .try_map(|word| serde_json::from_value(word.into()))
}

pub fn join(context: &Context, args: &JoinArgs) -> Result<Exit> {
    let engine = context.engine()?;
    let Joined { membership, left_behind } = match &args.url {
        Some(url) => engine.join(url, args.allow_http, args.publish, read_token)?,
        None => Joined { membership: engine.set_publish(args.publish)?, left_behind: None },
    };
    let (locks, intents, mutes) =
        left_behind.map(|board| (board.locks, board.intents, board.mutes)).unwrap_or_default();
    let mut answer = described(&membership);
    answer["localLocks"] = json!(locks);
    answer["localIntents"] = json!(intents);
    answer["localMutes"] = json!(mutes);
    Ok(context.print(answer, || {
        let Membership { name, space, server, .. } = &membership;
        let publish = membership.describe_level();
        let joined = paint(PLAIN, format!("Joined {space} at {server} as {name}. Publishing: {publish}."));
        let open = [(locks.len(), "local lock"), (intents.len(), "local intent")];
        let open: Vec<_> =
            open.into_iter().filter(|it| it.0 > 0).map(|(number, noun)| count(number, noun)).collect();
        let behind = format!(
            "The team does not see your {}. Lock or declare again what you still need.\n{}",
            open.join(" and "),
            table(&locks)
        );
        let muted: Vec<_> = mutes.iter().map(|glob| shell_word(glob)).collect();
        let muted = paint(PLAIN, format!("To keep your mutes on the team: elbow mute {}", muted.join(" ")));
        format!(
            "{joined}\n{}{}",
            if open.is_empty() { "" } else { &behind },
            if mutes.is_empty() { "" } else { &muted }
        )
    }))
}

pub fn leave(context: &Context) -> Result<Exit> {
    let Left { membership, released, local_locks } = context.engine()?.leave()?;
    let answer = json!({
        "left": membership.as_ref().map(described),
        "released": released.as_ref().ok(),
        "notReleased": released.as_ref().err(),
        "localLocks": local_locks,
    });
    Ok(context.print(answer, || {
        let team = membership.map_or("the team".to_owned(), |it| format!("{} at {}", it.space, it.server));
        let released = match &released {
            Ok(locks) => table(locks).titled("Released on the team"),
            Err(error) => {
                paint(PLAIN, format!("Your locks and lanes there stay until they expire: {error}")) + "\n"
            }
        };
        let left = paint(PLAIN, format!("Left {team}, and deleted the token."));
        format!("{left}\n{released}{}", table(&local_locks).titled("Local locks that hold again"))
    }))
}

fn read_token() -> Result<String> {
    let most = limits::NAME_BYTES_MAX;
    let read = match std::env::var("ELBOW_TOKEN").ok().filter(|token| !token.is_empty()) {
        Some(token) => Ok(token),
        None if io::stdin().is_terminal() => rpassword::prompt_password("Token: "),
        None => io::stdin().lock().take(most as u64 + 1).lines().next().unwrap_or_else(|| Ok(String::new())),
    };
    let token = read.or_error(ErrorCode::Io, "read the token")?;
    if token.len() > most {
        return Err(Error::new(ErrorCode::LimitExceeded, format!("a token may have at most {most} bytes")));
    }
    Ok(token)
}

/// Everything but the token.
fn described(team: &Membership) -> Value {
    json!({ "server": team.server, "space": team.space, "name": team.name, "publish": team.level() })
}

fn table(locks: &[Lock]) -> Table {
    locks.iter().map(|lock| [paint(PLAIN, &lock.symbol), paint(NAME, &lock.who)]).collect()
}
