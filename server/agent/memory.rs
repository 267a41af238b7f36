//! What an agent has been told, and what it has yet to be told. It stays on this machine, as the agent does.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::notes::Note;
use crate::engine::Engine;
use crate::lanes::LocalState;
use crate::model::{Time, limits};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    /// When each id was told.
    told: BTreeMap<String, Time>,
    /// Notes that no hook has printed yet, each with the id of the worktree that it is about.
    pub pending: Vec<(String, Note)>,
    /// When the last check of its whole lane began, and how long that took.
    pub last_lane_check: Option<(Time, Duration)>,
    /// The size of its conversation in tokens, where only a fall in that shows a compaction.
    pub tokens: u64,
}

impl Memory {
    /// The id of every `unchecked` starts with this.
    pub const UNCHECKED: &str = "unchecked";

    pub fn read(engine: &Engine) -> Self {
        state(engine).get(engine.caller().key).unwrap_or_default()
    }

    /// An agent's hooks run in parallel, so they take turns. In a read-only git directory nothing is remembered.
    pub fn change<T>(engine: &Engine, change: impl FnOnce(&mut Self) -> T) -> T {
        let _turn = state(engine).lock(engine.caller().key);
        let mut memory = Self::read(engine);
        let before = postcard::to_stdvec(&memory);
        let result = change(&mut memory);
        if postcard::to_stdvec(&memory) != before {
            memory.told.retain(|_, at| Time::now().is_within(*at, limits::ABSENCE_MAX));
            memory.pending.truncate(limits::REQUEST_ITEMS_MAX);
            state(engine).put(engine.caller().key, &memory);
        }
        result
    }

    pub fn is_news(&self, ids: &[String]) -> bool {
        ids.iter().any(|id| !self.told.contains_key(id))
    }

    /// Returns whether any of the ids was news.
    pub fn remember(&mut self, ids: impl IntoIterator<Item = String>) -> bool {
        let known = self.told.len();
        for id in ids {
            self.told.entry(id).or_insert_with(Time::now);
        }
        self.told.len() > known
    }

    pub fn into_ids(self) -> impl Iterator<Item = String> {
        self.told.into_keys()
    }

    /// The ids that start with `prefix` are news again.
    pub fn forget(&mut self, prefix: &str) {
        self.told.retain(|id, _| !id.starts_with(prefix));
    }
}

fn state(engine: &Engine) -> LocalState {
    LocalState::new(engine.location.elbow_dir(), "agent-memory").lasting(limits::ABSENCE_MAX)
}
