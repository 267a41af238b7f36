//! A language client that drives the real `elbow lsp` and waits on its messages.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use super::Worktree;

/// Only a failing test ever waits this long.
const DEADLINE: Duration = Duration::from_secs(40);

pub struct Client {
    pub server: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    worktree: Worktree,
    next_id: i64,
    version: i64,
    /// The last `publishDiagnostics` for each URI.
    pub published: HashMap<String, Value>,
    /// Everything else that the server has sent.
    pub received: Vec<Value>,
    /// What prompts and buttons are answered with, in turn. After that they are cancelled.
    pub answers: VecDeque<String>,
}

impl Client {
    /// A client with no plugin, and no optional capability but showing a document.
    pub fn start(worktree: &Worktree) -> Self {
        Self::start_with(worktree, json!({}))
    }

    pub fn with_plugin(worktree: &Worktree) -> Self {
        let capabilities = json!({ "textDocument": { "hover": { "contentFormat": ["markdown"] } }, "window": { "showDocument": { "support": true } } });
        Self::start_with(
            worktree,
            json!({ "initializationOptions": { "plugin": true }, "capabilities": capabilities }),
        )
    }

    /// `overrides` replace fields of the `initialize` request.
    pub fn start_with(worktree: &Worktree, overrides: Value) -> Self {
        Self::of_server(worktree.elbow_command(&["lsp"]), worktree, overrides)
    }

