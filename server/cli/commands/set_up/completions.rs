//! `elbow completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::cli::{Cli, Context, Exit};

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(context: &Context, args: &Args) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "elbow", &mut script);
    let script = String::from_utf8_lossy(&script);
    context.print(json!({ "script": script }), || script.to_string())
}
