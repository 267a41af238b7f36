//! Outlines and stale uses, in every language.

mod bodies;
mod duplicates;
mod literals;
mod names;
mod outlines;
mod outlines_of_code;
mod outlines_of_data;
mod standard_library;
mod typing;
mod uses;

use elbow::model::RepoPath;
use elbow::syntax::{Document, Language};

fn path(text: &str) -> RepoPath {
    RepoPath::new(text).unwrap()
}

fn parse(file: &str, text: impl AsRef<[u8]>) -> Document {
    Document::parse(Language::of(&path(file)).unwrap(), text.as_ref()).unwrap()
}

/// Each definition as `name first-last`, with lines counted from 1.
fn extents(document: &Document) -> Vec<String> {
    let outline = document.outline();
    outline
        .definitions
        .iter()
        .map(|it| format!("{} {}-{}", it.name, it.lines.start + 1, it.lines.end))
        .collect()
}
