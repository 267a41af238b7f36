//! Which uncommitted changes a git command would discard, stash or commit. One that is unclear yields nothing.

use std::cell::OnceCell;
use std::path::PathBuf;

use super::parse::{Command, UNKNOWN, Word};
use crate::engine::{GitAction, GitCommand, Selection, Stage, Staging};
use crate::lanes::GitLookup;

const TRACKED: &[Stage] = &[Stage::Staged, Stage::Unstaged];
const UNTRACKED: &[Stage] = &[Stage::Untracked, Stage::InUntrackedFolder];
const EVERYTHING: &[Stage] = &[Stage::Staged, Stage::Unstaged, Stage::Untracked, Stage::InUntrackedFolder];

pub fn commands(script: &[Command]) -> Vec<GitCommand> {
    let mut found: Vec<GitCommand> = Vec::new();
    // What earlier commands of the script will have staged. `None` once they have also unstaged something.
    let mut added = Some(Vec::new());
    // What they will have staged or committed if they succeed, each with the index of its command.
    let mut stagings: Vec<(usize, Staging)> = Vec::new();
    for (at, command) in script.iter().enumerate() {
        let Some(git) = Git::read(command) else { continue };
        if git.leaves_the_last_commit() {
            stagings.clear();
        }
        if let Some((action, mut selections)) = git.effect() {
            let takes_index =
                selections.iter().any(|it| it.pathspecs.is_empty() && it.stages.contains(&Stage::Staged));
            selections.extend(added.iter().flatten().filter(|_| takes_index).cloned());
            let is_unclear = match action {
                GitAction::Commit => added.is_none() && takes_index,
                // The script's own stash has moved the others down the list.
                GitAction::DropStash(Some(_)) => found.iter().any(GitCommand::makes_a_stash),
                _ => false,
            };
            if !is_unclear {
                let folder = selections.first().map_or(&git.folder, |it| &it.folder).clone();
                let earlier = stagings.iter().filter(|(at, _)| command.runs_after.contains(at));
                let earlier = earlier.map(|(_, staging)| staging.clone()).collect();
                found.push(GitCommand { name: git.full_name(action), folder, action, selections, earlier });
            }
        }
        match git.name {
            "add" | "stage" => {
                added.iter_mut().for_each(|added| added.extend(git.added()));
                stagings.extend(git.added().map(|selection| (at, Staging { selection, commits: false })));
            }
            "commit" => {
                added = Some(Vec::new());
                let committed = git.committed().into_iter().flatten();
                stagings.extend(committed.map(|selection| (at, Staging { selection, commits: true })));
            }
            "reset" | "restore" | "stash" => {
                added = None;
                stagings.truncate(stagings.iter().rposition(|(_, it)| it.commits).map_or(0, |last| last + 1));
            }
            _ => {}
        }
    }
    found
}

/// One run of git, with its arguments sorted as git's option parser would.
struct Git<'a> {
    folder: PathBuf,
    name: &'a str,
    /// Each `-c NAME=VALUE`.
    settings: Vec<&'a str>,
    /// Such as `-f` and `--hard`, each with its value if it takes one.
    options: Vec<(String, &'a str)>,
    operands: Vec<&'a Word>,
    /// How many operands stand before `--`, if it is there.
    separator: Option<usize>,
    lookup: OnceCell<Option<GitLookup>>,
}

