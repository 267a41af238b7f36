//! Calls the `git` program, so that filters, merge drivers and line ends behave as in the user's own merge.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use gix::bstr::ByteSlice;

use crate::model::{Error, ErrorCode, OrError, RepoPath, Result};

/// Git sets these for its hooks. They would point a command at the user's repository.
pub const REPOSITORY_VARIABLES: [&str; 8] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
];

/// No hook or monitor runs, and nothing is written beside the index that is named.
const OVERRIDES: [&str; 4] =
    ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false", "core.safecrlf=false"];

pub struct Git {
    command: Command,
    name: String,
    input: Vec<u8>,
}

impl Git {
    /// Git never looks above `folder` for a repository.
    pub fn new(folder: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new("git");
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        command.env("GIT_DIR", folder.join(".git")).env("GIT_WORK_TREE", folder).current_dir(folder);
        command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
        command.args(OVERRIDES.into_iter().flat_map(|it| ["-c", it])).args(arguments);
        Self { command, name: format!("git {}", arguments[0]), input: Vec::new() }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Limits the command to exactly these files and folders.
    pub fn paths<'a>(mut self, paths: impl IntoIterator<Item = &'a RepoPath>) -> Self {
        let paths = paths.into_iter().map(|path| [b":(literal)", &path.to_git()[..]].concat());
        self.command.arg("--").args(paths.map(|path| path.to_os_str_lossy().into_owned()));
        // Under these, git would read the paths in another way.
        for variable in ["GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"] {
            self.command.env_remove(variable);
        }
        self
    }

    pub fn input(self, input: Vec<u8>) -> Self {
        Self { input, ..self }
    }

    /// For commands whose exit code is an answer.
    pub fn output(mut self) -> Result<Output> {
        let piped = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().or_error(ErrorCode::Git, "run git, which a trial needs")?;
        let (pipe, input) = (child.stdin.take().filter(|_| !self.input.is_empty()), &self.input);
        std::thread::scope(|scope| {
            if let Some(mut pipe) = pipe {
                scope.spawn(move || pipe.write_all(input));
            }
            child.wait_with_output().or_error(ErrorCode::Git, format_args!("run {}", self.name))
        })
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        let name = self.name.clone();
        let output = self.output()?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(&name, &output)) }
    }

    pub fn line(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end().to_owned())
    }
}

pub fn failure(name: &str, output: &Output) -> Error {
    let cause = String::from_utf8_lossy(&output.stderr);
    let cause = cause.lines().take(3).collect::<Vec<_>>().join("; ");
    Error::new(ErrorCode::Git, format!("{name} failed: {cause}"))
}

/// The fields of an answer that was asked for with `-z`.
pub fn fields(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}
