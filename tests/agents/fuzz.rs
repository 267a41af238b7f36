//! Seeded fuzzing of the payload, patch and shell parsers, and of applying what they read.

use std::panic::catch_unwind;

use elbow::agent::Host;
use elbow::agent::hook::{Payload, Script, Tool};
use elbow::engine::Call;
use elbow::lanes::Text;
use fastrand::Rng;

use crate::*;

const ROUNDS: u64 = 3_000;

fn parse(tool: &str, input: Value) -> Tool {
    let payload = json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input });
    Payload::parse(Host::Codex, payload.to_string().as_bytes()).unwrap().tool
}

fn each_seed(round: impl Fn(&mut Rng)) {
    for seed in 0..ROUNDS {
        assert!(
            catch_unwind(std::panic::AssertUnwindSafe(|| round(&mut Rng::with_seed(seed)))).is_ok(),
            "seed {seed}"
        );
    }
}

fn soup(random: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(..most)).map(|_| *random.choice(pieces).unwrap()).collect()
}

#[test]
fn a_patch_gives_the_text_that_it_was_made_from_and_its_reverse_the_original() {
    each_seed(|random| {
        let (mut before, mut after, mut body) = (String::new(), String::new(), String::new());
        let mut is_open = false;
        for number in 0..random.usize(1..30) {
            let line = format!(
                "{}{number}{}\n",
                soup(random, &[" ", "\t", "-", "+", "@@", "é"], 3),
                soup(random, &[" ", "*"], 3)
            );
            before += &line;
            let kind = random.u8(..5);
            if kind > 0 && !is_open {
                body += &format!("@@\n {line}");
                (after, is_open) = (after + &line, true);
                continue;
            }
            match kind {
                0 => (after, is_open) = (after + &line, false),
                1 => body += &format!("-{line}"),
                2 => {
                    (after, body) = (format!("{after}new {line}{line}"), format!("{body}+new {line} {line}"))
                }
                _ => (after, body) = (after + &line, format!("{body} {line}")),
            }
        }
        let patch = format!("*** Begin Patch\n*** Update File: a.py\n{body}*** End Patch");
        let patch = if random.bool() { patch.replace('\n', "\r\n") } else { patch };
        let Tool::Edit(edits) = parse("apply_patch", json!({ "command": patch })) else { panic!("{patch}") };
        let [before, after] = [before, after].map(|text| Text::new(text.into()).unwrap());
        assert_eq!(edits[0].1.apply(&before).as_ref(), Some(&after), "{patch}");
        assert_eq!(edits[0].1.reversed().apply(&after), Some(before), "{patch}");
    });
}

#[test]
fn quoted_arguments_of_elbow_are_read_as_the_shell_passes_them() {
    each_seed(|random| {
        let pieces = ["a", " ", "'", "\"", "\\", "$", ";", "|", ">", "é", "2", "(", "`"];
        let words: Vec<_> = (0..random.usize(1..4)).map(|_| soup(random, &pieces, 6)).collect();
        let quote = |word: &String| match random.bool() {
            true => format!("'{}'", word.replace('\'', r"'\''")),
            false => format!(
                "\"{}\"",
                ["\\", "\"", "$", "`"]
                    .iter()
                    .fold(word.clone(), |word, it| word.replace(it, &format!("\\{it}")))
            ),
        };
        let script = format!(
            "true && A=1 /bin/elbow {} 2>&1 >log; ls",
            words.iter().map(quote).collect::<Vec<_>>().join(" ")
        );
        let Tool::Shell(Script { elbow_calls: calls, .. }) = parse("Bash", json!({ "command": script }))
        else {
            panic!("{script}")
        };
        assert_eq!(calls, [Call::Words(words)], "{script}");
    });
}

#[test]
fn no_payload_panics() {
    #[rustfmt::skip]
    let pieces = [
        "*** Begin Patch\n", "*** Update File: a.py\n", "*** Add File: \n", "*** Move to: b\n", "*** Delete File: c\n",
        "*** End of File\n", "*** End Patch", "@@", "@", "\n", "\r\n", " ", "+", "-", "import math", "é", "\u{feff}",
        "\0", "'", "\"", "\\", "elbow ", "cd ", "git ", "checkout ", "stash ", "--", "(", ")", "sh -c ", ">", "&", "<<", "$", "{", "#", "`",
    ];
    let cart = Text::new(CART.into()).unwrap();
    each_seed(|random| {
        let mut input = json!({ "command": format!("{}{}{}", pieces[0], pieces[random.usize(..4)], soup(random, &pieces, 30)) });
        for field in
            ["file_path", "old_string", "new_string", "content", "edits", "replacements", "replace_all"]
        {
            let text = soup(random, &pieces, 3);
            input[field] =
                random.choice([json!(text), json!(text), json!([input]), json!(true), Value::Null]).unwrap();
        }
        let tool = random.choice(["apply_patch", "Edit", "Bash", "Read", "mcp__elbow__lock"]).unwrap();
        let payload = json!({ "hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": input });
        let mut payload = payload.to_string().into_bytes();
        if random.u8(..4) == 0 {
            let at = random.usize(..payload.len());
            payload[at] = random.u8(..);
        }
        if let Some(Payload { tool: Tool::Edit(edits), .. }) = Payload::parse(Host::Claude, &payload) {
            for (_, rewrite) in edits {
                rewrite.apply(&cart);
                rewrite.reversed().apply(&Text::default());
            }
        }
    });
}
