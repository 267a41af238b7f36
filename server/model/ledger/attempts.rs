//! Attempts: lanes that are alternatives for one task, so that at most one of them will land.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::storage::key::Key;
use super::storage::transaction::{Record, Transaction};
use super::{Ending, Event, IntentId, Lock, validate};
use crate::model::{Result, Time, limits};

/// The task of each lane that is an attempt. A teammate's lanes and tasks start with `owner/`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempts(pub BTreeMap<String, String>);

impl Attempts {
    pub fn task_of(&self, lane: &str) -> Option<&str> {
        self.0.get(lane).map(String::as_str)
    }

    /// Whether these are two different attempts at one task.
    pub fn are_alternatives(&self, one: &str, other: &str) -> bool {
        one != other && self.task_of(one).is_some_and(|task| self.task_of(other) == Some(task))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Marks lanes of the caller's owner as attempts at a task. Without a task, it takes their marks away.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MarkAttempts {
    pub task: Option<String>,
    pub lanes: Vec<String>,
}

/// Reads which lanes are attempts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShowAttempts;

#[derive(Serialize, Deserialize)]
pub(super) struct Attempt {
    owner: Option<String>,
    lane: String,
    task: String,
    pub at: Time,
}

impl Record for Attempt {
    const TABLE: &str = "attempt";

    fn key(&self) -> Key {
        Self::table().part(self.owner.as_deref().unwrap_or_default()).part(&self.lane)
    }
}

impl MarkAttempts {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Attempts> {
        validate::check_count(&self.lanes, "lanes")?;
        let task = self.task.as_deref().map(|task| validate::required("a task's name", task)).transpose()?;
        let length = task.as_ref().map_or(0, |task| task.chars().count());
        validate::at_most("a task's name", length, limits::ACTOR_CHARS_MAX, "characters")?;
        let side_by_side = transaction.locks_side_by_side()?;
        for lane in &self.lanes {
            validate::identifier("a lane's name", lane)?;
            let (owner, at) = (transaction.caller.owner.clone(), transaction.now);
            let attempt = Attempt { owner, lane: lane.clone(), task: task.clone().unwrap_or_default(), at };
            let earlier = transaction.get::<Attempt>(&attempt.key())?;
            if task.is_some() {
                if let Some(earlier) = earlier.filter(|earlier| earlier.task != attempt.task) {
                    let [lane, task] = [lane, &earlier.task].map(|it| validate::listed([it]));
                    transaction.warnings.push(format!("{lane} is no longer an attempt at {task}"));
                }
                transaction.put(&attempt)?;
                transaction.head.has_attempts = true;
            } else if earlier.is_some() {
                transaction.delete(&attempt);
            } else {
                transaction.warnings.push(format!("{} was no attempt", validate::listed([lane])));
                continue;
            }
            let event = if task.is_some() { Event::AttemptMarked } else { Event::AttemptEnded };
            let mut entry = transaction.entry(event, task.as_deref());
            entry.lane.clone_from(lane);
            transaction.log(entry)?;
        }
        transaction.end_later_locks(side_by_side)?;
        // The marks decide which locks stand in a waiter's way.
        transaction.head.queue_due = transaction.head.queue_due.map(|_| transaction.now);
        transaction.attempts()
    }
}

impl ShowAttempts {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Attempts> {
        transaction.attempts()
    }
}

impl Transaction<'_> {
    pub(super) fn attempts(&self) -> Result<Attempts> {
        let stored =
            if self.head.has_attempts { self.all::<Attempt>(&Attempt::table())? } else { Vec::new() };
        let live = stored.into_iter().filter(|it| self.now.is_within(it.at, limits::ABSENCE_MAX));
        let named = live.map(|Attempt { owner, lane, task, .. }| {
            (self.with_owner(owner.as_deref(), &lane), self.with_owner(owner.as_deref(), &task))
        });
        Ok(Attempts(named.collect()))
    }

    /// The pairs of overlapping locks that two attempts at one task hold, each with its earlier lock first.
    fn locks_side_by_side(&mut self) -> Result<Vec<[Lock; 2]>> {
        let locks = if self.head.has_attempts { self.all::<Lock>(&Lock::table())? } else { Vec::new() };
        let (mut locks, mut pairs) = (self.keep_live(locks)?, Vec::new());
        locks.sort_by_key(|lock| lock.since);
        for (at, later) in locks.iter().enumerate() {
            for earlier in locks[..at].iter().filter(|it| it.names().any(|name| later.overlaps(name))) {
                if self.work_on_alternatives((&earlier.who, &earlier.lane), (&later.who, &later.lane))? {
                    pairs.push([earlier.clone(), later.clone()]);
                }
            }
        }
        Ok(pairs)
    }

    /// A symbol cannot have two holders once their lanes are no longer alternatives.
    fn end_later_locks(&mut self, pairs: Vec<[Lock; 2]>) -> Result<()> {
        let mut ended = Vec::new();
        for [earlier, later] in pairs {
            if ended.contains(&earlier)
                || ended.contains(&later)
                || self.known_actor(&later.who)?.acts_for(&earlier.who)
                || self.work_on_alternatives((&earlier.who, &earlier.lane), (&later.who, &later.lane))?
            {
                continue;
            }
            let (symbol, first) = (validate::listed([&later.symbol]), &earlier.who);
            self.warnings.push(format!(
                "{}'s lock on {symbol} has ended, since {first} locked there first",
                later.who
            ));
            ended.push(later);
        }
        self.end_locks(
            &ended,
            Ending::Forced,
            Some("your lane is no longer an alternative to the first holder's"),
        )
    }

    /// Whether two actors, each in its lane, work on alternatives. They then never stand in each other's way.
    pub(super) fn work_on_alternatives(&self, one: (&str, &str), other: (&str, &str)) -> Result<bool> {
        if !self.head.has_attempts {
            return Ok(false);
        }
        let lane_name = |(who, lane): (&str, &str)| -> Result<String> {
            Ok(self.with_owner(self.actor(who)?.and_then(|actor| actor.owner).as_deref(), lane))
        };
        Ok(self.attempts()?.are_alternatives(&lane_name(one)?, &lane_name(other)?))
    }

    /// Leaves out the records of the alternatives to the caller's lane. `source` gives a record's actor and lane.
    pub(super) fn without_alternatives<T>(
        &self,
        records: Vec<T>,
        source: impl Fn(&T) -> Result<(String, String)>,
    ) -> Result<Vec<T>> {
        if self.attempts()?.task_of(&self.caller.lane).is_none() {
            return Ok(records);
        }
        let mut kept = Vec::new();
        for record in records {
            let (who, lane) = source(&record)?;
            if !self.work_on_alternatives((&self.me, &self.caller.lane), (&who, &lane))? {
                kept.push(record);
            }
        }
        Ok(kept)
    }

    /// The actor and the lane of an intent, for [`Self::without_alternatives`].
    pub(super) fn source_of(&self, intent: IntentId) -> Result<(String, String)> {
        self.intent(intent).map(|intent| (intent.who, intent.lane))
    }

    /// A name as the caller knows it: what belongs to a teammate starts with `owner/`.
    pub(super) fn with_owner(&self, owner: Option<&str>, name: &str) -> String {
        match owner.filter(|&owner| Some(owner) != self.caller.owner.as_deref()) {
            Some(owner) if !name.starts_with(&format!("{owner}/")) => format!("{owner}/{name}"),
            _ => name.to_owned(),
        }
    }
}
