//! Whether an agent's edit may go ahead, and what it has touched once it has.

use std::ops::Range;
use std::sync::Arc;

use gix::bstr::ByteSlice;

use crate::engine::assess::changed_symbols::{Version, changed_symbols};
use crate::engine::assess::rules::lock_violation::broken_name;
use crate::engine::{Engine, LedgerState, MyFile, ProposedEdit, no_progress};
use crate::lanes::{self, Hunk, LocalState, Text};
use crate::model::ledger::{Actor, Edited, FileClaims, Lock, Relation, TakeOverTask};
use crate::model::words::{ago, saying, shell_word, span};
use crate::model::{
    Code, Error, ErrorCode, Finding, Means, RepoPath, Result, Severity, Symbol, Time, limits,
};
use crate::syntax::Outline;

impl Engine {
    /// The locks that the edit would break. An error forbids it; a warning's lock may be the caller's, or over.
    /// It asks git only about a locked file that is gone, and parses only an edit that comes near another's lock.
    pub fn guard(&self, path: &RepoPath, edit: &ProposedEdit) -> Result<Vec<Finding>> {
        let mut state = self.last_known_claims(std::slice::from_ref(path))?;
        // An agent whose first act in a lane is an edit must not be stopped by the locks of its own task.
        let waits_here = |actor: &Actor| actor.is_placeholder() && actor.lane == state.files.me.lane;
        if state.files.actors.values().any(waits_here)
            && self.ask(TakeOverTask).is_ok_and(|reply| reply.answer)
        {
            state = self.last_known_claims(std::slice::from_ref(path))?;
        }
        let LedgerState { files, skew, stale, .. } = state;
        let before = self.location.read_saved(path).map(Option::unwrap_or_default);
        if let Ok(before) = &before {
            self.texts_before_edits().put(self.edit_key(path), &(digest(edit), before.bytes()));
        }
        let locks: Vec<_> = files.locks.iter().filter(|lock| files.may_be_another(&lock.who)).collect();
        let mut gap = stale.clone();
        let versions =
            before.and_then(|before| Ok((edit.apply(&before).ok_or_else(not_understood)?, before)));
        let broken = match versions {
            _ if locks.is_empty() => Vec::new(),
            Ok((after, before)) => self.broken_locks(&files, locks, path, &before, &after)?,
            // Wherever in the file the edit lands, it breaks a lock on all of it. Of the others, nothing is known.
            Err(cause) => {
                let file = Symbol::file(path.clone());
                let whole = locks.into_iter().filter(|lock| lock.names_in(path).contains(&file));
                let error = Finding::new(Code::Locked, Severity::Error, file.clone(), 0..1);
                let broken: Vec<_> = whole.map(|lock| (lock, error.clone())).collect();
                gap = gap.or(broken.is_empty().then_some(cause));
                broken
            }
        };
        let now = skew.to_ledger(Time::now());
        let word = |(lock, finding): (&Lock, Finding)| {
            let doubt = match files.relation(&lock.who) {
                Relation::Theirs if stale.is_some() => {
                    "It goes ahead because the team is out of reach. Undo it"
                }
                Relation::Theirs => return refusal(lock, finding, "This edit", "Work elsewhere", now),
                _ => "It goes ahead because that may be you. If it is not, undo it",
            };
            refusal(lock, Finding { severity: Severity::Warning, ..finding }, "This edit", doubt, now)
        };
        let unchecked = gap.as_ref().map(|cause| Finding::unchecked(path, cause));
        Ok(broken.into_iter().map(word).chain(unchecked).collect())
    }

    /// Records that I have made the edit: it renews my locks, and tells who touched what.
    pub fn note_edit(&self, path: &RepoPath, edit: &ProposedEdit) -> Result<()> {
        let remembered = self.texts_before_edits().get::<([u8; 32], Vec<u8>)>(self.edit_key(path));
        let remembered = remembered.filter(|(known, _)| *known == digest(edit));
        let saved = || self.location.read_saved(path).ok().flatten();
        // The file as it is now may also hold what others have written meanwhile.
        let versions = match remembered.and_then(|(_, before)| Text::new(before).ok()) {
            Some(before) => edit.apply(&before).or_else(saved).map(|after| (before, after)),
            None => saved().and_then(|after| Some((edit.reversed().apply(&after)?, after))),
        };
        let mut names = match &versions {
            Some((before, after)) => self.changed_names(path, before, after),
            None => vec![String::new()],
        };
        names.truncate(limits::REQUEST_ITEMS_MAX);
        let renewed = self.ask(Edited { path: path.clone(), names: names.clone() });
        if renewed.is_err() {
            // While a team server is away, the copy of its ledger still knows my name.
            self.last_known_claims(&[])?;
        }
        match &versions {
            Some((before, after)) => self.record_edit(path, [before, after], &names)?,
            None => self.record_unclaimed(&*self.snapshot(&no_progress)?, std::slice::from_ref(path))?,
        }
        self.texts_before_edits().remove(self.edit_key(path));
        renewed.map(drop)
    }

