//! What Elbow does at each moment of an agent's work, whatever its host.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::{HookEvent, Payload, Tool};
use crate::agent::render;
use crate::engine::{Batch, Delivery, Engine, Identity, ProposedEdit, Scope, no_progress};
use crate::lanes::Location;
use crate::model::ledger::{EndSession, Heartbeat, Message, TakeUnanswered};
use crate::model::{ErrorCode, Finding, RepoPath, Result, Severity, limits, words};

/// What there is to say so far.
#[derive(Clone, Default)]
pub struct Report {
    pub me: Option<String>,
    /// Why the tool must not run, or the agent must not stop yet.
    pub denials: Vec<String>,
    pub lines: Vec<String>,
    pub is_complete: bool,
    /// The handler has messages to mark as read, once it hears whether this was printed.
    pub awaits_print: bool,
}

pub struct Handler {
    payload: Payload,
    identity: Identity,
    timeout: Duration,
    reports: Sender<Report>,
}

/// One run of a handler, with an engine for each worktree that the event concerns.
struct Run<'a> {
    handler: &'a Handler,
    engines: Vec<Rc<Engine>>,
    report: Report,
}

impl Handler {
    pub fn new(payload: Payload, identity: Identity, timeout: Duration, reports: Sender<Report>) -> Self {
        Self { payload, identity, timeout, reports }
    }

    /// Sends a report after each step, so that the last one can be shown if time runs out.
    pub fn run(self, was_printed: impl FnOnce() -> bool) {
        let mut run = Run { handler: &self, engines: Vec::new(), report: Report::default() };
        let payload = &self.payload;
        match (payload.event, &payload.tool) {
            (HookEvent::BeforeTool, Tool::Edit(edits)) => run.guard(edits),
            (HookEvent::BeforeTool, tool) => run.record_caller(tool),
            (HookEvent::AfterTool, Tool::Edit(edits)) => run.note(edits),
            (HookEvent::AfterTool, tool) => {
                for engine in run.callers(tool) {
                    tool.calls().iter().for_each(|call| engine.forget_caller(call));
                }
            }
            _ => {}
        }
        if payload.event == HookEvent::AfterTool {
            run.check(&payload.files());
        }
        let home = run.home();
        home.iter().filter(|_| payload.has_forgotten).for_each(|home| home.reset_reported());
        // A ledger that is out of reach has been reported with the files, and is not worth a line without.
        let delivery = home.as_deref().and_then(|home| run.handle_messages(home).ok().flatten());
        run.report.is_complete = true;
        run.report.awaits_print = delivery.is_some();
        run.send();
        if let Some((delivery, batch)) = delivery
            && (batch.messages.is_empty() || was_printed())
        {
            let _ = delivery.end(&batch);
        }
    }
}

