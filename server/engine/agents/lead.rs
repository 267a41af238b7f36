//! What the lead of several agents does: prepare a lane's task, write to a lane, and mark attempts.

use crate::engine::{Engine, Identity, no_progress};
use crate::lanes::Location;
use crate::model::ledger::{Attempts, Channel, MarkAttempts, Message, OpenTask, Say, SayToLane};
use crate::model::{ErrorCode, Result, words};

impl Engine {
    /// Runs `work` as the task that waits in `lane` for its agent, and from that lane's worktree if it has one.
    /// The task is the one with this description, or without one the lane's newest.
    pub fn as_task<T>(
        &self,
        lane: &str,
        description: Option<&str>,
        work: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        let worktrees = self.location.worktrees();
        let worktree = worktrees.iter().find(|worktree| worktree.lane_name() == lane);
        let worktree = worktree.or_else(|| worktrees.iter().find(|worktree| worktree.id() == lane)).cloned();
        let lane = &worktree.as_ref().map_or(lane.to_owned(), Location::lane_name);
        let id = worktree.as_ref().map(|worktree| self.worktree_ids().of(worktree)).unwrap_or_default();
        let request =
            OpenTask { lane: lane.to_owned(), worktree: id, description: description.map(str::to_owned) };
        let identity = Identity { name: Some(self.ask(request)?.answer.name), agent: None };
        let task = match worktree {
            Some(worktree) => Self::new(worktree, identity),
            None => {
                self.warn(&format!(
                    "no worktree is on `{lane}` yet, so the task waits for one{}",
                    self.similar_lane(lane)
                ));
                Self {
                    lane_without_worktree: Some(lane.to_owned()),
                    ..Self::new(self.location.clone(), identity)
                }
            }
        };
        let result = work(&task);
        task.take_notices().warnings.iter().for_each(|warning| self.warn(warning));
        // The usual hint is to queue, which a task cannot do.
        result.map_err(|error| match error.code {
            ErrorCode::LockConflict => {
                error.hint("lock less for this task, or have the holder release it".to_owned())
            }
            _ => error,
        })
    }

    /// A direct message may also name a lane. The ledger knows only the lanes in which someone has acted.
    pub fn say(&self, say: Say) -> Result<Message> {
        let (channel, text) = (say.channel.clone(), say.text.clone());
        match (self.ask(say), channel) {
            (Err(error), Channel::Direct(lane))
                if error.code == ErrorCode::NotFound && self.lane_names().contains(&lane) =>
            {
                self.ask(SayToLane { lane, text })
            }
            (reply, _) => reply,
        }
        .map(|reply| reply.answer)
    }

    /// Marks lanes as attempts at a task, or without a task takes their marks away. No lanes stand for mine.
    pub fn mark_attempts(&self, task: Option<String>, mut lanes: Vec<String>) -> Result<Attempts> {
        if lanes.is_empty() {
            lanes.push(self.location.lane_name());
        }
        let known = self.lane_names();
        for lane in lanes.iter().filter(|lane| task.is_some() && !known.contains(lane)) {
            self.warn(&format!("there is no lane `{lane}` yet{}", self.similar_lane(lane)));
        }
        Ok(self.ask(MarkAttempts { task, lanes })?.answer)
    }

    fn lane_names(&self) -> Vec<String> {
        let snapshot = self.snapshot(&no_progress);
        snapshot.iter().flat_map(|snapshot| &snapshot.lanes).map(|lane| lane.name.clone()).collect()
    }

    fn similar_lane(&self, typed: &str) -> String {
        let names = self.lane_names();
        let others = names.iter().map(String::as_str).filter(|&name| name != typed);
        words::did_you_mean(typed, others).map(|hint| format!("; {hint}")).unwrap_or_default()
    }
}
