//! An outline with byte offsets, so that its definitions can be matched to a query's captures.

use super::Definition;
use super::document::outline;
use super::marks::Nest;
use super::scan;
use super::text::{Lines, Span};

pub struct Defined {
    pub definition: Definition,
    pub name_span: Span,
    pub has_members: bool,
}

/// The outline of `entries`, with the offsets that its lines and columns stand for.
pub fn definitions(mut entries: Vec<scan::Entry>, lines: &Lines, separator: &str) -> Nest<Defined> {
    entries.sort_by_key(|entry| (entry.span.start, entry.name_span.start));
    let with_offsets = |definition: Definition| {
        let start = lines.start(definition.name_line) + definition.name_columns.start as usize;
        let first = entries.partition_point(|entry| entry.span.start < lines.start(definition.lines.start));
        let entry = entries[first..].iter().find(|entry| entry.name_span.start == start)?;
        Some((
            entry.span.clone(),
            Defined { definition, name_span: entry.name_span.clone(), has_members: entry.has_members },
        ))
    };
    Nest::new(outline(&entries, lines, separator).definitions.into_iter().filter_map(with_offsets).collect())
}
