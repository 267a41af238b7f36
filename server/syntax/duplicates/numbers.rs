//! Values that count up, such as `7`, `0x1F`, `"E042"` and `1 << 3`.

use crate::syntax::mentions::words;

/// How many free numbers an addition lists. The other lane may have taken the first few.
const FREE_LISTED: usize = 16;

/// A value, split around its last number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number {
    pub prefix: String,
    pub count: u64,
    suffix: String,
    /// How many digits it is padded to.
    width: usize,
    is_hex: bool,
}

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(digits) = text.strip_prefix("0x") {
            let count = u64::from_str_radix(&digits.replace('_', ""), 16).ok()?;
            let (prefix, suffix) = Default::default();
            return Some(Self { prefix, count, suffix, width: digits.len(), is_hex: true });
        }
        let end = text.rfind(|it: char| it.is_ascii_digit())? + 1;
        let prefix = text[..end].trim_end_matches(|it: char| it.is_ascii_digit());
        let digits = &text[prefix.len()..end];
        Some(Self {
            prefix: prefix.to_owned(),
            count: digits.parse().ok()?,
            suffix: text[end..].to_owned(),
            width: if digits.starts_with('0') { digits.len() } else { 0 },
            is_hex: false,
        })
    }

    /// What all the numbers of one series share. The kind of quotes does not count.
    pub fn series(&self) -> String {
        format!("{} {}", self.prefix, self.suffix).replace('\'', "\"")
    }

    /// The numbers of its series after `highest`, each with its spelling.
    pub fn after(&self, highest: u64) -> impl Iterator<Item = (String, u64)> {
        let Self { prefix, suffix, width, is_hex, .. } = self;
        (highest..u64::MAX).skip(1).take(FREE_LISTED).map(move |count| match is_hex {
            true => (format!("0x{count:0width$X}"), count),
            false => (format!("{prefix}{count:0width$}{suffix}"), count),
        })
    }
}

/// Whether a new constant continues a numbered series. `holders` gives the names of the constants with a number.
///
/// Unrelated settings also happen to be 1, 2 and 3. So a plain number counts only if the two numbers before it have
/// names that share their first or last word with the new one, as `ERR_FULL` and `ERR_EMPTY` do. It also counts if each
/// of the four numbers before it has one constant, and the last two of those share no such word.
pub fn continues_run<'a>(name: &str, number: &Number, holders: impl Fn(u64) -> Vec<&'a str>) -> bool {
    let before = (0..number.count).rev().map(holders).take_while(|names| !names.is_empty()).take(4);
    let before: Vec<_> = before.collect();
    let shares = |one: &str, other: &str| {
        let (one, other) = (words(one), words(other));
        one.len() > 1 && (one.first() == other.first() || one.last() == other.last())
    };
    let is_unique = before.iter().all(|names| names.len() == 1);
    match &before[..] {
        [] | [_] => false,
        _ if number.prefix.contains(|it: char| it.is_alphabetic() || it == '<') => is_unique,
        [last, earlier, ..] if [last, earlier].iter().all(|it| it.iter().any(|it| shares(name, it))) => true,
        [last, earlier, ..] => before.len() == 4 && is_unique && !shares(last[0], earlier[0]),
    }
}
