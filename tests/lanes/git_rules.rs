//! Modes, line ends, folders, settings and several merge bases. A real `git merge` confirms each verdict.
#![cfg(unix)]

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Merge {
    Clean,
    Conflict,
}
use Merge::{Clean, Conflict};

const FOLDER: &str = "mkdir d; lines x >d/x; lines y >d/y";
const CRLF: &str = "sed -i 's/$/\r/' f";

/// Whether `worktree` is told of a conflict with `other` in any file.
fn verdict(worktree: &Worktree, other: &str) -> Merge {
    let snapshot = worktree.snapshot();
    let conflicts = |path: &RepoPath| {
        let lines = summary(&snapshot.file(&snapshot.me, path).unwrap());
        lines.iter().any(|line| line.starts_with(&format!("{other} conflicts")))
    };
    if snapshot.paths_to_merge(&snapshot.me).unwrap().iter().any(conflicts) { Conflict } else { Clean }
}

/// Commits `base` and then one change in each of two lanes. The file `f` has twenty lines to begin with.
/// Gives git's verdict, which both lanes must have been told.
#[track_caller]
fn merge(base: &str, one: &str, two: &str) -> Merge {
    let sandbox = Sandbox::new(&[]);
    sandbox.main.sh(&format!("lines f >f\n{base}\nsave"));
    let (me, ana) = (sandbox.worktree("me"), sandbox.worktree("ana"));
    me.sh(&format!("{one}\nsave"));
    ana.sh(&format!("{two}\nsave"));
    let said = [verdict(&me, "ana"), verdict(&ana, "me")];
    let gits = if me.try_git(&["merge", "--no-edit", "ana"]) { Clean } else { Conflict };
    assert_eq!(said, [gits; 2]);
    gits
}

#[track_caller]
fn versus(expected: Merge, base: &str, one: &str, two: &str) {
    assert_eq!(merge(base, one, two), expected);
}

#[test]
fn a_mode_is_part_of_a_change() {
    versus(Conflict, "", "chmod +x f", "rm f");
    versus(Clean, "", "chmod +x f", "change 5 B f");
    versus(Clean, "", "chmod +x f", "chmod +x f; mv f g");
    versus(Conflict, "", "lines n >n; chmod +x n", "lines n >n");
    versus(Conflict, "", "rm f; ln -s elsewhere f", "chmod +x f");
    versus(Conflict, "", "rm f; ln -s elsewhere f", "mv f g");
    versus(Conflict, "", "ln -s target n", "printf target >n");
    versus(Conflict, "ln -s a l; echo 'l merge=union' >.gitattributes", "ln -sf b l", "ln -sf c l");
}

#[test]
fn a_mode_counts_before_it_is_committed_unless_git_ignores_modes() {
    let (_sandbox, me, ana) = pair();
    me.sh("chmod +x a.txt");
    ana.sh("rm a.txt");
    assert_eq!((verdict(&me, "ana"), verdict(&ana, "me")), (Conflict, Conflict));
    me.git(&["config", "core.fileMode", "false"]);
    assert_eq!((me.changed_in("me"), verdict(&ana, "me")), (vec![], Clean));
}

#[test]
fn committed_line_ends_and_byte_order_marks_are_changes() {
    let mark = "printf '\\357\\273\\277' | cat - f >marked; mv marked f";
    versus(Conflict, "", mark, "change 1 B f");
    versus(Clean, "", mark, "change 5 B f");
    versus(Conflict, "", mark, "rm f");
    versus(Conflict, "", &format!("lines n >f; {CRLF}; mv f n; lines f >f"), "lines n >n");
    let mixed = "sed -i '5s/$/\r/' f";
    versus(Conflict, mixed, "lines f >f", "change 6 B f");
    versus(Clean, mixed, "lines f >f", "change 9 B f");
    versus(Clean, "", CRLF, CRLF);
    versus(Conflict, "", &format!("{CRLF}; change 2 A f"), &format!("{CRLF}; change 9 B f"));
    versus(Clean, CRLF, "change 2 A f", "change 9 B f");
}

