//! Random edits to files full of repeated lines: git's merge is the judge.

use std::collections::BTreeSet;

use elbow::lanes::Text;
use fastrand::Rng;

use super::*;

/// Code repeats its braces and blank lines, which leaves a diff many ways to place a change.
fn line(rng: &mut Rng, variety: usize) -> String {
    match rng.usize(..10) {
        0 | 1 => "\n".into(),
        2 => "}\n".into(),
        _ => format!("line {}\n", rng.usize(..variety)),
    }
}

fn edited(rng: &mut Rng, lines: &[String], variety: usize) -> Vec<String> {
    let mut lines = lines.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=lines.len());
        let from = rng.usize(..=lines.len());
        let new: Vec<_> = match rng.usize(..3) {
            0 => lines[from..].iter().take(rng.usize(1..8)).cloned().collect(),
            _ => (0..rng.usize(..4)).map(|_| line(rng, variety)).collect(),
        };
        lines.splice(at..lines.len().min(at + rng.usize(..4)), new);
    }
    lines
}

#[test]
fn conflicts_are_exactly_gits() {
    const SETTINGS: [[&str; 2]; 5] = [
        ["diff.algorithm", "histogram"],
        ["diff.algorithm", "myers"],
        ["diff.algorithm", "minimal"],
        ["diff.algorithm", "patience"],
        ["merge.conflictStyle", "diff3"],
    ];
    for seed in seeds(5) {
        let mut rng = Rng::with_seed(seed);
        let mut versions = || {
            let variety = [4, 30, 1_000][rng.usize(..3)];
            let length = [10, 40, 400][rng.usize(..3)];
            let base: Vec<_> = (0..length).map(|_| line(&mut rng, variety)).collect();
            let mine = edited(&mut rng, &base, variety);
            let shares_my_work = rng.usize(..4) == 0;
            let hers = edited(&mut rng, if shares_my_work { &mine } else { &base }, variety);
            [base, mine, hers].map(|lines| lines.concat())
        };
        let files: Vec<_> = (0..300).map(|number| (number.to_string(), versions())).collect();
        let sandbox =
            Sandbox::new(&files.iter().map(|(name, [base, ..])| (&**name, &**base)).collect::<Vec<_>>());
        let [me, _ana] = [("me", 1), ("ana", 2)].map(|(name, side)| {
            let worktree = sandbox.worktree(name);
            files.iter().for_each(|(name, versions)| worktree.write(name, &versions[side]));
            worktree.commit("Edit");
            worktree
        });
        let [key, value] = SETTINGS[seed as usize % SETTINGS.len()];
        me.git(&["config", key, value]);
        let snapshot = me.snapshot();
        let conflicts = |name: &String| {
            summary(&snapshot.file(&snapshot.me, &path(name)).unwrap()).concat().contains("conflicts")
        };
        let found: BTreeSet<_> = files.iter().map(|(name, _)| name.clone()).filter(conflicts).collect();
        let gits = me.conflicts_of_merging("ana");
        assert!(gits.len() > 60, "seed {seed}");
        assert_eq!(found.symmetric_difference(&gits).collect::<Vec<_>>(), [""; 0], "seed {seed}");
    }
}

#[test]
fn hunks_lead_from_one_text_to_the_other() {
    for seed in seeds(500) {
        let mut rng = Rng::with_seed(seed);
        let before: Vec<_> = (0..rng.usize(..200)).map(|_| line(&mut rng, 5)).collect();
        let after = edited(&mut rng, &before, 5);
        let [old, new] = [&before, &after].map(|lines| Text::new(lines.concat().into()).unwrap());
        let mut patched = before;
        for hunk in diff(&old, &new).iter().rev() {
            let added = after[hunk.after.start as usize..hunk.after.end as usize].to_vec();
            patched.splice(hunk.before.start as usize..hunk.before.end as usize, added);
        }
        assert_eq!(patched, after, "seed {seed}");
    }
}
