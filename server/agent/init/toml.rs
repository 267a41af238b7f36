//! Adds to a TOML file and removes from it, keeping its comments and its layout.

use serde::Serialize;
use toml_edit::ser::ValueSerializer;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value};

use super::edit::Addition;

/// Leaves in `additions` those that were missing.
pub fn add(text: &str, additions: &mut Vec<Addition>) -> Result<String, String> {
    let (mut document, mut made) = (parse(text)?, Vec::new());
    for addition in additions.drain(..) {
        let (key, value) = (&addition.key, value_of(&addition)?);
        let mut table: &mut dyn TableLike = document.as_table_mut();
        for parent in &addition.parents {
            let mut new = Table::new();
            new.set_implicit(true);
            let item = table.entry(parent).or_insert(new.into());
            table = item.as_table_like_mut().ok_or(format!("`{parent}` is not a table"))?;
        }
        if addition.joins {
            let list = table.entry(key).or_insert(Array::new().into()).as_array_mut();
            let list = list.ok_or(format!("`{key}` is not a list"))?;
            if list.iter().any(|element| element.as_str() == value.as_str()) {
                continue;
            }
            list.push(value);
        } else if !table.contains_key(key) {
            table.insert(key, Item::from(value).into_table().map_or_else(|item| item, Item::Table));
        } else {
            continue;
        }
        made.push(addition);
    }
    *additions = made;
    Ok(if additions.is_empty() { text.to_owned() } else { document.to_string() })
}

/// Removes the additions that are still as we made them, and the containers that we made for them.
pub fn remove(text: &str, additions: &[Addition], before: &str) -> Result<String, String> {
    let mut document = parse(text)?;
    let [now, before] = [text, before].map(|text| toml_edit::de::from_str(text).unwrap_or_default());
    for addition in additions {
        remove_from(document.as_table_mut(), &addition.parents, addition, &now, &before);
    }
    Ok(document.to_string())
}

fn remove_from(
    table: &mut dyn TableLike,
    parents: &[String],
    addition: &Addition,
    now: &serde_json::Value,
    before: &serde_json::Value,
) {
    let name = parents.first().unwrap_or(&addition.key);
    let Some(item) = table.get_mut(name) else { return };
    let is_spent = match (parents, item) {
        ([_, rest @ ..], item) => item.as_table_like_mut().is_some_and(|inner| {
            remove_from(inner, rest, addition, &now[name], &before[name]);
            inner.is_empty()
        }),
        ([], Item::Value(Value::Array(list))) if addition.joins => {
            list.retain(|element| element.as_str() != addition.value.as_str());
            list.is_empty()
        }
        ([], _) => now[name] == addition.value,
    };
    // A comment above a table would go with it.
    let above = table.get(name).and_then(Item::as_table).and_then(|it| it.decor().prefix()?.as_str());
    if is_spent && before.get(name).is_none() && !above.is_some_and(|above| above.contains('#')) {
        table.remove(name);
    }
}

fn value_of(addition: &Addition) -> Result<Value, String> {
    addition.value.serialize(ValueSerializer::new()).map_err(|error| error.to_string())
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| error.to_string())
}
