//! A background thread that takes its jobs in batches, so that a burst of events costs one pass.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Instant;

pub trait Worker: Send + 'static {
    type Job: Send + 'static;

    /// Handles every job that has arrived; none when only `next_wake` has come.
    fn run(&mut self, jobs: Vec<Self::Job>);

    fn next_wake(&self) -> Option<Instant>;

    /// Reports a panic in `run`. The worker goes on with the next batch.
    fn failed(&mut self);
}

/// Sends jobs to a worker. `None` in the channel stops it.
pub struct Jobs<Job>(Sender<Option<Job>>);

pub struct Queue<Job>(Receiver<Option<Job>>);

pub fn channel<Job>() -> (Jobs<Job>, Queue<Job>) {
    let (sender, receiver) = mpsc::channel();
    (Jobs(sender), Queue(receiver))
}

impl<Job> Jobs<Job> {
    pub fn send(&self, job: Job) {
        // A stopped worker needs no more jobs.
        let _ = self.0.send(Some(job));
    }

    pub fn stop(&self) {
        let _ = self.0.send(None);
    }
}

impl<Job: Send + 'static> Queue<Job> {
    pub fn start(self, mut worker: impl Worker<Job = Job>) {
        std::thread::spawn(move || {
            while let Some(jobs) = self.next_batch(worker.next_wake()) {
                if catch_unwind(AssertUnwindSafe(|| worker.run(jobs))).is_err() {
                    worker.failed();
                }
            }
        });
    }

    fn next_batch(&self, wake: Option<Instant>) -> Option<Vec<Job>> {
        let first = match wake {
            Some(wake) => self.0.recv_timeout(wake.saturating_duration_since(Instant::now())),
            None => self.0.recv().map_err(Into::into),
        };
        match first {
            Ok(first) => std::iter::once(first).chain(self.0.try_iter()).collect(),
            Err(RecvTimeoutError::Timeout) => Some(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => None,
        }
    }
}

impl<Job> Clone for Jobs<Job> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
