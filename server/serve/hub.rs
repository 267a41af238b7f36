//! Group commit: all that arrived for a space while its last transaction ran shares the next one.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::Member;
use super::feed::{Event, Feed};
use super::metrics::Metrics;
use crate::backend::wire::{Since, Update};
use crate::backend::{SHARDS, Store, shard, typed};
use crate::model::ledger::{self, Answer, Caller, ChangesAfter, Pending, Reply, Request, Writes};
use crate::model::{Error, ErrorCode, Result, Time, limits};

/// Spaces that someone follows are read this often, in case a cue was lost.
const POLL: Duration = Duration::from_secs(1);
/// Cues that come faster than this, as they do under load, are taken together.
const CUE_STEP: Duration = Duration::from_millis(5);
/// These bound how long the first request of a group waits for the last.
const GROUP_MAX: usize = 256;
const GATHER_MAX: Duration = Duration::from_millis(2);

/// The way to the threads that use the store.
pub struct Hub {
    workers: Arc<[SyncSender<Message>]>,
}

/// A space within a transaction, as the earlier requests of the group have left it.
pub struct Turn<'a> {
    pub records: Pending<'a>,
    pub now: Time,
    /// There while anyone follows the space.
    pub feed: &'a mut Option<Feed>,
    pub is_closing: bool,
}

enum Message {
    Job(Job),
    /// Another process may have written.
    Look,
    EndStreams,
}

impl Message {
    fn writes(&self) -> bool {
        matches!(self, Self::Job(job) if job.writes)
    }
}

struct Job {
    space: String,
    writes: bool,
    work: Box<dyn FnOnce(&mut Turn) + Send>,
    committed: oneshot::Sender<Result<()>>,
}

impl Hub {
    /// The threads end when the hub is dropped.
    pub fn start(store: &Arc<dyn Store>, metrics: &Arc<Metrics>) -> Self {
        let start_worker = |_| {
            let (sender, messages) = mpsc::sync_channel(limits::SERVER_QUEUE_MAX);
            let (store, metrics) = (store.clone(), metrics.clone());
            thread::spawn(|| {
                Worker { store, metrics, feeds: HashMap::new(), is_closing: false }.run(messages)
            });
            sender
        };
        let workers: Arc<[_]> = (0..SHARDS).map(start_worker).collect();
        let (store, cued) = (store.clone(), Arc::downgrade(&workers));
        let metrics = metrics.clone();
        thread::spawn(move || pass_on_cues(&*store, &cued, &metrics));
        Self { workers }
    }

    /// Runs `work` in the member's space if their token is still good.
    pub async fn run_as<T: Send + 'static>(
        &self,
        member: &Member,
        writes: bool,
        work: impl FnOnce(&mut Turn) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let bearer = member.clone();
        self.run(&member.space, writes, move |turn| bearer.confirm(&turn.records).and_then(|()| work(turn)))
            .await
    }

    /// Returns once all that `work` has seen or written is durable.
    pub async fn run<T: Send + 'static>(
        &self,
        space: &str,
        writes: bool,
        work: impl FnOnce(&mut Turn) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let ((committed, commit), (worked, result)) = (oneshot::channel(), oneshot::channel());
        let work = Box::new(move |turn: &mut Turn| drop(worked.send(work(turn))));
        let job = Job { space: space.to_owned(), writes, work, committed };
        self.workers[shard(space)].try_send(Message::Job(job)).map_err(|_| {
            let message = format!("the team server has {} requests waiting", limits::SERVER_QUEUE_MAX);
            Error::new(ErrorCode::LedgerBusy, message)
        })?;
        let crashed = |_| Error::new(ErrorCode::Io, "the team server failed on this request; see its log");
        commit.await.map_err(crashed)??;
        result.await.map_err(crashed)?
    }

    pub fn end_streams(&self) {
        for worker in self.workers.iter() {
            let _ = worker.try_send(Message::EndStreams);
        }
    }
}

