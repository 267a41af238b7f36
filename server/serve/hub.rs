//! The way from a request to the thread that commits its space.

use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use tokio::sync::oneshot;

use super::Member;
use super::committer::{Committer, Job, Message};
use super::context::Context;
use super::metrics::Metrics;
use crate::backend::{SHARDS, Store, shard};
use crate::model::{Error, ErrorCode, Result, limits};

/// Spaces that someone follows are read this often, in case a cue was lost.
const POLL: Duration = Duration::from_secs(1);
/// Cues that come faster than this, as they do under load, are taken together.
const CUE_STEP: Duration = Duration::from_millis(5);

pub struct Hub {
    committers: Arc<[SyncSender<Message>]>,
}

impl Hub {
    /// The threads end when the hub is dropped.
    pub fn start(store: &Arc<dyn Store>, metrics: &Arc<Metrics>) -> Self {
        let start_committer = |_| {
            let (sender, messages) = mpsc::sync_channel(limits::SERVER_QUEUE_MAX);
            let committer = Committer::new(store.clone(), metrics.clone(), messages);
            thread::spawn(|| committer.run());
            sender
        };
        let committers: Arc<[_]> = (0..SHARDS).map(start_committer).collect();
        let (store, cued) = (store.clone(), Arc::downgrade(&committers));
        let metrics = metrics.clone();
        thread::spawn(move || pass_on_cues(&*store, &cued, &metrics));
        Self { committers }
    }

    /// Runs `work` in the member's space if their token is still good.
    pub async fn run_as<T: Send + 'static>(
        &self,
        member: &Member,
        writes: bool,
        work: impl FnOnce(&mut Context) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let bearer = member.clone();
        self.run(&member.space, writes, move |context| {
            bearer.confirm(&context.records).and_then(|()| work(context))
        })
        .await
    }

    /// Returns once all that `work` has seen or written is durable.
    pub async fn run<T: Send + 'static>(
        &self,
        space: &str,
        writes: bool,
        work: impl FnOnce(&mut Context) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let ((committed, commit), (worked, result)) = (oneshot::channel(), oneshot::channel());
        let work = Box::new(move |context: &mut Context| drop(worked.send(work(context))));
        let job = Job { space: space.to_owned(), writes, work, committed };
        self.committers[shard(space)].try_send(Message::Job(job)).map_err(|_| {
            let message = format!("the team server has {} requests waiting", limits::SERVER_QUEUE_MAX);
            Error::new(ErrorCode::LedgerBusy, message)
        })?;
        let crashed = |_| Error::new(ErrorCode::Io, "the team server failed on this request; see its log");
        commit.await.map_err(crashed)??;
        result.await.map_err(crashed)?
    }

    pub fn end_streams(&self) {
        for committer in self.committers.iter() {
            let _ = committer.try_send(Message::EndStreams);
        }
    }
}

/// Listens only while there are streams to feed.
fn pass_on_cues(store: &dyn Store, committers: &Weak<[SyncSender<Message>]>, metrics: &Metrics) {
    let mut notifier = None;
    while committers.strong_count() > 0 {
        if !metrics.has_streams() {
            notifier = None;
            metrics.await_stream(POLL);
            continue;
        }
        notifier = notifier.or_else(|| store.listen().ok());
        for committer in committers.upgrade().as_deref().into_iter().flatten() {
            let _ = committer.try_send(Message::Look);
        }
        thread::sleep(CUE_STEP);
        if notifier.as_mut().is_none_or(|notifier| notifier.wait(POLL).is_err()) {
            notifier = None;
            thread::sleep(POLL);
        }
    }
}
