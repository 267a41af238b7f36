//! The overview's nodes for lanes and their collisions.

use tower_lsp_server::ls_types::Command;

use super::{CHILDREN_SHOWN, Tree, node};
use crate::engine::{Collision, LaneStatus};
use crate::lsp::commands::{Action, Target, trials};
use crate::lsp::extensions::{Node, Place};
use crate::model::words::{self, count};
use crate::model::{Severity, Symbol, Time};

impl Tree<'_> {
    pub(super) fn collision(&self, collision: &Collision) -> Node {
        let [a, b] = &collision.lanes;
        let icon = if collision.severity >= Severity::Warning { "conflict" } else { "symbol" };
        let my_lane = self.worktree.location.lane_name();
        let others = collision.lanes.iter().filter(|lane| **lane != my_lane);
        // The collision's line counts in the first lane's copy.
        let location = if *a == my_lane {
            self.place(&Symbol::file(collision.path.clone()))
                .map(|it| Place { line: collision.line - 1, ..it })
        } else {
            self.place(&collision.symbol)
        };
        let tooltip = format!("{} in {}: {a} and {b}", collision.code.as_str(), collision.symbol);
        Node {
            tooltip: Some(words::plain(&tooltip).into()),
            location,
            actions: others.map(|lane| self.show_change(lane, &collision.symbol)).collect(),
            ..node(icon, collision.symbol.short(), &format!("{a} × {b}"))
        }
    }

    pub(super) fn lane(&self, lane: &LaneStatus) -> Node {
        let files = lane.files.iter().take(CHILDREN_SHOWN).map(|path| {
            let file = Symbol::file(path.clone());
            let folder =
                path.as_str().strip_suffix(path.file_name()).unwrap_or_default().trim_end_matches('/');
            let actions = (!lane.mine).then(|| self.show_change(&lane.name, &file)).into_iter().collect();
            Node { location: self.place(&file), actions, ..node("file", path.file_name(), folder) }
        });
        let owner = if lane.mine { "you" } else { &lane.owner };
        let subject = words::saying(lane.subject.as_deref());
        // Whole minutes, so that the tree does not change with every second.
        let age = match Time::now().since(lane.changed_at) {
            age if age.as_secs() < 60 => "now".to_owned(),
            age => words::span(age),
        };
        let trial = self.trial_command.filter(|_| !lane.mine).map(|command| {
            let worktree = Target { uri: self.worktree.uri(None), ..Target::default() };
            let (title, target) = trials::try_with(&lane.name, command, worktree);
            Action::Try.command(&title, &target)
        });
        Node {
            actions: trial.into_iter().collect(),
            tooltip: Some(words::plain(&format!("{}{subject}", lane.owner)).into()),
            children: files.collect(),
            ..node("lane", &lane.name, &format!("{owner}, {}, {age}", count(lane.files.len(), "file")))
        }
    }

    fn show_change(&self, lane: &str, symbol: &Symbol) -> Command {
        let target = Target { lane: Some(lane.to_owned()), ..self.target(symbol) };
        Action::ShowChange.command(&format!("Show their change in {lane}"), &target)
    }
}
