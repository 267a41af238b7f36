//! Runs the user's own `git`, `gh` and `glab`.

use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use crate::model::{Error, ErrorCode, Result, words};
use crate::platform::process;

/// How much of a program's complaint a notice repeats.
const COMPLAINT_CHARS_MAX: usize = 240;

/// Empty `askpass` programs stop git from looking for one. Without a terminal, ssh then cannot ask either.
const NO_PROMPTS: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS", ""),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GCM_INTERACTIVE", "never"),
];

#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub folder: &'a Path,
    /// Whether a person is waiting at a terminal, who may be asked for a password.
    pub may_prompt: bool,
    pub timeout: Duration,
}

impl Runner<'_> {
    pub fn git(self, arguments: &[&str], input: &str) -> Result<String> {
        self.run(Command::new("git").args(arguments), input)
    }

    /// What the command printed. The error's code is `NotFound` if its program is not installed.
    pub fn run(self, command: &mut Command, input: &str) -> Result<String> {
        let program = command.get_program().to_string_lossy().into_owned();
        let (code, message) = match self.wait_for(command, input) {
            Ok((Some(status), output, _)) if status.success() => return Ok(output),
            Ok((Some(status), _, complaint)) => {
                let complaint = complaint.split_whitespace().collect::<Vec<_>>().join(" ");
                let message = match &*complaint {
                    "" => format!("{program} failed ({status})"),
                    _ => format!("{program} said {}", words::quoted_up_to(&complaint, COMPLAINT_CHARS_MAX)),
                };
                (ErrorCode::Git, message)
            }
            Ok((None, ..)) => (
                ErrorCode::LimitExceeded,
                format!("{program} gave no answer in {}", words::span(self.timeout)),
            ),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                (ErrorCode::NotFound, format!("{program} is not installed"))
            }
            Err(error) => (ErrorCode::Io, format!("{program} could not be run: {error}")),
        };
        Err(Error::new(code, message))
    }

    /// The streams are files, because an ssh connection that is kept open would keep a pipe open too.
    fn wait_for(
        self,
        command: &mut Command,
        input: &str,
    ) -> io::Result<(Option<ExitStatus>, String, String)> {
        let file = || tempfile::tempfile().map_err(io::Error::other);
        let (mut stdin, stdout, stderr) = (file()?, file()?, file()?);
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        command.current_dir(self.folder).stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        if !self.may_prompt {
            process::detach(command).envs(NO_PROMPTS);
        }
        let (mut child, start) = (command.spawn()?, Instant::now());
        let status = loop {
            match child.try_wait()? {
                Some(status) => break Some(status),
                None if start.elapsed() >= self.timeout => {
                    process::terminate(&child);
                    thread::spawn(move || child.wait());
                    break None;
                }
                None => thread::sleep(
                    (start.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(100)),
                ),
            }
        };
        let text = |mut file: std::fs::File| -> io::Result<String> {
            let mut bytes = Vec::new();
            file.rewind()?;
            file.read_to_end(&mut bytes)?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        Ok((status, text(stdout)?, text(stderr)?))
    }
}
