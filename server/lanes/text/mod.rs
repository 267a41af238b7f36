//! A file's lines, without what a checkout or an editor adds to them.

pub mod diff;
mod histogram;
pub mod line_ends;
mod matches;
pub mod merge;
pub mod patch;
mod patience;

use std::collections::HashMap;
use std::fmt::{self, Debug, Display};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use gix::ObjectId;
use gix::bstr::ByteSlice;
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_128;

use self::diff::{Hunk, diff, map_lines};
use self::line_ends::LineEnds;
use self::patch::Patch;
use crate::model::{Error, ErrorCode, Result, limits};

/// Holds no byte order mark, no CRLF and no expanded `$Id$`. Cheap to clone.
#[derive(Clone, Default)]
pub struct Text(Arc<Inner>);

#[derive(Default)]
struct Inner {
    bytes: OnceLock<Vec<u8>>,
    /// The text and the patch from which `bytes` is built on first use. Most texts of other lanes are never read.
    source: Option<(Text, Arc<Patch>)>,
    is_placeholder: bool,
    line_ends: LineEnds,
    /// Where each line starts, and then where the last one ends.
    starts: OnceLock<Vec<u32>>,
    hash: OnceLock<u128>,
    /// The last diff to this text, with the hash of the older text. One is enough, since most lanes share a base.
    last_diff: Mutex<Option<(u128, Vec<Hunk>)>>,
}

/// Git looks this far for a NUL to call a file binary.
const BINARY_PROBE: usize = 8_000;

const OVERSIZED: &str = "(too large: ";
const SUBMODULE: &str = "(submodule: ";

impl Text {
    pub fn new(mut bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() > limits::FILE_BYTES_MAX {
            return Err(too_large());
        }
        if is_binary(&bytes) {
            return Err(Error::new(ErrorCode::NotText, "this is a binary file"));
        }
        let line_ends = LineEnds::strip(&mut bytes);
        collapse_idents(&mut bytes);
        Ok(Self(Arc::new(Inner { bytes: bytes.into(), line_ends, ..Inner::default() })))
    }

    /// Makes a text from an editor's buffer. A line keeps the bytes that it has in `saved` if the editor only decoded
    /// it from another encoding, or only added or removed the final newline.
    pub fn from_buffer(buffer: &str, saved: Option<&Self>) -> Result<Self> {
        let mut text = Self::new(buffer.into())?;
        // Neovim ends even an empty buffer with a newline.
        if text.bytes() == b"\n" && saved.is_none_or(|saved| saved.bytes().is_empty()) {
            return Ok(Self::default());
        }
        let Some(saved) = saved else { return Ok(text) };
        if str::from_utf8(saved.bytes()).is_err() {
            text = text.with_undecoded_lines_of(saved);
        }
        let last_line = |text: &Self| text.line(text.line_count().saturating_sub(1)).to_vec();
        let ended = saved.bytes().ends_with(b"\n");
        if text.bytes().ends_with(b"\n") != ended && last_line(&text) == last_line(saved) {
            let body = text.bytes().strip_suffix(b"\n").unwrap_or(text.bytes());
            if !body.is_empty() {
                text = Self::normal([body, if ended { b"\n" } else { b"" }].concat());
            }
        }
        Ok(text)
    }

    /// Restores the saved bytes of each line that the editor decoded from another encoding. Such a line is recognised
    /// by its ASCII characters, which decoding leaves alone.
    fn with_undecoded_lines_of(&self, saved: &Self) -> Self {
        let skeleton = |line: &[u8]| {
            let mut kept: Vec<u8> = line.iter().map(|&byte| byte.min(0x80)).collect();
            kept.dedup_by(|next, last| *next == 0x80 && *last == 0x80);
            kept
        };
        let mut undecoded: HashMap<_, Vec<_>> = HashMap::new();
        for line in saved.bytes().rsplit_str("\n").filter(|line| !line.is_ascii()) {
            undecoded.entry(skeleton(line)).or_default().push(line);
        }
        let lines = self.bytes().split_str("\n").map(|line| {
            if line.is_ascii() {
                line
            } else {
                undecoded.get_mut(&skeleton(line)).and_then(Vec::pop).unwrap_or(line)
            }
        });
        Self::normal(gix::bstr::join("\n", lines))
    }

    /// Takes `bytes` as they are, since they were put together from other texts.
    pub(super) fn normal(bytes: Vec<u8>) -> Self {
        Self(Arc::new(Inner { bytes: bytes.into(), ..Inner::default() }))
    }

