//! What two lanes' edits mean for each other.

use super::*;

#[test]
fn a_conflict_spans_my_lines_and_says_who_why_and_what_to_do() {
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "second = 2", "second = 20");
    ana.commit("Raise the second");
    me.write("cart.py", format!("# header\n{}", CART.replace("second = 2", "second = 22")));

    let findings = check(&me, 1, &[]);
    assert_eq!(brief(&findings), ["warning will-conflict cart.py:Cart.total ana"]);
    assert_eq!(
        (&findings[0]["line"], &findings[0]["endLine"], &findings[0]["approximate"]),
        (&10.into(), &10.into(), &false.into())
    );
    assert_has(
        &findings[0]["message"],
        "ana, who was here first, changed Cart.total too, which will conflict: \"Raise the second\" (ana, committed, ",
    );
    assert_has(&findings[0]["command"], "elbow diff ana cart.py --merged");
    assert_has(&check(&ana, 1, &[])[1]["message"], "me, who came after you");
}

#[test]
fn who_came_first_does_not_change_when_they_save_again() {
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "second = 2", "second = 20");
    check(&ana, 0, &[]);
    me.edit("cart.py", "second = 2", "second = 22");
    check(&me, 1, &[]);
    ana.edit("cart.py", "second = 20", "second = 21");
    assert_has(&check(&me, 1, &[])[0]["message"], "who was here first");
    assert_has(&check(&ana, 1, &[])[0]["message"], "who came after you");
}

#[test]
fn imports_at_one_spot_and_appended_functions_conflict_without_a_shared_symbol() {
    let (_sandbox, me, ana) = shop();
    for (worktree, name) in [(&me, "mine"), (&ana, "hers")] {
        worktree.write("cart.py", format!("import {name}\n{CART}\n\ndef {name}():\n    pass\n"));
    }
    assert_eq!(
        brief(&check(&me, 1, &[])),
        ["warning will-conflict cart.py ana", "warning will-conflict cart.py:mine ana"]
    );
}

#[test]
fn distant_lines_of_one_function_are_the_same_symbol_and_no_conflict() {
    let (_sandbox, me, ana) = shop();
    me.edit("cart.py", "first = 1", "first = 10");
    ana.edit("cart.py", "third = 3", "third = 30");
    assert_eq!(brief(&check(&me, 0, &[])), ["information same-symbol cart.py:Cart.total ana"]);
}

#[test]
fn another_method_of_my_class_leaves_my_method_alone() {
    let (_sandbox, me, ana) = shop();
    me.edit("cart.py", "first = 1", "first = 10");
    ana.edit("cart.py", "return 0", "return 5");
    ana.edit("cart.py", "        return 1\n", "        return 1\n\n    def fresh(self):\n        pass\n");
    let findings = check(&me, 0, &[]);
    assert_eq!(
        brief(&findings),
        ["hint in-progress cart.py:Cart.ship ana", "hint in-progress cart.py:Cart.fresh ana"]
    );
    assert!(findings.iter().all(|finding| finding["line"].as_u64() > Some(11)), "{findings:#?}");
}

#[test]
fn an_identical_or_cherry_picked_change_is_nothing() {
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "second = 2", "second = 20");
    me.edit("cart.py", "second = 2", "second = 20");
    assert_eq!(brief(&check(&me, 0, &[])), [""; 0]);
    ana.commit("Raise the second");
    me.git(&["checkout", "."]);
    me.git(&["cherry-pick", "ana"]);
    assert_eq!(brief(&check(&me, 0, &["cart.py"])), [""; 0]);
}

#[test]
fn one_name_added_at_two_places_is_defined_twice() {
    let (_sandbox, me, ana) = shop();
    me.edit("cart.py", "class Cart:", "def tax():\n    return 1\n\n\nclass Cart:");
    ana.write("cart.py", format!("{CART}\n\ndef tax():\n    return 2\n"));
    assert_eq!(brief(&check(&me, 1, &[])), ["warning defined-twice cart.py:tax ana"]);
}