    pub fn of_server(mut command: Command, worktree: &Worktree, overrides: Value) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut stdout) = (server.stdin.take(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut stdout)).try_for_each(|it| sender.send(it))
        });
        let (published, received, answers) = Default::default();
        let mut client = Self {
            server,
            input,
            output,
            worktree: worktree.clone(),
            next_id: 0,
            version: 0,
            published,
            received,
            answers,
        };
        let mut params = json!({ "capabilities": { "window": { "showDocument": { "support": true } } }, "rootUri": client.uri("") });
        params.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
        client.request("initialize", params);
        client.notify("initialized", json!({}));
        client
    }

    /// `path` is relative to the worktree, or absolute, or a URI already.
    pub fn uri(&self, path: &str) -> String {
        if path.starts_with("file:") {
            path.to_owned()
        } else {
            Uri::from_file_path(self.worktree.root.join(path)).unwrap().to_string()
        }
    }

    pub fn send_raw(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &str) {
        self.send_raw(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        let id = self.next_id;
        self.send_body(
            &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
        let response = self.take(method, |message| message["id"] == id && message.get("method").is_none());
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].clone()
    }

    pub fn command(&mut self, name: &str, arguments: Value) {
        self.request(
            "workspace/executeCommand",
            json!({ "command": format!("elbow.{name}"), "arguments": arguments }),
        );
    }

    /// Waits until the last `elbow/status` has this text, and returns it.
    #[track_caller]
    pub fn status(&mut self, text: &str) -> Value {
        self.wait(&format!("the status {text:?}"), |client| {
            let last = client.received.iter().rfind(|it| it["method"] == "elbow/status")?;
            (last["params"]["text"] == text).then(|| last["params"].clone())
        })
    }

    /// Waits for a `window/showDocument`, and returns the file's path.
    #[track_caller]
    pub fn shown_file(&mut self) -> String {
        let shown = self.take("a document", |message| message["method"] == "window/showDocument");
        shown["params"]["uri"].as_str().unwrap().strip_prefix("file://").unwrap().to_owned()
    }

    pub fn hang_up(&mut self) {
        self.input = None;
    }

    /// Opens the file as it is saved, and returns its first diagnostics.
    pub fn open(&mut self, path: &str) -> Vec<Value> {
        let text =
            String::from_utf8_lossy(&std::fs::read(self.worktree.root.join(path)).unwrap()).into_owned();
        self.open_text(path, &text)
    }

    pub fn open_text(&mut self, path: &str, text: &str) -> Vec<Value> {
        self.version += 1;
        let document =
            json!({ "uri": self.uri(path), "languageId": "text", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.answer_to_edit()
    }

    /// Sends one notification, and returns the diagnostics for the resulting text.
    pub fn change(&mut self, path: &str, changes: Value) -> Vec<Value> {
        self.version += 1;
        let document = json!({ "uri": self.uri(path), "version": self.version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
        self.answer_to_edit()
    }

    pub fn set_text(&mut self, path: &str, text: &str) -> Vec<Value> {
        self.change(path, json!([{ "text": text }]))
    }

    /// Replaces a range: start line and column, end line and column.
    pub fn replace(&mut self, path: &str, range: [u32; 4], text: &str) -> Vec<Value> {
        self.change(path, json!([edit(range, text)]))
    }

    pub fn close(&mut self, path: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(path) } }));
    }

    pub fn save(&mut self, path: &str) {
        self.notify("textDocument/didSave", json!({ "textDocument": { "uri": self.uri(path) } }));
    }

    fn answer_to_edit(&mut self) -> Vec<Value> {
        let version = self.version;
        // On a slow machine the server first says what it is still waiting for.
        let is_pending = |it: &Value| {
            let message = it["message"].as_str().unwrap();
            message.contains("have not been read yet") || message.contains("has not answered yet")
        };
        self.wait("diagnostics for an edit", |client| {
            let published = client.published.values().find(|it| it["version"] == version)?;
            published["diagnostics"].as_array().filter(|all| !all.iter().any(is_pending)).cloned()
        })
    }

    /// Waits until the file's diagnostics have exactly these codes, in the order of their lines.
    #[track_caller]
    pub fn expect(&mut self, path: &str, expected: &[&str]) -> Vec<Value> {
        self.expect_that(path, &format!("{expected:?}"), |diagnostics| codes(diagnostics) == expected)
    }

    #[track_caller]
    pub fn expect_that(&mut self, path: &str, what: &str, holds: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let uri = self.uri(path);
        self.wait(what, |client| {
            client.published.get(&uri)?["diagnostics"].as_array().filter(|it| holds(it)).cloned()
        })
    }

    /// Waits for a `window/showMessage` that holds `part`.
    #[track_caller]
    pub fn told(&mut self, part: &str) -> String {
        let is_it = |it: &Value| {
            it["method"] == "window/showMessage" && it["params"]["message"].as_str().unwrap().contains(part)
        };
        self.take(part, is_it)["params"]["message"].as_str().unwrap().to_owned()
    }

    /// Waits for an error response.
    #[track_caller]
    pub fn error(&mut self) -> Value {
        self.take("an error", |message| message.get("error").is_some())["error"].take()
    }

    /// Waits for a message and removes it from `received`.
    #[track_caller]
    pub fn take(&mut self, what: &str, is_it: impl Fn(&Value) -> bool) -> Value {
        let index = self.wait(what, |client| client.received.iter().position(&is_it));
        self.received.remove(index)
    }

    pub fn lenses(&mut self, path: &str) -> Vec<(u64, String)> {
        let lenses =
            self.request("textDocument/codeLens", json!({ "textDocument": { "uri": self.uri(path) } }));
        let lens = |it: &Value| {
            (
                it["range"]["start"]["line"].as_u64().unwrap(),
                it["command"]["title"].as_str().unwrap().to_owned(),
            )
        };
        lenses.as_array().unwrap().iter().map(lens).collect()
    }

    pub fn hover(&mut self, path: &str, line: u32) -> Option<String> {
        let params = json!({ "textDocument": { "uri": self.uri(path) }, "position": { "line": line, "character": 4 } });
        self.request("textDocument/hover", params)["contents"]["value"].as_str().map(str::to_owned)
    }

    pub fn actions(&mut self, path: &str, line: u32) -> Vec<Value> {
        let (document, range) = (json!({ "uri": self.uri(path) }), &edit([line, 0, line, 0], "")["range"]);
        let params = json!({ "textDocument": document, "range": range, "context": { "diagnostics": [] } });
        self.request("textDocument/codeAction", params).as_array().unwrap().clone()
    }

    /// Runs the code action on a line whose title starts so, once the server offers it.
    #[track_caller]
    pub fn act(&mut self, path: &str, line: u32, title: &str) {
        let started = Instant::now();
        loop {
            let actions = self.actions(path, line);
            if let Some(action) = actions.iter().find(|it| it["title"].as_str().unwrap().starts_with(title)) {
                self.request("workspace/executeCommand", action["command"].clone());
                return;
            }
            assert!(started.elapsed() < DEADLINE, "no action {title:?} in {actions:#?}");
        }
    }

    /// Waits until the overview holds `part`, and returns its nodes.
    #[track_caller]
    pub fn overview_with(&mut self, part: &str) -> Value {
        loop {
            let nodes = self.request("elbow/overview", json!({}))["nodes"].clone();
            if nodes.to_string().contains(part) {
                return nodes;
            }
            self.take(&format!("{part} in {nodes:#}"), |message| message["method"] == "elbow/status");
        }
    }

    #[track_caller]
    pub fn wait<T>(&mut self, what: &str, found: impl Fn(&Self) -> Option<T>) -> T {
        let deadline = Instant::now() + DEADLINE;
        loop {
            if let Some(found) = found(self) {
                return found;
            }
            match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(message) => self.handle(message),
                Err(error) => panic!(
                    "waiting for {what}: {error}\n{:#}\n{:#}",
                    json!(self.published),
                    json!(self.received)
                ),
            }
        }
    }

    fn handle(&mut self, mut message: Value) {
        if message["method"] == "textDocument/publishDiagnostics" {
            let params = message["params"].take();
            self.published.insert(params["uri"].as_str().unwrap().to_owned(), params);
            return;
        }
        if let (Some(id), Some(method), Some(_)) =
            (message.get("id"), message["method"].as_str(), &self.input)
        {
            let result = match method {
                "elbow/prompt" => json!(self.answers.pop_front()),
                "workspace/applyEdit" => json!({ "applied": true }),
                "window/showMessageRequest" => {
                    json!(self.answers.pop_front().map(|title| json!({ "title": title })))
                }
                _ => Value::Null,
            };
            self.send_body(&json!({ "jsonrpc": "2.0", "id": id, "result": result }).to_string());
        }
        self.received.push(message);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub fn edit([line, column, end_line, end_column]: [u32; 4], text: &str) -> Value {
    let (start, end) =
        (json!({ "line": line, "character": column }), json!({ "line": end_line, "character": end_column }));
    json!({ "range": { "start": start, "end": end }, "text": text })
}

/// The codes of diagnostics, or of the findings that `check --json` prints.
pub fn codes(findings: &[Value]) -> Vec<&str> {
    findings.iter().map(|finding| finding["code"].as_str().unwrap()).collect()
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&read| read > 0)?;
    }
    let length = header.trim().strip_prefix("Content-Length: ")?.parse().ok()?;
    serde_json::from_reader(output.take(length)).ok()
}
