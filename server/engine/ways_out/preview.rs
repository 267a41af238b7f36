//! What git's merge of my lane with another would give, before anybody runs it.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use gix::bstr::ByteSlice;
use serde::Serialize;

use crate::engine::assess::describe_conflict;
use crate::engine::merging::{NoProposal, Part, Versions, append_lines, append_marked, propose};
use crate::engine::{Engine, MyFile, Progress};
use crate::lanes::{self, ConflictKind, Lane, OtherChange, Text};
use crate::model::{Error, ErrorCode, RepoPath, Result, Symbol, Time, words};

/// One file that both lanes have changed.
pub struct MergePreview {
    pub path: RepoPath,
    /// What to call my side and theirs.
    pub labels: [String; 2],
    pub versions: Versions,
    /// Git's own result, with conflicts marked in the `diff3` style.
    pub marked: Text,
    /// The result with both changes kept, or why there is none.
    pub result: Result<Text, String>,
    pub conflicts: Vec<PreviewedConflict>,
    /// How many more the file has, outside the symbol that was asked for.
    elsewhere: usize,
}

#[derive(Serialize)]
pub struct PreviewedConflict {
    /// In my copy, counted from 1.
    pub line: u32,
    pub base: String,
    pub mine: String,
    pub theirs: String,
    /// With both changes kept, if they can be.
    pub result: Option<String>,
    /// The following count from 0.
    #[serde(skip)]
    pub my_lines: Range<u32>,
    #[serde(skip)]
    pub marked_lines: Range<u32>,
}

impl Engine {
    /// `lane` is a lane's name or its owner's, and `within` a symbol as typed, a file or a folder.
    pub fn preview_merge(
        &self,
        lane: &str,
        within: Option<&Symbol>,
        progress: Progress,
    ) -> Result<(Arc<Lane>, Vec<MergePreview>)> {
        let analysis = self.analysis(progress);
        let (lanes, snapshot) = (analysis.lanes_named(lane)?, analysis.snapshot()?);
        let mut paths = snapshot.paths_to_merge(&snapshot.me)?.to_vec();
        paths.retain(|path| within.is_none_or(|within| within.path.contains(path)));
        let is_folder = |symbol: &Symbol| self.location.file(&symbol.path).is_dir();
        let typed = within.filter(|it| !it.is_file() || (paths.is_empty() && !is_folder(it)));
        let symbol = typed.map(|typed| self.resolve(typed, false)).transpose()?;
        let mut previews = Vec::new();
        for path in paths {
            let work = analysis.file_work(&path)?;
            let is_meant = |lane: &Arc<Lane>| lanes.iter().any(|meant| meant.is(lane));
            if let Some(gap) = work.gaps.iter().find(|gap| lanes.iter().any(|lane| lane.name == gap.lane)) {
                return Err(gap.into());
            }
            for change in work.theirs.iter().map(|theirs| &theirs.other_change) {
                if is_meant(&change.lane) || change.also.iter().any(is_meant) {
                    previews.push(MergePreview::new(&path, work.text.as_ref(), &work.lane.name, change));
                }
            }
        }
        if let Some(symbol) = symbol.filter(|symbol| !symbol.is_file()) {
            let outline = self.symbols(&symbol.path)?;
            let ranges = MyFile { path: &symbol.path, text: None, outline: &outline, now: Time::now() }
                .ranges(&symbol.name);
            let is_inside =
                |it: &Range<u32>| ranges.iter().any(|own| it.start <= own.end && own.start <= it.end);
            for preview in &mut previews {
                preview.elsewhere = preview.conflicts.extract_if(.., |it| !is_inside(&it.my_lines)).count();
            }
        }
        // In the middle of a merge my lane already holds their work, so nothing is left to compare.
        if let Some(path) = snapshot.unmerged_paths(&snapshot.me)?.first().filter(|_| previews.is_empty()) {
            let message = format!("git has already stopped at a conflict in {path}");
            return Err(Error::new(ErrorCode::NotAllowed, message)
                .hint("`elbow resolve` proposes a result".to_owned()));
        }
        Ok((lanes[0].clone(), previews))
    }
}

