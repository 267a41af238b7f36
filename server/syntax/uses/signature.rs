//! Signatures as text, and which of their differences matter to a caller.

use super::facts::Item;
use super::shape::Shape;
use crate::syntax::Kind;

/// The words and signs of a signature, without what a formatter may change.
pub fn tokens(signature: &str) -> Vec<String> {
    let mut tokens: Vec<String> = Vec::new();
    let mut in_word = false;
    for character in signature.chars().map(|character| if character == '\'' { '"' } else { character }) {
        let is_word = character.is_alphanumeric() || character == '_';
        if matches!(character, ')' | ']' | '}' | '>') {
            tokens.pop_if(|last| last == "," || last == ";");
        }
        match tokens.last_mut() {
            Some(last) if is_word && in_word => last.push(character),
            _ if character.is_whitespace() => {}
            _ => tokens.push(character.into()),
        }
        in_word = is_word;
    }
    grouped(tokens)
}

/// Writes parameters of one type as Go groups them, so that `(a int, b int)` becomes `(a, b int)`.
fn grouped(tokens: Vec<String>) -> Vec<String> {
    let mut kept = Vec::new();
    let mut rest = &tokens[..];
    while let [token, after @ ..] = rest {
        let starts_element = kept.last().is_some_and(|last| last == "(" || last == ",");
        kept.push(token.clone());
        let (written, others) = after.split_at(element_length(after));
        let is_repeated = starts_element
            && written.first().is_some_and(|first| ![":", "=", "?", "<", "."].contains(&first.as_str()))
            && matches!(others, [comma, _, next @ ..] if comma == "," && next[..element_length(next)] == *written);
        rest = if is_repeated { others } else { after };
    }
    kept
}

/// How many tokens there are up to the `,` or the bracket that ends an element of a list.
fn element_length(tokens: &[String]) -> usize {
    let mut depth = 0;
    let ends = |token: &String| {
        match token.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        depth < 0 || (depth == 0 && token == ",")
    };
    tokens.iter().position(ends).unwrap_or(tokens.len())
}

/// Whether two functions differ only in default values, and in the names of parameters that cannot be passed by name.
pub fn is_restyled(old: &Item, new: &Item) -> bool {
    let (Some(before), Some(after)) = (&old.shape.parameters, &new.shape.parameters) else { return false };
    // With two names swapped, the same call means something else.
    let renamed = before.list.iter().zip(&after.list).filter(|(was, now)| {
        !was.by_keyword
            && after.list.iter().all(|it| it.name != was.name)
            && before.list.iter().all(|it| it.name != now.name)
    });
    let (old_names, new_names): (Vec<_>, Vec<_>) = renamed.map(|(was, now)| (&was.name, &now.name)).unzip();
    let gist = |item: &Item, renamed: &[&String]| {
        let (tokens, mut gist) = (tokens(&item.definition.signature), Vec::new());
        let (mut rest, mut open) = (&tokens[..], Vec::new());
        while let [token, after @ ..] = rest {
            match token.as_str() {
                "(" | "[" | "{" | "<" => open.push(token),
                ")" | "]" | "}" => drop(open.pop()),
                ">" => drop(open.pop_if(|last| *last == "<")),
                _ => {}
            }
            let is_in_list = open.len() == 1 && open[0] == "(";
            let is_name = is_in_list && gist.last().is_some_and(|last| last == "(" || last == ",");
            gist.push(if is_name && renamed.contains(&token) { String::new() } else { token.clone() });
            let is_default = is_in_list && token == "=" && after.first().is_some_and(|next| next != ">");
            rest = if is_default { &after[element_length(after)..] } else { after };
        }
        gist
    };
    let rest_of = |item: &Item| Shape { parameters: None, ..item.shape.clone() };
    (before.receiver, rest_of(old)) == (after.receiver, rest_of(new))
        && before.list.len() == after.list.len()
        && matches!(old.definition.kind, Kind::Function | Kind::Method)
        && gist(old, &old_names) == gist(new, &new_names)
}
