//! The overview's nodes for lanes and their collisions.

use tower_lsp_server::ls_types::Command;

use super::{CHILDREN_SHOWN, Tree, node};
use crate::engine::{Collision, LaneStatus};
use crate::lsp::commands::{Action, Target, trials};
use crate::lsp::extensions::{Node, Place};
use crate::model::words::{self, count};
use crate::model::{Code, Finding, Severity, Symbol, Time};

impl Tree<'_> {
    pub(super) fn collision(&self, collision: &Collision) -> Node {
        let [a, b] = &collision.lanes;
        let icon = if collision.severity >= Severity::Warning { "conflict" } else { "symbol" };
        let my_lane = self.worktree.location.lane_name();
        let (is_mine, line) = (collision.lanes.contains(&my_lane), collision.line - 1);
        let mut actions = Vec::new();
        for (lane, who) in collision.lanes.iter().zip(&collision.who).filter(|(lane, _)| **lane != my_lane) {
            let line = Some(line).filter(|_| collision.symbol.path == collision.path);
            let target = Target { lane: Some(lane.clone()), line, ..self.target(&collision.symbol) };
            if is_mine && collision.code == Code::WillConflict {
                actions.push(Action::ShowMerge.command(&format!("Preview the merge with {lane}"), &target));
            }
            actions.push(Action::ShowChange.command(&format!("Show their change in {lane}"), &target));
            actions.push(self.message_to(who, lane, Some(&collision.symbol)));
        }
        let tooltip = format!("{} in {}: {a} and {b}", collision.code.as_str(), collision.symbol);
        let label = match collision.symbol.is_file() {
            true => format!("{}:{}", collision.path, collision.line),
            false => collision.symbol.name.clone(),
        };
        Node {
            tooltip: Some(words::plain(&tooltip).into()),
            location: self.place_of_collision(collision, *a == my_lane),
            actions,
            ..node(icon, &label, &format!("{a} × {b}"))
        }
    }

    /// A collision's line counts in its first lane's copy. In mine it holds, unless the symbol stands elsewhere.
    fn place_of_collision(
        &self,
        Collision { path, symbol, line, .. }: &Collision,
        is_my_line: bool,
    ) -> Option<Place> {
        let (mut line, is_named) = (line - 1, !is_my_line && !symbol.is_file() && symbol.path == *path);
        if let Some(outline) = is_named.then(|| self.worktree.engine().symbols(path).ok()).flatten()
            && !outline.named(&symbol.name).any(|definition| definition.lines.contains(&line))
        {
            line = outline.named(&symbol.name).next().map_or(line, |definition| definition.name_line);
        }
        self.place(&Symbol::file(path.clone())).map(|file| Place { line, ..file })
    }

    pub(super) fn dismissed(&self, finding: &Finding) -> Node {
        let target = Target { finding: Some(finding.id.clone()), ..self.target(&finding.symbol) };
        Node {
            location: self
                .place(&Symbol::file(finding.path.clone()))
                .map(|it| Place { line: finding.line - 1, ..it }),
            actions: vec![Action::Undismiss.command("Show again", &target)],
            ..node(
                "symbol",
                finding.symbol.short(),
                &format!("{} with {}", finding.code.as_str(), finding.lane),
            )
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
            actions: trial
                .into_iter()
                .chain((!lane.mine).then(|| self.message_to(&lane.owner, &lane.name, None)))
                .collect(),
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
