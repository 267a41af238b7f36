//! Puts members and written types into a form that means the same in every file and lane.

use super::facts::{Chain, Item, Root, Step, qualified, unqualified};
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
/// alias may. Gives the keys of those types.
pub fn canonicalize_types<'t>(
    files: &Files,
    from: &Source,
    types: impl Iterator<Item = &'t mut Type>,
) -> Vec<Key> {
    let mut keys = Vec::new();
    for name in types.flat_map(|written| &mut written.0).filter(|name| !name.starts_with(['{', '('])) {
        let bare = name.trim_start_matches('&');
        let steps: Vec<_> = Symbol::parts(bare).into_iter().map(|part| Step::Name(part.to_owned())).collect();
        let chain = Chain { root: Root::Within(String::new()), steps };
        if let Ok((key, _)) = Resolver::new(files).follow(from, &chain, &mut Vec::new())
            && !bare.is_empty()
        {
            *name = name.replace(bare, &canonical_name(files, &key));
            keys.push(key);
        }
    }
    keys
}

/// The type of an argument that has none written, with the keys of the definitions that give it. A chain does not tell a
/// value from a reference to it, so the type is a union of both.
pub fn argument_type(files: &Files, from: &Source, chain: &Chain) -> Option<(Type, Vec<Key>)> {
    let mut stops = Vec::new();
    let key = Resolver::new(files).type_of(from, chain, &mut stops)?;
    let name = canonical_name(files, &key);
    let keys = stops.into_iter().flat_map(|stop| stop.found).chain([key]).collect();
    Some((Type(vec![format!("&{name}"), name]), keys))
}

fn canonical_name(files: &Files, key: &Key) -> String {
    let name = files.defined(key, |source, items| {
        let inherits = source.facts.bases.get(&key.name).into_iter().flatten().any(|it| it.is_inherited);
        let forwards = source.facts.unsure.contains(&qualified(&key.name, "*"));
        let own = if files.dialect.is_nominal && !forwards { unqualified(&key.name).1 } else { "" };
        (!inherits && files.dialect.distinct.contains(&items[0].definition.kind))
            .then(|| format!("{NAMED}{own}"))
    });
    name.flatten().unwrap_or_else(|| "?".to_owned())
}
