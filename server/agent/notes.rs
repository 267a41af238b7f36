//! Findings in as few words as an agent needs: each warning with its next step, then one line for each lane.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::memory::Memory;
use super::render;
use crate::engine::{CheckedFile, Engine, OpenVerdict, OpenWarnings, Overlap, RawFinding};
use crate::model::{Code, Error, Finding, Severity, Symbol, limits, words};

/// How many symbols a lane's line names for one file and code.
const SYMBOLS_NAMED: usize = 3;
/// How much of a lane's reason its line quotes.
const REASON_CHARS: usize = 60;

/// One thing to tell an agent. It can be stored, to be told by a later hook.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Note {
    /// A finding that asks for action, and so has a line of its own.
    Whole {
        /// It is news while the agent has not been told one of these.
        ids: Vec<String>,
        severity: Severity,
        line: String,
    },
    /// Someone else is at work nearby.
    Nearby { who: String, lane: String, why: Option<String>, code: Code, symbol: Symbol },
}

impl Note {
    pub fn of(finding: &Finding) -> Self {
        let ids = match finding.code {
            // The message holds an age, and one cause often leaves every file of the lane unchecked.
            Code::Unchecked => {
                vec![format!("{} {}", Memory::UNCHECKED, finding.path), Memory::UNCHECKED.to_owned()]
            }
            _ => finding.id.split(',').map(str::to_owned).collect(),
        };
        Self::Whole { ids, severity: finding.severity, line: render::finding(finding) }
    }

    /// A warning about no particular file.
    pub fn warning(id: String, line: String) -> Self {
        Self::Whole { ids: vec![id], severity: Severity::Warning, line }
    }

    pub fn of_verdict(OpenVerdict { name, thread, message, next }: &OpenVerdict) -> Self {
        Self::warning(
            format!("verdict {thread} {name}"),
            format!("warning[contract] {message} {}", next.for_shell()),
        )
    }

    pub fn of_open(open: &OpenWarnings) -> Vec<Self> {
        let unchecked = open.unchecked.as_ref().map(|cause| Self::unchecked("your lane", cause));
        open.findings
            .iter()
            .map(Self::of)
            .chain(open.verdicts.iter().map(Self::of_verdict))
            .chain(unchecked)
            .collect()
    }

    pub fn unchecked(what: &str, cause: &Error) -> Self {
        Self::warning(Memory::UNCHECKED.to_owned(), render::unchecked(what, cause))
    }

    /// What a declaration has run into.
    pub fn of_overlap(Overlap { code, symbol, who, lane, message, why }: &Overlap) -> Self {
        match code {
            Code::Locked | Code::SameSymbol | Code::Intent | Code::InProgress => Self::Nearby {
                who: who.clone(),
                lane: lane.clone(),
                why: why.clone(),
                code: *code,
                symbol: symbol.clone(),
            },
            _ => Self::warning(format!("{code:?} {lane} {symbol}"), format!("[{}] {message}", code.as_str())),
        }
    }

    /// Everything that a check has found in a file.
    pub fn of_file(file: &CheckedFile) -> Vec<Self> {
        let whole = file.findings.iter().filter(|finding| !is_nearby(finding)).map(Self::of);
        let nearby = file.raw_findings.iter().filter(|it| is_nearby(&it.finding) && !it.repeats_an_attempt);
        let note = |it: &RawFinding| {
            let Finding { who, lane, code, symbol, .. } = it.finding.clone();
            let (who, why) =
                if it.has_landed() { (lane.clone(), None) } else { (who, it.finding.why.clone()) };
            Self::Nearby { who, lane, why, code, symbol }
        };
        whole.chain(nearby.map(note)).collect()
    }

    /// Whether it is worth an agent's attention unasked. A plan for a whole file and a conflict in a changelog are not.
    /// Neither is work elsewhere in a file once the agent has made its edit, unless that was in its own worktree.
    pub fn is_worth_telling(&self, has_edited: bool, my_lane: &str) -> bool {
        match self {
            Self::Whole { .. } | Self::Nearby { code: Code::Locked | Code::SameSymbol, .. } => true,
            Self::Nearby { lane, .. } if lane == my_lane => true,
            Self::Nearby { code: Code::Intent, symbol, .. } => !symbol.is_file() && !has_edited,
            Self::Nearby { code, .. } => *code == Code::InProgress && !has_edited,
        }
    }

    /// A file that could not be checked in one worktree is news again in another.
    #[must_use]
    pub fn in_worktree(mut self, worktree: &str) -> Self {
        if let (true, Self::Whole { ids, .. }) = (self.is_unchecked(), &mut self) {
            ids.iter_mut()
                .filter(|id| *id != Memory::UNCHECKED)
                .for_each(|id| *id += &format!(" {worktree}"));
        }
        self
    }

    pub fn place(&self) -> Option<&Symbol> {
        if let Self::Nearby { symbol, .. } = self { Some(symbol) } else { None }
    }

    pub fn is_warning(&self) -> bool {
        matches!(self, Self::Whole { severity, .. } if *severity >= Severity::Warning)
    }

    pub fn is_unchecked(&self) -> bool {
        self.ids().iter().any(|id| id == Memory::UNCHECKED)
    }

