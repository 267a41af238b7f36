//! A teammate's lane gives the findings that a worktree here would.

use std::process::Stdio;

use crate::support::client::Client;
use crate::tap::Tap;
use crate::team::{CART, Team, eventually, join};
use crate::{FILE, check, found, lanes, pair, publish};

#[test]
fn both_hear_of_a_conflict_and_agree_who_was_first() {
    let (_team, ana, bo) = pair();
    ana.edit(FILE, "return 1", "return 10");
    assert_eq!(found(&ana, &[]), [""; 0]);
    assert_eq!(found(&bo, &[FILE]), ["in-progress cart.py:total ana/rounding"]);

    ana.json(0, &["declare", "--description", "Round totals"]);
    bo.edit(FILE, "return 1", "return 11");
    let said = check(&bo, &[])[0]["message"].to_string();
    assert!(
        said.contains("ana, who was here first, changed total too, which will conflict: \\\"Round totals"),
        "{said}"
    );
    assert!(check(&ana, &[])[0]["message"].to_string().contains("bo, who came after you"));
    let preview = bo.elbow(&["diff", "ana", "--merged"]).stdout;
    assert!(
        preview.contains("no result, since their lines are not shared")
            && preview.contains("‹1 line, not shared"),
        "{preview}"
    );
    assert_eq!(found(&ana, &[]), ["will-conflict cart.py:total bo/coupons"]);
    assert_eq!(ana.json(0, &["status"])["collisions"].as_array().unwrap().len(), 1);
}

#[test]
fn a_clock_that_is_hours_off_changes_neither_who_was_first_nor_any_age() {
    for hours_ahead in [3, -3] {
        let team = Team::new();
        let (ana, bo, tap) = (team.clone_as("ana"), team.member("bo"), Tap::before(&team, hours_ahead));
        assert_eq!(join(&ana, &team.token("ana", "shop"), &[&tap.url]).code, 0);
        // The clock alone would put the second first.
        let [first, second] = if hours_ahead > 0 { [&ana, &bo] } else { [&bo, &ana] };
        for (clone, line) in [(first, "return 10"), (second, "return 11")] {
            clone.edit(FILE, "return 1", line);
            publish(clone);
        }
        bo.json(0, &["lock", "cart.py:tax", "--ttl", "40m"]);
        let sent = ana.json(0, &["shared"]);
        for (clone, order) in [(first, "who came after you"), (second, "who was here first")] {
            let said = serde_json::to_string(&check(clone, &[])).unwrap();
            assert!(said.contains(order) && !said.contains(" h ago"), "{said}");
        }
        assert!(check(&ana, &[])[1]["message"].to_string().contains("min left"));
        bo.json(0, &["say", "hello"]);
        for command in ["status", "inbox", "history"] {
            let said = ana.elbow(&[command]).stdout;
            assert!(said.contains("bo") && !said.contains(" h ago") && !said.contains(" h left"), "{said}");
        }
        assert_eq!(ana.json(0, &["shared"]), sent);
    }
}

#[test]
fn a_copied_folder_is_another_clone_and_a_moved_one_is_the_same() {
    let (team, ana, bo) = pair();
    ana.write("notes.txt", "1\n");
    ana.json(0, &["lock", "cart.py:total"]);
    publish(&ana);
    let [copy, moved] = ["copy", "moved"].map(|name| team.sandbox.folder(name));
    assert!(ana.command("cp").args(["-R", "."]).arg(&copy.root).status().unwrap().success());
    copy.git(&["switch", "-qc", "other"]);
    copy.json(1, &["lock", "cart.py:total"]);
    publish(&copy);
    assert_eq!(lanes(&bo), ["ana/other", "ana/rounding"]);

    std::fs::rename(&ana.root, &moved.root).unwrap();
    publish(&moved);
    publish(&copy);
    assert_eq!(lanes(&bo), ["ana/other", "ana/rounding"]);
    copy.json(0, &["leave"]);
    assert_eq!(lanes(&bo), ["ana/rounding"]);
    assert_eq!(moved.json(0, &["status"])["locks"][0]["who"], "ana");
}

#[test]
fn the_same_change_on_both_sides_is_no_conflict() {
    let (_team, ana, bo) = pair();
    for clone in [&ana, &bo] {
        clone.edit(FILE, "return 1", "return 10");
        clone.write("new.py", "A = 1\n");
        clone.write("logo.png", b"\0same");
        publish(clone);
    }
    assert_eq!(found(&ana, &[]), [""; 0]);
    bo.write("new.py", "A = 2\n");
    bo.write("logo.png", b"\0other");
    assert_eq!(
        found(&bo, &[]),
        ["will-conflict logo.png ana/rounding", "will-conflict new.py:A ana/rounding"]
    );
}

#[test]
fn renames_and_deletions_are_followed() {
    let (_team, ana, bo) = pair();
    ana.git(&["mv", FILE, "basket.py"]);
    ana.edit("basket.py", "return 2", "return 20");
    publish(&ana);
    bo.edit(FILE, "return 2", "return 21");
    assert_eq!(found(&bo, &[]), ["will-conflict cart.py:tax ana/rounding"]);
    assert_eq!(found(&ana, &[]), ["will-conflict basket.py:tax bo/coupons"]);

    ana.git(&["rm", "-qf", "basket.py"]);
    publish(&ana);
    assert!(check(&bo, &[])[0]["message"].to_string().contains("deleted the file in which"));
}

