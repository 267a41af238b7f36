//! Records an agent's edits as its hooks see them, whether it made them with an edit tool or in its shell.

use super::authors::{EditedLines, Lines, NO_AGENT, Places, changed_lines};
use super::shell_edits::committed_and_saved;
use crate::engine::assess::input::{Author, Authors};
use crate::engine::{Engine, no_progress};
use crate::lanes::{LaneSnapshot, Text};
use crate::model::ledger::{ActorKind, FileClaims, Heartbeat, Relation};
use crate::model::{Error, ErrorCode, OrError, RepoPath, Result, Symbol, Time, limits};

/// An agent that may have written a file, with the changes that were there before, if they are known.
pub(super) struct Writer<'a> {
    pub who: &'a str,
    pub found: Option<&'a Places>,
}

impl Engine {
    /// Records that I changed a file from `before` to `after`, in these symbols.
    pub(crate) fn record_edit(
        &self,
        path: &RepoPath,
        [before, after]: [&Text; 2],
        symbols: &[String],
    ) -> Result<()> {
        let Some(me) = self.me() else { return Ok(()) };
        let committed = self.snapshot(&no_progress)?.committed(path)?.unwrap_or_default();
        let found = Places::between(&committed, before);
        let fresh = &changed_lines(&committed, after) - &found.lines();
        self.change_authors(|authors| {
            // Others may have edited the file since, so only the file as it is now tells what is outdated.
            let saved = self.location.read_saved(path).ok().flatten().unwrap_or_default();
            let now = Places::between(&committed, &saved);
            let (uncommitted, mut lines) = (now.lines(), EditedLines::of(&self.location, path));
            // A record of a line that I have just written is left from an edit that was undone.
            lines.keep(|line| !fresh.contains(line));
            lines.follow_rewrites(&Places::of(&self.location, path, &committed).still_in(&found), &now, &me);
            lines.follow_a_persons_lines(&found, &now);
            lines.keep(|line| uncommitted.contains(line));
            lines.add(&me, &(&changed_lines(before, after) | &fresh) & &uncommitted);
            self.store_lines(path, &lines);
            now.store(&self.location, path, &committed);
            authors.add(path, &me, symbols);
        })
    }

    /// Records the changed lines of these files that nobody has recorded as mine.
    pub(crate) fn record_unclaimed(&self, snapshot: &LaneSnapshot, paths: &[RepoPath]) -> Result<()> {
        let me = self.my_name()?;
        self.record_unclaimed_by(snapshot, paths, |_| vec![Writer { who: &me, found: None }])
    }

