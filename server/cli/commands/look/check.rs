//! `elbow check`.

use serde_json::json;

use crate::cli::context::show;
use crate::cli::formats::{self, Format};
use crate::cli::{Context, Exit, findings};
use crate::engine::{Report, check_against_base};
use crate::lanes::{AgainstBase, Location};
use crate::model::{Error, Result, Severity};

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders for the changed files in them
    #[arg(conflicts_with = "base")]
    paths: Vec<String>,
    /// Look from another lane, or from any revision
    #[arg(long, value_name = "NAME")]
    lane: Option<String>,
    /// For CI: fail only on what breaks against this branch, and leave the ledger alone
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    if context.json && args.format != Format::Text {
        return Err(Error::bad_input("--json and --format are two formats; give one"));
    }
    let report = report(context, args)?;
    let answer = json!({
        "findings": Vec::from_iter(report.findings()),
        "verdicts": report.verdicts,
        "files": report.files.len(),
        "compared": report.coverage,
        "notCompared": report.gaps,
    });
    match args.format {
        Format::Text => drop(context.print(answer, || findings::render(&report))),
        Format::Github => drop(context.print(answer, || formats::github(&report))),
        Format::Gitlab => {
            anstream::eprintln!("{}", findings::render(&report));
            show(formats::gitlab(&report).to_string());
        }
    }
    let has_error = report.findings().any(|finding| finding.severity == Severity::Error);
    Ok(match findings::exit(&report) {
        Exit::No if args.base.is_some() && !has_error => Exit::Done,
        exit => exit,
    })
}

fn report(context: &Context, args: &Args) -> Result<Report> {
    if let Some(base) = args.base.clone() {
        let location = Location::discover_clone(&context.folder()?)?;
        let against = AgainstBase { base, lane: args.lane.clone() };
        return context.with_progress(|progress| check_against_base(&location, against, progress));
    }
    let engine = context.engine()?;
    let scope = engine.scope(&context.folder()?, &args.paths)?;
    let report = context.with_progress(|progress| engine.check(args.lane.as_deref(), scope, progress))?;
    engine.note_presence();
    Ok(report)
}
