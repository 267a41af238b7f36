//! Moves the definitions that I added past their neighbours, to where git merges them cleanly.

use std::ops::Range;

use super::conflict::append_lines;
use super::tokens::whole_words;
use crate::lanes::Text;
use crate::syntax::{Definition, Kind, Language, Outline};

/// Further than this, a definition would no longer stand with what it belongs to.
const NEIGHBOURS_PASSED_MAX: usize = 4;

/// How the order of definitions bears on a language. Any language that is not listed is `Executed`.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Free,
    /// A name must be declared above its use.
    Declared,
    /// Definitions are statements, which run from top to bottom.
    Executed,
}

const ORDERS: [(&[&str], Order); 2] =
    [(&["Rust", "Go", "Java", "Kotlin", "C#", "Swift"], Order::Free), (&["C", "C++"], Order::Declared)];

/// My copy of a file.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub language: &'static Language,
    pub text: &'a Text,
    pub outline: &'a Outline,
}

#[derive(Clone, Debug)]
pub struct StepAside {
    /// The first of the definitions that move.
    pub moved: String,
    /// Where they go, such as ``above `Cart.total` ``.
    pub place: String,
    pub text: Text,
}

/// The shortest move of my new definitions in `conflict` that keeps the meaning and that `merges` accepts.
/// `is_mine_alone` says of a name that neither the base nor the other lane defines it.
pub fn step_aside(
    source: Source,
    conflict: &Range<u32>,
    is_mine_alone: impl Fn(&str) -> bool,
    merges: impl Fn(&Text) -> bool,
) -> Option<StepAside> {
    let is_added = |it: &Definition| {
        it.lines.start < conflict.end && conflict.start < it.lines.end && is_mine_alone(&it.name)
    };
    let siblings = siblings(source.outline, source.outline.definitions.iter().position(is_added)?)?;
    let first = siblings.iter().position(|it| is_added(it))?;
    let added = first..first + siblings[first..].iter().take_while(|it| is_added(it)).count();
    let moves = (1..=NEIGHBOURS_PASSED_MAX).flat_map(|passed| {
        let up = first.checked_sub(passed).map(|top| (top..first, added.clone(), "above", top));
        let last = added.end + passed - 1;
        let down = (last < siblings.len()).then(|| (added.clone(), added.end..last + 1, "below", last));
        [up, down].into_iter().flatten()
    });
    moves.into_iter().find_map(|(upper, lower, side, neighbour)| {
        let all = &siblings[upper.start..lower.end];
        let (upper, lower) = (&siblings[upper], &siblings[lower]);
        let can_swap = all.windows(2).all(|pair| source.are_neighbours(pair[0], pair[1]))
            && all.iter().all(|it| source.is_whole_lines(it))
            && upper.iter().all(|upper| lower.iter().all(|lower| source.can_swap(upper, lower)));
        let text = can_swap.then(|| source.swapped(span(upper), span(lower)))?.find(&merges)?;
        let place = format!("{side} `{}`", siblings[neighbour].name);
        Some(StepAside { moved: siblings[first].name.clone(), place, text })
    })
}

/// The definitions in the same scope as one of them. `None` in a scope whose order is data, as in a literal.
fn siblings(outline: &Outline, index: usize) -> Option<Vec<&Definition>> {
    let (all, own) = (&outline.definitions, &outline.definitions[index].lines);
    let parent = all[..index].iter().rposition(|it| it.lines.start <= own.start && own.end <= it.lines.end);
    if parent.is_some_and(|parent| !is_type(&all[parent]) && all[parent].kind != Kind::Module) {
        return None;
    }
    let end = parent.map_or(u32::MAX, |parent| all[parent].lines.end);
    let mut siblings: Vec<&Definition> = Vec::new();
    for definition in
        all[parent.map_or(0, |parent| parent + 1)..].iter().take_while(|it| it.lines.start < end)
    {
        if siblings.last().is_none_or(|last| last.lines.end < definition.lines.end) {
            siblings.push(definition);
        }
    }
    Some(siblings)
}

fn span(definitions: &[&Definition]) -> Range<u32> {
    definitions[0].lines.start..definitions[definitions.len() - 1].lines.end
}

fn is_function(definition: &Definition) -> bool {
    matches!(definition.kind, Kind::Function | Kind::Method)
}

fn is_type(definition: &Definition) -> bool {
    use Kind::{Class, Enum, Impl, Interface, Struct, Trait, Type};
    matches!(definition.kind, Class | Struct | Enum | Trait | Interface | Impl | Type)
}

