//! Runs a language's outline query on one node at a time.

use std::cmp::Reverse;

use tree_sitter::{Node, Query, QueryCursor, StreamingIterator};

use super::language::Purpose;
use super::{Kind, Language};
use crate::model::limits;

pub struct Matcher<'a> {
    query: &'a Query,
    cursor: QueryCursor,
    text: &'a [u8],
}

/// The captures of the patterns that start at one node. `docs/languages.md` explains each capture.
#[derive(Default)]
pub struct Roles<'tree> {
    pub definitions: Vec<Match<'tree>>,
    pub members: Option<Node<'tree>>,
    pub core: Option<Node<'tree>>,
    pub parts: Vec<Node<'tree>>,
    pub open: bool,
    pub wrapper: bool,
    pub attached: bool,
    pub comment: bool,
    pub list: bool,
    pub aligned: bool,
}

pub struct Match<'tree> {
    pattern: usize,
    pub kind: Kind,
    pub name: Node<'tree>,
    pub owner: Option<Node<'tree>>,
    pub suffix: Option<Node<'tree>>,
    pub body: Option<Node<'tree>>,
    pub members: Option<Node<'tree>>,
}

impl<'a> Matcher<'a> {
    pub fn new(language: &'a Language, text: &'a [u8]) -> Self {
        let mut cursor = QueryCursor::new();
        // The caller walks the tree itself, so that it can leave out the bodies of functions.
        cursor.set_max_start_depth(Some(0));
        Self { query: language.query(Purpose::Outline), cursor, text }
    }

    pub fn roles<'tree>(&mut self, node: Node<'tree>) -> Roles<'tree> {
        let mut roles = Roles::default();
        let mut matches = self.cursor.matches(self.query, node, self.text);
        while let Some(found) = matches.next() {
            let (mut kind, mut name, mut owner, mut suffix, mut body, mut members) = Default::default();
            for capture in found.captures() {
                match self.query.capture_names()[capture.index as usize] {
                    "name" => name = Some(capture.node),
                    "owner" => owner = Some(capture.node),
                    "suffix" => suffix = Some(capture.node),
                    "body" => body = Some(capture.node),
                    "members" => members = Some(capture.node),
                    "core" => roles.core = Some(capture.node),
                    "part" => roles.parts.push(capture.node),
                    "open" => roles.open = true,
                    "wrapper" => roles.wrapper = true,
                    "attached" => roles.attached = true,
                    "comment" => roles.comment = true,
                    "list" => roles.list = true,
                    "aligned" => roles.aligned = true,
                    other => kind = Kind::of_capture(other).or(kind),
                }
            }
            if let (Some(kind), Some(name)) = (kind, name) {
                let pattern = found.pattern_index;
                roles.definitions.push(Match { pattern, kind, name, owner, suffix, body, members });
            } else {
                roles.members = roles.members.or(members);
            }
        }
        roles.definitions.sort_by_key(|found| (found.name.start_byte(), found.pattern, found.body.is_none()));
        roles.definitions.dedup_by_key(|found| found.name.start_byte());
        let first = roles.definitions.iter().map(|found| found.pattern).min();
        roles.definitions.retain(|found| Some(found.pattern) == first);
        if first.is_some() {
            roles.members = roles.definitions.iter().find_map(|found| found.members);
        }
        roles
    }

    /// The nodes that spell a name: `Pool` in `&db::Pool<T>`, or `Pool` and `get` in C++'s `*Pool<T>::get()`.
    pub fn name_parts<'tree>(&mut self, name: Node<'tree>) -> Vec<Node<'tree>> {
        let (mut parts, mut pending) = (Vec::new(), vec![name]);
        let mut steps = 0..limits::NESTING_MAX;
        while let Some(node) = pending.pop() {
            let is_compound = node.child_count() > 0 && steps.next().is_some();
            let mut roles = if is_compound { self.roles(node) } else { Roles::default() };
            roles.parts.sort_by_key(|part| Reverse(part.start_byte()));
            roles.parts.dedup();
            match roles.core {
                Some(core) => pending.push(core),
                None if roles.parts.is_empty() => parts.push(node),
                None => pending.extend(roles.parts),
            }
        }
        parts
    }
}
