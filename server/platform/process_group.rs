//! Starts a command that the user has typed, in such a way that all of its processes can be ended.

use std::fs::File;
use std::io;
use std::process::{Child, Command};

/// One word is a line for the shell. Several are a program and its arguments.
pub fn command(words: &[String], is_background: bool) -> Command {
    let nice = if is_background && cfg!(unix) { &["nice", "-n", "10"][..] } else { &[] };
    let shell = match words {
        [_] if cfg!(windows) => &["cmd", "/C"][..],
        [_] => &["sh", "-c"],
        _ => &[],
    };
    let mut all = nice.iter().chain(shell).copied().chain(words.iter().map(String::as_str));
    let mut command = Command::new(all.next().unwrap_or_default());
    command.args(all);
    command
}

/// A small shell leads the command's process group, and ends the group when its standard input closes.
/// That also happens when Elbow is interrupted or killed, so Elbow needs no signal handler.
#[cfg(unix)]
pub struct ProcessGroup(Child);

#[cfg(unix)]
impl ProcessGroup {
    /// A line on its input means that the command has exited, so that nothing needs time to clean up.
    const LEADER: &str = "trap '' HUP INT TERM; read line || { kill -s TERM 0; sleep 1; }; kill -s KILL 0";

    /// Makes `command` join a new group. The leader holds `lock` open for as long as it lives.
    pub fn start(command: &mut Command, lock: &File) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", Self::LEADER]).process_group(0);
        let leader = leader.stdin(Stdio::piped()).stdout(lock.try_clone()?).stderr(Stdio::null()).spawn()?;
        command.process_group(leader.id().cast_signed());
        Ok(Self(leader))
    }

    pub fn end(mut self, child: &mut Child, has_exited: bool) {
        if let Some(input) = self.0.stdin.as_mut().filter(|_| has_exited) {
            let _ = io::Write::write_all(input, b"\n");
        }
        drop(self);
        // A command that started a group of its own is out of the leader's reach.
        let _ = child.kill();
        let _ = child.wait();
    }
}

#[cfg(unix)]
impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Waiting closes the leader's input first.
        let _ = self.0.wait();
    }
}

/// On Windows, Ctrl+C reaches every process of the console, and `taskkill` ends a tree of processes.
#[cfg(not(unix))]
pub struct ProcessGroup;

#[cfg(not(unix))]
impl ProcessGroup {
    pub fn start(_command: &mut Command, _lock: &File) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn end(self, child: &mut Child, has_exited: bool) {
        if !has_exited {
            let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
            let _ = child.kill();
        }
        let _ = child.wait();
    }
}
