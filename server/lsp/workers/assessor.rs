//! The keystroke path: parses what was typed and holds it against the facts in memory.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::git;
use super::parsed_file::ParsedFile;
use super::publisher::Publisher;
use crate::engine::Assessment;
use crate::lanes::Text;
use crate::lsp::document::{Buffer, Document, State, View};
use crate::lsp::editor::Editor;
use crate::lsp::worker::Worker;
use crate::lsp::worktree::WorktreeState;
use crate::model::{Error, Result};
use crate::syntax::Outline;

/// How long a newly opened file waits for all its facts before it is shown with those it has.
const FACTS_WAIT: Duration = Duration::from_secs(1);
/// Findings say how old a change is, so they are redone this often while any stand.
const AGES_REFRESH: Duration = Duration::from_secs(30);

pub enum Job {
    /// The text or the facts changed, or the document was closed.
    Assess(Arc<Document>),
    Report(Arc<WorktreeState>),
}

pub struct Assessor {
    publisher: Publisher,
    /// By the document's address, which `Tracked` keeps alive.
    tracked: HashMap<usize, Tracked>,
    assessing: Option<Arc<Document>>,
}

struct Tracked {
    document: Arc<Document>,
    /// With the revision that it was read from.
    buffer: Option<(u64, Result<Buffer>)>,
    typed: ParsedFile,
    /// Only while the buffer is outdated.
    saved: Option<ParsedFile>,
    due: Option<Instant>,
}

impl Assessor {
    pub fn new(editor: Editor) -> Self {
        Self { publisher: Publisher::new(editor), tracked: HashMap::new(), assessing: None }
    }

    fn mark_due(&mut self, document: Arc<Document>, now: Instant) {
        let key = Arc::as_ptr(&document) as usize;
        let new = || Tracked { document, buffer: None, typed: ParsedFile::default(), saved: None, due: None };
        self.tracked.entry(key).or_insert_with(new).due = Some(now);
    }
}

impl Worker for Assessor {
    type Job = Job;

    fn run(&mut self, jobs: Vec<Job>) {
        let (now, mut reported) = (Instant::now(), Vec::new());
        for job in jobs {
            match job {
                Job::Assess(document) => self.mark_due(document, now),
                Job::Report(worktree) => reported.push(worktree),
            }
        }
        // A close clears its file's diagnostics, so it must come before a report that has some for it.
        for (_, closed) in self.tracked.extract_if(|_, it| !it.document.worktree.is_open(&it.document)) {
            self.publisher.closed(&closed.document);
        }
        for worktree in reported {
            worktree.documents().into_iter().for_each(|document| self.mark_due(document, now));
            self.publisher.report(&worktree);
        }
        for tracked in self.tracked.values_mut().filter(|it| it.due.is_some_and(|due| due <= now)) {
            self.assessing = Some(tracked.document.clone());
            tracked.assess(&mut self.publisher);
        }
        self.assessing = None;
        self.publisher.status();
    }

    fn next_wake(&self) -> Option<Instant> {
        self.tracked.values().filter_map(|tracked| tracked.due).min()
    }

    fn failed(&mut self) {
        let Some(document) = self.assessing.take() else { return };
        self.tracked.remove(&(Arc::as_ptr(&document) as usize));
        let state = document.state.lock().clone();
        show_unchecked(&mut self.publisher, &document, state, &Error::crashed());
    }
}

impl Tracked {
    fn assess(&mut self, publisher: &mut Publisher) {
        let document = self.document.clone();
        let state = document.state.lock().clone();
        let timeout = document.opened_at + FACTS_WAIT;
        let awaits_facts = (state.work.is_none() || state.ledger.is_none()) && Instant::now() < timeout;
        self.due = awaits_facts.then_some(timeout);
        if awaits_facts {
            return;
        }
        let buffer = match self.read(&state) {
            Ok(buffer) => buffer,
            Err(error) => return show_unchecked(publisher, &document, state, &error),
        };
        // An outdated buffer is nobody's work. The saved file is what others will meet.
        let is_outdated = state.is_outdated(&buffer);
        let assessment = if is_outdated {
            let saved = self.saved.get_or_insert_default();
            saved.update(&document.path, state.saved.as_ref());
            saved.assess_as_shown(&document, &state, &buffer.text)
        } else {
            self.saved = None;
            self.typed.assess(&document, &state)
        };
        self.due = (!assessment.findings.is_empty()).then(|| Instant::now() + AGES_REFRESH);
        if assessment.gaps.is_empty() {
            document.worktree.note_silenced(&document.path, &assessment.silenced, &assessment.raw_findings);
        }
        let text = (!is_outdated).then_some(buffer.text);
        show(publisher, &document, state, text, self.typed.outline(), assessment);
    }

    /// Brings the text and its tree up to date, and shares a new text before anything else is done.
    fn read(&mut self, state: &State) -> Result<Buffer> {
        if let Some((_, buffer)) = self.buffer.as_ref().filter(|(revision, _)| *revision == state.revision) {
            return buffer.clone();
        }
        let buffer = state.rope.clone().and_then(|rope| {
            Ok(Buffer { text: Text::from_buffer(&String::from(&rope), state.saved.as_ref())?, rope })
        });
        self.buffer = Some((state.revision, buffer.clone()));
        let buffer = buffer?;
        // The file may change again before the git worker holds the opened text against it.
        if state.revision == 0 && buffer.matches(state.saved.as_ref()) {
            self.document.state.lock().unmodified = Some(buffer.rope.clone());
        }
        self.document.worktree.git.send(git::Job::Typed(self.document.clone(), buffer.clone()));
        // An empty buffer does not yet make a file.
        let exists = state.saved.is_some() || !buffer.text.bytes().is_empty();
        self.typed.update(&self.document.path, exists.then_some(&buffer.text));
        Ok(buffer)
    }
}

fn show_unchecked(publisher: &mut Publisher, document: &Arc<Document>, state: State, cause: &Error) {
    show(publisher, document, state, None, Arc::default(), Assessment::unchecked(&document.path, cause));
}

fn show(
    publisher: &mut Publisher,
    document: &Arc<Document>,
    state: State,
    text: Option<Text>,
    outline: Arc<Outline>,
    assessment: Assessment,
) {
    let view = Arc::new(View {
        uri: document.uri.clone(),
        path: document.path.clone(),
        revision: state.revision,
        rope: state.rope.unwrap_or_default(),
        text,
        outline,
        ledger: state.ledger,
        assessment,
        sweep: document.worktree.report.read().clone(),
    });
    let previous = document.view.send_replace(Some(view.clone()));
    publisher.open(document, &view, previous.as_deref(), state.version);
}
