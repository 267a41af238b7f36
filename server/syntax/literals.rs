//! Takes strings and numbers out of names and signatures, so that a team server never gets one.

use super::text::is_word;
use super::{Content, Language};
use crate::model::{RepoPath, Symbol};

/// The parts of a name that come before its first literal: `Routes` for `Routes."/login"`. Every key of a
/// data file is a literal, so nothing is left of its name.
pub fn shared_name<'a>(path: &RepoPath, name: &'a str) -> &'a str {
    if Language::of(path).is_some_and(|language| language.content == Content::Data) {
        return "";
    }
    let literal = Symbol::parts(name).into_iter().find(|part| holds_literal(part));
    literal
        .map_or(name, |part| name[..part.as_ptr().addr() - name.as_ptr().addr()].trim_end_matches(['.', ':']))
}

/// The signs of an operator's name, as in `operator==`, are no value.
pub(super) fn holds_literal(name: &str) -> bool {
    without_values(&name.replace(['=', '/'], " ")).contains('…')
}

/// A signature with `…` for each assigned value, string, number and regular expression. Where the end
/// of one is not plain to see, the signature ends there.
pub fn without_values(signature: &str) -> String {
    let (mut kept, mut rest) = (String::new(), signature);
    while let Some(at) = next_value(rest) {
        let (before, from) = rest.split_at(at);
        kept.push_str(before);
        if from.starts_with("=>") || is_lifetime(before, from) {
            kept.push_str(&from[..1]);
            rest = &from[1..];
            continue;
        }
        let value = from.strip_prefix('=').map_or(from, str::trim_start);
        kept.push_str(&from[..from.len() - value.len()]);
        kept.push('…');
        rest = past_simple_value(value).unwrap_or_default();
    }
    kept + rest
}

/// Where a value or its `=` may start. A `/` that is a whole parameter is none.
fn next_value(code: &str) -> Option<usize> {
    let bytes = code.as_bytes();
    (0..bytes.len()).find(|&at| match bytes[at] {
        b'=' | b'"' | b'\'' | b'`' => true,
        b'/' => !code[at + 1..].starts_with(", ") && !code[at + 1..].starts_with(')'),
        byte => {
            byte.is_ascii_digit() && !bytes[..at].last().is_some_and(|&last| is_word(last) || last == b'$')
        }
    })
}

/// Only `&'a` and `<'a>`: elsewhere a string may start the same way.
fn is_lifetime(before: &str, code: &str) -> bool {
    let Some(code) = code.strip_prefix('\'') else { return false };
    let rest = code.trim_start_matches(|it: char| it.is_ascii_lowercase() || it == '_');
    before.ends_with('&') || (before.ends_with('<') && rest.starts_with('>'))
}

/// What follows a word, an empty pair of brackets or a string without escapes, if that ends an element.
fn past_simple_value(value: &str) -> Option<&str> {
    let rest = match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split_once(quote).filter(|(text, _)| !text.contains('\\'))?.1,
        '[' | '{' | '(' => ["[]", "{}", "()"].iter().find_map(|empty| value.strip_prefix(empty))?,
        _ => value.trim_start_matches(|it: char| it.is_alphanumeric() || "_.-".contains(it)),
    };
    rest.trim_start().starts_with([',', ')', ']', '}', '>']).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::without_values;

    #[test]
    fn no_value_is_left_in_a_signature() {
        for (signature, kept) in [
            ("KEY = 'secret'", "KEY = …"),
            ("def f(a, b='x, y', c: int = 4711, d=[]) -> int", "def f(a, b=…, c: int = …, d=…) -> int"),
            (r#"def f(a="x\", secret", b=1)"#, "def f(a=…"),
            (r#"def f(a="""x", secret""")"#, "def f(a=…"),
            ("def f(a=g(1, 4711), b=1)", "def f(a=…"),
            ("function f(a = /x,secret/, g: () => void)", "function f(a = …"),
            ("function f(g: () => void, mode: 'a secret')", "function f(g: () => void, mode: …)"),
            ("fn f<'a>(x: &'a str) -> &'static str", "fn f<'a>(x: &'a str) -> &'static str"),
            ("m(@Max(4711) n: u8, @Is(/secret/) s)", "m(@Max(…) n: u8, @Is(…"),
            (
                "def f(a: Annotated[int, Field(0x47, -1.5)], /, b2)",
                "def f(a: Annotated[int, Field(…, -…)], /, b2)",
            ),
            ("class K(make(4711 + 1))", "class K(make(…"),
            ("Key string `default:\"secret\"`", "Key string …"),
        ] {
            assert_eq!(without_values(signature), kept);
        }
    }
}
