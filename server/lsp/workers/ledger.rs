//! Follows the ledger for the open files, tells it of my edits, and passes on messages.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tower_lsp_server::ls_types::MessageType;

use super::{assessor, git, sweep};
use crate::engine::{LedgerState, accept_fetch_offer, take_fetch_offer};
use crate::lsp::commands::{Action, Call, Target, talk};
use crate::lsp::document::Document;
use crate::lsp::editor::Editor;
use crate::lsp::worker::Worker;
use crate::lsp::worktree::{Ownership, WorktreeState};
use crate::model::ledger::{Dismiss, Heartbeat, LaneHead, MessageKind, PeekInbox, Presence};
use crate::model::{Error, ErrorCode, Result, Symbol, Time, limits};

/// How soon a ledger that failed is tried again.
const RETRY: Duration = Duration::from_secs(2);
/// Typing in one symbol is reported at most this often.
const EDIT_REPORTS: Duration = Duration::from_secs(20);
/// More messages than this at once are only counted.
const MESSAGES_SHOWN: usize = 3;

pub enum Job {
    Opened,
    Changed,
    Typed(Arc<Document>),
    /// The finding that was dismissed is gone.
    Lapsed(Dismiss),
}

pub struct LedgerReader {
    worktree: Arc<WorktreeState>,
    editor: Editor,
    reported: HashMap<Symbol, Instant>,
    /// The last message that was shown. Showing one does not mark it as read.
    shown: Option<u64>,
    /// This clone's id in the team whose messages `shown` counts.
    team: Option<String>,
    warned: Vec<String>,
    due: Option<Instant>,
    teammates: Vec<LaneHead>,
    has_offered_fetch: bool,
}

impl LedgerReader {
    pub fn new(worktree: Arc<WorktreeState>, editor: Editor) -> Self {
        Self {
            worktree,
            editor,
            reported: HashMap::new(),
            shown: None,
            team: None,
            warned: Vec::new(),
            due: Some(Instant::now()),
            teammates: Vec::new(),
            has_offered_fetch: false,
        }
    }

    fn report_edit(&mut self, document: &Document) -> Result<()> {
        let line = document.state.lock().edited_line;
        let view = document.view.borrow().clone();
        let name = view.and_then(|view| Some(view.outline.innermost(line)?.name.clone()));
        self.reported.retain(|_, at| at.elapsed() < EDIT_REPORTS);
        let symbol = Symbol::new(document.path.clone(), name.clone().unwrap_or_default());
        if let Entry::Vacant(unreported) = self.reported.entry(symbol) {
            unreported.insert(Instant::now());
            self.worktree.engine().note_typing(&document.path, name)?;
        }
        Ok(())
    }

    fn refresh(&mut self) {
        let paths: BTreeSet<_> =
            self.worktree.documents().iter().map(|document| document.path.clone()).collect();
        let ledger = self.worktree.engine().last_known_state(&Vec::from_iter(paths.clone()));
        let wait = ledger.as_ref().map_or(Some(RETRY), |ledger| ledger.due.map(|due| due.since(Time::now())));
        self.due = wait.map(|wait| Instant::now() + wait + Duration::from_millis(5));
        if ledger.as_ref().is_ok_and(|ledger| ledger.files.me.presence == Presence::Away) {
            // The very next edit brings me back.
            self.reported.clear();
        }
        self.hand_out(ledger, |document| paths.contains(&document.path));
        self.worktree.sweeper.send(sweep::Job::Ledger);
        let teammates = self.worktree.engine().teammates().unwrap_or_default();
        if teammates != self.teammates {
            self.teammates = teammates;
            self.worktree.git.send(git::Job::Lanes);
        }
    }

    fn hand_out(&self, ledger: Result<LedgerState>, is_covered: impl Fn(&Document) -> bool) {
        let ledger = Arc::new(ledger);
        for document in self.worktree.documents().into_iter().filter(|document| is_covered(document)) {
            document.state.lock().ledger = Some(ledger.clone());
            self.worktree.assessor.send(assessor::Job::Assess(document));
        }
    }

    /// It is asked once in a clone, and only where a button can take the answer.
    fn offer_to_fetch(&self) {
        let (location, editor) = (self.worktree.location.clone(), self.editor.clone());
        let can_ask = editor.has_message_buttons && self.worktree.ownership() == Ownership::Folder;
        if let Some(question) = can_ask.then(|| take_fetch_offer(&location)).flatten() {
            self.editor.tell_with_button(&question, "Fetch in the background", move || {
                accept_fetch_offer(&location).unwrap_or_else(|error| editor.tell_error(&error));
            });
        }
    }

    fn pass_on_news(&mut self) {
        let engine = self.worktree.engine();
        let notices = engine.take_notices();
        if self.worktree.ownership() == Ownership::Visit {
            return;
        }
        // `unchecked` already says that the ledger is out of reach.
        for warning in notices.warnings.iter().filter(|it| !notices.is_stale && !self.warned.contains(it)) {
            self.editor.tell_warning(warning);
        }
        self.warned = notices.warnings;
        if notices.unread == 0 {
            return;
        }
        let team = engine.membership().ok().flatten().map(|team| team.clone);
        if team != self.team {
            (self.team, self.shown) = (team, None);
        }
        let Ok(reply) = engine.ask(PeekInbox { after: self.shown, limit: None }) else { return };
        let messages = reply.answer.messages;
        self.shown = Some(reply.answer.cursor);
        if messages.len() > MESSAGES_SHOWN {
            let call = Call::from_button(&self.editor, &self.worktree, Target::default());
            return call.offer(
                &format!("{} new messages are in your inbox.", messages.len()),
                "Read",
                Action::Inbox,
            );
        }
        for message in &messages {
            let mut line = talk::line_of(message, limits::MESSAGE_CHARS_SOFT);
            let Some((action, target)) = talk::reply_to(message, &reply.me, None) else {
                self.editor.tell(MessageType::INFO, &line);
                continue;
            };
            let title = if message.kind == MessageKind::Question { "Answer" } else { "Write back" };
            if !self.editor.has_message_buttons {
                line += &format!(" {title} with a code action.");
            }
            Call::from_button(&self.editor, &self.worktree, target).offer(&line, title, action);
        }
    }
}

impl Worker for LedgerReader {
    type Job = Job;

    fn run(&mut self, jobs: Vec<Job>) {
        for job in &jobs {
            if let Job::Lapsed(dismissal) = job {
                // If this fails, the finding stays dismissed, as the person asked.
                let _ = self.worktree.engine().undismiss(dismissal);
            }
        }
        if jobs.is_empty() || jobs.iter().any(|job| !matches!(job, Job::Typed(_))) {
            self.refresh();
            self.pass_on_news();
        }
        if self.worktree.ownership() > Ownership::Visit && jobs.iter().any(|job| matches!(job, Job::Opened)) {
            // This lets others write to a person who has only read so far. A failure shows at the next edit.
            let _ = self.worktree.engine().ask(Heartbeat);
            if !std::mem::replace(&mut self.has_offered_fetch, true) {
                self.offer_to_fetch();
            }
        }
        for job in jobs {
            if let Job::Typed(document) = job
                && let Err(error) = self.report_edit(&document)
                && error.code != ErrorCode::LedgerReadOnly
            {
                self.due = Some(Instant::now() + RETRY);
                return self.hand_out(Err(error), |_| true);
            }
        }
    }

    fn next_wake(&self) -> Option<Instant> {
        self.due
    }

    fn failed(&mut self) {
        self.due = None;
        self.hand_out(Err(Error::crashed()), |_| true);
    }
}
