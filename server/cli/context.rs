//! What every command shares: the engine for the current folder, and how answers are printed.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::json;

use super::style::{ERROR, HINT, WARNING, paint};
use crate::engine::{Engine, Identity, Progress};
use crate::model::{Error, ErrorCode, OrError, RepoPath, Result, Symbol, words};

/// A run that is over sooner shows no progress bar.
const PROGRESS_AFTER: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done = 0,
    /// Refused, or there are findings at warning level or above.
    No = 1,
    /// Bad usage, or could not check.
    Trouble = 2,
}

pub struct Context {
    pub json: bool,
    pub identity: Identity,
    engine: OnceLock<Result<Engine>>,
}

impl Context {
    pub fn new(json: bool, name: Option<String>) -> Self {
        Self {
            json,
            identity: Identity::detect(name, |variable| std::env::var(variable).ok()),
            engine: OnceLock::new(),
        }
    }

    pub fn folder(&self) -> Result<PathBuf> {
        std::env::current_dir().or_error(ErrorCode::Io, "read the current folder")
    }

    pub fn engine(&self) -> Result<&Engine> {
        let engine = self.engine.get_or_init(|| {
            Ok(Engine::open(&self.folder()?, self.identity.clone())?.with_caller_of_this_command())
        });
        engine.as_ref().map_err(Error::clone)
    }

    pub fn paths(&self, typed: &[String]) -> Result<Vec<RepoPath>> {
        let (engine, folder) = (self.engine()?, self.folder()?);
        typed.iter().map(|path| engine.path(&folder, path)).collect()
    }

    /// Their names are still as they were typed.
    pub fn symbols<'a>(&self, typed: impl IntoIterator<Item = &'a String>) -> Result<Vec<Symbol>> {
        let (engine, folder) = (self.engine()?, self.folder()?);
        typed.into_iter().map(|symbol| engine.unresolved(&folder, symbol)).collect()
    }

    pub fn with_progress<T>(&self, work: impl FnOnce(Progress) -> T) -> T {
        let (started, bar) = (Instant::now(), OnceLock::new());
        let result = work(&|done, total| {
            if started.elapsed() >= PROGRESS_AFTER && std::io::stderr().is_terminal() {
                let style = || ProgressStyle::with_template("Comparing {bar:30} {pos}/{len}").ok();
                let bar = bar.get_or_init(|| {
                    ProgressBar::new(0).with_style(style().unwrap_or_else(ProgressStyle::default_bar))
                });
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            }
        });
        bar.get().map(ProgressBar::finish_and_clear);
        result
    }

    /// Prints `answer` as JSON, or else `text`, each with what the ledger had to add.
    pub fn print(&self, answer: impl Serialize, text: impl FnOnce() -> String) -> Exit {
        let notices =
            self.engine.get().into_iter().flatten().map(Engine::take_notices).next().unwrap_or_default();
        let exit = if notices.is_stale { Exit::Trouble } else { Exit::Done };
        if self.json {
            #[derive(Serialize)]
            struct Answer<'a, T> {
                #[serde(flatten)]
                answer: T,
                #[serde(skip_serializing_if = "Option::is_none")]
                me: Option<&'a str>,
                #[serde(skip_serializing_if = "Option::is_none")]
                unread: Option<usize>,
                #[serde(skip_serializing_if = "<[_]>::is_empty")]
                warnings: &'a [String],
            }
            let (me, warnings) = (notices.me.as_deref(), &notices.warnings);
            let answer = Answer { answer, me, unread: me.map(|_| notices.unread), warnings };
            show(serde_json::to_string(&answer).unwrap_or_default());
            return exit;
        }
        show(text());
        for warning in &notices.warnings {
            anstream::eprintln!("{} {}", paint(WARNING, "note:"), words::plain(warning));
        }
        if notices.unread > 0 {
            anstream::eprintln!(
                "{} {}: elbow inbox",
                paint(HINT, "note:"),
                words::count(notices.unread, "unread message")
            );
        }
        exit
    }

    pub fn fail(&self, error: &Error) -> Exit {
        if !self.json {
            anstream::eprintln!("{} {}", paint(ERROR, "error:"), words::plain(&error.message));
            error
                .hint
                .iter()
                .for_each(|hint| anstream::eprintln!("{} {}", paint(HINT, "hint:"), words::plain(hint)));
        }
        self.print(json!({ "error": error }), String::new);
        if error.code.is_refusal() { Exit::No } else { Exit::Trouble }
    }
}

/// Prints the text with one final newline. A reader that has gone away, as `head` does, is no error.
pub fn show(mut text: String) -> bool {
    text.truncate(text.trim_end_matches('\n').len());
    // Standard output would write each line by itself if the colours were stripped on the way.
    if anstream::AutoStream::choice(&std::io::stdout()) == anstream::ColorChoice::Never {
        text = anstream::adapter::strip_str(&text).to_string();
    }
    text.is_empty()
        || anstream::AutoStream::always(std::io::stdout()).write_all((text + "\n").as_bytes()).is_ok()
}
