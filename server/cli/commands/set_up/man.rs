//! `elbow man`.

use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;
use serde_json::json;

use crate::cli::{Cli, Context, Exit};
use crate::model::{ErrorCode, OrError, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The folder for elbow.1 and a page for each command, such as ~/.local/share/man/man1
    folder: PathBuf,
}

pub fn run(context: &Context, Args { folder }: &Args) -> Result<Exit> {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .or_error(ErrorCode::Io, format_args!("write the manual pages in {}", folder.display()))?;
    Ok(context.print(json!({ "folder": folder.to_string_lossy() }), String::new))
}
