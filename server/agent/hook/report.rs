//! What a hook has found, and which of that is news to the agent.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{HookEvent, Payload};
use crate::agent::memory::Memory;
use crate::agent::notes::{self, Note};
use crate::agent::render;
use crate::model::{Time, limits};

/// Starts the id of each thing that the agent was told before a stop.
const AT_STOP: &str = "stop ";

/// It fills step by step, so that a hook whose time runs out can still say what it has.
#[derive(Clone, Default)]
pub struct Report {
    pub me: Option<String>,
    /// Why the tool must not run, or which messages need an answer before a stop.
    pub denials: Vec<String>,
    /// Each with the id of the worktree that it is about.
    pub notes: Vec<(String, Note)>,
    /// Messages, and what the ledger had to add.
    pub lines: Vec<String>,
    /// The files of the tool have been checked, at least for locks and conflicts.
    pub has_checked_files: bool,
    /// The ids of the worktrees that have been checked in full.
    pub checked_lanes: Vec<String>,
    /// When the check of the lanes began, and how long it took.
    pub lane_check: Option<(Time, Duration)>,
    /// Some check is left to the background, because it would hold the agent up.
    pub is_deferring: bool,
    /// The handler has work to do once it knows what was printed, such as marking messages as read.
    pub awaits_outcome: bool,
}

pub struct Speech {
    pub text: String,
    /// It denies the tool, or keeps the agent from stopping.
    pub is_refusal: bool,
}

impl Report {
    /// Adds the notes to those that wait to be told. A full check of a lane replaces its older warnings.
    pub fn store(&self, memory: &mut Memory) {
        memory
            .pending
            .retain(|(worktree, note)| !note.is_warning() || !self.checked_lanes.contains(worktree));
        if (self.has_checked_files || self.lane_check.is_some())
            && !self.notes.iter().any(|(_, it)| it.is_unchecked())
        {
            memory.forget(Memory::UNCHECKED);
        }
        let (mut pending, mut seen) = (std::mem::take(&mut memory.pending), BTreeSet::new());
        pending.splice(0..0, self.notes.iter().cloned());
        pending.retain(|(_, note)| {
            memory.is_news(&note.ids()) && seen.insert((note.ids(), note.place().cloned()))
        });
        memory.pending = pending;
        memory.last_lane_check = self.lane_check.or(memory.last_lane_check);
    }

    /// What to print, which `memory` takes as told. `failure` says why the hook did not get to its end.
    pub fn speak(&self, payload: &Payload, memory: &mut Memory, failure: Option<&str>) -> Option<Speech> {
        self.store(memory);
        let mut lines = self.denials.clone();
        let mut is_refusal = !lines.is_empty();
        match payload.event {
            HookEvent::Stop { must_stop: false } => {
                lines.splice(0..0, self.open_warnings(memory, failure));
                is_refusal = !lines.is_empty();
            }
            _ if is_refusal => {}
            _ if payload.carries_context() => {
                let unchecked =
                    failure.filter(|_| !self.has_checked_files).and_then(|it| unchecked(payload, it));
                lines.extend(unchecked.into_iter().chain(take_pending(memory)));
            }
            _ => return None,
        }
        lines.extend_from_slice(&self.lines);
        let body = Some(lines.join("\n")).filter(|body| !body.is_empty())?;
        let is_first = memory.remember(self.me.as_ref().map(|me| format!("name {me}")));
        let me =
            self.me.as_ref().filter(|_| is_first).map(|me| format!(" (you are {me})")).unwrap_or_default();
        let caution =
            if is_first || body.contains('"') { format!(" {}", render::CAUTION) } else { String::new() };
        Some(Speech { text: render::sealed(&format!("Elbow{me}.{caution}\n{body}")), is_refusal })
    }

    /// The warnings in the agent's own work that it has not heard at an earlier stop.
    fn open_warnings(&self, memory: &mut Memory, failure: Option<&str>) -> Vec<String> {
        let at_stop = |note: &Note| note.ids().iter().map(|id| format!("{AT_STOP}{id}")).collect::<Vec<_>>();
        let mut open: Vec<_> = self.notes.iter().map(|(_, note)| note.clone()).collect();
        open.extend(
            memory
                .pending
                .iter()
                .map(|(_, note)| note.clone())
                .filter(|note| !open.contains(note))
                .collect::<Vec<_>>(),
        );
        let line = |cause| format!("warning[unchecked] Could not check your work: {cause}. Run: elbow check");
        open.extend(failure.map(|cause| Note::warning(Memory::UNCHECKED.to_owned(), line(cause))));
        if self.lane_check.is_some() && !open.iter().any(Note::is_unchecked) {
            memory.forget(&format!("{AT_STOP}{}", Memory::UNCHECKED));
        }
        open.retain(|note| note.is_warning() && memory.is_news(&at_stop(note)));
        if open.is_empty() {
            return Vec::new();
        }
        memory.remember(open.iter().flat_map(at_stop));
        let opening = "Before you stop, fix these, or tell your user:".to_owned();
        [vec![opening], notes::lines(open, memory, limits::AGENT_LINES_MAX).0].concat()
    }
}

/// Whatever finds no room stays for the next hook.
fn take_pending(memory: &mut Memory) -> Vec<String> {
    let mut pending = std::mem::take(&mut memory.pending);
    let all = pending.iter().map(|(_, note)| note.clone()).collect();
    let (lines, left_over) = notes::lines(all, memory, limits::AGENT_LINES_MAX);
    pending.retain(|(_, note)| left_over.contains(note));
    memory.pending = pending;
    lines
}

/// Silence would read as "all clear" only after a tool that named files, or before one that could be denied.
fn unchecked(payload: &Payload, cause: &str) -> Option<String> {
    let is_guarded = payload.event == HookEvent::BeforeTool && !payload.tool.git_commands().is_empty();
    let next = if payload.event == HookEvent::BeforeTool {
        "It goes ahead"
    } else {
        "The result comes with a later hook"
    };
    (is_guarded || !payload.files().is_empty())
        .then(|| format!("warning[unchecked] Could not check: {cause}. {next}."))
}
