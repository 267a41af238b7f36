//! What contracts add to a check of the whole lane.

use serde::Serialize;

use super::{Analysis, Report};
use crate::engine::assess::rules::contracts::next_step;
use crate::model::ledger::{IntentId, ItemName, Review};
use crate::model::words::{self, ago, saying};
use crate::model::{NextStep, RepoPath, Time};

/// A `contract` warning that no file can carry, since its item has no place in the code.
#[derive(Clone, Serialize)]
pub struct OpenVerdict {
    pub name: ItemName,
    pub thread: IntentId,
    pub message: String,
    #[serde(flatten)]
    pub next: NextStep,
}

impl Analysis<'_> {
    /// Adds the open verdicts whose items are in no file. Returns the files that the check must also cover: those with
    /// the other open verdicts, or with an item that I promised.
    pub(super) fn add_open_verdicts(&self, report: &mut Report) -> Vec<RepoPath> {
        let Some(read) = self.ledger().map(|ledger| ledger.outstanding(self.other.as_deref())) else {
            return Vec::new();
        };
        let Ok(reply) = read.map_err(|error| report.gaps.push(error.into())) else { return Vec::new() };
        report.verdicts.extend(reply.answer.unplaced.iter().map(|review| OpenVerdict {
            name: review.name.clone(),
            thread: review.intent,
            message: words::plain(&sentence(review, &reply.me, reply.now)).into_owned(),
            next: next_step(review),
        }));
        reply.answer.paths.into_iter().collect()
    }
}

fn sentence(review: &Review, me: &str, now: Time) -> String {
    let Review { name, owner, who, .. } = review;
    let whose = if owner == me { "your".to_owned() } else { format!("{owner}'s") };
    let (item, age) = (format!("{whose} item `{name}`"), ago(review.at, now));
    let Some(verdict) = review.verdict else {
        return format!("{item} awaits your verdict ({age}).");
    };
    let (who, why) = (if who == me { "You" } else { who }, saying(review.text.as_deref()));
    format!("{who} replied {verdict} to {item}{why} ({age}).")
}
