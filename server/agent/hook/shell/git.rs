//! Which uncommitted changes a git command would discard, stash or commit. One that is unclear yields nothing.

use std::path::PathBuf;

use super::parse::{Command, UNKNOWN, Word};
use crate::engine::{GitAction, GitCommand, Selection, Stage};
use crate::lanes::Location;

const TRACKED: &[Stage] = &[Stage::Staged, Stage::Unstaged];
const UNTRACKED: &[Stage] = &[Stage::Untracked, Stage::InUntrackedFolder];
const EVERYTHING: &[Stage] = &[Stage::Staged, Stage::Unstaged, Stage::Untracked, Stage::InUntrackedFolder];

pub fn commands(script: &[Command]) -> Vec<GitCommand> {
    let mut found = Vec::new();
    // What earlier commands of the script will have staged. `None` once they have also unstaged something.
    let mut added = Some(Vec::new());
    for git in script.iter().filter_map(Git::read) {
        if git.name == "add" || git.name == "stage" {
            added.iter_mut().for_each(|added| added.extend(git.added()));
        }
        if let Some((action, mut selections)) = git.effect() {
            let takes_index =
                selections.iter().any(|it| it.pathspecs.is_empty() && it.stages.contains(&Stage::Staged));
            selections.extend(added.iter().flatten().filter(|_| takes_index).cloned());
            if action != GitAction::Commit || added.is_some() || !takes_index {
                let (name, folder) = (git.name.to_owned(), selections[0].folder.clone());
                found.push(GitCommand { name, folder, action, selections });
            }
        }
        match git.name {
            "commit" => added = Some(Vec::new()),
            "reset" | "restore" | "stash" => added = None,
            _ => {}
        }
    }
    found
}

fn is_on(value: &str) -> bool {
    !["", "false", "no", "off", "0"].iter().any(|off| value.eq_ignore_ascii_case(off))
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
        let mut git =
            Self { folder, name, settings, options: Vec::new(), operands: Vec::new(), separator: None };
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
                self.is_amid(&["MERGE_HEAD"]).then(|| self.whole(&[Stage::Staged]))
            }
            "rebase" if self.has("--abort --skip") => {
                self.is_amid(&["rebase-merge", "rebase-apply"]).then(|| self.whole(TRACKED))
            }
            "read-tree" if self.has("--reset") && self.has("-u") => Some(self.whole(TRACKED)),
            "checkout-index" if is_forced && self.has("-a --all") => self.named_or_here(&[Stage::Unstaged]),
            "checkout-index" if is_forced => self.named(&self.operands, &[Stage::Unstaged]),
            "rm" if is_forced && !self.has("--cached -n") => self.named(&self.operands, TRACKED),
            "clean" if is_forced && !self.has("-n -X -i") => self.cleaned(),
            "worktree" if is_forced && first == Some("remove") => {
                let folder = self.worktree(&self.operands.get(1)?.text);
                folder.join(".git").is_file().then(|| Selection { folder, ..self.whole(EVERYTHING) })
            }
            "stash" => return Some((GitAction::Stash, vec![self.stashed()?])),
            "rebase" | "pull" | "merge" if self.autostashes() == Some(true) => {
                return Some((GitAction::Stash, vec![self.whole(TRACKED)]));
            }
            // The git hook, too, is skipped on request.
            "commit" if !self.has("-n --no-verify") => return Some((GitAction::Commit, self.committed()?)),
            _ => None,
        };
        Some((GitAction::Discard, vec![discarded?]))
    }

    /// Whether the git directory has one of these marks of an operation in progress.
    fn is_amid(&self, marks: &[&str]) -> bool {
        Location::discover(&self.folder)
            .is_ok_and(|it| marks.iter().any(|mark| it.git_dir.join(mark).exists()))
    }

    /// Git takes the name for the end of exactly one worktree's path, and failing that for a path.
    fn worktree(&self, name: &str) -> PathBuf {
        let mut worktrees = Location::discover(&self.folder).map(|it| it.worktrees()).unwrap_or_default();
        worktrees.retain(|worktree| worktree.root.ends_with(name));
        if let [only] = &worktrees[..] { only.root.clone() } else { self.folder.join(name) }
    }

    /// `None` if neither an option nor git's configuration says.
    fn autostashes(&self) -> Option<bool> {
        if self.has("--continue --quit --edit-todo --show-current-patch") {
            return Some(false);
        }
        if let Some(given) = self.switch("--autostash", "--no-autostash") {
            return Some(given);
        }
        let options = gix::open::Options::default().open_path_as_is(true).lossy_config(true);
        let repository = options.open(Location::discover(&self.folder).ok()?.git_dir).ok()?;
        let config = repository.config_snapshot();
        let is_set = |key: &str| {
            let mut given = self.settings.iter().map(|&it| it.split_once('=').unwrap_or((it, "true")));
            let given = given.rfind(|(name, _)| name.eq_ignore_ascii_case(key));
            // A key without a value is true, and `pull.rebase` also has values that are no booleans.
            let stored = || config.string(key).map(|it| is_on(&it.to_string())).filter(|&is_on| is_on);
            given.map(|(_, value)| is_on(value)).or_else(stored).or_else(|| config.boolean(key))
        };
        if self.name != "pull" {
            return is_set(&format!("{}.autoStash", self.name));
        }
        let rebases = self
            .switch("-r --rebase", "--no-rebase")
            .or_else(|| is_set(&format!("branch.{}.rebase", repository.head_name().ok()??.shorten())))
            .or_else(|| is_set("pull.rebase"));
        let key = if rebases == Some(true) { "rebase.autoStash" } else { "merge.autoStash" };
        is_set("pull.autoStash").or_else(|| is_set(key))
    }

    /// What the last of the options that turn something `on` or `off` says.
    fn switch(&self, on: &str, off: &str) -> Option<bool> {
        self.options.iter().rev().find_map(|(given, value)| match on.split(' ').any(|it| it == given) {
            true => Some(value.is_empty() || is_on(value)),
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
        // Without `--`, a first operand that is no file is a branch or a commit, or else a deleted file.
        let revisions =
            self.separator.unwrap_or(usize::from(self.operands.first().is_some_and(|it| !is_path(it))));
        match &self.operands[revisions..] {
            [] if self.has("-f --force") => Some(self.whole(TRACKED)),
            _ if self.has("-b -B --orphan --detach") => None,
            [] if self.separator.is_none() => self.named(&self.operands, &[Stage::Unstaged]),
            paths => self.named(paths, if revisions == 0 { &[Stage::Unstaged] } else { TRACKED }),
        }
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