impl Run<'_> {
    fn guard(&mut self, edits: &[(PathBuf, ProposedEdit)]) {
        let mut doubts = Vec::new();
        for (file, edit) in edits {
            let Some((engine, path)) = self.place(file) else { continue };
            let found = engine.guard(&path, edit).unwrap_or_else(|it| vec![Finding::unchecked(&path, &it)]);
            let (errors, warnings) =
                found.into_iter().partition::<Vec<_>, _>(|it| it.severity == Severity::Error);
            self.report.denials.extend(render::findings(&errors, limits::AGENT_LINES_MAX));
            self.send();
            doubts.push((engine, warnings));
        }
        if self.handler.payload.carries_context() && self.report.denials.is_empty() {
            doubts.into_iter().for_each(|(engine, warnings)| self.tell(&engine, warnings));
        }
    }

    fn record_caller(&mut self, tool: &Tool) {
        for engine in self.callers(tool) {
            // Unannounced, the call still works, under the name that its process can work out.
            let _ = tool.calls().iter().try_for_each(|call| engine.record_caller(call));
        }
    }

    /// Each worktree that the tool may call Elbow in, since that is all that some hosts show of the caller.
    fn callers(&mut self, tool: &Tool) -> Vec<Rc<Engine>> {
        if tool.calls().is_empty() {
            return Vec::new();
        }
        self.home();
        for location in tool.folders().iter().flat_map(|folder| Location::discover(folder)) {
            self.engine(location);
        }
        self.engines.clone()
    }

    fn note(&mut self, edits: &[(PathBuf, ProposedEdit)]) {
        for (file, edit) in edits {
            let Some((engine, path)) = self.place(file) else { continue };
            if let Err(error) = engine.note_edit(&path, edit) {
                self.tell(&engine, vec![Finding::unchecked(&path, &error)]);
            }
        }
    }

    fn check(&mut self, files: &[PathBuf]) {
        let places: Vec<_> = files.iter().filter_map(|file| self.place(file)).collect();
        for same_worktree in places.chunk_by(|a, b| Rc::ptr_eq(&a.0, &b.0)) {
            let engine = &same_worktree[0].0;
            let paths: Vec<_> = same_worktree.iter().map(|(_, path)| path.clone()).collect();
            if matches!(self.handler.payload.tool, Tool::Edit(_)) {
                self.tell(engine, engine.quick_warnings(&paths));
            }
            let findings = match engine.check(None, Scope::files(paths.clone()), &no_progress) {
                Ok(report) => report.findings().cloned().collect(),
                Err(error) if error.code == ErrorCode::UnknownPath => Vec::new(),
                Err(error) => vec![Finding::unchecked(&paths[0], &error)],
            };
            self.tell(engine, findings);
        }
    }

    /// Presence and messages. Returns the delivery to end once the report has been printed.
    fn handle_messages<'e>(&mut self, home: &'e Engine) -> Result<Option<(Delivery<'e>, Batch)>> {
        let payload = &self.handler.payload;
        let mut owed = Vec::new();
        match payload.event {
            HookEvent::End => return home.ask(EndSession).map(|_| None),
            HookEvent::Stop { is_repeat } => {
                if !is_repeat {
                    owed = home.ask(TakeUnanswered)?.answer;
                }
                if owed.is_empty() {
                    // A sub-agent that stops is over, unless one name stands for its whole session.
                    let is_over = payload.agent.sub_agent.is_some() && self.handler.identity.name.is_none();
                    return if is_over { home.ask(EndSession).map(|_| None) } else { Ok(None) };
                }
                self.report.denials.push(reminder(&owed));
            }
            HookEvent::BeforeTool if !payload.carries_context() || !self.report.denials.is_empty() => {
                return Ok(None);
            }
            // The call may be a wait for the very message that this would take.
            HookEvent::BeforeTool if !payload.tool.calls().is_empty() => return Ok(None),
            HookEvent::BeforeTool if home.me().is_some() => {}
            _ => home.ask(Heartbeat).map(|_| home.end_outage())?,
        }
        let notices = home.take_notices();
        self.report.me = notices.me;
        self.report.lines.extend(notices.warnings.iter().map(|it| format!("note: {}", words::plain(it))));
        let delivery = (notices.unread > 0).then(|| Delivery::begin(home, Duration::ZERO));
        let Some(delivery) = delivery.filter(|delivery| !delivery.is_contested) else {
            self.report.lines.extend(owed.iter().take(limits::AGENT_LINES_MAX).map(render::message));
            return Ok(None);
        };
        let batch = delivery.next(None)?;
        let read_before = owed.iter().filter(|it| !batch.messages.contains(it)).take(limits::AGENT_LINES_MAX);
        self.report.lines.extend(read_before.chain(&batch.messages).map(render::message));
        let left = home.unread().saturating_sub(batch.passed_on + batch.messages.len());
        self.report.lines.extend((left > 0).then(|| format!("And {left} more unread: elbow inbox")));
        Ok(Some((delivery, batch)))
    }

    fn tell(&mut self, engine: &Engine, findings: Vec<Finding>) {
        self.report
            .lines
            .extend(render::findings(&engine.filter_unreported(findings), limits::AGENT_LINES_MAX));
        self.report.me = engine.me();
        self.send();
    }

    fn send(&self) {
        let _ = self.handler.reports.send(self.report.clone());
    }

    /// The file's path decides its lane. Outside any repository there is nothing to say.
    fn place(&mut self, file: &Path) -> Option<(Rc<Engine>, RepoPath)> {
        let location = Location::discover(file).ok()?;
        let path = location.repo_path(file).ok()?;
        Some((self.engine(location), path))
    }

    /// The engine of the repository that the agent works in, at the worktree that it has just used.
    fn home(&mut self) -> Option<Rc<Engine>> {
        let Ok(location) = Location::discover(&self.handler.payload.folder) else {
            return self.engines.first().cloned();
        };
        let used = self.engines.iter().find(|it| it.location.common_dir == location.common_dir).cloned();
        used.or_else(|| Some(self.engine(location)))
    }

    fn engine(&mut self, location: Location) -> Rc<Engine> {
        if let Some(engine) = self.engines.iter().find(|engine| engine.location == location) {
            return engine.clone();
        }
        let engine =
            Engine::new(location, self.handler.identity.clone()).with_timeout(self.handler.timeout / 2);
        self.engines.push_mut(Rc::new(engine)).clone()
    }
}

fn reminder(owed: &[Message]) -> String {
    let ids = owed.iter().map(|message| format!("#{}", message.id)).collect::<Vec<_>>().join(", ");
    format!(
        "Before you stop, answer {ids}; a few words will do. Use Elbow's tools, or `elbow say --to NAME TEXT`, \
         `elbow say --thread N TEXT`, `elbow answer TICKET TEXT` or `elbow reply THREAD VERDICT`."
    )
}
