//! Which part of a worktree's work is the caller's own, where several agents share it.

use std::collections::{BTreeMap, BTreeSet};

use super::authors::{EditedLines, NO_AGENT};
use crate::engine::assess::input::Authors;
use crate::engine::{Engine, Report};
use crate::lanes::{Change, GitLookup, LaneSnapshot, Location, Text};
use crate::model::{Finding, RepoPath, Result};
use crate::syntax::Language;

impl Engine {
    /// The warnings in the files that I or my sub-agents have edited. A session also answers for each file that no
    /// other live agent has edited, since no hook may have seen that work. A sub-agent does not.
    pub fn own_warnings(&self, report: &Report) -> Vec<Finding> {
        let mut warnings: Vec<_> = report.warnings().cloned().collect();
        if let (false, Some(agent)) = (warnings.is_empty(), &self.identity.agent)
            && let Ok(coworkers) = self.coworkers()
        {
            let (authors, is_session) =
                (Authors::of(&self.location), agent.sub_agent.is_none() || self.identity.name.is_some());
            warnings.retain(|finding| {
                let mut names = authors.names_in(&finding.path);
                names.clone().any(|who| coworkers.is_mine(who))
                    || (is_session && names.all(|who| coworkers.other_owner(who).is_none()))
            });
        }
        warnings
    }

    /// By the id that the ledger has for each worktree.
    pub(crate) fn authors_by_worktree(&self) -> BTreeMap<String, Authors> {
        let (ids, worktrees) = (self.worktree_ids(), self.location.worktrees());
        worktrees.iter().map(|worktree| (ids.of(worktree), Authors::of(worktree))).collect()
    }

    /// It is empty until the ledger has said who I am.
    pub fn worktrees_that_i_edited(&self) -> Vec<Location> {
        let (me, mut worktrees) = (self.me().unwrap_or_default(), self.location.worktrees());
        worktrees.retain(|worktree| Authors::of(worktree).names().contains(me.as_str()));
        worktrees
    }

    /// The uncommitted and lately committed changes to source files, as each agent in my worktree would have them
    /// alone. Mine come first, and all lists hold the same files. It is empty unless both I and another agent
    /// have edited.
    pub(crate) fn split_by_agent(&self, snapshot: &LaneSnapshot) -> Result<Vec<(String, Vec<Change>)>> {
        let (authors, me) = (Authors::of(&self.location), self.me().unwrap_or_default());
        let (mut names, commits) = (authors.names(), self.committed_edits());
        names.extend(
            commits
                .values()
                .flat_map(|it| it.lines.0.keys())
                .map(String::as_str)
                .filter(|&it| it != NO_AGENT),
        );
        if !names.remove(me.as_str()) || names.is_empty() {
            return Ok(Vec::new());
        }
        let coworkers = self.coworkers()?;
        let others = names.into_iter().filter(|who| !coworkers.is_mine(who));
        let mut agents: Vec<_> =
            [me.as_str()].into_iter().chain(others).map(|who| (who.to_owned(), Vec::new())).collect();
        let git = (!commits.is_empty()).then(|| GitLookup::open(&self.location.root)).transpose()?;
        let paths: BTreeSet<_> = authors.paths().chain(commits.keys()).collect();
        for path in paths.into_iter().filter(|path| Language::of(path).is_some()) {
            let (mut versions, mut lines) = (snapshot.versions(path)?, EditedLines::of(&self.location, path));
            if let Some((git, edits)) = git.as_ref().zip(commits.get(path)) {
                versions.committed = git.file_at(&edits.base, path)?;
                edits.lines.0.iter().for_each(|(who, own)| lines.add(who, own.clone()));
            }
            let [committed, saved] =
                [&versions.committed, &versions.saved].map(|it| it.clone().unwrap_or_default());
            for (who, changes) in agents.iter_mut().filter(|_| committed != saved) {
                // A hunk that I share with another agent is mine, since I wrote it knowing their part.
                let is_wanted = |authors: &[&str]| match authors.iter().any(|it| coworkers.is_mine(it)) {
                    true => *who == me,
                    false => authors.contains(&who.as_str()),
                };
                changes.push(change(
                    path,
                    versions.committed.clone(),
                    lines.with_hunks_of(&committed, &saved, is_wanted),
                    versions.saved.is_none(),
                ));
            }
        }
        let is_edited = |change: &Change| change.before != change.after;
        agents.retain(|(who, changes)| *who == me || changes.iter().any(is_edited));
        Ok(if agents.len() > 1 { agents } else { Vec::new() })
    }
}

fn change(path: &RepoPath, before: Option<Text>, after: Text, is_deleted: bool) -> Change {
    let is_absent = after.line_count() == 0 && (before.is_none() || is_deleted);
    Change { path: path.clone(), old_path: None, before, after: Some(after).filter(|_| !is_absent) }
}
