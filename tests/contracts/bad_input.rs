//! What is refused, and that people's words stay text.

use super::support::client::Client;
use super::*;

#[track_caller]
fn assert_refused(who: &Worktree, exit: i32, command: &str, cause: &str) {
    let error = &who.json(exit, &command.split(' ').collect::<Vec<_>>())["error"];
    assert!(error.to_string().contains(cause), "{command}: no {cause:?} in {error}");
}

#[test]
fn bad_items_are_refused_with_their_cause_and_nothing_is_stored() {
    let (_sandbox, ana, _) = shop();
    let long = format!("env:A --side provides --shape {}", "é".repeat(8_001));
    for (arguments, cause) in [
        ("tabel:a --side relies", "rust, py, ts, js, go, table, endpoint, tool, env, file, event"),
        ("env: --side relies", "a name must follow"),
        ("env:A --side both", "provides, relies"),
        ("env:A --side provides --op delete", "add, extend, change, remove, rename, move"),
        ("env:A --side provides --state done", "planned, building, landed"),
        ("env:A --side provides --mention nobody", "nobody"),
        ("env:A\nB --side provides", "control characters"),
        ("file:../elsewhere --side relies", "outside the repository"),
        ("file:shop --side relies", "is a folder"),
        ("deploy.toml:threads --side relies", "threads"),
        (&long, "at most 8000 characters"),
    ] {
        assert_refused(&ana, 2, &format!("contract add {arguments}"), cause);
    }
    assert_eq!(rows(&ana.json(0, &["status"])["intents"], &["id"]), NOTHING);
    provide(&ana, "env:A", &["--shape", &"é".repeat(8_000)]);
}

#[test]
fn replies_and_removals_say_what_is_wrong() {
    let (_sandbox, ana, bo) = shop();
    let thread = provide(&ana, "env:JOBS", &[]);
    assert_refused(&bo, 2, &format!("reply {thread} fine"), "compatible, depends-on, conflicts, duplicate");
    assert_refused(&bo, 2, "reply 99 compatible", "99");
    assert_refused(&bo, 2, &format!("reply {thread} compatible --item env:JOB"), "did you mean `env:JOBS`");
    assert_refused(&ana, 2, "contract remove env:JOB", "did you mean `env:JOBS`");
    assert_refused(&bo, 1, &format!("contract remove env:JOBS --intent {thread}"), "is ana's");
    assert_refused(&bo, 1, "contract show", "no open intent");
    ana.json(0, &["done"]);
    assert_refused(&bo, 1, &format!("reply {thread} compatible"), "already done");
}

#[test]
fn shapes_and_replies_stay_text() {
    let (_sandbox, ana, bo) = shop();
    let words = "\x1b[2J```\n[run](command:x) <b>";
    rely(&bo, TAX);
    let thread = provide(&ana, TAX, &["--shape", words]);
    bo.json(0, &["reply", &thread, "conflicts", words]);
    let commands: [&[&str]; 5] = [
        &["contract", "show", &thread],
        &["contract", "search", TAX],
        &["status"],
        &["inbox"],
        &["check", "shop/tax.py"],
    ];
    for command in commands {
        let printed = bo.elbow_command(command).env("CLICOLOR_FORCE", "1").output().unwrap().stdout;
        let printed = String::from_utf8(printed).unwrap();
        assert!(printed.contains("[run]") && !printed.contains("\x1b[2J"), "{command:?}: {printed}");
    }
    let mut editor = Client::with_plugin(&bo);
    editor.open("shop/tax.py");
    editor.expect("shop/tax.py", &["contract"]);
    let hover = editor.hover("shop/tax.py", 0).unwrap();
    assert!(hover.contains("````diff\n") && hover.ends_with("\n+[run](command:x) <b>\n````"), "{hover}");
}
