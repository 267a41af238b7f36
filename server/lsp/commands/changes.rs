//! Commands on another lane's change: showing it, and its merge with mine.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Call;
use super::temp_file::show_as_file;
use crate::engine::ways_out::MergePreview;
use crate::engine::{FileDiff, RawFinding, no_progress};
use crate::lanes::{self, Text};
use crate::lsp::extensions::{Diff, Version};
use crate::model::{Error, ErrorCode, RepoPath, Result, Symbol, words};

pub fn show(call: &Call) -> Result<Option<String>> {
    let (symbol, nearby) = (call.symbol()?, changes_nearby(call));
    let lane = match call.target.lane.as_ref().or(call.text.as_ref()) {
        Some(lane) => Some(lane.clone()),
        None => choose_lane(call, &nearby)?,
    };
    let Some(lane) = lane else { return Ok(None) };
    let at_cursor = nearby.iter().find(|it| it.finding.lane == lane).filter(|_| call.target.symbol.is_none());
    let symbol = at_cursor.and_then(|it| it.elsewhere.clone()).unwrap_or(symbol);
    let path = their_name(call, &lane, &symbol.path).unwrap_or_else(|| symbol.path.clone());
    let (_, files) = call.engine.diff(&lane, Some(&Symbol::file(path)), &no_progress)?;
    let Some(file) = files.last() else {
        return Ok(Some(format!("{lane} has no change in {} yet.", symbol.path)));
    };
    if call.editor.has_plugin {
        show_side_by_side(call, &lane, &symbol, file);
    } else {
        show_as_file(call, file.path.file_name(), "diff", &file.patch(), 0)?;
    }
    Ok(None)
}

fn show_side_by_side(call: &Call, lane: &str, symbol: &Symbol, file: &FileDiff) {
    let is_meant = |it: &&RawFinding| it.finding.lane == lane && it.finding.symbol == *symbol;
    let here = call.view.iter().flat_map(|view| view.assessment.at(call.line()));
    let meant = here.chain(call.view.iter().flat_map(|view| &view.assessment.raw_findings)).find(is_meant);
    let hunks = meant.and_then(|it| it.change.as_ref()).map_or(&file.hunks, |change| &change.hunks);
    let line = if meant.is_some() { 0 } else { call.line() };
    let nearest =
        hunks.iter().min_by_key(|hunk| hunk.after.start.abs_diff(line).min(hunk.before.start.abs_diff(line)));
    let text = |text: &Option<Text>| text.as_ref().map(shown).unwrap_or_default();
    call.editor.notify::<Diff>(Diff {
        title: words::plain(&format!("{} in {lane}", file.path.file_name())).into_owned(),
        path: file.path.to_string(),
        before: text(&file.before),
        after: text(&file.after),
        line: nearest.map_or(0, |hunk| hunk.after.start),
        versions: Vec::new(),
    });
}

/// What a lane that has changed my file calls it. Either of us may have renamed it.
fn their_name(call: &Call, lane: &str, path: &RepoPath) -> Option<RepoPath> {
    let work = call.engine.analysis(&no_progress).file_work(path).ok()?;
    work.theirs.iter().find(|it| it.other_change.lane.name == lane).map(|it| it.other_change.path.clone())
}

/// Those at the cursor, or if there are none, in the file.
fn changes_nearby(call: &Call) -> Vec<&RawFinding> {
    let Some(view) = &call.view else { return Vec::new() };
    let has_change = |it: &&RawFinding| it.change.is_some() || it.elsewhere.is_some();
    let here: Vec<_> = view.assessment.at(call.line()).into_iter().filter(has_change).collect();
    if here.is_empty() { view.assessment.raw_findings.iter().filter(has_change).collect() } else { here }
}

fn choose_lane(call: &Call, changes: &[&RawFinding]) -> Result<Option<String>> {
    let lanes: BTreeSet<_> = changes.iter().map(|it| it.finding.lane.clone()).collect();
    if lanes.is_empty() {
        return Err(Error::new(ErrorCode::NotAllowed, "nobody else has changed this file"));
    }
    call.editor.choose("Whose change?", Vec::from_iter(lanes), String::clone)
}

pub fn show_merge(call: &Call) -> Result<Option<String>> {
    let path = call.symbol()?.path;
    let lane = call.target.lane.clone().or(call.text.clone());
    let Some(lane) = lane.map_or_else(|| choose_lane(call, &changes_nearby(call)), |lane| Ok(Some(lane)))?
    else {
        return Ok(None);
    };
    let Some(preview) = preview_of_buffer(call, &lane).map_or_else(
        || {
            call.engine
                .preview_merge(&lane, Some(&Symbol::file(path.clone())), &no_progress)
                .map(|mut it| it.1.pop())
        },
        |preview| Ok(Some(preview)),
    )?
    else {
        return Ok(Some(format!("You and {lane} have not both changed {path}.")));
    };
    let distance =
        |lines: &Range<u32>| lines.start.saturating_sub(call.line()) + call.line().saturating_sub(lines.end);
    let nearest = preview.conflicts.iter().min_by_key(|conflict| distance(&conflict.my_lines));
    if !call.editor.has_plugin {
        let report = preview.report();
        let heading = nearest.map(|conflict| format!("{path}:{}", conflict.line));
        let line = report.lines().position(|line| Some(line) == heading.as_deref()).unwrap_or(0);
        return show_as_file(call, path.file_name(), "merge", &report, line as u32).map(|()| None);
    }
    let (MergePreview { labels: [mine, theirs], versions, marked, .. }, name) = (&preview, path.file_name());
    let marked_lines = nearest.map_or(0..0, |conflict| conflict.marked_lines.clone());
    let (title, before, after, line) = match &preview.result {
        Ok(result) if result != marked => {
            let line = lanes::map_lines(&lanes::diff(marked, result), marked_lines).start;
            (
                format!("{name}: git's merge with {lane} ↔ result, with both changes kept"),
                marked,
                result,
                line,
            )
        }
        _ => {
            (format!("{name}: {mine} ↔ git's merge with {lane}"), &versions.ours, marked, marked_lines.start)
        }
    };
    let versions = [(mine.as_str(), &versions.ours), ("base", &versions.base), (theirs, &versions.theirs)];
    let versions =
        versions.map(|(label, text)| Version { label: label.to_owned(), text: shown(text) }).into();
    let (title, before, after) = (words::plain(&title).into_owned(), shown(before), shown(after));
    call.editor.notify::<Diff>(Diff { title, path: path.to_string(), before, after, line, versions });
    Ok(preview.result.is_err().then(|| preview.verdict()))
}

/// An open file may be a keystroke ahead of what the engine can read.
fn preview_of_buffer(call: &Call, lane: &str) -> Option<MergePreview> {
    let view = call.view.as_ref()?;
    let change = view
        .assessment
        .raw_findings
        .iter()
        .filter(|it| it.finding.lane == lane)
        .find_map(|it| it.change.as_ref())?;
    let my_lane = call.engine.location.lane_name();
    Some(MergePreview::new(&view.path, Some(view.text.as_ref()?), &my_lane, &change.work.other_change))
}

pub fn shown(text: &Text) -> String {
    String::from_utf8_lossy(text.bytes()).into_owned()
}