    /// Gives each changed line that nobody has recorded to the first of the file's writers that did not find it.
    pub(super) fn record_unclaimed_by<'a>(
        &self,
        snapshot: &LaneSnapshot,
        paths: &[RepoPath],
        writers_of: impl Fn(&RepoPath) -> Vec<Writer<'a>>,
    ) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        self.change_authors(|authors| {
            for path in paths {
                let writers = writers_of(path);
                let Some((first, [committed, saved])) =
                    writers.first().zip(committed_and_saved(snapshot, path))
                else {
                    continue;
                };
                let (now, mut lines) =
                    (Places::between(&committed, &saved), EditedLines::of(&self.location, path));
                let uncommitted = now.lines();
                let mut unclaimed = &uncommitted - &lines.all();
                lines.follow_rewrites(&Places::of(&self.location, path, &committed), &now, first.who);
                first.found.into_iter().for_each(|found| lines.follow_a_persons_lines(found, &now));
                for Writer { who, found } in &writers {
                    let new = &unclaimed - &found.map(Places::lines).unwrap_or_default();
                    if !new.is_empty() {
                        authors.add(
                            path,
                            who,
                            &self.changed_names_with(path, [&committed, &saved], new.clone()),
                        );
                        unclaimed = &unclaimed - &new;
                        lines.add(who, new);
                    }
                }
                lines.keep(|line| uncommitted.contains(line));
                now.store(&self.location, path, &committed);
                self.store_lines(path, &lines);
            }
        })
    }

    /// Gives each of `names` a stake in all of a file's changed lines.
    pub(super) fn record_stakes<'a>(
        &self,
        path: &RepoPath,
        [committed, saved]: [&Text; 2],
        names: impl Iterator<Item = &'a String>,
    ) -> Result<()> {
        self.change_authors(|authors| {
            let (now, mut lines) = (Places::between(committed, saved), EditedLines::of(&self.location, path));
            for who in names {
                lines.add(who, now.lines());
                if who != NO_AGENT {
                    authors.add(path, who, &[]);
                }
            }
            now.store(&self.location, path, committed);
            self.store_lines(path, &lines);
        })
    }

    /// Leaves out my edits inside another's lock that I have taken back, so that they are errors no longer.
    pub(crate) fn drop_undone_edits(&self, files: &mut FileClaims) {
        let is_undone = |symbol: &Symbol| {
            let lines = EditedLines::of(&self.location, &symbol.path).0.remove(&files.me.name);
            let names = self.names_with_lines(
                &*self.snapshot(&no_progress).ok()?,
                &symbol.path,
                lines.unwrap_or_default(),
            )?;
            Some(!names.contains(&symbol.name))
        };
        let is_locked = |symbol: &Symbol| {
            files
                .locks
                .iter()
                .any(|lock| lock.overlaps(symbol) && files.relation(&lock.who) == Relation::Theirs)
        };
        let mut edits = files.recent_edits.clone();
        edits.retain(|edit| {
            let is_mine = edit.who == files.me.name && edit.worktree == files.me.worktree;
            !(is_mine
                && files.me.kind == ActorKind::Agent
                && is_locked(&edit.symbol)
                && is_undone(&edit.symbol) == Some(true))
        });
        files.recent_edits = edits;
    }

    /// The symbols that the uncommitted hunks with any of these lines change.
    pub(super) fn names_with_lines(
        &self,
        snapshot: &LaneSnapshot,
        path: &RepoPath,
        lines: Lines,
    ) -> Option<Vec<String>> {
        Some(self.changed_names_with(path, committed_and_saved(snapshot, path)?.each_ref(), lines))
    }

    fn changed_names_with(
        &self,
        path: &RepoPath,
        [committed, saved]: [&Text; 2],
        lines: Lines,
    ) -> Vec<String> {
        let lines = EditedLines([(NO_AGENT.to_owned(), lines)].into());
        self.changed_names(
            path,
            committed,
            &lines.with_hunks_of(committed, saved, |authors| !authors.is_empty()),
        )
    }

    /// While a team server is away, the copy of its ledger still knows it.
    pub(super) fn my_name(&self) -> Result<String> {
        let asked = || self.ask(Heartbeat).map(|reply| reply.me).or_else(|_| Ok(self.coworkers()?.me.name));
        self.me().map_or_else(asked, Ok)
    }

    /// Lets other agents discard my uncommitted edits in these files or folders, or with none in all and in
    /// my stashes. A person releases those of every agent in this worktree. Returns the files.
    pub fn release_edits(&self, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
        let coworkers = self.coworkers()?;
        // An agent that gives a person's name with `--as` is still an agent.
        let is_person = coworkers.me.kind == ActorKind::Person && self.identity.agent.is_none();
        let is_released = |who: &str| is_person || coworkers.is_mine(who);
        if paths.is_empty() {
            self.release_stashes(is_released)?;
        }
        let mut released = Vec::new();
        self.change_authors(|authors| {
            for path in
                authors.paths().filter(|path| paths.is_empty() || paths.iter().any(|it| it.contains(path)))
            {
                let mut lines = EditedLines::of(&self.location, path);
                let given_up: Vec<_> = lines.0.extract_if(.., |who, _| is_released(who)).collect();
                if given_up.iter().any(|(who, _)| who != NO_AGENT) {
                    released.push(path.clone());
                }
                // They stay on record under no name, so that the next shell command does not claim them.
                lines.add(NO_AGENT, given_up.into_iter().flat_map(|(_, own)| own).collect());
                self.store_lines(path, &lines);
            }
        })?;
        let authors = Authors::of(&self.location);
        let is_anothers = |who| !is_released(who) && coworkers.other_owner(who).is_some();
        if released.is_empty() && paths.iter().flat_map(|path| authors.names_in(path)).any(is_anothers) {
            let hint = "ask their author, or your user, to release them".to_owned();
            return Err(Error::new(ErrorCode::NotHolder, "those edits are another agent's").hint(hint));
        }
        Ok(released)
    }

    fn store_lines(&self, path: &RepoPath, lines: &EditedLines) {
        EditedLines::state(&self.location).put(EditedLines::key(&self.location, path), lines);
    }

    /// Several agents' hooks run at once, so they take turns on an OS lock.
    fn change_authors(&self, change: impl FnOnce(&mut Authors)) -> Result<()> {
        let turn = Authors::state(&self.location).lock(self.location.id());
        let _turn = turn.or_error(ErrorCode::Io, "record who edited what")?;
        let mut authors = Authors::of(&self.location);
        change(&mut authors);
        Authors::state(&self.location).put(self.location.id(), &authors);
        Ok(())
    }
}

impl EditedLines {
    fn keep(&mut self, is_kept: impl Fn(&u64) -> bool) {
        self.0.retain(|_, own| {
            own.retain(&is_kept);
            !own.is_empty()
        });
    }
}

impl Authors {
    fn add(&mut self, path: &RepoPath, who: &str, symbols: &[String]) {
        let authors = self.0.entry(path.clone()).or_default();
        let earlier = authors.extract_if(.., |author| author.who == who).flat_map(|author| author.symbols);
        let mine = earlier.chain(symbols.iter().cloned()).take(limits::REQUEST_ITEMS_MAX).collect();
        // The latest author of a symbol is the one to name, however often the others edit elsewhere in the file.
        authors.iter_mut().for_each(|other| other.symbols.retain(|name| !symbols.contains(name)));
        authors.push(Author { who: who.to_owned(), at: Time::now(), symbols: mine });
    }
}
