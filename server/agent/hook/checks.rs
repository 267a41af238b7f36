//! What a hook checks: an edit or a git command before it runs, and afterwards its files and the whole lane.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::handler::Handler;
use super::{HookEvent, Tool};
use crate::agent::memory::Memory;
use crate::agent::notes::Note;
use crate::agent::render;
use crate::engine::{Engine, GitAction, GitCommand, ProposedEdit, Scope, no_progress};
use crate::model::{ErrorCode, Finding, RepoPath, Severity, Time, limits};

/// After a slow check of a lane, hooks start no other in the background for this many times its length.
const REST: u32 = 4;

impl Handler {
    pub(super) fn guard_edits(&self, edits: &[(PathBuf, ProposedEdit)]) {
        for (file, edit) in edits {
            let Some((engine, path)) = self.place(file) else { continue };
            let found = engine.guard(&path, edit).unwrap_or_else(|it| vec![Finding::unchecked(&path, &it)]);
            self.deny_or_note(&engine, &found);
        }
        self.report.lock().has_checked_files = true;
    }

    pub(super) fn guard_git_commands(&self, commands: &[GitCommand]) {
        for command in commands {
            let Some(engine) = self.locate(&command.folder).map(|it| self.engine(it)) else { continue };
            let guarded = match command.action {
                GitAction::DropStash(index) => engine
                    .guard_stashes(command, index)
                    .map(|reason| self.report.lock().denials.extend(reason.as_deref().map(render::denial))),
                _ => engine.guard_git_command(command).map(|found| self.deny_or_note(&engine, &found)),
            };
            if let Err(error) = guarded {
                self.note(&engine, [Note::unchecked(&format!("this `git {}`", command.name), &error)]);
            }
        }
        self.report.lock().has_checked_files = !commands.is_empty();
    }

    fn deny_or_note(&self, engine: &Engine, findings: &[Finding]) {
        let (errors, warnings) = findings.iter().partition::<Vec<_>, _>(|it| it.severity == Severity::Error);
        let denials = errors.into_iter().take(limits::AGENT_LINES_MAX).map(render::finding);
        self.report.lock().denials.extend(denials);
        self.note(engine, warnings.into_iter().map(Note::of));
    }

    /// The quick part of what follows a tool. It leaves out what takes other files to tell.
    pub(super) fn record_and_check_files(&self) {
        if self.payload.event != HookEvent::AfterTool {
            return;
        }
        let tool = &self.payload.tool;
        for engine in self.calling_worktrees() {
            tool.calls().iter().for_each(|call| engine.forget_caller(call));
        }
        for (file, edit) in if let Tool::Edit(edits) = tool { &edits[..] } else { &[] } {
            let Some((engine, path)) = self.place(file) else { continue };
            let failure = engine.note_edit(&path, edit).err();
            self.note(&engine, failure.map(|error| Note::of(&Finding::unchecked(&path, &error))));
        }
        for engine in self.worktrees_of(GitCommand::makes_a_stash) {
            let _ = engine.record_stashes();
        }
        for engine in self.worktrees_of(|it| it.action == GitAction::Commit) {
            let _ = engine.record_commit();
        }
        for engine in self.shell_worktrees() {
            // Whatever makes this fail also shows in the check of the lane.
            let _ = engine.record_command_edits();
        }
        for (engine, paths) in self.named_files() {
            self.check_files(&engine, Scope::files(paths).without_cross_file());
        }
        self.report.lock().has_checked_files = true;
    }

    fn check_files(&self, engine: &Engine, scope: Scope) {
        match engine.check(None, scope, &no_progress) {
            Ok(report) => self.note(engine, report.files.iter().flat_map(Note::of_file)),
            Err(error) if error.code == ErrorCode::UnknownPath => {}
            Err(error) => self.note(engine, [Note::unchecked("these files", &error)]),
        }
    }

