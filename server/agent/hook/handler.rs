//! The steps of a hook, in the order of their urgency, whatever its host.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use super::report::Report;
use super::{HookEvent, Payload, Tool};
use crate::engine::{Engine, GitAction, GitCommand, Identity};
use crate::lanes::Location;
use crate::model::ledger::EndSession;
use crate::model::{RepoPath, limits};

/// One event, with an engine for each worktree that it concerns.
pub struct Handler {
    pub(super) payload: Payload,
    pub(super) identity: Identity,
    pub(super) timeout: Duration,
    pub(super) report: Mutex<Report>,
    engines: Mutex<Vec<Arc<Engine>>>,
    /// The worktree of each path that has been asked about. Finding one takes dozens of system calls.
    locations: Mutex<HashMap<PathBuf, Option<Location>>>,
}

#[derive(PartialEq, Eq)]
pub enum Signal {
    /// The report is complete.
    Checked,
    /// What had to wait for the [`Outcome`] is done.
    Finished,
}

/// What became of the report.
pub struct Outcome {
    /// It was printed where the model will read it.
    pub is_heard: bool,
    pub is_refusal: bool,
}

impl Handler {
    pub fn new(payload: Payload, identity: Identity, timeout: Duration) -> Self {
        let (report, engines, locations) = Default::default();
        Self { payload, identity, timeout, report, engines, locations }
    }

    pub fn report(&self) -> Report {
        let me = self.engines.lock().iter().find_map(|engine| engine.me());
        Report { me, ..self.report.lock().clone() }
    }

    pub fn run(self: Arc<Self>, signals: Sender<Signal>, outcome: impl FnOnce() -> Option<Outcome>) {
        let (payload, Some(home)) = (&self.payload, self.home()) else { return };
        // A read may run beside a command, which nothing else does.
        if matches!(payload.tool, Tool::Edit(_))
            || !matches!(payload.event, HookEvent::BeforeTool | HookEvent::AfterTool)
        {
            let _ = home.forget_command();
        }
        match payload.event {
            HookEvent::BeforeTool => self.before_tool(),
            HookEvent::AfterTool => self.record_and_check_files(),
            _ => {}
        }
        // A ledger that is out of reach has been reported with the files, and is not worth a line without.
        let delivery = self.handle_messages(&home).ok().flatten();
        // A sub-agent that stops is over, unless one name stands for its whole session.
        let may_be_over = matches!(payload.event, HookEvent::Stop { .. })
            && payload.agent.sub_agent.is_some()
            && self.identity.name.is_none();
        self.report.lock().awaits_outcome |= may_be_over;
        if payload.is_followed_by_check() {
            // The check of the lane may outlast the hook, and must not keep messages from being marked as read.
            let (checker, home, checked) = (self.clone(), home.clone(), signals.clone());
            thread::spawn(move || {
                let check = || checker.check_lanes_if_due(&home);
                let is_done = std::panic::catch_unwind(std::panic::AssertUnwindSafe(check)).is_ok();
                let _ = checked.send(if is_done { Signal::Checked } else { Signal::Finished });
            });
        } else {
            let _ = signals.send(Signal::Checked);
        }
        let Some(outcome) = outcome() else { return };
        if let Some((delivery, batch)) =
            delivery.filter(|(_, batch)| outcome.is_heard || batch.messages.is_empty())
        {
            let _ = delivery.end(&batch);
        }
        if may_be_over && !outcome.is_refusal {
            let _ = home.ask(EndSession);
        }
        let _ = signals.send(Signal::Finished);
    }

    fn before_tool(&self) {
        let tool = &self.payload.tool;
        match tool {
            Tool::Edit(edits) => self.guard_edits(edits),
            _ => self.guard_git_commands(tool.git_commands()),
        }
        if !self.report.lock().denials.is_empty() {
            return;
        }
        for engine in self.calling_worktrees() {
            // If this fails the call still works, under the name that its process can work out.
            let _ = tool.calls().iter().try_for_each(|call| engine.record_caller(call));
        }
        // Whatever makes these fail also shows in the check that follows the command.
        for engine in self.worktrees_of(GitCommand::makes_a_stash) {
            let _ = engine.note_stashes();
        }
        for engine in self.worktrees_of(|it| it.action == GitAction::Commit) {
            let _ = engine.note_head();
        }
        let Tool::Shell(script) = tool else { return };
        for engine in self.shell_worktrees() {
            let named =
                script.paths.iter().take(limits::PAGE_MAX).flat_map(|it| engine.location.repo_path(it));
            let _ = engine.note_command_start(named.collect());
        }
    }

    /// The worktrees in which the tool runs such a git command.
    pub(super) fn worktrees_of(
        &self,
        is_wanted: fn(&GitCommand) -> bool,
    ) -> impl Iterator<Item = Arc<Engine>> {
        let commands = self.payload.tool.git_commands().iter().filter(move |it| is_wanted(it));
        commands.flat_map(|it| self.locate(&it.folder)).map(|location| self.engine(location))
    }

    /// Each worktree that the tool may call Elbow in, since that is all that some hosts show of the caller.
    pub(super) fn calling_worktrees(&self) -> Vec<Arc<Engine>> {
        if self.payload.tool.calls().is_empty() {
            return Vec::new();
        }
        self.shell_worktrees();
        self.engines.lock().clone()
    }

    /// The worktrees that a shell command runs in.
    pub(super) fn shell_worktrees(&self) -> Vec<Arc<Engine>> {
        let mut locations: Vec<_> =
            self.payload.tool.folders().iter().flat_map(|it| self.locate(it)).collect();
        locations.sort_by(|a, b| a.root.cmp(&b.root));
        locations.dedup();
        locations.into_iter().map(|location| self.engine(location)).collect()
    }

    /// The file's path decides its lane. Outside any repository there is nothing to say.
    pub(super) fn place(&self, file: &Path) -> Option<(Arc<Engine>, RepoPath)> {
        let location = self.locate(file)?;
        let path = location.repo_path(file).ok()?;
        Some((self.engine(location), path))
    }

    /// The worktree that the agent works in. That is the one that it edits, if it edits another worktree of
    /// its repository. Reading a file there does not move it.
    pub fn home(&self) -> Option<Arc<Engine>> {
        let (payload, own) = (&self.payload, self.locate(&self.payload.folder));
        let is_edit = matches!(payload.tool, Tool::Edit(_));
        let places = [&payload.files(), payload.tool.folders()].concat();
        let mut used = places.iter().filter(|_| is_edit || own.is_none()).flat_map(|it| self.locate(it));
        let used = used.find(|used| own.as_ref().is_none_or(|own| own.common_dir == used.common_dir));
        used.or(own).map(|location| self.engine(location))
    }

    pub(super) fn locate(&self, path: &Path) -> Option<Location> {
        self.locations.lock().entry(path.to_owned()).or_insert_with(|| Location::discover(path).ok()).clone()
    }

    pub(super) fn engine(&self, location: Location) -> Arc<Engine> {
        let mut engines = self.engines.lock();
        if let Some(engine) = engines.iter().find(|engine| engine.location == location) {
            return engine.clone();
        }
        let engine = Engine::new(location, self.identity.clone()).with_timeout(self.timeout / 4);
        engines.push_mut(Arc::new(engine)).clone()
    }
}
