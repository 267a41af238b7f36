//! Adds to a JSON file and removes from it, keeping its comments and its layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::edit::Addition;

/// Leaves in `additions` those that were missing.
pub fn add(text: &str, additions: &mut Vec<Addition>) -> Result<String, String> {
    let (root, mut made) = (parse(text)?, Vec::new());
    for addition in additions.drain(..) {
        let Addition { parents, key, value, joins } = &addition;
        let mut object = root.object_value_or_create().ok_or("it does not hold an object")?;
        for parent in parents {
            object = object.object_value_or_create(parent).ok_or(format!("`{parent}` is not an object"))?;
        }
        if *joins {
            let list = object.array_value_or_create(key).ok_or(format!("`{key}` is not a list"))?;
            // The user may have tuned our entry, or written their own.
            if list.elements().iter().any(|element| element.to_string().contains("elbow hook ")) {
                continue;
            }
            list.append(input(value));
        } else if object.get(key).is_none() {
            object.append(key, input(value));
        } else {
            continue;
        }
        made.push(addition);
    }
    *additions = made;
    Ok(root.to_string())
}

/// Removes the additions that are still as we made them, and the containers that we made for them.
pub fn remove(text: &str, additions: &[Addition], before: &str) -> Result<String, String> {
    let (root, before) = (parse(text)?, parse(before)?.to_serde_value().unwrap_or_default());
    if let Some(object) = root.object_value() {
        additions.iter().for_each(|addition| remove_from(&object, &addition.parents, addition, &before));
    }
    Ok(root.to_string())
}

fn remove_from(object: &CstObject, parents: &[String], addition: &Addition, before: &Value) {
    let name = parents.first().unwrap_or(&addition.key);
    let Some(property) = object.get(name) else { return };
    let is_ours = |value: Option<Value>| value.as_ref() == Some(&addition.value);
    match (parents, property.object_value(), property.array_value()) {
        ([_, rest @ ..], Some(inner), _) => remove_from(&inner, rest, addition, &before[name]),
        ([], _, Some(list)) if addition.joins => {
            list.elements().into_iter().filter(|it| is_ours(it.to_serde_value())).for_each(|it| it.remove());
        }
        // A plain value, such as a format's version, is needed by whatever the user has added.
        ([], Some(inner), _) if is_ours(inner.to_serde_value()) => return property.remove(),
        _ => return,
    }
    let is_bare = property
        .value()
        .is_some_and(|it| it.to_string().trim_matches(['{', '}', '[', ']', ' ', '\t', '\n']).is_empty());
    if is_bare && before.get(name).is_none() {
        property.remove();
    }
}

fn parse(text: &str) -> Result<CstRootNode, String> {
    CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| error.to_string())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(values) => CstInputValue::Array(values.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
