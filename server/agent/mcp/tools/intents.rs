//! `declare` and `finish`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Tool;
use crate::agent::mcp::context::{Context, Lines, section};
use crate::agent::notes::{self, Note};
use crate::model::{Result, ledger};

/// Announce a task before you edit, and hear who is there already. The intent's number is also its thread.
/// The same description again updates it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Declare {
    description: String,
    #[serde(default)]
    files: Vec<String>,
    #[serde(default)]
    symbols: Vec<String>,
    /// You will only read
    #[serde(default)]
    review: bool,
    /// Mark it started now, not at your first edit
    #[serde(default)]
    start: bool,
    /// Your lane is one of several attempts at the task of this name
    attempt: Option<String>,
}

impl Tool for Declare {
    const NAME: &str = "declare";

    fn run(self, context: &Context) -> Result<Lines> {
        let (files, symbols) = (context.paths(&self.files)?, context.symbols(&self.symbols)?);
        let request = ledger::Declare { description: self.description, files, symbols, review: self.review };
        self.attempt.map(|task| context.engine.mark_attempts(Some(task), Vec::new())).transpose()?;
        let mut declared = context.engine.declare(request)?;
        if self.start {
            declared.intent = context.engine.ask(ledger::Start(Some(declared.intent.id)))?.answer;
        }
        let alone = if declared.has_conflicts { "" } else { " Nobody else is there." };
        let done = format!("Intent {} is {}.{alone}", declared.intent.id, declared.intent.state);
        let conflicts =
            notes::in_full(&context.engine, declared.conflicts.iter().map(Note::of_overlap).collect());
        Ok([vec![done], section("Already there", conflicts)].concat())
    }
}

/// End your intent: it releases your locks, lands your contract and lists your open warnings.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Finish {
    /// What you changed, for whoever comes next
    summary: Option<String>,
    /// You gave the task up
    #[serde(default)]
    abandon: bool,
    /// Default: your newest
    intent: Option<u64>,
}

impl Tool for Finish {
    const NAME: &str = "finish";

    fn run(self, context: &Context) -> Result<Lines> {
        let ledger::Finished { intent, released, told } =
            context.engine.finish(self.intent, self.abandon, self.summary)?;
        let released = section("Released", released.iter().map(|lock| lock.symbol.to_string()));
        let open = context.engine.open_warnings_after(&intent);
        let warnings = section("Open warnings", notes::in_full(&context.engine, Note::of_open(&open)));
        let done = vec![format!("Intent {} is {}.", intent.id, intent.state)];
        Ok([done, warnings, released, section("Told", told)].concat())
    }
}
