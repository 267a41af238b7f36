//! Holds a git command that an agent is about to run against the other agents' uncommitted edits.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use gix::bstr::ByteSlice;
use gix::pathspec::{self, Search};

use super::authors::{Coworkers, EditedLines, NO_AGENT, Places};
use crate::engine::assess::input::Authors;
use crate::engine::{Engine, no_progress};
use crate::lanes::{self, FileVersions, Text};
use crate::model::ledger::{ActorKind, FileState, Lock};
use crate::model::words::shell_word;
use crate::model::{Code, Finding, RepoPath, Result, Severity, Symbol, limits};

#[derive(Clone, Debug, PartialEq)]
pub struct GitCommand {
    /// Such as `checkout`.
    pub name: String,
    /// A folder of the worktree that it works on.
    pub folder: PathBuf,
    pub action: GitAction,
    pub selections: Vec<Selection>,
    /// What its script will have staged and committed by then, since it runs only if those commands succeed.
    pub earlier: Vec<Staging>,
}

/// The changes that a `git add` or a `git commit` takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Staging {
    pub selection: Selection,
    pub commits: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GitAction {
    Discard,
    Stash,
    Commit,
    /// Removes the stash with this index, or with none all of them.
    DropStash(Option<usize>),
}

/// Some of a worktree's uncommitted changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    /// Where the pathspecs start from.
    pub folder: PathBuf,
    /// With none, it is the whole worktree.
    pub pathspecs: Vec<String>,
    pub stages: &'static [Stage],
}

/// The kinds of uncommitted change that git's commands tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Staged,
    Unstaged,
    /// A new file beside tracked ones.
    Untracked,
    /// A new file in a new folder.
    InUntrackedFolder,
}

/// The part of one file's change that a command takes.
struct Taken {
    path: RepoPath,
    before: Text,
    after: Text,
    is_untracked: bool,
    committed: Text,
    /// All of the file's uncommitted changes, taken or not.
    uncommitted: Places,
}

/// Another live agent's edits in a [`Taken`].
struct Swept<'a> {
    taken: &'a Taken,
    owner: String,
    /// `taken.before` with only the owner's hunks applied.
    theirs: Text,
    first_line: u32,
}

impl GitCommand {
    /// An autostash does not count, since it is applied again at once.
    pub fn makes_a_stash(&self) -> bool {
        self.action == GitAction::Stash && self.name == "stash"
    }
}

impl Engine {
    /// An error denies the command. A commit only gets a warning, unless the edits are locked.
    pub fn guard_git_command(&self, command: &GitCommand) -> Result<Vec<Finding>> {
        self.record_running_commands()?;
        let Some((authors, coworkers)) = self.shared_checkout()? else { return Ok(Vec::new()) };
        let snapshot = self.snapshot(&no_progress)?;
        let uncommitted = snapshot.uncommitted_paths()?;
        let edited: Vec<_> = authors.paths().filter(|path| uncommitted.contains(*path)).collect();
        let mut stages: BTreeMap<&RepoPath, BTreeSet<Stage>> = BTreeMap::new();
        for selection in &command.selections {
            for path in self.selected(selection, &edited) {
                stages.entry(path).or_default().extend(selection.stages);
            }
        }
        let earlier: Vec<_> =
            command.earlier.iter().map(|it| (it, self.selected(&it.selection, &edited))).collect();
        let mut taken = Vec::new();
        for (path, stages) in stages {
            let mut versions = snapshot.versions(path)?;
            for (staging, _) in earlier.iter().filter(|(_, paths)| paths.contains(path)) {
                staging.apply(&mut versions);
            }
            taken.extend(Taken::of(path, versions, &stages));
        }
        self.judge_taking(&taken, &coworkers, command)
    }