impl<'a> Git<'a> {
    fn read(command: &'a Command) -> Option<Self> {
        let mut words = command.arguments_of("git").filter(|_| command.is_certain)?.iter();
        let mut folder = command.folder.clone();
        let mut settings = Vec::new();
        let name = loop {
            match words.next()?.text.as_str() {
                "-C" => folder.push(&words.next()?.text),
                "-c" => settings.push(words.next()?.text.as_str()),
                "-P" | "--no-pager" | "-p" | "--paginate" | "--no-optional-locks" | "--no-advice" => {}
                name => break name,
            }
        };
        let (options, operands, lookup) = (Vec::new(), Vec::new(), OnceCell::new());
        let mut git = Self { folder, name, settings, options, operands, separator: None, lookup };
        while let Some(word) = words.next() {
            let text = word.text.as_str();
            if git.separator.is_some() || !text.starts_with('-') || text == "-" {
                git.operands.push(word);
            } else if text == "--" {
                git.separator = Some(git.operands.len());
            } else if text.starts_with("--") {
                let (option, value) = match text.split_once('=') {
                    None if git.takes_value(text) => (text, words.next()?.text.as_str()),
                    split => split.unwrap_or((text, "")),
                };
                git.options.push((option.to_owned(), value));
            } else {
                for (at, letter) in text.char_indices().skip(1) {
                    let (option, rest) = (format!("-{letter}"), &text[at + letter.len_utf8()..]);
                    if git.takes_value(&option) {
                        git.options.push((option, if rest.is_empty() { &words.next()?.text } else { rest }));
                        break;
                    }
                    git.options.push((option, ""));
                }
            }
        }
        let is_unclear = git.has("-h --help --dry-run -p --patch --interactive --pathspec-from-file");
        (!is_unclear && !git.folder.to_string_lossy().contains(UNKNOWN)).then_some(git)
    }

    fn takes_value(&self, option: &str) -> bool {
        let options = match self.name {
            "checkout" => "-b -B --orphan --conflict",
            "restore" => "-s --source --conflict",
            "stash" => "-m --message",
            "clean" => "-e --exclude",
            "commit" => {
                "-m --message -F --file -C --reuse-message -c --reedit-message -t --template --author --date --fixup --squash --cleanup --trailer"
            }
            _ => "",
        };
        options.split(' ').any(|it| it == option)
    }

    /// Whether it has any of these options, which are separated by spaces.
    fn has(&self, options: &str) -> bool {
        self.options.iter().any(|(given, _)| options.split(' ').any(|option| option == given))
    }

    fn effect(&self) -> Option<(GitAction, Vec<Selection>)> {
        let is_forced = self.has("-f --force");
        let first = self.operands.first().map(|word| word.text.as_str());
        let discarded = match self.name {
            "checkout" => self.checked_out(),
            "switch" if is_forced || self.has("--discard-changes") => Some(self.whole(TRACKED)),
            "restore" => match (self.has("-S --staged"), self.has("-W --worktree")) {
                (true, false) => None,
                (false, _) if !self.has("-s --source") => self.named(&self.operands, &[Stage::Unstaged]),
                _ => self.named(&self.operands, TRACKED),
            },
            "reset" if self.has("--hard") => Some(self.whole(TRACKED)),
            "reset" if self.has("--merge") => Some(self.whole(&[Stage::Staged])),
            "cherry-pick" | "revert" if self.has("--abort") => Some(self.whole(&[Stage::Staged])),
            "merge" if self.has("--abort") => {
                self.lookup()?.is_merging().then(|| self.whole(&[Stage::Staged]))
            }
            "rebase" if self.has("--abort --skip") => {
                self.lookup()?.is_rebasing().then(|| self.whole(TRACKED))
            }
            "read-tree" if self.has("--reset") && self.has("-u") => Some(self.whole(TRACKED)),
            "checkout-index" if is_forced && self.has("-a --all") => self.named_or_here(&[Stage::Unstaged]),
            "checkout-index" if is_forced => self.named(&self.operands, &[Stage::Unstaged]),
            "rm" if is_forced && !self.has("--cached -n") => self.named(&self.operands, TRACKED),
            "mv" if is_forced && !self.has("-n") => self.overwritten(),
            "clean" if is_forced && !self.has("-n -X -i") => self.cleaned(),
            "worktree" if is_forced && first == Some("remove") => {
                // Git takes the name for the end of a worktree's path, and failing that for a path.
                let name = &self.operands.get(1)?.text;
                let folder = self.lookup()?.worktree_named(name).unwrap_or_else(|| self.folder.join(name));
                folder.join(".git").is_file().then(|| Selection { folder, ..self.whole(EVERYTHING) })
            }
            "stash" if first == Some("clear") => return Some((GitAction::DropStash(None), Vec::new())),
            "stash" if matches!(first, Some("drop" | "pop")) => {
                return Some((GitAction::DropStash(Some(self.stash_index()?)), Vec::new()));
            }
            "stash" => return Some((GitAction::Stash, vec![self.stashed()?])),
            "rebase" | "merge" | "cherry-pick" | "revert" if self.has("--continue") => {
                return Some((GitAction::Commit, vec![self.whole(&[Stage::Staged])]));
            }
            "rebase" | "pull" | "merge" if self.autostashes() => {
                return Some((GitAction::Stash, vec![self.whole(TRACKED)]));
            }
            "commit" => return Some((GitAction::Commit, self.committed()?)),
            _ => None,
        };
        Some((GitAction::Discard, vec![discarded?]))
    }

