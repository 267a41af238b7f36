//! What a lane did to one name.

use serde::{Deserialize, Serialize};

use super::facts::{FIELD, Item, dotted, qualified};
use super::files::Source;
use super::shape::Shape;
use crate::model::{Symbol, limits, words};
use crate::syntax::Kind;

/// What was done to a name. A contract's items use the same operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Add,
    /// Every use of the old signature fits the new.
    Extend,
    Change,
    Remove,
    Rename,
    Move,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub op: Op,
    /// As other lanes know it: the old name, unless it is new.
    pub symbol: Symbol,
    /// `None` for an import.
    pub kind: Option<Kind>,
    pub old_signature: Option<String>,
    pub new_signature: Option<String>,
    /// Its name now. After a removal, the old name and the line where it stood.
    pub now: Place,
}

/// A line in the lane's own copy of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub symbol: Symbol,
    pub line: u32,
}

/// A change, with what it takes to judge a use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DefinitionChange {
    pub change: Change,
    #[serde(rename = "reach")]
    pub resolution: Resolution,
    pub old: Vec<Shape>,
    pub new: Vec<Shape>,
    /// It follows from another change, as when a member moves with its type, and so is not listed by itself.
    pub implied: bool,
}

/// Where the old name leads now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resolution {
    Same,
    /// Somewhere else, or somewhere unknown, so what it led to before no longer matters.
    Elsewhere,
    Nowhere,
}

impl Op {
    pub fn can_break(self) -> bool {
        !matches!(self, Self::Add | Self::Extend)
    }
}

impl DefinitionChange {
    /// The change to an import or a module, which has no shape.
    pub fn bare(op: Op, symbol: Symbol, kind: Option<Kind>, now: Place, is_gone: bool) -> Self {
        Self {
            change: Change { op, symbol, kind, old_signature: None, new_signature: None, now },
            resolution: if is_gone { Resolution::Nowhere } else { Resolution::Elsewhere },
            old: Vec::new(),
            new: Vec::new(),
            implied: kind.is_none(),
        }
    }
}

pub fn symbol(source: &Source, item: &Item) -> Symbol {
    Symbol::new(source.path.clone(), item.definition.name.clone())
}

/// The signature to show. A type's also lists the fields that a literal must give, or the members that an
/// implementation must have.
pub fn signature(source: &Source, items: &[Item]) -> String {
    let Item { definition, shape, .. } = &items[0];
    if matches!(definition.kind, Kind::Function | Kind::Method) {
        return definition.signature.clone();
    }
    let fields =
        shape.parameters.iter().flat_map(|parameters| &parameters.list).filter(|field| field.by_keyword);
    let written = |field: &str| {
        let name = qualified(&dotted(definition), field);
        let items = source.facts.items.get(&(name.clone() + FIELD)).or(source.facts.items.get(&name));
        items.map_or(field, |items| &items[0].definition.signature).to_owned()
    };
    let mut members: Vec<_> =
        fields.map(|field| written(&field.name)).chain(shape.required.clone()).collect();
    // Fields that are declared together share a signature.
    members.dedup();
    if members.is_empty() {
        definition.signature.clone()
    } else {
        format!(
            "{} {{ {} }}",
            definition.signature,
            words::shortened(&members.join(", "), limits::SHAPE_CHARS_MAX / 2)
        )
    }
}