#[test]
fn a_changed_signature_breaks_a_teammates_new_use() {
    let (_team, ana, bo) = pair();
    ana.edit(FILE, "def tax():", "def tax(region):");
    publish(&ana);
    bo.write("pay.py", "from cart import tax\n\n\ndef pay():\n    return tax()\n");
    assert_eq!(found(&bo, &["pay.py"]), ["stale-use pay.py:pay ana/rounding"]);
    assert_eq!(found(&bo, &[]), ["stale-use pay.py:pay ana/rounding"]);
    assert_eq!(found(&ana, &[]), ["stale-use cart.py:tax bo/coupons"]);
}

#[test]
fn diff_and_declare_show_ranges_and_signatures() {
    let (_team, ana, bo) = pair();
    ana.edit(FILE, "return 1", "return 10");
    ana.write(FILE, ana.read(FILE) + "\n\ndef fee(rate=7):\n    return rate\n");
    publish(&ana);
    let all = bo.elbow(&["diff", "ana"]).stdout;
    assert!(all.contains("-    return 1\n+    ‹1 line, not shared"), "{all}");
    let fee = bo.elbow(&["diff", "ana", "cart.py:fee"]).stdout;
    assert!(fee.contains("‹4 lines") && fee.contains("def fee(rate=…)") && !fee.contains("total"), "{fee}");
    let declared = bo.json(0, &["declare", "--description", "Coupons", "--symbol", "cart.py:total"]);
    assert_eq!(declared["conflicts"][0]["lane"], "ana/rounding");
}

#[test]
fn work_from_before_a_teammates_lock_is_no_error_until_it_is_edited_again() {
    let (_team, ana, bo) = pair();
    let severity =
        || check(&bo, &[]).into_iter().find(|it| it["code"] == "locked").unwrap()["severity"].clone();
    bo.edit(FILE, "return 1", "return 11");
    publish(&bo);
    assert_eq!(ana.json(0, &["lock", "cart.py:total"])["alreadyChanged"][0]["lane"], "bo/coupons");
    bo.edit(FILE, "return 2", "return 22");
    assert_eq!(severity(), "information");
    bo.edit(FILE, "return 11", "return 12");
    assert_eq!(severity(), "error");
}

#[test]
fn editors_publish_what_is_saved_and_show_what_arrives() {
    let (_team, ana, bo) = pair();
    let (mut hers, mut his) = (Client::start(&ana), Client::start(&bo));
    hers.open(FILE);
    his.open(FILE);
    ana.edit(FILE, "return 1", "return 10");
    his.expect(FILE, &["in-progress"]);
    assert!(his.hover(FILE, 1).unwrap().contains("not shared"));
    his.set_text(FILE, &CART.replace("return 1", "return 11"));
    his.expect(FILE, &["will-conflict"]);
    ana.write(FILE, CART);
    his.expect(FILE, &[]);
}

#[test]
fn an_agents_server_publishes_its_lane() {
    let (_team, ana, bo) = pair();
    ana.edit(FILE, "return 1", "return 10");
    let mut server = ana.elbow_command(&["mcp"]).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| lanes(&bo) == ["ana/rounding"]);
    server.wait().unwrap();
}

#[test]
fn my_own_worktrees_are_no_teammates_and_go_when_they_are_removed() {
    let (team, ana, bo) = pair();
    let second = team.sandbox.folder("second");
    ana.git(&["worktree", "add", "-qb", "second", second.root.to_str().unwrap()]);
    for worktree in [&ana, &second] {
        worktree.write("notes.txt", worktree.root.to_str().unwrap());
        publish(worktree);
    }
    assert_eq!(lanes(&ana), ["second"]);
    assert_eq!(lanes(&bo), ["ana/rounding", "ana/second"]);
    assert_eq!(bo.json(0, &["status"])["collisions"][0]["code"], "will-conflict");

    ana.git(&["worktree", "remove", "--force", second.root.to_str().unwrap()]);
    publish(&ana);
    assert_eq!(lanes(&bo), ["ana/rounding"]);
    ana.json(0, &["leave"]);
    assert_eq!(lanes(&bo), [""; 0]);
}

#[test]
fn offline_the_last_known_lanes_still_count() {
    let (mut team, ana, bo) = pair();
    ana.edit(FILE, "return 1", "return 10");
    publish(&ana);
    publish(&bo);
    team.server.kill();
    bo.edit(FILE, "return 1", "return 11");
    let findings = bo.json(2, &["check"])["findings"].clone();
    assert_eq!(crate::support::client::codes(findings.as_array().unwrap()), ["unchecked", "will-conflict"]);
}

#[test]
fn a_clone_of_a_single_branch_is_compared_with_the_others() {
    let (team, ana, _) = pair();
    let origin = &team.sandbox.main;
    origin.git(&["branch", "feat", &origin.git(&["commit-tree", "-p", "main", "-m", "Feat", "main^{tree}"])]);
    origin.git(&["clone", "-q", "--single-branch", "-b", "feat", "--no-local", ".", "../cy"]);
    let cy = team.sandbox.folder("cy");
    assert_eq!(crate::team::join(&cy, &team.token("cy", "shop"), &[&team.server.url]).code, 0);
    ana.edit(FILE, "return 1", "return 11");
    cy.edit(FILE, "return 1", "return 12");
    publish(&ana);
    // It has no trunk, so the check is incomplete as well.
    let findings = cy.json(2, &["check"])["findings"].clone();
    assert!(findings[1]["code"] == "will-conflict" && findings[1]["lane"] == "ana/rounding", "{findings}");
    assert_eq!(found(&ana, &[]), ["will-conflict cart.py:total cy/feat"]);
}
