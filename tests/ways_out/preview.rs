//! The next step of a conflict, and `elbow diff --merged`.

use super::*;

#[test]
fn the_preview_has_base_mine_theirs_and_the_result_and_the_finding_says_that_both_can_be_kept() {
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", CART)]);
    ana.edit("cart.py", "sum(items)", "round(sum(items))");
    me.edit("cart.py", "total(items)", "total(items, tax)");
    let finding = &me.json(1, &["check"])["findings"][0];
    assert!(finding["message"].as_str().unwrap().starts_with("ana"), "{finding}");
    assert!(finding["next"].as_str().unwrap().contains("both changes can be kept"), "{finding}");
    assert_eq!(finding["command"], "elbow diff ana cart.py --merged");
    let expected = "cart.py: 1 conflict, and both changes can be kept.\n\ncart.py:1\n\
        <<<<<<< mine (me)\ndef total(items, tax):\n    return sum(items)\n\
        ||||||| base\ndef total(items):\n    return sum(items)\n\
        =======\ndef total(items):\n    return round(sum(items))\n>>>>>>> theirs (ana)\n\
        result, with both changes kept:\ndef total(items, tax):\n    return round(sum(items))\n";
    assert_eq!(me.elbow(&["diff", "ana", "cart.py:total", "--merged"]).stdout, expected);

    ana.edit("cart.py", "return 0", "return 1");
    me.edit("cart.py", "return 0", "return 2");
    let file = &me.json(0, &["diff", "ana", "cart.py:ship", "--merged"])["files"][0];
    assert_eq!(file["conflicts"][0]["theirs"], "    return 1\n");
    assert!(
        file["result"].is_null()
            && file["conflicts"][0]["result"].is_null()
            && file["conflicts"][1].is_null()
    );
    assert!(!me.json(1, &["check"])["findings"][1]["next"].as_str().unwrap().contains("can be kept"));
}

#[test]
fn a_deleted_file_has_no_result_and_uncommitted_work_is_not_explained_by_an_older_commit() {
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", CART)]);
    ana.write("notes.txt", "a\n");
    ana.commit("Take notes");
    std::fs::remove_file(ana.root.join("cart.py")).unwrap();
    me.edit("cart.py", "return 0", "return 2");
    assert!(me.elbow(&["diff", "ana", "--merged"]).stdout.contains("no result, since ana deleted the file"));
    assert!(!me.elbow(&["check"]).stdout.contains("Take notes"));
}

#[test]
fn each_answer_fits_what_was_asked_from_before_the_merge_to_its_resolution() {
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", CART)]);
    ana.write("cart.py", format!("{CART}\n\ndef tax():\n    return 1\n"));
    me.write("cart.py", format!("{CART}\n\ndef discount():\n    return 2\n"));
    let says = |arguments: &[&str], expected: &str| {
        let run = me.elbow(arguments);
        assert!(run.stdout.contains(expected) || run.stderr.contains(expected), "{run:?}");
    };
    says(&["check"], "wrote where you added discount");
    says(&["diff", "ana", "cart.py:total", "--merged"], "0 conflicts in that symbol and 1 elsewhere");
    assert!(!merge(&me, &ana));
    says(&["diff", "ana", "--merged"], "git has already stopped at a conflict in cart.py");
    says(&["resolve", "--apply"], "Wrote 1");
    says(&["check"], "check it and stage it");
    says(&["resolve"], "check it and stage it");
}
