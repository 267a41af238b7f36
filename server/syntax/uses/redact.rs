//! Summaries and signatures as they leave the machine, and as they arrive from another.

use super::Summary;
use crate::model::{ErrorCode, OrError, RepoPath, Result, limits};
use crate::syntax::text::is_word;

impl Summary {
    /// Keeps what it takes to judge uses, and no value of a constant or a default.
    #[must_use]
    pub fn without_values(mut self) -> Self {
        for part in self.parts.values_mut() {
            part.relies.clear();
            for (_, fate) in &mut part.fates {
                for signature in fate.change.old_signature.iter_mut().chain(&mut fate.change.new_signature) {
                    *signature = without_values(signature);
                }
                // Only their equality counts, and a hash would give away a decorator's arguments.
                let mut hashes = vec![0];
                for shape in fate.old.iter_mut().chain(&mut fate.new) {
                    hashes.push(shape.decorators);
                    shape.decorators = hashes.iter().take_while(|&&it| it != shape.decorators).count() as u64;
                    // A destructured parameter's name is its code, defaults and all, and no call can give it.
                    let parameters = shape.parameters.iter_mut().flat_map(|parameters| &mut parameters.list);
                    parameters.filter(|it| it.name.contains(['{', '[', '('])).for_each(|it| it.name.clear());
                }
            }
        }
        self
    }

    /// Reads a teammate's summary, without the places that no file can have.
    pub fn received(json: &str) -> Result<Self> {
        let mut summary: Self =
            serde_json::from_str(json).or_error(ErrorCode::VersionMismatch, "read a teammate's summary")?;
        let is_real = |number: u32| number as usize <= limits::FILE_BYTES_MAX;
        for part in summary.parts.values_mut() {
            part.uses.retain(|found| is_real(found.site.line) && is_real(found.site.columns.end));
            part.fates.retain(|(_, fate)| is_real(fate.change.now.line));
        }
        Ok(summary)
    }

    /// Only what was done in some files.
    #[must_use]
    pub fn within(mut self, is_kept: impl Fn(&RepoPath) -> bool) -> Self {
        for part in self.parts.values_mut() {
            part.vacated.retain(&is_kept);
            part.rebound.retain(|path, _| is_kept(path));
            part.uses.retain(|found| is_kept(&found.path));
            part.fates
                .retain(|(_, it)| is_kept(&it.change.symbol.path) || is_kept(&it.change.now.symbol.path));
        }
        self
    }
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
