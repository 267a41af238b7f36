//! The keystroke path: parses what was typed and holds it against the facts in memory.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::publisher::Publisher;
use super::{crashed, git};
use crate::engine::{Assessment, Facts, Page, assess};
use crate::lanes::Text;
use crate::lsp::document::{Document, State, View};
use crate::lsp::editor::Editor;
use crate::lsp::space::Space;
use crate::lsp::worker::Worker;
use crate::model::{Error, ErrorCode, Result, Time};
use crate::syntax::{self, Language, Outline};

/// How long a newly opened file waits for all its facts before it is shown with those it has.
const FACTS_WAIT: Duration = Duration::from_secs(1);
/// Findings say how old a change is, so they are redone this often while any stand.
const AGES_REFRESH: Duration = Duration::from_secs(30);

pub enum Job {
    /// The text or the facts changed, or the document was closed.
    Assess(Arc<Document>),
    Report(Arc<Space>),
}

pub struct Assessor {
    publisher: Publisher,
    /// By the document's address, which `Tracked` keeps alive.
    tracked: HashMap<usize, Tracked>,
    assessing: Option<Arc<Document>>,
}

struct Tracked {
    document: Arc<Document>,
    typed: Option<(u64, Result<Text>)>,
    /// `None` in a language that Elbow does not read.
    tree: Option<Result<syntax::Document>>,
    due: Option<Instant>,
}

impl Assessor {
    pub fn new(editor: Editor) -> Self {
        Self { publisher: Publisher::new(editor), tracked: HashMap::new(), assessing: None }
    }

    fn mark_due(&mut self, document: Arc<Document>, now: Instant) {
        let key = Arc::as_ptr(&document) as usize;
        self.tracked.entry(key).or_insert(Tracked { document, typed: None, tree: None, due: None }).due =
            Some(now);
    }
}

impl Worker for Assessor {
    type Job = Job;

    fn run(&mut self, jobs: Vec<Job>) {
        let now = Instant::now();
        for job in jobs {
            match job {
                Job::Assess(document) => self.mark_due(document, now),
                Job::Report(space) => {
                    space.documents().into_iter().for_each(|document| self.mark_due(document, now));
                    self.publisher.report(&space);
                }
            }
        }
        for (_, closed) in self.tracked.extract_if(|_, it| !it.document.space.is_open(&it.document)) {
            self.publisher.closed(&closed.document);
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
        show(
            &mut self.publisher,
            &document,
            state,
            Arc::default(),
            Assessment::unchecked(&document.path, &crashed()),
        );
    }
}

impl Tracked {
    fn assess(&mut self, publisher: &mut Publisher) {
        let document = self.document.clone();
        let state = document.state.lock().clone();
        let patience = document.opened_at + FACTS_WAIT;
        self.due = None;
        if (state.work.is_none() || state.claims.is_none()) && Instant::now() < patience {
            return self.due = Some(patience);
        }
        let text = match self.read(&state) {
            Ok(text) => text,
            Err(error) => {
                return show(
                    publisher,
                    &document,
                    state,
                    Arc::default(),
                    Assessment::unchecked(&document.path, &error),
                );
            }
        };
        let outline = self.tree.iter().flatten().map(syntax::Document::outline).next().unwrap_or_default();
        let report = document.space.report.read().clone();
        let late =
            |what| Error::new(ErrorCode::LedgerBusy, format!("{what} yet")).hint("wait a moment".to_owned());
        let (no_work, no_claims) =
            (Err(late("the other lanes have not been read")), Err(late("the ledger has not answered")));
        let facts = Facts {
            work: state.work.as_deref().unwrap_or(&no_work),
            claims: state.claims.as_deref().unwrap_or(&no_claims),
            uses: report.uses.as_deref(),
            saved: state.saved.as_ref(),
            unparsed: self.tree.as_ref().and_then(|tree| tree.as_ref().err()),
        };
        let page = Page { path: &document.path, text: Some(&text), outline: &outline, now: Time::now() };
        let assessment = assess(page, facts);
        self.due = (!assessment.findings.is_empty()).then(|| Instant::now() + AGES_REFRESH);
        show(publisher, &document, state, outline, assessment);
    }

    /// Brings the text and its tree up to date, and shares a new text before anything else is done.
    fn read(&mut self, state: &State) -> Result<Text> {
        if let Some((_, text)) = self.typed.as_ref().filter(|(revision, _)| *revision == state.revision) {
            return text.clone();
        }
        let rope = state.rope.as_ref().map_err(Error::clone);
        let text = rope.and_then(|rope| Text::from_buffer(&String::from(rope), state.saved.as_ref()));
        self.typed = Some((state.revision, text.clone()));
        let text = text?;
        self.document.space.git.send(git::Job::Typed(self.document.clone(), text.clone()));
        self.tree = match self.tree.take() {
            Some(Ok(mut tree)) => Some(tree.update(text.bytes()).map(|()| tree)),
            _ => Language::of(&self.document.path).map(|it| syntax::Document::parse(it, text.bytes())),
        };
        Ok(text)
    }
}

fn show(
    publisher: &mut Publisher,
    document: &Arc<Document>,
    state: State,
    outline: Arc<Outline>,
    assessment: Assessment,
) {
    let view = Arc::new(View {
        uri: document.uri.clone(),
        path: document.path.clone(),
        revision: state.revision,
        rope: state.rope.unwrap_or_default(),
        outline,
        claims: state.claims,
        assessment,
    });
    let previous = document.view.send_replace(Some(view.clone()));
    publisher.open(document, &view, previous.as_deref(), state.version);
}
