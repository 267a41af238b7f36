//! A text with its syntax tree, and the findings in it.

use std::ops::Range;
use std::sync::Arc;

use crate::engine::{AssessInput, Assessment, MyFile, assess};
use crate::lanes::{self, Text};
use crate::lsp::document::{Document, State};
use crate::model::{Error, ErrorCode, Finding, RepoPath, Result, Time};
use crate::syntax::{self, Language, Outline};

/// Follows one file from text to text, parsing only what has changed.
#[derive(Default)]
pub struct ParsedFile {
    /// `None` if there is no such file.
    text: Option<Text>,
    /// `None` in a language that Elbow does not read.
    tree: Option<Result<syntax::Document>>,
}

impl ParsedFile {
    pub fn update(&mut self, path: &RepoPath, text: Option<&Text>) {
        if self.text.as_ref() == text {
            return;
        }
        self.text = text.cloned();
        self.tree = text.and_then(|text| match self.tree.take() {
            Some(Ok(mut tree)) => Some(tree.update(text.bytes()).map(|()| tree)),
            _ => Language::of(path).map(|language| syntax::Document::parse(language, text.bytes())),
        });
    }

    pub fn outline(&self) -> Arc<Outline> {
        self.tree.iter().flatten().map(syntax::Document::outline).next().unwrap_or_default()
    }

    pub fn assess(&self, document: &Document, state: &State) -> Assessment {
        let report = document.worktree.report.read().clone();
        let no_work = Err(not_yet("the other lanes have not been read yet"));
        let no_ledger = Err(not_yet("the ledger has not answered yet"));
        let facts = AssessInput {
            work: state.work.as_deref().unwrap_or(&no_work),
            ledger: Some(state.ledger.as_deref().unwrap_or(&no_ledger)),
            cross_file: &report.cross_file,
            saved: state.saved.as_ref(),
            unparsed: self.tree.as_ref().and_then(|tree| tree.as_ref().err()),
        };
        let (path, outline) = (&document.path, &self.outline());
        assess(MyFile { path, text: self.text.as_ref(), outline, now: Time::now() }, facts)
    }

    /// Like [`Self::assess`], with each place moved to where its lines stand in `shown`.
    pub fn assess_as_shown(&self, document: &Document, state: &State, shown: &Text) -> Assessment {
        let mut assessment = self.assess(document, state);
        let hunks = lanes::diff(&self.text.clone().unwrap_or_default(), shown);
        // What `shown` lacks stands on the line after the gap.
        let moved = |lines: Range<u32>| {
            let lines = lanes::map_lines(&hunks, lines);
            lines.start..lines.end.max(lines.start + 1)
        };
        let move_finding = |finding: &mut Finding| {
            let lines = moved(finding.lines());
            (finding.line, finding.end_line) = (lines.start + 1, lines.end);
            finding.focus.take_if(|it| hunks.iter().any(|hunk| hunk.before.contains(&(it.line - 1))));
            if let Some(focus) = &mut finding.focus {
                focus.line = moved(focus.line - 1..focus.line).end;
            }
        };
        assessment.findings.iter_mut().for_each(move_finding);
        for raw_finding in &mut assessment.raw_findings {
            move_finding(&mut raw_finding.finding);
            raw_finding.lines = raw_finding.lines.drain(..).map(moved).collect();
        }
        for mark in &mut assessment.marks {
            let lines = moved(mark.line..mark.end_line + 1);
            (mark.line, mark.end_line) = (lines.start, lines.end - 1);
        }
        assessment.marks.dedup_by(|next, last| next.line <= last.end_line);
        for lens in &mut assessment.lenses {
            lens.line = moved(lens.line..lens.line + 1).start;
        }
        assessment
    }
}

fn not_yet(message: &str) -> Error {
    Error::new(ErrorCode::LedgerBusy, message).hint("wait a moment".to_owned())
}
