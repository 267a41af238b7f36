//! Runs a trial with the saved command, once the person has seen that command.

use tower_lsp_server::ls_types::MessageType;

use super::{Action, Call, Target};
use crate::engine::trials::{Request, Trial};
use crate::lsp::document::View;
use crate::lsp::editor::Editor;
use crate::lsp::requests::Offer;
use crate::model::{Code, Error, Result};

/// The title and the target of "Try with". Both hold the command, so that only what was shown can run.
pub fn try_with(lane: &str, command: &str, target: Target) -> (String, Target) {
    let target = Target { lane: Some(lane.to_owned()), command: Some(command.to_owned()), ..target };
    (format!("Try with {lane}: {command}"), target)
}

/// One for each other lane that has a finding on this line, and that git may be able to merge with mine.
pub fn offers(view: &View, line: u32) -> Vec<Offer<'_>> {
    let Some(command) = &view.sweep.trial_command else { return Vec::new() };
    let conflicts = |lane: &String| {
        view.assessment
            .raw_findings
            .iter()
            .any(|it| it.finding.code == Code::WillConflict && it.finding.lane == *lane)
    };
    let findings = view.assessment.at(line).into_iter().map(|it| &it.finding);
    let about_work = findings.filter(|it| !matches!(it.code, Code::Unchecked | Code::Locked | Code::Intent));
    let offers = about_work.filter(|it| !conflicts(&it.lane)).map(|finding| {
        let (title, target) = try_with(&finding.lane, command, Target::symbol(&view.uri, &finding.symbol));
        (Action::Try, title, target, Some(finding))
    });
    offers.collect()
}

pub fn run(call: &Call) -> Result<Option<String>> {
    let recipe = call.engine.saved_recipe()?;
    let command = recipe.to_string();
    let lanes = call.target.lane.as_deref().map(|lane| call.engine.lanes_to_retry(lane)).unwrap_or_default();
    // A lane that the action did not name may hold a stranger's code, so that also needs a yes.
    if call.target.command.as_ref() != Some(&command) || (lanes.len() > 1 && call.editor.has_plugin) {
        if !call.editor.has_plugin {
            return Err(Error::bad_input(format!(
                "to run `{command}`, pick \"Try with\" among the code actions"
            )));
        }
        let with =
            if lanes.is_empty() { "all lanes that were made here".to_owned() } else { lanes.join(", ") };
        let title = format!("Merge with {with}, and run: {command}");
        if call.editor.choose(&title, vec!["Run", "Cancel"], |it| (*it).to_owned())? != Some("Run") {
            return Ok(None);
        }
    }
    let lanes = if call.editor.has_plugin { lanes } else { call.target.lane.iter().cloned().collect() };
    let request = Request { is_background: true, ..Request::new(lanes, recipe) };
    let (engine, editor) = (call.engine.clone(), call.editor.clone());
    // The request is answered at once, and a server that exits does not wait for the trial.
    std::thread::spawn(move || {
        let title = format!("Trying {command}");
        match editor
            .with_progress(&title, |report| engine.try_lanes(&request, &|step| report(step.to_string())))
        {
            Ok(trial) => tell(&editor, &trial),
            Err(error) => editor.tell_error(&error),
        }
    });
    Ok(None)
}

fn tell(editor: &Editor, trial: &Trial) {
    let failures = trial.failures.iter().map(|it| format!("Failed: {}.", it.summary(&trial.trunk)));
    let left_out = trial.left_out.iter().filter(|it| it.was_asked_for);
    let left_out = left_out.map(|it| format!("{} was left out: {}.", it.lane, it.reason));
    let summary = (!trial.groups.is_empty()).then(|| trial.summary() + ".");
    let message: Vec<_> = failures.chain(left_out).chain(trial.caveat()).chain(summary).collect();
    editor.tell(if trial.passed { MessageType::INFO } else { MessageType::WARNING }, &message.join(" "));
}
