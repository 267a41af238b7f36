//! Which agent edited what in a worktree. Git cannot tell, so hooks record it.
//!
//! The records hold hashes of lines, and are held against the file's uncommitted changes whenever they are
//! read. So an edit that has been committed or undone stops counting without anyone saying so. They stay on
//! this machine, as the checkout does.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::engine::assess::input::Authors;
use crate::engine::{Engine, MaybeStale};
use crate::lanes::{self, Hunk, LocalState, Location, Text};
use crate::model::ledger::{Actor, ActorKind, FileState, Relation, Who};
use crate::model::{RepoPath, Result, Time, limits};

/// Hashes of lines that were added, and of lines that were removed.
pub(super) type Lines = BTreeSet<u64>;

/// The name on record for lines that an agent has released, and for what an agent has made of a person's lines.
pub(super) const NO_AGENT: &str = "";

/// Each agent's changed lines in one file.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct EditedLines(pub(super) BTreeMap<String, Lines>);

/// Where a file's recorded lines stood, to tell a line that has been rewritten from one that has been undone.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Places {
    /// The hash of the committed text.
    base: u64,
    /// The committed lines that each hunk replaced, and its own lines.
    hunks: Vec<(Range<u32>, Lines)>,
}

impl Places {
    /// As they were last stored, but held against the text that is committed now.
    pub fn of(worktree: &Location, path: &RepoPath, committed: &Text) -> Self {
        let key = EditedLines::key(worktree, path);
        let places: Self = Self::state(worktree).get(&key).unwrap_or_default();
        if places.hunks.is_empty() || places.base == Self::hash(committed) {
            return places;
        }
        let base = Self::bases(worktree).get(&key).and_then(|bytes| Text::new(bytes).ok());
        let base = base.filter(|base| Self::hash(base) == places.base);
        base.map(|base| places.after_commit(&base, committed)).unwrap_or_default()
    }

    pub fn store(&self, worktree: &Location, path: &RepoPath, committed: &Text) {
        let key = EditedLines::key(worktree, path);
        match self.hunks.is_empty() {
            true => Self::bases(worktree).remove(&key),
            false => Self::bases(worktree).put(&key, &committed.bytes()),
        }
        Self::state(worktree).put(&key, self);
    }

    fn state(worktree: &Location) -> LocalState {
        LocalState::new(worktree.elbow_dir(), "edited-places").lasting(limits::AUTHORSHIP_LASTS)
    }

    /// The committed text that each file's places count in.
    fn bases(worktree: &Location) -> LocalState {
        LocalState::new(worktree.elbow_dir(), "edited-bases").lasting(limits::AUTHORSHIP_LASTS)
    }

    fn hash(committed: &Text) -> u64 {
        xxh3_64_with_seed(committed.bytes(), 0)
    }

    /// The hunks that remain once the committed text has changed from `old` to `new`, at their new places.
    fn after_commit(self, old: &Text, new: &Text) -> Self {
        let changes = lanes::diff(old, new);
        // Where a line ends up that lies below so many of the changes.
        let moved = |line: u32, changes_above: usize| {
            changes[..changes_above].last().map_or(line, |it| line - it.before.end + it.after.end)
        };
        let remaining = |(place, lines): (Range<u32>, Lines)| {
            let first = changes.partition_point(|it| it.before.end < place.start);
            let end = changes.partition_point(|it| it.before.start <= place.end);
            let here = &changes[first..end];
            let committed: Lines = here.iter().flat_map(|it| hunk_lines(old, new, it)).collect();
            let from = here.first().map_or(place.start, |it| it.before.start.min(place.start));
            let to = here.last().map_or(place.end, |it| it.before.end.max(place.end));
            // If other lines were committed here, these went in after a rewrite, or were given up.
            committed.is_subset(&lines).then(|| (moved(from, first)..moved(to, end), &lines - &committed))
        };
        Self { base: Self::hash(new), hunks: self.hunks.into_iter().filter_map(remaining).collect() }
    }

