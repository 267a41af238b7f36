//! Names and locks, through the command line.

use std::process::Stdio;

use super::support::client::Client;
use super::*;

fn refusal(worktree: &Worktree, exit: i32, args: &[&str]) -> Value {
    worktree.json(exit, args)["error"].clone()
}

fn locks(worktree: &Worktree) -> Vec<String> {
    let status = worktree.json(0, &["status"]);
    status["locks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", text(&it["symbol"]), text(&it["who"])))
        .collect()
}

#[test]
fn nested_locks_conflict_in_either_order_and_siblings_do_not() {
    let (_sandbox, me, ana) = shop();
    for (outer, inner) in [("cart.py:Cart", "cart.py:Cart.ship"), ("cart.py", "cart.py:Cart.ship")] {
        for (first, second) in [(outer, inner), (inner, outer)] {
            ana.json(0, &["lock", "--symbol", first, "--reason", "Hands off"]);
            let error = refusal(&me, 1, &["lock", "--symbol", second]);
            assert_eq!(error["code"], "LOCK_CONFLICT");
            assert_has(&error["message"], "Hands off");
            ana.json(0, &["release", "--symbol", first]);
        }
    }
    ana.json(0, &["lock", "cart.py:Cart.ship"]);
    me.json(0, &["lock", "cart.py:Cart.total"]);
}

#[test]
fn a_unique_short_name_resolves_and_an_ambiguous_one_lists_the_candidates() {
    let rust = "struct P;\nimpl Display for P { fn fmt() {} }\nimpl Debug for P { fn fmt() {} }\n";
    let (_sandbox, me, ana) = shop_with(&[("cart.py", CART), ("p.rs", rust)]);
    let error = refusal(&me, 2, &["lock", "cart.py:run"]).to_string();
    assert!(error.contains("Cart.run") && error.contains("Till.run"), "{error}");
    me.json(0, &["lock", "cart.py:ship", "cart.py:Cart.run", "p.rs:Display::fmt"]);
    ana.json(0, &["lock", "cart.py:Till.run", "p.rs:Debug::fmt"]);
    me.json(0, &["release", "cart.py:run"]);
    assert_eq!(
        locks(&me),
        ["cart.py:Cart.ship me", "cart.py:Till.run ana", "p.rs:P::Debug::fmt ana", "p.rs:P::Display::fmt me"]
    );
}

#[test]
fn a_property_and_its_setter_are_one_symbol_with_two_ranges() {
    let code = "class A:\n    @property\n    def x(self):\n        return 1\n\n    @x.setter\n    def x(self, v):\n        pass\n";
    let (_sandbox, me, ana) = shop_with(&[("a.py", code)]);
    let symbols = &me.json(0, &["symbols", "a.py"])["symbols"];
    assert_eq!(
        (&symbols[1]["symbol"], &symbols[1]["ranges"]),
        (&"a.py:A.x".into(), &serde_json::json!([[2, 4], [6, 8]]))
    );
    ana.json(0, &["lock", "a.py:x"]);
    me.edit("a.py", "pass", "self.v = v");
    assert_eq!(brief(&check(&me, 1, &[])), ["error locked a.py:A.x ana"]);
}

#[test]
fn a_misspelling_gets_a_suggestion_and_new_reserves_a_name() {
    let (_sandbox, me, ana) = shop();
    assert_eq!(refusal(&me, 2, &["lock", "cart.py:totl"])["hint"], "did you mean `Cart.total`?");
    assert_eq!(refusal(&me, 2, &["lock", "crat.py:total"])["hint"], "did you mean `cart.py`?");
    assert_eq!(refusal(&me, 2, &["check", "crat.py"])["hint"], "did you mean `cart.py`?");
    me.json(0, &["lock", "--new", "cart.py:Cart.discount", "later.py"]);
    assert_eq!(refusal(&ana, 1, &["lock", "cart.py:Cart"])["code"], "LOCK_CONFLICT");
    me.json(0, &["release", "cart.py:discount", "later.py"]);
    assert_eq!(locks(&me), [""; 0]);
}

#[test]
#[cfg(unix)]
fn every_spelling_of_a_path_is_one_lock() {
    let (sandbox, me, ana) = shop_with(&[("src/a.py", CART)]);
    std::os::unix::fs::symlink(me.root.join("src"), sandbox.root.join("link")).unwrap();
    let absolute = |path: std::path::PathBuf| format!("{}:ship", path.display());
    let elsewhere =
        [me.root.join("src/a.py"), sandbox.root.join("link/a.py"), ana.root.join("src/a.py")].map(absolute);
    for spelling in elsewhere.iter().map(String::as_str).chain([
        "./src/a.py:ship",
        "src/../src/a.py:ship",
        "src/a.py::Cart::ship",
        "py:a.Cart.ship",
    ]) {
        me.json(0, &["lock", spelling]);
    }
    sandbox.folder("me/src").json(0, &["lock", "a.py:ship", "src/a.py:ship"]);
    assert_eq!(locks(&me), ["src/a.py:Cart.ship me"]);
}