    fn lookup(&self) -> Option<&GitLookup> {
        self.lookup.get_or_init(|| GitLookup::open(&self.folder).ok()).as_ref()
    }

    fn full_name(&self, action: GitAction) -> String {
        match (action, self.operands.first()) {
            (GitAction::DropStash(_), Some(first)) => format!("{} {}", self.name, first.text),
            _ => self.name.to_owned(),
        }
    }

    /// Whether it may move the branch off a commit that the script has just made.
    fn leaves_the_last_commit(&self) -> bool {
        self.name == "reset" && self.operands.first().is_some_and(|it| it.text != "HEAD" && it.text != "@")
    }

    /// The `N` of `stash@{N}`, which may also be written alone or left out.
    fn stash_index(&self) -> Option<usize> {
        let Some(Word { text, .. }) = self.operands.get(1) else { return Some(0) };
        text.trim_start_matches("refs/").trim_start_matches("stash@{").trim_end_matches('}').parse().ok()
    }

    fn autostashes(&self) -> bool {
        let configured = || {
            let rebases = self.switch("-r --rebase", "--no-rebase");
            self.lookup().is_some_and(|git| git.autostashes(self.name, &self.settings, rebases))
        };
        !self.has("--quit --edit-todo --show-current-patch")
            && self.switch("--autostash", "--no-autostash").unwrap_or_else(configured)
    }

    /// What the last of the options that turn something `on` or `off` says.
    fn switch(&self, on: &str, off: &str) -> Option<bool> {
        self.options.iter().rev().find_map(|(given, value)| match on.split(' ').any(|it| it == given) {
            true => Some(value.is_empty() || GitLookup::is_on(value)),
            false => (given == off).then_some(false),
        })
    }

    fn checked_out(&self) -> Option<Selection> {
        let is_path = |word: &Word| {
            word.is_glob
                || word.text.starts_with(':')
                || word.text.contains('*')
                || self.folder.join(&word.text).exists()
        };
        let is_revision = |word: &Word| self.lookup().is_some_and(|git| git.is_revision(&word.text));
        // Without `--`, git takes the first operand for a revision if it can. One that is neither that nor a file
        // may be a remote's branch or a deleted file, so it stays among the paths.
        let (revisions, may_have_revision) = match (self.separator, self.operands.first()) {
            (Some(count), _) => (count, count > 0),
            (None, Some(first)) if is_revision(first) => (1, true),
            (None, first) => (0, first.is_some_and(|it| !is_path(it))),
        };
        let paths = &self.operands[revisions..];
        let may_switch = paths.len() <= usize::from(revisions == 0 && may_have_revision);
        if may_switch && self.has("-f --force") {
            return Some(self.whole(TRACKED));
        }
        let stages = if may_have_revision && !may_switch { TRACKED } else { &[Stage::Unstaged] };
        self.named(paths, stages).filter(|_| !self.has("-b -B --orphan --detach"))
    }

