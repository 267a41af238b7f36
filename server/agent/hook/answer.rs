//! A report in the form that each host reads. No form here grants a permission.

use serde_json::{Value, json};

use super::handler::Report;
use super::{HookEvent, Payload};
use crate::agent::{Host, render};

/// `None` when there is nothing to say, or no way to say it to the model.
pub fn render(payload: &Payload, report: &Report) -> Option<Value> {
    let lines = [&report.denials[..], &report.lines].concat();
    if lines.is_empty() {
        return None;
    }
    let me = report.me.as_ref().map(|me| format!(" (you are {me})")).unwrap_or_default();
    let text = render::sealed(&format!("Elbow{me}. {}\n{}", render::CAUTION, lines.join("\n")));
    let specific = |mut fields: Value| {
        fields["hookEventName"] = json!(payload.name);
        json!({ "hookSpecificOutput": fields })
    };
    if !report.denials.is_empty() {
        return Some(match (payload.event, payload.host) {
            (HookEvent::Stop { .. }, Host::Cursor) => json!({ "followup_message": text }),
            (_, Host::Cursor) => json!({ "permission": "deny", "agent_message": text }),
            (_, Host::Gemini) => json!({ "decision": "deny", "reason": text }),
            (HookEvent::Stop { .. }, _) => json!({ "decision": "block", "reason": text }),
            _ => specific(json!({ "permissionDecision": "deny", "permissionDecisionReason": text })),
        });
    }
    payload.carries_context().then(|| match payload.host {
        Host::Cursor => json!({ "additional_context": text }),
        Host::Copilot if payload.event != HookEvent::BeforeTool => json!({ "additionalContext": text }),
        _ => specific(json!({ "additionalContext": text })),
    })
}
