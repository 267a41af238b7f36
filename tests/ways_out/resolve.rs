//! `elbow resolve`, on merges and rebases that git has really stopped.

use std::fs;

use super::*;

const BASE: &str = "def total(items):\n    return sum(items)\n\n\nLIMIT = 1\n\n\nRATE = 2\n";
const BOTH: &str = "def total(items, tax):\n    return round(sum(items))\n\n\nLIMIT = 1\n\n\nRATE = 2\n";

fn change_both(me: &Worktree, ana: &Worktree) {
    me.edit("cart.py", "total(items)", "total(items, tax)");
    ana.edit("cart.py", "sum(items)", "round(sum(items))");
}

#[test]
fn it_proposes_and_writes_only_when_asked_and_stages_nothing() {
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", BASE)]);
    assert_eq!(me.json(0, &["resolve"])["files"], serde_json::json!([]));
    change_both(&me, &ana);
    assert!(!merge(&me, &ana));
    let (marked, index) = (me.read("cart.py"), me.git(&["ls-files", "--stage"]));
    let run = me.elbow(&["resolve"]);
    assert!(
        run.code == 0 && run.stdout.contains("-<<<<<<< HEAD") && run.stdout.contains("--apply"),
        "{run:?}"
    );
    assert_eq!(me.read("cart.py"), marked);

    assert_eq!(me.json(0, &["resolve", "--apply", "cart.py"])["files"][0]["applied"], true);
    assert_eq!([me.read("cart.py"), me.git(&["ls-files", "--stage"])], [BOTH.to_owned(), index]);
    assert_eq!(me.json(2, &["resolve", "other.py"])["error"]["code"], "NOT_FOUND");
}

#[test]
fn a_rebase_is_resolved_in_every_conflict_style() {
    for style in ["merge", "diff3", "zdiff3"] {
        let (_sandbox, me, ana) =
            two_lanes(&[("cart.py", BASE), (".gitattributes", "* conflict-marker-size=12\n")]);
        change_both(&me, &ana);
        me.commit("Mine");
        ana.commit("Hers");
        me.git(&["config", "merge.conflictStyle", style]);
        assert!(!me.command("git").args(["rebase", "ana"]).output().unwrap().status.success());
        me.json(0, &["resolve", "--apply"]);
        assert_eq!(me.read("cart.py"), BOTH, "{style}");
    }
}

#[test]
fn a_file_that_someone_has_begun_to_resolve_is_left_alone() {
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", BASE)]);
    change_both(&me, &ana);
    assert!(!merge(&me, &ana));
    let marked = me.read("cart.py");
    for (old, new) in
        [("RATE = 2", "RATE = 3"), ("items, tax", "items, vat"), ("=======\n", ""), ("round", "int")]
    {
        let edited = marked.replace(old, new);
        me.write("cart.py", &edited);
        let file = &me.json(1, &["resolve", "--apply"])["files"][0];
        assert!(file["reason"].as_str().unwrap().contains("edited since"), "{file}");
        assert_eq!(me.read("cart.py"), edited);
    }
}

#[test]
fn line_ends_the_byte_order_mark_and_the_mode_stay() {
    let saved = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let (_sandbox, me, ana) = two_lanes(&[("cart.py", &saved(BASE))]);
    change_both(&me, &ana);
    let file = me.root.join("cart.py");
    #[cfg(unix)]
    fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    assert!(!merge(&me, &ana));
    let mode = fs::metadata(&file).unwrap().permissions();
    me.json(0, &["resolve", "--apply"]);
    assert_eq!((me.read("cart.py"), fs::metadata(&file).unwrap().permissions()), (saved(BOTH), mode));
}

#[test]
fn each_file_without_a_proposal_gets_its_reason_and_the_others_are_still_written() {
    let files = [("cart.py", BASE), ("gone.txt", "a\n"), ("logo.png", "\0a"), ("rate.txt", "1\n")];
    let (_sandbox, me, ana) = two_lanes(&files);
    change_both(&me, &ana);
    for (lane, text) in [(&me, "2\n"), (&ana, "3\n")] {
        lane.write("rate.txt", text);
        lane.write("logo.png", format!("\0{text}"));
    }
    me.write("gone.txt", "b\n");
    ana.git(&["rm", "-q", "gone.txt"]);
    assert!(!merge(&me, &ana));
    let run = me.elbow(&["resolve", "--apply"]);
    for reason in
        ["gone.txt: one side deleted", "logo.png: it is not a text", "rate.txt: the two changes contradict"]
    {
        assert!(run.code == 1 && run.stdout.contains(reason), "{run:?}");
    }
    assert_eq!(me.read("cart.py"), BOTH);
}

#[test]
fn three_loose_files_are_merged_into_ours_outside_any_repository() {
    let sandbox = Sandbox::new(&[]);
    let folder = sandbox.folder("loose");
    let run = |theirs: &[u8]| {
        folder.write("O", b"caf\xe9(a)\r\n");
        folder.write("A", b"caf\xe9(a, b)\r\n");
        folder.write("B", theirs);
        let code = folder.elbow(&["resolve", "--versions", "O", "A", "B", "notes.txt"]).code;
        (code, fs::read(folder.root.join("A")).unwrap())
    };
    assert_eq!(run(b"caf\xe9(a, c)\r\n"), (0, b"caf\xe9(a, b, c)\r\n".to_vec()));
    assert_eq!(run(b"\0"), (1, b"caf\xe9(a, b)\r\n".to_vec()));
    assert_eq!(run(b""), (1, b"caf\xe9(a, b)\r\n".to_vec()));
    assert_eq!(folder.elbow(&["resolve", "--versions", "O", "A", "missing", "a.txt"]).code, 2);
}
