//! Writers take turns by an OS file lock. SQLite's own lock only polls, which starves some of them.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use super::Fault;

pub struct WriteLocks {
    path: PathBuf,
    /// Lines up this process's own writers. Holds a channel that closes when the last blocked thread ends.
    blocked: Mutex<Option<Receiver<()>>>,
}

/// The right to write, until it is dropped or the process dies.
pub struct WriteLock<'a> {
    _file: Locked,
    _in_process: MutexGuard<'a, Option<Receiver<()>>>,
}

struct Locked(File);

impl Drop for Locked {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread is starting shares the descriptor.
        let _ = self.0.unlock();
    }
}

impl WriteLocks {
    pub fn new(path: PathBuf) -> Self {
        Self { path, blocked: Mutex::default() }
    }

    pub fn take(&self, patience: Duration) -> Result<WriteLock<'_>, Fault> {
        let start = Instant::now();
        let left = || patience.saturating_sub(start.elapsed());
        let mut blocked = self.blocked.try_lock_for(patience).ok_or(Fault::Busy)?;
        // A blocked lock cannot be called off, so at most one thread is left waiting on a stopped holder.
        if blocked.as_ref().is_some_and(|ends| ends.recv_timeout(left()) == Err(RecvTimeoutError::Timeout)) {
            return Err(Fault::Busy);
        }
        let file = self.open()?;
        let file = match file.try_lock() {
            Ok(()) => Locked(file),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) => {
                let ((sender, receiver), (running, ends)) = (mpsc::sync_channel(0), mpsc::channel());
                thread::Builder::new().spawn(move || {
                    drop(sender.send(file.lock().map(|()| Locked(file))));
                    drop(running);
                })?;
                *blocked = Some(ends);
                receiver.recv_timeout(left()).map_err(|_| Fault::Busy)??
            }
        };
        Ok(WriteLock { _file: file, _in_process: blocked })
    }

    fn open(&self) -> io::Result<File> {
        let open = || File::options().write(true).create(true).truncate(false).open(&self.path);
        match (open(), self.path.parent()) {
            (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
                fs::create_dir_all(folder).and_then(|()| open())
            }
            (opened, _) => opened,
        }
    }
}
