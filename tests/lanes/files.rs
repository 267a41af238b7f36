//! Files that are added, deleted, renamed, binary, or under attributes.

use std::fs;

use elbow::lanes::Text;

use super::*;

/// Checks what I see of my uncommitted work against `ana`'s, then of both committed, then asks git.
#[track_caller]
fn check(me: &Worktree, ana: &Worktree, file: &str, expected: &[&str]) {
    assert_eq!(me.sees(file), expected, "uncommitted");
    me.commit("Mine");
    ana.commit("Hers");
    assert_eq!(me.sees(file), expected, "committed");
    let conflicts = expected.iter().any(|line| line.contains("conflicts"));
    assert_eq!(!me.try_git(&["merge-tree", "--write-tree", "me", "ana"]), conflicts, "git disagrees");
}

fn rename(worktree: &Worktree, old: &str, new: &str) {
    fs::rename(worktree.root.join(old), worktree.root.join(new)).unwrap();
}

#[test]
fn deleting_a_file_conflicts_with_editing_it() {
    let (_sandbox, me, ana) = pair();
    fs::remove_file(ana.root.join(FILE)).unwrap();
    assert_eq!(me.sees(FILE), ["ana changed 0..12"]);
    me.edit(FILE, "three", "3");
    check(&me, &ana, FILE, &["ana conflicts: DeletedByThem 2..3"]);
    assert_eq!(ana.sees(FILE), ["me conflicts: DeletedByMe 0..0"]);
}

#[test]
fn creating_one_path_conflicts_unless_the_files_are_equal() {
    let (_sandbox, me, ana) = pair();
    for (worktree, text) in [(&me, "mine\n"), (&ana, "hers\n")] {
        worktree.write("new", text);
        worktree.write("same", "same\n");
    }
    assert_eq!(me.sees("same"), NOTHING);
    check(&me, &ana, "new", &["ana conflicts: BothAdded 0..1"]);
}

#[test]
fn a_renamed_file_is_compared_across_the_rename() {
    let (_sandbox, me, ana) = pair();
    ana.edit(FILE, "three", "3");
    rename(&ana, FILE, "b.txt");
    me.edit(FILE, "ten", "10");
    assert_eq!(me.sees(FILE), ["ana changed 2..3"]);
    me.edit(FILE, "three", "drei");
    check(&me, &ana, FILE, &["ana conflicts: Lines 2..3"]);
    assert_eq!(ana.sees("b.txt"), ["me conflicts: Lines 2..3"]);
    assert_eq!(ana.sees(FILE), NOTHING);
    let snapshot = me.snapshot();
    let (_, name) =
        snapshot.follow_rename(&snapshot.me, &path(FILE), |_| true, lane(&snapshot, "ana")).unwrap();
    assert_eq!(name, path("b.txt"));
    let changes = snapshot.changes(lane(&snapshot, "ana"), &snapshot.me).unwrap();
    let names: Vec<_> = changes.iter().map(|change| (change.old_path.clone(), change.path.clone())).collect();
    assert_eq!(names, [(Some(path(FILE)), path("b.txt"))]);
}

#[test]
fn lanes_on_both_sides_of_the_trunks_rename_are_compared() {
    let (sandbox, me, ana) = pair();
    rename(&sandbox.main, FILE, "b.txt");
    sandbox.main.commit("Rename");
    ana.git(&["merge", "-q", "main"]);
    ana.edit("b.txt", "three", "3");
    me.edit(FILE, "three", "drei");
    assert_eq!(ana.sees("b.txt"), ["me conflicts: Lines 2..3"]);
    check(&me, &ana, FILE, &["ana conflicts: Lines 2..3"]);
}

#[test]
fn lanes_are_compared_under_every_name_that_the_trunk_has_given_a_file() {
    let names = ["a", "b", "c", "d"];
    for seconds_apart in [0, 60] {
        let sandbox = Sandbox::new(&[]);
        let git = &sandbox.main;
        git.sh("lines a >a");
        for (index, name) in names.into_iter().enumerate() {
            git.sh(&format!(
                "export GIT_COMMITTER_DATE=\"$(($(date +%s) - 600 + {index} * {seconds_apart})) +0000\"
                 test -f {name} || mv ? {name}; save
                 git switch -qc {name}; change 3 {name} {name}; save; git switch -q main"
            ));
        }
        for name in names {
            git.git(&["switch", "-q", name]);
            for arguments in [&["check"][..], &["check", name]] {
                let said = git.elbow(arguments).stdout;
                assert_eq!(said.matches("warning[will-conflict]").count(), 3, "{name}: {said}");
            }
        }
    }
}

