//! Group commit: all that arrived for a space while its last transaction ran shares the next one.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};

use super::Member;
use super::feed::{Event, Feed};
use super::metrics::Metrics;
use crate::backend::wire::Update;
use crate::backend::{SHARDS, Store, shard, typed};
use crate::model::ledger::{self, Answer, Caller, ChangesAfter, Cursor, Pending, Reply, Request, Writes};
use crate::model::{Error, ErrorCode, Result, Time, limits};

/// Spaces that someone follows are read this often, in case a cue was lost.
const POLL: Duration = Duration::from_secs(1);
/// Cues that come faster than this, as they do under load, are taken together.
const CUE_STEP: Duration = Duration::from_millis(5);
/// Bounds how long the first request of a group waits for the last.
const GROUP_MAX: usize = 256;

/// The way to the threads that use the store.
pub struct Hub {
    workers: Vec<mpsc::Sender<Message>>,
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
            let (sender, messages) = mpsc::channel(limits::SERVER_QUEUE_MAX);
            let (store, metrics) = (store.clone(), metrics.clone());
            thread::spawn(|| {
                Worker { store, metrics, feeds: HashMap::new(), is_closing: false }.run(messages)
            });
            sender
        };
        let workers: Vec<_> = (0..SHARDS).map(start_worker).collect();
        let (store, cued) = (store.clone(), workers.iter().map(mpsc::Sender::downgrade).collect::<Vec<_>>());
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

    pub async fn end_streams(&self) {
        for worker in &self.workers {
            let _ = worker.send(Message::EndStreams).await;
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

    /// What a copy at this cursor lacks. It is the same for every member, and holds no message.
    pub fn update(&mut self, after: Cursor) -> Result<Update> {
        let request = Request { id: None, caller: Caller::default(), action: ChangesAfter(after).into() };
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
    fn run(mut self, mut messages: mpsc::Receiver<Message>) {
        let mut arrived = Vec::new();
        while messages.blocking_recv_many(&mut arrived, GROUP_MAX) > 0 {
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

fn pass_on_cues(store: &dyn Store, workers: &[mpsc::WeakSender<Message>], metrics: &Metrics) {
    let mut cues = None;
    while workers.iter().all(|worker| worker.strong_count() > 0) {
        cues = cues.or_else(|| store.listen().ok());
        if metrics.has_streams() {
            for worker in workers.iter().filter_map(mpsc::WeakSender::upgrade) {
                let _ = worker.try_send(Message::Look);
            }
        }
        thread::sleep(CUE_STEP);
        if cues.as_mut().is_none_or(|cues| cues.wait(POLL).is_err()) {
            cues = None;
            thread::sleep(POLL);
        }
    }
}
