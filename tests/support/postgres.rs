//! A real PostgreSQL on loopback, which ends with the process that started it.
#![allow(dead_code, reason = "each suite uses its own part")]

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

pub struct Cluster {
    pub url: String,
    pub folder: PathBuf,
    is_root: bool,
    /// Stops the database and deletes it once its input closes, however this process ends.
    janitor: Option<Child>,
}

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

impl Cluster {
    pub fn start() -> Self {
        let (folder, port) = (tempfile::tempdir().unwrap().keep(), free_port());
        let is_root = folder.metadata().unwrap().uid() == 0;
        if is_root {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let url = format!("postgres://elbow@127.0.0.1:{port}/postgres");
        let mut cluster = Self { url, folder, is_root, janitor: None };
        let mut janitor = cluster.command("sh".as_ref());
        janitor.args(["-c", r#"read _; "$0" stop -m immediate; rm -rf "$1""#]).arg(program("pg_ctl"));
        janitor.arg(&cluster.folder).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        cluster.janitor = Some(janitor.process_group(0).spawn().unwrap());

        cluster.run("initdb", &["--no-sync", "-A", "trust", "-U", "elbow", "-E", "UTF8", "--no-locale"]);
        let settings =
            format!("port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n");
        std::fs::write(cluster.folder.join("data/postgresql.auto.conf"), settings).unwrap();
        cluster.recover();
        cluster
    }

    /// Without a checkpoint, as after a crash.
    pub fn kill(&self) {
        self.run("pg_ctl", &["stop", "-m", "immediate"]);
    }

    pub fn recover(&self) {
        self.run("pg_ctl", &["start", "--wait", "-l", "log"]);
    }

    pub fn sql(&self, statement: &str) -> String {
        self.run("psql", &["-XAtc", statement, &self.url])
    }

    #[track_caller]
    pub fn run(&self, name: &str, args: &[&str]) -> String {
        let output = self.command(&program(name)).args(args).output().unwrap();
        assert!(output.status.success(), "{name} {args:?}: {output:?}");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env_clear().env("PATH", "/usr/bin:/bin");
        command.env("PGDATA", self.folder.join("data"));
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.janitor.take().map(|mut janitor| janitor.wait());
    }
}

pub fn program(name: &str) -> PathBuf {
    let tools =
        std::env::var_os("ELBOW_TOOLS").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/.tools").into());
    let program = Path::new(&tools).join("postgresql/bin").join(name);
    program.canonicalize().unwrap_or_else(|_| panic!("{} is missing: run scripts/setup", program.display()))
}

/// Below the ports that the system hands out, so that it is still free after a restart.
pub fn free_port() -> u16 {
    let mut ports = std::iter::repeat_with(|| fastrand::u16(15_000..32_000)).take(100);
    ports.find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}
