//! Works out which agent's shell command changed a file. Hooks show only when a command starts and ends.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::authors::{EditedLines, Lines, NO_AGENT, Places, changed_lines};
use super::recording::Writer;
use crate::engine::assess::input::Authors;
use crate::engine::{Engine, no_progress};
use crate::lanes::{LaneSnapshot, LocalState, Text};
use crate::model::ledger::Edited;
use crate::model::{ErrorCode, OrError, RepoPath, Result, limits};
use crate::platform::files::changed_at;

/// No hook follows a command that the user has declined, so another agent's counts as running only this long.
const RUNS_AT_MOST: Duration = Duration::from_mins(10);

/// What was already changed when a command started.
pub(super) type EarlierChanges = BTreeMap<RepoPath, Places>;

#[derive(Serialize, Deserialize)]
struct RunningCommand {
    who: String,
    /// By the clock of the file system, which is coarser than the system's.
    started: SystemTime,
    named: BTreeSet<RepoPath>,
}

impl Engine {
    /// Notes that my shell command starts. The changes that are already there will not be taken for mine.
    pub fn note_command_start(&self, named: BTreeSet<RepoPath>) -> Result<()> {
        let (who, folder) = (self.my_name()?, self.location.elbow_dir());
        let marker = fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
        let started =
            marker.and_then(|it| it.metadata()?.modified()).or_error(ErrorCode::Io, "note the time")?;
        let mut earlier = EarlierChanges::new();
        let store = |earlier: &EarlierChanges| self.earlier_changes().put(self.command_key(), earlier);
        // Each step is stored, since the hook's time may run out in a large worktree.
        store(&earlier);
        self.set_my_command(Some(RunningCommand { who, started, named: named.clone() }))?;
        let snapshot = self.repository()?.snapshot_of_worktrees()?;
        let changes = |path: &RepoPath| {
            let [committed, saved] = committed_and_saved(&snapshot, path)?;
            Some((path.clone(), Places::between(&committed, &saved)))
        };
        earlier.extend(named.iter().filter(|path| self.location.file(path).is_file()).filter_map(changes));
        store(&earlier);
        earlier
            .extend(snapshot.uncommitted_paths()?.iter().take(limits::REQUEST_ITEMS_MAX).filter_map(changes));
        store(&earlier);
        Ok(())
    }

    /// For when I am seen doing something else, so that my last command is over or never ran.
    pub fn forget_command(&self) -> Result<()> {
        if self.running_commands().contains_key(&self.command_key()) {
            self.set_my_command(None)
        } else {
            Ok(())
        }
    }

    /// Records what my command has changed, now that it has ended.
    pub fn record_command_edits(&self) -> Result<()> {
        let Some(mine) = self.running_commands().remove(&self.command_key()) else { return Ok(()) };
        let (snapshot, earlier) = (self.snapshot(&no_progress)?, self.changes_before(&self.command_key()));
        let mut paths = (*snapshot.uncommitted_paths()?).clone();
        self.follow_moves(&snapshot, &mine, &earlier, &paths)?;
        paths.extend(Authors::of(&self.location).paths().cloned());
        paths.retain(|path| self.is_written_since(path, mine.started));
        let paths: Vec<_> = paths.into_iter().take(limits::REQUEST_ITEMS_MAX).collect();
        self.record_for_commands(&snapshot, &paths, true)?;
        self.set_my_command(None)?;
        let edited = paths.into_iter().filter_map(|path| {
            let mut lines = EditedLines::of(&self.location, &path).0.remove(&mine.who)?;
            lines = &lines - &earlier.get(&path).map(Places::lines).unwrap_or_default();
            let mut names = self.names_with_lines(&snapshot, &path, lines)?;
            names.truncate(limits::REQUEST_ITEMS_MAX);
            (!names.is_empty()).then_some(Edited { path, names })
        });
        // This renews my locks, starts my intent, and shows an edit inside another's lock.
        edited.take(limits::AGENT_LINES_MAX).try_for_each(|edited| self.ask(edited).map(drop))
    }

    /// Records what the commands of others, which may go on for minutes, have done to the files that they name.
    pub(super) fn record_running_commands(&self) -> Result<()> {
        let written = |command: RunningCommand| {
            command.named.into_iter().filter(move |path| {
                self.location.file(path).is_file() && self.is_written_since(path, command.started)
            })
        };
        let others = self.running_commands().into_iter().filter(|(key, _)| *key != self.command_key());
        let paths: Vec<_> = others.flat_map(|(_, command)| written(command)).collect();
        if paths.is_empty() {
            return Ok(());
        }
        let snapshot = self.snapshot(&no_progress)?;
        let uncommitted = snapshot.uncommitted_paths()?;
        let paths: Vec<_> = paths.into_iter().filter(|path| uncommitted.contains(path)).collect();
        self.record_for_commands(&snapshot, &paths, false)
    }

