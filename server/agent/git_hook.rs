//! `elbow git-hook NAME`. A commit goes ahead unless Elbow has found a reason against it in time.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};
use std::{fs, thread};

use gix::bstr::{self, ByteSlice};

use crate::engine::Engine;
use crate::lanes::{LocalState, Location};
use crate::model::{Code, Error, ErrorCode, Finding, OrError, Result, Severity, limits, words};

#[derive(Default)]
pub struct Verdict {
    pub refusals: Vec<Finding>,
    pub warnings: Vec<Finding>,
    /// Why the check is incomplete.
    pub failure: Option<Error>,
}

/// Looks at locks first, so that a slow look at the other lanes cannot hide them.
pub fn pre_commit(engine: Engine, timeout: Duration) -> Verdict {
    let (engine, mut verdict) = (engine.with_timeout(timeout / 2), Verdict::default());
    // Each finding comes with whether it refuses the commit.
    let (steps, outcome) = in_time(timeout, move |steps| {
        let staged = engine.staged()?;
        let violations = engine.staged_violations(&staged)?.into_iter();
        let _ = steps.send(violations.map(|it| (it.severity == Severity::Error, it)).collect());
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

/// Remembers the template that git has put in `file`. No later hook can learn of `git commit --template`.
pub fn note_template(location: &Location, file: &Path) -> Result<()> {
    templates(location).put(location.id(), &substance(file)?);
    Ok(())
}

fn templates(location: &Location) -> LocalState {
    LocalState::new(location.elbow_dir(), "template")
}

/// Adds the `Elbow-Intent` trailer to the message in `file`.
pub fn commit_msg(engine: Engine, file: &Path, timeout: Duration) -> Result<()> {
    let template = templates(&engine.location).get(engine.location.id());
    let (intents, outcome) = in_time(timeout, move |intents| {
        let _ = intents.send(engine.committed_intent()?);
        Ok(())
    });
    let Some(Some(intent)) = intents.first() else { return outcome };
    // An empty message or an untouched template calls the commit off, and a trailer would undo that.
    let message = substance(file)?;
    if message.is_empty() || Some(message) == template {
        return Ok(());
    }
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

/// The lines by which git judges whether a message was written: no comments, sign-offs or diff.
fn substance(file: &Path) -> Result<Vec<Vec<u8>>> {
    let message = fs::read(file).or_error(ErrorCode::Io, format_args!("read {}", file.display()))?;
    let strip = || {
        let mut git = Command::new("git");
        git.args(["stripspace", "--strip-comments"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut git = git.spawn()?;
        let above_diff = message.lines_with_terminator().take_while(|line| !line.contains_str("- >8 -"));
        git.stdin.take().map(|mut input| input.write_all(&bstr::concat(above_diff))).transpose()?;
        git.wait_with_output()
    };
    let stripped = strip().or_error(ErrorCode::Git, "run git")?.stdout;
    let lines = stripped.lines().filter(|it| !it.is_empty() && !it.starts_with(b"Signed-off-by: "));
    Ok(lines.map(<[u8]>::to_vec).collect())
}

/// What `work` has sent when it ends or the time is up, and whether it got to its end.
fn in_time<T: Send + 'static>(
    timeout: Duration,
    work: impl FnOnce(&Sender<T>) -> Result<()> + Send + 'static,
) -> (Vec<T>, Result<()>) {
    let (deadline, (sender, receiver)) = (Instant::now() + timeout, mpsc::channel());
    let worker = thread::spawn(move || work(&sender));
    let mut sent = Vec::new();
    let failure = loop {
        match receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(step) => sent.push(step),
            Err(mpsc::RecvTimeoutError::Timeout) => {
                break format!("it took more than {} ms", timeout.as_millis());
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => match worker.join() {
                Ok(outcome) => return (sent, outcome),
                Err(_) => break "Elbow failed".to_owned(),
            },
        }
    };
    (sent, Err(Error::new(ErrorCode::LimitExceeded, failure).hint("run `elbow check`".to_owned())))
}
