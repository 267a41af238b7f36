//! Clients contend through two servers on one PostgreSQL, while all three are killed and restarted.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use elbow::backend::{Backend, Http, Postgres, Store};
use elbow::model::ledger::*;
use elbow::model::{ErrorCode, Result, Symbol};
use elbow::serve::tokens;

use crate::postgres::Cluster;
use crate::team::*;

const CLIENTS: usize = 64;
const SYMBOLS: [&str; 8] = ["a.py", "a.py:A", "a.py:A.f", "a.py:A.g", "a.py:b", "b.py:f", "b.py:g", "c.py"];

/// From when the client heard of the grant until it began to release.
struct Hold {
    label: String,
    symbol: Symbol,
    time: std::ops::Range<Instant>,
}

#[derive(Default)]
struct Progress {
    holds: AtomicUsize,
    failures: AtomicUsize,
    is_over: AtomicBool,
}

/// `ELBOW_KILLS=300` makes it a long run.
#[test]
fn no_grants_overlap_and_no_acknowledged_write_is_lost() {
    let kills = std::env::var("ELBOW_KILLS").map_or(6, |kills| kills.parse().unwrap());
    let cluster = Cluster::start();
    let mut team = Team::start(Some(cluster.url.clone()), &[]);
    let mut second = team.serve(&free_address());
    let (urls, store) = ([team.server.url.clone(), second.url.clone()], Postgres::new(&cluster.url).unwrap());
    let progress = Arc::new(Progress::default());
    let start = |seed| {
        let (token, _) = tokens::create(&store, &format!("c{seed}"), "shop").unwrap();
        let (servers, progress) = (urls.each_ref().map(|url| client(url, &token)), progress.clone());
        thread::spawn(move || contend(seed as u64, &servers, &progress))
    };
    let clients: Vec<_> = (0..CLIENTS).map(start).collect();
    let work_goes_on = || {
        let before = progress.holds.load(Ordering::Relaxed);
        eventually(|| progress.holds.load(Ordering::Relaxed) > before + 25);
    };
    for kill in 0..kills {
        work_goes_on();
        match kill % 3 {
            0 => team.restart(),
            1 => {
                second.kill();
                work_goes_on();
                second = team.serve(second.address());
            }
            _ => {
                cluster.kill();
                cluster.recover();
            }
        }
    }
    work_goes_on();
    progress.is_over.store(true, Ordering::Relaxed);
    let mut holds: Vec<_> = clients.into_iter().flat_map(|client| client.join().unwrap()).collect();

    holds.sort_by_key(|hold| hold.time.start);
    for (index, hold) in holds.iter().enumerate() {
        let mut meanwhile = holds[index + 1..].iter().take_while(|later| later.time.start < hold.time.end);
        assert!(meanwhile.all(|other| !other.symbol.overlaps(&hold.symbol)), "{} was overlapped", hold.label);
    }
    let mut open: HashMap<String, Symbol> = HashMap::new();
    let mut logged = Vec::new();
    for entry in whole_log(&store) {
        let (label, symbol) = (entry.text.unwrap(), entry.symbols[0].clone());
        if entry.event == Event::Locked {
            assert!(open.values().all(|held| !held.overlaps(&symbol)), "{label} was granted over {open:?}");
            open.insert(label, symbol);
        } else {
            assert_eq!(open.remove(&label), Some(symbol), "{label}");
            logged.push(label);
        }
    }
    let mut acknowledged: Vec<_> = holds.into_iter().map(|hold| hold.label).collect();
    acknowledged.sort();
    logged.sort();
    assert!(
        open.is_empty() && logged == acknowledged,
        "{} of {}, {open:?}",
        logged.len(),
        acknowledged.len()
    );
    let failures = progress.failures.load(Ordering::Relaxed);
    assert!(failures > 0, "no client noticed a kill");
    println!("{kills} kills, {} grants, {failures} failed calls", logged.len());
}

fn contend(seed: u64, servers: &[Http; 2], progress: &Progress) -> Vec<Hold> {
    let (mut random, mut holds) = (fastrand::Rng::with_seed(seed), Vec::new());
    // The same id goes to either server until one of them answers.
    let mut routes = random.fork();
    let mut send = |id: String, action: Action| -> Result<Answer> {
        let (request, mut answer) = (Request { id: Some(id), caller: Caller::default(), action }, None);
        eventually(|| match servers[routes.usize(..2)].send(&request) {
            Err(error) if matches!(error.code, ErrorCode::LedgerUnreachable | ErrorCode::LedgerBusy) => {
                progress.failures.fetch_add(1, Ordering::Relaxed);
                false
            }
            reply => answer.replace(reply.map(|reply| reply.answer)).is_none(),
        });
        answer.unwrap()
    };
    for round in (0..).take_while(|_| !progress.is_over.load(Ordering::Relaxed)) {
        let (label, symbol) =
            (format!("{seed}.{round}"), random.choice(SYMBOLS).unwrap().parse::<Symbol>().unwrap());
        let lock =
            TakeLock { symbols: vec![symbol.clone()], reason: Some(label.clone()), ..TakeLock::default() };
        if let Err(error) = send(format!("lock {label}"), lock.into()) {
            assert_eq!(error.code, ErrorCode::LockConflict, "{label}: {error}");
            continue;
        }
        let granted = Instant::now();
        thread::sleep(Duration::from_millis(random.u64(..10)));
        let (time, summary) = (granted..Instant::now(), Some(label.clone()));
        let released =
            send(format!("release {label}"), Release { all: true, summary, ..Release::default() }.into());
        assert!(matches!(&released, Ok(Answer::Release(ended)) if ended.len() == 1), "{label}: {released:?}");
        holds.push(Hold { label, symbol, time });
        progress.holds.fetch_add(1, Ordering::Relaxed);
    }
    holds
}

fn whole_log(store: &dyn Store) -> Vec<Entry> {
    let mut log: Vec<Entry> = Vec::new();
    loop {
        let page = Page { after: Some(log.last().map_or(0, |last| last.id)), ..Page::default() };
        let request = Request { id: None, caller: Caller::default(), action: ReadLog(page).into() };
        match store.apply("shop", &request).unwrap().typed::<ReadLog>().unwrap().answer {
            entries if entries.is_empty() => return log,
            entries => log.extend(entries),
        }
    }
}
