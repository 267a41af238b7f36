//! What cannot be read is an error, and never "no change".
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;

use super::*;

/// Points a setting at a link to itself, which not even root can open. Returns the link.
fn make_unreadable(worktree: &Worktree, setting: &str) -> std::path::PathBuf {
    let link = worktree.root.with_file_name("loop");
    worktree.git(&["config", setting, link.to_str().unwrap()]);
    symlink(&link, &link).unwrap();
    link
}

#[test]
fn unreadable_attributes_are_an_error_until_they_can_be_read() {
    let (_sandbox, me, ana) = pair();
    me.change("three", "drei");
    ana.change("three", "3");
    let link = make_unreadable(&me, "core.attributesFile");
    let snapshot = me.snapshot();
    let view = || snapshot.file(&snapshot.me, &path(FILE)).unwrap();
    assert!(view().gaps[0].incomplete && view().gaps[0].message.contains("attributes of a.txt"));
    fs::remove_file(link).unwrap();
    assert_eq!(summary(&view()), ["ana conflicts: Lines 2..3"]);
}

#[test]
fn unreadable_ignore_rules_are_an_error() {
    let (_sandbox, me, _ana) = pair();
    me.write("secret", "key\n");
    make_unreadable(&me, "core.excludesFile");
    let snapshot = me.snapshot();
    assert!(snapshot.changed_paths(&snapshot.me).unwrap_err().message.contains("ignore rules"));
}

#[test]
fn a_folder_that_cannot_be_listed_is_reported_and_the_other_files_are_compared() {
    let (_sandbox, me, ana) = pair();
    // With the worktree's own path in front, this is longer than the system takes.
    let deep = format!("{}/", "d".repeat(15)).repeat(255);
    assert!(me.command("mkdir").args(["-p", &deep]).status().unwrap().success());
    me.edit(FILE, "three", "drei");
    ana.edit(FILE, "three", "3");
    let snapshot = me.snapshot();
    let [file, folder] = &snapshot.changed_paths(&snapshot.me).unwrap()[..] else { panic!("two paths") };
    assert_eq!(summary(&snapshot.file(&snapshot.me, file).unwrap()), ["ana conflicts: Lines 2..3"]);
    assert!(snapshot.file(&snapshot.me, folder).unwrap_err().message.contains("too long"));
}

#[test]
fn deleting_the_cache_does_not_change_who_was_first() {
    let (_sandbox, me, _ana) = pair();
    me.edit(FILE, "three", "3");
    let first = me.view(FILE).since;
    let _ = fs::remove_dir_all(me.location().elbow_dir().join("cache"));
    let later = std::time::SystemTime::now() + std::time::Duration::from_mins(1);
    fs::File::open(me.root.join(FILE)).unwrap().set_modified(later).unwrap();
    assert!(first.is_some() && me.view(FILE).since == first);
}
