//! An edit that an agent proposes, and the text that it would leave.

use std::ops::Range;

use gix::bstr::ByteSlice;
use serde::Serialize;

use crate::lanes::Text;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum ProposedEdit {
    Whole(String),
    Delete,
    /// Each is applied to the result of the one before.
    Replace(Vec<Replacement>),
    /// Each is looked for after the one before.
    Patch(Vec<Chunk>),
    /// The host does not say what will change.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    /// Without it, `old` must occur once.
    pub everywhere: bool,
}

/// Whole lines to replace, found by their text.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Chunk {
    /// Lines that come before it, such as the first of its class and of its method.
    pub context_lines: Vec<String>,
    pub old: Vec<String>,
    pub new: Vec<String>,
    pub at_end: bool,
}

impl ProposedEdit {
    /// `None` if the edit does not fit the text. A missing file is an empty text.
    pub fn apply(&self, before: &Text) -> Option<Text> {
        match self {
            Self::Whole(text) => Text::new(text.clone().into()).ok(),
            Self::Delete => Some(Text::default()),
            Self::Replace(replacements) => replacements.iter().try_fold(before.clone(), replace),
            Self::Patch(chunks) => patch(before, chunks),
            Self::Unknown => None,
        }
    }

    /// The edit that takes this one back, where it says what was there.
    pub fn reversed(&self) -> Self {
        match self.clone() {
            Self::Replace(all) => Self::Replace(
                all.into_iter().rev().map(|it| Replacement { old: it.new, new: it.old, ..it }).collect(),
            ),
            Self::Patch(all) => {
                Self::Patch(all.into_iter().map(|it| Chunk { old: it.new, new: it.old, ..it }).collect())
            }
            Self::Whole(_) | Self::Delete | Self::Unknown => Self::Unknown,
        }
    }
}

fn replace(text: Text, replacement: &Replacement) -> Option<Text> {
    let [old, new] = [&replacement.old, &replacement.new]
        .map(|part| part.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    if old.is_empty() {
        return Text::new(new.into()).ok().filter(|_| text.bytes().trim().is_empty());
    }
    let count = text.bytes().find_iter(&old).count();
    if count == 0 {
        // Some hosts forgive wrong indentation, and so would make this edit.
        let lines = |part: &str| part.lines().map(str::to_owned).collect();
        return patch(&text, &[Chunk { old: lines(&old), new: lines(&new), ..Chunk::default() }]);
    }
    let fits = count.saturating_mul(new.len()) <= crate::model::limits::FILE_BYTES_MAX;
    ((count == 1 || replacement.everywhere) && fits)
        .then(|| Text::new(text.bytes().replace(old, new)).ok())?
}

fn patch(text: &Text, chunks: &[Chunk]) -> Option<Text> {
    let (mut patched, mut copied, mut appended) = (Vec::new(), 0, Vec::new());
    for chunk in chunks {
        let mut from = copied;
        for context_line in &chunk.context_lines {
            from = find(text, std::slice::from_ref(context_line), from)?.end;
        }
        if chunk.old.is_empty() {
            appended.extend(&chunk.new);
            continue;
        }
        let last = text.line_count().saturating_sub(chunk.old.len() as u32).max(from);
        let at_end = chunk.at_end.then(|| find(text, &chunk.old, last)).flatten();
        let (mut old, mut new) = (&chunk.old[..], &chunk.new[..]);
        let found = at_end.or_else(|| find(text, old, from)).or_else(|| {
            // A last empty line may stand for the file's final newline.
            (old, new) = (without_empty_end(old), without_empty_end(new));
            find(text, old, from).filter(|_| !old.is_empty())
        })?;
        // Context stays as the file has it, however loosely it matched.
        let same = |(old, new): &(&String, &String)| old == new;
        let head = old.iter().zip(new).take_while(same).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
        patched.extend_from_slice(text.lines(copied..found.start + head as u32));
        push_lines(&mut patched, &new[head..new.len() - tail]);
        patched.extend_from_slice(text.lines(found.end - tail as u32..found.end));
        copied = found.end;
    }
    patched.extend_from_slice(text.lines(copied..text.line_count()));
    push_lines(&mut patched, appended);
    Text::new(patched).ok()
}

/// The first run of `lines` from a line on: as they are, else but for trailing space, else but for any.
fn find(text: &Text, lines: &[String], from: u32) -> Option<Range<u32>> {
    let length = u32::try_from(lines.len()).ok()?;
    type Trim = fn(&[u8]) -> &[u8];
    let trims: [Trim; 3] = [|line| line, <[u8]>::trim_ascii_end, <[u8]>::trim_ascii];
    trims.into_iter().find_map(|trim| {
        let is_at = |&start: &u32| {
            lines.iter().zip(start..).all(|(line, number)| trim(line.as_bytes()) == trim(text.line(number)))
        };
        (from..=text.line_count().checked_sub(length)?).find(is_at).map(|start| start..start + length)
    })
}

fn without_empty_end(lines: &[String]) -> &[String] {
    lines.strip_suffix(&[String::new()]).unwrap_or(lines)
}

fn push_lines<'a>(text: &mut Vec<u8>, lines: impl IntoIterator<Item = &'a String>) {
    for line in lines {
        if text.last().is_some_and(|&last| last != b'\n') {
            text.push(b'\n');
        }
        text.extend_from_slice(line.as_bytes());
        text.push(b'\n');
    }
}
