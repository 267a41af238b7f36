//! Checks and wording that the rules share.

use std::time::Duration;

use crate::model::{Error, ErrorCode, Result, Symbol, limits, words};

/// Declares an enum of fixed words, with `as_str`, `Display`, and a `FromStr` that lists them all.
macro_rules! vocabulary {
    ($(#[$meta:meta])* $name:ident, $what:literal { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::model::Error;

            fn from_str(text: &str) -> $crate::model::Result<Self> {
                match text {
                    $($word => Ok(Self::$variant),)+
                    _ => Err($crate::model::ledger::validate::unknown_word($what, text, Self::WORDS)),
                }
            }
        }
    };
}
pub(super) use vocabulary;

pub(super) fn unknown_word(what: &str, text: &str, valid: &[&str]) -> Error {
    let shown = words::shortened(text, limits::QUOTE_CHARS_MAX);
    let message = format!("unknown {what} `{}`; valid ones are {}", words::plain(&shown), valid.join(", "));
    Error::bad_input(message).hint(words::did_you_mean(&shown, valid.iter().copied()))
}

pub(super) fn at_most(what: &str, amount: usize, most: usize, unit: &str) -> Result<()> {
    if amount > most {
        let message = format!("{what} may have at most {most} {unit}; this one has {amount}");
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    Ok(())
}

/// Callers that do work for each entry ask this first.
pub fn check_count<T>(list: &[T], unit: &str) -> Result<()> {
    at_most("a request", list.len(), limits::REQUEST_ITEMS_MAX, unit)
}

pub(super) fn identifier(what: &str, text: &str) -> Result<()> {
    at_most(what, text.len(), limits::PATH_BYTES_MAX, "bytes")
}

/// Words that may be left out. Blank ones count as left out.
pub(super) fn optional(what: &str, text: Option<&str>) -> Result<Option<String>> {
    let text = text.unwrap_or_default().trim();
    at_most(what, text.chars().count(), limits::TEXT_CHARS_MAX, "characters")?;
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

pub(super) fn required(what: &str, text: &str) -> Result<String> {
    optional(what, Some(text))?.ok_or_else(|| Error::bad_input(format!("{what} cannot be empty")))
}

pub(super) fn duration(what: &str, duration: Duration) -> Result<Duration> {
    if duration.as_millis() == 0 {
        return Err(Error::bad_input(format!("{what} must last longer than zero")));
    }
    if duration > limits::LEASE_MAX {
        let message = format!("{what} may last at most {}", words::span(limits::LEASE_MAX));
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    Ok(duration)
}

/// Sorted and distinct. A symbol built in code has not been parsed, so this checks that each reads back.
pub(super) fn symbols(symbols: &[Symbol]) -> Result<Vec<Symbol>> {
    check_count(symbols, "symbols")?;
    for symbol in symbols {
        if symbol.to_string().parse::<Symbol>()? != *symbol {
            return Err(Error::bad_input(format!("{} is not a symbol's name", listed([&symbol.name]))));
        }
    }
    let mut symbols = symbols.to_vec();
    symbols.sort();
    symbols.dedup();
    Ok(symbols)
}

/// `` `a`, `b`, `c` and 4 more ``.
pub(super) fn listed<T: ToString>(names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let show =
        |name: T| format!("`{}`", words::plain(&words::shortened(&name.to_string(), limits::NAME_BYTES_MAX)));
    let shown = names.by_ref().take(3).map(show).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