#[test]
fn a_lock_follows_its_holders_rename() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:ship"]);
    ana.edit("cart.py", "def ship", "def deliver");
    for name in ["cart.py:Cart.ship", "cart.py:Cart.deliver"] {
        assert_eq!(refusal(&me, 1, &["lock", "--new", name])["code"], "LOCK_CONFLICT");
    }
    ana.json(0, &["release", "cart.py:deliver"]);
    assert_eq!(locks(&me), [""; 0]);
}

#[test]
fn a_lock_follows_its_holders_move_of_the_file() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:ship"]);
    ana.git(&["mv", "cart.py", "basket.py"]);
    assert_eq!(refusal(&ana, 1, &["--as", "bo", "lock", "basket.py:ship"])["code"], "LOCK_CONFLICT");
    assert_eq!(refusal(&me, 1, &["lock", "cart.py:ship"])["code"], "LOCK_CONFLICT");
}

#[test]
fn a_lock_follows_a_rename_that_is_committed_moved_or_beside_a_new_symbol() {
    let helper = "def helper(self):\n        pass\n\n    def deliver";
    for (new, file) in [("def deliver", "cart.py"), (helper, "cart.py"), ("def deliver", "basket.py")] {
        let (sandbox, me, _) = shop();
        let holder = &sandbox.main;
        holder.json(0, &["lock", "cart.py:ship"]);
        holder.edit("cart.py", "def ship", new);
        std::fs::rename(holder.root.join("cart.py"), holder.root.join(file)).unwrap();
        holder.commit("Rename it");
        let lock = |exit, name| me.json(exit, &["lock", "--new", &format!("{file}:Cart.{name}")]);
        assert_eq!(lock(1, "deliver")["error"]["code"], "LOCK_CONFLICT");
        lock(0, "helper");
    }
}

#[test]
fn moving_a_file_does_not_take_it_out_from_under_anothers_lock() {
    let (sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:ship"]);
    sandbox.main.git(&["mv", "cart.py", "basket.py"]);
    sandbox.main.commit("Move it");
    me.git(&["merge", "-q", "main"]);
    me.edit("basket.py", "return 0", "return 5");
    assert_eq!(brief(&check(&me, 1, &["basket.py"])), ["error locked basket.py:Cart.ship ana"]);
    assert_eq!(refusal(&me, 1, &["lock", "basket.py:ship"])["code"], "LOCK_CONFLICT");
}

#[test]
fn a_rebase_does_not_turn_an_earlier_commit_into_a_trespass() {
    let (sandbox, me, ana) = shop();
    me.edit("cart.py", "first = 1", "first = 10");
    me.git(&["commit", "-qam", "Earlier", "--date", "5 minutes ago"]);
    sandbox.main.edit("cart.py", "third = 3", "third = 30");
    sandbox.main.commit("On the trunk");
    ana.json(0, &["lock", "cart.py:total"]);
    me.git(&["rebase", "-q", "main"]);
    me.edit("cart.py", "return 2", "return 5");
    assert_eq!(brief(&check(&me, 0, &[])), ["information locked cart.py:Cart.total ana"]);
    me.edit("cart.py", "second = 2", "second = 20");
    check(&me, 1, &[]);
    me.git(&["commit", "-qa", "--amend", "--no-edit"]);
    assert_eq!(brief(&check(&me, 1, &[])), ["error locked cart.py:Cart.total ana"]);
}

#[test]
fn taking_in_the_holders_commits_is_no_trespass() {
    for take in [&["merge", "-q", "ana"][..], &["cherry-pick", "-x", "ana"]] {
        let (_sandbox, me, ana) = shop();
        ana.json(0, &["lock", "cart.py:total"]);
        ana.edit("cart.py", "first = 1", "first = 10");
        ana.commit("Ten");
        me.git(take);
        assert_eq!(brief(&check(&me, 0, &[])), ["information locked cart.py:Cart.total ana"]);
        ana.edit("cart.py", "+ third", "+ third + 1");
        assert_eq!(brief(&check(&me, 0, &[])), ["information locked cart.py:Cart.total ana"]);
        me.edit("cart.py", "first = 10", "first = 100");
        assert_eq!(brief(&check(&me, 1, &[]))[..1], ["error locked cart.py:Cart.total ana"]);
    }
}

#[test]
fn three_symbols_with_one_taken_grant_none() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:ship"]);
    me.json(1, &["lock", "--symbol", "cart.py:total", "cart.py:ship", "cart.py:Till"]);
    assert_eq!(locks(&me), ["cart.py:Cart.ship ana"]);
}

