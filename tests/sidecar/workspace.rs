//! Which worktrees an editor follows, and as whom it acts.

use serde_json::json;

use super::support::client::{Client, codes};
use super::*;

fn file_in(worktree: &Worktree) -> String {
    worktree.root.join("cart.py").to_str().unwrap().to_owned()
}

#[test]
fn looking_at_a_colleagues_file_does_not_make_me_them() {
    for has_folder in [true, false] {
        let (_sandbox, me, ana) = shop();
        me.edit("cart.py", "return 0", "return 6");
        ana.edit("cart.py", "return 0", "return 5");
        ana.json(0, &["lock", "cart.py:total"]);
        me.json(0, &["say", "--to", "ana", "For her eyes"]);
        let mut overrides = json!({ "initializationOptions": { "plugin": true } });
        if !has_folder {
            overrides["rootUri"] = Value::Null;
        }
        let (mut editor, hers) = (Client::start_with(&me, overrides), file_in(&ana));
        editor.open("cart.py");
        assert_eq!(codes(&editor.open(&hers)), [""; 0]);
        editor.told("This is ana's own copy");
        assert_eq!(codes(&editor.replace(&hers, [21, 16, 21, 16], "7")), [""; 0]);
        editor.command("lock", json!([{ "uri": editor.uri(&hers), "line": 16 }, "Mine"]));
        let lock = &ana.json(0, &["inspect", "cart.py:Cart.run"])["locks"][0];
        assert_eq!([&lock["who"], &lock["lane"]], ["me", "me"]);
        editor.command(
            "release",
            json!([{ "uri": editor.uri(&hers), "symbol": "cart.py:Cart.total" }, "Hers"]),
        );
        me.json(0, &["release", "--all"]);
        editor.status("1 conflict, 1 lock");
        editor.close("cart.py");
        editor.actions(&hers, 7);
        for target in [json!(null), json!({ "uri": editor.uri(&hers), "line": 7 })] {
            editor.command("inbox", json!([target]));
            editor.told("No unread messages");
            editor.command("releaseAll", json!([target, "Done"]));
            editor.told("You hold no lock");
        }
        editor.close(&hers);
        editor.status("1 conflict, 1 lock");
        assert!(!json!(editor.received).to_string().contains("For her eyes"));
    }
}

#[test]
fn another_worktree_of_my_own_that_i_type_in_is_followed_until_its_last_file_closes() {
    let (_sandbox, me, ana) = shop();
    ana.set_user("me");
    ana.json(0, &["lock", "cart.py:total"]);
    me.json(0, &["say", "--to", text(&ana.json(0, &["who"])["me"]), "Hello"]);
    let (mut editor, hers) = (Client::with_plugin(&me), file_in(&ana));
    editor.open(&hers);
    editor.replace(&hers, [13, 16, 13, 16], "5");
    editor.told("Hello");
    editor.status("1 lock, 1 message");
    editor.close(&hers);
    editor.status("1 lock");
}

#[test]
fn a_removed_folder_ends_with_its_last_open_file() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:total"]);
    let mut editor = Client::with_plugin(&me);
    editor.open("cart.py");
    editor.status("1 lock");
    let event = json!({ "added": [], "removed": [{ "name": "", "uri": editor.uri("") }] });
    editor.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    assert_eq!(codes(&editor.replace("cart.py", [0, 0, 0, 0], "\n")), ["locked"]);
    editor.close("cart.py");
    assert_eq!(editor.status("")["level"], "clear");
}

#[test]
fn a_git_init_under_an_open_file_is_noticed_at_its_next_save() {
    let sandbox = Sandbox::new(&[]);
    let folder = sandbox.folder("loose");
    folder.write("cart.py", CART);
    let mut editor = Client::start(&folder);
    let document =
        json!({ "uri": editor.uri("cart.py"), "languageId": "python", "version": 0, "text": CART });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    assert_eq!(editor.lenses("cart.py"), []);
    folder.git(&["init", "-q"]);
    folder.set_user("me");
    folder.commit("Start");
    folder.json(0, &["--as", "fixer", "lock", "cart.py:ship"]);
    editor.save("cart.py");
    editor.expect("cart.py", &["locked"]);
}

#[cfg(unix)]
#[test]
fn closing_a_file_by_one_path_leaves_the_unsaved_work_under_its_other() {
    let (sandbox, me, ana) = shop_with(&[("cart.py", CART), ("other.py", CART)]);
    let link = sandbox.folder("link");
    std::os::unix::fs::symlink(&me.root, &link.root).unwrap();
    let (mut mine, mut hers, linked) = (Client::start(&me), Client::start(&ana), file_in(&link));
    for path in ["cart.py", "other.py"] {
        mine.open(path);
        hers.open(path);
    }
    mine.open(&linked);
    mine.replace(&linked, [13, 16, 13, 16], "5");
    hers.expect("cart.py", &["in-progress"]);
    mine.close("cart.py");
    // Once a later edit has arrived, the close has been dealt with.
    mine.replace("other.py", [13, 16, 13, 16], "5");
    hers.expect("other.py", &["in-progress"]);
    assert_eq!(codes(&check(&ana, 0, &["cart.py"])), ["in-progress"]);
}
