//! The SQLite file: its formats, its damage, and its batches.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use elbow::backend::{Backend, Sqlite};
use elbow::model::ErrorCode;
use elbow::model::ledger::*;
use rusqlite::Connection;
use tempfile::TempDir;

use crate::world::*;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ledger/fixtures").join(name)
}

/// Leaves a record of every kind.
fn fill(w: &World) {
    let [ana, bo] = w.join(["ana", "bo"]);
    w.ask(&ana, Observe(true));
    w.ask(&ana, declare("Stop leaking", "src/db.py docs"));
    w.ask(&ana, TakeLock { reason: Some("timeout".into()), ..lock("src/db.py:Pool") });
    w.ask(
        &ana,
        Renamed { worktree: "ana".into(), from: symbol("src/db.py:Pool"), to: symbol("src/db.py:Lake") },
    );
    w.ask(&ana, edited("src/db.py:Pool.get"));
    w.ask(&bo, queue("src/db.py"));
    w.ask(&bo, write(item("relies", "src/db.py:Pool.get")));
    w.ask(&ana, write(shaped("change", "src/db.py:Pool.get", "def get(timeout)")));
    w.ask(&bo, AskObserver("A or B?".into()));
    w.ask(&bo, Mute { add: vec!["bot/*".into()], remove: vec![] });
    w.ask(&bo, Dismiss { path: symbol("src/db.py").path, id: "f1".into() });
    w.ask(&bo, RecordCaller { key: "unused".into() });
    w.ask(&sub_agent("s", "child"), RecordCaller { key: "call".into() });
    w.backend.send(&greeting()).unwrap();
}

fn greeting() -> Request {
    Request { id: Some("1".into()), caller: named("ana"), action: say(Channel::Room, "hello").into() }
}

/// Reads a record of every kind.
fn recital(w: &World) -> String {
    let bo = named("bo");
    let read = (
        (
            w.ledger_overview(),
            w.files(&bo, "src/db.py"),
            w.ask(&bo, ReadLog::default()),
            w.ask(&bo, ShowContract(Some(1))),
        ),
        (w.ask(&sub_agent("s", "child"), LookUpCaller { key: "call".into() }), w.reply(&agent("s"), Who).me),
        w.backend.send(&greeting()).unwrap(),
        (w.ask(&bo, TakeUnanswered), w.ask(&bo, say(Channel::Thread(1), "@allthread")), w.inbox(&bo)),
    );
    // Format 1 did not mark the observer's messages.
    format!("{read:#?}").replace("from_observer: true", "from_observer: false")
}

fn tables(file: &Path) -> BTreeSet<String> {
    let connection = Connection::open(file).unwrap();
    let mut query = connection.prepare("SELECT substr(key, 1, instr(key, char(9))) FROM records").unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn a_ledger_of_every_released_format_opens_whole() {
    let fresh = TempDir::new().unwrap();
    fill(&open(fresh.path()));
    if let Some(name) = std::env::var_os("ELBOW_NEW_FIXTURE") {
        let connection = Connection::open(fresh.path().join("ledger.db")).unwrap();
        connection.execute("VACUUM INTO ?", [fixture(name.to_str().unwrap()).to_str()]).unwrap();
    }
    let kinds = tables(&fresh.path().join("ledger.db"));
    let (expected, mut covered) = (recital(&open(fresh.path())), BTreeSet::new());
    for old in fs::read_dir(fixture("")).unwrap() {
        let copy = TempDir::new().unwrap();
        fs::copy(old.unwrap().path(), copy.path().join("ledger.db")).unwrap();
        covered.extend(tables(&copy.path().join("ledger.db")));
        assert_eq!(recital(&open(copy.path())), expected);
    }
    assert!(covered.is_superset(&kinds), "{covered:?} lacks some of {kinds:?}");
}

#[test]
fn a_ledger_that_does_not_exist_reads_as_empty_and_is_not_created() {
    let folder = TempDir::new().unwrap();
    assert!(open(&folder.path().join("elbow")).held().is_empty());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_newer_ledger_is_refused_even_by_a_process_that_has_it_open() {
    let folder = TempDir::new().unwrap();
    let w = open(folder.path());
    w.join(["ana"]);
    Connection::open(folder.path().join("ledger.db"))
        .unwrap()
        .execute_batch("PRAGMA user_version = 99")
        .unwrap();
    for error in [w.error(&named("ana"), Who), w.error(&named("ana"), lock("a.py"))] {
        assert!(error.code == ErrorCode::VersionMismatch && error.message.contains("newer Elbow"), "{error}");
    }
}

#[test]
fn a_corrupt_ledger_is_reported_and_kept_until_it_is_moved_away() {
    let whole = fs::read(fixture("format-1.db")).unwrap();
    let scribbled = [&whole[..4_096], &vec![0xAB; whole.len() - 4_096]].concat();
    for bytes in
        [&b"not a database, but long enough to be taken for one"[..], b"", b"S", &whole[..5_000], &scribbled]
    {
        let folder = TempDir::new().unwrap();
        let (w, file) = (open(folder.path()), folder.path().join("ledger.db"));
        fs::write(&file, bytes).unwrap();
        for error in [w.error(&named("ana"), Who), w.error(&named("ana"), lock("a.py"))] {
            assert!(error.code == ErrorCode::LedgerCorrupt && error.message.contains("ledger.db"), "{error}");
        }
        assert_eq!(Sqlite::at(file.clone()).verify().unwrap_err().code, ErrorCode::LedgerCorrupt);
        assert!(fs::read(&file).unwrap() == bytes);
        fs::rename(&file, folder.path().join("kept")).unwrap();
        assert_eq!(w.reply(&named("ana"), lock("a.py")).cursor, 1);
    }
}

#[cfg(unix)]
#[test]
fn a_running_process_follows_a_ledger_that_was_replaced() {
    let folder = TempDir::new().unwrap();
    let running = open(folder.path());
    running.ask(&named("ana"), lock("a.py"));
    fs::remove_file(folder.path().join("ledger.db")).unwrap();
    open(folder.path()).ask(&named("bo"), lock("b.py"));
    running.ask(&named("ana"), lock("c.py"));
    assert_eq!(open(folder.path()).held(), ["bo b.py", "ana c.py"]);
}

#[test]
fn one_file_keeps_its_spaces_apart() {
    let folder = TempDir::new().unwrap();
    let ledger = Sqlite::in_folder(folder.path());
    let [ana, bo] =
        ["ana", "bo"].map(|name| Request { id: None, caller: named(name), action: lock("a.py").into() });
    let replies = [("one", &ana), ("one", &bo), ("two", &bo)]
        .map(|(space, request)| <dyn elbow::backend::Store>::apply(&ledger, space, request));
    assert_eq!(replies.iter().map(Result::is_ok).collect::<Vec<_>>(), [true, false, true]);
    assert_eq!((ledger.cursor("one"), ledger.wait(1, minutes(1))), (Ok(1), Ok(0)));
}
