//! The ledger stays bounded, and still has what a copy needs.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use elbow::backend::{Backend, Memory};
use elbow::model::ledger::*;
use elbow::model::{Time, limits};

use crate::world::*;

/// How many records a table has after each 500 requests, which come `step` milliseconds apart.
fn growth(table: &str, step: i64, mut id: impl FnMut(i64) -> String) -> Vec<usize> {
    let time = Arc::new(AtomicI64::new(START.0));
    let clock = time.clone();
    let ledger = Memory::new(MemoryRecords::new(), Arc::new(move || Time(clock.load(Ordering::SeqCst))));
    let mut sizes = Vec::new();
    for _ in 0..6 {
        for _ in 0..250 {
            for action in [lock("a.py").into(), release("a.py").into()] {
                let id = Some(id(time.fetch_add(step, Ordering::SeqCst)));
                ledger.send(&Request { id, caller: named("ana"), action }).unwrap();
            }
        }
        sizes.push(ledger.records().keys().filter(|key| key.starts_with(table)).count());
    }
    sizes
}

#[test]
fn receipts_go_however_clients_choose_their_ids() {
    let step = limits::RECEIPT_LASTS.as_millis() as i64 / 100;
    let mut random = fastrand::Rng::with_seed(1);
    let by_time = growth("receipt", step, |now| format!("{now:012x}"));
    let by_chance = growth("receipt", step, |_| format!("{:016x}", random.u64(..)));
    for sizes in [by_time, by_chance] {
        assert!(sizes.iter().all(|size| (100..400).contains(size)), "{sizes:?}");
    }
}

#[test]
fn the_log_keeps_what_is_recent_and_little_more() {
    let sizes = growth("log", limits::RETENTION.as_millis() as i64 / 100, |now| now.to_string());
    assert!(sizes.iter().all(|size| (100..150).contains(size)), "{sizes:?}");
}

#[test]
fn the_changes_stop_growing() {
    let sizes = growth("feed", 1, |now| now.to_string());
    assert!(sizes[0] < sizes[2] && sizes[2] == sizes[5], "{sizes:?}");
}

#[test]
fn a_copy_gets_exactly_what_it_lacks_for_as_long_as_changes_are_kept() {
    let (w, ana) = (World::memory(), named("ana"));
    let kept = limits::CHANGES_KEPT;
    for cursor in 1..=2 * kept + 20 {
        assert_eq!(w.reply(&ana, lock(&format!("f{cursor}.py"))).cursor, cursor);
        if cursor < 2 * kept {
            continue;
        }
        for behind in [0, 1, 9, kept] {
            let Changes { whole, writes } = w.ask(&ana, ChangesAfter(cursor - behind));
            let leases = writes.keys().filter(|key| key.starts_with("lease\t")).count();
            assert_eq!((whole, leases as u64), (false, behind), "at {cursor}");
        }
    }
    assert!(w.ask(&ana, ChangesAfter(kept + 19)).whole);
}
