//! Each call to a running MCP server, from writing the request to reading the answer.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::commands::against_rev_parse;
use crate::scene::Scene;

pub fn tools(scene: &Scene) {
    scene.heading("MCP");
    let mut command = scene.me().elbow_command(&["mcp"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let session = RefCell::new(Session { input, output });
    let client = json!({ "name": "bench", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    session.borrow_mut().ask("initialize", hello);

    let (file, symbol) = (&scene.file, &scene.functions[0].0);
    let calls = [
        ("lock", json!({ "symbols": [symbol] })),
        ("release", json!({ "symbols": [symbol] })),
        ("check", json!({ "paths": [file] })),
        ("diff", json!({ "lane": "lane1", "symbol": file })),
        ("declare", json!({ "description": "Work", "files": [file] })),
        ("finish", json!({})),
        ("say", json!({ "text": "hello" })),
        ("inbox", json!({})),
        ("who", json!({})),
        ("status", json!({})),
    ];
    let mut race = against_rev_parse(scene.me());
    for (name, arguments) in calls {
        let (session, call) = (&session, json!({ "name": name, "arguments": arguments }));
        race.add(name, move || session.borrow_mut().ask("tools/call", call.clone()));
    }
    race.run();
    drop(race);
    drop(session);
    server.wait().unwrap();
}

struct Session {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Session {
    fn ask(&mut self, method: &str, params: Value) -> Duration {
        let request =
            format!("{}\n", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let (started, mut line) = (Instant::now(), String::new());
        self.input.write_all(request.as_bytes()).unwrap();
        self.output.read_line(&mut line).unwrap();
        let took = started.elapsed();
        let result = &serde_json::from_str::<Value>(&line).unwrap()["result"];
        assert!(result.is_object() && result["isError"] != true, "{request}{line}");
        took
    }
}
