//! Trials and the plan in an editor.

use super::support::client::Client;
use super::*;

#[test]
fn a_trial_in_a_terminal_shows_in_an_open_file_and_the_editor_can_try_again() {
    let project = Project::new(&["a b"]);
    let [a, b] = ["a", "b"].map(|name| project.lane(name));
    let mut editor =
        Client::start_with(&a, json!({ "capabilities": { "window": { "workDoneProgress": true } } }));
    editor.open("app.sh");
    attempt(&a, 1, &["--save", "--", "sh", "check"]);
    assert_eq!(editor.expect("app.sh", &["fails-together"])[0]["range"]["start"]["line"], 1);
    assert_eq!(editor.replace("app.sh", [0, 0, 0, 0], "\n")[0]["range"]["start"]["line"], 2);

    fs::rename(b.root.join("b"), b.root.join("harmless")).unwrap();
    editor.act("app.sh", 2, "Try with b: sh check");
    editor.take("progress", |it| {
        it["method"] == "$/progress" && it["params"]["value"]["message"] == "Run 2: a and b"
    });
    editor.told("Passed: `sh check` on main with a and b.");
    editor.expect("app.sh", &[]);
}

#[test]
fn an_editor_runs_no_command_that_it_has_not_shown() {
    let project = Project::new(&[]);
    let [a, _] = ["a", "b"].map(|name| project.lane(name));
    attempt(&a, 0, &["--save", "--", "true"]);
    let mut editor = Client::with_plugin(&a);
    let overview = editor.overview_with("Try with b: true");
    let section =
        |label: &str| overview.as_array().unwrap().iter().find(|it| it["label"] == label).unwrap().clone();
    assert_eq!(each(&section("Landing plan")["children"], "label"), json!(["1. a", "2. b"]));
    let shown = section("Lanes")["children"][1]["actions"][0].clone();

    attempt(&a, 0, &["--save", "--", "sh check"]);
    a.write("more", "");
    project.runs();
    editor.request("workspace/executeCommand", shown.clone());
    assert_has(
        &editor.take("a prompt", |it| it["method"] == "elbow/prompt")["params"]["title"],
        "run: sh check",
    );
    editor.answers.push_back("Run".into());
    editor.request("workspace/executeCommand", shown);
    editor.told("Passed: `sh check`");
    assert_eq!(project.runs(), 1);
}