impl Turn<'_> {
    /// The outer error is the store's, the inner one the rules'.
    pub fn apply(&mut self, request: &Request) -> Result<Result<Reply<Answer>>> {
        let outcome = ledger::apply(&self.records, request, self.now)?;
        self.records.writes.extend(outcome.writes);
        Ok(outcome.reply)
    }

    /// What a copy lacks. It is the same for every member, and holds no message.
    pub fn update(&mut self, since: Since) -> Result<Update> {
        let after = since.after.unwrap_or(0);
        let is_ours =
            since.written.map_or(Ok(true), |written| ledger::has_passed(&self.records, after, written))?;
        let action = ChangesAfter(if is_ours { after } else { 0 }).into();
        let request = Request { id: None, caller: Caller::default(), action };
        let reply = typed::<ChangesAfter>(self.apply(&request)??)?;
        Ok(Update { after, cursor: reply.cursor, now: reply.now, changes: reply.answer })
    }
}

struct Worker {
    store: Arc<dyn Store>,
    metrics: Arc<Metrics>,
    feeds: HashMap<String, Feed>,
    is_closing: bool,
}

impl Worker {
    fn run(mut self, messages: Receiver<Message>) {
        let (mut arrived, mut expected, mut patience) = (Vec::new(), 0, Duration::ZERO);
        loop {
            if arrived.is_empty() {
                let Ok(message) = messages.recv() else { return };
                arrived.push(message);
            }
            let end = Instant::now() + patience;
            while arrived.len() < expected.min(GROUP_MAX)
                && let Ok(message) = messages.recv_timeout(end.saturating_duration_since(Instant::now()))
            {
                arrived.push(message);
            }
            let (start, served) = (Instant::now(), arrived.iter().filter(|it| it.writes()).count());
            let mut groups = BTreeMap::<String, Vec<Job>>::new();
            for message in arrived.drain(..) {
                match message {
                    // Whoever has given up waiting is not served behind their back.
                    Message::Job(job) if job.committed.is_closed() => {}
                    Message::Job(job) => groups.entry(job.space.clone()).or_default().push(job),
                    Message::Look => {
                        self.feeds.keys().for_each(|it| _ = groups.entry(it.clone()).or_default())
                    }
                    Message::EndStreams => (self.is_closing, self.feeds) = (true, HashMap::new()),
                }
            }
            groups.into_iter().for_each(|(space, jobs)| self.commit(space, jobs));
            // Writers that were just answered tend to be back at once. Waiting a moment for them saves a
            // commit. A lone writer never waits.
            arrived.extend(messages.try_iter().take(GROUP_MAX));
            (expected, patience) = (served + arrived.len(), (start.elapsed() / 3).min(GATHER_MAX));
        }
    }

    fn commit(&mut self, space: String, jobs: Vec<Job>) {
        let (writes, is_closing) = (jobs.iter().any(|job| job.writes), self.is_closing);
        let (works, waiting): (Vec<_>, Vec<_>) =
            jobs.into_iter().map(|job| (job.work, job.committed)).unzip();
        let mut feed = self.feeds.remove(&space).filter(Feed::is_followed);
        let committed = self.store.decide(&space, writes, |base, now| {
            let records = Pending { base, writes: Writes::new() };
            let mut turn = Turn { records, now, feed: &mut feed, is_closing };
            for work in works {
                // A rule that panics has written nothing, and fails only its own request.
                let _ = catch_unwind(AssertUnwindSafe(|| work(&mut turn)));
            }
            Ok((Event::next(&mut turn)?, turn.records.writes))
        });
        self.metrics.transacted(committed.is_ok());
        for job in waiting {
            let _ = job.send(committed.as_ref().map(drop).map_err(Error::clone));
        }
        // A failure drops the feed, which ends its streams: their clients must know that they hear nothing.
        match (committed, feed) {
            (Ok(event), Some(mut feed)) => {
                event.into_iter().for_each(|event| feed.publish(event));
                self.feeds.insert(space, feed);
            }
            (Ok(_), None) => {}
            (Err(error), _) => tracing::error!(space, error = error.message, "a transaction failed"),
        }
    }
}

/// Listens only while there are streams to feed.
fn pass_on_cues(store: &dyn Store, workers: &Weak<[SyncSender<Message>]>, metrics: &Metrics) {
    let mut cues = None;
    while workers.strong_count() > 0 {
        if !metrics.has_streams() {
            cues = None;
            metrics.await_stream(POLL);
            continue;
        }
        cues = cues.or_else(|| store.listen().ok());
        for worker in workers.upgrade().as_deref().into_iter().flatten() {
            let _ = worker.try_send(Message::Look);
        }
        thread::sleep(CUE_STEP);
        if cues.as_mut().is_none_or(|cues| cues.wait(POLL).is_err()) {
            cues = None;
            thread::sleep(POLL);
        }
    }
}
