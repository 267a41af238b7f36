//! Wakes other processes after a commit. An event on SQLite's own files comes before the commit shows.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use notify::{ErrorKind, Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::model::{ErrorCode, OrError, Result};

pub fn raise(file: &Path) {
    // The commit stands even if this fails, and waiters then find it when their time is up.
    let opened = File::options().write(true).create(true).truncate(false).open(file);
    let _ = opened.and_then(|mut file| file.write_all(b"\n"));
}

pub struct Listener {
    _watcher: RecommendedWatcher,
    raised: Receiver<()>,
}

impl Listener {
    /// Before the file's folder exists, it listens for the next folder on the way there.
    pub fn new(file: &Path) -> Result<Self> {
        let doing = "watch the ledger";
        let file = std::path::absolute(file).or_error(ErrorCode::Io, doing)?;
        loop {
            let target =
                file.ancestors().find(|path| path.parent().is_none_or(Path::is_dir)).unwrap_or(&file);
            let name = target.file_name().map(ToOwned::to_owned);
            let concerns = move |event: Event| {
                let named = event.paths.iter().any(|path| path.file_name() == name.as_deref());
                event.need_rescan() || (named && !event.kind.is_access())
            };
            let (sender, raised) = mpsc::sync_channel(1);
            let handler = move |event: notify::Result<Event>| {
                if event.map_or(true, &concerns) {
                    let _ = sender.try_send(());
                }
            };
            let mut watcher = notify::recommended_watcher(handler).or_error(ErrorCode::Io, doing)?;
            match watcher.watch(target.parent().unwrap_or(target), RecursiveMode::NonRecursive) {
                // A file in the folder went as it was listed, as the ledger's draft does at the first write.
                Err(notify::Error { kind: ErrorKind::PathNotFound, .. }) => continue,
                watched => watched.or_error(ErrorCode::Io, doing)?,
            }
            if target == file || !target.is_dir() {
                return Ok(Self { _watcher: watcher, raised });
            }
        }
    }

    pub fn wait(&self, timeout: Duration) {
        let _ = self.raised.recv_timeout(timeout);
    }
}
