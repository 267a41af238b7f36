//! Group commit: the requests for a space share a transaction, which decides each as it arrives.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::context::Context;
use super::feed::{Event, Feed};
use super::metrics::Metrics;
use crate::backend::Store;
use crate::model::ledger::{Pending, Writes};
use crate::model::{Error, Result};

/// These bound how long the first request of a group waits for the last.
const GROUP_MAX: usize = 256;
const GATHER_MAX: Duration = Duration::from_millis(2);

pub enum Message {
    Job(Job),
    /// Another process may have written.
    Look,
    EndStreams,
}

pub struct Job {
    pub space: String,
    pub writes: bool,
    pub work: Box<dyn FnOnce(&mut Context) + Send>,
    pub committed: oneshot::Sender<Result<()>>,
}

/// The one thread that uses the store for its spaces.
pub struct Committer {
    store: Arc<dyn Store>,
    metrics: Arc<Metrics>,
    queue: Queue,
    feeds: HashMap<String, Feed>,
    is_closing: bool,
    next_group: Group,
}

/// Writers that were just answered tend to be back at once, and waiting a moment for them saves a commit.
/// A lone writer never waits.
#[derive(Default)]
struct Group {
    expected: usize,
    timeout: Duration,
}

impl Committer {
    pub fn new(store: Arc<dyn Store>, metrics: Arc<Metrics>, messages: Receiver<Message>) -> Self {
        let queue = Queue { messages, taken: VecDeque::new() };
        Self { store, metrics, queue, feeds: HashMap::new(), is_closing: false, next_group: Group::default() }
    }

    /// Ends when nobody can send it any more.
    pub fn run(mut self) {
        while let Some(message) = self.queue.next() {
            match message {
                Message::Job(first) => {
                    let space = first.space.clone();
                    let jobs = [first].into_iter().chain(self.queue.waiting_for(&space)).collect();
                    self.commit(&space, jobs);
                }
                Message::Look => {
                    // One look answers every cue so far.
                    self.queue.taken.retain(|message| !matches!(message, Message::Look));
                    for space in Vec::from_iter(self.feeds.keys().cloned()) {
                        self.commit(&space, Vec::new());
                    }
                }
                Message::EndStreams => {
                    self.is_closing = true;
                    self.feeds.clear();
                }
            }
        }
    }

    fn commit(&mut self, space: &str, jobs: Vec<Job>) {
        let writes = jobs.iter().any(|job| job.writes);
        let mut feed = self.feeds.remove(space).filter(Feed::is_followed);
        let (mut jobs, mut served, mut writers) = (jobs.into_iter(), Vec::new(), 0);
        let mut decided = Instant::now();
        let committed = self.store.decide(space, writes, |base, now| {
            let records = Pending { base, writes: Writes::new() };
            let mut context = Context { records, now, feed: &mut feed, is_closing: self.is_closing };
            let Group { expected, timeout } = self.next_group;
            let end = Instant::now() + timeout;
            // Only with the right to write is the view still current for a request that comes later.
            let mut latecomer = |served: usize| {
                let until = if served < expected { end } else { Instant::now() };
                (writes && served < GROUP_MAX).then(|| self.queue.next_for(space, until))?
            };
            while let Some(job) = jobs.next().or_else(|| latecomer(served.len())) {
                // Whoever has given up waiting is not served behind their back.
                if !job.committed.is_closed() {
                    // A rule that panics has written nothing, and fails only its own request.
                    let _ = catch_unwind(AssertUnwindSafe(|| (job.work)(&mut context)));
                }
                writers += usize::from(job.writes);
                served.push(job.committed);
            }
            decided = Instant::now();
            Ok((Event::next(&mut context)?, context.records.writes))
        });
        self.metrics.transacted(committed.is_ok());
        if writes {
            let waiting = self.queue.look_ahead().iter().filter(|it| matches!(it, Message::Job(_)));
            let timeout = decided.elapsed().min(GATHER_MAX);
            self.next_group = Group { expected: writers + waiting.count(), timeout };
        }
        for waiting in served.into_iter().chain(jobs.map(|job| job.committed)) {
            let _ = waiting.send(committed.as_ref().map(drop).map_err(Error::clone));
        }
        // A failure drops the feed, which ends its streams: their clients must know that they hear nothing.
        match (committed, feed) {
            (Ok(event), Some(mut feed)) => {
                event.into_iter().for_each(|event| feed.publish(event));
                self.feeds.insert(space.to_owned(), feed);
            }
            (Ok(_), None) => {}
            (Err(error), _) => tracing::error!(space, error = error.message, "a transaction failed"),
        }
    }
}

/// The channel, with a look ahead.
struct Queue {
    messages: Receiver<Message>,
    taken: VecDeque<Message>,
}

impl Queue {
    fn next(&mut self) -> Option<Message> {
        self.taken.pop_front().or_else(|| self.messages.recv().ok())
    }

    /// What has come, up to a group's worth.
    fn look_ahead(&mut self) -> &VecDeque<Message> {
        let room = GROUP_MAX.saturating_sub(self.taken.len());
        self.taken.extend(self.messages.try_iter().take(room));
        &self.taken
    }

    /// Takes out the jobs that have come for a space.
    fn waiting_for(&mut self, space: &str) -> Vec<Job> {
        let mut jobs = Vec::new();
        for _ in 0..self.look_ahead().len() {
            match self.taken.pop_front() {
                Some(Message::Job(job)) if job.space == space => jobs.push(job),
                other => self.taken.extend(other),
            }
        }
        jobs
    }

    /// There is none while another space waits.
    fn next_for(&mut self, space: &str, until: Instant) -> Option<Job> {
        while self.taken.iter().all(|message| matches!(message, Message::Look)) {
            match self.messages.recv_timeout(until.saturating_duration_since(Instant::now())).ok()? {
                Message::Job(job) if job.space == space => return Some(job),
                other => self.taken.push_back(other),
            }
        }
        None
    }
}
