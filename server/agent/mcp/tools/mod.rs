//! The table of tools. Each is the type of its arguments; it converts them, calls the engine and words the answer.

mod contract;
mod intents;
mod locks;
mod look;
mod status;
mod talk;

use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::context::{Context, Lines};
use super::schema;
use crate::model::Result;

pub const TOOLS: [Entry; 12] = [
    entry::<status::Status>(),
    entry::<look::Check>(),
    entry::<look::Diff>(),
    entry::<intents::Declare>(),
    entry::<intents::Finish>(),
    entry::<locks::Lock>(),
    entry::<locks::Release>(),
    entry::<contract::Contract>(),
    entry::<talk::Say>(),
    entry::<talk::Inbox>(),
    entry::<talk::Ask>(),
    entry::<talk::Who>(),
];

trait Tool: DeserializeOwned + JsonSchema {
    /// One word, since hosts join it to the server's name with `_` or `-`.
    const NAME: &str;
    const ONLY_READS: bool = false;

    fn run(self, context: &Context) -> Result<Lines>;
}

pub struct Entry {
    pub name: &'static str,
    pub describe: fn() -> rmcp::model::Tool,
    pub run: fn(&Context, Value) -> Result<Lines>,
}

const fn entry<T: Tool>() -> Entry {
    Entry {
        name: T::NAME,
        describe: || {
            let hints = ToolAnnotations::new().open_world(false);
            let hints = if T::ONLY_READS { hints.read_only(true) } else { hints.destructive(false) };
            schema::describe::<T>(T::NAME).with_annotations(hints)
        },
        run: |context, arguments| schema::read::<T>(arguments)?.run(context),
    }
}