#[test]
fn a_deleted_file_and_a_path_that_both_create_conflict() {
    let (_sandbox, me, ana) = shop();
    me.edit("cart.py", "first = 1", "first = 10");
    ana.git(&["rm", "-q", "cart.py"]);
    me.write("notes.txt", "mine\n");
    ana.write("notes.txt", "hers\n");
    let findings = check(&me, 1, &[]);
    assert_eq!(
        brief(&findings),
        ["warning will-conflict cart.py:Cart.total ana", "warning will-conflict notes.txt ana"]
    );
    assert_has(&findings[0]["message"], "deleted the file in which");
    assert_has(&check(&ana, 1, &["cart.py"])[0]["message"], "you deleted the file");
}

#[test]
fn a_decorator_belongs_to_the_symbol_below_and_a_closure_to_its_function() {
    let code =
        "@cache(1)\ndef outer():\n    a = 1\n\n    def inner():\n        return 1\n\n    return inner\n";
    let (_sandbox, me, ana) = shop_with(&[("a.py", code)]);
    me.edit("a.py", "cache(1)", "cache(2)");
    ana.edit("a.py", "return 1", "return 2");
    assert_eq!(brief(&check(&me, 0, &[])), ["information same-symbol a.py:outer ana"]);
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_files_findings() {
    let mine = CART.replace("second = 2", "second = 22");
    let variants = [mine.replace('\n', "\r\n"), format!("\u{feff}{mine}"), mine.trim_end().to_owned()];
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "second = 2", "second = 20");
    for variant in variants {
        me.write("cart.py", &variant);
        let findings = check(&me, 1, &[]);
        assert_eq!(brief(&findings), ["warning will-conflict cart.py:Cart.total ana"], "{variant:?}");
        assert_eq!(findings[0]["line"], 9);
    }
}

#[test]
fn their_intent_is_the_reason_and_covers_what_it_names() {
    let (_sandbox, me, ana) = shop_with(&[("cart.py", CART), ("other.py", "x = 1\n")]);
    ana.json(0, &["declare", "--description", "Free shipping", "--symbol", "cart.py:ship"]);
    assert_eq!(brief(&check(&me, 0, &["cart.py"])), ["information intent cart.py:Cart.ship ana"]);
    ana.edit("other.py", "1", "2");
    assert_has(&check(&me, 0, &["other.py"])[0]["message"], "\"Free shipping\"");
    ana.commit("Count to two");
    assert_has(&check(&me, 0, &["other.py"])[0]["message"], "\"Count to two\"");
    ana.json(0, &["done"]);
    assert_eq!(brief(&check(&me, 0, &["cart.py"])), [""; 0]);
}

#[test]
fn what_git_shows_stays_after_a_commit_and_a_release() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py:ship"]);
    ana.edit("cart.py", "return 0", "return 5");
    assert_eq!(brief(&check(&me, 0, &["cart.py"])), ["information locked cart.py:Cart.ship ana"]);
    ana.commit("Charge for shipping");
    ana.json(0, &["release", "--all"]);
    assert_eq!(brief(&check(&me, 0, &["cart.py"])), ["hint in-progress cart.py:Cart.ship ana"]);
}

#[test]
fn typescript_javascript_and_go_need_nothing_special() {
    let files = [
        ("a.tsx", "export const View = () => {\n  const a = 1;\n\n  return <p>{2}</p>;\n};\n", "a.tsx:View"),
        ("a.js", "class A {\n  run() {\n    const a = 1;\n\n    return 2;\n  }\n}\n", "a.js:A.run"),
        ("a.go", "package a\n\nfunc (p *Pool) Get() int {\n\ta := 1\n\n\treturn a + 2\n}\n", "a.go:Pool.Get"),
    ];
    for (path, code, symbol) in files {
        let (_sandbox, me, ana) = shop_with(&[(path, code)]);
        me.edit(path, "1", "10");
        ana.edit(path, "2", "20");
        assert_eq!(brief(&check(&me, 0, &[])), [format!("information same-symbol {symbol} ana")]);
    }
}

