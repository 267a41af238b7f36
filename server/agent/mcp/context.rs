//! What every tool call shares: its engine, how it waits, and how its answer ends.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::agent::render;
use crate::engine::Engine;
use crate::model::ledger::Heartbeat;
use crate::model::{Error, RepoPath, Result, Symbol, limits, words};

/// A wait looks this often whether the host has called it off.
const SLICE: Duration = Duration::from_secs(1);

pub struct Context {
    pub engine: Engine,
    pub folder: PathBuf,
    pub is_cancelled: Box<dyn Fn() -> bool>,
}

pub type Lines = Vec<String>;

impl Context {
    pub fn paths(&self, typed: &[String]) -> Result<Vec<RepoPath>> {
        typed.iter().map(|path| self.engine.path(&self.folder, path)).collect()
    }

    /// Their names are still as they were typed.
    pub fn symbols(&self, typed: &[String]) -> Result<Vec<Symbol>> {
        typed.iter().map(|symbol| self.engine.unresolved(&self.folder, symbol)).collect()
    }

    /// Repeats `attempt`, which may block for as long as it is told, until it yields or the time is up.
    pub fn wait<T>(
        &self,
        seconds: u64,
        attempt: impl Fn(Duration) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let deadline = Instant::now() + Duration::from_secs(seconds).min(limits::MCP_WAIT_MAX);
        loop {
            let found = attempt(deadline.saturating_duration_since(Instant::now()).min(SLICE))?;
            if found.is_some() || Instant::now() >= deadline || (self.is_cancelled)() {
                return Ok(found);
            }
        }
    }

    /// The tool's lines or its error, then what the ledger had to add, and the unread count.
    pub fn answer(&self, outcome: Result<Lines>) -> Result<String, String> {
        // A call shows presence, and even one that was refused must count the unread.
        let hello = self.engine.ask(Heartbeat);
        let notices = self.engine.take_notices();
        let mut lines = fitting(outcome.clone().unwrap_or_else(|error| vec![failure(&error)]));
        lines.extend(notices.warnings.iter().map(|warning| format!("note: {warning}")));
        let caution = if lines.iter().any(|line| line.contains('"')) { render::CAUTION } else { "" };
        lines.push(match (notices.me, hello) {
            (Some(me), _) if notices.unread > 0 => {
                format!("You are {me}. Unread: {}, so call inbox. {caution}", notices.unread)
            }
            (Some(me), _) => format!("You are {me}. Unread: 0. {caution}"),
            (None, hello) => {
                format!("Unread: unknown, {}.", hello.err().map(|it| it.message).unwrap_or_default())
            }
        });
        // No word of anyone's may start a line of its own.
        let lines: Lines = lines
            .iter()
            .map(|line| line.split('\t').map(words::plain).collect::<Vec<_>>().join("\t"))
            .collect();
        let text = render::sealed(lines.join("\n").trim_end());
        if outcome.is_ok() { Ok(text) } else { Err(text) }
    }
}

/// As many lines as an answer has room for, or else the start of the first, and a count of the rest.
fn fitting(mut lines: Lines) -> Lines {
    let mut size = 0;
    let is_over = |line: &String| {
        size += line.len() + 1;
        size > limits::MCP_ANSWER_BYTES_MAX
    };
    let Some(room) = lines.iter().position(is_over) else { return lines };
    let more = lines.split_off(room.max(1)).len();
    if room == 0 {
        lines[0] = format!("{}…", &lines[0][..lines[0].floor_char_boundary(limits::MCP_ANSWER_BYTES_MAX)]);
    }
    lines.extend((more > 0).then(|| format!("And {}. Ask for less.", words::count(more, "more line"))));
    lines
}

pub fn failure(error: &Error) -> String {
    let code = serde_json::to_value(error.code).unwrap_or_default();
    let hint = error.hint.as_ref().map(|hint| format!(". Hint: {hint}")).unwrap_or_default();
    format!("{}: {error}{hint}", code.as_str().unwrap_or_default())
}

/// A heading and its lines, or nothing if there are none.
pub fn section(title: &str, lines: impl IntoIterator<Item = String>) -> Lines {
    let lines: Lines = lines.into_iter().map(|line| format!("- {line}")).collect();
    if lines.is_empty() { lines } else { [vec![format!("{title}:")], lines].concat() }
}

/// Like [`words::saying`], with their words whole: an agent cannot hover for the rest.
pub fn saying(text: Option<&String>) -> String {
    words::saying_up_to(text.map(String::as_str), limits::TEXT_CHARS_MAX)
}

pub fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
