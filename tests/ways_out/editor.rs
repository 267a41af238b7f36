//! The ways out, through a language client. `tests/editors` walks them in real editors.

use serde_json::{Value, json};

use super::support::client::{Client, codes};
use super::*;

/// Makes the edits that the server has asked for in a buffer, and returns its diagnostics and its new text.
fn apply_edit(editor: &mut Client, path: &str, text: &str) -> (Vec<Value>, String) {
    let request = editor.take("an edit", |it| it["method"] == "workspace/applyEdit");
    let mut text = text.to_owned();
    for edit in request["params"]["edit"]["documentChanges"][0]["edits"].as_array().unwrap().iter().rev() {
        let [start, end] = ["start", "end"].map(|end| {
            let [line, column] =
                ["line", "character"].map(|it| edit["range"][end][it].as_u64().unwrap() as usize);
            text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
        });
        text.replace_range(start..end, edit["newText"].as_str().unwrap());
    }
    (editor.set_text(path, &text), text)
}

#[test]
fn stepping_aside_is_one_edit_that_keeps_the_line_ends_and_is_refused_once_the_text_has_changed() {
    let saved = |text: String| text.replace('\n', "\r\n");
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", &saved(CART.into()))]);
    ana.write("cart.py", saved(format!("{CART}\n\ndef tax():\n    return 1\n")));
    let mine = saved(format!("{CART}\n\ndef discount():\n    return 2\n"));
    me.write("cart.py", &mine);
    let mut editor = Client::start(&me);
    let found = editor.open("cart.py");
    assert!(found[0]["message"].as_str().unwrap().contains("move `discount` above `ship`"), "{found:?}");
    let offer = editor.actions("cart.py", 8).remove(0);
    assert_eq!(offer["title"], "Step aside: move discount above ship");
    editor.set_text("cart.py", &mine.replace("return 2", "return 3"));
    editor.request("workspace/executeCommand", offer["command"].clone());
    editor.told("the text has changed");

    editor.set_text("cart.py", &mine);
    editor.act("cart.py", 8, "Step aside");
    let (found, moved) = apply_edit(&mut editor, "cart.py", &mine);
    assert!(!codes(&found).contains(&"will-conflict"), "{found:?}");
    assert_eq!(moved, saved(CART.replace("def ship", "def discount():\n    return 2\n\n\ndef ship")));
    me.write("cart.py", moved);
    assert!(merge(&me, &ana));
}

#[test]
fn conflict_markers_get_a_proposal_that_is_applied_only_when_asked() {
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", CART)]);
    ana.edit("cart.py", "sum(items)", "round(sum(items))");
    me.edit("cart.py", "total(items)", "total(items, tax)");
    assert!(!merge(&me, &ana));
    let (mut editor, marked) = (Client::with_plugin(&me), me.read("cart.py"));
    let both = CART.replace("total(items)", "total(items, tax)").replace("sum(items)", "round(sum(items))");
    editor.open("cart.py");
    editor.act("cart.py", 1, "Show a proposed resolution");
    assert_eq!(editor.take("a diff", |it| it["method"] == "elbow/diff")["params"]["after"], both);
    editor.set_text("cart.py", &marked.replace("tax", "vat"));
    editor.act("cart.py", 1, "Resolve this file");
    editor.told("edited since git stopped");
    editor.set_text("cart.py", &marked);
    editor.act("cart.py", 1, "Resolve this file");
    assert_eq!(apply_edit(&mut editor, "cart.py", &marked).1, both);
    assert_eq!(me.read("cart.py"), marked);
}

#[test]
fn a_message_reaches_someone_who_never_ran_elbow_and_one_without_a_worktree_shows_their_email() {
    let (sandbox, me, ana) = two_lanes(&[("cart.py", CART)]);
    let bo = sandbox.worktree("bo");
    bo.edit("cart.py", "sum(items)", "0");
    bo.commit("Free");
    sandbox.main.git(&["worktree", "remove", bo.root.to_str().unwrap()]);
    ana.edit("cart.py", "return 0", "return 1");
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    editor.act("cart.py", 1, "Message bo about total");
    editor.told("write to bo@example.com");
    editor.act("cart.py", 5, "Message ana about ship");
    editor.command("say", json!(["Wait for me"]));
    assert_eq!(ana.json(0, &["inbox"])["messages"][0]["text"], "About cart.py:ship: Wait for me");
}

#[test]
fn a_reply_button_clears_its_message_and_the_history_outlasts_the_editor() {
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", CART)]);
    me.json(0, &["declare", "-d", "Postage"]);
    ana.json(0, &["say", "--to", "me", "Is ship free?"]);
    let capabilities = json!({ "window": { "showMessage": {} } });
    let mut editor = Client::start_with(
        &me,
        json!({ "initializationOptions": { "plugin": true }, "capabilities": capabilities }),
    );
    editor.answers.extend(["Write back", "Yes"].map(String::from));
    editor.told("Sent to ana");
    assert_eq!(me.json(0, &["who"])["unread"], 0);
    editor.overview_with("Earlier messages");

    let mut editor = Client::start(&me);
    editor.command("inbox", json!([]));
    let file = editor.shown_file();
    let history = std::fs::read_to_string(&file).unwrap();
    assert!(
        history.contains("ana to me: \"Is ship free?\"") && history.contains("me to ana: \"Yes\""),
        "{history}"
    );
    assert_eq!(editor.lenses(&file), [(0, "Write back to ana…".to_owned())]);
}

