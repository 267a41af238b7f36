//! `elbow board`.

use std::sync::Arc;

use serde_json::json;

use crate::backend::{Sqlite, random_hex};
use crate::cli::style::{FAINT, NAME, paint};
use crate::cli::{Context, Exit};
use crate::engine::BackgroundFetch;
use crate::model::Result;
use crate::platform::process::interrupted;
use crate::serve::{self, Options, Server};

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let (engine, token) = (Arc::new(context.engine()?.reopened()), random_hex::<32>()?);
    engine.follow_ledger();
    let _fetching = BackgroundFetch::start(&engine.location);
    let store = Arc::new(Sqlite::in_folder(&engine.location.elbow_dir()));
    let options =
        Options { local_token: Some(token.clone()), worktree: Some(engine.clone()), ..Options::default() };
    let server = Server::bind(&format!("127.0.0.1:{}", args.port), store, options)?;
    // A browser sends what follows the `#` to no server, so it reaches no log.
    let url = format!("http://{}{}#{token}", server.address, serve::board::PATH);
    context.print(json!({ "url": url }), || {
        let note = "Whoever has this link can act as you. Ctrl+C ends it.";
        format!("The board is at {}\n{}", paint(NAME, &url), paint(FAINT, note))
    });
    server.run(interrupted()).map(|()| Exit::Done)
}