    /// Of the commands that ran when a file was written, one that names it comes first. Among equals the latest
    /// does, since a command that has run for long is more likely a test or a build.
    fn record_for_commands(
        &self,
        snapshot: &LaneSnapshot,
        paths: &[RepoPath],
        with_mine: bool,
    ) -> Result<()> {
        let is_running = |key: &String, command: &RunningCommand| match *key == self.command_key() {
            true => with_mine,
            false => !command.started.elapsed().is_ok_and(|age| age > RUNS_AT_MOST),
        };
        let commands = self.running_commands().into_iter().filter(|(key, command)| is_running(key, command));
        let commands: Vec<_> = commands.map(|(key, command)| (command, self.changes_before(&key))).collect();
        self.record_unclaimed_by(snapshot, paths, |path| {
            let mut ran: Vec<_> =
                commands.iter().filter(|(it, _)| self.is_written_since(path, it.started)).collect();
            ran.sort_by_key(|(command, _)| Reverse((command.named.contains(path), command.started)));
            // A command that came later still leaves an earlier one the lines that it found there.
            ran.iter()
                .map(|(command, earlier)| Writer { who: &command.who, found: earlier.get(path) })
                .collect()
        })
    }

    /// Gives whoever had lines in a file that my command has moved a stake in it at its new path.
    fn follow_moves(
        &self,
        snapshot: &LaneSnapshot,
        mine: &RunningCommand,
        earlier: &EarlierChanges,
        uncommitted: &BTreeSet<RepoPath>,
    ) -> Result<()> {
        let all_lines = |text: &Text| changed_lines(&Text::default(), text);
        let gone = earlier.iter().filter(|(path, _)| {
            self.location.file(path).symlink_metadata().is_err() && self.is_written_since(path, mine.started)
        });
        let gone = gone.filter_map(|(path, places)| {
            let (changed, recorded) = (places.lines(), EditedLines::of(&self.location, path));
            let person = (!changed.is_subset(&recorded.all())).then(|| NO_AGENT.to_owned());
            let agents = recorded.0.into_iter().filter(|(_, own)| !own.is_disjoint(&changed));
            let lines = &changed | &all_lines(&snapshot.committed(path).ok()?.unwrap_or_default());
            Some((lines, agents.map(|(who, _)| who).chain(person).collect::<Vec<_>>()))
        });
        let gone: Vec<(Lines, Vec<String>)> = gone.collect();
        // A file in a folder that was moved has no new time.
        let is_new =
            |path: &&RepoPath| !earlier.contains_key(path) || self.is_written_since(path, mine.started);
        for path in
            uncommitted.iter().filter(|it| !gone.is_empty() && is_new(it)).take(limits::REQUEST_ITEMS_MAX)
        {
            let Some([committed, saved]) = committed_and_saved(snapshot, path) else { continue };
            let lines = all_lines(&saved);
            let sources = gone.iter().filter(|(old, _)| lines.intersection(old).count() * 2 > lines.len());
            let authors: Vec<_> = sources.flat_map(|(_, authors)| authors).collect();
            if !authors.is_empty() {
                self.record_stakes(path, [&committed, &saved], authors.into_iter().chain([&mine.who]))?;
            }
        }
        Ok(())
    }

    /// For a deleted file, whether its nearest folder has changed.
    fn is_written_since(&self, path: &RepoPath, time: SystemTime) -> bool {
        let nearest = self.location.file(path).ancestors().find_map(|it| it.symlink_metadata().ok());
        nearest.as_ref().and_then(changed_at).is_some_and(|written| written >= time)
    }

    /// Each agent's last command in this worktree that has not ended, by [`Self::command_key`].
    fn running_commands(&self) -> BTreeMap<String, RunningCommand> {
        self.state("running-commands").get(self.location.id()).unwrap_or_default()
    }

    fn set_my_command(&self, command: Option<RunningCommand>) -> Result<()> {
        let state = self.state("running-commands").lasting(limits::AUTHORSHIP_LASTS);
        let _turn = state.lock(self.location.id()).or_error(ErrorCode::Io, "note a running command")?;
        let mut commands = self.running_commands();
        commands.retain(|key, it| {
            *key != self.command_key()
                && !it.started.elapsed().is_ok_and(|age| age > limits::AUTHORSHIP_LASTS)
        });
        commands.extend(command.map(|command| (self.command_key(), command)));
        state.put(self.location.id(), &commands);
        Ok(())
    }

    pub(super) fn changes_before(&self, command_key: &str) -> EarlierChanges {
        self.earlier_changes().get(command_key).unwrap_or_default()
    }

    fn earlier_changes(&self) -> LocalState {
        self.state("earlier-changes").lasting(limits::AUTHORSHIP_LASTS)
    }

    pub(super) fn command_key(&self) -> String {
        format!("{} {:?}", self.location.id(), self.identity)
    }
}

/// A file that is missing on one side is empty there.
pub(super) fn committed_and_saved(snapshot: &LaneSnapshot, path: &RepoPath) -> Option<[Text; 2]> {
    let versions = snapshot.versions(path).ok()?;
    Some([versions.committed, versions.saved].map(Option::unwrap_or_default))
}
