//! Drives the front ends that have no client in `support`: MCP, an agent's hook and the board.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::Worktree;

/// The text that one MCP tool answers with. `elbow` is the command for `elbow mcp`.
pub fn mcp(mut elbow: Command, tool: &str, arguments: Value) -> String {
    let mut server =
        elbow.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let client = json!({ "name": "test", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    for message in [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": tool, "arguments": arguments } }),
    ] {
        writeln!(input, "{message}").unwrap();
    }
    let mut replies = output.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let reply = replies.find(|reply| reply["id"] == 2).unwrap();
    server.kill().unwrap();
    server.wait().unwrap();
    reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}")).to_owned()
}

/// What Claude Code's hook prints for an edit. `elbow` is the command for `elbow hook claude`.
pub fn hook(mut elbow: Command, at: &Worktree, event: &str, input: Value) -> String {
    let payload = json!({
        "session_id": "one", "hook_event_name": event, "cwd": at.root, "tool_name": "Edit", "tool_input": input,
    });
    elbow.env("ELBOW_HOOK_TIMEOUT", "60s").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut hook = elbow.spawn().unwrap();
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap()
}

/// The lanes that the board's page is given. `elbow` is the command for `elbow board --json`.
pub fn board(mut elbow: Command) -> Value {
    let mut server = elbow.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let started = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let started: Value = serde_json::from_str(&started).unwrap();
    let (page, token) = started["url"].as_str().unwrap().split_once('#').unwrap();
    let address = page.split('/').nth(2).unwrap();
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "GET /board/lanes HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\n\r\n")
        .unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    server.kill().unwrap();
    server.wait().unwrap();
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap_or_else(|_| panic!("{response}"))
}
