//! One thing to tell one actor about one place. Every front end shows the same findings.

use std::fmt::Display;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Error, Means, NextStep, RepoPath, Symbol, words};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub path: RepoPath,
    pub symbol: Symbol,
    /// Counted from 1 in the reader's own copy of the file.
    pub line: u32,
    /// Inclusive.
    pub end_line: u32,
    /// Empty only for `unchecked`, as is `lane`.
    pub who: String,
    pub lane: String,
    /// Who did what, where, why and how long ago, in one line that starts with the person.
    pub message: String,
    /// Every warning has one.
    #[serde(flatten)]
    pub next: Option<NextStep>,
    /// Their reason, which the message quotes: an intent, a lock's reason or a commit's subject.
    #[serde(skip)]
    pub why: Option<String>,
    /// `who` is an agent, which a message reaches in the middle of its work.
    #[serde(skip)]
    pub is_by_agent: bool,
    /// Symbols were compared because lines could not be.
    pub approximate: bool,
    /// Stays the same until the facts change. Dismissing a finding stores it.
    pub id: String,
    /// Code that explains the finding, such as an old and a new signature, in diff form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Related>,
    /// What to underline when not all of the lines: a finding about a whole symbol marks its name.
    #[serde(skip)]
    pub focus: Option<Focus>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Focus {
    /// Counted from 1.
    pub line: u32,
    /// Bytes, counted from 0.
    pub columns: Range<u32>,
}

impl Finding {
    /// A finding with nobody behind it yet. `lines` count from 0 and exclude their end.
    pub fn new(code: Code, severity: Severity, symbol: Symbol, lines: Range<u32>) -> Self {
        Self {
            code,
            severity,
            path: symbol.path.clone(),
            symbol,
            line: lines.start + 1,
            end_line: lines.end.max(lines.start + 1),
            who: String::new(),
            lane: String::new(),
            message: String::new(),
            next: None,
            why: None,
            is_by_agent: false,
            approximate: false,
            id: String::new(),
            detail: None,
            related: Vec::new(),
            focus: None,
        }
    }

    pub fn unchecked(path: &RepoPath, cause: &Error) -> Self {
        let finding = Self::new(Code::Unchecked, Severity::Warning, Symbol::file(path.clone()), 0..1);
        Self { next: Some(NextStep::after_failure(cause)), ..finding }
            .saying(&format!("Could not check {path}: {cause}."), &cause.message)
    }

    #[must_use]
    pub fn by(self, who: &str, lane: &str) -> Self {
        Self { who: who.to_owned(), lane: lane.to_owned(), ..self }
    }

    #[must_use]
    pub fn because(self, why: Option<&str>) -> Self {
        Self { why: why.map(str::to_owned), ..self }
    }

    #[must_use]
    pub fn then(self, sentence: &str, means: impl Into<Option<Means>>) -> Self {
        Self { next: Some(NextStep::new(sentence, means)), ..self }
    }

    pub fn means(&self) -> Option<&Means> {
        self.next.as_ref()?.means.as_ref()
    }

    /// The message, the next step and its command, for a person or an agent who has a shell.
    pub fn for_shell(&self) -> String {
        let Some(next) = self.next.as_ref().map(NextStep::for_shell) else { return self.message.clone() };
        if self.is_by_agent && self.severity >= Severity::Warning && !next.contains("elbow say") {
            let who = words::shell_word(&self.who);
            return format!("{} Reach them with `elbow say --to {who} TEXT`. {next}", self.message);
        }
        format!("{} {next}", self.message)
    }

    /// The message and the next step, where that is offered as an action.
    pub fn for_editor(&self) -> String {
        self.next.as_ref().map_or(self.message.clone(), |next| format!("{} {}", self.message, next.sentence))
    }

    /// Sets the message, and the id from `facts`: whatever should bring a dismissed finding back.
    #[must_use]
    pub fn saying(self, message: &str, facts: impl Display) -> Self {
        // Ids reach a team server, which must not be able to test guesses at code against them.
        let facts = &blake3::hash(facts.to_string().as_bytes()).to_hex()[..4];
        let facts = format!(
            "{} {} {} {} {facts}",
            self.code.as_str(),
            self.severity.as_str(),
            self.symbol,
            self.lane
        );
        let id = blake3::hash(facts.as_bytes()).to_hex()[..12].to_owned();
        Self { message: words::plain(message).into_owned(), id, ..self }
    }

    /// Keeps only 16 bits of an id that was made from a literal name, so that a team server that is told of
    /// a dismissal cannot test guesses at the name.
    pub fn hide_name_in_id(&mut self) {
        let known = format!("{} {} {}", self.code.as_str(), self.lane, self.id.get(..4).unwrap_or_default());
        self.id = blake3::hash(known.as_bytes()).to_hex()[..12].to_owned();
    }

    /// A lock that I have broken, and a failure to check, cannot be muted or dismissed.
    pub fn can_be_silenced(&self) -> bool {
        self.code != Code::Unchecked && self.severity < Severity::Error
    }

    /// Counted from 0, without their end.
    pub fn lines(&self) -> Range<u32> {
        self.line - 1..self.end_line
    }
}

/// Another place that explains a finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Related {
    /// An absolute path: the place may be in another worktree.
    pub file: String,
    pub line: u32,
    pub message: String,
}

/// Ordered from the strongest to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    Unchecked,
    Locked,
    WillConflict,
    StaleUse,
    DefinedTwice,
    FailsTogether,
    Contract,
    SameSymbol,
    Intent,
    InProgress,
}

impl Code {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unchecked => "unchecked",
            Self::Locked => "locked",
            Self::WillConflict => "will-conflict",
            Self::StaleUse => "stale-use",
            Self::DefinedTwice => "defined-twice",
            Self::FailsTogether => "fails-together",
            Self::Contract => "contract",
            Self::SameSymbol => "same-symbol",
            Self::Intent => "intent",
            Self::InProgress => "in-progress",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Hint,
    Information,
    Warning,
    Error,
}

impl Severity {
    /// What one finding of this severity is called.
    pub fn noun(self) -> &'static str {
        if self == Self::Information { "note" } else { self.as_str() }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Information => "information",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}
