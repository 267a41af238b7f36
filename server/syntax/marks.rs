//! The captures of a `uses.scm` or `duplicates.scm` query, arranged by node.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use tree_sitter::{Node, Query, QueryCursor, StreamingIterator, Tree};

use crate::model::limits;
use crate::syntax::text::{self, Span};

/// The capture `@call` marks a node as a call. In the same pattern, `@call.callee` gives that node a field
/// `call.callee`. If several patterns match one node, it gets the marks and fields of them all.
pub struct Marks<'a> {
    text: &'a [u8],
    // These maps are looked up for nearly every node, so they use a fast hasher.
    by_node: HashMap<usize, Vec<(&'a str, Node<'a>)>, RandomState>,
    by_mark: HashMap<&'a str, Vec<Node<'a>>, RandomState>,
}

/// Code nested deeper is generated, and would make the query slow.
const DEPTH_MAX: u32 = 4 * limits::NESTING_MAX as u32;

impl<'a> Marks<'a> {
    pub fn of(query: &'a Query, tree: &'a Tree, text: &'a [u8]) -> Self {
        let mut marks = Self { text, by_node: HashMap::default(), by_mark: HashMap::default() };
        let names = query.capture_names();
        let owner_of = |name: &&str| query.capture_index_for_name(name.split('.').next()?);
        let owners: Vec<_> = names.iter().map(owner_of).collect();
        let mut cursor = QueryCursor::new();
        cursor.set_max_start_depth(Some(DEPTH_MAX));
        let mut matches = cursor.matches(query, tree.root_node(), text);
        while let Some(found) = matches.next() {
            for capture in found.captures() {
                let (name, owner) = (names[capture.index as usize], owners[capture.index as usize]);
                let Some(owner) = owner.and_then(|owner| found.nodes_for_capture_index(owner).next()) else {
                    continue;
                };
                let known = marks.by_node.entry(owner.id()).or_default();
                if !known.contains(&(name, capture.node)) {
                    known.push((name, capture.node));
                    marks.by_mark.entry(name).or_default().push(capture.node);
                }
            }
        }
        marks.by_mark.values_mut().for_each(|nodes| nodes.sort_by_key(Node::start_byte));
        marks
    }

    /// In source order.
    pub fn nodes(&self, mark: &str) -> &[Node<'a>] {
        self.by_mark.get(mark).map_or(&[], Vec::as_slice)
    }

    /// Those that start in `span`.
    pub fn within(&self, mark: &str, span: &Span) -> &[Node<'a>] {
        let nodes = self.nodes(mark);
        let index = |at| nodes.partition_point(|node| node.start_byte() < at);
        &nodes[index(span.start)..index(span.end.max(span.start))]
    }

    pub fn has(&self, node: Node, mark: &str) -> bool {
        self.one(node, mark).is_some()
    }

    pub fn one(&self, node: Node, field: &str) -> Option<Node<'a>> {
        self.all(node, field).next()
    }

    pub fn all(&self, node: Node, field: &str) -> impl Iterator<Item = Node<'a>> {
        let known = self.by_node.get(&node.id()).into_iter().flatten();
        known.filter(move |(name, _)| *name == field).map(|&(_, node)| node)
    }

    pub fn text(&self, node: Node) -> &'a [u8] {
        &self.text[node.byte_range()]
    }

    /// A name, without any quotes.
    pub fn word(&self, node: Node) -> String {
        self.word_as_written(node).trim_matches(['"', '\'', '`']).to_owned()
    }

    pub fn word_as_written(&self, node: Node) -> String {
        text::one_line(self.text(node))
    }

    pub fn nest(&self, mark: &str) -> Nest<Node<'a>> {
        Nest::new(self.nodes(mark).iter().map(|&node| (node.byte_range(), node)).collect())
    }
}

/// Spans that nest, to find those around an offset.
pub struct Nest<T> {
    spans: Vec<(Span, T)>,
    parents: Vec<Option<usize>>,
}

impl<T> Nest<T> {
    pub fn new(mut spans: Vec<(Span, T)>) -> Self {
        spans.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        let mut parents: Vec<Option<usize>> = Vec::with_capacity(spans.len());
        for (index, (span, _)) in spans.iter().enumerate() {
            let mut outwards = std::iter::successors(index.checked_sub(1), |&inner| parents[inner]);
            let parent = outwards.find(|&outer| span.end <= spans[outer].0.end);
            parents.push(parent);
        }
        Self { spans, parents }
    }

    /// Innermost first.
    pub fn around(&self, at: usize) -> impl Iterator<Item = &(Span, T)> {
        let last = self.spans.partition_point(|(span, _)| span.start <= at).checked_sub(1);
        let outwards = std::iter::successors(last, |&inner| self.parents[inner]);
        outwards.map(|index| &self.spans[index]).filter(move |(span, _)| at < span.end)
    }

    pub fn innermost(&self, at: usize) -> Option<&(Span, T)> {
        self.around(at).next()
    }

    pub fn covers(&self, at: usize) -> bool {
        self.innermost(at).is_some()
    }

    /// In source order.
    pub fn all(&self) -> &[(Span, T)] {
        &self.spans
    }

    /// Those that start inside `outer`, in source order.
    pub fn inside(&self, outer: &Span) -> &[(Span, T)] {
        let index = |at| self.spans.partition_point(|(span, _)| span.start < at);
        &self.spans[index(outer.start)..index(outer.end)]
    }
}