#[test]
fn a_rebase_runs_in_the_editors_terminal_only_when_asked_and_only_with_everything_saved() {
    let (sandbox, me, _) = two_lanes(&[("cart.py", CART)]);
    sandbox.main.edit("cart.py", "return 0", "return 1");
    sandbox.main.commit("Charge");
    me.edit("cart.py", "return 0", "return 2");
    let mut editor =
        Client::start_with(&me, json!({ "initializationOptions": { "plugin": true, "terminal": true } }));
    let found = editor.open("cart.py");
    assert!(found[0]["message"].as_str().unwrap().ends_with("Rebase onto main; settle these lines there."));
    editor.replace("cart.py", [5, 12, 5, 12], "2");
    editor.act("cart.py", 5, "Rebase onto main");
    editor.told("save cart.py first");
    editor.close("cart.py");
    editor.open("cart.py");
    editor.act("cart.py", 5, "Rebase onto main");
    let run = &editor.take("a terminal", |it| it["method"] == "elbow/terminal")["params"];
    assert_eq!(*run, json!({ "commands": [["git", "rebase", "main", "--autostash"]], "cwd": me.root }));
}

#[test]
fn without_a_terminal_the_server_rebases_and_says_how_that_ended() {
    let (sandbox, me, ana) = two_lanes(&[("cart.py", CART)]);
    sandbox.main.edit("cart.py", "sum(items)", "round(sum(items))");
    sandbox.main.commit("Round");
    me.edit("cart.py", "return 0", "return 2");
    ana.edit("cart.py", "sum(items)", "0");
    for (lane, told) in [(&me, "Rebased onto main."), (&ana, "git has stopped at a conflict in cart.py")] {
        let mut editor = Client::start(lane);
        editor.open("cart.py");
        editor.command("rebase", json!([{ "uri": editor.uri("cart.py") }]));
        editor.told(told);
    }
    assert_eq!(me.read("cart.py"), sandbox.main.read("cart.py").replace("return 0", "return 2"));
}

#[test]
fn the_later_lane_takes_the_next_free_number_or_renames_its_migration() {
    let order = |field: &str, last: &str| {
        format!("message Order {{\n{field}  int32 id = 1;\n  int32 size = 2;\n{last}}}\n")
    };
    let (_sandbox, me, ana) = two_lanes(&[("order.proto", &order("", "")), ("db/V1__start.sql", "")]);
    ana.write("order.proto", order("", "  int32 tax = 3;\n"));
    ana.write("db/V2__tax.sql", "select 1;\n");
    let mine = order("  int32 v3 = 3;\n", "");
    me.write("order.proto", &mine);
    me.write("db/V2__fee.sql", "select 2;\n");
    let mut editor = Client::start(&me);
    editor.open("order.proto");
    editor.act("order.proto", 1, "Replace 3 with 4");
    assert_eq!(apply_edit(&mut editor, "order.proto", &mine).1, order("  int32 v3 = 4;\n", ""));

    editor.open("db/V2__fee.sql");
    editor.act("db/V2__fee.sql", 0, "Rename this file to V3__fee.sql");
    let request = editor.take("a rename", |it| it["method"] == "workspace/applyEdit");
    assert_eq!(request["params"]["edit"]["documentChanges"][0]["newUri"], editor.uri("db/V3__fee.sql"));

    ana.write("sql/2_tax.up.sql", "select 1;\n");
    ["up", "down"].iter().for_each(|way| me.write(&format!("sql/2_fee.{way}.sql"), "select 2;\n"));
    editor.open("sql/2_fee.up.sql");
    editor.act("sql/2_fee.up.sql", 0, "Rename this file to 3_fee.up.sql");
    let request = editor.take("a rename", |it| it["method"] == "workspace/applyEdit");
    assert_eq!(request["params"]["edit"]["documentChanges"][1]["newUri"], editor.uri("sql/3_fee.down.sql"));
}

#[test]
fn the_next_number_is_free_in_every_lane_and_keeps_my_migrations_in_order() {
    let order = |first: &str, last: &str| {
        format!("message Order {{\n{first}  int32 id = 1;\n  int32 size = 2;\n{last}}}\n")
    };
    let (sandbox, me, ana) = two_lanes(&[("order.proto", &order("", "")), ("db/V1__start.sql", "")]);
    for (lane, number) in [(&ana, 3), (&sandbox.worktree("bo"), 4)] {
        lane.write("order.proto", order("", &format!("  int32 v{number} = {number};\n")));
        lane.write(&format!("db/V{number}__theirs.sql"), "select 1;\n");
    }
    me.write("order.proto", order("  int32 fee = 3;\n", ""));
    me.write("db/V3__fee.sql", "select 2;\n");
    let says = |expected: &str| {
        assert!(me.elbow(&["check"]).stdout.contains(expected), "{:?}", me.elbow(&["check"]))
    };
    says("take `5`");
    says("take `V5`");
    me.write("db/V5__more.sql", "select 3;\n");
    says("renumber this migration and your later ones, from `V5`");
}

#[test]
fn a_rename_is_followed_in_every_use_on_a_line_and_in_nothing_else() {
    let (sandbox, me, _) = two_lanes(&[("tax.py", "def rate(price):\n    return price\n")]);
    let bill = "from tax import rate\n\n\ndef bill(it):\n    return rate(1) + it.rate + rate(\"rate\")\n";
    me.write("bill.py", bill);
    me.commit("Bill");
    sandbox.main.edit("tax.py", "rate", "levy");
    sandbox.main.commit("Levy");
    me.git(&["rebase", "-q", "main"]);
    let mut editor = Client::start(&me);
    editor.open("bill.py");
    editor.expect("bill.py", &["stale-use", "stale-use"]);
    editor.act("bill.py", 4, "Replace rate with levy");
    let fixed = bill.replace("import rate", "import levy").replace("rate(", "levy(");
    assert_eq!(apply_edit(&mut editor, "bill.py", bill).1, fixed);
}
