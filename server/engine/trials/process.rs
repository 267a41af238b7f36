//! Runs the user's command within a time limit and an output limit, and leaves none of its processes behind.

use std::fs::File;
use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::model::limits;
use crate::platform::process_group::ProcessGroup;

/// How much of the start of the output is kept, and as much of its end.
const KEPT_BYTES: usize = 256 << 10;
/// A process that left the group may keep the output open for ever.
const OUTPUT_WAIT: Duration = Duration::from_millis(500);
const POLL_MAX: Duration = Duration::from_millis(50);

pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Flooded,
}

/// Standard output and standard error together, without the middle of a long one.
#[derive(Default)]
struct Output {
    start: Vec<u8>,
    end: Vec<u8>,
    total: u64,
}

/// `lock` stays locked until the last of the command's processes has been ended, even if Elbow is killed.
pub fn run(mut command: Command, limit: Duration, lock: &File) -> io::Result<(Ending, String)> {
    let group = ProcessGroup::start(&mut command, lock)?;
    let (mut reader, writer) = io::pipe()?;
    let mut child = command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // The command holds the pipe's writing end, which must close for the reader to finish.
    drop(command);
    let (output, (finished, has_finished)) = (Arc::new(Mutex::new(Output::default())), mpsc::channel::<()>());
    let shared = output.clone();
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = reader.read(&mut buffer)
            && shared.lock().push(&buffer[..length])
        {}
        drop(finished);
    });

    let started = Instant::now();
    let ending = loop {
        match child.try_wait()? {
            _ if output.lock().is_flood() => break Ending::Flooded,
            Some(status) => break Ending::Exited(status),
            None if started.elapsed() > limit => break Ending::TimedOut,
            None => std::thread::sleep((started.elapsed() / 10).clamp(Duration::from_millis(1), POLL_MAX)),
        }
    };
    group.end(&mut child, matches!(ending, Ending::Exited(_)));
    let _ = has_finished.recv_timeout(OUTPUT_WAIT);
    Ok((ending, output.lock().text()))
}

impl Output {
    /// Returns whether to read on.
    fn push(&mut self, bytes: &[u8]) -> bool {
        let (start, end) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.start.len()));
        self.start.extend(start);
        self.end.extend(end);
        if self.end.len() > 2 * KEPT_BYTES {
            self.end.drain(..self.end.len() - KEPT_BYTES);
        }
        self.total += bytes.len() as u64;
        !self.is_flood()
    }

    fn is_flood(&self) -> bool {
        self.total > limits::TRIAL_OUTPUT_BYTES_MAX
    }

    fn text(&self) -> String {
        let is_whole = self.total == (self.start.len() + self.end.len()) as u64;
        let bytes = [&self.start, if is_whole { "" } else { "\n[…]\n" }.as_bytes(), &self.end].concat();
        anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string()
    }
}
