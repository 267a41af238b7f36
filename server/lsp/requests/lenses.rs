//! `textDocument/codeLens`.

use tower_lsp_server::ls_types::{CodeLens, Command, Position, Range};

use crate::engine::LensAction;
use crate::lsp::commands::{Action, Target};
use crate::lsp::document::View;

pub fn lenses(view: &View) -> Vec<CodeLens> {
    let lenses = view.assessment.lenses.iter().map(|lens| {
        let mut target = Target::symbol(&view.uri, &lens.symbol);
        let action = match &lens.action {
            LensAction::ShowChange { lane } => {
                target.lane = Some(lane.clone());
                Action::ShowChange
            }
            LensAction::AwaitRelease => Action::Notify,
            LensAction::Lock => Action::Lock,
            LensAction::Release => Action::Release,
        };
        self::lens((lens.line, action.command(&lens.title, &target)))
    });
    lenses.collect()
}

pub fn lens((line, command): (u32, Command)) -> CodeLens {
    let start = Position::new(line, 0);
    CodeLens { range: Range::new(start, start), command: Some(command), data: None }
}
