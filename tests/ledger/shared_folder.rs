//! A ledger in a folder that two kernels share. The tests stand in for the other kernel by leaving its files.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use elbow::backend::{Backend, Sqlite};
use elbow::model::ErrorCode;
use tempfile::TempDir;

use crate::world::*;

fn mark_as_shared(folder: &Path) {
    fs::write(folder.join("ledger.db-shared"), "shared").unwrap();
}

#[test]
fn a_running_process_keeps_its_records_and_stops_using_shared_memory() {
    let folder = TempDir::new().unwrap();
    let host = open(folder.path());
    host.ask(&named("ana"), lock("a.py"));
    mark_as_shared(folder.path());
    open(folder.path()).ask(&named("bo"), lock("b.py"));
    assert_eq!(host.error(&named("ana"), lock("b.py")).code, ErrorCode::LockConflict);

    fs::remove_file(folder.path().join("ledger.db-shm")).unwrap();
    host.ask(&named("ana"), lock("c.py"));
    assert!(!folder.path().join("ledger.db-shm").exists());

    fs::remove_file(folder.path().join("ledger.db-shared")).unwrap();
    assert_eq!(host.held(), ["ana a.py", "bo b.py", "ana c.py"]);
}

#[test]
fn racing_readers_and_writers_lose_nothing() {
    let folder = TempDir::new().unwrap();
    mark_as_shared(folder.path());
    std::thread::scope(|scope| {
        for name in ["ana", "bo", "cy"] {
            let world = open(folder.path());
            scope.spawn(move || {
                for number in 0..20 {
                    world.ask(&named(name), lock(&format!("{name}{number}.py")));
                    assert!(world.held().len() > number);
                }
            });
        }
    });
    assert_eq!(open(folder.path()).held().len(), 60);
    Sqlite::in_folder(folder.path()).verify().unwrap();
}

#[test]
fn the_other_kernels_turn_is_respected_until_it_is_abandoned() {
    let folder = TempDir::new().unwrap();
    mark_as_shared(folder.path());
    let turn = folder.path().join("ledger.db-turn");
    let impatient = Sqlite::in_folder(folder.path())
        .with_clock(Arc::new(|| START))
        .with_patience(Duration::from_millis(50));
    let backend: &dyn Backend = &impatient;
    backend.ask(&named("ana"), lock("a.py")).unwrap();

    // A process that was killed on this side is known to be dead, because its file lock has ended.
    fs::write(&turn, format!("{} 1", elbow::platform::files::lock_domain(folder.path()))).unwrap();
    backend.ask(&named("ana"), lock("b.py")).unwrap();

    fs::write(&turn, "elsewhere 1").unwrap();
    assert_eq!(backend.ask(&named("ana"), lock("c.py")).unwrap_err().code, ErrorCode::LedgerBusy);
    assert_eq!(impatient.cursor(Sqlite::LOCAL).unwrap_err().code, ErrorCode::LedgerBusy);
    assert_eq!(open(folder.path()).held(), ["ana a.py", "ana b.py"]);
    assert!(!turn.exists());
}
