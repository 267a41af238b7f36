//! Random histories made with real git, whose merges then judge every pair of lanes.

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
        } else if !self.git.try_git(&[args[0], "--abort"]) {
            self.git.git(&["reset", "-q", "--hard"]);
        }
        worked
    }

    /// Changes a file. Its name keeps its first letter, which tells files apart across renames.
    fn work(&mut self) {
        let files = self.git.git(&["ls-files"]);
        let Some(file) = self.rng.choice(files.lines().collect::<Vec<_>>()) else { return };
        match self.rng.usize(..20) {
            0 => drop(self.attempt(&["rm", "-q", file])),
            1 | 2 => {
                let new = self.fresh(&file[..1]);
                self.attempt(&["mv", file, &new]);
            }
            _ => {
                let mut lines: Vec<_> = self.git.read(file).lines().map(|line| format!("{line}\n")).collect();
                // Lines are replaced or added, never dropped: a trunk that drops the line between two
                // lanes' changes makes them conflict only after both have taken it in.
                let at = self.rng.usize(..lines.len());
                let (replaced, new) =
                    (at..at + self.rng.usize(..2), format!("{}\n", self.fresh("changed to ")));
                self.log.push(format!("edit {file} {replaced:?}"));
                lines.splice(replaced, [new]);
                self.git.write(file, lines.concat());
            }
        }
        let subject = self.fresh("Commit ");
        self.git.commit(&subject);
    }

    fn step(&mut self) {
        let branch = self.rng.choice(self.open.clone()).unwrap_or("main".into());
        let action = self.rng.usize(..14);
        self.attempt(&["switch", "-q", if matches!(action, 0..4 | 11..) { "main" } else { &branch }]);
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
                    self.landed.extend(self.open.extract_if(.., |open| *open == branch));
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

#[test]
fn lanes_conflict_where_git_would() {
    let mut conflicts_seen = 0;
    for seed in seeds(30) {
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
            counter: 0,
            log: vec![],
        };
        (0..18).for_each(|_| history.step());
        git.git(&["switch", "-q", "main"]);
        let (snapshot, story) = (git.snapshot(), format!("seed {seed}:\n{}", history.log.join("\n")));
        let conflicts = |ours: &str, theirs: &str| {
            git.merge(ours, theirs).1.iter().map(|file| letter(file)).collect::<BTreeSet<_>>()
        };
        let branches: Vec<_> = snapshot.lanes.iter().filter(|lane| lane.kind == LaneKind::Branch).collect();
        let updated: Vec<_> = branches.iter().map(|lane| history.up_to_date(&lane.name)).collect();
        for (mine, my_update) in branches.iter().zip(&updated) {
            let told = warnings(&snapshot, mine);
            let told_of = |name: &str| {
                told.iter().filter(|(lane, _)| lane == name).map(|&(_, file)| file).collect::<BTreeSet<_>>()
            };
            if history.landed.contains(&mine.name) {
                assert_eq!(*snapshot.changed_paths(mine).unwrap(), [], "{} has landed; {story}", mine.name);
                continue;
            }
            let with_trunk = conflicts(&mine.name, "main");
            assert_eq!(told_of("main"), with_trunk, "{} against main; {story}", mine.name);
            conflicts_seen += with_trunk.len();
            let Some(my_update) = my_update else { continue };
            for (theirs, their_update) in branches.iter().zip(&updated) {
                let Some(their_update) = their_update else { continue };
                let (gits, warned) = (conflicts(my_update, their_update), told_of(&theirs.name));
                // Work that is in several lanes is reported for only one of them.
                let is_told = |file: &char| told.iter().any(|(_, told)| told == file);
                assert!(
                    warned.is_subset(&gits)
                        && (gits.iter().all(is_told) || history.have_copies(mine, theirs)),
                    "{} against {}: {warned:?}, not {gits:?}; {story}",
                    mine.name,
                    theirs.name
                );
                conflicts_seen += gits.len();
            }
        }
    }
    assert!(conflicts_seen > 0);
}
