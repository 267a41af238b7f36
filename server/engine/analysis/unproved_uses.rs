//! Finds my added lines that mention a distinctive name which another lane removed, renamed or changed.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::Analysis;
use super::stale_uses::is_parsing_cheaper;
use crate::engine::assess::input::{CrossFile, OneSidedUse, OneSidedUseKind};
use crate::lanes::{self, Change, Lane, Text};
use crate::model::{RepoPath, Result, limits};
use crate::syntax::Language;
use crate::syntax::mentions::{distinctive_words, may_be_unresolved, may_break, own_name};
use crate::syntax::uses::{self, Cause, Op, SearchTerm, Site, StaleUse};

/// Where each distinctive word stands in my added lines.
type Mentions<'a> = HashMap<&'a str, Vec<(&'a RepoPath, &'a Text, Site)>>;

impl Analysis<'_> {
    /// These findings are only information, so a lane that cannot be read adds no gap here.
    pub(super) fn add_unproved_uses(&self, found: &mut CrossFile, changes: &[Change]) {
        // This lists every lane's changes, which an overview cannot afford for each of its lanes.
        if !self.is_mine() {
            return;
        }
        let mut mentions = Mentions::new();
        for Change { path, before, after, .. } in changes {
            let is_written = |text: &&Text| self.snapshot().is_ok_and(|it| !it.is_routine(path, text));
            let Some(text) = after
                .as_ref()
                .filter(|it| it.bytes().len() <= limits::PARSE_DATA_BYTES_MAX)
                .filter(is_written)
            else {
                continue;
            };
            let before = before.clone().unwrap_or_default();
            for hunk in lanes::diff(&before, text) {
                // A name that stood in the lines that I replaced is no use of mine. Adapting it is up to its owner.
                let kept: HashSet<_> = distinctive_words(before.lines(hunk.before)).map(|it| it.1).collect();
                for line in hunk.after {
                    for (at, word) in distinctive_words(text.line(line)).filter(|it| !kept.contains(it.1)) {
                        let site = Site { line, columns: at as u32..(at + word.len()) as u32 };
                        if may_be_unresolved(path, &text.line(line)[..at], true) {
                            mentions.entry(word).or_default().push((path, text, site));
                        }
                    }
                }
            }
        }
        let (false, Ok(summaries), Ok(lane)) = (mentions.is_empty(), self.summaries(), self.lane()) else {
            return;
        };
        let code: Vec<_> = changes
            .iter()
            .filter(|it| Language::is_code(&it.path) && it.before != it.after)
            .cloned()
            .collect();
        let mine = LazyCell::new(|| summaries.of_changes(lane, &code).summary);
        let others = self.others().unwrap_or_default();
        // If every name was followed to its definition, none is unproved, and no worktree needs a scan.
        if is_parsing_cheaper(&code, &others)
            && mentions.values().flatten().all(|(path, _, site)| mine.has_followed(path, site))
        {
            return;
        }
        let broken = self.each(&others, |other| self.broken_names(other, &mentions).unwrap_or_default());
        let mut seen = BTreeSet::new();
        for (other, change) in
            others.iter().zip(broken).flat_map(|(other, all)| all.into_iter().map(move |it| (other, it)))
        {
            let name = own_name(&change);
            if mine.changes().any(|own| own_name(own) == name) {
                continue;
            }
            for (path, text, site) in &mentions[name] {
                if may_break(&change, path, text.line(site.line), site.columns.start as usize)
                    && !mine.has_followed(path, site)
                    && seen.insert((*path, name.to_owned()))
                {
                    let stale = StaleUse {
                        change: change.clone(),
                        cause: Cause::Gone,
                        path: (*path).clone(),
                        site: site.clone(),
                        repeats: Vec::new(),
                    };
                    found.add_one_sided_use(
                        text,
                        OneSidedUse { lane: Arc::clone(other), kind: OneSidedUseKind::Unproved, stale },
                    );
                }
            }
        }
    }

    /// Another lane's breaking changes to the names that I mention. Only the files in which it removed or changed a
    /// line with such a name are parsed.
    fn broken_names(&self, other: &Lane, mentions: &Mentions) -> Result<Vec<uses::Change>> {
        let (summaries, lane) = (self.summaries()?, self.lane()?);
        let (summary, changes) = if other.teammate.is_some() {
            (summaries.of_lane(other, lane)?, Vec::new())
        } else {
            let paths = self.snapshot()?.changed_paths_seen_from(other, lane)?;
            if !paths.iter().any(Language::is_code) || paths.len() > limits::LANE_FILES_MAX {
                return Ok(Vec::new());
            }
            let mut hits = self.words_removed(other)?;
            hits.retain(|(_, words)| words.iter().any(|word| mentions.contains_key(word.as_str())));
            if hits.is_empty() {
                return Ok(Vec::new());
            }
            let changes = summaries.changes(other, lane, &|_| true)?;
            let read: Vec<_> =
                changes.iter().filter(|it| hits.iter().any(|hit| hit.0 == it.path)).cloned().collect();
            (summaries.of_changes(other, &read).summary, changes)
        };
        // If their new code still has the name, the definition was moved, or something else has the same name.
        let lives_on = |change: &uses::Change| {
            let term = SearchTerm::naming(&change.symbol);
            change.op != Op::Change
                && (changes.iter().flat_map(|it| &it.after).any(|text| term.is_in(text.bytes()))
                    || summary.changes().any(|it| it.op == Op::Add && own_name(it) == own_name(change)))
        };
        let mentioned =
            summary.changes().filter(|it| it.op.can_break() && mentions.contains_key(own_name(it)));
        Ok(mentioned.filter(|it| !lives_on(it)).cloned().collect())
    }

    /// For each source file of a lane, the distinctive words in the lines that it removed or changed.
    fn words_removed(&self, other: &Lane) -> Result<Vec<(RepoPath, BTreeSet<String>)>> {
        self.cached_for_commits(other, self.lane()?, "words removed", || {
            let words = |Change { path, before, after, .. }| {
                let before: Text = before?;
                let hunks = lanes::diff(&before, &after.unwrap_or_default());
                let words = hunks.into_iter().flat_map(|hunk| distinctive_words(before.lines(hunk.before)));
                Some((path, words.map(|(_, word)| word.to_owned()).collect()))
            };
            Ok(self
                .summaries()?
                .changes(other, self.lane()?, &|_| true)?
                .into_iter()
                .filter_map(words)
                .collect())
        })
    }
}
