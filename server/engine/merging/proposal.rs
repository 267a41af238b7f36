//! A result for a whole file on which git's merge stops.

use std::collections::HashMap;
use std::fmt::{self, Display};

use super::conflict::{Part, Versions, append_lines};
use crate::lanes::Text;
use crate::model::{Error, RepoPath};
use crate::syntax::{Document, Kind, Language};

/// Why a file gets no proposal.
#[derive(Debug, PartialEq)]
pub enum NoProposal {
    /// The line is in our version, counted from 1.
    Contradiction {
        line: u32,
    },
    DoesNotParse,
    DefinedTwice(String),
    NotText,
    /// A side deleted or renamed the file.
    NotInBoth,
    NotInLines,
    EditedByHand,
    /// It has been resolved, but not staged.
    NoMarkers,
    Unchecked(String),
}

/// Keeps both sides' changes. Where Elbow has a grammar, the result parses and defines nothing twice.
pub fn propose(path: &RepoPath, versions: &Versions) -> Result<Text, NoProposal> {
    let Versions { base, ours, theirs } = versions;
    // The final line break is merged by itself, since adding lines after a last line changes that line too.
    let is_unended = |text: &Text| text.bytes().last().is_some_and(|&last| last != b'\n');
    let ended = |text: &Text| match is_unended(text) {
        true => Text::new([text.bytes(), b"\n"].concat()).map_err(unchecked),
        false => Ok(text.clone()),
    };
    let mut merged = Vec::new();
    for part in (Versions { base: ended(base)?, ours: ended(ours)?, theirs: ended(theirs)? }).parts() {
        match part {
            Part::Clean(lines) => append_lines(&mut merged, lines),
            Part::Conflict(conflict) => {
                let line = conflict.our_lines.start + 1;
                // Two whole files have no common order to keep.
                let both = conflict.keep_both().filter(|_| base.line_count() > 0);
                append_lines(&mut merged, &both.ok_or(NoProposal::Contradiction { line })?);
            }
        }
    }
    merged.pop_if(|_| is_unended(if is_unended(ours) == is_unended(base) { theirs } else { ours }));
    let merged = Text::new(merged).map_err(unchecked)?;
    Language::of(path).map_or(Ok(()), |language| check_syntax(language, versions, &merged))?;
    Ok(merged)
}

fn check_syntax(language: &'static Language, versions: &Versions, merged: &Text) -> Result<(), NoProposal> {
    let result = Document::parse(language, merged.bytes()).map_err(unchecked)?;
    let defined = name_counts(&result);
    if result.is_valid() && defined.values().all(|&count| count == 1) {
        return Ok(());
    }
    let [ours, theirs] = [&versions.ours, &versions.theirs].map(|text| {
        let mut side = result.clone();
        if !result.is_valid() {
            return Document::parse(language, text.bytes());
        }
        side.update(text.bytes()).map(|()| side)
    });
    let (ours, theirs) = (ours.map_err(unchecked)?, theirs.map_err(unchecked)?);
    if !result.is_valid() {
        return Err(match ours.is_valid() && theirs.is_valid() {
            true => NoProposal::DoesNotParse,
            false => NoProposal::Unchecked("one side does not parse".to_owned()),
        });
    }
    // Overloads and `cfg` twins share a name, so only more of them than either side had counts.
    let sides = [name_counts(&ours), name_counts(&theirs)];
    let is_doubled = |name: &String| sides.iter().all(|side| defined[name] > *side.get(name).unwrap_or(&1));
    defined
        .keys()
        .filter(|name| is_doubled(name))
        .min()
        .cloned()
        .map(NoProposal::DefinedTwice)
        .map_or(Ok(()), Err)
}

fn unchecked(error: Error) -> NoProposal {
    NoProposal::Unchecked(error.message)
}

fn name_counts(document: &Document) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    // A type may have any number of `impl` blocks.
    for definition in document.outline().definitions.iter().filter(|it| it.kind != Kind::Impl) {
        *counts.entry(definition.name.clone()).or_default() += 1;
    }
    counts
}

impl Display for NoProposal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Contradiction { line } => {
                write!(f, "the two changes contradict each other, at line {line} of our version")
            }
            Self::DoesNotParse => f.write_str("with both changes it would not parse"),
            Self::DefinedTwice(name) => write!(f, "with both changes it would define `{name}` twice"),
            Self::NotText => f.write_str("it is not a text file that git merges by lines"),
            Self::NotInBoth => f.write_str("one side deleted or renamed it"),
            Self::NotInLines => f.write_str("its lines merge, and the conflict is about its name or mode"),
            Self::EditedByHand => f.write_str(
                "it has been edited since git stopped, or was merged with special options, so it is left alone",
            ),
            Self::NoMarkers => f.write_str("no conflict is marked in it any more, so check it and stage it"),
            Self::Unchecked(cause) => write!(f, "the result could not be checked: {cause}"),
        }
    }
}
