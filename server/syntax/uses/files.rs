//! Reads a workspace by module, for one dialect, and each file at most once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::dialect::Dialect;
use super::facts::{Facts, Item, qualified, unqualified};
use crate::model::RepoPath;
use crate::syntax::Kind;

/// A name in a module, or with an empty name the module. It is the same in every lane.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    pub module: String,
    pub name: String,
}

impl Key {
    pub fn module(module: String) -> Self {
        Self { module, name: String::new() }
    }

    pub fn inner(&self, name: &str) -> Self {
        Self { module: self.module.clone(), name: qualified(&self.name, name) }
    }

    pub fn outer(&self) -> Self {
        Self { module: self.module.clone(), name: unqualified(&self.name).0.to_owned() }
    }

    /// This key and those around it, up to its module.
    pub fn outwards(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), |inner| (!inner.name.is_empty()).then(|| inner.outer()))
    }
}

/// One version of a file.
#[derive(Clone)]
pub struct Source {
    pub path: RepoPath,
    pub facts: Arc<Facts>,
}

type Memo<T> = RefCell<HashMap<String, T>>;

fn memoized<T: Clone>(memo: &Memo<T>, key: &str, compute: impl FnOnce() -> T) -> T {
    if let Some(known) = memo.borrow().get(key) {
        return known.clone();
    }
    let value = compute();
    memo.borrow_mut().insert(key.to_owned(), value.clone());
    value
}

pub struct Files<'a> {
    pub dialect: &'static Dialect,
    workspace: &'a dyn Workspace,
    facts: Memo<Option<Arc<Facts>>>,
    modules: Memo<Rc<[Source]>>,
    module_paths: Memo<Rc<[RepoPath]>>,
    texts: Memo<Option<Rc<str>>>,
    listings: Memo<Vec<RepoPath>>,
    aliases: Memo<Rc<[(String, String)]>>,
}

impl<'a> Files<'a> {
    pub fn new(dialect: &'static Dialect, workspace: &'a dyn Workspace) -> Self {
        let (facts, modules, module_paths, texts, listings, aliases) = Default::default();
        Self { dialect, workspace, facts, modules, module_paths, texts, listings, aliases }
    }

    /// Overrides what the workspace has for a file. `None` means that the file is gone.
    pub fn know(&self, path: &RepoPath, facts: Option<Arc<Facts>>) {
        self.facts.borrow_mut().insert(path.to_string(), facts);
    }

    pub fn source(&self, path: RepoPath) -> Option<Source> {
        let facts = memoized(&self.facts, path.as_str(), || self.workspace.facts(&path))?;
        Some(Source { path, facts })
    }

    pub fn module(&self, module: &str) -> Rc<[Source]> {
        memoized(&self.modules, module, || {
            let paths = self.dialect.modules.files(self, module);
            paths.into_iter().filter_map(|path| self.source(path)).collect()
        })
    }

    /// Those files of a module that can define or extend `name`. A package may have dozens of files, and the
    /// ones that never spell the name are not parsed.
    pub fn module_naming(&self, module: &str, name: &str) -> Rc<[Source]> {
        /// A module of so few files is parsed whole, since one may re-export the name by a glob without spelling it.
        const FEW: usize = 2;
        let paths = memoized(&self.module_paths, module, || self.dialect.modules.files(self, module).into());
        if paths.len() <= FEW {
            return self.module(module);
        }
        memoized(&self.modules, &format!("{module}\0{name}"), || {
            let spells_it = |path: &&RepoPath| {
                let has_words = |text: Rc<str>| {
                    name.split(|it: char| !it.is_alphanumeric() && it != '_').all(|word| text.contains(word))
                };
                let is_parsed = self.facts.borrow().contains_key(path.as_str());
                is_parsed || self.text(path.as_str()).is_some_and(has_words)
            };
            paths.iter().filter(spells_it).filter_map(|path| self.source(path.clone())).collect()
        })
    }

    pub fn exists(&self, path: &str) -> bool {
        match self.facts.borrow().get(path) {
            Some(known) => known.is_some(),
            None => self.text(path).is_some(),
        }
    }

    pub fn first_of(&self, paths: impl IntoIterator<Item = String>) -> Vec<RepoPath> {
        let mut paths = paths.into_iter().filter_map(|path| RepoPath::new(&path).ok());
        Vec::from_iter(paths.find(|path| self.source(path.clone()).is_some()))
    }

    pub fn text(&self, path: &str) -> Option<Rc<str>> {
        memoized(&self.texts, path, || {
            let bytes = self.workspace.read(&RepoPath::new(path).ok()?)?;
            Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
        })
    }

    pub fn list(&self, folder: &str) -> Vec<RepoPath> {
        let is_inside = folder.is_empty() || RepoPath::new(folder).is_ok();
        memoized(&self.listings, folder, || if is_inside { self.workspace.list(folder) } else { Vec::new() })
    }

    /// The names that a project's settings give to modules, as seen from one folder.
    pub fn aliases(
        &self,
        folder: &str,
        read: impl FnOnce() -> Vec<(String, String)>,
    ) -> Rc<[(String, String)]> {
        memoized(&self.aliases, folder, || read().into())
    }

    /// The definitions of a name, with the file that has them.
    pub fn defined<T>(&self, key: &Key, read: impl FnOnce(&Source, &[Item]) -> T) -> Option<T> {
        let sources = self.module_naming(&key.module, &key.name);
        sources
            .iter()
            .find_map(|source| Some((source, source.facts.items.get(&key.name)?)))
            .map(|(source, items)| read(source, items))
    }

    pub fn kind(&self, key: &Key) -> Option<Kind> {
        if key.name.is_empty() {
            Some(Kind::Module)
        } else {
            self.defined(key, |_, items| items[0].definition.kind)
        }
    }
}
