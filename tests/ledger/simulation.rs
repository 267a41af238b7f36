//! Many actors drive the real rules from a seed, through clock jumps and a network that drops, delays
//! and repeats requests. `ELBOW_SEEDS=FIRST..END` chooses the seeds.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use elbow::model::ledger::*;
use elbow::model::{Result, Time, limits};
use fastrand::Rng;

use crate::world::*;

const PLACES: [&str; 8] =
    ["a.py", "a.py:A", "a.py:A.f", "a.py:A.g", "a.py:AB", "b.rs", "b.rs:B::f", "b.rs:B"];
const ACTORS: [&str; 6] = ["ana", "bo", "cy", "di", "ed", "flo"];

#[test]
fn locks_never_overlap_messages_arrive_once_and_every_waiter_is_served_or_told() {
    let seeds = std::env::var("ELBOW_SEEDS").unwrap_or("0..12".into());
    let (first, end) = seeds.split_once("..").expect("ELBOW_SEEDS is FIRST..END");
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let run = std::panic::catch_unwind(|| Simulation::new(seed).run(400));
        assert!(run.is_ok(), "replay with ELBOW_SEEDS={seed}..{}", seed + 1);
    }
}

#[test]
fn the_ledger_stops_growing_under_steady_use() {
    let mut ledger = Simulation::new(0);
    let mut sizes = Vec::new();
    for round in 0..600 {
        ledger.now = ledger.now + Duration::from_secs(2 * 86_400);
        let (caller, place) = (agent(&round.to_string()), format!("f{round}.py:f"));
        let actions: [Action; 6] = [
            write(item("change", &place)).into(),
            lock(&place).into(),
            edited(&place).into(),
            say(Channel::Room, "hello").into(),
            AskObserver("why?".into()).into(),
            RecordCaller { key: place.clone() }.into(),
        ];
        for (id, action) in actions.into_iter().enumerate() {
            ledger.apply(&Request { id: Some(id.to_string()), caller: caller.clone(), action }).unwrap();
        }
        sizes.push(ledger.records.len());
    }
    let peak = |rounds: std::ops::Range<usize>| *sizes[rounds].iter().max().unwrap();
    assert!(peak(450..600) * 10 < peak(250..400) * 11, "{:?}", (peak(250..400), peak(450..600)));
}

struct Simulation {
    random: Rng,
    records: MemoryRecords,
    now: Time,
    in_flight: Vec<Request>,
    /// The first reply to each request, by its id.
    replies: BTreeMap<String, Result<Reply<Answer>>>,
    /// By reader, the texts that were sent to it and those that it has taken.
    sent: BTreeMap<String, Vec<String>>,
    taken: BTreeMap<String, Vec<Message>>,
    /// Who waits for what, as of the last request.
    queue: Vec<Waiter>,
}

impl Simulation {
    fn new(seed: u64) -> Self {
        let (records, replies, sent, taken) = Default::default();
        Self {
            random: Rng::with_seed(seed),
            records,
            now: START,
            in_flight: vec![],
            replies,
            sent,
            taken,
            queue: vec![],
        }
    }

    fn run(mut self, steps: usize) {
        for name in ACTORS {
            self.deliver(&request(name, format!("hello {name}"), Heartbeat.into()));
        }
        for step in 0..steps {
            let seconds = match self.random.u8(..100) {
                0 => -self.random.i64(0..7_200),
                1 => self.random.i64(0..7_200),
                2 => -self.random.i64(0..90),
                _ => self.random.i64(0..20),
            };
            // A client stops retrying long before a receipt is swept.
            let is_recent =
                |request: &Request| step - request.id.as_ref().unwrap().parse::<usize>().unwrap() < 20;
            self.in_flight.retain(|request| seconds.abs() < 100 && is_recent(request));
            self.now = Time(self.now.0 + seconds * 1_000);
            let name = ACTORS[self.random.usize(..ACTORS.len())];
            let action = self.action(step);
            let copies = [0, 1, 1, 1, 1, 1, 2, 3][self.random.usize(..8)];
            self.in_flight.extend(vec![request(name, step.to_string(), action); copies]);
            while self.in_flight.len() > self.random.usize(..4) {
                let request = self.in_flight.swap_remove(self.random.usize(..self.in_flight.len()));
                self.deliver(&request);
            }
        }
        self.now = self.now + 2 * limits::LEASE_MAX;
        for name in ACTORS {
            for page in 0..3 {
                self.deliver(&request(name, format!("last {name} {page}"), TakeInbox::default().into()));
            }
            let taken = self.taken.remove(name).unwrap_or_default();
            assert!(taken.is_sorted_by(|a, b| a.id < b.id), "{name} got a message twice");
            let said: Vec<_> = taken
                .into_iter()
                .filter(|message| message.text.starts_with("note"))
                .map(|message| message.text)
                .collect();
            assert_eq!(said, self.sent.remove(name).unwrap_or_default(), "messages for {name}");
        }
        assert_eq!(self.queue, []);
    }

