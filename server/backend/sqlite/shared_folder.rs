//! A ledger in a folder that two kernels use, as when a container on macOS or Windows mounts its host's files.
//!
//! Neither file locks nor SQLite's shared memory cross such a mount, and the host cannot tell that its folder
//! is mounted. So the side that can tell leaves a marker. From then on every process takes turns by creating
//! a file, which is atomic on both sides, and opens the ledger afresh for each transaction.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

use super::{Fault, beside};
use crate::platform::files;

/// A transaction that began before the marker was left has this long to end.
const MARKER_GRACE: Duration = Duration::from_secs(1);
/// A turn that lasts this long is taken for that of a killed process.
const TURN_MAX: Duration = Duration::from_secs(4);
const RETRY_AFTER: Duration = Duration::from_millis(2);

pub struct SharedFolder {
    marker: PathBuf,
    turn_file: PathBuf,
    is_mounted: OnceLock<bool>,
}

/// The sole right to open the ledger, until it is dropped.
pub struct Turn<'a> {
    file: &'a Path,
    /// The holder's lock domain, a space, and a random number.
    holder: String,
}

impl SharedFolder {
    pub fn of(ledger: &Path) -> Self {
        Self {
            marker: beside(ledger, "-shared"),
            turn_file: beside(ledger, "-turn"),
            is_mounted: OnceLock::new(),
        }
    }

    /// Asked before each transaction, since a container may start at any time.
    pub fn is_shared(&self) -> bool {
        let existing = || self.marker.ancestors().skip(1).find(|folder| folder.exists());
        self.marker.exists() || *self.is_mounted.get_or_init(|| existing().is_some_and(files::is_shared))
    }

    /// The caller holds the write lock, so a turn that is held from this lock domain is a killed process's.
    pub fn take_turn(&self, patience: Duration) -> Result<Turn<'_>, Fault> {
        self.leave_marker()?;
        let domain = format!("{} ", files::lock_domain(self.turn_file.parent().unwrap_or(&self.turn_file)));
        let holder = format!("{domain}{}", getrandom::u64().map_err(|error| Fault::Io(error.to_string()))?);
        let start = Instant::now();
        let mut seen = (None, start);
        loop {
            match File::create_new(&self.turn_file) {
                Ok(mut file) => {
                    let written = file.write_all(holder.as_bytes());
                    written.inspect_err(|_| drop(fs::remove_file(&self.turn_file)))?;
                    return Ok(Turn { file: &self.turn_file, holder });
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error.into()),
            }
            let other = fs::read_to_string(&self.turn_file).ok();
            if other != seen.0 {
                seen = (other, Instant::now());
            }
            // The two kernels' clocks may differ, so a turn's age is how long we have watched it.
            let is_abandoned = |other: &String| other.starts_with(&domain) || seen.1.elapsed() > TURN_MAX;
            if seen.0.as_ref().is_some_and(is_abandoned) && fs::remove_file(&self.turn_file).is_ok() {
                continue;
            }
            if start.elapsed() >= patience {
                return Err(Fault::Busy);
            }
            thread::sleep(RETRY_AFTER);
        }
    }

    /// The marker stays empty until its grace has passed, in case the process that left it ends sooner.
    fn leave_marker(&self) -> Result<(), Fault> {
        if !fs::metadata(&self.marker).is_ok_and(|marker| marker.len() > 0) {
            let mut marker = File::options().append(true).create(true).open(&self.marker)?;
            thread::sleep(MARKER_GRACE);
            marker.write_all(
                b"Two kernels use this folder, so Elbow's processes take turns with the ledger.\n",
            )?;
        }
        Ok(())
    }
}

impl Turn<'_> {
    /// Fails if this process was stopped for so long that another took the turn.
    pub fn confirm(&self) -> Result<(), Fault> {
        fs::read_to_string(self.file)
            .is_ok_and(|holder| holder == self.holder)
            .then_some(())
            .ok_or(Fault::Busy)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if self.confirm().is_ok() {
            let _ = fs::remove_file(self.file);
        }
    }
}
