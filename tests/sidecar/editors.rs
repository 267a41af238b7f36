//! The ways in which editors differ, and the text that they really send.

use serde_json::json;

use super::support::client::{Client, codes, edit};
use super::*;

#[test]
fn ranges_are_exact_after_emoji_in_either_encoding_and_across_several_changes() {
    let code = "const a = '😀字'; function run() {\n  return 1;\n}\n";
    for (encoding, name_at) in [("utf-16", 26), ("utf-8", 30)] {
        let (_sandbox, me, ana) = shop_with(&[("a.js", code)]);
        ana.edit("a.js", "return 1", "return 2");
        let mut editor = Client::start_with(
            &me,
            json!({ "capabilities": { "general": { "positionEncodings": [encoding] } } }),
        );
        assert_eq!(editor.open("a.js")[0]["range"], edit([0, name_at, 0, name_at + 3], "")["range"]);
        let changes = json!([
            edit([0, name_at + 3, 0, name_at + 3], "x"),
            edit([0, 0, 0, 0], "\n\n"),
            edit([2, name_at + 3, 2, name_at + 4], "")
        ]);
        assert_eq!(
            editor.change("a.js", changes)[0]["range"],
            edit([2, name_at, 2, name_at + 3], "")["range"]
        );
    }
}

#[test]
fn an_odd_path_works_however_the_client_spells_it_and_is_answered_in_kind() {
    let name = "é [id] #1 50%.py";
    let (_sandbox, me, ana) = shop_with(&[(name, CART)]);
    ana.edit(name, "return 0", "return 5");
    let mut editor = Client::start(&me);
    let uri = |spelling: &str| format!("file://{}/{spelling}", me.root.display());
    for spelling in ["%C3%A9%20%5Bid%5D%20%231%2050%25.py", "%c3%a9%20%5bid%5d%20%231%2050%25.py"] {
        editor.open_text(&uri(spelling), CART);
        editor.expect(&uri(spelling), &["in-progress"]);
    }
    // What is not legal in a URI can only be answered encoded.
    assert_eq!(codes(&editor.open_text(&uri("é [id] #1 50%.py"), CART)), ["in-progress"]);
}

#[test]
fn a_buffer_that_the_editor_decoded_or_converted_is_no_change() {
    let sandbox = Sandbox::new(&[]);
    sandbox.main.write("a.py", b"def f():\n\t# caf\xe9\n\treturn 1");
    sandbox.main.commit("Add");
    let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    ana.write("a.py", b"def f():\n\t# caf\xe9\n\treturn 2");
    let mut editor = Client::start(&me);
    for buffer in [
        "def f():\n\t# café\n\treturn 1\n",
        "def f():\r\n\t# caf\u{fffd}\r\n\treturn 1",
        "\u{feff}def f():\n\t# café\n\treturn 1",
    ] {
        assert_eq!(codes(&editor.open_text("a.py", buffer)), ["in-progress"], "{buffer:?}");
        assert_eq!(check(&ana, 0, &[]).len(), 0, "{buffer:?}");
    }
}

#[test]
fn two_windows_and_a_terminal_on_one_worktree_are_one_actor() {
    let (_sandbox, me, _) = shop();
    let (mut first, mut second) = (Client::start(&me), Client::start(&me));
    first.open("cart.py");
    second.open("cart.py");
    me.json(0, &["lock", "cart.py:ship"]);
    first.replace("cart.py", [13, 16, 13, 16], "5");
    second.replace("cart.py", [13, 16, 13, 16], "6");
    assert_eq!(check(&me, 0, &[]).len(), 0);
    second.act("cart.py", 13, "Release Cart.ship");
    assert_eq!(me.json(0, &["status"])["locks"], json!([]));
    assert_eq!(first.replace("cart.py", [13, 16, 13, 16], "5").len(), 0);
}

#[test]
fn an_unclosed_bracket_or_string_moves_no_finding_on_either_side() {
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "return 2", "return 3");
    let (mut mine, mut hers) = (Client::start(&me), Client::start(&ana));
    let places = |found: &[Value]| {
        found.iter().map(|it| (it["data"]["symbol"].clone(), it["range"].clone())).collect::<Vec<_>>()
    };
    let before = places(&mine.open("cart.py"));
    hers.open("cart.py");
    for (round, unclosed) in (0..).zip([" + f(", " + [{", " + \"\"\"", " + '"]) {
        assert_eq!(places(&mine.replace("cart.py", [7, 17, 7, 99], unclosed)), before, "{unclosed}");
        let id = hers.published.values().next().unwrap()["diagnostics"][0]["data"]["id"].clone();
        let seen = hers.expect_that("cart.py", "my typing", |found| {
            found.first().is_some_and(|it| it["data"]["id"] != id)
        });
        assert_eq!(
            seen.iter().map(|it| text(&it["data"]["symbol"])).collect::<Vec<_>>(),
            ["cart.py:Cart.total"],
            "round {round}"
        );
    }
}

