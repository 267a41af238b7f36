//! The tree that plugins show in a side view or a list.

mod badges;
mod contracts;
mod lanes;
mod ledger;
mod plan;

use std::collections::BTreeMap;

use tower_lsp_server::ls_types::Command;

pub use self::badges::badges;
use super::commands::{Action, Target};
use super::extensions::{Node, Place};
use super::session::Session;
use super::workers::Sweep;
use super::worktree::{Ownership, WorktreeState};
use crate::engine::LaneOverview;
use crate::model::ledger::LedgerOverview;
use crate::model::{Error, Symbol, words};

/// Nobody reads a longer list in a side view, and `elbow status --json` has it all.
const CHILDREN_SHOWN: usize = 200;

pub fn nodes(session: &Session) -> Vec<Node> {
    let worktrees = session.workspace.lock().worktrees.clone();
    let trees = worktrees.iter().filter(|worktree| worktree.ownership() > Ownership::Visit).map(|worktree| {
        let name = worktree.root.file_name().unwrap_or_default().to_string_lossy();
        let children = worktree.report.read().overview.clone();
        Node {
            id: worktree.root.display().to_string(),
            expanded: true,
            children,
            ..node("repository", &name, "")
        }
    });
    let mut trees: Vec<_> = trees.collect();
    if let [only] = &mut trees[..] {
        return std::mem::take(&mut only.children);
    }
    // VS Code keeps a node folded if it was empty when first shown, as it is before the first sweep.
    trees.retain(|tree| !tree.children.is_empty());
    trees
}

pub fn sections(
    worktree: &WorktreeState,
    lane_overview: Result<&LaneOverview, &Error>,
    board: Result<&LedgerOverview, &Error>,
    sweep: &Sweep,
) -> Vec<Node> {
    let trial_command = sweep.trial_command.as_deref();
    let tree = Tree { worktree, me: worktree.engine().me().unwrap_or_default(), trial_command };
    let mut sections = Vec::new();
    let mut gaps: Vec<_> = [lane_overview.err(), board.err()]
        .iter()
        .flatten()
        .map(|it| node("trouble", &it.message, ""))
        .collect();
    if let Ok(lane_overview) = lane_overview {
        let my_lane = worktree.location.lane_name();
        let (mine, others): (Vec<_>, Vec<_>) =
            lane_overview.collisions.iter().partition(|it| it.lanes.contains(&my_lane));
        sections.push(section("Collisions", mine.into_iter().map(|it| tree.collision(it))));
        sections.push(folded(section(
            "Collisions between others",
            others.into_iter().map(|it| tree.collision(it)),
        )));
        let at_work: Vec<_> = lane_overview.lanes.iter().filter(|lane| !lane.files.is_empty()).collect();
        sections.push(section("Lanes", at_work.into_iter().map(|lane| tree.lane(lane))));
        sections.push(section("Landing plan", tree.plan(&lane_overview.plan).into_iter()));
        gaps.extend(lane_overview.not_compared.iter().map(|it| node("trouble", &it.lane, &it.message)));
    }
    if let Ok(board) = board {
        sections.push(section("Locks", board.locks.iter().map(|lock| tree.lock(lock))));
        sections.push(section("Intents", board.intents.iter().map(|intent| tree.intent(intent))));
        sections.push(section("Contracts", board.contracts.iter().map(|it| tree.contract(it, board))));
        sections.push(section("Questions", board.questions.iter().map(|question| tree.question(question))));
        sections.push(section("Inbox", sweep.unread.iter().map(|message| tree.message(message, true))));
        let mut earlier = worktree.engine().received().unwrap_or_default();
        earlier.retain(|message| sweep.unread.iter().all(|unread| unread.id != message.id));
        sections.push(folded(section(
            "Earlier messages",
            earlier.iter().rev().map(|it| tree.message(it, false)),
        )));
    }
    sections.push(folded(section("Dismissed", sweep.dismissed.iter().map(|it| tree.dismissed(it)))));
    sections.push(section("Not compared", gaps.into_iter()));
    sections.retain(|section| !section.children.is_empty());
    number(&mut sections, &worktree.root.display().to_string());
    sections
}

struct Tree<'a> {
    worktree: &'a WorktreeState,
    me: String,
    trial_command: Option<&'a str>,
}

impl Tree<'_> {
    fn place(&self, symbol: &Symbol) -> Option<Place> {
        let outline =
            (!symbol.is_file()).then(|| self.worktree.engine().symbols(&symbol.path).ok()).flatten();
        let line = outline.and_then(|outline| Some(outline.named(&symbol.name).next()?.name_line));
        let uri = self
            .worktree
            .uri(Some(&symbol.path))
            .filter(|_| self.worktree.location.file(&symbol.path).is_file())?;
        Some(Place { uri, line: line.unwrap_or(0) })
    }

    /// Where to write to someone, about a place if there is one.
    fn message_to(&self, who: &str, lane: &str, symbol: Option<&Symbol>) -> Command {
        let (to, lane) = (Some(who.to_owned()), Some(lane.to_owned()));
        let target =
            Target { uri: self.worktree.uri(None), symbol: symbol.cloned(), to, lane, ..Target::default() };
        Action::Say.command(&format!("Message {who}…"), &target)
    }

    fn target(&self, symbol: &Symbol) -> Target {
        Target { uri: self.worktree.uri(None), symbol: Some(symbol.clone()), ..Target::default() }
    }
}

fn node(icon: &'static str, label: &str, description: &str) -> Node {
    let text = |text: &str| words::plain(&words::shortened(text, 200)).into_owned();
    Node {
        icon,
        label: text(label),
        description: (!description.is_empty()).then(|| text(description)),
        ..Node::default()
    }
}

fn section(label: &str, children: impl ExactSizeIterator<Item = Node>) -> Node {
    let count = children.len().to_string();
    Node {
        expanded: true,
        children: children.take(CHILDREN_SHOWN).collect(),
        ..node("section", label, &count)
    }
}

fn folded(node: Node) -> Node {
    Node { expanded: false, ..node }
}

/// Gives each node an id from the labels above it, so that a view keeps what is folded.
fn number(nodes: &mut [Node], parent: &str) {
    let mut seen: BTreeMap<String, usize> = BTreeMap::new();
    for node in nodes {
        let times = seen.entry(node.label.clone()).or_default();
        *times += 1;
        node.id = format!("{parent}/{}#{times}", node.label);
        number(&mut node.children, &node.id);
    }
}