    /// A slow check of the lane is left to the background, except before a stop. After a tool that changes nothing,
    /// an agent is held up for a twentieth of a hook's time at most, and after any other for half.
    pub(super) fn check_lanes_if_due(&self, home: &Engine) {
        let affordable = match (self.payload.event, &self.payload.tool) {
            (HookEvent::Stop { .. }, _) => Duration::MAX,
            (HookEvent::AfterTool, Tool::Read(_) | Tool::Elbow(_) | Tool::Other) => self.timeout / 20,
            _ => self.timeout / 2,
        };
        let slow = Memory::read(home).last_lane_check.filter(|&(_, took)| took > affordable);
        let Some((began, took)) = slow else { return self.check_lanes() };
        self.report.lock().is_deferring = !Time::now().is_within(began, took * (1 + REST));
        for (engine, paths) in self.named_files() {
            self.check_files(&engine, Scope::files(paths));
        }
    }

    /// Finds the warnings in the agent's own work, in its worktree and in each other one that it has edited.
    pub(super) fn check_lanes(&self) {
        let (began, clock, Some(home)) = (Time::now(), Instant::now(), self.home()) else { return };
        let (named, mut worktrees) = (self.named_files(), home.worktrees_that_i_edited());
        worktrees.retain(|worktree| *worktree != home.location);
        worktrees.insert(0, home.location.clone());
        for engine in worktrees.iter().map(|worktree| self.engine(worktree.clone())) {
            let paths =
                named.iter().filter(|(it, _)| Arc::ptr_eq(it, &engine)).flat_map(|(_, paths)| paths.clone());
            let paths: Vec<_> = paths.collect();
            let report =
                engine.check_and_maintain(&engine.analysis(&no_progress), &Scope::lane().and(paths.clone()));
            let (at_hand, own) =
                (report.files.iter().filter(|it| paths.contains(&it.path)), engine.own_warnings(&report));
            let mut notes: Vec<_> = at_hand.flat_map(Note::of_file).collect();
            let elsewhere = own.iter().filter(|finding| !paths.contains(&finding.path)).map(Note::of);
            notes.extend(elsewhere.filter(|note| !note.is_unchecked()));
            // One line stands for all the files that could not be checked. With no work, nothing is at stake.
            let gap =
                report.gap().filter(|_| !report.changed.is_empty() && !notes.iter().any(Note::is_unchecked));
            notes.extend(gap.map(|gap| Note::unchecked("your lane", &gap.into())));
            // A verdict has been asked for in a message, so it is only repeated before a stop.
            let is_stop = matches!(self.payload.event, HookEvent::Stop { .. });
            notes.extend(report.verdicts.iter().filter(|_| is_stop).map(Note::of_verdict));
            self.note(&engine, notes);
            self.report.lock().checked_lanes.extend(report.gap().is_none().then(|| engine.location.id()));
        }
        for (engine, paths) in named.into_iter().filter(|(engine, _)| !worktrees.contains(&engine.location)) {
            self.check_files(&engine, Scope::files(paths));
        }
        self.report.lock().lane_check = Some((began, clock.elapsed()));
    }

    /// The files that the tool has read, edited or named, by worktree.
    fn named_files(&self) -> Vec<(Arc<Engine>, Vec<RepoPath>)> {
        let places: Vec<_> = self.payload.files().iter().filter_map(|file| self.place(file)).collect();
        let by_worktree = places.chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0));
        by_worktree
            .map(|same| (same[0].0.clone(), same.iter().map(|(_, path)| path.clone()).collect()))
            .collect()
    }

    fn note(&self, engine: &Engine, notes: impl IntoIterator<Item = Note>) {
        let (has_edited, lane) = (matches!(self.payload.tool, Tool::Edit(_)), engine.location.lane_name());
        let worktree = engine.location.id();
        let notes = notes.into_iter().filter(|note| note.is_worth_telling(has_edited, &lane));
        self.report.lock().notes.extend(notes.map(|note| (worktree.clone(), note.in_worktree(&worktree))));
    }
}