#[test]
fn random_edits_end_in_the_findings_of_the_final_text_opened_afresh() {
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "second = 2", "second = 20");
    ana.edit("cart.py", "return 2", "return 3");
    let mut editor = Client::start(&me);
    let facts = |found: &[Value]| {
        found.iter().map(|it| json!([it["code"], it["range"], it["data"]])).collect::<Vec<_>>()
    };
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut lines: Vec<String> = CART.split_inclusive('\n').map(str::to_owned).collect();
        let mut found = editor.open("cart.py");
        for _ in 0..12 {
            let at = random.usize(..lines.len());
            let (line, width) = (at as u32, lines[at].trim_end().encode_utf16().count() as u32);
            let note = *random.choice(&["# é", "# 😀字", "# e\u{301}\u{2028}"]).unwrap();
            let ending = *random.choice(&["\n", "\r\n"]).unwrap();
            let change = match random.u8(..3) {
                0 => (lines.insert(at, format!("{note}.{ending}")), edit([line, 0, line, 0], &lines[at])).1,
                1 if lines[at].starts_with('#') => (lines.remove(at), edit([line, 0, line + 1, 0], "")).1,
                _ => {
                    let tail = format!(" {note}.{ending}");
                    lines[at] = format!("{}{tail}", lines[at].trim_end());
                    edit([line, width, line + 1, 0], &tail)
                }
            };
            // Each edit passes through broken code on its way.
            editor.replace("cart.py", [line, 0, line, 0], "(\"");
            found = editor.change("cart.py", json!([edit([line, 0, line, 2], ""), change]));
        }
        assert_eq!(facts(&found), facts(&editor.open_text("cart.py", &lines.concat())), "seed {seed}");
    }
}

#[test]
fn the_server_exits_when_its_editor_dies_even_with_a_prompt_open() {
    let (_sandbox, me, _) = shop();
    let mut editor = Client::with_plugin(&me);
    editor.open("cart.py");
    editor.send_body(&json!({ "jsonrpc": "2.0", "id": 99, "method": "workspace/executeCommand", "params": { "command": "elbow.releaseAll" } }).to_string());
    editor.hang_up();
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn a_buffer_that_a_checkout_left_behind_is_nobodys_work_until_it_is_edited() {
    let (_sandbox, me, ana) = shop();
    me.edit("cart.py", "return 0", "return 6");
    me.edit("cart.py", "import os\n", "import os\nimport re\n");
    me.commit("Charge");
    ana.edit("cart.py", "return 0", "return 5");
    let mut editor = Client::start(&me);
    assert_eq!(codes(&editor.open("cart.py")), ["will-conflict"]);

    me.git(&["branch", "-m", "dropped"]);
    me.git(&["checkout", "-q", "-b", "me", "main"]);
    me.git(&["branch", "-D", "dropped"]);
    let hint = &editor.expect("cart.py", &["in-progress"])[0];
    assert_eq!(hint["range"], edit([13, 8, 13, 12], "")["range"], "where the buffer has `ship`");
    assert_eq!(check(&ana, 0, &[]).len(), 0);

    let mut hers = Client::start(&ana);
    hers.open("cart.py");
    assert_eq!(codes(&editor.replace("cart.py", [14, 16, 14, 16], "6")), ["will-conflict"]);
    hers.expect_that("cart.py", "my typing", |found| codes(found).contains(&"will-conflict"));
    assert_eq!(codes(&editor.replace("cart.py", [14, 16, 14, 17], "")), ["in-progress"]);
    hers.expect("cart.py", &[]);
}

#[test]
fn an_outdated_buffer_shows_the_saved_files_conflict_and_an_undo_past_a_save_is_work() {
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "return 0", "return 5");
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    me.edit("cart.py", "return 0", "return 6");
    editor.expect("cart.py", &["will-conflict"]);

    editor.set_text("cart.py", &me.read("cart.py"));
    editor.save("cart.py");
    editor.set_text("cart.py", CART);
    editor.expect("cart.py", &["in-progress"]);
}

#[test]
fn the_newline_that_neovim_sends_for_an_empty_or_new_file_is_no_change() {
    let (_sandbox, me, ana) = shop_with(&[("empty.py", "")]);
    let mut editor = Client::start(&me);
    for path in ["empty.py", "new.py"] {
        ana.write(path, "x = 2\n");
        assert!(!codes(&editor.open_text(path, "\n")).contains(&"will-conflict"), "{path}");
        assert_eq!(codes(&editor.set_text(path, "x = 1\n")), ["will-conflict"], "{path}");
    }
}

#[test]
fn the_overview_needs_no_parameters() {
    let (_sandbox, me, _) = shop();
    let mut editor = Client::with_plugin(&me);
    editor.send_body(r#"{ "jsonrpc": "2.0", "id": 99, "method": "elbow/overview" }"#);
    assert!(editor.take("an answer", |message| message["id"] == 99)["result"]["nodes"].is_array());
}