    pub fn ids(&self) -> Vec<String> {
        match self {
            Self::Whole { ids, .. } => ids.clone(),
            // A lock, or work in a symbol that I changed too, is news for each symbol. The rest is once for a file.
            Self::Nearby { who, lane, code: code @ (Code::Locked | Code::SameSymbol), symbol, .. } => {
                vec![format!("{code:?} {who} {lane} {symbol}")]
            }
            Self::Nearby { who, lane, code, symbol, .. } => {
                vec![format!("{code:?} {who} {lane} {}", symbol.path)]
            }
        }
    }
}

fn is_nearby(finding: &Finding) -> bool {
    let codes = [Code::Locked, Code::WillConflict, Code::SameSymbol, Code::Intent, Code::InProgress];
    finding.severity < Severity::Warning && codes.contains(&finding.code)
}

/// For an answer that the agent has asked for. It leaves nothing out, and hooks need not repeat it.
pub fn in_full(engine: &Engine, notes: Vec<Note>) -> Vec<String> {
    let mut told = Memory::default();
    let (lines, _) = lines(notes, &mut told, limits::PAGE_MAX);
    Memory::change(engine, |memory| memory.remember(told.into_ids()));
    lines
}

/// The lines for these notes, the strongest first. `memory` takes them as told. Returns the notes that there was
/// no room for, after `most` lines of each kind.
pub(super) fn lines(mut notes: Vec<Note>, memory: &mut Memory, most: usize) -> (Vec<String>, Vec<Note>) {
    notes.sort_by_key(|note| match note {
        Note::Whole { severity, .. } => std::cmp::Reverse(Some(*severity)),
        Note::Nearby { .. } => std::cmp::Reverse(None),
    });
    let (mut lines, mut left_over) = (Vec::new(), Vec::new());
    let mut lanes: BTreeMap<(&str, &str), Vec<&Note>> = BTreeMap::new();
    let mut size = 0;
    for note in &notes {
        match note {
            Note::Whole { line, .. }
                if lines.is_empty() || (lines.len() < most && size < most * limits::AGENT_LINE_BYTES) =>
            {
                size += line.len();
                lines.push(line.clone());
            }
            Note::Nearby { who, lane, .. } if lanes.len() < most || lanes.contains_key(&(lane, who)) => {
                lanes.entry((lane, who)).or_default().push(note);
            }
            _ => {
                left_over.push(note.clone());
                continue;
            }
        }
        memory.remember(note.ids());
    }
    let paths: BTreeSet<_> =
        lanes.values().flatten().filter_map(|note| note.place()).map(|it| &it.path).collect();
    let only_path = paths.first().filter(|_| paths.len() == 1);
    lines.extend(only_path.map(|path| format!("Nearby in {}:", words::plain(path.as_str()))));
    for ((lane, who), notes) in lanes {
        // An actor's lane is named the first time only.
        let lane = Some(lane).filter(|&lane| lane != who && memory.remember([format!("lane {who} {lane}")]));
        lines.push(lane_line(who, lane, &notes, only_path.is_none()));
    }
    lines.extend((!left_over.is_empty()).then(|| format!("And {} more: elbow check", left_over.len())));
    (lines, left_over)
}

/// `mara (fix-tax) in cart.py: [locked] Cart.total [in-progress] tax, Cart.clear`
fn lane_line(who: &str, lane: Option<&str>, notes: &[&Note], names_files: bool) -> String {
    let (mut files, mut reason) = (BTreeMap::<_, BTreeMap<_, Vec<_>>>::new(), None);
    for note in notes {
        let Note::Nearby { why, code, symbol, .. } = note else { continue };
        let names = files.entry(&symbol.path).or_default().entry(*code).or_default();
        names.extend(Some(symbol.name.as_str()).filter(|name| !names.contains(name)));
        // Their reason matters only where our work may be the same.
        reason = reason.or(why.as_deref().filter(|_| matches!(code, Code::SameSymbol | Code::Intent)));
    }
    let about =
        lane.map(str::to_owned).into_iter().chain(reason.map(|why| words::quoted_up_to(why, REASON_CHARS)));
    let about =
        Some(about.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
    let file = |(path, codes): (_, BTreeMap<_, _>)| {
        let places = codes.into_iter().map(|(code, names)| places(code, names)).collect::<Vec<_>>().join(" ");
        if names_files { format!("in {path}: {places}") } else { places }
    };
    let files = files.into_iter().map(file).collect::<Vec<_>>().join("; ");
    words::plain(&format!("{who}{} {files}", about.unwrap_or_default())).into_owned()
}

fn places(code: Code, mut names: Vec<&str>) -> String {
    // An empty name is the whole file for a lock. For a change it only says that a hunk lies in no symbol.
    if code == Code::Locked && names.contains(&"") {
        names = vec!["the whole file"];
    }
    names.retain(|name| !name.is_empty());
    // Every lock is named, since an edit there would be denied.
    let shown = if code == Code::Locked { names.len() } else { names.len().min(SYMBOLS_NAMED) };
    let more = if names.len() > shown { format!(" +{}", names.len() - shown) } else { String::new() };
    format!("[{}] {}{more}", code.as_str(), names[..shown].join(", ")).trim_end().to_owned()
}
