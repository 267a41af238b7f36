//! `elbow publish`, which hooks start in the background after each change.

use std::fs::{self, File, TryLockError};
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use super::hook::background;
use crate::engine::Engine;
use crate::model::{ErrorCode, OrError, Result};

/// However many start at once, one publishes and one waits to take in all that has changed meanwhile.
pub fn run(engine: &Engine) -> Result<()> {
    if let Some(_turn) = take_turn(engine).or_error(ErrorCode::Io, "wait for a turn to publish")? {
        engine.publish_afresh();
    }
    Ok(())
}

/// Waits up to `timeout`, so that a push right after the commit finds it published. Publishing then goes
/// on in the background.
pub fn after_commit(engine: &Engine, timeout: Duration) {
    if engine.has_team()
        && !engine.location.is_rebasing_or_bisecting()
        && let Some(mut publisher) = background::start(&engine.location, &["publish".as_ref()])
    {
        let (ended, end) = mpsc::channel();
        thread::spawn(move || ended.send(publisher.wait()));
        let _ = end.recv_timeout(timeout);
    }
}

/// `None` if another process waits already.
fn take_turn(engine: &Engine) -> io::Result<Option<File>> {
    let folder = engine.location.elbow_dir().join("publishing");
    fs::create_dir_all(&folder)?;
    let open = |role| File::create(folder.join(format!("{}.{role}", engine.location.id())));
    let (waiting, running) = (open("waiting")?, open("running")?);
    match waiting.try_lock() {
        Ok(()) => running.lock().map(|()| Some(running)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