impl MergePreview {
    /// `mine` is `None` if I have deleted the file.
    pub fn new(path: &RepoPath, mine: Option<&Text>, my_lane: &str, change: &OtherChange) -> Self {
        let (ours, theirs) = (mine.cloned().unwrap_or_default(), change.theirs.clone().unwrap_or_default());
        let versions = Versions { base: change.base.clone(), ours, theirs };
        let labels = [("mine", my_lane), ("theirs", &change.lane.name)]
            .map(|(side, lane)| words::plain(&format!("{side} ({lane})")).into_owned());
        let stops = change.compare(mine, &lanes::diff(&versions.base, &versions.ours)).conflicts;
        let obstacle = match stops.iter().find(|it| it.kind != ConflictKind::Lines) {
            Some(conflict) => {
                Some(format!("{} {}", change.who, describe_conflict(conflict.kind, path.file_name())))
            }
            None if versions.has_placeholder() => Some(NoProposal::NotText.to_string()),
            None if change.lane.teammate.is_some()
                && versions.theirs.bytes().contains_str(", not shared, ") =>
            {
                Some("their lines are not shared until they push them".to_owned())
            }
            None => None,
        };
        let (mut marked, mut conflicts) = (Vec::new(), Vec::new());
        let lines_in = |text: &[u8]| text.lines().count() as u32;
        let shown = |text: &[u8]| String::from_utf8_lossy(text).into_owned();
        let mut line = 0;
        for part in versions.parts() {
            let mut lines = Vec::new();
            match part {
                Part::Clean(clean) => lines.extend(clean),
                Part::Conflict(conflict) => {
                    append_marked(&mut lines, &conflict, labels.each_ref().map(String::as_str));
                    conflicts.push(PreviewedConflict {
                        line: conflict.our_lines.start + 1,
                        base: shown(conflict.base()),
                        mine: shown(conflict.ours()),
                        theirs: shown(conflict.theirs()),
                        result: obstacle
                            .is_none()
                            .then(|| conflict.keep_both())
                            .flatten()
                            .map(|it| shown(&it)),
                        my_lines: conflict.our_lines.clone(),
                        marked_lines: line..line + lines_in(&lines),
                    });
                }
            }
            line += lines_in(&lines);
            append_lines(&mut marked, &lines);
        }
        let result =
            obstacle.map_or_else(|| propose(path, &versions).map_err(|reason| reason.to_string()), Err);
        if result.is_err() && conflicts.iter().all(|conflict| conflict.result.is_some()) {
            // Each conflict merges by itself, and a check of the whole has failed.
            conflicts.iter_mut().for_each(|conflict| conflict.result = None);
        }
        let marked = Text::new(marked).unwrap_or_else(|_| versions.ours.clone());
        Self { path: path.clone(), labels, versions, marked, result, conflicts, elsewhere: 0 }
    }

    /// One sentence on the whole file.
    pub fn verdict(&self) -> String {
        let (path, conflicts) = (&self.path, words::count(self.conflicts.len(), "conflict"));
        let conflicts = match self.elsewhere {
            0 => conflicts,
            more => format!("{conflicts} in that symbol and {more} elsewhere"),
        };
        let sentence = match &self.result {
            Ok(result) if *result == self.marked => format!("{path}: the lines merge cleanly."),
            Ok(_) => format!("{path}: {conflicts}, and both changes can be kept."),
            Err(reason) if self.conflicts.len() + self.elsewhere == 0 => {
                format!("{path}: no result, since {reason}.")
            }
            Err(reason) => format!("{path}: {conflicts}, and no result, since {reason}."),
        };
        words::plain(&sentence).into_owned()
    }

    pub fn report_all(previews: &[Self], lane: &Lane) -> String {
        match previews {
            [] => words::plain(&format!(
                "Nothing to merge here: you and {} changed no file in common.",
                lane.name
            ))
            .into(),
            _ => previews.iter().map(Self::report).collect::<Vec<_>>().join("\n"),
        }
    }

    /// Each conflict with its three versions and its result, as text that no terminal would obey.
    pub fn report(&self) -> String {
        let mut report = self.verdict() + "\n";
        for conflict in &self.conflicts {
            let marked = self.marked.lines(conflict.marked_lines.clone()).to_str_lossy();
            let _ = write!(report, "\n{}:{}\n{marked}", words::plain(self.path.as_str()), conflict.line);
            if let Some(result) = &conflict.result {
                let _ = write!(report, "result, with both changes kept:\n{result}");
            }
        }
        if let Some(result) = self.result.as_ref().ok().filter(|result| **result == self.marked) {
            let ours = &self.versions.ours;
            report += &format!(
                "From mine to the result:\n{}",
                lanes::unified(ours, result, &lanes::diff(ours, result))
            );
        }
        words::plain_lines(&report) + "\n"
    }
}