    /// The same for what is staged, as the pre-commit hook sees it. A person may commit anything.
    pub(crate) fn swept_into_commit<'a>(
        &self,
        staged: impl Iterator<Item = (&'a RepoPath, Text, Text)>,
    ) -> Result<Vec<Finding>> {
        let Some((authors, coworkers)) = self.shared_checkout()? else { return Ok(Vec::new()) };
        let edited = staged.filter(|(path, ..)| authors.names_in(path).next().is_some());
        let staged: Vec<_> = edited
            .map(|(path, before, after)| {
                let saved = self.location.read_saved(path).ok().flatten().unwrap_or_default();
                let uncommitted = Places::between(&before, &saved);
                let committed = before.clone();
                Taken { path: path.clone(), before, after, is_untracked: false, committed, uncommitted }
            })
            .collect();
        let (name, folder) = ("commit".to_owned(), self.location.root.clone());
        let (selections, earlier) = (Vec::new(), Vec::new());
        let commit = GitCommand { name, folder, action: GitAction::Commit, selections, earlier };
        self.judge_taking(&staged, &coworkers, &commit)
    }

    /// `None` unless I am an agent and another live agent has edited this worktree.
    fn shared_checkout(&self) -> Result<Option<(Authors, Coworkers)>> {
        let (authors, me) = (Authors::of(&self.location), self.me());
        if self.caller().kind != ActorKind::Agent
            || authors.names().iter().all(|&who| Some(who) == me.as_deref())
        {
            return Ok(None);
        }
        let coworkers = self.coworkers()?;
        let is_shared = authors.names().iter().any(|who| coworkers.other_owner(who).is_some());
        Ok(is_shared.then_some((authors, coworkers)))
    }

