//! Hooks, git hooks and `init`, through the real binary. `tests/hosts` drives MCP and the real hosts.

mod checkout;
mod commits;
mod edits;
mod fuzz;
mod hearing;
mod identity;
#[cfg(unix)]
mod init;
mod lead;
#[cfg(unix)]
mod on_a_team;
mod payloads;
#[cfg(unix)]
#[path = "../support/postgres.rs"]
mod postgres;
#[path = "../support/mod.rs"]
mod support;
#[cfg(unix)]
#[path = "../team/team.rs"]
#[allow(dead_code, reason = "the team's suite uses the rest")]
mod team;
mod warnings;

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use elbow::backend::{Backend, Sqlite};
use elbow::engine::{Engine, Identity};
use elbow::model::Time;
use elbow::model::ledger::{Ask, Reply};
use serde_json::{Value, json};
use support::{Run, Sandbox, Worktree};

const CART: &str = "\
import math


class Cart:
    def total(self):
        return sum(self.items)

    def clear(self):
        self.items = []


def tax(amount):
    return amount * 0.2
";

/// A repository with `cart.py`, my worktree, and Mara's.
fn shop() -> (Sandbox, Worktree, Worktree) {
    let sandbox = Sandbox::new(&[("cart.py", CART), ("notes.txt", "one\n")]);
    let (mine, mara) = (sandbox.worktree("mine"), sandbox.worktree("mara"));
    (sandbox, mine, mara)
}

/// The same, with Mara's lock on `Cart.total`.
fn locked_shop() -> (Sandbox, Worktree, Worktree) {
    let (sandbox, mine, mara) = shop();
    mara.json(0, &["lock", "cart.py:Cart.total", "--reason", "Fix rounding"]);
    (sandbox, mine, mara)
}

/// Runs to its end with `input`, and with time enough for a debug build on a busy machine.
fn run(mut command: Command, input: &[u8]) -> Run {
    if command.get_envs().all(|(name, _)| name != "ELBOW_HOOK_TIMEOUT") {
        command.env("ELBOW_HOOK_TIMEOUT", "60s");
    }
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A program may end without reading.
    let _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap().into()
}

/// A session of an agent's host, which fires hooks as the host does.
#[derive(Clone)]
struct Session {
    at: Worktree,
    host: &'static str,
    id: &'static str,
    sub_agent: Option<&'static str>,
}

impl Session {
    fn claude(at: &Worktree, id: &'static str) -> Self {
        Self::of("claude", at, id)
    }

    fn of(host: &'static str, at: &Worktree, id: &'static str) -> Self {
        Self { at: at.clone(), host, id, sub_agent: None }
    }

    fn sub_agent(&self, id: &'static str) -> Self {
        Self { sub_agent: Some(id), ..self.clone() }
    }

    fn payload(&self, event: &str, mut fields: Value) -> Vec<u8> {
        (fields["session_id"], fields["agent_id"]) = (json!(self.id), json!(self.sub_agent));
        (fields["hook_event_name"], fields["cwd"]) = (json!(event), json!(self.at.root));
        fields.to_string().into_bytes()
    }

    /// The hook's answer; null if it printed nothing.
    #[track_caller]
    fn fire(&self, event: &str, fields: Value) -> Value {
        let run = run(self.at.elbow_command(&["hook", self.host]), &self.payload(event, fields));
        assert_eq!((run.code, run.stderr.as_str()), (0, ""));
        assert!(!run.stdout.contains("\"allow\""), "{run:?}");
        if run.stdout.is_empty() { Value::Null } else { serde_json::from_str(&run.stdout).unwrap() }
    }

    #[track_caller]
    fn tool(&self, event: &str, tool: &str, input: &Value) -> Value {
        self.fire(event, json!({ "tool_name": tool, "tool_input": input }))
    }

    /// Edits as Claude Code does. `Ok` holds what the hooks added, and `Err` the denial.
    #[track_caller]
    fn edit(&self, path: &str, old: &str, new: &str) -> Result<String, String> {
        let input = json!({ "file_path": self.at.root.join(path), "old_string": old, "new_string": new });
        let before = self.tool("PreToolUse", "Edit", &input);
        if let Some(reason) = denial(&before) {
            return Err(reason.to_owned());
        }
        self.at.edit(path, old, new);
        Ok(context(&before) + &context(&self.tool("PostToolUse", "Edit", &input)))
    }

