//! Commands on another lane's change: showing it, and dismissing the finding about it.

use std::collections::BTreeSet;
use std::fs;

use tower_lsp_server::ls_types::Uri;

use super::Call;
use crate::engine::{Encounter, FileDiff, quietly};
use crate::lanes::Text;
use crate::lsp::extensions::Diff;
use crate::model::{Code, Error, ErrorCode, OrError, Result, Symbol, words};

pub fn show(call: &Call) -> Result<Option<String>> {
    let symbol = call.symbol()?;
    let lane = match call.target.lane.as_ref().or(call.text.as_ref()) {
        Some(lane) => Some(lane.clone()),
        None => choose_lane(call)?,
    };
    let Some(lane) = lane else { return Ok(None) };
    let (_, files) = call.engine.diff(&lane, Some(&Symbol::file(symbol.path.clone())), &quietly)?;
    let Some(file) = files.last() else {
        return Ok(Some(format!("{lane} has no change in {} yet.", symbol.path)));
    };
    if call.editor.has_plugin {
        show_side_by_side(call, &lane, &symbol, file);
    } else {
        show_as_patch(call, file)?;
    }
    Ok(None)
}

fn show_side_by_side(call: &Call, lane: &str, symbol: &Symbol, file: &FileDiff) {
    let is_meant = |it: &&Encounter| it.finding.lane == lane && it.finding.symbol == *symbol;
    let meant = call.view.iter().flat_map(|view| &view.assessment.encounters).find(is_meant);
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

/// Any editor can open a file, and colours it by its ending.
fn show_as_patch(call: &Call, file: &FileDiff) -> Result<()> {
    let folder = call.engine.location.elbow_dir().join("shown");
    let patch = folder.join(format!("{}.diff", file.path.file_name()));
    let written = fs::create_dir_all(&folder).and_then(|()| fs::write(&patch, file.patch()));
    written.or_error(ErrorCode::Io, format_args!("write {}", patch.display()))?;
    if let Some(uri) = Uri::from_file_path(&patch) {
        call.editor.show(uri);
    }
    Ok(())
}

/// Among the lanes at the cursor, or if there are none, in the file.
fn choose_lane(call: &Call) -> Result<Option<String>> {
    let assessment = call.view.as_ref().map(|view| &view.assessment);
    let mut lanes = changing_lanes(assessment.into_iter().flat_map(|it| it.at(call.line())));
    if lanes.is_empty() {
        lanes = changing_lanes(assessment.into_iter().flat_map(|it| &it.encounters));
    }
    if lanes.is_empty() {
        return Err(Error::new(ErrorCode::NotAllowed, "nobody else has changed this file"));
    }
    Ok(call.editor.choose("Whose change?", Vec::from_iter(lanes), String::clone))
}

fn changing_lanes<'a>(encounters: impl Iterator<Item = &'a Encounter>) -> BTreeSet<String> {
    encounters.filter(|it| it.change.is_some()).map(|it| it.finding.lane.clone()).collect()
}

pub fn dismiss(call: &Call) -> Result<Option<String>> {
    let (path, line) = (call.symbol()?.path, call.line());
    let id = match &call.target.finding {
        Some(id) => Some(id.clone()),
        None => {
            let findings = call.view.iter().flat_map(|view| &view.assessment.findings);
            let here: Vec<_> =
                findings.filter(|it| it.code != Code::Unchecked && it.lines().contains(&line)).collect();
            if here.is_empty() {
                return Err(Error::new(ErrorCode::NotAllowed, "there is no finding on this line"));
            }
            call.editor
                .choose("Dismiss which finding?", here, |it| it.message.clone())
                .map(|it| it.id.clone())
        }
    };
    id.map_or(Ok(()), |id| call.engine.dismiss(&path, &id)).map(|()| None)
}
