//! How languages lay their modules out in files.
//!
//! A module is known by its path without extension or index file: `src/db` for `src/db.rs`,
//! `src/db/__init__.py` and `src/db/index.ts` alike, so moving between those moves nothing.

mod csharp;
mod ecmascript;
mod file;
mod go;
mod java;
mod python;
mod rust;

pub use csharp::CsharpModules;
pub use ecmascript::EcmascriptModules;
pub use file::FileModules;
pub use go::GoModules;
pub use java::JavaModules;
pub use python::PythonModules;
pub use rust::RustModules;

use super::files::{Files, Key};
use crate::model::RepoPath;

pub trait Modules: Sync {
    fn module_of(&self, path: &RepoPath) -> String;

    /// The files that make up a module.
    fn files(&self, files: &Files, module: &str) -> Vec<RepoPath>;

    /// The module that an import in `from` names. `next` is the name that is then looked up in it.
    fn locate(&self, _files: &Files, _from: &RepoPath, _spelt: &str, _next: Option<&str>) -> Option<String> {
        None
    }

    /// The name that an import of a whole module binds, if it gives none.
    fn bound_name<'a>(&self, spelt: &'a str) -> &'a str {
        spelt
    }

    /// The module `name` that a definition in `module` declares, or that is there undeclared.
    fn child(&self, _files: &Files, _module: &str, _name: &str, _declared: bool) -> Option<String> {
        None
    }

    /// The module that is named after a type, where code in `seen_from` needs no import to name that.
    fn file_of_type(&self, _files: &Files, _seen_from: &str, _name: &str) -> Option<String> {
        None
    }

    /// Whether a type's file is found only by convention, so that a moved type may still be in reach.
    fn is_guessed(&self) -> bool {
        false
    }

    /// Whether the imports of a module that is gone now find a module of that name in another place.
    fn has_namesake(&self, _files: &Files, _module: &str) -> bool {
        false
    }

    /// What a word such as `super` means in the namespace `at`.
    fn keyword(&self, _files: &Files, _at: &Key, _word: &str) -> Option<Key> {
        None
    }

    /// The module of a name that is in scope everywhere, such as another crate's.
    fn global(&self, _files: &Files, _from: &RepoPath, _name: &str) -> Option<String> {
        None
    }

    /// The module under which a file's imports are keyed. It is the file's own module, except in Go, where each file of
    /// a package has its own imports.
    fn importer(&self, path: &RepoPath) -> String {
        self.module_of(path)
    }

    /// Whether code in `path` sees what `module` keeps private.
    fn is_inside(&self, path: &RepoPath, module: &str) -> bool {
        self.module_of(path) == module
    }

    /// The possible meanings of a contract item's name. Each is a module, and the names to follow from it.
    fn read_name<'a>(&self, _files: &Files, _name: &'a str) -> Vec<(String, Vec<&'a str>)> {
        Vec::new()
    }

    /// The opposite of [`Self::read_name`]. `None` where an item is named by its path, as `a.rb:Pool`.
    fn write_name(&self, _files: &Files, _path: &RepoPath, _name: &str) -> Option<String> {
        None
    }
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders around a path, innermost first, down to the root.
pub(super) fn folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |inner| (!inner.is_empty()).then(|| folder(inner)))
}

/// Follows a relative path. One that leads out of the repository keeps its `..`, and so names no file.
fn join(folder: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.pop_if(|last| *last != "..").is_some() => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// A path without its extension, or its folder if it is one of the `indexes`.
fn stem(path: &RepoPath, indexes: &[&str]) -> String {
    let stem = path.as_str().rsplit_once('.').map_or(path.as_str(), |(stem, _)| stem);
    let is_index = indexes.contains(&stem.rsplit('/').next().unwrap_or(stem));
    if is_index { folder(stem) } else { stem }.to_owned()
}

/// The part of `path` below `folder`.
fn below<'a>(folder: &str, path: &'a str) -> &'a str {
    path.strip_prefix(folder).unwrap_or(path).trim_start_matches('/')
}
