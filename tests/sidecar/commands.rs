//! What each command prints.

use serde_json::json;

use super::*;

#[test]
fn declare_lock_status_release_work_with_no_set_up() {
    let (_sandbox, me, ana) = shop_with(&[("src/file.ts", "export function post() {}\n")]);
    let declare = ["declare", "--description", "Brief description", "--files", "src/file.ts"];
    assert_eq!(me.json(0, &declare)["hasConflicts"], false);
    let second = ana.json(0, &declare);
    assert_eq!((&second["hasConflicts"], &second["conflicts"][0]["who"]), (&json!(true), &json!("me")));
    me.json(0, &["lock", "--symbol", "src/file.ts:post"]);
    assert_eq!(ana.json(1, &["lock", "--symbol", "src/file.ts:post"])["error"]["code"], "LOCK_CONFLICT");
    let status = ana.json(0, &["status"]);
    assert!(
        ["lanes", "locks", "intents", "contracts", "collisions"].iter().all(|field| status[field].is_array()),
        "{status}"
    );
    me.json(0, &["release", "--symbol", "src/file.ts:post"]);
    me.json(0, &["abandon", "--summary", "Ana has it"]);
    let log = me.json(0, &["log"]);
    let events: Vec<_> =
        log["entries"].as_array().unwrap().iter().map(|entry| text(&entry["event"])).collect();
    assert_eq!(events, ["declared", "declared", "locked", "released", "abandoned"]);
}

#[test]
fn declare_reports_a_branch_that_already_works_there() {
    let (sandbox, me, ana) = shop_with(&[("src/cart.py", CART)]);
    ana.edit("src/cart.py", "return 0", "return 5");
    ana.commit("Charge");
    sandbox.main.git(&["worktree", "remove", ana.root.to_str().unwrap()]);
    assert_eq!(
        me.json(0, &["declare", "-d", "Totals", "--symbol", "src/cart.py:total"])["hasConflicts"],
        false
    );
    let conflict = &me.json(0, &["declare", "-d", "Everything", "--files", "src"])["conflicts"][0];
    assert_eq!([&conflict["lane"], &conflict["symbol"]], ["ana", "src/cart.py:Cart.ship"]);
}

#[test]
fn status_says_who_collides_where_and_who_can_land() {
    let (sandbox, me, ana) = shop();
    let bo = sandbox.worktree("bo");
    me.edit("cart.py", "return 0", "return 6");
    ana.edit("cart.py", "return 0", "return 5");
    bo.edit("cart.py", "return 2", "return 3");
    bo.commit("Three at the till");
    let shown = me.elbow(&["status"]).stdout;
    let row = |start: &str| {
        shown
            .lines()
            .map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
            .find(|row| row.starts_with(start))
            .unwrap()
    };
    assert!(row("* me me 1 file").ends_with("collides with ana"), "{shown}");
    assert!(row("bo bo 1 file").ends_with("can land Three at the till"), "{shown}");
    assert_eq!(row("me ×"), "me × ana will-conflict cart.py:Cart.ship");
    assert_eq!(bo.json(0, &["status"])["collisions"].as_array().unwrap().len(), 1);
}

#[test]
fn diff_narrows_to_a_symbol() {
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "first = 1", "first = 7");
    ana.edit("cart.py", "return 2", "return 8");
    let (whole, narrow) =
        (me.elbow(&["diff", "ana"]).stdout, me.elbow(&["diff", "ana", "cart.py:Till"]).stdout);
    assert!(
        whole.starts_with("--- a/cart.py\n+++ b/cart.py\n@@") && whole.contains("+        first = 7"),
        "{whole}"
    );
    assert!(narrow.contains("+        return 8") && !narrow.contains("first = 7"), "{narrow}");
}

#[test]
fn check_shows_the_source_of_a_warning() {
    let (_sandbox, me, ana) = shop();
    me.edit("cart.py", "return 0", "return 6");
    ana.edit("cart.py", "return 0", "return 5");
    let shown = me.elbow(&["check", "."]).stdout;
    assert!(shown.starts_with("warning[will-conflict]: ana, who "), "{shown}");
    assert!(
        shown.ends_with(
            "  --> cart.py:14:9\n   |\n14 |         return 6\n   |         ^^^^^^^^\n   |\n   = help: They were here first: see the merge, then adapt your change or talk to them. Run: elbow diff ana cart.py --merged\n\n1 warning in 1 file, against main and 2 other lanes.\n"
        ),
        "{shown}"
    );
}

#[test]
fn log_follows() {
    use std::io::BufRead;
    let (_sandbox, me, ana) = shop();
    let mut follower = me
        .elbow_command(&["log", "--follow", "--json"])
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = std::io::BufReader::new(follower.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with("{\"entries\":[]"));
    ana.json(0, &["lock", "cart.py:ship"]);
    assert!(lines.next().unwrap().contains("cart.py:Cart.ship"));
    follower.kill().unwrap();
    follower.wait().unwrap();
}

#[test]
fn the_demo_finds_real_collisions_outside_any_repository() {
    let sandbox = Sandbox::new(&[]);
    let demo = sandbox.folder("home").json(0, &["demo", "shop"]);
    assert_eq!(
        support::client::codes(demo["findings"].as_array().unwrap()),
        ["will-conflict", "locked", "stale-use"]
    );
    assert_eq!(demo["trial"]["failures"][0]["lanes"], serde_json::json!(["feat/coupons", "test/receipt"]));
    assert_eq!(demo["plan"]["order"].as_array().unwrap().len(), 4);
    assert_has(&sandbox.folder("home").json(2, &["demo", "shop"])["error"]["message"], "is not empty");
}

#[test]
fn doctor_passes_a_healthy_repository_and_names_what_is_broken() {
    let (_sandbox, me, _) = shop();
    assert!(
        me.json(0, &["doctor"])["checks"].as_array().unwrap().iter().all(|check| check["level"] != "error")
    );
    me.write(".elbow.toml", "trunk = 1");
    assert!(
        me.json(2, &["doctor"])["checks"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["name"] == "settings" && it["level"] == "error")
    );
}

#[test]
fn bash_completes_a_commands_options() {
    let (_sandbox, me, _) = shop();
    me.write("elbow.bash", me.elbow(&["completions", "bash"]).stdout);
    let script = "source elbow.bash; COMP_WORDS=(elbow lock --w); COMP_CWORD=2; _elbow elbow --w lock; echo $COMPREPLY";
    assert_eq!(me.command("bash").args(["-c", script]).output().unwrap().stdout, b"--wait\n");
}
