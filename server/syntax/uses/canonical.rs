//! Puts members and written types into a form that means the same in every file and lane.

use super::facts::{Chain, Item, Root, Step, unqualified};
use super::files::{Files, Key, Source};
use super::resolve::{ResolvedPath, Resolver};
use super::shape::{NAMED, Shape, Type};
use crate::model::Symbol;

/// The key of a name defined in `source`. A member's key has its type's module, even if it is defined in another.
pub fn key_of(files: &Files, source: &Source, name: &str) -> Key {
    let key = Key { module: files.dialect.modules.module_of(&source.path), name: name.to_owned() };
    let (outer, own) = unqualified(name);
    if outer.is_empty() || source.facts.items.contains_key(outer) {
        return key;
    }
    let (within, owner) = (key.outer().outer(), unqualified(outer).1);
    let owner = match source.facts.owner_paths.get(outer) {
        Some(path) => Resolver::new(files).follow(source, path, &mut Vec::new()).map(|(owner, _)| owner),
        None => Resolver::new(files).lexical(source, &within, owner, true, &mut ResolvedPath::default()),
    };
    owner.map_or(key, |owner| owner.inner(own))
}

pub fn shapes(files: &Files, source: &Source, items: &[Item]) -> Vec<Shape> {
    let mut shapes: Vec<_> = items.iter().map(|item| item.shape.clone()).collect();
    canonicalize_types(files, source, shapes.iter_mut().flat_map(Shape::types));
    shapes
}

/// Replaces each of the project's own types by [`NAMED`], or by `?` if it may be compatible with a built-in type, as an
/// alias may.
pub fn canonicalize_types<'t>(files: &Files, from: &Source, types: impl Iterator<Item = &'t mut Type>) {
    for name in types.flat_map(|written| &mut written.0).filter(|name| !name.starts_with(['{', '('])) {
        let bare = name.trim_start_matches('&');
        let steps: Vec<_> = Symbol::parts(bare).into_iter().map(|part| Step::Name(part.to_owned())).collect();
        let chain = Chain { root: Root::Within(String::new()), steps };
        if let Ok((key, _)) = Resolver::new(files).follow(from, &chain, &mut Vec::new())
            && !bare.is_empty()
        {
            let is_named = files.defined(&key, |source, items| {
                let inherits =
                    source.facts.bases.get(&key.name).into_iter().flatten().any(|it| it.is_inherited);
                !inherits && files.dialect.distinct.contains(&items[0].definition.kind)
            });
            *name = name.replace(bare, if is_named == Some(true) { NAMED } else { "?" });
        }
    }
}
