//! A running `elbow serve`.
#![allow(dead_code, reason = "each suite uses its own part")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

/// Killed when it is dropped.
pub struct Served {
    pub process: Child,
    pub url: String,
}

impl Served {
    /// `elbow` is the binary with its environment and its log. Returns once the server listens.
    pub fn start(elbow: &mut Command, address: &str, database: &str, options: &[&str]) -> Self {
        elbow.args(["serve", "--json", "--listen", address, "--database", database]).args(options);
        let mut process = elbow.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let said: Value = serde_json::from_str(&line).unwrap();
        Self { process, url: said["url"].as_str().unwrap_or_else(|| panic!("{line}")).to_owned() }
    }

    /// On any free port, with no log and no limit on the rate of requests.
    pub fn for_benchmark(database: &str) -> Self {
        let mut elbow = Command::new(env!("CARGO_BIN_EXE_elbow"));
        Self::start(elbow.stderr(Stdio::null()), "127.0.0.1:0", database, &["--rate", "1000000"])
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill();
        self.process.wait().unwrap();
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.kill();
    }
}
