//! The tree that plugins show in a side view or a list.

use std::collections::BTreeMap;

use tower_lsp_server::ls_types::Command;

use super::commands::{Action, Target};
use super::extensions::{Node, Place};
use super::session::Session;
use super::space::Space;
use crate::engine::{Collision, LaneStatus, Picture};
use crate::model::ledger::{Board, Intent, Lease};
use crate::model::words::{self, count, quoted};
use crate::model::{Error, Severity, Symbol, Time};

/// Nobody reads a longer list in a side view, and `elbow status --json` has it all.
const CHILDREN_SHOWN: usize = 200;

pub fn nodes(session: &Session) -> Vec<Node> {
    let spaces = session.spaces();
    let trees = spaces.iter().map(|space| {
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
        sections.push(section("Lanes", picture.lanes.iter().map(|lane| tree.lane(lane))));
        troubles.extend(picture.not_compared.iter().map(|it| node("trouble", &it.lane, &it.message)));
    }
    if let Ok(board) = board {
        sections.push(section("Locks", board.locks.iter().map(|lease| tree.lock(lease))));
        sections.push(section("Intents", board.intents.iter().map(|intent| tree.intent(intent))));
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
    fn collision(&self, collision: &Collision) -> Node {
        let [a, b] = &collision.lanes;
        let icon = if collision.severity >= Severity::Warning { "conflict" } else { "symbol" };
        let others = collision.lanes.iter().filter(|lane| **lane != self.space.location.lane_name());
        let is_in_my_copy = *a == self.space.location.lane_name();
        let mut place = self.place(&if is_in_my_copy {
            Symbol::file(collision.path.clone())
        } else {
            collision.symbol.clone()
        });
        if let Some(place) = place.as_mut().filter(|_| is_in_my_copy) {
            place.line = collision.line - 1;
        }
        Node {
            tooltip: Some(
                words::plain(&format!("{} in {}: {a} and {b}", collision.code.as_str(), collision.symbol))
                    .into(),
            ),
            location: place,
            actions: others.map(|lane| self.show_change(lane, &collision.symbol)).collect(),
            ..node(icon, collision.symbol.short(), &format!("{a} × {b}"))
        }
    }

    fn lane(&self, lane: &LaneStatus) -> Node {
        let files = lane.files.iter().take(CHILDREN_SHOWN).map(|path| {
            let file = Symbol::file(path.clone());
            let folder =
                path.as_str().strip_suffix(path.file_name()).unwrap_or_default().trim_end_matches('/');
            let actions = (!lane.mine).then(|| self.show_change(&lane.name, &file)).into_iter().collect();
            Node { location: self.place(&file), actions, ..node("file", path.file_name(), folder) }
        });
        let owner = if lane.mine { "you" } else { &lane.owner };
        let subject =
            lane.subject.as_ref().map(|subject| format!(": {}", quoted(subject))).unwrap_or_default();
        // Whole minutes, so that the tree does not change with every second.
        let age = match Time::now().since(lane.changed_at) {
            age if age.as_secs() < 60 => "now".to_owned(),
            age => words::span(age),
        };
        Node {
            tooltip: Some(words::plain(&format!("{}{subject}", lane.owner)).into()),
            children: files.collect(),
            ..node("lane", &lane.name, &format!("{owner}, {}, {age}", count(lane.files.len(), "file")))
        }
    }

    fn lock(&self, lease: &Lease) -> Node {
        let (action, title, who) = match lease.who == self.me {
            true => (Action::Release, "Release", "you"),
            false => (Action::Notify, "Tell me when free", lease.who.as_str()),
        };
        let reason = lease.reason.as_ref().map(|reason| format!(": {}", quoted(reason))).unwrap_or_default();
        Node {
            tooltip: Some(
                words::plain(&format!("{}, locked by {} in {}{reason}", lease.symbol, lease.who, lease.lane))
                    .into(),
            ),
            location: self.place(&lease.symbol),
            actions: vec![action.command(title, &self.target(&lease.symbol))],
            ..node("lock", lease.symbol.short(), &format!("{who}{reason}"))
        }
    }

    fn intent(&self, intent: &Intent) -> Node {
        let places = intent
            .places()
            .map(|it| Node { location: self.place(&it), ..node("symbol", it.short(), it.path.as_str()) });
        let target = Target { uri: self.space.uri(None), intent: Some(intent.id), ..Target::default() };
        let is_mine = intent.who == self.me;
        let actions =
            [(Action::Finish, "Finish"), (Action::Abandon, "Abandon")].into_iter().filter(|_| is_mine);
        let who = if is_mine { "you" } else { &intent.who };
        Node {
            location: intent.places().next().and_then(|first| self.place(&first)),
            actions: actions.map(|(action, title)| action.command(title, &target)).collect(),
            children: places.take(CHILDREN_SHOWN).collect(),
            ..node("intent", &intent.description, &format!("{who}, {}", intent.state))
        }
    }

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

    fn show_change(&self, lane: &str, symbol: &Symbol) -> Command {
        let target = Target { lane: Some(lane.to_owned()), ..self.target(symbol) };
        Action::ShowChange.command(&format!("Show their change in {lane}"), &target)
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
