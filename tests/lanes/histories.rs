//! Random histories made with real git, whose merges then judge every pair of lanes.
#![cfg(unix)]

use std::collections::BTreeSet;

use elbow::lanes::LaneKind;
use fastrand::Rng;

use super::*;

struct History {
    rng: Rng,
    git: Worktree,
    /// Branches that have not landed.
    open: Vec<String>,
    landed: Vec<String>,
    landed_tips: Vec<String>,
    counter: usize,
    log: Vec<String>,
}

impl History {
    fn fresh(&mut self, stem: &str) -> String {
        self.counter += 1;
        format!("{stem}{}", self.counter)
    }

    /// Runs a command, and takes it back if it stops at a conflict.
    fn attempt(&mut self, args: &[&str]) -> bool {
        let worked = self.git.try_git(args);
        if worked {
            self.log.push(args.join(" "));
        } else if args[0] != "branch" && !self.git.try_git(&[args[0], "--abort"]) {
            self.git.git(&["reset", "-q", "--hard"]);
        }
        worked
    }

    fn script(&mut self, script: &str) {
        self.git.sh(script);
        self.log.push(script.escape_debug().to_string());
    }

    /// Replaces one of the `wanted` lines, or adds a line above it.
    fn edit(&mut self, file: &str, wanted: impl Fn(&str) -> bool) {
        let Ok(text) = std::fs::read_to_string(self.git.root.join(file)) else { return };
        let (mark, text) = text.split_at(if text.starts_with('\u{feff}') { 3 } else { 0 });
        let mut lines: Vec<_> = text.split_inclusive('\n').map(String::from).collect();
        let places: Vec<_> = (0..lines.len()).filter(|&at| wanted(&lines[at])).collect();
        let Some(at) = self.rng.choice(places) else { return };
        // Lines are replaced or added, never dropped: a trunk that drops the line between two
        // lanes' changes makes them conflict only after both have taken it in.
        let replaced = at..at + self.rng.usize(..2);
        let new = self.fresh("changed to ") + if lines[at].ends_with("\r\n") { "\r\n" } else { "\n" };
        self.log.push(format!("edit {file} {replaced:?}"));
        lines.splice(replaced, [new]);
        self.git.write(file, mark.to_owned() + &lines.concat());
    }

    /// Merges each of two branches into the other, which gives them two merge bases.
    fn criss_cross(&mut self, branch: &str) {
        let other = self.rng.choice([&self.open[..], &["main".into()]].concat()).unwrap();
        let before = self.git.git(&["rev-parse", branch]);
        if self.attempt(&["merge", "-q", &other]) {
            self.work();
            self.attempt(&["switch", "-q", &other]);
            self.attempt(&["merge", "-q", &before]);
            self.work();
        }
    }

    /// Changes a file. Its name keeps its first letter, which tells files apart across renames.
    fn work(&mut self) {
        let files = self.git.git(&["ls-files"]);
        let Some(file) = self.rng.choice(files.lines().collect::<Vec<_>>()) else { return };
        let is_link = self.git.root.join(file).is_symlink();
        match self.rng.usize(..28) {
            0 => drop(self.attempt(&["rm", "-q", file])),
            1 | 2 => {
                let new = self.fresh(&file[..1]);
                self.attempt(&["mv", file, &new]);
            }
            action if is_link || action == 3 => {
                let target = self.fresh("target");
                self.script(&format!("ln -sf {target} {file}"));
            }
            4 | 5 => {
                self.script(&format!("if test -x {file}; then chmod -x {file}; else chmod +x {file}; fi"))
            }
            6 => self.script(&format!("sed -i 's/\r$//; t; s/$/\r/' {file}")),
            7 => {
                let line = self.rng.usize(1..15);
                self.script(&format!("sed -i '{line}{{s/\r$//; t; s/$/\r/}}' {file}"));
            }
            8 => self.script(&format!("sed -i '1{{s/^\u{feff}//; t; s/^/\u{feff}/}}' {file}")),
            _ => self.edit(file, |_| true),
        }
        let subject = self.fresh("Commit ");
        self.git.commit(&subject);
    }