#[test]
fn of_many_racers_at_the_very_first_use_exactly_one_wins() {
    let (_sandbox, me, _) = shop();
    let start = |n| {
        me.elbow_command(&["--as", &format!("racer{n}"), "lock", "cart.py:ship"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    };
    let racers: Vec<_> = (0..16).map(start).collect();
    let mut exits: Vec<_> =
        racers.into_iter().map(|racer| racer.unwrap().wait().unwrap().code().unwrap()).collect();
    exits.sort();
    assert_eq!(exits, [vec![0], vec![1; 15]].concat());
}

#[test]
fn earlier_work_is_information_until_i_edit_there_again() {
    let (_sandbox, me, ana) = shop();
    me.edit("cart.py", "first = 1", "first = 10");
    assert_eq!(ana.json(0, &["lock", "cart.py:total"])["alreadyChanged"][0]["who"], "me");
    me.edit("cart.py", "return 0", "return 5");
    assert_eq!(brief(&check(&me, 0, &[])), ["information locked cart.py:Cart.total ana"]);
    me.edit("cart.py", "third = 3", "third = 30");
    assert_eq!(brief(&check(&me, 1, &[])), ["error locked cart.py:Cart.total ana"]);
    assert!(me.read("cart.py").contains("first = 10"));
}

#[test]
fn in_a_shared_worktree_saved_changes_are_the_holders_and_typing_only_warns() {
    let (_sandbox, me, _) = shop();
    me.json(0, &["--as", "bo", "lock", "cart.py:ship"]);
    me.edit("cart.py", "return 0", "return 5");
    assert_eq!(brief(&check(&me, 0, &[])), ["information locked cart.py:Cart.ship bo"]);
    let mut editor = Client::start(&me);
    assert_eq!(editor.open("cart.py")[0]["severity"], 3);
    assert_eq!(editor.replace("cart.py", [13, 16, 13, 16], "5")[0]["severity"], 2);
}

#[test]
fn only_force_frees_anothers_lock_and_it_tells_the_holder_and_the_log() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:ship"]);
    let mut editor = Client::start(&ana);
    assert_eq!(refusal(&me, 1, &["release", "cart.py:ship"])["code"], "NOT_HOLDER");
    me.json(0, &["release", "cart.py:ship", "--force"]);
    assert!(editor.told("Cart.ship").contains("force"));
    let entries = &me.json(0, &["log"])["entries"];
    assert_eq!([&entries[1]["event"], &entries[1]["who"], &entries[1]["holder"]], ["forced", "me", "ana"]);
}

#[test]
fn a_lease_ends_by_itself_and_its_holder_is_told() {
    let (_sandbox, me, ana) = shop();
    let mut editor = Client::start(&me);
    editor.open("cart.py");
    ana.json(0, &["lock", "cart.py:ship"]);
    editor.expect("cart.py", &["locked"]);
    ana.json(0, &["lock", "cart.py:ship", "--ttl", "1s"]);
    editor.expect("cart.py", &[]);
    assert_has(&ana.json(0, &["inbox"])["messages"][0]["text"], "cart.py:Cart.ship");
}

#[test]
fn a_saved_edit_renews_the_lock_and_starts_the_intent() {
    let (_sandbox, me, _) = shop();
    me.json(0, &["declare", "-d", "Ship it", "--files", "cart.py"]);
    let before = me.json(0, &["lock", "cart.py:ship", "--ttl", "1m"])["locks"][0].clone();
    me.edit("cart.py", "return 0", "return 5");
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(3);
    std::fs::File::options().write(true).open(me.root.join("cart.py")).unwrap().set_modified(later).unwrap();
    // Renewals that would gain next to nothing are skipped, so this goes on until one counts.
    let renewed = (0..2_000)
        .map(|_| (check(&me, 0, &[]), me.json(0, &["status"])).1)
        .find(|it| it["locks"][0]["expires"] != before["expires"]);
    assert_eq!(renewed.unwrap()["intents"][0]["state"], "active");
}

#[test]
fn a_lock_ends_with_its_worktree() {
    let (sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:ship"]);
    sandbox.main.git(&["worktree", "remove", ana.root.to_str().unwrap()]);
    me.json(0, &["lock", "cart.py:ship"]);
}

#[test]
fn a_waiter_gets_the_lock_with_the_summary_and_hears_that_the_change_is_not_in_its_lane() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:ship"]);
    ana.edit("cart.py", "return 0", "return 5");
    assert_eq!(refusal(&me, 1, &["lock", "cart.py:ship", "--wait", "50ms"])["code"], "LOCK_CONFLICT");

    let waiter = me
        .elbow_command(&["lock", "cart.py:ship", "--wait", "1m", "--json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    assert!((0..2_000).any(|_| ana.json(0, &["inspect", "cart.py:ship"])["queue"][0]["who"] == "me"));
    ana.json(0, &["release", "cart.py:ship", "--summary", "Shipping costs 5"]);
    let granted: Value = serde_json::from_slice(&waiter.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(
        (&granted["previous"][0]["summary"], &granted["previous"][0]["inMyLane"]),
        (&"Shipping costs 5".into(), &false.into())
    );
    assert_eq!(locks(&me), ["cart.py:Cart.ship me"]);
}
