//! Unsaved buffers and the cache, both shared through the git directory.

use std::fs;

use elbow::lanes::{Cache, Drafts, State, Text};

use super::*;

fn typed(old: &str, new: &str) -> Text {
    Text::new(WORDS.replace(old, new).into()).unwrap()
}

#[test]
fn typing_is_seen_until_it_is_undone_or_closed() {
    let (_sandbox, me, ana) = pair();
    let drafts = Drafts::open(&ana.location()).unwrap();
    drafts.put(&path(FILE), &typed("three", "3")).unwrap();
    assert_eq!(me.sees(FILE), ["ana changed 2..3"]);
    assert_eq!(me.view(FILE).other_changes[0].state, State::Unsaved);
    assert_eq!(me.changed_in("ana"), [FILE]);
    assert_eq!(ana.location().read(&path(FILE)).unwrap(), Some(typed("three", "3")));
    drafts.put(&path(FILE), &typed("three", "three")).unwrap();
    assert_eq!(me.sees(FILE), NOTHING);
    drafts.put(&path(FILE), &typed("three", "3")).unwrap();
    drafts.remove(&path(FILE)).unwrap();
    assert_eq!(me.sees(FILE), NOTHING);
}

#[test]
fn the_drafts_of_a_killed_editor_do_not_count_and_are_cleared_away() {
    let (_sandbox, me, ana) = pair();
    let drafts = Drafts::open(&ana.location()).unwrap();
    drafts.put(&path(FILE), &typed("three", "3")).unwrap();
    assert_eq!(Drafts::live(&me.location()).len(), 1);
    let files =
        || fs::read_dir(me.location().elbow_dir().join("drafts")).unwrap().map(|entry| entry.unwrap().path());
    let left_behind: Vec<_> = files().map(|file| (fs::read(&file).unwrap(), file)).collect();
    drop(drafts);
    // A kill leaves the files and takes the lock.
    left_behind.iter().for_each(|(bytes, file)| fs::write(file, bytes).unwrap());
    assert_eq!(Drafts::live(&me.location()), []);
    assert_eq!(me.sees(FILE), NOTHING);
    drop(Drafts::open(&me.location()).unwrap());
    assert_eq!(files().count(), 0);
}

#[test]
fn nothing_is_shared_of_an_ignored_file_unless_git_tracks_it() {
    let (_sandbox, me, ana) = pair();
    ana.write(".gitignore", "*.env\n*.txt\n");
    let drafts = Drafts::open(&ana.location()).unwrap();
    drafts.put(&path("secret.env"), &typed("one", "password")).unwrap();
    assert_eq!(Drafts::live(&me.location()), []);
    drafts.put(&path(FILE), &typed("one", "1")).unwrap();
    assert_eq!(me.sees(FILE), ["ana changed 0..1"]);
}

#[test]
fn a_damaged_or_deleted_cache_only_forgets() {
    let (_sandbox, me, _ana) = pair();
    let (cache, folder) = (Cache::new(&me.location()), me.location().elbow_dir().join("cache"));
    cache.put("test", b"key", &"value");
    assert_eq!(cache.get::<String>("test", b"key").as_deref(), Some("value"));
    let file = fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
    let mut bytes = fs::read(&file).unwrap();
    bytes[2] ^= 1;
    fs::write(&file, bytes).unwrap();
    assert_eq!(cache.get::<String>("test", b"key"), None);
    fs::remove_dir_all(me.location().elbow_dir()).unwrap();
    cache.put("test", b"key", &"again");
    assert_eq!(cache.get::<String>("test", b"key").as_deref(), Some("again"));
}

#[test]
fn the_unsaved_work_of_two_windows_on_one_worktree_adds_up() {
    let (_sandbox, me, ana) = pair();
    let windows = [("three", "3"), ("ten", "10")].map(|(old, new)| {
        let drafts = Drafts::open(&ana.location()).unwrap();
        drafts.put(&path(FILE), &typed(old, new)).unwrap();
        drafts
    });
    assert_eq!(me.sees(FILE), ["ana changed 2..3, 9..10"]);
    drop(windows);
}
