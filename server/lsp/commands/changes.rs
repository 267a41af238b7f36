//! Commands on another lane's change: showing it, and dismissing the finding about it.

use std::collections::BTreeSet;

use super::Call;
use super::temp_file::show_as_file;
use crate::engine::{FileDiff, RawFinding, no_progress};
use crate::lanes::Text;
use crate::lsp::extensions::Diff;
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
        show_as_file(call, file.path.file_name(), "diff", &file.patch())?;
    }
    Ok(None)
}

fn show_side_by_side(call: &Call, lane: &str, symbol: &Symbol, file: &FileDiff) {
    let is_meant = |it: &&RawFinding| it.finding.lane == lane && it.finding.symbol == *symbol;
    let meant = call.view.iter().flat_map(|view| &view.assessment.raw_findings).find(is_meant);
    let hunks = meant.and_then(|it| it.change.as_ref()).map_or(&file.hunks, |change| &change.hunks);
    let text =
        |text: &Option<Text>| String::from_utf8_lossy(text.as_ref().map_or(b"", Text::bytes)).into_owned();
    call.editor.notify::<Diff>(Diff {
        title: words::plain(&format!("{} in {lane}", file.path.file_name())).into_owned(),
        path: file.path.to_string(),
        before: text(&file.before),
        after: text(&file.after),
        line: hunks.first().map_or(0, |hunk| hunk.after.start),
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

pub fn dismiss(call: &Call) -> Result<Option<String>> {
    let path = call.symbol()?.path;
    let id = match &call.target.finding {
        Some(id) => Some(id.clone()),
        None => choose_finding(call)?,
    };
    id.map_or(Ok(()), |id| call.engine.dismiss(&path, &id)).map(|()| None)
}

fn choose_finding(call: &Call) -> Result<Option<String>> {
    let findings = call.view.iter().flat_map(|view| &view.assessment.findings);
    let (here, lasting): (Vec<_>, Vec<_>) =
        findings.filter(|it| it.lines().contains(&call.line())).partition(|it| it.can_be_silenced());
    if here.is_empty() {
        let why = lasting.first().map_or("there is no finding on this line".to_owned(), |it| {
            format!("this `{}` finding cannot be dismissed; it goes when its cause does", it.code.as_str())
        });
        return Err(Error::new(ErrorCode::NotAllowed, why));
    }
    Ok(call.editor.choose("Dismiss which finding?", here, |it| it.message.clone())?.map(|it| it.id.clone()))
}