    /// Those of `locks` in which `after` differs from `before`, each with an error that has no words yet.
    pub(crate) fn broken_locks<'a>(
        &self,
        files: &FileClaims,
        mut locks: Vec<&'a Lock>,
        path: &RepoPath,
        before: &Text,
        after: &Text,
    ) -> Result<Vec<(&'a Lock, Finding)>> {
        let (outline, hunks) =
            (self.outline_for_locks(path, before, before, &locks)?, lanes::diff(before, after));
        let old = MyFile { path, text: Some(before), outline: &outline, now: Time::now() };
        // The old outline is cached, and most edits are nowhere near a lock, so most need no parse.
        let is_reached = |it: &Symbol| {
            hunks.iter().any(|hunk| may_reach(hunk, &old.ranges(&it.name), &it.name, [before, after]))
        };
        locks.retain(|lock| lock.names_in(path).iter().any(is_reached));
        if locks.is_empty() {
            return Ok(Vec::new());
        }
        let edited = self.outline_for_locks(path, before, after, &locks)?;
        let new = MyFile { text: Some(after), outline: &edited, ..old };
        let versions =
            (Version { text: before, outline: &outline }, Version { text: after, outline: &edited });
        let changes = changed_symbols(versions.0, versions.1, &hunks);
        let broken = locks.into_iter().filter_map(|lock| {
            let symbol = broken_name(lock, files, [old, new], &changes)?;
            Some((lock, old.at_symbol(Code::Locked, Severity::Error, &symbol.name)))
        });
        Ok(broken.collect())
    }

    /// A lock on a whole file can be checked without symbols. Any other cannot.
    fn outline_for_locks(
        &self,
        path: &RepoPath,
        base: &Text,
        text: &Text,
        locks: &[&Lock],
    ) -> Result<Arc<Outline>> {
        let needs_symbols = locks.iter().all(|lock| !lock.symbol.is_file());
        self.outlines
            .of_edited(path, base, text)
            .or_else(|error| if needs_symbols { Err(error) } else { Ok(Arc::default()) })
    }

    /// The innermost symbols that differ. An empty name is the file's top level.
    pub(crate) fn changed_names(&self, path: &RepoPath, before: &Text, after: &Text) -> Vec<String> {
        let [old, new] = [before, after].map(|text| self.outline_or_none(path, before, Some(text)));
        let (old, new) = (Version { text: before, outline: &old }, Version { text: after, outline: &new });
        let mut names: Vec<_> =
            changed_symbols(old, new, &lanes::diff(before, after)).into_iter().map(|it| it.name).collect();
        names.sort();
        names.dedup();
        names
    }

    fn texts_before_edits(&self) -> LocalState {
        self.state("before-edit").lasting(limits::LEASE_MAX)
    }

    fn edit_key(&self, path: &RepoPath) -> Vec<u8> {
        format!("{:?} {} {path}", self.identity, self.location.id()).into_bytes()
    }
}

/// Whether a hunk lies in or next to a symbol's ranges, or holds a part of its name.
fn may_reach(hunk: &Hunk, ranges: &[Range<u32>], name: &str, [before, after]: [&Text; 2]) -> bool {
    let is_next_to = |range: &Range<u32>| {
        let between = hunk.before.end.min(range.end)..hunk.before.start.max(range.start);
        before.lines(between).trim_ascii().is_empty()
    };
    let lines = [before.lines(hunk.before.clone()), after.lines(hunk.after.clone())];
    let mut parts = name.split(|it: char| !it.is_alphanumeric()).filter(|part| !part.is_empty()).peekable();
    ranges.iter().any(is_next_to)
        || parts.peek().is_none()
        || parts.any(|part| lines.iter().any(|it| it.contains_str(part)))
}

/// Says who holds the lock that `what` breaks, why, and what to do. `now` is by the ledger's clock.
pub(crate) fn refusal(lock: &Lock, finding: Finding, what: &str, advice: &str, now: Time) -> Finding {
    let Lock { who, lane, .. } = lock;
    let why = saying(lock.reason.as_deref());
    let message = format!(
        "{who} locked {} {}{why} ({lane}, {} left). {what} changes it.",
        if lock.is_on_folder_of(&finding.path) { &lock.symbol } else { &finding.symbol },
        ago(lock.since, now),
        span(lock.expires.since(now)),
    );
    // Only hooks refuse, and whoever they refuse has a shell.
    let next =
        format!("{advice}, ask them (elbow say --to {} TEXT), or wait for your turn.", shell_word(who));
    let finding = finding.by(who, lane).because(lock.reason.as_deref());
    finding
        .saying(&message, format!("{who} {}", lock.since.0))
        .then(&next, Means::WaitForLock(lock.symbol.clone()))
}

fn not_understood() -> Error {
    Error::new(
        ErrorCode::BadInput,
        "someone holds a lock in this file, and Elbow cannot tell where this edit lands",
    )
    .hint("run `elbow check` after the edit".to_owned())
}

fn digest(edit: &ProposedEdit) -> [u8; 32] {
    blake3::hash(&postcard::to_stdvec(edit).unwrap_or_default()).into()
}
