//! Records an agent's edits as its hooks see them, whether it made them with an edit tool or in its shell.

use std::collections::BTreeMap;
use std::fs;
use std::time::SystemTime;

use super::authors::{EditedLines, NO_AGENT, Places, changed_lines};
use crate::engine::assess::input::{Author, Authors};
use crate::engine::{Engine, no_progress};
use crate::lanes::{LaneSnapshot, LocalState, Text};
use crate::model::ledger::{ActorKind, Edited, Heartbeat};
use crate::model::{Error, ErrorCode, OrError, RepoPath, Result, Time, limits};
use crate::platform::files::changed_at;

/// What was already changed when a command started.
type EarlierChanges = BTreeMap<RepoPath, Places>;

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
            lines
                .0
                .entry(me.clone())
                .or_default()
                .extend(&(&changed_lines(before, after) | &fresh) & &uncommitted);
            self.store_lines(path, &lines);
            now.store(&self.location, path, &committed);
            authors.add(path, &me, symbols);
        })
    }

    /// Notes when my shell command starts, by the clock of the file system, which is coarser than the system's.
    /// The changes that are already there will not be taken for mine.
    pub fn note_command_start(&self, named: &[RepoPath]) -> Result<()> {
        let folder = self.location.elbow_dir();
        let marker = fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
        let now = marker.and_then(|it| it.metadata()?.modified()).or_error(ErrorCode::Io, "note the time")?;
        let mut earlier = EarlierChanges::new();
        let store = |earlier: &EarlierChanges| self.command_starts().put(self.command_key(), &(now, earlier));
        // Each step is stored, since the hook's time may run out in a large worktree.
        store(&earlier);
        let snapshot = self.snapshot(&no_progress)?;
        let changes = |path: &RepoPath| {
            let versions = snapshot.versions(path).ok()?;
            let [committed, saved] = [versions.committed, versions.saved].map(Option::unwrap_or_default);
            Some((path.clone(), Places::between(&committed, &saved)))
        };
        earlier.extend(named.iter().filter_map(changes));
        store(&earlier);
        earlier
            .extend(snapshot.uncommitted_paths()?.iter().take(limits::REQUEST_ITEMS_MAX).filter_map(changes));
        store(&earlier);
        Ok(())
    }

    /// Takes for mine the changed lines that nobody has recorded, in the files written since my command started.
    pub fn record_command_edits(&self) -> Result<()> {
        let Some((started, earlier)) =
            self.command_starts().get::<(SystemTime, EarlierChanges)>(self.command_key())
        else {
            return Ok(());
        };
        let (snapshot, known) = (self.snapshot(&no_progress)?, Authors::of(&self.location));
        let mut paths = (*snapshot.uncommitted_paths()?).clone();
        paths.extend(known.paths().cloned());
        paths.retain(|path| self.written_at(path).is_some_and(|written| written >= started));
        let paths = paths.into_iter().take(limits::REQUEST_ITEMS_MAX).collect();
        let edited = self.record_unclaimed_since(&snapshot, paths, &earlier)?;
        self.command_starts().remove(self.command_key());
        // This renews my locks and starts my intent.
        let renew = |path| self.ask(Edited { path, names: Vec::new() }).map(drop);
        edited.into_iter().take(limits::AGENT_LINES_MAX).try_for_each(renew)
    }

    /// Records the changed lines of these files that nobody has recorded as mine. Returns the files with any.
    pub(crate) fn record_unclaimed(
        &self,
        snapshot: &LaneSnapshot,
        paths: Vec<RepoPath>,
    ) -> Result<Vec<RepoPath>> {
        self.record_unclaimed_since(snapshot, paths, &EarlierChanges::new())
    }

    fn record_unclaimed_since(
        &self,
        snapshot: &LaneSnapshot,
        mut paths: Vec<RepoPath>,
        earlier: &EarlierChanges,
    ) -> Result<Vec<RepoPath>> {
        if paths.is_empty() {
            return Ok(paths);
        }
        let me = self.me().map_or_else(|| self.ask(Heartbeat).map(|reply| reply.me), Ok)?;
        self.change_authors(|authors| {
            paths.retain(|path| {
                let Ok(versions) = snapshot.versions(path) else { return false };
                let [committed, saved] = [versions.committed, versions.saved].map(Option::unwrap_or_default);
                let now = Places::between(&committed, &saved);
                let (uncommitted, mut lines) = (now.lines(), EditedLines::of(&self.location, path));
                let earlier = earlier.get(path);
                let unclaimed =
                    &(&uncommitted - &lines.all()) - &earlier.map(Places::lines).unwrap_or_default();
                lines.follow_rewrites(&Places::of(&self.location, path, &committed), &now, &me);
                earlier.into_iter().for_each(|earlier| lines.follow_a_persons_lines(earlier, &now));
                lines.keep(|line| uncommitted.contains(line));
                now.store(&self.location, path, &committed);
                let has_any = !unclaimed.is_empty();
                if has_any {
                    let new = EditedLines([(me.clone(), unclaimed.clone())].into());
                    let mine = new.with_hunks_of(&committed, &saved, |authors| !authors.is_empty());
                    authors.add(path, &me, &self.changed_names(path, &committed, &mine));
                    lines.0.entry(me.clone()).or_default().extend(unclaimed);
                }
                self.store_lines(path, &lines);
                has_any
            });
        })?;
        Ok(paths)
    }

    /// Lets other agents discard my uncommitted edits in these files or folders, or with none in all and in
    /// my stashes. A person releases those of every agent in this worktree. Returns the files.
    pub fn release_edits(&self, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
        let coworkers = self.coworkers()?;
        let is_released = |who: &str| coworkers.me.kind == ActorKind::Person || coworkers.is_mine(who);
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
                lines
                    .0
                    .entry(NO_AGENT.to_owned())
                    .or_default()
                    .extend(given_up.into_iter().flat_map(|(_, own)| own));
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

    /// For a deleted file, when its nearest folder last changed.
    fn written_at(&self, path: &RepoPath) -> Option<SystemTime> {
        changed_at(&self.location.file(path).ancestors().find_map(|it| it.symlink_metadata().ok())?)
    }

    fn command_starts(&self) -> LocalState {
        self.state("started-commands").lasting(limits::AUTHORSHIP_LASTS)
    }

    pub(super) fn command_key(&self) -> String {
        format!("{} {:?}", self.location.id(), self.identity)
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