    /// What `git mv` would replace.
    fn overwritten(&self) -> Option<Selection> {
        let (target, sources) = self.operands.split_last()?;
        if !self.folder.join(&target.text).is_dir() {
            return self.named(&[target], EVERYTHING);
        }
        let inside = |source: &&Word| {
            Word::plain(format!("{}/{}", target.text, source.text.rsplit('/').next().unwrap_or_default()))
        };
        self.named(&sources.iter().map(inside).collect::<Vec<_>>().iter().collect::<Vec<_>>(), EVERYTHING)
    }

    fn cleaned(&self) -> Option<Selection> {
        let enters_folders = self.has("-d") || !self.operands.is_empty();
        let mut selection =
            self.named_or_here(if enters_folders { UNTRACKED } else { &[Stage::Untracked] })?;
        for (_, pattern) in self.options.iter().filter(|(option, _)| self.takes_value(option)) {
            let pattern = pattern.trim_matches('/');
            selection
                .pathspecs
                .extend(["", "/**"].map(|end| format!(":(top,exclude,glob)**/{pattern}{end}")));
        }
        Some(selection)
    }

    fn stashed(&self) -> Option<Selection> {
        let first = self.operands.first().filter(|_| self.separator != Some(0));
        let paths = match first.map(|word| word.text.as_str()) {
            None => &self.operands[..],
            Some("push") => &self.operands[1..],
            Some("save") => &[],
            Some(_) => return None,
        };
        let stages = match (self.has("-u --include-untracked -a --all"), self.has("-k --keep-index")) {
            _ if self.has("-S --staged") => &[Stage::Staged],
            (true, true) => &EVERYTHING[1..],
            (true, false) => EVERYTHING,
            (false, true) => &[Stage::Unstaged],
            (false, false) => TRACKED,
        };
        if paths.is_empty() { Some(self.whole(stages)) } else { self.named(paths, stages) }
    }

    fn committed(&self) -> Option<Vec<Selection>> {
        if self.operands.is_empty() {
            let stages = if self.has("-a --all") { TRACKED } else { &[Stage::Staged] };
            return (!self.has("-o --only")).then(|| vec![self.whole(stages)]);
        }
        let index = self.has("-i --include").then(|| self.whole(&[Stage::Staged]));
        Some([self.named(&self.operands, TRACKED)?].into_iter().chain(index).collect())
    }

    fn added(&self) -> Option<Selection> {
        let stages = if self.has("-u --update") { TRACKED } else { EVERYTHING };
        match &self.operands[..] {
            _ if self.has("-n -N --intent-to-add -i -e --edit") => None,
            [] => self.has("-u --update -A --all").then(|| self.whole(stages)),
            paths => self.named(paths, stages),
        }
    }

    fn whole(&self, stages: &'static [Stage]) -> Selection {
        Selection { folder: self.folder.clone(), pathspecs: Vec::new(), stages }
    }

    /// `None` if no path is known.
    fn named(&self, paths: &[&Word], stages: &'static [Stage]) -> Option<Selection> {
        // The shell's `*` stops at a slash, as that of a pathspec does only with `glob`.
        let pathspecs = paths.iter().filter(|word| word.is_known()).flat_map(|word| match word.is_glob {
            true => ["", "/**"].map(|end| format!(":(glob){}{end}", word.text)).to_vec(),
            false => vec![word.text.clone()],
        });
        Some(Selection { pathspecs: pathspecs.collect(), ..self.whole(stages) })
            .filter(|it| !it.pathspecs.is_empty())
    }

    /// For a command that without paths works on the folder that it runs in.
    fn named_or_here(&self, stages: &'static [Stage]) -> Option<Selection> {
        let here = Selection { pathspecs: vec![".".to_owned()], ..self.whole(stages) };
        if self.operands.is_empty() { Some(here) } else { self.named(&self.operands, stages) }
    }
}