    #[track_caller]
    fn read(&self, path: &str) -> String {
        context(&self.tool("PostToolUse", "Read", &json!({ "file_path": self.at.root.join(path) })))
    }

    /// A command with what the host's shell reveals.
    fn command(&self, program: &str) -> Command {
        let mut command = self.at.command(program);
        let variable = match self.host {
            "claude" => "CLAUDE_CODE_SESSION_ID",
            "codex" => "CODEX_SESSION_ID",
            _ => "GEMINI_CLI",
        };
        command
            .env(variable, if self.host == "gemini" { "1" } else { self.id })
            .env("PATH", path_with_elbow());
        command
    }

    /// Runs a script through the host's hooked shell tool, and expects it to succeed.
    #[track_caller]
    fn shell(&self, script: &str) -> String {
        self.tool("PreToolUse", "Bash", &json!({ "command": script }));
        let mut command = self.command("sh");
        command.args(["-c", script]);
        let run = run(command, b"");
        assert_eq!(run.code, 0, "{run:?}");
        run.stdout
    }

    /// Runs a script between both of the host's hooks. `Ok` holds all that the model then sees, and `Err` the denial.
    #[track_caller]
    fn run(&self, script: &str) -> Result<String, String> {
        let input = json!({ "command": script });
        let before = self.tool("PreToolUse", "Bash", &input);
        if let Some(reason) = denial(&before) {
            return Err(reason.to_owned());
        }
        let mut command = self.command("sh");
        command.args(["-c", script]);
        let Run { stdout, stderr, .. } = run(command, b"");
        Ok([context(&before), stdout, stderr, context(&self.tool("PostToolUse", "Bash", &input))].concat())
    }

    /// Makes a request a little over `minutes` ago, so that no test has to wait for time to pass.
    fn ask_in_the_past<A: Ask>(&self, minutes: u64, request: A) -> Reply<A::Answer> {
        let session = |name: &str| (name == "CLAUDE_CODE_SESSION_ID").then(|| self.id.to_owned());
        let engine = Engine::open(&self.at.root, Identity::detect(None, session)).unwrap();
        let then = Time::now() - Duration::from_secs(minutes * 60 + 5);
        let ledger = Sqlite::in_folder(&engine.location.elbow_dir()).with_clock(Arc::new(move || then));
        <dyn Backend>::ask(&ledger, &engine.caller(), request).unwrap()
    }

    fn name(&self) -> String {
        let status: Value = serde_json::from_str(&self.shell("elbow status --json")).unwrap();
        status["me"].as_str().unwrap().to_owned()
    }
}

/// An MCP server that has answered one call. It ends when it is dropped.
#[cfg(unix)]
fn mcp_server(at: &Worktree, tool: &str, arguments: &Value) -> std::process::Child {
    use std::io::{BufRead, BufReader};

    let mut server = at.elbow_command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let client = json!({ "name": "test", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    for mut message in [
        json!({ "id": 1, "method": "initialize", "params": hello }),
        json!({ "method": "notifications/initialized" }),
        json!({ "id": 2, "method": "tools/call", "params": { "name": tool, "arguments": arguments } }),
    ] {
        message["jsonrpc"] = json!("2.0");
        writeln!(server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }
    let answer = BufReader::new(server.stdout.as_mut().unwrap()).lines().nth(1).unwrap().unwrap();
    assert_has(&answer, &["\"isError\":false"]);
    server
}

fn path_with_elbow() -> std::ffi::OsString {
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_elbow")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&path))).unwrap()
}

fn denial(answer: &Value) -> Option<&str> {
    let output = &answer["hookSpecificOutput"];
    output["permissionDecisionReason"].as_str().filter(|_| output["permissionDecision"] == "deny")
}

fn context(answer: &Value) -> String {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

fn holders(worktree: &Worktree) -> Vec<String> {
    let status: Value = serde_json::from_str(&worktree.elbow(&["status", "--json"]).stdout).unwrap();
    status["locks"].as_array().unwrap().iter().map(|lock| lock["who"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
