//! Each host's spelling of an edit, a denial, a warning and a reminder.

use crate::*;

fn patch(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch\n")
}

#[test]
fn every_hosts_edit_is_stopped_inside_a_lock_and_not_beside_it() {
    let (_sandbox, mine, _) = locked_shop();
    let edits = |old: &str, new: &str| {
        let (whole, file) = (CART.replace(old, new), "cart.py");
        let patch = patch(&format!("*** Update File: cart.py\n@@\n-{old}\n+{new}"));
        let usual = json!({ "file_path": file, "old_string": old, "new_string": new });
        let camel = json!({ "filePath": file, "oldString": old, "newString": new });
        let loose = json!({ "filePath": file, "oldString": format!("\t{}", old.trim()), "newString": new });
        [
            ("claude", "MultiEdit", json!({ "file_path": file, "edits": [usual] })),
            ("codex", "apply_patch", json!({ "command": patch })),
            ("opencode", "edit", camel.clone()),
            ("opencode", "edit", loose),
            ("opencode", "edit", json!({ "path": file, "oldString": old, "newString": new })),
            ("opencode", "write", json!({ "filePath": file, "content": whole })),
            ("opencode", "apply_patch", json!({ "patchText": patch })),
            ("gemini", "replace", usual),
            ("gemini", "write_file", json!({ "file_path": file, "content": whole })),
            ("copilot", "Edit", json!({ "path": file, "old_str": old, "new_str": new })),
            ("copilot", "Write", json!({ "path": file, "file_text": whole })),
            ("copilot", "multi_replace_string_in_file", json!({ "replacements": [camel] })),
            ("cursor", "Write", json!({ "file_path": file, "content": whole })),
        ]
    };
    let fire = |(host, tool, input): &(&'static str, &str, Value)| {
        let event = match *host {
            "gemini" => "BeforeTool",
            "cursor" => "preToolUse",
            _ => "PreToolUse",
        };
        Session::of(host, &mine, "s").tool(event, tool, input)
    };
    for edit in edits("        return sum(self.items)", "        return 0") {
        let answer = fire(&edit);
        let reason = match edit.0 {
            "gemini" => answer["reason"].as_str().filter(|_| answer["decision"] == "deny"),
            "cursor" => answer["agent_message"].as_str().filter(|_| answer["permission"] == "deny"),
            _ => denial(&answer),
        };
        assert!(reason.is_some_and(|reason| reason.contains("mara")), "{edit:?}: {answer}");
    }
    for edit in edits("        self.items = []", "        pass") {
        assert_eq!(fire(&edit), Value::Null, "{edit:?}");
    }
}

#[test]
fn a_patch_is_placed_by_its_landmarks_and_may_move_or_delete() {
    let (_sandbox, mine, _) = locked_shop();
    mine.edit("cart.py", "self.items = []", "return sum(self.items)");
    let denied = |body: &str| {
        let input = json!({ "command": format!("apply_patch <<'EOF'\n{}EOF", patch(body)) });
        denial(&Session::of("codex", &mine, "s").tool("PreToolUse", "apply_patch", &input)).is_some()
    };
    let change = "-        return sum(self.items)\n+        return 0";
    assert!(denied(&format!("*** Update File: cart.py\n@@ class Cart:\n{change}")));
    assert!(!denied(&format!("*** Update File: cart.py\n@@ class Cart:\n@@ def clear(self):\n{change}")));
    assert!(!denied(
        "*** Update File: cart.py\n@@\n def total(self):\n return sum(self.items)\n \n+    x = 1"
    ));
    assert!(denied("*** Add File: new.py\n+x = 1\n*** Delete File: cart.py"));
    assert!(denied("*** Update File: cart.py\n*** Move to: basket.py\n@@\n-import math\n+import os"));
    assert!(!denied("*** Update File: cart.py\n@@\n-not in the file\n+x"));
    let rewritten = |old: &str| {
        let lines = mine.read("cart.py").replace(old, "0").trim_end().replace('\n', "\n+");
        format!("*** Delete File: cart.py\n*** Add File: cart.py\n+{lines}")
    };
    assert!(!denied(&rewritten("0.2")));
    assert!(denied(&rewritten("sum")));
}

#[test]
fn an_edit_with_no_new_text_or_with_half_a_surrogate_pair_is_still_stopped() {
    let (_sandbox, mine, _) = locked_shop();
    let deletion = json!({ "path": "cart.py", "old_str": "sum" });
    assert!(denial(&Session::of("copilot", &mine, "s").tool("PreToolUse", "Edit", &deletion)).is_some());

    let input = json!({ "file_path": "cart.py", "old_string": "sum", "new_string": "HALVES" });
    let payload = Session::claude(&mine, "s")
        .payload("PreToolUse", json!({ "tool_name": "Edit", "tool_input": input }));
    let payload = String::from_utf8(payload).unwrap().replace("HALVES", r"\ud83d \\ud83d\ude00 \ud83d\ude00");
    assert_has(&run(mine.elbow_command(&["hook", "claude"]), payload.as_bytes()).stdout, &["\"deny\""]);
}

#[test]
fn context_goes_where_each_host_looks_for_it() {
    let (_sandbox, mine, _) = locked_shop();
    for (host, event, tool, field) in [
        ("codex", "PostToolUse", "Bash", "/hookSpecificOutput/additionalContext"),
        ("gemini", "AfterTool", "read_file", "/hookSpecificOutput/additionalContext"),
        ("copilot", "PostToolUse", "Read", "/additionalContext"),
        ("copilot", "PostToolUseFailure", "Bash", "/hookSpecificOutput/additionalContext"),
        ("cursor", "postToolUse", "Read", "/additional_context"),
    ] {
        let input = json!({ "file_path": "cart.py", "command": "sed -n 1,20p cart.py" });
        let answer = Session::of(host, &mine, event).tool(event, tool, &input);
        assert_has(answer.pointer(field).and_then(Value::as_str).unwrap_or_default(), &["[locked]"]);
    }
}

#[test]
fn cursor_is_one_actor_through_its_own_hooks_and_claude_codes() {
    let (_sandbox, mine, _) = locked_shop();
    let read =
        json!({ "cursor_version": "2", "tool_name": "Read", "tool_input": { "file_path": "cart.py" } });
    assert!(
        Session::of("claude", &mine, "s").fire("postToolUse", read.clone())["additional_context"].is_string()
    );
    assert_eq!(Session::of("cursor", &mine, "s").fire("postToolUse", read), Value::Null);
}
