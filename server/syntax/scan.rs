//! Walks a tree for its definitions, and for the spans that a later parse may leave out.

use std::sync::Arc;

use tree_sitter::{Node, Tree};

use super::captures::{Match, Matcher, Roles};
use super::language::Content;
use super::parse::excerpt::Excerpt;
use super::text::{self, Span};
use super::{Kind, Language};
use crate::model::limits;

/// Offsets are those of the excerpt's source.
#[derive(Clone, Default)]
pub struct Scan {
    pub entries: Vec<Entry>,
    pub reusable_spans: Vec<ReusableSpan>,
    /// What the grammar or the indentation rejects.
    pub errors: Vec<Span>,
}

/// A definition with its unqualified name, so that it stays valid when its parents are renamed.
#[derive(Clone)]
pub struct Entry {
    pub span: Span,
    pub name_span: Span,
    pub name: Arc<str>,
    pub signature: Arc<str>,
    pub kind: Kind,
    pub has_members: bool,
}

/// The lines from one element of a list up to the next.
#[derive(Clone)]
pub struct ReusableSpan {
    pub span: Span,
    /// A hash of the nodes that enclose it. While that is unchanged, the span parses as it did before.
    pub context: u64,
    /// False for the first and last span of a list, which are always parsed so that the list keeps its syntax.
    pub removable: bool,
}

/// A node smaller than this is not split into reusable spans, because parsing it again is faster.
const DIVISIBLE_BYTES_MIN: usize = 400;
/// A definition and its body are two levels of the tree, a wrapper a third.
const DEPTH_MAX: usize = 3 * limits::NESTING_MAX;

pub fn scan(language: &Language, tree: &Tree, excerpt: &Excerpt) -> Scan {
    let text = &excerpt.text;
    let mut scanner =
        Scanner { language, excerpt, text, matcher: Matcher::new(language, text), scan: Scan::default() };
    let root = tree.root_node();
    let roles = scanner.matcher.roles(root);
    let place = Place { depth: 0, context: 0, visible: true, members: None };
    scanner.node(root, Roles { open: true, ..roles }, place, LeadingTrivia::default());
    scanner.scan
}

struct Scanner<'a> {
    language: &'a Language,
    excerpt: &'a Excerpt,
    text: &'a [u8],
    matcher: Matcher<'a>,
    scan: Scan,
}

#[derive(Clone, Copy)]
struct Place<'tree> {
    depth: usize,
    context: u64,
    /// Whether a definition here is a symbol, as opposed to a local.
    visible: bool,
    /// The node further down whose children are symbols again.
    members: Option<Node<'tree>>,
}

/// What stands before a node and belongs to it.
#[derive(Clone, Copy, Default)]
struct LeadingTrivia {
    /// Where its comments, attributes and keywords start and end.
    span: Option<(usize, usize)>,
    /// Whether it still belongs to the node after a blank line. An attribute does, and a comment does not.
    firm: bool,
    /// Where the keywords of its wrappers start, such as `export const`.
    keywords: Option<usize>,
}

impl LeadingTrivia {
    fn extend(&mut self, start: usize, end: usize) {
        self.span = Some((self.span.map_or(start, |span| span.0), end));
    }
}

impl<'tree> Scanner<'_> {
    fn node(&mut self, node: Node<'tree>, roles: Roles<'tree>, place: Place<'tree>, trivia: LeadingTrivia) {
        let defines = place.visible && !roles.definitions.is_empty();
        let mut inside = Place { depth: place.depth + 1, ..place };
        let mut body_start = 0;
        if node.is_error() || node.is_missing() {
            self.scan.errors.push(self.excerpt.source(&node.byte_range()));
        }
        if defines {
            for found in &roles.definitions {
                self.define(node, found, trivia);
            }
        }
        if place.members == Some(node) {
            (inside.visible, inside.members) = (true, None);
        } else if place.visible && !node.is_error() && (defines || !(roles.open || roles.wrapper)) {
            // A node that is its own list of members, such as a TOML table, has its header among them.
            let holds_members = roles.members == Some(node);
            (inside.visible, inside.members) = (holds_members, roles.members.filter(|_| !holds_members));
            // Nothing before the body is cut out, so that a definition is always parsed with its whole signature.
            if let Some(found) = roles.definitions.first() {
                body_start = found.body.map_or(node.end_byte(), |body| body.start_byte());
            }
        }
        let traits = [inside.visible, inside.members.is_some(), defines];
        inside.context =
            traits.into_iter().map(u64::from).chain([node.kind_id().into()]).fold(place.context, mix);
        if inside.depth > DEPTH_MAX {
            if node.has_error() {
                self.scan.errors.push(self.excerpt.source(&node.byte_range()));
            }
        } else if inside.visible || inside.members.is_some() || node.has_error() || self.is_divisible(node) {
            let passes_on = !defines && (roles.wrapper || place.members == Some(node) || roles.open);
            self.children(
                node,
                &roles,
                inside,
                if passes_on { trivia } else { LeadingTrivia::default() },
                body_start,
            );
        }
    }

