//! `defined-twice` from end to end. `tests/syntax/duplicates.rs` holds the cases of each language.

use super::support::client::Client;
use super::*;

const PLANT: (&str, &str) = ("fern.yaml", "name: fern\nlight: shade\nwater: often\nsoil: peat\n");

#[test]
fn both_lanes_hear_of_one_key_unless_git_keeps_only_one_copy() {
    let (_sandbox, me, ana) = shop_with(&[PLANT]);
    ana.edit("fern.yaml", "light:", "pests: slug\nlight:");
    me.edit("fern.yaml", "light:", "pests: slug\nlight:");
    check(&me, 0, &[]);

    me.write("fern.yaml", PLANT.1.replace("soil:", "pests: mite\nsoil:"));
    for (lane, other) in [(&me, "ana"), (&ana, "me")] {
        let found = check(lane, 1, &["fern.yaml"]);
        assert_eq!(brief(&found)[0], format!("warning defined-twice fern.yaml:pests {other}"));
    }
    assert_has(&check(&me, 1, &[])[0]["message"], "ana also adds the key `pests`, at fern.yaml:2");
    assert_eq!(me.json(0, &["status"])["collisions"][0]["code"], "defined-twice");
}

#[test]
fn an_unsaved_name_is_judged_against_another_file_of_the_package() {
    let (_sandbox, me, ana) = shop_with(&[("db/a.go", "package db\n"), ("db/b.go", "package db\n")]);
    ana.write("db/a.go", "package db\n\nfunc Open() {}\n");
    let mut editor = Client::start(&me);
    editor.open("db/b.go");
    editor.set_text("db/b.go", "package db\n\nfunc Open() {}\n");
    editor.expect("db/b.go", &["defined-twice"]);
}

#[test]
fn the_later_lane_is_offered_the_next_free_number() {
    let (sandbox, me, _) = shop_with(&[("db/V1__start.sql", "SELECT 1;\n")]);
    sandbox.main.write("db/V2__colour.sql", "SELECT 2;\n");
    sandbox.main.commit("Add colour");
    me.write("db/V2__weight.sql", "SELECT 3;\n");
    let found = check(&me, 1, &[]);
    assert_eq!(brief(&found), ["warning defined-twice db/V2__weight.sql main"]);
    assert_eq!(found[0]["next"], "They were here first: take `V3`.");

    sandbox.main.write("db/V3__size.sql", "SELECT 4;\n");
    sandbox.main.commit("Add size");
    me.commit("Add weight");
    me.git(&["rebase", "-q", "main"]);
    assert_eq!(check(&me, 1, &[])[0]["next"], "They were here first: take `V4`.");
}

#[test]
fn two_heads_are_reported_after_the_rebase_until_the_parent_is_mended() {
    let migration = |id: &str, parent: &str| format!("revision = '{id}'\ndown_revision = '{parent}'\n");
    let (sandbox, me, _) = shop_with(&[("versions/root.py", "revision = 'root'\n")]);
    me.write("versions/b.py", migration("b", "root"));
    me.commit("Add b");
    sandbox.main.write("versions/a.py", migration("a", "root"));
    sandbox.main.commit("Add a");
    me.git(&["rebase", "-q", "main"]);
    assert_eq!(check(&me, 1, &[])[0]["next"], "Make the last migration of main the parent of yours.");
    me.write("versions/b.py", migration("b", "a"));
    check(&me, 0, &[]);
}

#[test]
fn a_huge_data_file_is_compared_by_its_lines() {
    let text: String = (0..60_000).map(|key| format!("key{key}: 1\n")).collect();
    let (_sandbox, me, ana) = shop_with(&[("dump.yaml", &text)]);
    ana.edit("dump.yaml", "key7: 1", "key7: 2");
    me.edit("dump.yaml", "key9000: 1", "key9000: 2");
    check(&me, 0, &[]);
    me.edit("dump.yaml", "key7: 1", "key7: 3");
    assert_eq!(brief(&check(&me, 1, &[])), ["warning will-conflict dump.yaml ana"]);
}
