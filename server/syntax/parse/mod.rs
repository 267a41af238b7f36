//! Runs tree-sitter against a deadline.

pub mod edits;
pub mod excerpt;
pub mod recover;

use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{ParseOptions, ParseState, Tree};

use super::Language;
use crate::model::{Error, ErrorCode, OrError, Result, limits, words};

/// All the parses of one request share one deadline.
pub struct Parser {
    pub language: &'static Language,
    inner: tree_sitter::Parser,
    deadline: Instant,
}

impl Parser {
    pub fn new(language: &'static Language) -> Result<Self> {
        let mut inner = tree_sitter::Parser::new();
        inner.set_language(&language.grammar()).or_error(ErrorCode::VersionMismatch, "load a grammar")?;
        Ok(Self { language, inner, deadline: Instant::now() + limits::PARSE_TIME_MAX })
    }

    /// The tree of any text, errors and all.
    pub fn tolerant(&mut self, text: &[u8]) -> Result<Tree> {
        self.run(text, false).ok_or_else(too_slow)
    }

    /// The tree of a valid text. Gives up at the first error, because recovering is the slow part.
    pub fn strict(&mut self, text: &[u8]) -> Result<Option<Tree>> {
        match self.run(text, true) {
            _ if Instant::now() > self.deadline => Err(too_slow()),
            tree => Ok(tree.filter(|tree| !tree.root_node().has_error())),
        }
    }

    fn run(&mut self, text: &[u8], strict: bool) -> Option<Tree> {
        let deadline = self.deadline;
        let mut progress = |state: &ParseState| {
            let stop = (strict && state.has_error()) || Instant::now() > deadline;
            if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        self.inner.reset();
        let options = ParseOptions::new().progress_callback(&mut progress);
        self.inner.parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options))
    }
}

fn too_slow() -> Error {
    let message = format!("reading its symbols took over {}", words::span(limits::PARSE_TIME_MAX));
    Error::new(ErrorCode::LimitExceeded, message)
}
