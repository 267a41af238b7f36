//! The tree that plugins show in a side view or a list.

mod contracts;
mod lanes;
mod ledger;

use std::collections::BTreeMap;
use std::time::Duration;

use super::commands::Target;
use super::extensions::{Node, Place};
use super::session::Session;
use super::worktree::{Space, Tie};
use crate::engine::Picture;
use crate::model::ledger::Board;
use crate::model::{Error, Symbol, words};

/// Nobody reads a longer list in a side view, and `elbow status --json` has it all.
const CHILDREN_SHOWN: usize = 200;

pub fn nodes(session: &Session) -> Vec<Node> {
    let spaces = session.workspace.lock().spaces.clone();
    let trees = spaces.iter().filter(|space| space.tie() > Tie::Visit).map(|space| {
        let name = space.root.file_name().unwrap_or_default().to_string_lossy();
        let children = space.report.read().overview.clone();
        Node {
            id: space.root.display().to_string(),
            expanded: true,
            children,
            ..node("repository", &name, "")
        }
    });
    let mut trees: Vec<_> = trees.collect();
    if let [only] = &mut trees[..] { std::mem::take(&mut only.children) } else { trees }
}

pub fn sections(
    space: &Space,
    picture: Result<&Picture, &Error>,
    board: Result<&Board, &Error>,
) -> Vec<Node> {
    let tree = Tree { space, me: space.engine().me().unwrap_or_default() };
    let mut sections = Vec::new();
    let mut troubles: Vec<_> =
        [picture.err(), board.err()].iter().flatten().map(|it| node("trouble", &it.message, "")).collect();
    if let Ok(picture) = picture {
        sections.push(section("Collisions", picture.collisions.iter().map(|it| tree.collision(it))));
        let at_work: Vec<_> = picture.lanes.iter().filter(|lane| !lane.files.is_empty()).collect();
        sections.push(section("Lanes", at_work.into_iter().map(|lane| tree.lane(lane))));
        troubles.extend(picture.not_compared.iter().map(|it| node("trouble", &it.lane, &it.message)));
    }
    if let Ok(board) = board {
        sections.push(section("Locks", board.locks.iter().map(|lease| tree.lock(lease))));
        sections.push(section("Intents", board.intents.iter().map(|intent| tree.intent(intent))));
        sections.push(section("Contracts", board.contracts.iter().map(|it| tree.contract(it, board))));
        sections.push(section("Questions", board.questions.iter().map(|question| tree.question(question))));
        let inbox =
            space.engine().inbox(None, true, Duration::ZERO).map(|inbox| inbox.messages).unwrap_or_default();
        sections.push(section("Inbox", inbox.iter().map(|message| tree.message(message))));
    }
    sections.push(section("Not compared", troubles.into_iter()));
    sections.retain(|section| !section.children.is_empty());
    number(&mut sections, &space.root.display().to_string());
    sections
}

struct Tree<'a> {
    space: &'a Space,
    me: String,
}

impl Tree<'_> {
    fn place(&self, symbol: &Symbol) -> Option<Place> {
        let outline = (!symbol.is_file()).then(|| self.space.engine().symbols(&symbol.path).ok()).flatten();
        let line = outline.and_then(|outline| Some(outline.named(&symbol.name).next()?.name_line));
        let uri = self
            .space
            .uri(Some(&symbol.path))
            .filter(|_| self.space.location.file(&symbol.path).is_file())?;
        Some(Place { uri, line: line.unwrap_or(0) })
    }

    fn target(&self, symbol: &Symbol) -> Target {
        Target { uri: self.space.uri(None), symbol: Some(symbol.clone()), ..Target::default() }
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
