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

/// Whether a name contains a string or a number. The `=` and `/` in a name such as `operator==` do not count.
pub(super) fn holds_literal(name: &str) -> bool {
    without_values(&name.replace(['=', '/'], " ")).contains('…')
}

/// A signature with `…` for each assigned value, string, number and regular expression. If the end of a value cannot be
/// told for sure, the rest of the signature is dropped.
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

/// The offset at which the next value, or its `=`, may start. Python's `/` parameter does not start a regular
/// expression.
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

/// Whether `code` starts with a Rust lifetime. Only `&'a` and `<'a>` count, since elsewhere `'a` may start a string.
fn is_lifetime(before: &str, code: &str) -> bool {
    let Some(code) = code.strip_prefix('\'') else { return false };
    let rest = code.trim_start_matches(|it: char| it.is_ascii_lowercase() || it == '_');
    before.ends_with('&') || (before.ends_with('<') && rest.starts_with('>'))
}

/// The text after a simple value: a word, an empty pair of brackets, or a string without escapes. `None` unless a comma
/// or a closing bracket comes next.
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
