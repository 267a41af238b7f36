//! The actions that end a collision: step aside, a quick fix, a rebase, and resolving a stopped merge.

use std::collections::BTreeSet;
use std::ops::Range;

use super::changes::shown;
use super::edit::{Editable, hash, refusal};
use super::temp_file::show_as_file;
use super::{Action, Call, Target};
use crate::engine::merging::{StepAside, marked_conflicts, whole_words};
use crate::engine::{FileDiff, MyFile, RawFinding, no_progress, step_aside_from};
use crate::lanes::{self, Text};
use crate::lsp::document::View;
use crate::lsp::extensions::Diff;
use crate::lsp::requests::Offer;
use crate::model::{Code, ErrorCode, Finding, Means, OrError, Rebase, Result, Time, words};

pub fn offers(view: &View, line: u32) -> Vec<Offer<'_>> {
    let at_line = || Target { uri: Some(view.uri.clone()), line: Some(line), ..Target::default() };
    let edit = || Target { hash: Some(hash(&view.rope)), ..at_line() };
    let mut offers = Vec::new();
    if view.text.iter().flat_map(marked_conflicts).any(|lines| lines.contains(&line)) {
        offers.push((Action::ShowResolution, "Show a proposed resolution".to_owned(), edit(), None));
        offers.push((Action::Resolve, "Resolve this file, keeping both changes".to_owned(), edit(), None));
    }
    for found @ RawFinding { finding, .. } in view.assessment.at(line) {
        let fix = || Target { finding: Some(finding.id.clone()), ..edit() };
        if let Some(StepAside { moved, place, .. }) = step_aside_at(view, found) {
            let title = format!("Step aside: move {moved} {}", place.replace('`', ""));
            offers.push((Action::StepAside, title, fix(), Some(finding)));
        }
        let (action, title, target) = match finding.means() {
            Some(Means::Replace { old, new, .. }) => {
                (Action::Fix, format!("Replace {old} with {new}"), fix())
            }
            Some(Means::RenameFile(path)) => {
                (Action::Fix, format!("Rename this file to {}", path.file_name()), fix())
            }
            Some(Means::Rebase(Rebase { onto, upstream, fetch })) => {
                let target = Target {
                    lane: Some(onto.clone()),
                    upstream: upstream.clone(),
                    fetch: fetch.clone(),
                    ..at_line()
                };
                (Action::Rebase, format!("Rebase onto {onto}"), target)
            }
            _ => continue,
        };
        offers.push((action, title, target, Some(finding)));
    }
    let unchecked =
        view.assessment.findings.iter().find(|it| it.code == Code::Unchecked && it.lines().contains(&line));
    offers.extend(unchecked.map(|finding| match finding.means() {
        Some(Means::Fetch(_)) => (Action::Fetch, "Fetch".to_owned(), at_line(), Some(finding)),
        _ => (Action::Doctor, "See what is wrong".to_owned(), at_line(), Some(finding)),
    }));
    offers
}

fn step_aside_at(view: &View, found: &RawFinding) -> Option<StepAside> {
    let change = found.change.as_ref().filter(|_| found.finding.code == Code::WillConflict)?;
    let all = view.assessment.raw_findings.iter().chain(&view.assessment.silenced);
    let mut others: Vec<_> = all.filter_map(|it| Some(&*it.change.as_ref()?.work)).collect();
    others.dedup_by(|a, b| std::ptr::eq(*a, *b));
    let my_file =
        MyFile { path: &view.path, text: view.text.as_ref(), outline: &view.outline, now: Time::now() };
    step_aside_from(my_file, &change.work, found.lines.first()?, &others)
}

/// The findings on the target's line, or the one of them that it names.
fn meant<'a>(call: &'a Call, view: &'a View) -> impl Iterator<Item = &'a RawFinding> {
    let is_meant = |it: &&RawFinding| call.target.finding.as_ref().is_none_or(|id| *id == it.finding.id);
    view.assessment.at(call.line()).into_iter().filter(is_meant)
}

pub fn step_aside(call: &Call) -> Result<Option<String>> {
    let file = Editable::of(call)?;
    let found = meant(call, file.view).find_map(|found| step_aside_at(file.view, found));
    let StepAside { moved, place, text } = found.ok_or_else(|| {
        refusal("no move of a new definition here would end a conflict and keep the meaning")
    })?;
    file.change_to(&text).map(|()| Some(format!("Moved {moved} {}.", place.replace('`', ""))))
}

/// A replacement is made for every finding in the file that asks for the same one.
pub fn fix(call: &Call) -> Result<Option<String>> {
    let file = Editable::of(call)?;
    let is_fix = |means: &&Means| matches!(means, Means::Replace { .. } | Means::RenameFile(_));
    match meant(call, file.view).find_map(|it| it.finding.means().filter(is_fix)) {
        Some(Means::RenameFile(path)) => file.rename_to(path),
        Some(Means::Replace { old, new, .. }) => {
            let findings = file.view.assessment.raw_findings.iter().map(|it| &it.finding);
            let places = findings.flat_map(|finding| match finding.means() {
                Some(Means::Replace { old: from, new: to, repeats }) if (from, to) == (old, new) => {
                    places_of(old, finding, repeats, file.text)
                }
                _ => Vec::new(),
            });
            let places: BTreeSet<_> = places.collect();
            let mut bytes = file.text.bytes().to_vec();
            places.iter().rev().for_each(|&at| drop(bytes.splice(at..at + old.len(), new.bytes())));
            match places.is_empty() {
                true => Err(refusal(format!("{old} is no longer here"))),
                false => file.change_to(&Text::new(bytes)?),
            }
        }
        _ => Err(refusal("there is no quick fix on this line")),
    }
    .map(|()| None)
}