    pub fn between(committed: &Text, saved: &Text) -> Self {
        let place = |hunk: &Hunk| (hunk.before.clone(), hunk_lines(committed, saved, hunk));
        Self { base: Self::hash(committed), hunks: lanes::diff(committed, saved).iter().map(place).collect() }
    }

    pub fn lines(&self) -> Lines {
        self.hunks.iter().flat_map(|(_, lines)| lines).copied().collect()
    }

    /// Without the hunks that had been undone by the time of `later`.
    pub fn still_in(mut self, later: &Self) -> Self {
        self.hunks.retain(|(place, _)| later.touching(place).next().is_some());
        self
    }

    /// The lines of `later` that stand where any of `lines` stood which is gone.
    fn rewrites_of(&self, lines: &Lines, later: &Self) -> Lines {
        let gone = lines - &later.lines();
        let places =
            self.hunks.iter().filter(|(_, lines)| self.base == later.base && !lines.is_disjoint(&gone));
        places.flat_map(|(place, _)| later.touching(place)).flatten().copied().collect()
    }

    fn touching(&self, place: &Range<u32>) -> impl Iterator<Item = &Lines> {
        let first = self.hunks.partition_point(|(it, _)| it.end < place.start);
        self.hunks[first..].iter().take_while(|(it, _)| it.start <= place.end).map(|(_, lines)| lines)
    }
}

impl Authors {
    pub(crate) fn of(worktree: &Location) -> Self {
        let mut authors: Self = Self::state(worktree).get(worktree.id()).unwrap_or_default();
        authors.0.retain(|_, authors| {
            authors.retain(|author| Time::now().is_within(author.at, limits::AUTHORSHIP_LASTS));
            !authors.is_empty()
        });
        authors
    }

    pub(super) fn state(worktree: &Location) -> LocalState {
        LocalState::new(worktree.elbow_dir(), "authors").lasting(limits::AUTHORSHIP_LASTS)
    }
}

impl EditedLines {
    pub(crate) fn of(worktree: &Location, path: &RepoPath) -> Self {
        Self::state(worktree).get(Self::key(worktree, path)).unwrap_or_default()
    }

    pub(super) fn state(worktree: &Location) -> LocalState {
        LocalState::new(worktree.elbow_dir(), "edited-lines").lasting(limits::AUTHORSHIP_LASTS)
    }

    pub(super) fn key(worktree: &Location, path: &RepoPath) -> String {
        format!("{} {path}", worktree.id())
    }

    /// Gives each author of a line that is gone a stake in the unrecorded lines that now stand in its place.
    /// The `rewriter` gets none, since its own lines are known exactly.
    pub(super) fn follow_rewrites(&mut self, then: &Places, now: &Places, rewriter: &str) {
        let recorded = self.all();
        for (_, own) in self.0.iter_mut().filter(|(who, _)| *who != rewriter) {
            own.extend(&then.rewrites_of(own, now) - &recorded);
        }
    }

    /// The same for the lines in `then` that nobody has recorded, which are a person's.
    pub(super) fn follow_a_persons_lines(&mut self, then: &Places, now: &Places) {
        let (earlier, recorded) = (then.lines(), self.all());
        let rewrites = &then.rewrites_of(&(&earlier - &recorded), now) - &(&earlier | &recorded);
        self.add(NO_AGENT, rewrites);
    }

    pub(super) fn add(&mut self, who: &str, lines: Lines) {
        if !lines.is_empty() {
            self.0.entry(who.to_owned()).or_default().extend(lines);
        }
    }

    pub(super) fn all(&self) -> Lines {
        self.0.values().flatten().copied().collect()
    }

    /// The agents that wrote any part of a hunk from `before` to `after`.
    pub(crate) fn authors_of(&self, before: &Text, after: &Text, hunk: &Hunk) -> Vec<&str> {
        let lines = hunk_lines(before, after, hunk);
        self.0.iter().filter(|(_, own)| !own.is_disjoint(&lines)).map(|(who, _)| who.as_str()).collect()
    }

