//! Two lanes in one marked-up string.
//!
//! `//- PATH` starts a file. Its lines are in the base and in both lanes, unless they start with a sign:
//! they removed (`-`) or added (`+`) the line, or I added it (`>`). A line of mine that must be reported
//! ends in `!! WHAT`; no other may be. `//- OLD -> NEW` is a file that they renamed.

mod contracts;
mod csharp;
mod ecmascript;
mod go;
mod inside_bodies;
mod java;
mod layouts;
mod merged;
mod python;
mod rust;
mod value_types;

use std::collections::BTreeMap;
use std::sync::Arc;

use elbow::model::RepoPath;
use elbow::syntax::Language;
use elbow::syntax::uses::{Cause, ChangedFile, Facts, Source, StaleUse, Summary, Workspace, stale_uses};

use crate::path;

#[derive(Default)]
pub struct Tree(BTreeMap<RepoPath, String>);

impl Workspace for Tree {
    fn read(&self, path: &RepoPath) -> Option<Vec<u8>> {
        self.0.get(path).map(|text| text.clone().into_bytes())
    }

    fn list(&self, folder: &str) -> Vec<RepoPath> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let inside = self.0.keys().filter_map(|path| path.as_str().strip_prefix(&prefix)?.split('/').next());
        let mut entries: Vec<_> = inside.map(|name| path(&format!("{prefix}{name}"))).collect();
        entries.dedup();
        entries
    }
}

#[derive(Default)]
pub struct Lanes {
    pub base: Tree,
    pub theirs: Tree,
    pub mine: Tree,
    pub renames: Vec<(RepoPath, RepoPath)>,
    expected: Vec<String>,
}

impl Lanes {
    pub fn new(fixture: &str) -> Self {
        let mut lanes = Self::default();
        for file in fixture.split("//- ").skip(1) {
            let (head, body) = file.split_once('\n').unwrap();
            let (old, new) = head.split_once(" -> ").unwrap_or((head, head));
            lanes.renames.push((path(old), path(new)));
            for line in body.lines() {
                let (line, expected) =
                    line.split_once(" !! ").map_or((line, None), |(line, what)| (line, Some(what)));
                let (sign, code) =
                    if line.starts_with(['-', '+', '>']) { line.split_at(1) } else { (" ", line) };
                for (tree, name, signs) in [
                    (&mut lanes.base, old, " -"),
                    (&mut lanes.theirs, new, " +"),
                    (&mut lanes.mine, old, " ->"),
                ] {
                    if signs.contains(sign) {
                        *tree.0.entry(path(name)).or_default() += &format!("{code}\n");
                    }
                }
                let number = || lanes.mine.0[&path(old)].lines().count();
                lanes.expected.extend(expected.map(|what| format!("{old}:{}: {what}", number())));
            }
        }
        lanes
    }

    pub fn their_summary(&self) -> Summary {
        self.summary(&self.theirs, |(_, new)| new)
    }

    pub fn my_summary(&self) -> Summary {
        self.summary(&self.mine, |(old, _)| old)
    }

    pub fn stale(&self) -> Vec<StaleUse> {
        stale_uses(&self.their_summary(), &self.my_summary())
    }

    /// `found` has a `PATH:LINE: WHAT` for each report.
    #[track_caller]
    pub fn assert_reported(&self, found: &[String]) {
        let missed: Vec<_> = self.expected.iter().filter(|line| !found.contains(line)).collect();
        let wrong: Vec<_> = found.iter().filter(|line| !self.expected.contains(line)).collect();
        assert!(missed.is_empty() && wrong.is_empty(), "missed: {missed:#?}\nwrong: {wrong:#?}");
    }

    /// Every summary takes the way that it would to a cache and to a team server.
    fn summary(&self, lane: &Tree, name: fn(&(RepoPath, RepoPath)) -> &RepoPath) -> Summary {
        let source = |tree: &Tree, path: &RepoPath| {
            let facts = postcard::to_stdvec(&Facts::of(Language::of(path)?, &tree.read(path)?)).unwrap();
            Some(Source { path: path.clone(), facts: Arc::new(postcard::from_bytes(&facts).unwrap()) })
        };
        let differs = |names: &&(RepoPath, RepoPath)| {
            names.0 != *name(names) || self.base.read(&names.0) != lane.read(&names.0)
        };
        let changed = self.renames.iter().filter(differs);
        let changed: Vec<_> = changed
            .map(|names| ChangedFile {
                before: source(&self.base, &names.0),
                after: source(lane, name(names)),
            })
            .collect();
        let stored: Summary =
            postcard::from_bytes(&postcard::to_stdvec(&Summary::of(&changed, lane)).unwrap()).unwrap();
        serde_json::from_str(&serde_json::to_string(&stored).unwrap()).unwrap()
    }
}

#[track_caller]
pub fn check(fixture: &str) {
    let lanes = Lanes::new(fixture);
    let describe = |stale: StaleUse| {
        let name = stale.change.symbol.short();
        let what = match stale.cause {
            Cause::Gone => format!("{:?} {name}", stale.change.op),
            Cause::Mismatch(mismatch) => format!("{name}: {mismatch}"),
        };
        format!("{}:{}: {what}", stale.path, stale.site.line + 1)
    };
    lanes.assert_reported(&lanes.stale().into_iter().map(describe).collect::<Vec<_>>());
}
