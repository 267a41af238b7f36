//! Git's conflict markers: writing them, and telling whether a person has begun to resolve them.

use std::ops::Range;

use gix::bstr::ByteSlice;

use super::conflict::{Conflict, Part, Versions, append_lines};
use crate::lanes::Text;

/// Git's default; the attribute `conflict-marker-size` makes markers longer.
const MARKER_LENGTH: usize = 7;

fn is_marker(line: &[u8], sign: u8) -> bool {
    let length = line.iter().take_while(|&&byte| byte == sign).count();
    length >= MARKER_LENGTH && line.get(length).is_none_or(u8::is_ascii_whitespace)
}

/// The lines of each conflict that is marked in a text, with the markers.
pub fn marked_conflicts(text: &Text) -> Vec<Range<u32>> {
    if text.bytes().find([b'<'; MARKER_LENGTH]).is_none() {
        return Vec::new();
    }
    let (mut conflicts, mut start) = (Vec::new(), None);
    for line in 0..text.line_count() {
        if is_marker(text.line(line), b'<') {
            start = Some(line);
        } else if is_marker(text.line(line), b'>') {
            conflicts.extend(start.take().map(|start| start..line + 1));
        }
    }
    conflicts
}

/// Appends a conflict in git's `diff3` style. `labels` name our side and theirs.
pub fn append_marked(text: &mut Vec<u8>, conflict: &Conflict, [ours, theirs]: [&str; 2]) {
    let sections = [
        (format!("<<<<<<< {ours}\n"), conflict.ours()),
        ("||||||| base\n".to_owned(), conflict.base()),
        ("=======\n".to_owned(), conflict.theirs()),
        (format!(">>>>>>> {theirs}\n"), &[]),
    ];
    for (marker, lines) in sections {
        append_lines(text, marker.as_bytes());
        append_lines(text, lines);
    }
}

/// Whether `file` is still git's own merge of the versions, in any `merge.conflictStyle`.
///
/// Styles mark different lines. In all of them, taking our side of every conflict gives one known text, and
/// taking their side gives another.
pub fn is_as_git_left_it(file: &Text, versions: &Versions) -> bool {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for part in versions.parts() {
        let (our_lines, their_lines) = match &part {
            Part::Clean(lines) => (*lines, *lines),
            Part::Conflict(conflict) => (conflict.ours(), conflict.theirs()),
        };
        append_lines(&mut ours, our_lines);
        append_lines(&mut theirs, their_lines);
    }
    // If one side converted its line ends, git marks the whole file as one conflict.
    has_sides(file, &ours, &theirs) || has_sides(file, versions.ours.bytes(), versions.theirs.bytes())
}

fn has_sides(file: &Text, ours: &[u8], theirs: &[u8]) -> bool {
    enum Section {
        Shared,
        Ours,
        Base,
        Theirs,
    }
    let (mut ours, mut theirs) = (ours.lines().peekable(), theirs.lines().peekable());
    let (mut section, mut length) = (Section::Shared, MARKER_LENGTH);
    for line in file.bytes().lines() {
        // A conflict on the first line puts a marker before the byte order mark.
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        section = match section {
            Section::Shared if ours.peek() == Some(&line) && theirs.peek() == Some(&line) => {
                ours.next();
                theirs.next();
                Section::Shared
            }
            Section::Shared if is_marker(line, b'<') => {
                length = line.iter().take_while(|&&byte| byte == b'<').count();
                Section::Ours
            }
            Section::Ours if ours.next_if_eq(&line).is_some() => Section::Ours,
            Section::Ours if is_marker(line, b'|') => Section::Base,
            Section::Ours | Section::Base if is_marker(line, b'=') && line.len() == length => Section::Theirs,
            Section::Base => Section::Base,
            Section::Theirs if theirs.next_if_eq(&line).is_some() => Section::Theirs,
            Section::Theirs if is_marker(line, b'>') => Section::Shared,
            _ => return false,
        };
    }
    matches!(section, Section::Shared) && ours.next().is_none() && theirs.next().is_none()
}