    /// `before` with only those of its changes towards `after` whose authors `is_wanted` accepts.
    pub(crate) fn with_hunks_of(
        &self,
        before: &Text,
        after: &Text,
        is_wanted: impl Fn(&[&str]) -> bool,
    ) -> Text {
        let (mut text, mut copied) = (Vec::new(), 0);
        for hunk in lanes::diff(before, after) {
            if is_wanted(&self.authors_of(before, after, &hunk)) {
                text.extend([before.lines(copied..hunk.before.start), after.lines(hunk.after)].concat());
                copied = hunk.before.end;
            }
        }
        text.extend(before.lines(copied..before.line_count()));
        Text::new(text).unwrap_or_else(|_| before.clone())
    }
}

pub(super) fn changed_lines(before: &Text, after: &Text) -> Lines {
    lanes::diff(before, after).iter().flat_map(|hunk| hunk_lines(before, after, hunk)).collect()
}

/// Everybody writes blank lines and lone brackets, so those count only in a hunk that has nothing else.
fn hunk_lines(before: &Text, after: &Text, hunk: &Hunk) -> Lines {
    let (removed, added) = (
        hunk.before.clone().map(|it| (before.line(it), 0)),
        hunk.after.clone().map(|it| (after.line(it), 1)),
    );
    let lines = removed.chain(added);
    let has_words = |line: &[u8]| line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    let has_any = lines.clone().any(|(line, _)| has_words(line));
    lines
        .filter(|(line, _)| !has_any || has_words(line))
        .map(|(line, side)| xxh3_64_with_seed(line, side))
        .collect()
}

/// The caller and the other actors, to tell whose an author's edits are now.
pub(crate) struct Coworkers {
    pub me: Actor,
    actors: Vec<Actor>,
    now: Time,
    /// A team server is away, and this clone's copy of its ledger may lack the newest agents.
    is_stale: bool,
}

impl Engine {
    pub(crate) fn coworkers(&self) -> Result<Coworkers> {
        let me = self.request_or_stale(FileState { paths: Vec::new() })?.reply.answer.me;
        let MaybeStale { reply, stale } = self.request_or_stale(Who)?;
        Ok(Coworkers { me, actors: reply.answer, now: reply.now, is_stale: stale.is_some() })
    }

    /// Whether I am an agent, and `who` is a live one of another session.
    pub(crate) fn is_another_agent(&self, who: &str) -> bool {
        self.identity.agent.is_some() && self.coworkers().is_ok_and(|it| it.other_owner(who).is_some())
    }
}

impl Coworkers {
    /// The other live agent that answers for an author's edits. That is the author itself, or its parent if it
    /// was a sub-agent that has finished. `None` for me, my parents, my sub-agents and ended sessions.
    pub fn other_owner<'a>(&'a self, author: &'a str) -> Option<&'a str> {
        let is_live =
            |actor: &&Actor| !actor.session_ended && self.now.is_within(actor.seen, limits::AUTHORSHIP_LASTS);
        let Some(author) = self.actor(author) else {
            return (self.is_stale && author != NO_AGENT).then_some(author);
        };
        let mut family =
            [author].into_iter().chain(author.parents.iter().filter_map(|name| self.actor(name)));
        let owner = family.find(is_live).filter(|owner| owner.kind == ActorKind::Agent)?;
        (self.me.relation(owner) == Relation::Theirs && !owner.acts_for(&self.me.name))
            .then_some(&*owner.name)
    }

    pub fn share_my_worktree(&self) -> bool {
        self.actors.iter().any(|it| it.worktree == self.me.worktree && self.other_owner(&it.name).is_some())
    }

    /// Whether the author is the caller or one of its sub-agents.
    pub fn is_mine(&self, author: &str) -> bool {
        author == self.me.name || self.actor(author).is_some_and(|author| author.acts_for(&self.me.name))
    }

    fn actor(&self, name: &str) -> Option<&Actor> {
        self.actors.iter().find(|actor| actor.name == name)
    }
}