impl Source<'_> {
    /// Whether only blank lines part them. A statement, a label or a loose comment would be passed too.
    fn are_neighbours(self, upper: &Definition, lower: &Definition) -> bool {
        upper.lines.end <= lower.lines.start
            && self.text.lines(upper.lines.end..lower.lines.start).trim_ascii().is_empty()
    }

    /// Whether its lines hold nothing else, as far as their brackets tell, and it is no element of a list.
    fn is_whole_lines(self, definition: &Definition) -> bool {
        let text = self.text.lines(definition.lines.clone());
        let count = |sign: u8| memchr::memchr_iter(sign, text).count();
        let is_header = definition.lines.start == 0 && text.starts_with(b"#!");
        count(b'{') == count(b'}') && !text.trim_ascii_end().ends_with(b",") && !is_header
    }

    fn can_swap(self, upper: &Definition, lower: &Definition) -> bool {
        let is_movable = |it: &Definition| is_function(it) || is_type(it);
        // Overloads, a property and its setter, and Go's `init` functions are read in order.
        if !is_movable(upper) || !is_movable(lower) || upper.name == lower.name {
            return false;
        }
        let order = ORDERS.iter().find(|(names, _)| names.contains(&self.language.name));
        let (upper_name, lower_name) = (self.own_name(upper), self.own_name(lower));
        let whole = |it: &Definition| self.text.lines(it.lines.clone());
        match order.map_or(Order::Executed, |&(_, order)| order) {
            Order::Free => true,
            Order::Declared => {
                let is_virtual = |it: &Definition| mentions(it.signature.as_bytes(), b"virtual");
                let is_used = mentions(whole(upper), lower_name) || mentions(whole(lower), upper_name);
                let share_a_table = is_virtual(upper) && is_virtual(lower);
                !is_used && !share_a_table
            }
            Order::Executed => {
                // A function's body runs only when it is called; its decorators and defaults run at once.
                let at_once = |it: &Definition| match is_function(it) {
                    true => [self.text.lines(it.lines.start..it.name_line), it.signature.as_bytes()].concat(),
                    false => whole(it).to_vec(),
                };
                let elsewhere = [0..upper.lines.start, upper.lines.end..self.text.line_count()];
                let may_reach_upper = self.runs_code(lower)
                    && elsewhere.into_iter().any(|lines| mentions(self.text.lines(lines), upper_name));
                let is_used = mentions(&at_once(upper), lower_name) || mentions(&at_once(lower), upper_name);
                let both_run_code = self.runs_code(upper) && self.runs_code(lower);
                !is_used && !may_reach_upper && !both_run_code
            }
        }
    }

    /// Whether defining it calls something: a decorator, a default argument, or a statement of a class.
    fn runs_code(self, definition: &Definition) -> bool {
        let is_decorator = |line: u32| self.text.line(line).trim_ascii().starts_with(b"@");
        let is_in_method = |line: u32| self.outline.innermost(line).is_some_and(is_function);
        let calls = |line: u32| !is_in_method(line) && self.text.line(line).contains(&b'(');
        (definition.lines.start..=definition.name_line).any(is_decorator)
            || definition.signature.matches('(').count() > 1
            || (!is_function(definition) && (definition.name_line + 1..definition.lines.end).any(calls))
    }

    /// Its name as the source spells it, without the names of the scopes around it.
    fn own_name(&self, definition: &Definition) -> &[u8] {
        let columns = definition.name_columns.start as usize..definition.name_columns.end as usize;
        self.text.line(definition.name_line).get(columns).unwrap_or_default()
    }

    /// The blank lines between the two passages stay between them. If the file lacks its final line break, the text
    /// comes first without it and then with it, since the line that is now last may have had one.
    fn swapped(self, upper: Range<u32>, lower: Range<u32>) -> impl Iterator<Item = Text> + use<> {
        let (gap, rest) = (upper.end..lower.start, lower.end..self.text.line_count());
        let mut bytes = Vec::new();
        for lines in [0..upper.start, lower, gap, upper, rest] {
            append_lines(&mut bytes, self.text.lines(lines));
        }
        let unended =
            bytes.strip_suffix(b"\n").filter(|_| !self.text.bytes().ends_with(b"\n")).map(<[u8]>::to_vec);
        unended.into_iter().chain([bytes]).flat_map(Text::new)
    }
}

fn mentions(text: &[u8], name: &[u8]) -> bool {
    whole_words(text, name).next().is_some()
}