    fn step(&mut self) {
        let branch = self.rng.choice(self.open.clone()).unwrap_or("main".into());
        let action = self.rng.usize(..15);
        self.attempt(&["switch", "-q", if matches!(action, 0..4 | 11..14) { "main" } else { &branch }]);
        match action {
            2..5 => {
                let name = self.fresh("branch");
                self.attempt(&["switch", "-qc", &name]);
                self.open.push(name);
                self.work();
            }
            0..9 => self.work(),
            9 => drop(self.attempt(&["rebase", "-q", "main"])),
            10 => drop(self.attempt(&["merge", "-q", "main"])),
            14 => self.criss_cross(&branch),
            _ => {
                let has_landed = match action {
                    11 => self.attempt(&["merge", "-q", "--no-ff", &branch]),
                    12 => {
                        self.attempt(&["merge", "-q", "--squash", &branch])
                            && self.attempt(&["commit", "-qm", "Squash"])
                    }
                    _ => self.attempt(&["cherry-pick", "--no-merges", &format!("main..{branch}")]),
                };
                if has_landed {
                    self.landed_tips.push(self.git.git(&["rev-parse", &branch]));
                    self.landed.extend(self.open.extract_if(.., |open| *open == branch));
                    if self.rng.bool() {
                        for file in self.git.git(&["ls-files"]).lines() {
                            self.edit(file, |line| line.starts_with("changed"));
                        }
                        let subject = self.fresh("Fix ");
                        self.git.commit(&subject);
                    }
                    if self.rng.usize(..3) == 0 {
                        self.attempt(&["branch", "-D", &branch]);
                    }
                }
            }
        }
    }

    /// Whether one holds a rebased copy of the other's commit. Git's merge conflicts with the copy,
    /// but such lanes are joined by a rebase, which drops it.
    fn have_copies(&self, one: &Lane, other: &Lane) -> bool {
        let log =
            self.git.git(&["log", "--no-merges", "--format=%s", &format!("{}...{}", one.name, other.name)]);
        log.lines().collect::<BTreeSet<_>>().len() < log.lines().count()
    }

    /// Whether some commit of the trunk held all of the branch's work. That happens when a branch that is stacked
    /// on it lands, or when the trunk makes the same change. Merging the branch again may still conflict, in a
    /// file that git takes whole or whose line ends both sides converted.
    fn was_on_trunk(&self, branch: &str) -> bool {
        if self.landed_tips.iter().any(|tip| self.git.try_git(&["merge-base", "--is-ancestor", branch, tip]))
        {
            return true;
        }
        let lines_in = |commit: &str| {
            let output = self.git.command("git").args(["grep", "-h", "", commit]).output().unwrap().stdout;
            output.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect::<BTreeSet<_>>()
        };
        let removed = &lines_in(&self.git.git(&["merge-base", branch, "main"])) - &lines_in(branch);
        let holds_it = |line: &str| {
            let (commit, tree) = line.split_once(' ').unwrap();
            let merge = ["-c", "merge.default=text", "merge-tree", "-Xignore-cr-at-eol", commit, branch];
            let merged = self.git.command("git").args(merge).output().unwrap().stdout;
            merged.trim_ascii() == tree.as_bytes() && removed.is_disjoint(&lines_in(commit))
        };
        self.git
            .git(&["log", "--first-parent", "--format=%H %T", &format!("{branch}..main")])
            .lines()
            .any(holds_it)
    }

    /// The branch as it would be after taking in the trunk, unless that conflicts.
    fn up_to_date(&self, branch: &str) -> Option<String> {
        let (tree, conflicts) = self.git.merge(branch, "main");
        conflicts
            .is_empty()
            .then(|| self.git.git(&["commit-tree", "-p", branch, "-p", "main", "-m", "Update", &tree]))
    }
}

/// The files, by their first letters, in which `mine` is told of a conflict with each other lane.
fn warnings(snapshot: &LaneSnapshot, mine: &Lane) -> BTreeSet<(String, char)> {
    let mut warnings = BTreeSet::new();
    for path in snapshot.paths_to_merge(mine).unwrap().iter() {
        let view = snapshot.file(mine, path).unwrap();
        for other_change in view
            .other_changes
            .iter()
            .filter(|other_change| !compare(&view, other_change).conflicts.is_empty())
        {
            warnings.insert((other_change.lane.name.clone(), letter(path.as_str())));
        }
    }
    warnings
}

fn letter(file: &str) -> char {
    file.chars().next().unwrap()
}

