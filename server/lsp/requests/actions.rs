//! `textDocument/codeAction`. Every action is a command, so that it works in any client.

use std::collections::HashSet;

use tower_lsp_server::ls_types::{CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams};

use crate::lsp::commands::{Action, Target, claims, contracts, dismissals, fixes, talk, trials};
use crate::lsp::diagnostics::diagnostic;
use crate::lsp::document::View;
use crate::lsp::editor::Editor;
use crate::model::{Code, Finding, Symbol, words};

/// Each takes two lines of a menu.
const INTENTS_OFFERED: usize = 3;

/// An action, and the finding that it answers, if any.
pub type Offer<'a> = (Action, String, Target, Option<&'a Finding>);

pub fn actions(editor: &Editor, view: &View, params: &CodeActionParams) -> Vec<CodeActionOrCommand> {
    // Editors ask for other kinds on save and for refactoring menus.
    if params.context.only.as_ref().is_some_and(|only| !only.contains(&CodeActionKind::QUICKFIX)) {
        return Vec::new();
    }
    let line = params.range.start.line;
    let symbol = view.symbol_at(line);
    let mut offers = fixes::offers(view, line);
    offers.extend(about_others(view, line));
    offers.extend(contracts::replies(view, line));
    offers.extend(talk::offers(view, line));
    offers.extend(trials::offers(view, line));
    offers.extend(about_me(view, &symbol));
    offers.extend(contracts::additions(view, &symbol));
    offers.extend(questions(view));
    offers.extend(dismissals::offers(view, line));

    let mut titles = HashSet::new();
    offers.retain(|(_, title, ..)| titles.insert(title.clone()));
    let actions = offers.into_iter().map(|(action, title, target, finding)| {
        let command = action.command(&title, &target);
        if !editor.takes_action_literals {
            return command.into();
        }
        CodeActionOrCommand::CodeAction(CodeAction {
            title: command.title.clone(),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: finding.map(|finding| vec![diagnostic(finding, &view.rope, editor)]),
            command: Some(command),
            ..Default::default()
        })
    });
    actions.collect()
}

fn about_others(view: &View, line: u32) -> Vec<Offer<'_>> {
    let here = view.assessment.at(line);
    let target =
        |finding: &Finding| Target { line: Some(line), ..Target::symbol(&view.uri, &finding.symbol) };
    let merges =
        here.iter().map(|it| &it.finding).filter(|it| it.code == Code::WillConflict).map(|finding| {
            let target = Target { lane: Some(finding.lane.clone()), ..target(finding) };
            (Action::ShowMerge, format!("Preview the merge with {}", finding.lane), target, Some(finding))
        });
    let offers = here.iter().filter_map(|raw_finding| {
        let finding = &raw_finding.finding;
        let target = target(finding);
        if finding.code == Code::Locked {
            let title = format!("Tell me when {} is free", finding.symbol.short());
            return Some((Action::Notify, title, target, Some(finding)));
        }
        let (title, target) = match &raw_finding.elsewhere {
            Some(theirs) => {
                (format!("Show their change to {}", theirs.short()), Target::symbol(&view.uri, theirs))
            }
            None => raw_finding.change.as_ref().map(|_| ("Show their change".to_owned(), target))?,
        };
        let target = Target { lane: Some(finding.lane.clone()), ..target };
        Some((Action::ShowChange, format!("{title} in {}", finding.lane), target, Some(finding)))
    });
    merges.chain(offers).collect()
}

fn about_me<'a>(view: &'a View, symbol: &Symbol) -> Vec<Offer<'a>> {
    let target = |symbol| Target::symbol(&view.uri, symbol);
    let mut offers = vec![(Action::Declare, "Declare intent…".to_owned(), target(symbol), None)];
    let held: Vec<_> =
        view.ledger_state().into_iter().flat_map(|claims| claims.held_in(&view.path)).collect();
    let is_taken = view
        .assessment
        .raw_findings
        .iter()
        .any(|it| it.finding.code == Code::Locked && it.finding.symbol.overlaps(symbol));
    if !is_taken && !held.iter().any(|lock| lock.contains(symbol)) {
        offers.push((Action::Lock, format!("Lock {}", symbol.short()), target(symbol), None));
    }
    for lock in held.into_iter().filter(|lock| lock.overlaps(symbol)) {
        offers.push((Action::Release, format!("Release {}", lock.short()), target(lock), None));
    }
    let intents = view.ledger_state().into_iter().flat_map(|it| claims::intents_at(it, Some(symbol)));
    for intent in intents.take(INTENTS_OFFERED) {
        let name = words::quoted_up_to(&intent.description, 40);
        let target = Target { intent: Some(intent.id), ..target(symbol) };
        offers.push((Action::Finish, format!("Finish {name}"), target.clone(), None));
        offers.push((Action::Abandon, format!("Abandon {name}"), target, None));
    }
    offers
}

fn questions(view: &View) -> impl Iterator<Item = Offer<'_>> {
    view.ledger_state().into_iter().flat_map(|claims| &claims.files.questions).map(|question| {
        let target =
            Target { uri: Some(view.uri.clone()), ticket: Some(question.ticket), ..Target::default() };
        let title = format!("Answer {}: {}", question.who, words::quoted_up_to(&question.text, 60));
        (Action::Answer, title, target, None)
    })
}