    fn selected<'a>(&self, selection: &Selection, paths: &[&'a RepoPath]) -> BTreeSet<&'a RepoPath> {
        let Some(mut search) = self.search(selection) else { return BTreeSet::new() };
        let is_selected = |path: &&RepoPath| {
            search
                .pattern_matching_relative_path(path.to_git().as_bstr(), Some(false), &mut |_, _, _, _| false)
                .is_some_and(|found| !found.is_excluded())
        };
        paths.iter().copied().filter(is_selected).collect()
    }

    /// `None` for a pathspec that git would refuse, or one that starts in another worktree.
    fn search(&self, Selection { folder, pathspecs, .. }: &Selection) -> Option<Search> {
        let (root, folder) = (&self.location.root, dunce::canonicalize(folder).ok()?);
        let prefix = folder.strip_prefix(root).ok()?;
        let parse = |text: &str| pathspec::parse(text.as_bytes(), pathspec::Defaults::default()).ok();
        let from_root = |text: &String| {
            let mut pattern = parse(text)?;
            pattern.normalize(prefix, root).ok()?;
            // The library takes a `.` that stands for the root for the start of a name.
            if pattern.is_nil() && !pattern.is_excluded() { parse("*") } else { Some(pattern) }
        };
        Search::from_specs(pathspecs.iter().map(from_root).collect::<Option<Vec<_>>>()?, None, root).ok()
    }

    fn judge_taking(
        &self,
        taken: &[Taken],
        coworkers: &Coworkers,
        command: &GitCommand,
    ) -> Result<Vec<Finding>> {
        let (mut swept, mut only_mine) = (Vec::new(), Vec::new());
        for taken in taken {
            let Taken { path, before, after, committed, uncommitted, .. } = taken;
            let mut lines = EditedLines::of(&self.location, path);
            let mut not_mine = uncommitted.lines();
            for (_, own) in lines.0.iter().filter(|(who, _)| coworkers.is_mine(who)) {
                not_mine.retain(|line| !own.contains(line));
            }
            // A formatter may have rewritten lines with no hook to see it.
            let recorded = Places::of(&self.location, path, committed);
            lines.follow_rewrites(&recorded, uncommitted, &coworkers.me.name);
            not_mine.extend(lines.0.get(NO_AGENT).map(|own| own & &uncommitted.lines()).unwrap_or_default());
            let owner_of = |author: &str| coworkers.other_owner(author).map(str::to_owned);
            let (mut first_lines, mut has_mine) = (BTreeMap::new(), false);
            for hunk in lanes::diff(before, after) {
                let authors = lines.authors_of(before, after, &hunk);
                has_mine |= authors.iter().any(|author| coworkers.is_mine(author));
                for owner in authors.into_iter().filter_map(owner_of) {
                    first_lines.entry(owner).or_insert(hunk.after.start);
                }
            }
            only_mine.extend((has_mine && not_mine.is_empty() && first_lines.is_empty()).then_some(taken));
            for (owner, first_line) in first_lines {
                let is_theirs =
                    |authors: &[&str]| authors.iter().any(|it| owner_of(it).as_ref() == Some(&owner));
                swept.push(Swept {
                    taken,
                    theirs: lines.with_hunks_of(before, after, is_theirs),
                    owner,
                    first_line,
                });
            }
        }
        swept.sort_by(|a, b| a.owner.cmp(&b.owner));
        let narrower = self.narrower_command(command, &only_mine);
        let by_owner = swept.chunk_by(|a, b| a.owner == b.owner);
        by_owner.map(|swept| self.taking_finding(swept, coworkers, command, &narrower)).collect()
    }

    fn taking_finding(
        &self,
        swept: &[Swept],
        coworkers: &Coworkers,
        command: &GitCommand,
        narrower: &str,
    ) -> Result<Finding> {
        let (Swept { owner, taken, first_line, .. }, to) = (&swept[0], shell_word(&swept[0].owner));
        let paths: Vec<_> = swept.iter().map(|it| &it.taken.path).collect();
        let files = paths.iter().take(3).map(|path| path.as_str()).collect::<Vec<_>>().join(", ");
        let more =
            paths.len().checked_sub(3).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
        let edits = format!("{owner}'s uncommitted edits in {files}{}", more.unwrap_or_default());
        let ask = format!(
            "To allow it, {owner} (elbow say --to {to} TEXT) or your user can commit them, or run: elbow release --edits"
        );
        let (code, severity, message, then) = match command.action {
            GitAction::Commit => match self.lock_among(swept, coworkers)? {
                Some(Lock { who, symbol, .. }) => (
                    Code::Locked,
                    Severity::Error,
                    format!("This commit takes in {edits}, and {who} has locked {symbol}."),
                    ask,
                ),
                None => {
                    let tell = format!("If it is made as it is, tell them: elbow say --to {to} TEXT");
                    (
                        Code::InProgress,
                        Severity::Warning,
                        format!("This commit takes in {edits}, which may be half done."),
                        tell,
                    )
                }
            },
            action => {
                let verb = if action == GitAction::Stash { "stash" } else { "discard" };
                (
                    Code::InProgress,
                    Severity::Error,
                    format!("`git {}` would {verb} {edits}.", command.name),
                    ask,
                )
            }
        };
        let finding =
            Finding::new(code, severity, Symbol::file(taken.path.clone()), *first_line..first_line + 1);
        let facts: Vec<_> = swept.iter().map(|it| it.theirs.hash()).collect();
        Ok(finding
            .by(owner, &coworkers.me.lane)
            .saying(&message, format_args!("{owner} {facts:?}"))
            .then(&format!("{narrower}. {then}"), None))
    }

    /// Another agent's lock that the swept edits lie in.
    fn lock_among(&self, swept: &[Swept], coworkers: &Coworkers) -> Result<Option<Lock>> {
        let paths = swept.iter().map(|it| it.taken.path.clone()).collect();
        let mut files = self.request_or_stale(FileState { paths })?.reply.answer;
        // Edits from before the grant are the holder's too, and are just as unfinished.
        files.locks.iter_mut().for_each(|lock| lock.already_changed.clear());
        let locks: Vec<_> =
            files.locks.iter().filter(|lock| coworkers.other_owner(&lock.who).is_some()).collect();
        for Swept { taken, theirs, .. } in swept {
            if let Some((lock, _)) =
                self.broken_locks(&files, locks.clone(), &taken.path, &taken.before, theirs)?.pop()
            {
                return Ok(Some(lock.clone()));
            }
        }
        Ok(None)
    }

    /// A sentence with the command that does the same to the files that hold only my edits.
    fn narrower_command(&self, command: &GitCommand, only_mine: &[&Taken]) -> String {
        let is_at_root = dunce::canonicalize(&command.folder).is_ok_and(|it| it == self.location.root);
        let listed = |is_wanted: &dyn Fn(&Taken) -> bool| {
            let wanted = only_mine.iter().filter(|taken| is_wanted(taken)).take(limits::AGENT_LINES_MAX * 2);
            let path = |taken: &&Taken| format!("{}{}", if is_at_root { "" } else { ":/" }, taken.path);
            wanted.map(|taken| shell_word(&path(taken)).into_owned()).collect::<Vec<_>>().join(" ")
        };
        let (all, tracked, untracked) =
            (listed(&|_| true), listed(&|it| !it.is_untracked), listed(&|it| it.is_untracked));
        let takes_staged = command.selections.iter().any(|it| it.stages.contains(&Stage::Staged));
        let commands = match command.action {
            _ if ["cherry-pick", "merge", "mv", "pull", "rebase", "revert", "worktree"]
                .contains(&&*command.name) =>
            {
                return "No narrower command does the same".to_owned();
            }
            GitAction::Commit if all.is_empty() => {
                return "No file there holds only your edits. `git commit --only` takes just the files that you name"
                    .to_owned();
            }
            _ if all.is_empty() => {
                return "No file there holds only your edits, so change your own lines by editing them"
                    .to_owned();
            }
            GitAction::Commit => format!("git add -- {all} && git commit -m MESSAGE -- {all}"),
            GitAction::Stash => {
                format!("git stash push {}-- {all}", if untracked.is_empty() { "" } else { "-u " })
            }
            _ if command.name == "rm" => format!("git rm -f -- {all}"),
            GitAction::Discard | GitAction::DropStash(_) => {
                let restore = if takes_staged { "git restore --staged --worktree" } else { "git restore" };
                let steps = [(restore, tracked), ("git clean -f", untracked)]
                    .into_iter()
                    .filter(|(_, paths)| !paths.is_empty());
                steps.map(|(git, paths)| format!("{git} -- {paths}")).collect::<Vec<_>>().join(" && ")
            }
        };
        format!("For your own files alone, run `{commands}`")
    }
}

