//! What other people do reaches my open editor with no action of mine.

use super::support::client::{Client, codes};
use super::*;

#[test]
fn a_change_made_with_sed_shows_where_elbow_never_ran() {
    let (_sandbox, me, ana) = shop();
    let mut editor = Client::start(&me);
    assert_eq!(editor.open("cart.py").len(), 0);
    assert!(
        ana.command("sed").args(["-i.bak", "s/return 0/return 5/", "cart.py"]).status().unwrap().success()
    );
    // For a moment sed has moved the file away, which shows as a hint on all of it.
    let name = &support::client::edit([12, 8, 12, 12], "")["range"];
    let hint = &editor.expect_that("cart.py", "a hint at the name", |found| {
        codes(found) == ["in-progress"] && found[0]["range"] == *name
    })[0];
    assert_eq!((&hint["source"], &hint["severity"]), (&"elbow".into(), &4.into()));
}

#[test]
fn unsaved_typing_shows_and_goes_with_an_undo_a_close_or_a_kill() {
    let (_sandbox, me, ana) = shop();
    let (mut mine, mut hers) = (Client::start(&me), Client::start(&ana));
    mine.open("cart.py");
    for ending in ["undo", "close", "kill"] {
        hers.open("cart.py");
        hers.replace("cart.py", [13, 16, 13, 16], "5");
        assert_has(&mine.expect("cart.py", &["in-progress"])[0]["message"], "unsaved");
        match ending {
            "undo" => drop(hers.replace("cart.py", [13, 16, 13, 17], "")),
            "close" => hers.close("cart.py"),
            _ => hers.server.kill().unwrap(),
        }
        mine.expect("cart.py", &[]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_draft_that_cannot_be_written_replaces_the_old_one_as_soon_as_it_can() {
    let (_sandbox, me, ana) = shop();
    let mut server = ana.command("sh");
    // With the signal ignored, a limit on the size of files makes writes fail as a full disk does.
    server.args(["-c", "trap '' XFSZ; exec \"$0\" lsp", env!("CARGO_BIN_EXE_elbow")]);
    let (mut mine, mut hers) = (Client::start(&me), Client::of_server(server, &ana, serde_json::json!({})));
    let limit_files = |pid: u32, size: &str| {
        let limit = [format!("--pid={pid}"), format!("--fsize={size}:")];
        assert!(ana.command("prlimit").args(limit).status().unwrap().success());
    };
    mine.open("cart.py");
    hers.open("cart.py");
    hers.replace("cart.py", [13, 16, 13, 16], "5");
    mine.expect("cart.py", &["in-progress"]);
    limit_files(hers.server.id(), "0");
    hers.replace("cart.py", [13, 16, 13, 16], "6");
    hers.told("could not share the draft of cart.py");
    mine.expect("cart.py", &[]);
    limit_files(hers.server.id(), "unlimited");
    mine.expect("cart.py", &["in-progress"]);
}

#[test]
fn the_keystroke_that_makes_a_conflict_gets_the_warning_on_both_sides() {
    let (_sandbox, me, ana) = shop();
    let (mut mine, mut hers) = (Client::start(&me), Client::start(&ana));
    mine.open("cart.py");
    hers.open("cart.py");
    hers.replace("cart.py", [9, 17, 9, 17], "0");
    mine.expect("cart.py", &["in-progress"]);
    assert_eq!(codes(&mine.replace("cart.py", [7, 17, 7, 17], "0")), ["same-symbol"]);
    assert_eq!(codes(&mine.replace("cart.py", [9, 17, 9, 17], "1")), ["will-conflict"]);
    let says = |part: &'static str| {
        move |found: &[Value]| codes(found) == ["will-conflict"] && text(&found[0]["message"]).contains(part)
    };
    hers.expect_that("cart.py", "I came second", says("who came after you"));
    mine.expect_that("cart.py", "she came first", says("who was here first"));
}

#[test]
fn a_new_worktree_a_commit_and_a_landing_are_pushed() {
    let (sandbox, me, _) = shop_with(&[("src/deep/cart.py", CART)]);
    let (mut editor, path) = (Client::start(&me), "src/deep/cart.py");
    editor.open(path);
    let bo = sandbox.worktree("feat/bo");
    let says = |part: &'static str| {
        move |found: &[Value]| found.len() == 1 && text(&found[0]["message"]).contains(part)
    };
    bo.edit(path, "return 0", "return 5");
    editor.expect_that(path, "uncommitted work", says("uncommitted"));
    bo.commit("Charge");
    editor.expect_that(path, "a commit", says("\"Charge\" (feat/bo, committed"));
    sandbox.main.git(&["merge", "-q", "feat/bo"]);
    editor.expect_that(path, "a landing", says("(main, landed"));
    me.git(&["merge", "-q", "main"]);
    editor.set_text(path, &me.read(path));
    editor.expect(path, &[]);
}

#[test]
fn a_file_that_my_lane_changed_gets_its_warnings_while_closed() {
    let (_sandbox, me, ana) = shop();
    me.edit("cart.py", "return 0", "return 6");
    let mut editor = Client::start(&me);
    ana.edit("cart.py", "return 0", "return 5");
    editor.expect("cart.py", &["will-conflict"]);
    editor.open("cart.py");
    editor.close("cart.py");
    editor.expect("cart.py", &[]);
    editor.expect("cart.py", &["will-conflict"]);
    ana.git(&["checkout", "."]);
    editor.expect("cart.py", &[]);
}

#[test]
fn their_rename_of_my_open_file_is_followed() {
    let (_sandbox, me, ana) = shop();
    me.edit("cart.py", "return 0", "return 6");
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    std::fs::create_dir(ana.root.join("shop")).unwrap();
    ana.git(&["mv", "cart.py", "shop/basket.py"]);
    ana.edit("shop/basket.py", "return 2", "return 3");
    editor.expect("cart.py", &["in-progress"]);
    ana.edit("shop/basket.py", "return 0", "return 5");
    editor.expect("cart.py", &["will-conflict", "in-progress"]);
}

#[test]
fn a_rewrite_of_5000_files_leaves_typing_answered_and_the_findings_right() {
    let (_sandbox, me, ana) = shop();
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    std::thread::scope(|scope| {
        let edit = scope.spawn(|| {
            (0..5_000).for_each(|number| ana.write(&format!("file{number}.txt"), "formatted\n"));
            ana.edit("cart.py", "return 0", "return 5");
        });
        while !edit.is_finished() {
            editor.replace("cart.py", [7, 16, 7, 17], "7");
        }
    });
    editor.expect("cart.py", &["in-progress"]);
}

#[test]
fn each_file_belongs_to_its_own_repository_and_outside_one_there_is_silence() {
    let ((outer, me, ana), (_other, second, bo)) = (shop(), shop());
    let nested = outer.folder("me/vendor");
    nested.write("cart.py", CART);
    nested.git(&["init", "-q"]);
    outer.folder("loose").write("cart.py", CART);
    ana.write("vendor/cart.py", "different\n");
    ana.edit("cart.py", "return 0", "return 5");
    bo.json(0, &["lock", "cart.py:total"]);

    let folder = |root: &std::path::Path| serde_json::json!({ "name": "", "uri": format!("file://{}", root.display()) });
    let mut editor = Client::start_with(
        &me,
        serde_json::json!({ "workspaceFolders": [folder(&me.root), folder(&second.root)] }),
    );
    let loose = editor.uri(outer.root.join("loose/cart.py").to_str().unwrap());
    let document = serde_json::json!({ "uri": loose, "languageId": "python", "version": 0, "text": CART });
    editor.notify("textDocument/didOpen", serde_json::json!({ "textDocument": document }));
    assert_eq!(codes(&editor.open("cart.py")), ["in-progress"]);
    assert_eq!(codes(&editor.open(second.root.join("cart.py").to_str().unwrap())), ["locked"]);
    assert_eq!(editor.open("vendor/cart.py").len(), 0);
    assert_eq!(editor.actions(&loose, 0).len(), 0);
    assert!(!editor.published.contains_key(&loose));
}

#[test]
fn closed_files_that_cannot_be_checked_get_one_unchecked_between_them() {
    let (_sandbox, me, ana) = shop_with(&[("a.py", CART), ("b.py", CART), (".gitignore", ".elbow.toml\n")]);
    me.write(".elbow.toml", "# Ours\n");
    for path in ["a.py", "b.py"] {
        me.edit(path, "return 0", "return 6");
        ana.edit(path, "return 0", "return 5");
    }
    let mut editor = Client::with_plugin(&me);
    editor.status("2 conflicts");
    me.edit(".elbow.toml", "# Ours", "[[[");
    assert_has(&editor.expect("a.py", &["unchecked"])[0]["message"], ".elbow.toml");
    editor.expect("b.py", &[]);
    assert_eq!(editor.status("unchecked")["level"], "unchecked");
    Client::with_plugin(&me).status("unchecked");
    me.edit(".elbow.toml", "[[[", "# Ours");
    editor.status("2 conflicts");
}

/// Sweeps would find the change too, but only after a rest, so this looks at the watch itself.
#[cfg(target_os = "linux")]
#[test]
fn their_folder_of_a_definition_that_i_use_is_watched() {
    use std::os::unix::fs::MetadataExt;

    let (_sandbox, me, ana) = shop_with(&[("lib/tax.py", "def tax(a):\n    return a\n")]);
    me.write("app/bill.py", "from lib.tax import tax\n\ntax(1)\n");
    let mut editor = Client::start(&me);
    editor.open("app/bill.py");
    let watch = format!(" ino:{:x} ", ana.root.join("lib").metadata().unwrap().ino());
    let descriptors = format!("/proc/{}/fdinfo", editor.server.id());
    support::eventually(|| {
        let mut all = std::fs::read_dir(&descriptors).unwrap().flatten();
        all.any(|it| std::fs::read_to_string(it.path()).is_ok_and(|info| info.contains(&watch)))
    });
    ana.edit("lib/tax.py", "(a)", "(a, region)");
    editor.expect("app/bill.py", &["stale-use"]);
}
