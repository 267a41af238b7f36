//! What to do about a finding. A terminal words it as a command, and an editor offers it as an action.

use std::ops::Range;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::ledger::{IntentId, Verdict};
use super::words::{self, shell_word};
use super::{Error, RepoPath, Symbol};

#[derive(Clone, Debug, PartialEq)]
pub struct NextStep {
    /// One sentence on who should do what. It names no command, since an editor shows it too.
    pub sentence: String,
    /// `None` where the sentence says it all.
    pub means: Option<Means>,
}

/// How a next step is taken.
#[derive(Clone, Debug, PartialEq)]
pub enum Means {
    ShowChange {
        lane: String,
        path: RepoPath,
    },
    ShowMerge {
        lane: String,
        path: RepoPath,
    },
    /// Write to this actor, or to whoever works in this lane.
    Message(String),
    MessageThread(IntentId),
    GiveVerdict(IntentId),
    WaitForLock(Symbol),
    Rebase(Rebase),
    /// Replace the whole word `old` on the finding's lines. It is the one under `focus`, if there is one.
    Replace {
        old: String,
        new: String,
        /// The columns of its further uses on the line of `focus`.
        repeats: Vec<Range<u32>>,
    },
    /// Give the finding's file this path.
    RenameFile(RepoPath),
    /// Find out why a check failed. It holds the failure's own hint, if that names a command.
    Diagnose(Option<String>),
    /// Fetch from the remote. It holds the hint of the failure that this mends.
    Fetch(String),
    /// A command line for which editors have an action of their own.
    Command(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rebase {
    pub onto: String,
    /// The last of my commits that `onto` has in another form, and that the rebase is to drop.
    pub upstream: Option<String>,
    /// The remote to fetch first, where only Elbow has fetched the latest of `onto`.
    pub fetch: Option<String>,
}

impl NextStep {
    pub fn new(sentence: &str, means: impl Into<Option<Means>>) -> Self {
        Self { sentence: words::plain(sentence).into_owned(), means: means.into() }
    }

    pub fn after_failure(cause: &Error) -> Self {
        match &cause.hint {
            Some(hint) if !cause.hints_at_command() => Self::new(&format!("To fix: {hint}."), None),
            Some(hint) if hint.starts_with("`git fetch` ") => {
                Self::new("Fetch to get it.", Means::Fetch(hint.clone()))
            }
            hint => Self::new("See what is wrong, and put it right.", Means::Diagnose(hint.clone())),
        }
    }

    /// What to type in a shell, with `TEXT` for the person's own words.
    pub fn command(&self) -> Option<String> {
        let diff = |lane: &str, path: &RepoPath| {
            format!("elbow diff {} {}", shell_word(lane), shell_word(path.as_str()))
        };
        Some(match self.means.as_ref()? {
            Means::ShowChange { lane, path } => diff(lane, path),
            Means::ShowMerge { lane, path } => diff(lane, path) + " --merged",
            Means::Message(to) => format!("elbow say --to {} TEXT", shell_word(to)),
            Means::MessageThread(thread) => format!("elbow say --thread {thread} TEXT"),
            Means::GiveVerdict(thread) => Verdict::command(*thread),
            Means::WaitForLock(symbol) => format!("elbow lock {} --wait 5m", shell_word(&symbol.to_string())),
            Means::Rebase(rebase) => rebase.command(),
            Means::Replace { .. } | Means::RenameFile(_) => return None,
            Means::Diagnose(_) => "elbow doctor".to_owned(),
            Means::Fetch(_) => "git fetch".to_owned(),
            Means::Command(command) => words::plain(command).into_owned(),
        })
    }

    /// The sentence and its command, for a person or an agent who has a shell.
    pub fn for_shell(&self) -> String {
        match (&self.means, self.command()) {
            (Some(Means::Diagnose(Some(hint)) | Means::Fetch(hint)), _) => {
                format!("To fix: {}", words::plain(hint))
            }
            (_, Some(command)) => format!("{} Run: {command}", self.sentence),
            (_, None) => self.sentence.clone(),
        }
    }
}

impl Rebase {
    /// What follows `git` on the command line.
    pub fn arguments(&self) -> Vec<&str> {
        match &self.upstream {
            Some(upstream) => vec!["rebase", "--onto", &self.onto, upstream],
            None => vec!["rebase", &self.onto],
        }
    }

    pub fn command(&self) -> String {
        let fetch = self.fetch.as_ref().map(|remote| format!("git fetch {} && ", shell_word(remote)));
        fetch.unwrap_or_default()
            + &format!("git {}", self.arguments().into_iter().map(shell_word).collect::<Vec<_>>().join(" "))
    }
}

/// As the fields `next` and `command` of a finding.
impl Serialize for NextStep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("next", &self.sentence)?;
        if let Some(command) = self.command() {
            fields.serialize_entry("command", &command)?;
        }
        fields.end()
    }
}