    pub(super) fn patched(before: &Self, patch: &Arc<Patch>) -> Self {
        if patch.hunks.is_empty() {
            return before.clone();
        }
        let source = Some((before.clone(), patch.clone()));
        Self(Arc::new(Inner {
            source,
            is_placeholder: patch.is_placeholder,
            hash: patch.hash.into(),
            ..Inner::default()
        }))
    }

    /// The hunks that make this text from `before`. They are computed only if they are not known yet.
    pub(super) fn hunks_from(&self, before: &Self, compute: impl FnOnce() -> Vec<Hunk>) -> Vec<Hunk> {
        if let Some((_, patch)) = self.0.source.as_ref().filter(|(source, _)| source == before) {
            return patch.hunks.clone();
        }
        let (hash, mut last) = (before.hash(), self.0.last_diff.lock());
        last.take_if(|(from, _)| *from != hash);
        last.get_or_insert_with(|| (hash, compute())).1.clone()
    }

    /// One line in place of content that git merges as a whole, so that two changes to it conflict.
    pub(super) fn placeholder(identity: impl Display) -> Self {
        Self::placeholder_of(format!("(binary: {identity})\n"))
    }

    pub(super) fn oversized(identity: impl Display) -> Self {
        Self::placeholder_of(format!("{OVERSIZED}{identity})\n"))
    }

    pub(super) fn submodule(commit: ObjectId) -> Self {
        Self::placeholder_of(format!("{SUBMODULE}{commit})\n"))
    }

    fn placeholder_of(line: String) -> Self {
        Self(Arc::new(Inner { bytes: line.into_bytes().into(), is_placeholder: true, ..Inner::default() }))
    }

    pub(super) fn is_oversized(&self) -> bool {
        self.is_placeholder() && self.bytes().starts_with(OVERSIZED.as_bytes())
    }

    pub fn is_submodule(&self) -> bool {
        self.submodule_commit().is_some()
    }

    pub(super) fn submodule_commit(&self) -> Option<ObjectId> {
        let line = self.is_placeholder().then(|| self.line(0))?.to_str().ok()?;
        ObjectId::from_hex(line.strip_prefix(SUBMODULE)?.strip_suffix(')')?.as_bytes()).ok()
    }

    /// Whether most lines ended in CRLF.
    pub(super) fn was_crlf(&self) -> bool {
        self.0.line_ends.is_crlf
    }

    pub(super) fn line_ends(&self) -> &LineEnds {
        &self.0.line_ends
    }

    /// The line ends that `edited` would have if it were made by editing this text.
    pub(super) fn line_ends_in(&self, edited: &Self) -> LineEnds {
        let hunks = if self.line_ends().is_mixed() { diff(self, edited) } else { Vec::new() };
        self.line_ends().moved(|line| kept_line(&hunks, line))
    }

    /// Whether this text has the byte order mark and the line ends that `work` changed from `base`. It may have
    /// changed others. Without a base, all of them count.
    pub(super) fn has_line_ends_chosen_in(&self, work: &Self, base: Option<&Self>) -> bool {
        let (own, chosen, inherited) =
            (self.line_ends(), work.line_ends(), base.map(|it| it.line_ends_in(work)));
        if inherited.as_ref() == Some(chosen) || (own == chosen && !own.is_mixed()) {
            return true;
        }
        let (hunks, mark) = (diff(work, self), chosen.has_byte_order_mark);
        let is_inherited =
            |line| inherited.as_ref().is_some_and(|it| it.is_crlf_at(line) == chosen.is_crlf_at(line));
        let is_same =
            |line| kept_line(&hunks, line).is_some_and(|it| own.is_crlf_at(it) == chosen.is_crlf_at(line));
        // Git takes a change for the same one only if the lines beside it agree too.
        let has_end = |line: u32| {
            is_inherited(line) || (line.saturating_sub(1)..work.line_count().min(line + 2)).all(is_same)
        };
        (own.has_byte_order_mark == mark
            || inherited.as_ref().is_some_and(|it| it.has_byte_order_mark == mark))
            && (0..work.line_count()).all(has_end)
    }

    /// Whether `edited` has other line ends or another byte order mark than editing this text would leave.
    pub(super) fn line_ends_differ_in(&self, edited: &Self) -> bool {
        let (kept, actual) = (self.line_ends_in(edited), edited.line_ends());
        kept != *actual
            && !self.is_placeholder()
            && kept.restore(edited.bytes()) != actual.restore(edited.bytes())
    }

