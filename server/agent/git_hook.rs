//! `elbow git-hook NAME`. A commit goes ahead unless Elbow has found a reason against it in time.

use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::engine::Engine;
use crate::model::{Code, Error, ErrorCode, Finding, OrError, Result, limits, words};

#[derive(Default)]
pub struct Verdict {
    pub refusals: Vec<Finding>,
    pub warnings: Vec<Finding>,
    /// Why the check is incomplete.
    pub failure: Option<Error>,
}

/// Looks at locks first, so that a slow look at the other lanes cannot hide them.
pub fn pre_commit(engine: Engine, patience: Duration) -> Verdict {
    let (engine, mut verdict) = (engine.hurried(patience / 2), Verdict::default());
    // Each finding comes with whether it refuses the commit.
    let (steps, outcome) = in_time(patience, move |steps| {
        let staged = engine.staged()?;
        let _ = steps.send(engine.staged_trespasses(&staged)?.into_iter().map(|it| (true, it)).collect());
        // Locks have been judged by what is staged, and these findings are about the files.
        let warnings = engine.staged_warnings(&staged).into_iter().filter(|it| it.code != Code::Locked);
        let _ = steps.send(warnings.map(|it| (engine.blocks_commit(&it), it)).collect::<Vec<_>>());
        Ok(())
    });
    verdict.failure = outcome.err();
    for (refuses, finding) in steps.into_iter().flatten() {
        if refuses { &mut verdict.refusals } else { &mut verdict.warnings }.push(finding);
    }
    verdict
}

/// Adds the `Elbow-Intent` trailer to the message in `file`.
pub fn commit_msg(engine: Engine, file: &Path, patience: Duration) -> Result<()> {
    let message = fs::read(file).or_error(ErrorCode::Io, format_args!("read {}", file.display()))?;
    let message = String::from_utf8_lossy(&message);
    // An empty message calls the commit off, and must stay empty.
    let mut lines = message.lines().take_while(|line| !line.contains("- >8 -"));
    if lines.all(|line| line.trim().is_empty() || line.starts_with('#')) {
        return Ok(());
    }
    let (intents, outcome) = in_time(patience, move |intents| {
        let _ = intents.send(engine.committed_intent()?);
        Ok(())
    });
    let Some(Some(intent)) = intents.first() else { return outcome };
    let description = words::shortened(&intent.description, limits::QUOTE_CHARS_MAX);
    let trailer = format!("Elbow-Intent: {} {}", intent.id, words::plain(&description));
    let options =
        ["interpret-trailers", "--in-place", "--no-divider", "--if-exists=addIfDifferent", "--trailer"];
    Command::new("git")
        .args(options)
        .arg(trailer)
        .arg(file)
        .status()
        .or_error(ErrorCode::Git, "run git")
        .map(drop)
}

/// What `work` has sent when it ends or the time is up, and whether it got to its end.
fn in_time<T: Send + 'static>(
    patience: Duration,
    work: impl FnOnce(&Sender<T>) -> Result<()> + Send + 'static,
) -> (Vec<T>, Result<()>) {
    let (deadline, (sender, receiver)) = (Instant::now() + patience, mpsc::channel());
    let worker = thread::spawn(move || work(&sender));
    let mut sent = Vec::new();
    let failure = loop {
        match receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(step) => sent.push(step),
            Err(mpsc::RecvTimeoutError::Timeout) => {
                break format!("it took more than {} ms", patience.as_millis());
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => match worker.join() {
                Ok(outcome) => return (sent, outcome),
                Err(_) => break "Elbow failed".to_owned(),
            },
        }
    };
    (sent, Err(Error::new(ErrorCode::LimitExceeded, failure).hint("run `elbow check`".to_owned())))
}