impl Staging {
    fn apply(&self, versions: &mut FileVersions) {
        let is_untracked = versions.staged.is_none() && versions.committed.is_none();
        if self.selection.stages.contains(if is_untracked { &Stage::Untracked } else { &Stage::Unstaged }) {
            versions.staged.clone_from(&versions.saved);
        }
        if self.commits {
            versions.committed.clone_from(&versions.staged);
        }
    }
}

impl Taken {
    fn of(path: &RepoPath, versions: FileVersions, stages: &BTreeSet<Stage>) -> Option<Self> {
        let FileVersions { committed, staged, saved, is_in_tracked_folder } = versions;
        let is_untracked = staged.is_none() && committed.is_none();
        let [base, now] = [&committed, &saved].map(|it| it.clone().unwrap_or_default());
        let uncommitted = Places::between(&base, &now);
        let untracked = if is_in_tracked_folder { Stage::Untracked } else { Stage::InUntrackedFolder };
        let (before, after) = match (stages.contains(&Stage::Staged), stages.contains(&Stage::Unstaged)) {
            _ if is_untracked => (None, saved.filter(|_| stages.contains(&untracked))),
            (true, true) => (committed, saved),
            (true, false) => (committed, staged),
            (false, true) => (staged, saved),
            (false, false) => return None,
        };
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        Some(Self { path: path.clone(), before, after, is_untracked, committed: base, uncommitted })
    }
}
