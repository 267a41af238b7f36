//! Hiding a finding, and showing it again.

use super::{Action, Call, Target};
use crate::engine::RawFinding;
use crate::lsp::document::View;
use crate::lsp::requests::Offer;
use crate::model::ledger::Dismiss;
use crate::model::{Error, ErrorCode, Finding, Result};

pub fn offers(view: &View, line: u32) -> Vec<Offer<'_>> {
    let is_here = |finding: &&Finding| finding.lines().contains(&line);
    let target =
        |it: &Finding| Target { finding: Some(it.id.clone()), ..Target::symbol(&view.uri, &it.symbol) };
    let shown = view.assessment.findings.iter().filter(is_here).filter(|it| it.can_be_silenced());
    let hide = shown.map(|it| (Action::Dismiss, format!("Dismiss {}", name(it)), target(it), Some(it)));
    let dismissed = dismissed_in(view).filter(is_here);
    hide.chain(dismissed.map(|it| (Action::Undismiss, format!("Show {} again", name(it)), target(it), None)))
        .collect()
}

fn dismissed_in(view: &View) -> impl Iterator<Item = &Finding> {
    let silenced = view.assessment.silenced.iter().map(|RawFinding { finding, .. }| finding);
    silenced.filter(|it| view.ledger_state().is_some_and(|ledger| ledger.files.dismissed.contains(&it.id)))
}

/// One person can be behind several lanes' findings, the trunk's among them, so the lane is named too.
fn name(finding: &Finding) -> String {
    let lane = if finding.lane == finding.who { String::new() } else { format!(" in {}", finding.lane) };
    format!("{} from {}{lane}", finding.code.as_str(), finding.who)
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

pub fn undismiss(call: &Call) -> Result<Option<String>> {
    let chosen = match &call.target.finding {
        Some(id) => Some(Dismiss { path: call.symbol()?.path, id: id.clone() }),
        None => choose_dismissed(call)?,
    };
    chosen.map_or(Ok(None), |dismissal| call.engine.undismiss(&dismissal).map(|()| None))
}

fn choose_dismissed(call: &Call) -> Result<Option<Dismiss>> {
    let mut all: Vec<_> = call.view.iter().flat_map(|view| dismissed_in(view)).cloned().collect();
    let elsewhere = call.worktree.iter().flat_map(|worktree| worktree.report.read().dismissed.clone());
    all.extend(elsewhere.filter(|it| call.view.as_ref().is_none_or(|view| view.path != it.path)));
    if all.is_empty() {
        return Err(Error::new(ErrorCode::NotAllowed, "no finding is dismissed"));
    }
    let label = |it: &Finding| format!("{}:{} {}", it.path, it.line, name(it));
    Ok(call
        .editor
        .choose("Show which finding again?", all, label)?
        .map(|it| Dismiss { path: it.path, id: it.id }))
}
