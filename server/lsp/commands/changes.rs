//! Commands on another lane's change: showing it, and dismissing the finding about it.

use std::fs;

use tower_lsp_server::ls_types::Uri;

use super::Call;
use crate::engine::{Encounter, quietly};
use crate::lanes::Text;
use crate::lsp::extensions::Diff;
use crate::model::{Code, Error, ErrorCode, OrError, Result, Symbol, words};

pub fn show(call: &Call) -> Result<Option<String>> {
    let symbol = call.symbol()?;
    let Some(lane) = call
        .target
        .lane
        .clone()
        .or_else(|| call.text.clone())
        .map_or_else(|| choose_lane(call), |it| Ok(Some(it)))?
    else {
        return Ok(None);
    };
    let (_, files) = call.engine.diff(&lane, Some(&Symbol::file(symbol.path.clone())), &quietly)?;
    let Some(file) = files.last() else {
        return Ok(Some(format!("{lane} has no change in {} yet.", symbol.path)));
    };

    if call.editor.has_plugin {
        let is_meant = |it: &&Encounter| it.finding.lane == lane && it.finding.symbol == symbol;
        let meant = call.view.iter().flat_map(|view| &view.assessment.encounters).find(is_meant);
        let hunks = meant.and_then(|it| it.change.as_ref()).map_or(&file.hunks, |change| &change.hunks);
        let text =
            |text: &Option<Text>| text.as_ref().map(|it| String::from_utf8_lossy(it.bytes()).into_owned());
        call.editor.notify::<Diff>(Diff {
            title: words::plain(&format!("{} in {lane}", file.path.file_name())).into_owned(),
            path: file.path.to_string(),
            before: text(&file.before).unwrap_or_default(),
            after: text(&file.after).unwrap_or_default(),
            line: hunks.first().map_or(0, |hunk| hunk.after.start),
        });
        return Ok(None);
    }
    // Any editor can open a file, and colours it by its ending.
    let folder = call.space.location.elbow_dir().join("shown");
    let patch = folder.join(format!("{}.diff", file.path.file_name()));
    let written = fs::create_dir_all(&folder).and_then(|()| fs::write(&patch, file.patch()));
    written.or_error(ErrorCode::Io, format_args!("write {}", patch.display()))?;
    Uri::from_file_path(&patch).inspect(|uri| call.editor.show(uri.clone()));
    Ok(None)
}

/// Among the lanes at the cursor, or if there are none, in the file.
fn choose_lane(call: &Call) -> Result<Option<String>> {
    let assessment = call.view.as_ref().map(|view| &view.assessment);
    let lanes_of = |encounters: Vec<&Encounter>| {
        let changes = encounters.into_iter().filter(|encounter| encounter.change.is_some());
        let mut lanes: Vec<_> = changes.map(|encounter| encounter.finding.lane.clone()).collect();
        lanes.sort();
        lanes.dedup();
        Some(lanes).filter(|lanes| !lanes.is_empty())
    };
    let lanes = assessment.and_then(|it| {
        lanes_of(it.at(call.target.line.unwrap_or(0))).or_else(|| lanes_of(it.encounters.iter().collect()))
    });
    let lanes =
        lanes.ok_or_else(|| Error::new(ErrorCode::NotAllowed, "nobody else has changed this file"))?;
    Ok(call.editor.choose("Whose change?", lanes, String::clone))
}

pub fn dismiss(call: &Call) -> Result<Option<String>> {
    let (path, line) = (call.symbol()?.path, call.target.line.unwrap_or(0));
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