#[test]
fn folders_conflict_with_files_as_in_git() {
    versus(Conflict, FOLDER, "rm -r d; lines n >d", "lines n >d/n");
    versus(Clean, FOLDER, "rm -r d; lines n >d", "rm d/x");
    versus(Clean, FOLDER, "mv d e; lines n >d", "change 5 B d/x");
    let nested = "mkdir -p d/s; lines x >d/s/x";
    versus(Clean, nested, "mv d/s e; rmdir d", "lines n >d/n");
    versus(Conflict, nested, "mv d e", "lines n >d/n");
}

#[test]
fn renames_are_found_as_in_git() {
    versus(Conflict, "(printf '\\0'; seq 3000) >x.bin", "mv x.bin y.bin; echo x >>y.bin", "rm x.bin");
    versus(Clean, "", "mv f g", "cp f g");
    versus(Clean, "ln -s a l", "rm l; printf a >m", "rm l");
}

#[test]
fn merge_settings_are_honoured() {
    let add = "lines n >d/n";
    for value in ["true", "false"] {
        versus(Clean, &format!("{FOLDER}; git config merge.directoryRenames {value}"), "mv d e", add);
    }
    // Whether git heeds this one depends on its version.
    merge("git config diff.renames false", "mv f g", "change 5 B f");
    versus(Clean, "git config diff.renames false; git config merge.renames true", "mv f g", "change 5 B f");
    versus(Conflict, "git config merge.renameLimit 1", "mv f g; change 1 A g; lines n >n", "change 5 B f");
    versus(Clean, "git config merge.default union", "change 5 A f", "change 5 B f");
    let ours = "echo 'f merge=ours' >.gitattributes";
    versus(Conflict, ours, "change 5 A f", "change 5 B f");
    versus(Clean, &format!("{ours}; git config merge.ours.driver true"), "change 5 A f", "change 5 B f");
    let renormalize = format!("{CRLF}; git config merge.renormalize true");
    versus(Clean, &renormalize, "echo '* text=auto' >.gitattributes; lines f >f", "change 5 B f");
    versus(Conflict, &renormalize, "lines f >f", "change 5 B f");
}

#[test]
fn a_legacy_encoding_is_decoded() {
    let base = "printf '\\357\\360\\n' >>f; echo 'f working-tree-encoding=CP1251' >.gitattributes";
    versus(Conflict, base, "change 5 A f", "change 5 B f");
    versus(Clean, base, "change 5 A f", "change 20 B f");
}

/// Both sides change the file, merge each other's first commit, and go on.
#[track_caller]
fn criss_cross(expected: Merge, first: [&str; 2], then: [&str; 2]) {
    for other_name in ["ana", "main"] {
        let sandbox = Sandbox::new(&[]);
        sandbox.main.sh("lines f >f; save");
        let me = sandbox.worktree("me");
        let other = if other_name == "ana" { sandbox.worktree("ana") } else { sandbox.main.clone() };
        me.sh(&format!("{}; save; git tag mine", first[0]));
        other.sh(&format!("{}; save; git tag theirs", first[1]));
        me.sh(&format!("git merge -q --no-edit -Xours theirs; {}; save", then[0]));
        other.sh(&format!("git merge -q --no-edit -Xours mine; {}; save", then[1]));
        assert_eq!(me.merge("me", other_name).1.is_empty(), expected == Clean, "git");
        assert_eq!(verdict(&me, other_name), expected, "against {other_name}");
    }
}

#[test]
fn several_merge_bases_are_merged_first() {
    let first = ["change 2 A f", "change 10 B f"];
    criss_cross(Clean, first, ["change 10 C f", "change 2 D f"]);
    criss_cross(Conflict, first, ["change 10 C f", "change 10 D f"]);
    criss_cross(Clean, ["mv f g", "change 10 B f"], ["change 10 C g", "change 2 D g"]);
    // Each side resolved the first conflict its own way.
    criss_cross(Conflict, ["change 2 A f", "change 2 B f"], [":", ":"]);
}

#[test]
fn a_line_put_above_a_byte_order_mark_changes_the_first_line_too() {
    let (mark, second) = ("sed -i '1s/^/\u{feff}/' f", "sed -i '2s/^/new /' f");
    assert_eq!(merge("true", "sed -i '1s/^/top\\n/' f", second), Clean);
    assert_eq!(merge(mark, "sed -i '1s/^\u{feff}/&top\\n/' f", second), Conflict);
}
