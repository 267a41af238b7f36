//! Real processes on one file: racing, killed, stopped, out of disk and in a read-only sandbox.
//! Each test starts this binary again to run itself, and `child_folder` tells the child apart.

use std::io::{BufRead, BufReader, Lines, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use elbow::backend::{Backend, Sqlite};
use elbow::model::ledger::*;
use elbow::model::{ErrorCode, Time};
use tempfile::TempDir;

use crate::world::*;

fn child_folder() -> Option<PathBuf> {
    std::env::var_os("ELBOW_TEST_CHILD").map(PathBuf::from)
}

struct Process {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Process {
    /// Runs the current test as a child, after the words of `wrapper`.
    fn start(folder: &Path, wrapper: &[&str]) -> Self {
        let (binary, thread) = (std::env::current_exe().unwrap(), std::thread::current());
        let words =
            [wrapper, &[binary.to_str().unwrap(), "--exact", thread.name().unwrap(), "--nocapture", "-q"]]
                .concat();
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .env("ELBOW_TEST_CHILD", folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    /// The next line that the child marked with `> `.
    fn said(&mut self) -> Option<String> {
        self.lines.find_map(|line| Some(line.ok()?.strip_prefix("> ")?.to_owned()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn await_closed_stdin() {
    std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
}

#[test]
fn exactly_one_of_many_processes_wins_a_lock_at_the_very_first_use() {
    if let Some(folder) = child_folder() {
        println!("> ready");
        await_closed_stdin();
        let (w, me) = (open(&folder), agent(&std::process::id().to_string()));
        w.ask(&me, Overview);
        return println!("> {:?}", w.backend.ask(&me, lock("a.py:f")).map(drop).map_err(|error| error.code));
    }
    for _ in 0..10 {
        let folder = TempDir::new().unwrap();
        let mut racers: Vec<_> = (0..24).map(|_| Process::start(&folder.path().join("elbow"), &[])).collect();
        racers.iter_mut().for_each(|racer| assert_eq!(racer.said().unwrap(), "ready"));
        racers.iter_mut().for_each(|racer| drop(racer.child.stdin.take()));
        let mut results: Vec<_> = racers.iter_mut().map(|racer| racer.said().unwrap()).collect();
        results.sort();
        assert_eq!(results, [vec!["Err(LockConflict)"; 23], vec!["Ok(())"]].concat());
    }
}

#[test]
fn a_thousand_killed_writers_lose_no_acknowledged_write() {
    if let Some(folder) = child_folder() {
        let (w, id) = (open(&folder), std::process::id());
        println!("> ready");
        for n in 0.. {
            let place = format!("{id}-{}.py:f{n}", fastrand::u32(..));
            w.ask(&named("writer"), lock(&format!("{place}.a {place}.b")));
            println!("> {place}");
        }
    }
    let mut random = fastrand::Rng::with_seed(1);
    let mut total = 0;
    // A new folder now and then, so that some kills fall on the ledger's creation.
    for _ in 0..20 {
        let (folder, mut acknowledged) = (TempDir::new().unwrap(), Vec::new());
        for _ in 0..25 {
            for mut writer in [(); 2].map(|()| Process::start(folder.path(), &[])) {
                writer.said().unwrap();
                std::thread::sleep(Duration::from_micros(random.u64(..4_000)));
                writer.child.kill().unwrap();
                acknowledged.extend(std::iter::from_fn(|| writer.said()));
            }
        }
        Sqlite::in_folder(folder.path()).verify().unwrap();
        let held = std::collections::BTreeSet::from_iter(open(folder.path()).held());
        assert!(acknowledged.iter().all(|place| held.contains(&format!("writer {place}.a"))));
        assert!(held.iter().all(|lock| {
            ["a", "b"].iter().all(|half| held.contains(&format!("{}{half}", &lock[..lock.len() - 1])))
        }));
        total += acknowledged.len();
    }
    assert!(total > 0, "every writer was killed before it wrote");
}

#[test]
fn a_stopped_writer_delays_no_reader_and_no_writer_for_ever() {
    if let Some(folder) = child_folder() {
        // The store asks for the time in the middle of its transaction.
        let stalled = Sqlite::in_folder(&folder).with_clock(Arc::new(|| {
            println!("> writing");
            await_closed_stdin();
            Time::now()
        }));
        return drop((&stalled as &dyn Backend).ask(&named("bo"), lock("b.py")));
    }
    let folder = TempDir::new().unwrap();
    let patience = Duration::from_millis(50);
    let hasty =
        World::new(|clock| (Sqlite::in_folder(folder.path()).with_clock(clock).with_patience(patience), ()));
    hasty.ask(&named("ana"), lock("a.py"));
    let mut holder = Process::start(folder.path(), &[]);
    holder.said().unwrap();
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -STOP {}", holder.child.id())])
            .status()
            .unwrap()
            .success()
    );
    for _ in 0..2 {
        assert_eq!(hasty.error(&named("ana"), lock("c.py")).code, ErrorCode::LedgerBusy);
        assert_eq!(open(folder.path()).held(), ["ana a.py"]);
    }
    drop(holder);
    open(folder.path()).ask(&named("ana"), lock("c.py"));
    assert_eq!(hasty.held(), ["ana a.py", "ana c.py"]);
}

/// Runs the current test in its own mount namespace, after `mount`, and expects it to pass.
#[cfg(target_os = "linux")]
fn pass_after(mount: &str, folder: &Path) {
    let script = format!("mount {mount} \"$ELBOW_TEST_CHILD\" && exec \"$@\"");
    let mut process = Process::start(folder, &["unshare", "-rm", "sh", "-c", &script, "sh"]);
    assert_eq!(process.said().as_deref(), Some("passed"), "this test needs `unshare -rm`");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_refuses_the_write_and_keeps_the_rest() {
    let Some(folder) = child_folder() else {
        return pass_after("-t tmpfs -o size=1m tmpfs", TempDir::new().unwrap().path());
    };
    let ballast = folder.join("ballast");
    std::fs::write(&ballast, vec![0; 400 << 10]).unwrap();
    let take = |n: usize| {
        open(&folder)
            .backend
            .ask(&named("ana"), TakeLock { reason: Some("x".repeat(4_000)), ..lock(&format!("a.py:f{n}")) })
    };
    let (granted, error) = (0..).find_map(|n| Some((n, take(n).err()?))).unwrap();
    assert!(granted > 0 && error.message.contains("is full"), "{error}");
    assert_eq!(open(&folder).held().len(), granted);
    std::fs::remove_file(ballast).unwrap();
    take(granted).unwrap();
    Sqlite::in_folder(&folder).verify().unwrap();
    println!("> passed");
}

#[cfg(target_os = "linux")]
#[test]
fn in_a_read_only_sandbox_reads_work_and_a_write_says_why_not() {
    let Some(folder) = child_folder() else {
        let folder = TempDir::new().unwrap();
        open(folder.path()).ask(&named("ana"), lock("a.py"));
        return pass_after("--bind -o ro \"$ELBOW_TEST_CHILD\"", folder.path());
    };
    assert_eq!(open(&folder).held(), ["ana a.py"]);
    for folder in [folder.join("unborn"), folder] {
        let error = open(&folder).error(&named("bo"), lock("b.py"));
        assert!(error.code == ErrorCode::LedgerReadOnly && error.hint.unwrap().contains("elbow init"));
    }
    println!("> passed");
}