    fn action(&mut self, step: usize) -> Action {
        let random = &mut self.random;
        let mut place = || PLACES[random.usize(..PLACES.len())];
        let (one, other) = (place(), place());
        let some = if random.u8(..4) == 0 { format!("{one} {other}") } else { one.to_owned() };
        let name = ACTORS[random.usize(..ACTORS.len())];
        match random.u8(..26) {
            0..3 => TakeLock { ttl: Some(minutes(random.u64(1..10))), ..lock(&some) }.into(),
            3..8 => queue(&some).into(),
            8..10 => Release { force: random.u8(..4) == 0, ..release(one) }.into(),
            10..13 => Release { all: true, ..Release::default() }.into(),
            13 => edited(one).into(),
            14 => Renamed { worktree: name.into(), from: symbol(one), to: symbol(other) }.into(),
            15 => TellWhenFree(symbol(one)).into(),
            16 => LeaveQueue::default().into(),
            17 => EndSession.into(),
            18 => say(to(name), &format!("note {step}")).into(),
            19 => say(Channel::Room, &format!("note {step} for @{name}")).into(),
            20 => TakeInbox { after: None, limit: Some(random.usize(1..20)) }.into(),
            21 => AskObserver("why?".into()).into(),
            22 => write(shaped(["relies", "change", "add"][random.usize(..3)], one, name)).into(),
            23 => judge(random.u64(1..8), Verdict::WORDS[random.usize(..4)].parse().unwrap()).into(),
            24 => Finish::default().into(),
            _ => Heartbeat.into(),
        }
    }

    fn apply(&mut self, request: &Request) -> Result<Reply<Answer>> {
        let outcome = apply(&self.records, request, self.now).unwrap();
        commit(&mut self.records, outcome.writes);
        outcome.reply
    }

    fn read<A: Ask>(&mut self, name: &str, ask: A) -> A::Answer {
        self.apply(&request(name, String::new(), ask.into())).unwrap().typed::<A>().unwrap().answer
    }

    fn deliver(&mut self, request: &Request) {
        let (name, id) = (&request.caller.name, request.id.clone().unwrap());
        let reply = self.apply(request);
        if let Some(first) = self.replies.get(&id) {
            return assert_eq!(&reply, first, "a retry got another reply");
        }

        if reply.as_ref().is_err_and(|error| !error.code.is_refusal()) {
            return;
        }
        self.replies.insert(id, reply.clone());
        let board = self.read("onlooker", Overview);
        match reply.map(|reply| reply.answer) {
            Ok(Answer::Say(message)) => {
                let reads = |reader: &&str| message.to.as_ref().map_or(reader != name, |to| to == reader);
                for reader in ACTORS.into_iter().filter(reads) {
                    self.sent.entry(reader.into()).or_default().push(message.text.clone());
                }
            }
            Ok(Answer::TakeInbox(inbox)) => {
                self.taken.entry(name.clone()).or_default().extend(inbox.messages)
            }
            Ok(Answer::TakeLock(granted) | Answer::Queue(QueueResult::Granted(granted))) => {
                assert!(granted.locks.iter().all(|lease| board.locks.contains(lease)), "a grant was lost");
            }
            _ => {}
        }
        self.check_locks();
        self.check_queue(request, board);
    }

    /// Holds the stored leases against each other, live or not: the clock may yet make any of them live.
    fn check_locks(&self) {
        let stored = self.records.iter().filter(|(key, _)| key.starts_with("lease\t"));
        let leases: Vec<Lock> = stored.map(|(_, value)| serde_json::from_str(value).unwrap()).collect();
        for (a, b) in leases.iter().flat_map(|a| leases.iter().map(move |b| (a, b))) {
            assert!(a.who == b.who || !a.names().any(|name| b.overlaps(name)), "{a:?} overlaps {b:?}");
        }
    }

    fn check_queue(&mut self, request: &Request, board: LedgerOverview) {
        for (place, waiter) in board.queue.iter().enumerate() {
            let wanted = |symbol: &_| waiter.lock.symbols.iter().any(|mine| mine.overlaps(symbol));
            let held = board.locks.iter().any(|lease| lease.who != waiter.who && lease.names().any(wanted));
            let promised =
                board.queue[..place].iter().any(|other| other.takes && other.lock.symbols.iter().any(wanted));
            assert!(held || promised, "nothing is in the way of {waiter:?}");
        }
        let still: BTreeSet<_> = board.queue.iter().map(|waiter| waiter.id).collect();
        for gone in std::mem::replace(&mut self.queue, board.queue)
            .iter()
            .filter(|waiter| !still.contains(&waiter.id))
        {
            let own_doing = gone.who == request.caller.name
                && matches!(
                    request.action,
                    Action::LeaveQueue(_) | Action::EndSession(_) | Action::TakeLock(_) | Action::Queue(_)
                );
            let notices = self.read(&gone.who, History { channel: to(&gone.who), page: Page::default() });
            let symbol = format!("`{}`", gone.lock.symbols[0]);
            let told = notices.iter().any(|notice| notice.at == self.now && notice.text.contains(&symbol));
            assert!(own_doing || told, "{gone:?} was neither served nor told");
        }
    }
}

fn request(name: &str, id: String, action: Action) -> Request {
    Request { id: Some(id), caller: named(name), action }
}