#[test]
fn a_stack_on_a_squashed_branch_gets_one_finding_with_the_rebase_command() {
    for (my_edit, exit) in [(("return 5", "return 6"), 1), (("return 2", "return 3"), 0)] {
        let (sandbox, me, ana) = shop();
        ana.edit("cart.py", "return 0", "return 5");
        ana.commit("Charge");
        me.git(&["merge", "-q", "ana"]);
        me.edit("cart.py", my_edit.0, my_edit.1);
        me.commit("Mine");
        sandbox.main.git(&["merge", "-q", "--squash", "ana"]);
        sandbox.main.commit("Charge (#1)");
        let findings = check(&me, exit, &[]);
        assert_eq!(findings.len(), 1, "{findings:#?}");
        assert_has(&findings[0]["command"], "git rebase --onto main ");
    }
}

#[test]
fn a_person_keeps_one_name_once_they_have_said_something() {
    let (_sandbox, me, ana) = shop();
    ana.git(&["config", "--worktree", "user.name", "Ana Maria de Albuquerque"]);
    ana.edit("cart.py", "return 0", "return 5");
    assert_eq!(ana.json(0, &["declare", "-d", "Postage"])["me"], "Ana-Maria-de");
    assert_eq!(check(&me, 0, &["cart.py"])[0]["who"], "Ana Maria de Albuquerque");
}

#[test]
fn whoever_moves_a_folder_hears_of_a_file_that_is_added_to_it() {
    for lane in ["ana", "main"] {
        let (sandbox, me, ana) = shop_with(&[("src/cart.py", CART)]);
        let other = if lane == "main" { &sandbox.main } else { &ana };
        other.write("src/new.py", "x = 1\n");
        other.commit("Add a file");
        assert_eq!(check(&me, 0, &[]).len(), 0);
        me.git(&["mv", "src", "lib"]);
        me.write("src/cache/.gitignore", "*\n");
        let found = check(&me, 1, &[]);
        assert_eq!((found.len(), text(&found[0]["path"]), text(&found[0]["lane"])), (1, "src/new.py", lane));
        assert_has(&found[0]["message"], "a folder that you moved");
        assert_eq!(me.json(0, &["status"])["lanes"][0]["collidesWith"][0], lane);
    }
}

#[test]
fn a_rename_onto_their_new_file_conflicts_though_they_edit_the_old_one_too() {
    let (_sandbox, me, ana) = shop();
    ana.edit("cart.py", "return 0", "return 5");
    ana.write("basket.py", "x = 1\n");
    me.git(&["mv", "cart.py", "basket.py"]);
    assert_has(&check(&me, 1, &[])[0]["message"], "you both added the file");
}

#[test]
fn a_file_that_i_take_out_of_git_and_keep_is_deleted() {
    let (_sandbox, me, ana) = shop();
    me.git(&["rm", "-q", "--cached", "cart.py"]);
    me.write(".gitignore", "cart.py\n");
    me.commit("Keep it local");
    ana.edit("cart.py", "return 0", "return 5");
    assert_has(&check(&me, 1, &[])[0]["message"], "you deleted the file");
    assert_has(&support::client::Client::start(&me).open("cart.py")[0]["message"], "you deleted the file");
}

#[test]
fn status_names_the_branches_that_it_takes_for_other_trunks() {
    let (_sandbox, me, _) = shop();
    me.git(&["branch", "release/notes"]);
    assert!(me.elbow(&["status"]).stdout.starts_with("Lanes on main; other trunks: release/notes\n"));
}

#[test]
fn adding_or_removing_a_function_is_no_change_to_a_neighbour_with_the_same_decorator() {
    let view = |name: &str| format!("@view\ndef {name}():\n    x = 1\n    y = 2\n    return '{name}'\n");
    let [two, three] = [&["pause", "resume"][..], &["pause", "snooze", "resume"]]
        .map(|names| names.iter().map(|name| view(name)).collect::<Vec<_>>().join("\n\n"));
    for (before, after) in [(&two, &three), (&three, &two)] {
        let (_sandbox, me, ana) = shop_with(&[("views.py", before)]);
        ana.write("views.py", after);
        me.edit("views.py", "return 'resume'", "return 'go'");
        let found = check(&me, 0, &[]);
        assert!(found.len() == 1 && found[0]["symbol"] == "views.py:snooze", "{found:?}");
    }
}
