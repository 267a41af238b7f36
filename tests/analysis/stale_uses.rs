//! Broken uses are found by asking about the files in question, whatever the scope and the other lane's size.

use elbow::engine::{Engine, Identity, Scope, no_progress};

use crate::support::{Sandbox, Worktree};
use crate::{CALL, CART, check, shop};

/// Makes a lane too large to be read whole.
fn pad(lane: &Worktree, extension: &str, text: &str) {
    (0..12).for_each(|number| lane.write(&format!("more{number}.{extension}"), text));
}

#[test]
fn a_check_of_one_file_sees_a_use_that_was_added_a_moment_ago() {
    let (_sandbox, me, ana) = shop();
    me.edit("cart.py", "total(x)", "whole(x)");
    assert_eq!(check(&me, 0, &["cart.py"]), [""; 0]);
    ana.write("app.py", CALL);
    me.edit("cart.py", "tax(x)", "tax(x, rate)");
    assert_eq!(check(&me, 1, &["cart.py"]), ["cart.py:1 stale-use"]);
}

#[test]
fn a_check_of_one_file_follows_my_other_files_as_they_are_now() {
    let sandbox =
        Sandbox::new(&[("cart.py", CART), ("other.py", CART), ("api.py", "from other import tax\n")]);
    let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    me.write("app.py", CALL.replace("cart", "api"));
    ana.edit("cart.py", "tax(x)", "tax(x, rate)");
    assert_eq!(check(&me, 0, &["app.py"]), [""; 0]);
    me.write("api.py", "from cart import tax\n");
    assert_eq!(check(&me, 1, &["app.py"]), ["app.py:5 stale-use"]);
}

#[test]
fn both_sides_of_a_break_are_found_in_large_lanes() {
    type Files<'a> = &'a [(&'a str, &'a str)];
    let class = "class Cart:\n    def __init__(self):\n        pass\n";
    let rust: Files = &[
        ("Cargo.toml", "[package]\nname = \"shop\"\n"),
        ("src/lib.rs", "mod cart;\nmod more;\nmod pay;\n"),
        ("src/cart.rs", "pub struct Cart;\n"),
        ("src/more.rs", "use crate::cart::Cart;\nimpl Cart {\n    pub fn total(&self) {}\n}\n"),
        ("src/pay.rs", "use crate::cart::Cart;\n"),
    ];
    // The base, the edit that breaks, and the file with the new use.
    let cases: [(Files, [&str; 3], [&str; 2]); 4] = [
        (&[("cart.py", CART)], ["cart.py", "tax(x)", "tax(\n    x,\n    rate,\n)"], ["app.py", CALL]),
        (
            &[("cart.py", class)],
            ["cart.py", "(self)", "(self, owner)"],
            ["app.py", "import cart\nc = cart.Cart()\n"],
        ),
        (
            &[("tax.ts", "export default function levy(x: number) {}\n")],
            ["tax.ts", "x: number", "x: number, rate: number"],
            ["app.ts", "import pay from './tax';\npay(1);\n"],
        ),
        (
            rust,
            ["src/more.rs", "&self", "&self, rate: u8"],
            ["src/pay.rs", "use crate::cart::Cart;\nfn pay(c: Cart) {\n    c.total();\n}\n"],
        ),
    ];
    for (base, [defined, old, new], [used, text]) in cases {
        let sandbox = Sandbox::new(base);
        let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
        me.edit(defined, old, new);
        ana.write(used, text);
        let extension = used.rsplit('.').next().unwrap();
        pad(&me, &format!("a.{extension}"), "\n");
        pad(&ana, &format!("b.{extension}"), "\n");
        for (lane, path) in [(&me, defined), (&ana, used)] {
            for scope in [&[][..], &[path]] {
                let found = check(lane, 1, scope);
                assert!(
                    matches!(&found[..], [only] if only.starts_with(path) && only.ends_with("stale-use")),
                    "{found:?}"
                );
            }
        }
    }
}

#[test]
fn a_definition_that_a_large_lane_moved_is_said_to_have_moved() {
    let (_sandbox, me, ana) = shop();
    me.write("app.py", CALL);
    ana.edit("cart.py", "def tax(x):\n    return x * 2\n\n\n", "");
    ana.write("rates.py", "def tax(x):\n    return x * 2\n");
    pad(&ana, "py", "A = 1\n");
    let message = me.json(1, &["check"])["findings"][0]["message"].to_string();
    assert!(message.contains("moved cart.py:tax to rates.py:tax"), "{message}");
}

#[test]
fn renaming_a_module_breaks_their_import_in_a_check_of_that_file() {
    let (_sandbox, me, ana) = shop();
    ana.write("app.py", CALL);
    me.git(&["mv", "cart.py", "basket.py"]);
    let whole = check(&me, 1, &[]);
    assert!(!whole.is_empty() && whole.iter().all(|it| it.starts_with("basket.py")), "{whole:?}");
    assert_eq!(check(&me, 1, &["basket.py"]), whole);
}

#[test]
fn a_small_lane_breaks_and_is_broken_by_a_far_larger_one() {
    let (_sandbox, me, ana) = shop();
    pad(&me, "py", "A = 1\n");
    me.write("app.py", CALL);
    me.edit("cart.py", "total(x)", "total(x, start)");
    ana.edit("cart.py", "tax(x)", "tax(x, rate)");
    ana.write("bill.py", "import cart\n\ncart.total([])\n");
    assert_eq!(check(&me, 1, &[]), ["app.py:5 stale-use", "cart.py:5 stale-use"]);
}

#[test]
fn a_use_leads_into_the_one_file_of_a_large_package_that_defines_it() {
    let fillers: Vec<_> =
        (0..5).map(|it| (format!("cart/f{it}.go"), format!("package cart\n\nfunc F{it}() {{}}\n"))).collect();
    let mut files =
        vec![("go.mod", "module shop\n"), ("cart/tax.go", "package cart\n\nfunc Tax(x int) {}\n")];
    files.extend(fillers.iter().map(|(path, text)| (path.as_str(), text.as_str())));
    let sandbox = Sandbox::new(&files);
    let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    me.write("main.go", "package main\n\nimport \"shop/cart\"\n\nfunc main() {\n\tcart.Tax(1)\n}\n");
    ana.edit("cart/tax.go", "x int", "x, rate int");
    assert_eq!(check(&me, 1, &["main.go"]), ["main.go:6 stale-use"]);
    assert_eq!(check(&ana, 1, &[]), ["cart/tax.go:3 stale-use"]);
}

#[test]
fn an_editor_watches_every_source_folder_once_i_break_a_definition() {
    let sandbox = Sandbox::new(&[("cart.py", CART), ("far/away/old.py", ""), ("docs/index.md", "")]);
    let (me, _ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    let watched = || {
        let engine = Engine::open(&me.root, Identity::default()).unwrap();
        let report = engine.analysis(&no_progress).check(&Scope::lane().with_open(Vec::new()));
        let folders = report.cross_file.folders_to_watch.iter().map(ToString::to_string);
        folders.filter(|folder| me.root.join(folder).exists()).collect::<Vec<_>>()
    };
    me.edit("cart.py", "x * 2", "x * 3");
    assert_eq!(watched(), [""; 0]);
    me.edit("cart.py", "tax(x)", "tax(x, rate)");
    assert_eq!(watched(), ["far", "far/away"]);
}
