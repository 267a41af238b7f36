//! Whether an agent's edit may go ahead, and what it has touched once it has.

use std::ops::Range;

use gix::bstr::ByteSlice;

use crate::engine::assess::changed_symbols::{Version, touches};
use crate::engine::{Claims, Engine, Page, Rewrite};
use crate::lanes::{self, Hunk, Text};
use crate::model::ledger::{Edited, Files, Lease, Standing};
use crate::model::words::{ago, saying, shell_word, span};
use crate::model::{Code, Finding, RepoPath, Result, Severity, Symbol, Time, limits};
use crate::syntax::Language;

impl Engine {
    /// The locks that the edit would break. An error forbids it; a warning's lock may be the caller's, or over.
    /// It asks git only about a locked file that is gone, and parses only an edit that comes near another's lock.
    pub fn guard(&self, path: &RepoPath, rewrite: &Rewrite) -> Result<Vec<Finding>> {
        let Claims { files, skew, stale, .. } = self.last_known_claims(std::slice::from_ref(path))?;
        if stale.is_none() {
            self.end_outage();
        }
        let before = self.location.read_saved(path).map(Option::unwrap_or_default);
        if let (Ok(before), Some(_)) = (&before, Language::of(path)) {
            self.cache.put("before-edit", &self.edit_key(path), &(digest(rewrite), before.bytes()));
        }
        let locks: Vec<_> = files.locks.iter().filter(|lease| files.may_be_another(&lease.who)).collect();
        let broken = match before {
            _ if locks.is_empty() => Vec::new(),
            Ok(before) if *rewrite != Rewrite::Unknown => match rewrite.apply(&before) {
                Some(after) => self.broken_locks(&files, locks, path, &before, &after),
                None => Vec::new(),
            },
            // Wherever in the file the edit lands, it breaks a lock on all of it.
            _ => {
                let file = Symbol::file(path.clone());
                let whole = locks.into_iter().filter(|lease| lease.names().any(|name| *name == file));
                whole
                    .map(|lease| (lease, Finding::new(Code::Locked, Severity::Error, file.clone(), 0..1)))
                    .collect()
            }
        };
        let now = skew.to_ledger(Time::now());
        let word = |(lease, finding): (&Lease, Finding)| {
            let doubt = match files.standing(&lease.who) {
                Standing::Theirs if stale.is_some() => {
                    "It goes ahead because the team is out of reach. Undo it"
                }
                Standing::Theirs => return refusal(lease, finding, "This edit", "Work elsewhere", now),
                _ => "It goes ahead because that may be you. If it is not, undo it",
            };
            refusal(lease, Finding { severity: Severity::Warning, ..finding }, "This edit", doubt, now)
        };
        let unchecked = stale.as_ref().map(|cause| Finding::unchecked(path, cause));
        Ok(broken.into_iter().map(word).chain(unchecked).collect())
    }

    /// Records that I have made the edit: it renews my locks, and tells who touched what.
    pub fn note_edit(&self, path: &RepoPath, rewrite: &Rewrite) -> Result<()> {
        let remembered = self.cache.get::<([u8; 32], Vec<u8>)>("before-edit", &self.edit_key(path));
        let remembered = remembered.filter(|(edit, _)| *edit == digest(rewrite));
        let saved = || self.location.read_saved(path).ok().flatten();
        // The file as it is now may also hold what others have written meanwhile.
        let versions = match remembered.and_then(|(_, before)| Text::new(before).ok()) {
            Some(before) => rewrite.apply(&before).or_else(saved).map(|after| (before, after)),
            None => saved().and_then(|after| Some((rewrite.reversed().apply(&after)?, after))),
        };
        let mut names = match versions {
            Some((before, after)) => self.changed_names(path, &before, &after),
            None => vec![String::new()],
        };
        names.truncate(limits::REQUEST_ITEMS_MAX);
        self.ask(Edited { path: path.clone(), names }).map(drop)
    }

    /// Those of `locks` in which `after` differs from `before`, each with an error that has no words yet.
    pub(crate) fn broken_locks<'a>(
        &self,
        files: &Files,
        mut locks: Vec<&'a Lease>,
        path: &RepoPath,
        before: &Text,
        after: &Text,
    ) -> Vec<(&'a Lease, Finding)> {
        let (outline, hunks) = (self.outline_or_none(path, before, Some(before)), lanes::diff(before, after));
        let old = Page { path, text: Some(before), outline: &outline, now: Time::now() };
        // The old outline is cached, and most edits are nowhere near a lock, so most need no parse.
        let is_reached = |it: &Symbol| {
            hunks.iter().any(|hunk| may_reach(hunk, &old.ranges(&it.name), &it.name, [before, after]))
        };
        locks.retain(|lease| lease.names().any(|it| it.path == *path && is_reached(it)));
        if locks.is_empty() {
            return Vec::new();
        }
        let (changed, outline) =
            (self.changed_names(path, before, after), self.outline_or_none(path, before, Some(after)));
        let new = Page { text: Some(after), outline: &outline, ..old };
        let breaks = |lease: &Lease, name: &str| {
            let fingerprint = new.fingerprint(name);
            // Whoever has strayed into a lock must be able to take that back.
            let restores = !lease.is_held_in(&files.me.worktree)
                && lease.found_at_grant(&files.me.worktree, fingerprint);
            let is_near = |it: &String| Symbol::name_contains(name, it) || Symbol::name_contains(it, name);
            changed.iter().any(is_near) && fingerprint != old.fingerprint(name) && !restores
        };
        let broken = locks.into_iter().filter_map(|lease| {
            let symbol = lease.names().find(|it| it.path == *path && breaks(lease, &it.name))?;
            Some((lease, old.at_symbol(Code::Locked, Severity::Error, &symbol.name)))
        });
        broken.collect()
    }

    /// The innermost symbols that differ. An empty name is the file's top level.
    fn changed_names(&self, path: &RepoPath, before: &Text, after: &Text) -> Vec<String> {
        let [old, new] = [before, after].map(|text| self.outline_or_none(path, before, Some(text)));
        let (old, new) = (Version { text: before, outline: &old }, Version { text: after, outline: &new });
        let mut names: Vec<_> =
            touches(old, new, &lanes::diff(before, after)).into_iter().map(|it| it.name).collect();
        names.sort();
        names.dedup();
        names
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
pub(crate) fn refusal(lease: &Lease, finding: Finding, what: &str, advice: &str, now: Time) -> Finding {
    let Lease { who, lane, .. } = lease;
    let why = saying(lease.reason.as_deref());
    let message = format!(
        "{what} changes {}, which {who} locked {}{why} ({lane}, {} left). {advice}, \
         ask them (elbow say --to {} TEXT), or wait for your turn: elbow lock {} --wait 5m",
        finding.symbol,
        ago(lease.since, now),
        span(lease.expires.since(now)),
        shell_word(who),
        shell_word(&lease.symbol.to_string()),
    );
    finding.by(who, lane).saying(&message, format!("{who} {}", lease.since.0))
}

fn digest(rewrite: &Rewrite) -> [u8; 32] {
    blake3::hash(&postcard::to_stdvec(rewrite).unwrap_or_default()).into()
}