#[test]
fn renaming_conflicts_with_another_rename_and_with_deleting() {
    let (_sandbox, me, ana) = pair();
    rename(&me, FILE, "mine.txt");
    rename(&ana, FILE, "hers.txt");
    check(&me, &ana, "mine.txt", &["ana conflicts: RenamedApart 0..0"]);
    ana.git(&["rm", "-q", "hers.txt"]);
    check(&me, &ana, "mine.txt", &["ana conflicts: DeletedByThem 0..0"]);
}

#[test]
fn renaming_onto_a_name_that_they_add_conflicts() {
    let (_sandbox, me, ana) = pair();
    rename(&me, FILE, "b.txt");
    ana.write("b.txt", "hers\n");
    check(&me, &ana, "b.txt", &["ana conflicts: BothAdded 0..0"]);
    assert_eq!(ana.sees("b.txt"), ["me conflicts: BothAdded 0..1"]);
}

#[test]
fn a_file_conflicts_with_a_folder_of_its_name() {
    let (_sandbox, me, ana) = pair();
    me.write("db", "a file\n");
    ana.write("db/pool", "in a folder\n");
    check(&me, &ana, "db", &["ana conflicts: FileAgainstFolder 0..0"]);
    assert_eq!(ana.sees("db/pool"), ["me conflicts: FileAgainstFolder 0..0"]);
}

#[test]
fn adding_to_a_folder_that_they_moved_conflicts() {
    let (_sandbox, me, ana) = pair_with(&[("old/x", "x\n")]);
    rename(&ana, "old", "new");
    me.write("old/y", "y\n");
    check(&me, &ana, "old/y", &["ana conflicts: FolderMoved 0..0"]);
}

#[test]
fn a_binary_file_that_both_changed_conflicts() {
    let (_sandbox, me, ana) = pair_with(&[("logo.png", "\0\na\nb\nc\n")]);
    assert!(me.view("logo.png").other_changes.is_empty());
    me.edit("logo.png", "a", "A");
    ana.edit("logo.png", "c", "C");
    check(&me, &ana, "logo.png", &["ana conflicts: Binary 0..1"]);
}

#[test]
fn the_merge_attribute_is_honoured() {
    let (_sandbox, me, ana) =
        pair_with(&[(".gitattributes", "a.txt merge=union\nwhole -merge\n"), ("whole", WORDS)]);
    me.edit(FILE, "three", "drei");
    ana.edit(FILE, "three", "3");
    check(&me, &ana, FILE, &["ana changed 2..3"]);
    me.edit("whole", "one", "1");
    ana.edit("whole", "ten", "10");
    check(&me, &ana, "whole", &["ana conflicts: Binary 0..1"]);
}

#[test]
fn a_dropped_final_newline_conflicts_with_an_appended_line() {
    let (_sandbox, me, ana) = pair();
    me.write(FILE, WORDS.trim_end());
    ana.write(FILE, format!("{WORDS}thirteen\n"));
    check(&me, &ana, FILE, &["ana conflicts: Lines 11..12"]);
}

#[test]
fn committing_other_line_ends_conflicts_with_any_edit() {
    let (_sandbox, me, ana) = pair();
    ana.write(FILE, WORDS.replace('\n', "\r\n"));
    ana.commit("Convert");
    assert_eq!(me.sees(FILE), NOTHING);
    me.edit(FILE, "three", "3");
    check(&me, &ana, FILE, &["ana conflicts: Lines 2..3"]);
    assert_eq!(ana.sees(FILE), ["me conflicts: Lines 0..0"]);
}

