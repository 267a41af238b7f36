//! Declaring an intent, and what it runs into.

use serde::Serialize;

use super::{Engine, OpenVerdict, Scope, no_progress};
use crate::model::ledger::{Declare, Finish, Finished, Intent, IntentId, IntentState, check_count};
use crate::model::words::{ago, quoted, saying};
use crate::model::{Code, Error, Finding, Result, Symbol, words};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Declaration {
    pub intent: Intent,
    pub has_conflicts: bool,
    pub conflicts: Vec<Overlap>,
}

/// Another actor's lock, intent or work in a place that I have declared.
#[derive(Serialize)]
pub struct Overlap {
    pub code: Code,
    pub symbol: Symbol,
    pub who: String,
    pub lane: String,
    pub message: String,
    /// Their reason, which the message holds too.
    #[serde(skip)]
    pub why: Option<String>,
}

/// What still stands against the caller's own work.
#[derive(Default, Serialize)]
pub struct OpenWarnings {
    pub findings: Vec<Finding>,
    pub verdicts: Vec<OpenVerdict>,
    /// Why there may be more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<Error>,
}

impl Engine {
    /// Completes short names. Files need not exist yet.
    pub fn declare(&self, mut request: Declare) -> Result<Declaration> {
        check_count(&request.files, "files")?;
        check_count(&request.symbols, "symbols")?;
        request.symbols =
            request.symbols.iter().map(|it| self.resolve(it, it.is_file())).collect::<Result<_>>()?;
        for missing in request.files.iter().filter(|path| !self.location.file(path).exists()) {
            if let Some(hint) = self.unknown_path(missing).hint {
                self.warn(&format!("`{missing}` does not exist yet; {hint}"));
            }
        }
        let reply = self.ask(request)?;
        let (mut declared, now) = (reply.answer, reply.now);
        let mut conflicts = Vec::new();
        let mut add = |code, symbol: &Symbol, who: &str, lane: &str, message: &str, why: Option<&String>| {
            let (who, lane, message) = (who.to_owned(), lane.to_owned(), words::plain(message).into_owned());
            conflicts.push(Overlap { code, symbol: symbol.clone(), who, lane, message, why: why.cloned() });
        };

        self.drop_orphans(&mut declared.locks);
        for lock in &declared.locks {
            let why = saying(lock.reason.as_deref());
            let message =
                format!("{} locked {} {}{why} ({})", lock.who, lock.symbol, ago(lock.since, now), lock.lane);
            add(Code::Locked, &lock.symbol, &lock.who, &lock.lane, &message, lock.reason.as_ref());
        }
        for overlap in &declared.overlaps {
            let Intent { who, lane, description, since, .. } = &overlap.intent;
            for symbol in &overlap.symbols {
                let message =
                    format!("{who} declared {symbol} {}: {} ({lane})", ago(*since, now), quoted(description));
                add(Code::Intent, symbol, who, lane, &message, Some(description));
            }
        }
        let (work, gap) = self
            .with_files_of_folders(declared.intent.places())
            .map_or_else(|error| (Vec::new(), Some(error)), |it| self.work_in(&it));
        work.iter().for_each(|it| add(it.code, &it.symbol, &it.who, &it.lane, &it.message, None));
        if let Some((gap, place)) = gap.zip(declared.intent.places().next()) {
            add(Code::Unchecked, &place, "", "", &format!("Could not check the other lanes: {gap}"), None);
        }
        // An overlap with another intent of my own matters least.
        conflicts.sort_by_key(|overlap| overlap.who == declared.intent.who);
        Ok(Declaration { intent: declared.intent, has_conflicts: !conflicts.is_empty(), conflicts })
    }

    /// Ends an intent, and with it its locks. Warns of each item that lands though the code does not match it.
    pub fn finish(
        &self,
        intent: Option<IntentId>,
        abandon: bool,
        summary: Option<String>,
    ) -> Result<Finished> {
        let mismatches = if abandon { Ok(Vec::new()) } else { self.unmatched_items(intent) };
        let unmatched = mismatches.iter().flatten().map(|(name, _)| name.clone()).collect();
        self.publish_afresh();
        let finished = self.ask(Finish { intent, abandon, summary, unmatched })?.answer;
        match mismatches {
            Ok(mismatches) => mismatches.iter().for_each(|(name, how)| {
                self.warn(&format!("your code does not match `{name}` as you promised it: {how}"));
            }),
            Err(error) => self.warn(&format!("could not check the code against your contract: {error}")),
        }
        Ok(finished)
    }

    /// The warnings that are left when my intent is done. There are none to tell for any other end of an intent.
    pub fn open_warnings_after(&self, intent: &Intent) -> OpenWarnings {
        if intent.state != IntentState::Done || intent.worktree != self.caller().worktree {
            return OpenWarnings::default();
        }
        let report = self.analysis(&no_progress).check(&Scope::lane());
        let mut findings = self.own_warnings(&report);
        findings.retain(|finding| finding.code != Code::Unchecked);
        OpenWarnings { findings, unchecked: report.gap().map(Into::into), verdicts: report.verdicts }
    }

    /// The same places, with each folder replaced by the files in it that any lane has changed.
    pub(super) fn with_files_of_folders(&self, places: impl Iterator<Item = Symbol>) -> Result<Vec<Symbol>> {
        let (folders, mut places): (Vec<_>, Vec<_>) =
            places.partition(|it| self.location.file(&it.path).is_dir());
        if !folders.is_empty() {
            let snapshot = self.snapshot(&no_progress)?;
            for lane in &snapshot.lanes {
                let changed = snapshot.changed_paths(lane)?;
                let inside =
                    changed.iter().filter(|path| folders.iter().any(|folder| folder.path.contains(path)));
                places.extend(inside.cloned().map(Symbol::file));
            }
        }
        Ok(places)
    }
}
