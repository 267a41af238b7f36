//! Small pieces of wording that every front end shares, and the guards that keep people's text text.

use std::borrow::Cow;
use std::time::Duration;

use super::{Time, limits};

/// `4 s`, `12 min`, `3 h`, `2 days`.
pub fn span(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ (..3_600 | 3_630..7_170) => format!("{} min", (seconds + 30) / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3_600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

pub fn ago(then: Time, now: Time) -> String {
    match now.since(then) {
        elapsed if elapsed.as_secs() == 0 => "just now".to_owned(),
        elapsed => format!("{} ago", span(elapsed)),
    }
}

/// `1 lock`, `2 locks`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{number} {noun}{}", if number == 1 { "" } else { plural })
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: &[impl std::borrow::Borrow<str>]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {}", most.join(", "), last.borrow()),
        _ => items.join(""),
    }
}

/// Characters that would move a terminal's cursor, break a line, or reorder the text around them.
fn is_disruptive(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line that is safe to show anywhere.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_disruptive) {
        return text.into();
    }
    let shown = |character: char| match character {
        _ if !is_disruptive(character) => character,
        _ if character.is_whitespace() => ' ',
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(shown).collect()
}

/// Like [`plain`], but line breaks and tabs stay.
pub fn plain_lines(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(plain).collect::<Vec<_>>().join("\t");
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()).into(),
        None => text.into(),
    }
}

/// Another actor's words inside one of our sentences: bounded, and unable to close their own quotes.
pub fn quoted(text: &str) -> String {
    quoted_up_to(text, limits::QUOTE_CHARS_MAX)
}

pub fn quoted_up_to(text: &str, most: usize) -> String {
    format!("\"{}\"", plain(&shortened(text.trim(), most)).replace('"', "'"))
}

/// `: "their words"`, or nothing.
pub fn saying(text: Option<&str>) -> String {
    saying_up_to(text, limits::QUOTE_CHARS_MAX)
}

pub fn saying_up_to(text: Option<&str>, most: usize) -> String {
    text.map(|text| format!(": {}", quoted_up_to(text, most))).unwrap_or_default()
}

/// One argument of a command that we suggest, safe to paste into a POSIX shell.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let bare = |character: char| character.is_alphanumeric() || "_-./:@+,=".contains(character);
    if !text.is_empty() && text.chars().all(bare) {
        return text.into();
    }
    format!("'{}'", plain(text).replace('\'', r"'\''")).into()
}

/// A hint that names the closest of `candidates`, if any is close.
pub fn did_you_mean<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let wrong = wrong.to_lowercase();
    let parts = wrong.split(['.', ':', '/']).count();
    // People leave out leading parts, so a candidate's tail counts as much as its whole.
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let tail = candidate.rmatch_indices(['.', ':', '/']).nth(parts - 1).map_or(0, |(at, _)| at + 1);
        let score = |text: &str| strsim::normalized_damerau_levenshtein(&wrong, text);
        score(&candidate).max(score(&candidate[tail..]))
    };
    let mut close: Vec<_> = candidates.into_iter().map(|name| (likeness(name), name)).collect();
    close.retain(|&(score, _)| score >= 0.6);
    close.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    close.dedup();
    let best = close.first()?.0;
    let names: Vec<_> = close
        .iter()
        .take(3)
        .filter(|(score, _)| best - score < 0.05)
        .map(|(_, name)| format!("`{name}`"))
        .collect();
    Some(format!("did you mean {}?", names.join(" or ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_words_cannot_escape_their_quotes_or_their_line() {
        assert_eq!(quoted("a\" \x1b[2J\nb"), "\"a' \u{fffd}[2J b\"");
        assert_eq!(quoted(&"é".repeat(5_000)).chars().count(), limits::QUOTE_CHARS_MAX + 3);
    }

    #[test]
    fn suggestions_match_on_the_last_parts_of_a_name() {
        let names = ["Cart.total", "Cart.add", "tax"];
        assert_eq!(did_you_mean("totl", names).unwrap(), "did you mean `Cart.total`?");
        assert_eq!(did_you_mean("zebra", names), None);
    }

    #[test]
    fn shell_words_are_quoted_only_when_needed() {
        assert_eq!(shell_word("src/db.rs:Pool::get"), "src/db.rs:Pool::get");
        assert_eq!(shell_word("it's $(x)"), r"'it'\''s $(x)'");
    }
}
