//! What contracts add to a check of the whole lane.

use serde::Serialize;

use crate::engine::{Engine, MaybeStale};
use crate::model::ledger::{IntentId, ItemName, Review, ShowOutstanding, Verdict};
use crate::model::words::{self, ago, saying};
use crate::model::{Error, RepoPath, Time};

/// A `contract` warning that no file can carry, since its item has no place in the code.
#[derive(Serialize)]
pub struct OpenVerdict {
    pub name: ItemName,
    pub thread: IntentId,
    pub message: String,
}

impl Engine {
    /// The files that hold a promise of mine or a verdict that I must act on, and why there may be more.
    pub(in crate::engine) fn contract_paths(&self) -> (Vec<RepoPath>, Option<Error>) {
        match self.request_or_stale(ShowOutstanding) {
            Ok(MaybeStale { reply, stale }) => (reply.answer.paths.into_iter().collect(), stale),
            Err(error) => (Vec::new(), Some(error)),
        }
    }

    /// To go with [`Self::check`] of the whole lane, which reports a ledger that fails.
    pub fn open_verdicts(&self) -> Vec<OpenVerdict> {
        let Ok(MaybeStale { reply, .. }) = self.request_or_stale(ShowOutstanding) else { return Vec::new() };
        let open = |review: &Review| OpenVerdict {
            name: review.name.clone(),
            thread: review.intent,
            message: words::plain(&sentence(review, &reply.me, reply.now)).into_owned(),
        };
        reply.answer.unplaced.iter().map(open).collect()
    }
}

fn sentence(review: &Review, me: &str, now: Time) -> String {
    let Review { intent: thread, name, owner, who, .. } = review;
    let whose = if owner == me { "your".to_owned() } else { format!("{owner}'s") };
    let (item, age) = (format!("{whose} item `{name}`"), ago(review.at, now));
    let Some(verdict) = review.verdict else {
        return format!("{item} awaits your verdict ({age}). Answer: {}", Verdict::command(*thread));
    };
    let (who, why) = (if who == me { "You" } else { who }, saying(review.text.as_deref()));
    format!("{who} replied {verdict} to {item}{why} ({age}). Settle it: elbow say --thread {thread} TEXT")
}
