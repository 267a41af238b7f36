//! Colours. Everything painted here is made plain first, so that only our own escapes reach the terminal.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::model::{Severity, words};

pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const HINT: Style = AnsiColor::Cyan.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const NAME: Style = AnsiColor::Cyan.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const PLAIN: Style = Style::new();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", words::plain(&text.to_string()))
}

pub fn of(severity: Severity) -> Style {
    match severity {
        Severity::Error => ERROR,
        Severity::Warning => WARNING,
        Severity::Information => HINT,
        Severity::Hint => FAINT,
    }
}