const SETTINGS: [[&str; 2]; 5] = [
    ["merge.renames", "false"],
    ["merge.conflictStyle", "zdiff3"],
    ["diff.algorithm", "patience"],
    ["merge.renormalize", "true"],
    ["merge.default", "binary"],
];

/// How many conflicts git found in one random history, or where Elbow disagrees with git.
fn judge(seed: u64) -> Result<usize, String> {
    let lines = |file| {
        (0..14).map(|line| format!("line {line} of the file that is called {file}\n")).collect::<String>()
    };
    let sandbox = Sandbox::new(&[("a", &lines("a")), ("b", &lines("b").to_uppercase())]);
    let git = sandbox.main.clone();
    let mut history = History {
        rng: Rng::with_seed(seed),
        git: git.clone(),
        open: vec![],
        landed: vec![],
        landed_tips: vec![],
        counter: 0,
        log: vec![],
    };
    if let Some([key, value]) = SETTINGS.get(history.rng.usize(..3 * SETTINGS.len())) {
        history.attempt(&["config", key, value]);
    }
    (0..18).for_each(|_| history.step());
    git.git(&["switch", "-q", "main"]);
    let snapshot = git.snapshot();
    let branches: Vec<_> = snapshot.lanes.iter().filter(|lane| lane.kind == LaneKind::Branch).collect();
    let told: Vec<_> = branches.iter().map(|lane| warnings(&snapshot, lane)).collect();
    let updated: Vec<_> = branches.iter().map(|lane| history.up_to_date(&lane.name)).collect();
    let conflicts = |theirs: &str| {
        git.conflicts_of_merging(theirs).iter().map(|file| letter(file)).collect::<BTreeSet<_>>()
    };
    let disagree = |what: String| Err(format!("seed {seed}: {what}\n  {}", history.log.join("; ")));
    let mut conflicts_seen = 0;
    for ((mine, my_update), told) in branches.iter().zip(&updated).zip(&told) {
        let told_of = |name: &str| {
            told.iter().filter(|(lane, _)| lane == name).map(|&(_, file)| file).collect::<BTreeSet<_>>()
        };
        if history.landed.contains(&mine.name) {
            if !snapshot.changed_paths(mine).unwrap().is_empty() {
                return disagree(format!("{} has landed", mine.name));
            }
            continue;
        }
        if snapshot.changed_paths(mine).unwrap().is_empty() && history.was_on_trunk(&mine.name) {
            continue;
        }
        git.git(&["switch", "-q", "--detach", &mine.name]);
        let (gits, warned) = (conflicts("main"), told_of("main"));
        if warned != gits {
            return disagree(format!("{} against main: {warned:?}, not {gits:?}", mine.name));
        }
        conflicts_seen += gits.len();
        let Some(my_update) = my_update else { continue };
        git.git(&["switch", "-q", "--detach", my_update]);
        for (theirs, their_update) in branches.iter().zip(&updated).filter(|(theirs, _)| !theirs.is(mine)) {
            let Some(their_update) = their_update else { continue };
            let (gits, warned) = (conflicts(their_update), told_of(&theirs.name));
            // Work that is in several lanes is reported for only one of them.
            let is_told = |file: &char| told.iter().any(|(_, told)| told == file);
            if !warned.is_subset(&gits) || !(gits.iter().all(is_told) || history.have_copies(mine, theirs)) {
                return disagree(format!("{} against {}: {warned:?}, not {gits:?}", mine.name, theirs.name));
            }
            conflicts_seen += gits.len();
        }
    }
    Ok(conflicts_seen)
}

#[test]
fn lanes_conflict_where_git_would() {
    let (mut conflicts_seen, mut failed) = (0, Vec::new());
    // Each of the later seeds makes a history that the first twenty do not.
    let rare = [138, 309, 513, 655, 665, 671, 710, 866, 1108, 1662, 1892]
        .into_iter()
        .filter(|_| seeds(0).is_empty());
    for seed in seeds(20).chain(rare) {
        match judge(seed) {
            Ok(conflicts) => conflicts_seen += conflicts,
            Err(story) => {
                eprintln!("{story}");
                failed.push(seed);
            }
        }
    }
    assert!(failed.is_empty() && conflicts_seen > 0, "git disagrees on the seeds {failed:?}");
}