/// Where a finding's word starts in the text: under its focus and its `repeats`, or else anywhere on its lines.
fn places_of(word: &str, finding: &Finding, repeats: &[Range<u32>], text: &Text) -> Vec<usize> {
    let (start, lines) = (text.lines(0..finding.line - 1).len(), text.lines(finding.lines()));
    let all: Vec<_> = whole_words(lines, word.as_bytes()).map(|at| start + at).collect();
    let is_in_focus = |at: &usize| {
        finding.focus.as_ref().is_some_and(|focus| {
            let column = at.checked_sub(text.lines(0..focus.line - 1).len());
            column.is_some_and(|column| {
                repeats.iter().chain([&focus.columns]).any(|it| it.contains(&(column as u32)))
            })
        })
    };
    if all.iter().any(is_in_focus) { all.into_iter().filter(is_in_focus).collect() } else { all }
}

pub fn rebase(call: &Call) -> Result<Option<String>> {
    let documents = call.worktree.iter().flat_map(|worktree| worktree.documents());
    if let Some(unsaved) = documents.into_iter().find(|document| document.state.lock().is_unsaved()) {
        return Err(refusal(format!("save {} first, since a rebase changes the files", unsaved.path)));
    }
    let trunk = || call.engine.snapshot(&no_progress).map(|snapshot| snapshot.me.trunk.clone());
    let rebase = Rebase {
        onto: call.target.lane.clone().map_or_else(trunk, Ok)?,
        upstream: call.target.upstream.clone(),
        fetch: call.target.fetch.clone(),
    };
    if [&rebase.onto]
        .into_iter()
        .chain(&rebase.upstream)
        .chain(&rebase.fetch)
        .any(|name| name.is_empty() || name.starts_with('-'))
    {
        return Err(refusal("this lane has no trunk to rebase onto"));
    }
    // Work in an editor is seldom all committed, and git would refuse to start.
    let rebase_command = [rebase.arguments(), vec!["--autostash"]].concat();
    let fetch = rebase.fetch.iter().map(|remote| vec!["fetch", remote]);
    let result = run_git(
        call,
        Vec::from_iter(fetch.chain([rebase_command])),
        format!("Rebased onto {}.", rebase.onto),
    );
    // Helix does not notice that a file has changed.
    let reload =
        if call.editor.is_helix { " Enter :reload-all to see the files as they are now." } else { "" };
    result.map(|done| done.map(|it| it + reload)).map_err(|error| refusal(format!("{error}.{reload}")))
}

pub fn fetch(call: &Call) -> Result<Option<String>> {
    run_git(call, vec![vec!["fetch"]], "Fetched.".to_owned())
}

/// In the editor's terminal, where git can ask for a password. Without one, Elbow runs git and then says `done`.
fn run_git(call: &Call, mut commands: Vec<Vec<&str>>, done: String) -> Result<Option<String>> {
    if !call.editor.has_terminal {
        return call
            .editor
            .with_progress("Running git", |_| call.engine.run_git(&commands))
            .map(|()| Some(done));
    }
    commands.iter_mut().for_each(|arguments| arguments.insert(0, "git"));
    call.editor.run_in_terminal(&commands, &call.engine.location.root);
    Ok(None)
}

pub fn doctor(call: &Call) -> Result<Option<String>> {
    let program = std::env::current_exe().or_error(ErrorCode::Io, "find Elbow's own program")?;
    if call.editor.has_terminal {
        call.editor
            .run_in_terminal(&[vec![&program.to_string_lossy(), "doctor"]], &call.engine.location.root);
        return Ok(None);
    }
    let mut doctor = std::process::Command::new(program);
    let said = doctor.arg("doctor").current_dir(&call.engine.location.root).output();
    let said = said.or_error(ErrorCode::Io, "run the doctor")?;
    show_as_file(call, "doctor", "txt", &String::from_utf8_lossy(&[said.stdout, said.stderr].concat()), 0)
        .map(|()| None)
}

fn proposal(call: &Call, file: &Editable) -> Result<FileDiff> {
    let proposal = call.engine.propose_resolution(&file.view.path, file.text)?;
    proposal.map_err(|reason| refusal(format!("No proposal for {}: {reason}.", file.view.path)))
}

pub fn show_resolution(call: &Call) -> Result<Option<String>> {
    let file = Editable::of(call)?;
    let (proposal, name) = (proposal(call, &file)?, file.view.path.file_name());
    if !call.editor.has_plugin {
        return show_as_file(call, name, "diff", &proposal.patch(), 0).map(|()| None);
    }
    let [before, after] = proposal.texts();
    call.editor.notify::<Diff>(Diff {
        title: words::plain(&format!("{name}: now ↔ proposed resolution")).into_owned(),
        path: file.view.path.to_string(),
        before: shown(&before),
        after: shown(&after),
        line: lanes::map_lines(&proposal.hunks, call.line()..call.line() + 1).start,
        versions: Vec::new(),
    });
    let mut apply = call.clone();
    apply.target.hash = Some(hash(&file.view.rope));
    apply.offer(&format!("Nothing in {name} changes until you resolve it."), "Resolve", Action::Resolve);
    Ok(None)
}

pub fn resolve(call: &Call) -> Result<Option<String>> {
    let file = Editable::of(call)?;
    let [_, result] = proposal(call, &file)?.texts();
    file.change_to(&result)
        .map(|()| Some("Both changes are kept. Check the result, then save and stage it.".to_owned()))
}