#[test]
fn saving_a_crlf_file_with_lf_conflicts_with_any_edit() {
    let (_sandbox, me, ana) = pair_with(&[("make.bat", &WORDS.replace('\n', "\r\n"))]);
    ana.write("make.bat", WORDS);
    me.edit("make.bat", "three", "3");
    assert_eq!(me.changed_in("ana"), ["make.bat"]);
    check(&me, &ana, "make.bat", &["ana conflicts: Lines 2..3"]);
}

#[test]
fn a_huge_file_that_both_changed_is_a_trouble_and_no_verdict() {
    let (_sandbox, me, ana) = pair();
    ana.write(FILE, vec![b'\n'; elbow::model::limits::FILE_BYTES_MAX + 1]);
    me.edit(FILE, "three", "3");
    let view = me.view(FILE);
    assert!(view.other_changes.is_empty() && view.gaps[0].incomplete && view.gaps[0].message.contains("MiB"));
}

#[test]
fn what_a_checkout_converts_is_not_a_change() {
    let attributes = "a.txt text eol=crlf\nid ident\nwide working-tree-encoding=UTF-16LE\n";
    let wide = |text: &str| text.chars().flat_map(|letter| [letter, '\0']).collect::<String>();
    let (_sandbox, me, ana) =
        pair_with(&[(".gitattributes", attributes), ("id", "$Id$\nx\n"), ("wide", &wide(WORDS))]);
    assert!(ana.read(FILE).contains('\r') && ana.read("id").contains("$Id: "));
    assert!([FILE, "id", "wide"].iter().all(|file| me.view(file).other_changes.is_empty()));
    ana.write(FILE, format!("\u{feff}{}", ana.read(FILE).replace("three", "3")));
    ana.write("wide", wide(&WORDS.replace("ten", "10")));
    assert_eq!(me.sees("wide"), ["ana changed 9..10"]);
    assert_eq!(me.sees(FILE), ["ana changed 2..3"]);
}

#[cfg(unix)]
#[test]
fn filters_never_run_and_their_files_do_not_look_changed() {
    let sandbox =
        Sandbox::new(&[(".gitattributes", "*.txt filter=shout\n"), (FILE, WORDS), ("b.txt", "b\n")]);
    sandbox.main.git(&["config", "filter.shout.smudge", "tr a-z A-Z"]);
    sandbox.main.git(&["config", "filter.shout.clean", "tr A-Z a-z"]);
    let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    assert_eq!(ana.read(FILE), WORDS.to_uppercase());
    let marker = sandbox.root.join("ran");
    for key in ["filter.shout.clean", "filter.shout.process", "core.fsmonitor"] {
        sandbox.main.git(&["config", key, &format!("touch {}", marker.display())]);
    }
    ana.write("b.txt", "C\n");
    assert!(me.view(FILE).other_changes.is_empty());
    assert_eq!(me.changed_in("ana"), ["b.txt"]);
    assert!(!marker.exists());
}

#[test]
fn changelogs_lock_files_and_generated_files_are_routine() {
    let (_sandbox, me, _ana) =
        pair_with(&[(".gitattributes", "gen/** linguist-generated\nNEWS.md -linguist-generated\n")]);
    let repository = me.repository();
    let is_routine = |name, text: &str| repository.is_routine(&path(name), &Text::new(text.into()).unwrap());
    for name in
        ["CHANGELOG.md", "docs/changes.rst", "Cargo.lock", "web/package-lock.json", "go.sum", "gen/api.ts"]
    {
        assert!(is_routine(name, ""), "{name}");
    }
    assert!(is_routine("api.go", "// Code generated by protoc. DO NOT EDIT.\n"));
    assert!(
        !is_routine("history.py", "marker = '@generated'\n")
            && !is_routine("lock.rs", "")
            && !is_routine("NEWS.md", "")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_that_is_not_utf8_is_compared() {
    let (_sandbox, me, ana) = pair();
    let odd = RepoPath::from_git(b"caf\xe9 [id] #1.txt").unwrap();
    fs::write(me.location().file(&odd), "mine\n").unwrap();
    fs::write(ana.location().file(&odd), "hers\n").unwrap();
    assert_eq!(me.changed_in("ana"), [odd.as_str()]);
    check(&me, &ana, odd.as_str(), &["ana conflicts: BothAdded 0..1"]);
}
