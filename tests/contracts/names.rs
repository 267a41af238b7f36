//! The names of items, and the symbols that they mean.

use super::*;

#[test]
fn a_name_in_each_language_is_the_same_thing_as_its_path() {
    let sandbox = Sandbox::new(&[
        ("app/__init__.py", ""),
        ("app/models.py", "class User:\n    pass\n"),
        ("Cargo.toml", "[package]\nname = \"app\"\n"),
        ("src/lib.rs", "pub mod db;\n"),
        ("src/db.rs", "pub struct Pool;\n"),
        ("src/post.ts", "export function postMessage() {}\n"),
        ("src/get.js", "export function getMessage() {}\n"),
        ("go.mod", "module example.com/app\n"),
        ("pkg/api/api.go", "package api\n\ntype Handler struct{}\n"),
    ]);
    let (ana, bo) = (sandbox.worktree("ana"), sandbox.worktree("bo"));
    for (name, symbol) in [
        ("py:app.models.User", "app/models.py:User"),
        ("rust:crate::db::Pool", "src/db.rs:Pool"),
        ("ts:src/post.ts#postMessage", "src/post.ts:postMessage"),
        ("js:src/get.js#getMessage", "src/get.js:getMessage"),
        ("go:pkg/api.Handler", "pkg/api/api.go:Handler"),
    ] {
        provide(&ana, name, &["--op", "remove"]);
        assert_eq!(rows(&rely(&bo, symbol)["collisions"], &["name"]), [name]);
        assert_eq!(rows(&bo.json(0, &["contract", "search", name])["items"], &["symbol"]), [symbol; 2]);
    }
}

#[test]
fn a_name_that_matches_nothing_gets_a_suggestion_and_is_not_stored() {
    let (_sandbox, ana, _) = shop();
    for (wrong, right) in [
        ("py:shop.cart.Cart.totl", "py:shop.cart.Cart.total"),
        ("py:shop.crat.Cart", "py:shop.cart.Cart"),
        ("py:shpo.cart.Cart", "py:shop.cart.Cart"),
        ("shop/cart.py:totl", "Cart.total"),
        ("shop/crat.py:Cart", "shop/cart.py"),
        ("file:deploy.tml", "deploy.toml"),
    ] {
        let refusal = ana.json(2, &["contract", "add", wrong, "--side", "relies"]);
        assert_eq!(refusal["error"]["hint"], format!("did you mean `{right}`?"), "{wrong}");
    }
    assert_eq!(rows(&ana.json(0, &["status"])["intents"], &["id"]), NOTHING);
}

#[test]
fn a_name_may_be_missing_when_a_contract_adds_it() {
    let (_sandbox, ana, bo) = shop();
    for name in ["py:shop.tax.exempt", "py:shop.zones.Zone", "file:zones.toml"] {
        bo.json(2, &["contract", "add", name, "--side", "relies"]);
        provide(&ana, name, &["--op", "add"]);
        provide(&ana, name, &["--state", "building"]);
        rely(&bo, name);
    }
    rely(&bo, "shop/tax.py:exempt");
    rely(&bo, "py:shop.zones.Zone.code");
    assert_eq!(inbox(&bo), NOTHING);
}

#[test]
fn what_i_have_already_removed_can_still_be_named() {
    let (_sandbox, ana, bo) = shop();
    rely(&bo, TAX);
    ana.git(&["rm", "-q", "shop/tax.py"]);
    ana.commit("No taxes");
    provide(&ana, TAX, &["--op", "remove"]);
    assert_one(&inbox(&bo), "ana removes `py:shop.tax.tax`");
}

#[test]
fn a_path_is_read_from_the_current_folder_and_a_short_name_is_completed() {
    let (sandbox, _, _) = shop();
    let inside = sandbox.folder("ana/shop");
    assert_eq!(rely(&inside, "cart.py:total")["items"][0]["name"], "shop/cart.py:Cart.total");
    assert_eq!(rely(&inside, "file:../deploy.toml")["items"][0]["name"], "file:deploy.toml");
    inside.json(0, &["contract", "remove", "cart.py:total", "file:deploy.toml"]);
    assert_eq!(rows(&inside.json(0, &["contract", "show"])["items"], &["name"]), NOTHING);
}
