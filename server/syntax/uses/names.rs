//! The names and shapes that contracts use for code.

use super::Workspace;
use super::changes;
use super::dialect::lists;
use super::files::{Files, Key};
use super::resolve::{ResolvedPath, Resolver};
use super::signature::tokens;
use crate::model::Symbol;
use crate::syntax::{Document, Kind, Language};

/// The symbols that a name such as `py:app.models.User` may mean, through any re-exports.
///
/// If it names nothing that exists, these are the places where it would be defined, which
/// [`Outline::resolve`](crate::syntax::Outline::resolve) can then suggest a spelling for.
/// `None` if the name's kind is not a language's.
pub fn symbols_named(name: &str, workspace: &dyn Workspace) -> Option<Vec<Symbol>> {
    let (kind, name) = name.split_once(':')?;
    let language = Language::of_kind(kind)?;
    let files = Files::new(language.dialect, workspace);
    let mut readings = Vec::new();
    for (module, names) in language.dialect.modules.read_name(&files, name) {
        let (mut at, mut rest) = (Key::module(module), &names[..]);
        while let [name, others @ ..] = rest {
            let look = |name: &str| {
                Resolver::new(&files).member(&at, name, !others.is_empty(), &mut ResolvedPath::default())
            };
            let Ok(found) = look(name).or_else(|_| look(&format!("{name}{}", super::facts::FIELD))) else {
                break;
            };
            (at, rest) = (found, others);
        }
        let owner_paths = match files.defined(&at, |source, items| changes::symbol(source, &items[0])) {
            Some(symbol) => vec![symbol],
            None => files.module(&at.module).iter().map(|source| Symbol::file(source.path.clone())).collect(),
        };
        for home in owner_paths {
            let name = [&Symbol::parts(&home.name)[..], rest].concat().join(language.separator);
            readings.push((rest.len(), Symbol::new(home.path, name)));
        }
    }
    readings.sort();
    readings.dedup();
    // The interpretations that leave the fewest parts of the name unresolved are kept.
    let fewest = readings.first().map(|(unexplained, _)| *unexplained);
    readings.retain(|(unexplained, _)| Some(*unexplained) == fewest);
    Some(readings.into_iter().map(|(_, symbol)| symbol).collect())
}

/// The opposite of [`symbols_named`]. `None` for a file in no known language.
pub fn code_name(symbol: &Symbol, workspace: &dyn Workspace) -> Option<String> {
    let dialect = Language::of(&symbol.path)?.dialect;
    let name = dialect.modules.write_name(&Files::new(dialect, workspace), &symbol.path, &symbol.name);
    Some(name.map_or_else(|| symbol.to_string(), |name| format!("{}:{name}", dialect.kind)))
}

/// Whether a contract's `shape` says the same as a definition's `signature`, ignoring formatting and leading keywords.
/// `None` if the shape is not a signature of that definition, but prose or a diff.
pub fn shape_matches(shape: &str, symbol: &Symbol, signature: &str) -> Option<bool> {
    let language = Language::of(&symbol.path)?;
    let name = *Symbol::parts(&symbol.name).last()?;
    let promised = read_signature(language, shape.trim().trim_matches('`'), name)?;
    // A Go method names its receiver first, which is no part of the promise.
    let from_name = |signature: &str| {
        let tokens = tokens(signature);
        let start = tokens
            .iter()
            .enumerate()
            .position(|(at, token)| token == name && tokens.get(at + 1).is_none_or(|next| next != ")"));
        let mut tokens = tokens[start.unwrap_or(0)..].to_vec();
        // `f = async (a)` promises what `f(a)` does.
        if tokens.get(1).is_some_and(|sign| sign == "=")
            && let Some(list) = tokens.iter().position(|token| token == "(" || token == "<")
            && tokens[2..list.max(2)].iter().all(|word| lists(language.dialect.function_words, word))
        {
            tokens.drain(1..list);
        }
        tokens
    };
    let (promised, actual) = (from_name(&promised), from_name(signature));
    // `class User` promises nothing about the bases.
    Some(promised == actual || promised == [name])
}

/// The signature of `name`, if the shape is just its definition, with or without a body.
fn read_signature(language: &'static Language, shape: &str, name: &str) -> Option<String> {
    let shape = shape.trim_end_matches([';', ':', '{', ' ']);
    language.dialect.completions.iter().find_map(|completion| {
        let (before, after) = completion.split_once('…')?;
        let document = Document::parse(language, format!("{before}{shape}{after}\n").as_bytes()).ok()?;
        let outline = document.outline();
        let found = outline
            .definitions
            .iter()
            .find(|definition| Symbol::parts(&definition.name).last() == Some(&name))?;
        let covers_all = found.lines.len() >= shape.lines().count();
        (document.is_valid() && covers_all && found.kind != Kind::Impl).then(|| found.signature.clone())
    })
}
