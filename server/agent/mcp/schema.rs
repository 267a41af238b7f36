//! A tool's arguments: their schema, kept small since every prompt pays for it, and their reading.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::ledger::check_count;
use crate::model::{Error, Result, words};

/// The type's doc comment describes the tool, and its fields' describe the arguments.
pub fn describe<T: JsonSchema>(name: &'static str) -> rmcp::model::Tool {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema =
        settings.with_transform(RecursiveTransform(simplify)).into_generator().into_root_schema_for::<T>();
    let description = schema.remove("description").and_then(|it| it.as_str().map(str::to_owned));
    rmcp::model::Tool::new(name, description.unwrap_or_default(), std::mem::take(schema.ensure_object()))
}

/// Leaves what every host's model understands: one type, and no null.
fn simplify(schema: &mut Schema) {
    for keyword in ["$schema", "title", "default", "format", "minimum", "additionalProperties"] {
        schema.remove(keyword);
    }
    let Some(object) = schema.as_object_mut() else { return };
    if let Some(Value::Array(types)) = object.get("type") {
        object["type"] = types.first().cloned().unwrap_or_default();
    }
    if let Some(Value::Array(words)) = object.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
    if let Some(Value::String(description)) = object.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

/// Its error names the argument and what belongs there.
pub fn read<T: DeserializeOwned>(mut arguments: Value) -> Result<T> {
    // Some models fill in every argument, with null for those that they do not mean.
    if let Some(arguments) = arguments.as_object_mut() {
        arguments.retain(|_, value| !value.is_null());
        // Each entry is looked up on disk before the ledger would count them.
        for (name, value) in &*arguments {
            value.as_array().map_or(Ok(()), |list| check_count(list, name))?;
        }
    }
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        Error::bad_input(format!("bad arguments: {}", words::shortened(&error.to_string(), 400)))
    })
}
