//! The command line, MCP, the editor and `status` report the same warnings, for random lanes and claims.

use serde_json::{Value, json};

use crate::front_ends::mcp;
use crate::support::client::Client;
use crate::support::{Sandbox, Worktree};
use crate::{landing, list, warnings};

const FILES: [&str; 2] = ["one", "two"];
const FUNCTIONS: usize = 3;

fn module(name: &str) -> String {
    (0..FUNCTIONS).map(|number| format!("def {name}{number}(x):\n    return x + {number}\n\n\n")).collect()
}

/// Edits, breaks, calls, locks, relies on or promises to change one function.
fn act(random: &mut fastrand::Rng, name: &str, lane: &Worktree) {
    let (file, number) = (FILES[random.usize(..FILES.len())], random.usize(..FUNCTIONS));
    let (path, function) = (format!("{file}.py"), format!("{file}{number}"));
    let symbol = format!("{path}:{function}");
    let replace = |old: String, new: String| lane.write(&path, lane.read(&path).replacen(&old, &new, 1));
    let new_shape = format!("def {function}(x, more)");
    match random.u8(..9) {
        0..3 => replace(format!("x + {number}\n"), format!("len('{name}') + {number}\n")),
        3 => replace(format!("def {function}(x)"), new_shape),
        4 => lane.write(
            &format!("{name}_{function}.py"),
            format!("import {file}\n\nprint({file}.{function}(1))\n"),
        ),
        5 => drop(lane.elbow(&["lock", &symbol])),
        6 => drop(lane.elbow(&["contract", "add", &symbol, "--side", "relies"])),
        7 => drop(lane.elbow(&["contract", "add", &symbol, "--side", "provides", "--shape", &new_shape])),
        _ => lane.commit("Go on"),
    }
}

fn in_editor(client: &Client) -> Vec<String> {
    let mut all = Vec::new();
    for (uri, published) in &client.published {
        let serious = list(&published["diagnostics"]).iter().filter(|it| it["severity"].as_u64() <= Some(2));
        let path = uri.rsplit('/').next().unwrap();
        all.extend(serious.map(|it| format!("{path} {}", it["code"].as_str().unwrap())));
    }
    all.sort();
    all
}

fn in_mcp(answer: &str) -> Vec<String> {
    let brief = |line: &str| {
        let (code, rest) = line.strip_prefix("warning[").or(line.strip_prefix("error["))?.split_once("] ")?;
        Some(format!("{} {code}", rest.split(' ').next()?))
    };
    let mut all: Vec<_> = answer.lines().filter_map(brief).collect();
    all.sort();
    all
}

#[test]
fn every_front_end_reports_the_same_warnings() {
    let mut codes = std::collections::BTreeSet::new();
    for seed in 0..4 {
        let (mut random, modules) = (fastrand::Rng::with_seed(seed), FILES.map(module));
        let sandbox = Sandbox::new(&[("one.py", &modules[0]), ("two.py", &modules[1])]);
        let lanes = ["ana", "bo", "cy"].map(|name| (name, sandbox.worktree(name)));
        for _ in 0..16 {
            let (name, lane) = &lanes[random.usize(..lanes.len())];
            act(&mut random, name, lane);
        }
        // Chance alone seldom has someone edit inside a lock after its grant.
        lanes[0].1.elbow(&["lock", "two.py:two0"]);
        lanes[seed as usize % 3].1.edit("two.py", "def two0", "@cache\ndef two0");
        let json = |lane: &Worktree, arguments: &[&str]| -> Value {
            serde_json::from_str(&lane.elbow(&[arguments, &["--json"]].concat()).stdout).unwrap()
        };
        let from_main = json(&sandbox.main, &["status"]);
        for (name, lane) in &lanes {
            let (story, checked) = (format!("seed {seed}, {name}"), json(lane, &["check"]));
            let expected = warnings(&checked["findings"]);
            assert_eq!(warnings(&json(lane, &["status"])["findings"]), expected, "{story}: status");
            let from_afar = json(&sandbox.main, &["check", "--lane", name]);
            assert_eq!(warnings(&from_afar["findings"]), expected, "{story}: --lane");
            if !expected.is_empty() {
                assert!(!landing(&from_main).contains(name), "{story}: can land");
            }
            for file in FILES.map(|file| format!("{file}.py")) {
                let here: Vec<_> = expected.iter().filter(|it| it.starts_with(&file)).cloned().collect();
                assert_eq!(warnings(&json(lane, &["check", &file])["findings"]), here, "{story}: {file}");
            }
            // An agent that goes by the person's name is the same actor.
            let me = checked["me"].as_str().unwrap();
            let mut server = lane.elbow_command(&["mcp"]);
            server.env("ELBOW_AS", me);

            let without_line =
                |it: &String| format!("{} {}", it.split(':').next().unwrap(), it.rsplit(' ').next().unwrap());
            let mut shown: Vec<_> = expected.iter().map(without_line).collect();
            shown.sort();
            let mut editor = Client::with_plugin(lane);
            editor.overview_with("Lanes");
            editor.wait(&format!("{story}: {shown:?}"), |client| (in_editor(client) == shown).then_some(()));
            drop(editor);
            assert_eq!(in_mcp(&mcp(server, "check", json!({}))), expected, "{story}: MCP");
            codes.extend(expected.iter().map(|it| it.rsplit(' ').next().unwrap().to_owned()));
        }
    }
    assert_eq!(Vec::from_iter(codes), ["contract", "locked", "stale-use", "will-conflict"]);
}
