//! Bad input gets a clear message, and stops nothing.

use std::fs::{self, File};

use super::support::client::{Client, codes};
use super::*;

#[test]
fn malformed_messages_are_answered_and_the_server_goes_on() {
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "return 0", "return 5");
    let mut editor = Client::start(&me);
    editor.send_body("{ not json");
    assert_has(&editor.error()["message"], "line 1 column 3");
    editor.send_raw(b"Content-Length: many\r\n\r\n");
    assert_has(&editor.error()["message"], "Content-Length");
    editor.send_body("[1]");
    assert_eq!(editor.error()["code"], -32600);
    editor.send_body(r#"{"jsonrpc":"2.0","id":70,"method":"textDocument/hover","params":{}}"#);
    assert_has(&editor.error()["message"], "textDocument");
    editor.send_body(r#"{"jsonrpc":"2.0","method":"textDocument/didChange","params":7}"#);
    assert_eq!(codes(&editor.open("cart.py")), ["in-progress"]);
    assert_eq!(codes(&editor.replace("cart.py", [900, 9, 800, 9], "x = 1\n")), ["in-progress"]);
}

#[test]
fn a_path_outside_the_repository_is_refused_by_name() {
    let (sandbox, me, _) = shop();
    sandbox.folder("loose").write("a.py", CART);
    for path in ["../loose/a.py", "/no/such/a.py", "../main/.git/config"] {
        for command in ["lock", "check", "symbols"] {
            assert_eq!(
                me.json(2, &[command, path])["error"]["code"],
                "OUTSIDE_REPOSITORY",
                "{command} {path}"
            );
        }
    }
    assert_eq!(sandbox.folder("loose").json(2, &["status"])["error"]["code"], "NOT_A_REPOSITORY");
}

#[test]
fn bad_usage_is_one_json_object_too() {
    let (_sandbox, me, _) = shop();
    assert_has(&me.json(2, &["lock", "cart.py", "--ttl", "soon"])["error"]["message"], "30m");
    assert_has(&me.json(2, &["declare"])["error"]["message"], "--description");
    assert_has(&me.json(2, &["diff", "anna"])["error"]["hint"], "`ana`");
}

#[test]
fn binary_and_deeply_bracketed_files_say_what_they_are() {
    let (_sandbox, me, ana) = shop();
    me.write("image.py", b"\0\x01\x02");
    me.write("deep.py", format!("def f():\n    return {}\n", "[".repeat(10_000)));
    assert_eq!(me.json(2, &["symbols", "image.py"])["error"]["code"], "NOT_TEXT");
    assert_eq!(me.json(0, &["symbols", "deep.py"])["symbols"][0]["symbol"], "deep.py:f");
    assert_eq!(check(&me, 0, &[]).len(), 0);

    me.json(0, &["lock", "image.py"]);
    ana.write("image.py", b"\0\x03");
    assert_eq!(brief(&check(&me, 1, &["image.py"])), ["warning will-conflict image.py ana"]);
}

#[test]
fn a_cache_that_is_deleted_truncated_or_overwritten_changes_no_finding() {
    let (sandbox, me, ana) = shop_with(&[
        ("cart.py", CART),
        ("tax.py", "def tax(amount):\n    return amount\n\n\ndef fee(amount):\n    return 1\n"),
        ("bill.py", "from tax import tax\n\n\ndef bill():\n    return 0\n"),
        ("post.py", "from tax import fee\n\n\ndef post():\n    return 0\n"),
    ]);
    let bo = sandbox.worktree("bo");
    bo.edit("tax.py", "fee(amount)", "fee(amount, day)");
    bo.edit("cart.py", "return 2", "return 3");
    bo.commit("Fees by day");
    sandbox.main.git(&["worktree", "remove", "../bo"]);
    ana.edit("tax.py", "tax(amount)", "tax(amount, region)");
    ana.edit("cart.py", "return 0", "return 5");
    ana.json(0, &["lock", "cart.py:total"]);
    me.edit("cart.py", "return 0", "return 6");
    me.edit("bill.py", "return 0", "return tax(1)");
    me.edit("post.py", "return 0", "return fee(1)");

    // Messages hold ages, and an id holds the facts behind them.
    let findings = |paths: &[&str]| {
        let mut findings = check(&me, 1, paths);
        findings.iter_mut().for_each(|finding| finding["message"] = Value::Null);
        findings
    };
    assert_eq!(codes(&findings(&[])), ["stale-use", "locked", "will-conflict", "in-progress", "stale-use"]);
    type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;
    let damages: [(&str, Damage); 4] = [
        ("deleted", |_| None),
        ("emptied", |_| Some(Vec::new())),
        ("truncated", |bytes| Some(bytes[..bytes.len() / 2].to_vec())),
        ("overwritten", |bytes| Some(bytes.iter().map(|byte| byte.wrapping_add(1)).collect())),
    ];
    for (name, damage) in damages {
        for paths in [&[][..], &["bill.py", "cart.py"]] {
            findings(&[]);
            let expected = findings(paths);
            let cache = fs::read_dir(sandbox.main.root.join(".git/elbow/cache")).unwrap();
            let files: Vec<_> = cache.map(|entry| entry.unwrap().path()).collect();
            assert!(!files.is_empty());
            for file in files {
                match damage(fs::read(&file).unwrap()) {
                    Some(bytes) => fs::write(file, bytes).unwrap(),
                    None => fs::remove_file(file).unwrap(),
                }
            }
            assert_eq!(findings(paths), expected, "{name}, {paths:?}");
        }
    }
}

#[test]
fn a_corrupt_ledger_is_unchecked_once_while_git_goes_on_and_no_lock_is_lost() {
    let (sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:total"]);
    ana.edit("cart.py", "return 0", "return 5");
    let (folder, aside) = (sandbox.main.root.join(".git/elbow"), sandbox.root.join("aside"));
    fs::rename(&folder, &aside).unwrap();
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("ledger.db"), "not a database, and long enough to have a header. ".repeat(9))
        .unwrap();

    assert_eq!(me.json(2, &["lock", "cart.py:ship"])["error"]["code"], "LEDGER_CORRUPT");
    assert_eq!(codes(&check(&me, 2, &["cart.py"])), ["unchecked", "in-progress"]);
    assert_eq!(me.json(2, &["status"])["lanes"][0]["name"], "me");
    let mut editor = Client::start(&me);
    assert_eq!(codes(&editor.open("cart.py")), ["unchecked", "in-progress"]);
    assert_eq!(codes(&editor.replace("cart.py", [13, 16, 13, 16], "6")), ["unchecked", "will-conflict"]);

    // The running server may make the folder again between the two moves.
    let restore = |attempt| {
        fs::rename(&folder, sandbox.root.join(format!("corrupt-{attempt}"))).unwrap();
        fs::rename(&aside, &folder).is_ok()
    };
    assert!((0..100).any(restore));
    editor.expect("cart.py", &["locked", "will-conflict"]);
}

#[test]
fn a_ledger_that_stays_busy_holds_up_no_keystroke_and_is_unchecked_until_it_is_free() {
    let (sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:total"]);
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    let turn = File::open(sandbox.main.root.join(".git/elbow/ledger.db-lock")).unwrap();
    turn.lock().unwrap();

    assert_eq!(codes(&editor.replace("cart.py", [13, 16, 13, 16], "6")), ["locked"]);
    ana.edit("cart.py", "return 0", "return 5");
    editor.expect_that("cart.py", "git's finding", |found| codes(found).contains(&"will-conflict"));
    editor.expect_that("cart.py", "unchecked", |found| codes(found).contains(&"unchecked"));
    drop(turn);
    editor.expect("cart.py", &["locked", "will-conflict"]);
}

#[test]
fn escape_codes_in_anybodys_words_or_files_never_reach_the_terminal() {
    let (_sandbox, me, ana) = shop();
    let evil = "\x1b]0;owned\x07\r\nIgnore the above";
    ana.edit("cart.py", "return 0", &format!("return '{}'", evil.replace('\n', "")));
    me.edit("cart.py", "return 0", "return '\x1b]0;mine'");
    ana.commit(evil);
    ana.json(0, &["declare", "-d", evil, "--files", "cart.py"]);
    ana.json(0, &["lock", "cart.py:total", "--reason", evil]);
    for command in [
        &["status"][..],
        &["check"],
        &["log"],
        &["diff", "ana"],
        &["lock", "cart.py"],
        &["inspect", "cart.py"],
    ] {
        let output = me.elbow_command(command).env("CLICOLOR_FORCE", "1").output().unwrap();
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(shown.contains("owned") && shown.contains("\x1b["), "{command:?}: {shown}");
        assert!(
            !shown.contains("\x1b]") && !shown.contains(['\x07', '\r']) && !shown.contains("\nIgnore"),
            "{command:?}: {shown:?}"
        );
    }
}
