//! A hook's answer in the form that each host reads. No form here grants a permission.

use serde_json::{Value, json};

use super::report::Speech;
use super::{HookEvent, Payload};
use crate::agent::Host;

pub fn render(payload: &Payload, Speech { text, is_refusal }: &Speech) -> Value {
    let specific = |mut fields: Value| {
        fields["hookEventName"] = json!(payload.name);
        json!({ "hookSpecificOutput": fields })
    };
    // Copilot CLI reads these fields at the top. VS Code runs the same hooks, and reads `hookSpecificOutput`.
    let twice = |mut fields: Value| {
        fields["hookSpecificOutput"] = specific(fields.clone())["hookSpecificOutput"].take();
        fields
    };
    let (context, block) =
        (json!({ "additionalContext": text }), json!({ "decision": "block", "reason": text }));
    match (is_refusal, payload.event, payload.host) {
        (false, _, Host::Cursor) => json!({ "additional_context": text }),
        (false, HookEvent::Start | HookEvent::AfterTool, Host::Copilot) => twice(context),
        (false, ..) => specific(context),
        (true, HookEvent::Stop { .. }, Host::Cursor) => json!({ "followup_message": text }),
        (true, _, Host::Cursor) => json!({ "permission": "deny", "agent_message": text }),
        (true, _, Host::Gemini) => json!({ "decision": "deny", "reason": text }),
        (true, HookEvent::Stop { .. }, Host::Copilot) => twice(block),
        (true, HookEvent::Stop { .. }, _) => block,
        (true, ..) => specific(json!({ "permissionDecision": "deny", "permissionDecisionReason": text })),
    }
}