    fn children(
        &mut self,
        parent: Node<'tree>,
        of: &Roles<'tree>,
        place: Place<'tree>,
        mut trivia: LeadingTrivia,
        body_start: usize,
    ) {
        let divides = of.list && (place.depth == 1 || self.is_divisible(parent));
        let mut cuts = Vec::new();
        let mut column = None;
        for child in parent.children(&mut parent.walk()) {
            let (start, end) = (child.start_byte(), text::end_of(self.text, child));
            if trivia.span.is_some_and(|(_, last)| !trivia.firm && self.blank_line_between(last, start)) {
                trivia = LeadingTrivia::default();
            }
            if !child.is_named() && !child.is_missing() {
                // A keyword such as `export` or `const` belongs to the definition after it, but `const (` opens a
                // group.
                if of.wrapper && self.text[start..end].iter().all(u8::is_ascii_alphabetic) {
                    trivia.extend(start, end);
                    trivia.keywords.get_or_insert(start);
                } else {
                    trivia = LeadingTrivia::default();
                }
                continue;
            }
            let holds_members = place.members.is_some_and(|members| {
                child.start_byte() <= members.start_byte() && members.end_byte() <= child.end_byte()
            });
            let matters = place.visible || divides || holds_members || child.is_extra() || child.has_error();
            if !matters && (start < body_start || !self.is_divisible(child)) {
                trivia = LeadingTrivia::default();
                continue;
            }
            let roles = self.matcher.roles(child);
            let starts_line = text::starts_line(self.text, start);
            if (roles.attached || roles.comment) && !child.has_error() {
                if roles.attached || starts_line {
                    trivia.extend(start, end);
                    trivia.firm |= roles.attached;
                }
                continue;
            }
            if starts_line && !child.is_extra() {
                let indentation = text::indentation(self.text, start);
                // The grammar accepts a stray indent, and would put what follows in another scope. So it is recorded as
                // an error.
                if of.aligned && place.visible && *column.get_or_insert(indentation) != indentation {
                    self.scan.errors.push(self.excerpt.source(&(start..end)));
                }
                let first = trivia.span.map_or(start, |span| span.0);
                if divides && first >= parent.start_byte() && text::starts_line(self.text, first) {
                    cuts.push(text::line_start(self.text, first));
                }
            }
            let place = Place { members: place.members.filter(|_| holds_members), ..place };
            self.node(child, roles, place, std::mem::take(&mut trivia));
        }
        let ends = cuts.iter().skip(1).copied().chain([parent.end_byte()]);
        self.scan.reusable_spans.extend(cuts.iter().zip(ends).enumerate().map(|(index, (&start, end))| {
            ReusableSpan {
                span: self.excerpt.source(&(start..end)),
                context: place.context,
                removable: index > 0 && index + 1 < cuts.len(),
            }
        }));
    }

    fn define(&mut self, node: Node<'tree>, found: &Match<'tree>, trivia: LeadingTrivia) {
        let nodes = found.owner.into_iter().chain([found.name]);
        let nodes: Vec<_> = nodes.flat_map(|name| self.matcher.name_parts(name)).collect();
        let keeps_quotes = self.language.content == Content::Code;
        let parts: Vec<_> =
            nodes.iter().map(|part| text::name_part(&self.text[part.byte_range()], keeps_quotes)).collect();
        let (mut name, name_node) = (parts.join(self.language.separator), nodes[nodes.len() - 1]);
        let is_discard = name == "_" && matches!(found.kind, Kind::Constant | Kind::Variable | Kind::Field);
        if parts.iter().any(String::is_empty) || is_discard {
            return;
        }
        if let Some(suffix) = found.suffix {
            name += &text::name(&self.text[suffix.byte_range()]);
        }
        let span = trivia.span.map_or(node.start_byte(), |span| span.0)..self.end_of(node);
        let start = trivia.keywords.or_else(|| self.past_decorators(node)).unwrap_or(node.start_byte());
        let signature = start..found.body.map_or(span.end, |body| body.start_byte()).max(start);
        self.scan.entries.push(Entry {
            span: self.excerpt.source(&span),
            name_span: self.excerpt.source(&name_node.byte_range()),
            name: name.into(),
            signature: text::signature(self.text, node, signature).into(),
            kind: found.kind,
            has_members: found.members.is_some(),
        });
    }

    /// The end of a definition. In a data file with no closing bracket, as in YAML, the grammar's node also includes
    /// the comments above the next key. Those are left out.
    fn end_of(&self, node: Node<'tree>) -> usize {
        let last = |outer: &Node<'tree>| outer.children(&mut outer.walk()).filter(|it| !it.is_extra()).last();
        let is_data = self.language.content == Content::Data;
        let mut inwards = std::iter::successors(Some(node), |outer| is_data.then(|| last(outer))?);
        let plain =
            inwards.find(|it| !it.child(it.child_count().saturating_sub(1)).is_some_and(|it| it.is_named()));
        text::end_of(self.text, plain.unwrap_or(node))
    }

    /// Some grammars put decorators inside the node that they decorate, or among its modifiers.
    fn past_decorators(&mut self, node: Node<'tree>) -> Option<usize> {
        node.children(&mut node.walk()).filter(|child| !child.is_extra()).find_map(|child| {
            let is_word = self.text.get(child.start_byte()).is_some_and(u8::is_ascii_alphabetic);
            match (!is_word).then(|| self.matcher.roles(child)) {
                Some(roles) if roles.attached => None,
                Some(roles) if roles.wrapper => self.past_decorators(child),
                _ => Some(child.start_byte()),
            }
        })
    }

    fn is_divisible(&self, node: Node) -> bool {
        let (span, source) = (node.byte_range(), self.excerpt.source(&node.byte_range()));
        source.len() >= DIVISIBLE_BYTES_MIN || source.len() > span.len()
    }

    fn blank_line_between(&self, end: usize, start: usize) -> bool {
        self.text.get(end..start).is_some_and(|between| memchr::memchr_iter(b'\n', between).nth(1).is_some())
    }
}

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(5) ^ value).wrapping_mul(0x517c_c1b7_2722_0a95)
}
