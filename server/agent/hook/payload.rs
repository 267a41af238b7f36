//! Reads any host's hook payload. Hosts differ mostly in their spelling, so each field has several names.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Script, json, patch};
use crate::agent::Host;
use crate::engine::{Agent, Call, GitCommand, ProposedEdit, Replacement, Session};
use crate::platform::SYSTEM;

#[derive(Clone, Debug)]
pub struct Payload {
    pub host: Host,
    /// The host's own name for the event.
    pub name: String,
    pub event: HookEvent,
    pub agent: Agent,
    pub folder: PathBuf,
    pub tool: Tool,
    /// The host has compacted or cleared what the model was told, or is about to.
    pub has_forgotten: bool,
    /// The file in which the host keeps the conversation.
    pub transcript: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookEvent {
    /// A session, a sub-agent or a turn begins.
    Start,
    BeforeTool,
    /// A tool has run, whether or not it succeeded.
    AfterTool,
    BeforeCompaction,
    Stop {
        /// A hook has already kept this turn going, or the user or an error has cut it short.
        must_stop: bool,
    },
    End,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tool {
    Edit(Vec<(PathBuf, ProposedEdit)>),
    Read(PathBuf),
    Shell(Script),
    /// One of our MCP tools.
    Elbow(Vec<Call>),
    Other,
}

const PATH: &[&str] = &["file_path", "filePath", "path", "notebook_path", "target_file", "absolute_path"];
const OLD: &[&str] = &["old_string", "oldString", "old_str"];
const NEW: &[&str] = &["new_string", "newString", "new_str"];
const EVERYWHERE: &[&str] = &["replace_all", "replaceAll", "allow_multiple"];
const CONTENT: &[&str] = &["content", "contents", "file_text"];
const PATCH: &[&str] = &["command", "patchText", "patch", "input"];

impl Payload {
    /// `None` for anything that is not an event that Elbow knows.
    pub fn parse(host: Host, payload: &[u8]) -> Option<Self> {
        let payload = json::parse(payload)?;
        let host = sender(host, &payload);
        let name = text(&payload, &["hook_event_name"])?;
        let sub_agent = text(&payload, &["agent_id"]).filter(|id| !id.is_empty()).map(str::to_owned);
        let is_repeat = payload["stop_hook_active"] == true || payload["loop_count"].as_u64() > Some(0);
        let must_stop = is_repeat || matches!(text(&payload, &["status"]), Some("aborted" | "error"));
        let event = match name.to_lowercase().as_str() {
            "sessionstart" | "subagentstart" | "userpromptsubmit" | "beforeagent" => HookEvent::Start,
            "pretooluse" | "beforetool" => HookEvent::BeforeTool,
            "posttooluse" | "posttoolusefailure" | "aftertool" | "afterfileedit" => HookEvent::AfterTool,
            "precompact" | "precompress" => HookEvent::BeforeCompaction,
            "stop" | "afteragent" => HookEvent::Stop { must_stop },
            "subagentstop" if sub_agent.is_some() => HookEvent::Stop { must_stop },
            "sessionend" => HookEvent::End,
            _ => return None,
        };
        let session = text(&payload, &["conversation_id", "session_id"]).filter(|id| !id.is_empty());
        let session = session.map_or(Session::Hidden, |id| Session::Known(id.to_owned()));
        let folder =
            text(&payload, &["cwd"]).filter(|it| !it.is_empty()).or(payload["workspace_roots"][0].as_str());
        let folder = std::path::absolute(SYSTEM.without_slash_before_drive(folder.unwrap_or("."))).ok()?;
        let tool = match text(&payload, &["tool_name"]) {
            Some(tool) => Tool::parse(host, tool, &payload, &folder).unwrap_or(Tool::Other),
            None => edit(&payload, &folder).map_or(Tool::Other, Tool::Edit),
        };
        // A command that fails may have changed files, and any other tool that fails has not. Gemini CLI reports a
        // failure in its usual event.
        let has_failed = is_failure(name) || !payload["tool_response"]["error"].is_null();
        let tool = if has_failed && !matches!(tool, Tool::Shell(_)) { Tool::Other } else { tool };
        let agent = Agent { host: host.name().to_owned(), session, sub_agent };
        let has_forgotten = matches!(text(&payload, &["source"]), Some("compact" | "clear"))
            || (event == HookEvent::BeforeCompaction
                && (host != Host::Gemini || payload["trigger"] == "manual"));
        let transcript = text(&payload, &["transcript_path"]).map(PathBuf::from);
        Some(Self { host, name: name.to_owned(), event, agent, folder, tool, has_forgotten, transcript })
    }

    /// The files to check at this event.
    pub fn files(&self) -> Vec<PathBuf> {
        match (&self.tool, self.event) {
            (Tool::Edit(edits), _) => edits.iter().map(|(file, _)| file.clone()).collect(),
            (Tool::Read(file), HookEvent::AfterTool) if file.is_file() => vec![file.clone()],
            (Tool::Shell(script), HookEvent::AfterTool) => script.files(),
            _ => Vec::new(),
        }
    }

    /// Where the agent may have left new work by now.
    pub fn workplaces(&self) -> Vec<PathBuf> {
        match (self.event, &self.tool) {
            (HookEvent::AfterTool, Tool::Edit(_) | Tool::Shell(_)) => {
                [&self.files(), self.tool.folders()].concat()
            }
            (HookEvent::Stop { .. } | HookEvent::End, _) => vec![self.folder.clone()],
            _ => Vec::new(),
        }
    }

    /// Whether the host passes on to its model what is said at this event, short of a denial.
    pub fn carries_context(&self) -> bool {
        match self.event {
            HookEvent::AfterTool if self.name == "afterFileEdit" => false,
            HookEvent::Start | HookEvent::AfterTool => true,
            HookEvent::BeforeTool => !matches!(self.host, Host::Gemini | Host::Cursor),
            HookEvent::BeforeCompaction | HookEvent::Stop { .. } | HookEvent::End => false,
        }
    }

    /// Whether the host is known to read the answer. If not, what it says is said again at the next event.
    pub fn is_answer_read(&self) -> bool {
        self.host == Host::Claude || !is_failure(&self.name)
    }

    /// Whether the agent's whole lane is checked at this event.
    pub fn is_followed_by_check(&self) -> bool {
        matches!(self.event, HookEvent::Start | HookEvent::AfterTool | HookEvent::Stop { must_stop: false })
    }
}

fn is_failure(event: &str) -> bool {
    event.eq_ignore_ascii_case("PostToolUseFailure")
}

/// Cursor and Copilot also run the hooks that are written for Claude Code, and must stay one actor.
fn sender(named: Host, payload: &Value) -> Host {
    let has = |field: &str| payload.get(field).is_some();
    match named {
        Host::Claude if has("cursor_version") => Host::Cursor,
        Host::Claude if has("timestamp") && std::env::var_os("COPILOT_PROJECT_DIR").is_some() => {
            Host::Copilot
        }
        _ => named,
    }
}

impl Tool {
    /// Its calls to Elbow.
    pub fn calls(&self) -> &[Call] {
        match self {
            Self::Shell(Script { elbow_calls: calls, .. }) | Self::Elbow(calls) => calls,
            _ => &[],
        }
    }

    pub fn folders(&self) -> &[PathBuf] {
        if let Self::Shell(script) = self { &script.folders } else { &[] }
    }

    pub fn git_commands(&self) -> &[GitCommand] {
        if let Self::Shell(script) = self { &script.git_commands } else { &[] }
    }

    fn parse(host: Host, name: &str, payload: &Value, folder: &Path) -> Option<Self> {
        let (name, input) = (name.to_lowercase(), &payload["tool_input"]);
        match name.as_str() {
            "read" | "read_file" | "view" => Some(Self::Read(folder.join(text(input, PATH)?))),
            "bash" | "shell" | "powershell" | "run_shell_command" | "run_in_terminal" | "exec_command" => {
                let folder = folder.join(text(input, &["workdir", "dir_path", "cwd"]).unwrap_or_default());
                Some(Self::Shell(Script::parse(text(input, &["command", "cmd"])?, &folder)))
            }
            "edit"
            | "multiedit"
            | "notebookedit"
            | "write"
            | "create"
            | "replace"
            | "strreplace"
            | "write_file"
            | "apply_patch"
            | "patch"
            | "create_file"
            | "replace_string_in_file"
            | "insert_edit_into_file"
            | "multi_replace_string_in_file" => edit(input, folder).map(Self::Edit),
            "delete" => Some(Self::Edit(vec![(folder.join(text(input, PATH)?), ProposedEdit::Delete)])),
            // Cursor leaves out the server's name.
            _ if name.contains("elbow") || name.starts_with("mcp:") => {
                let id = text(payload, &["tool_use_id"]).filter(|_| host == Host::Claude);
                let tool = name.rsplit(['_', '-', ':', '/', '.']).next()?;
                Some(Self::Elbow(vec![
                    id.map_or_else(|| tool_call(tool, input), |id| Call::Id(id.to_owned())),
                ]))
            }
            _ => None,
        }
    }
}

/// A call of one of our MCP tools, the same whether a hook or the server describes it.
pub fn tool_call(tool: &str, arguments: &Value) -> Call {
    let mut arguments = Value::Object(arguments.as_object().cloned().unwrap_or_default());
    arguments.sort_all_objects();
    Call::Words(vec![tool.to_owned(), arguments.to_string()])
}

fn edit(input: &Value, folder: &Path) -> Option<Vec<(PathBuf, ProposedEdit)>> {
    let mut edits: Vec<(String, ProposedEdit)> = Vec::new();
    if let Some(path) = text(input, PATH) {
        let each = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
        let replacements = each.iter().map(replacement).collect::<Option<_>>().map(ProposedEdit::Replace);
        let whole = text(input, CONTENT).map(|content| ProposedEdit::Whole(content.to_owned()));
        edits.push((path.to_owned(), replacements.or(whole).unwrap_or(ProposedEdit::Unknown)));
    } else if let Some(each) = input["replacements"].as_array() {
        let one =
            |it: &Value| Some((text(it, PATH)?.to_owned(), ProposedEdit::Replace(vec![replacement(it)?])));
        edits.extend(each.iter().filter_map(one));
    } else {
        edits = patch::parse(input.as_str().or_else(|| text(input, PATCH))?)?;
    }
    Some(edits.into_iter().map(|(path, edit)| (folder.join(path), edit)).collect())
}

fn replacement(input: &Value) -> Option<Replacement> {
    let everywhere = EVERYWHERE.iter().any(|name| input[name] == true);
    // Copilot takes a missing new text for a deletion.
    let new = text(input, NEW).unwrap_or_default().to_owned();
    Some(Replacement { old: text(input, OLD)?.to_owned(), new, everywhere })
}

fn text<'a>(object: &'a Value, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| object[name].as_str())
}