    pub(super) fn with_line_ends(&self, line_ends: LineEnds) -> Self {
        if self.is_placeholder() || line_ends == *self.line_ends() {
            return self.clone();
        }
        Self(Arc::new(Inner { bytes: self.bytes().to_vec().into(), line_ends, ..Inner::default() }))
    }

    /// The bytes that git would store for `edited`, as a text with the same line numbers.
    pub(super) fn stored_form_of(&self, edited: &Self) -> Self {
        let line_ends = self.line_ends_in(edited);
        if edited.is_placeholder() || line_ends == LineEnds::default() {
            return edited.clone();
        }
        Self::normal(line_ends.restore(edited.bytes()))
    }

    /// Whether this is one line that names a submodule's commit, or a binary or oversized file.
    pub fn is_placeholder(&self) -> bool {
        self.0.is_placeholder
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.bytes.get_or_init(|| {
            self.0.source.as_ref().map(|(before, patch)| patch.apply(before)).unwrap_or_default()
        })
    }

    /// Line `number`, counted from 0, without its line end. Empty past the last line.
    pub fn line(&self, number: u32) -> &[u8] {
        let line = self.lines(number..number.saturating_add(1));
        line.strip_suffix(b"\n").unwrap_or(line)
    }

    /// These lines with their line ends.
    pub fn lines(&self, lines: Range<u32>) -> &[u8] {
        let unbuilt = self.0.source.as_ref().filter(|_| self.0.bytes.get().is_none());
        if let Some(added) = unbuilt.and_then(|(_, patch)| patch.added_as(&lines)) {
            return added;
        }
        let start = |line: u32| self.starts()[line.min(self.line_count()) as usize] as usize;
        &self.bytes()[start(lines.start.min(lines.end))..start(lines.end)]
    }

    pub fn line_count(&self) -> u32 {
        self.starts().len() as u32 - 1
    }

    pub fn hash(&self) -> u128 {
        *self.0.hash.get_or_init(|| xxh3_128(self.bytes()))
    }

    fn starts(&self) -> &[u32] {
        self.0.starts.get_or_init(|| {
            let bytes = self.bytes();
            let mut starts = Vec::with_capacity(memchr::memchr_iter(b'\n', bytes).count() + 2);
            starts.push(0);
            starts.extend(memchr::memchr_iter(b'\n', bytes).map(|at| at as u32 + 1));
            if starts.last() != Some(&(bytes.len() as u32)) {
                starts.push(bytes.len() as u32);
            }
            starts
        })
    }
}

/// The new number of a line, unless one of the hunks changes it.
fn kept_line(hunks: &[Hunk], line: u32) -> Option<u32> {
    let next = hunks.get(hunks.partition_point(|hunk| hunk.before.end <= line));
    next.is_none_or(|hunk| line < hunk.before.start).then(|| map_lines(hunks, line..line + 1).start)
}

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(BINARY_PROBE)].contains(&0)
}

pub(super) fn too_large() -> Error {
    let message = format!("files over {} MiB are not compared", limits::FILE_BYTES_MAX >> 20);
    Error::new(ErrorCode::LimitExceeded, message)
}

/// Undoes git's `ident` attribute, which writes the blob's id into the checked-out file.
fn collapse_idents(bytes: &mut Vec<u8>) {
    const OPENING: &[u8] = b"$Id: ";
    let ident = |at: usize| {
        let digits =
            bytes[at + OPENING.len()..].iter().take(65).take_while(|it| it.is_ascii_hexdigit()).count();
        bytes
            .get(at..at + OPENING.len() + digits + 2)
            .filter(|it| matches!(digits, 40 | 64) && it.ends_with(b" $"))
    };
    if let Some(ident) = bytes.find_iter(OPENING).find_map(ident) {
        *bytes = bytes.replace(ident, "$Id$");
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        // A patched text knows its hash without being built.
        let is_known = |text: &Self| text.0.hash.get().is_some();
        let by_hash =
            (is_known(self) && is_known(other)) || self.0.source.is_some() || other.0.source.is_some();
        Arc::ptr_eq(&self.0, &other.0)
            || if by_hash { self.hash() == other.hash() } else { self.bytes() == other.bytes() }
    }
}

impl Eq for Text {}

impl Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(self.bytes().as_bstr(), f)
    }
}
