//! A trial's result reaches agents. `tests/trials` covers the command line and the editor.

use serde_json::json;

use super::front_ends::{hook, mcp};
use super::support::Sandbox;

#[test]
fn an_agent_hears_of_a_failed_trial_and_of_the_plan() {
    let sandbox = Sandbox::new(&[("notes.txt", "one\n")]);
    let [a, b] = ["a", "b"].map(|name| sandbox.worktree(name));
    a.write("a.txt", "a\n");
    b.write("b.txt", "b\n");
    assert_eq!(a.elbow(&["try", "--", "! ls a.txt b.txt"]).code, 1);

    let check = mcp(a.elbow_command(&["mcp"]), "check", json!({}));
    assert!(check.contains("fails-together") && check.contains("elbow try b"), "{check}");
    let status = mcp(a.elbow_command(&["mcp"]), "status", json!({}));
    assert!(status.contains("b: after a: fix fails-together in b.txt"), "{status}");
    let input = json!({ "file_path": a.root.join("a.txt"), "old_string": "x", "new_string": "a" });
    let heard = hook(a.elbow_command(&["hook", "claude"]), &a, "PostToolUse", input);
    assert!(heard.contains("b's lane and this one fail"), "{heard}");
}
