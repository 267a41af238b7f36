//! A scratch folder with real git and a sealed environment, shared by the test suites.
#![allow(dead_code, reason = "each suite uses its own part")]

pub mod client;
pub mod served;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

/// A repository whose first worktree, `main`, is on the branch `main`.
pub struct Sandbox {
    _folder: TempDir,
    pub root: PathBuf,
    pub main: Worktree,
}

#[derive(Clone)]
pub struct Worktree {
    pub root: PathBuf,
    home: PathBuf,
}

/// What a finished `elbow` command printed.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let code = output.status.code().unwrap_or(-1);
        Self { code, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Sandbox {
    /// Starts with one commit that holds `files`.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let main = Worktree { root: root.join("main"), home: root.join("home") };
        fs::create_dir_all(&main.root).unwrap();
        fs::create_dir_all(&main.home).unwrap();
        main.git(&["init", "-q", "-b", "main"]);
        main.git(&["config", "extensions.worktreeConfig", "true"]);
        main.set_user("root");
        for (path, text) in files {
            main.write(path, text);
        }
        main.commit("Start");
        Self { _folder: folder, root, main }
    }

    /// A worktree on a new branch from `main`. Folder, branch and git user are all called `name`.
    pub fn worktree(&self, name: &str) -> Worktree {
        let worktree = self.folder(name);
        self.main.git(&["worktree", "add", "-q", "-b", name, worktree.root.to_str().unwrap(), "main"]);
        worktree.set_user(name);
        worktree
    }

    /// A handle on a folder that the test makes itself, such as a clone.
    pub fn folder(&self, name: &str) -> Worktree {
        Worktree { root: self.root.join(name), home: self.main.home.clone() }
    }
}

impl Worktree {
    /// A command that runs here and inherits only `PATH`, the formats of new repositories, and what Windows needs.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.root).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        let kept = ["GIT_DEFAULT_HASH", "GIT_DEFAULT_REF_FORMAT", "SYSTEMROOT", "TEMP"];
        command.envs(kept.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_EDITOR", "true");
        // Git's maintenance runs detached, and would write to a repository while a test reads it.
        command.env("GIT_CONFIG_PARAMETERS", "'maintenance.auto=false'");
        command
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let output = self.command("git").args(args).output().unwrap();
        assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    pub fn set_user(&self, name: &str) {
        self.git(&["config", "--worktree", "user.name", name]);
        self.git(&["config", "--worktree", "user.email", &format!("{name}@example.com")]);
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Replaces the first `old` in a file, in one step, so that no watcher sees it half written.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "no {old:?} in {path}");
        let (file, saved) = (self.root.join(path), NamedTempFile::new_in(&self.home).unwrap());
        fs::write(&saved, text.replacen(old, new, 1)).unwrap();
        fs::set_permissions(&saved, file.metadata().unwrap().permissions()).unwrap();
        saved.persist(file).unwrap();
    }

    pub fn commit(&self, subject: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", subject]);
    }

    pub fn elbow_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_elbow"));
        command.args(args);
        command
    }

    pub fn elbow(&self, args: &[&str]) -> Run {
        self.elbow_command(args).output().unwrap().into()
    }

    /// Runs a command with `--json`, expects it to exit with `code`, and returns its object.
    #[track_caller]
    pub fn json(&self, code: i32, args: &[&str]) -> Value {
        let run = self.elbow(&[args, &["--json"]].concat());
        assert_eq!(run.code, code, "elbow {args:?}: {run:?}");
        serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{error}: {run:?}"))
    }
}

/// The folder of a group of programs that scripts/setup installs.
pub fn tool_folder(group: &str) -> PathBuf {
    let tools =
        std::env::var_os("ELBOW_TOOLS").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/.tools").into());
    let folder = Path::new(&tools).join(group).join("bin");
    folder.canonicalize().unwrap_or_else(|_| panic!("{} is missing: run scripts/setup", folder.display()))
}

/// For what another process does without telling.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it did not come about");
        std::thread::sleep(Duration::from_millis(10));
    }
}
