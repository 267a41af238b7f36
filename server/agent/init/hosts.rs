//! What each agent host needs: hooks, the MCP server, the skill, and the user's approval.

use clap::ValueEnum;
use serde_json::{Value, json};

use super::edit::Addition;
use super::{Edit, Machine, Plan};
use crate::agent::Host;
use crate::lanes::Location;
use crate::model::Result;

const SKILL: &str = include_str!("SKILL.md");
const OPENCODE_PLUGIN: &str = include_str!("opencode.js");

const EVENTS: [&str; 8] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "SubagentStart",
    "SubagentStop",
    "SessionEnd",
];

/// The hosts whose program is on `PATH`, or whose folder is in the worktree or the home folder.
pub fn found(location: &Location, machine: &Machine) -> Vec<Host> {
    let is_found = |host: &Host| {
        let (name, places) = (host.name(), [Some(&location.root), machine.home.as_ref()]);
        let signs =
            [format!(".{name}"), format!(".config/{name}"), format!("{name}.json"), format!("{name}.jsonc")];
        machine.has(name)
            || places.into_iter().flatten().any(|place| signs.iter().any(|it| place.join(it).exists()))
    };
    Host::value_variants().iter().copied().filter(is_found).collect()
}

pub fn wire(plan: &mut Plan, host: Host, location: &Location, machine: &Machine) -> Result<()> {
    let at = |path: &str| location.root.join(path);
    let server = || json!({ "command": "elbow", "args": ["mcp"] });
    let mcp = || Edit::Json(vec![Addition::set(&["mcpServers"], "elbow", server())]);
    // Some hosts take a missing program for a denial, and teammates may lack Elbow.
    let direct = format!("elbow hook {}", host.name());
    // These files are committed, so the command is one that both a POSIX shell and PowerShell read.
    let command = format!("{direct}; exit 0");
    let grouped =
        |timeout: u32| json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] });

    let approval = match host {
        Host::Claude => {
            let events = [&EVENTS[..], &["PostToolUseFailure"]].concat();
            plan.add(at(".claude/settings.json"), "hooks", Edit::Json(hooks(&events, &grouped(5))))?;
            plan.add(at(".mcp.json"), "MCP server", mcp())?;
            "Claude Code: start a new session, and approve the elbow MCP server and its tools when it asks."
        }
        Host::Codex => {
            // In a linked worktree Codex runs the first worktree's file, and only if both have one.
            let first = location.worktrees().into_iter().find(|it| it.git_dir == it.common_dir);
            // On Windows, Codex may run it in cmd.exe, where `;` separates nothing.
            let mut hook = grouped(3);
            hook["hooks"][0]["commandWindows"] = json!(direct);
            for worktree in [location].into_iter().chain(&first) {
                plan.add(
                    worktree.root.join(".codex/hooks.json"),
                    "hooks",
                    Edit::Json(hooks(&EVENTS, &hook)),
                )?;
            }
            let mcp = Addition::set(&["mcp_servers"], "elbow", server());
            plan.add(at(".codex/config.toml"), "MCP server", Edit::Toml(vec![mcp]))?;
            if let Some(home) =
                machine.codex_home.clone().or(machine.home.as_ref().map(|home| home.join(".codex")))
            {
                let folder = json!(location.elbow_dir().to_string_lossy());
                let root = Addition::join(&["sandbox_workspace_write"], "writable_roots", folder);
                plan.add(
                    home.join("config.toml"),
                    "let its sandbox write the ledger",
                    Edit::Toml(vec![root]),
                )?;
            }
            "Codex: trust this project, then trust the hooks with /hooks. Until then it skips them in silence."
        }
        Host::OpenCode => {
            plan.add(at(".opencode/plugins/elbow.js"), "hooks", Edit::File(OPENCODE_PLUGIN.to_owned()))?;
            let config = at(if at("opencode.jsonc").exists() { "opencode.jsonc" } else { "opencode.json" });
            let mcp =
                Addition::set(&["mcp"], "elbow", json!({ "type": "local", "command": ["elbow", "mcp"] }));
            plan.add(config, "MCP server", Edit::Json(vec![mcp]))?;
            "OpenCode: restart it."
        }
        Host::Gemini => {
            let events = [
                "SessionStart",
                "BeforeAgent",
                "BeforeTool",
                "AfterTool",
                "PreCompress",
                "AfterAgent",
                "SessionEnd",
            ];
            let mut additions = hooks(&events, &grouped(5_000));
            additions.push(Addition::set(&["mcpServers"], "elbow", server()));
            plan.add(at(".gemini/settings.json"), "hooks and MCP server", Edit::Json(additions))?;
            "Gemini CLI: trust this folder, and approve the elbow tools when it asks."
        }
        Host::Copilot => {
            let powershell = format!("try {{ {direct} }} catch {{}}; exit 0");
            let hook = json!({ "type": "command", "bash": format!("{direct} 2>/dev/null || true"), "powershell": powershell, "timeoutSec": 5 });
            let events = [
                "SessionStart",
                "PreToolUse",
                "PostToolUse",
                "PostToolUseFailure",
                "PreCompact",
                "Stop",
                "SessionEnd",
            ];
            plan.add(at(".github/hooks/elbow.json"), "hooks", versioned(hooks(&events, &hook)))?;
            plan.add(at(".mcp.json"), "MCP server", mcp())?;
            "Copilot: trust this folder, and approve the elbow tools when it asks."
        }
        Host::Cursor => {
            let events = [
                "sessionStart",
                "preToolUse",
                "postToolUse",
                "postToolUseFailure",
                "preCompact",
                "stop",
                "sessionEnd",
            ];
            plan.add(
                at(".cursor/hooks.json"),
                "hooks",
                versioned(hooks(&events, &json!({ "command": command }))),
            )?;
            plan.add(at(".cursor/mcp.json"), "MCP server", mcp())?;
            "Cursor: switch on the elbow MCP server in its settings."
        }
    };
    plan.notes.push(approval.to_owned());
    let skills = if host == Host::Claude { ".claude" } else { ".agents" };
    plan.add(at(skills).join("skills/elbow/SKILL.md"), "skill", Edit::File(SKILL.to_owned()))
}

fn hooks(events: &[&str], hook: &Value) -> Vec<Addition> {
    events.iter().map(|event| Addition::join(&["hooks"], event, hook.clone())).collect()
}

fn versioned(hooks: Vec<Addition>) -> Edit {
    Edit::Json([vec![Addition::set(&[], "version", json!(1))], hooks].concat())
}
