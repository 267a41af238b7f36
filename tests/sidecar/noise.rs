//! What Elbow leaves unsaid.

use super::support::client::Client;
use super::*;

#[test]
fn hints_are_one_per_symbol() {
    let (sandbox, me, _) = shop();
    for name in ["bo", "cy", "di"] {
        sandbox.worktree(name).edit("cart.py", "return 0", &format!("return '{name}'"));
    }
    let findings = check(&me, 0, &["cart.py"]);
    assert_eq!(findings.len(), 1);
    assert_has(&findings[0]["message"], " +2 are changing Cart.ship");
}

#[test]
fn the_trunks_hints_are_one_per_file() {
    let (sandbox, me, _) = shop();
    for (old, new) in [("first = 1", "first = 7"), ("return 0", "return 7"), ("return 2", "return 8")] {
        sandbox.main.edit("cart.py", old, new);
    }
    sandbox.main.commit("Sevens");
    let findings = check(&me, 0, &["cart.py"]);
    assert_eq!(brief(&findings), ["hint in-progress cart.py:Cart.total root"]);
    assert_has(
        &findings[0]["message"],
        "main changed Cart.total and 2 more in this file. Its last change to this file is by root: \"Sevens\" (main, landed",
    );
}

#[test]
fn a_changelog_and_a_bots_lock_file_are_one_line_of_information_each() {
    let (sandbox, me, _) =
        shop_with(&[("CHANGELOG.md", "# Changes\n"), ("Cargo.lock", "version = 1\n"), ("deps.txt", "a 1\n")]);
    for name in ["bo", "cy", "di", "ed", "flo"] {
        sandbox.worktree(name).write("CHANGELOG.md", format!("# Changes\n- {name}\n"));
    }
    let bot = sandbox.worktree("bump");
    bot.set_user("dependabot[bot]");
    for (worktree, version) in [(&bot, "2"), (&me, "3")] {
        worktree.edit("Cargo.lock", "1", version);
        worktree.edit("deps.txt", "1", version);
    }
    bot.commit("Bump");
    me.write("CHANGELOG.md", "# Changes\n- mine\n");

    let findings = check(&me, 0, &[]);
    let seen: Vec<_> = findings.iter().map(|it| (text(&it["path"]), text(&it["severity"]))).collect();
    assert_eq!(
        seen,
        [("CHANGELOG.md", "information"), ("Cargo.lock", "information"), ("deps.txt", "information")]
    );
    assert_has(&findings[0]["message"], " +4");
}

#[test]
fn mute_takes_lanes_paths_and_people_until_unmute() {
    let (sandbox, me, _) = shop();
    let bo = sandbox.worktree("spike/one");
    bo.set_user("bo");
    bo.edit("cart.py", "return 0", "return 5");
    me.edit("cart.py", "return 0", "return 6");
    for glob in ["spike/*", "*.py", "bo"] {
        me.json(0, &["mute", glob]);
        assert_eq!(check(&me, 0, &[]).len(), 0, "{glob}");
        assert_eq!(me.json(0, &["status"])["collisions"], serde_json::json!([]), "{glob}");
        me.json(0, &["unmute", glob]);
        assert_eq!(check(&me, 1, &[]).len(), 1, "{glob}");
    }
    me.write(".elbow.toml", "mute = [\"spike/*\"]\n");
    assert_eq!(check(&me, 0, &[]).len(), 0);
}

#[test]
fn a_dismissed_finding_stays_away_until_their_change_does_not() {
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "return 0", "return 5");
    me.edit("cart.py", "return 0", "return 6");
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    editor.act("cart.py", 13, "Dismiss will-conflict");
    editor.expect("cart.py", &[]);
    assert_eq!(editor.replace("cart.py", [13, 16, 13, 16], "7").len(), 0);
    assert_eq!(check(&me, 0, &[]).len(), 0);

    ana.edit("cart.py", "return 5", "return 55");
    editor.expect("cart.py", &["will-conflict"]);
}

#[test]
fn a_mistake_in_the_settings_names_its_line_and_is_never_all_clear() {
    let (_sandbox, me, _) = shop();
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    me.write(".elbow.toml", "\nbranch-days = \"many\"\n");
    assert_has(&me.json(2, &["check"])["error"]["message"], ".elbow.toml, line 2");
    assert_has(&editor.expect("cart.py", &["unchecked"])[0]["message"], ".elbow.toml, line 2");
    me.write(".elbow.toml", "branch-days = 3\n");
    editor.expect("cart.py", &[]);
}

#[test]
fn the_published_schema_is_the_one_that_the_settings_have() {
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(elbow::model::Settings)).unwrap() + "\n";
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/elbow.schema.json");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(file, &schema).unwrap();
    }
    assert_eq!(std::fs::read_to_string(file).unwrap(), schema, "run this test with UPDATE=1");
}
