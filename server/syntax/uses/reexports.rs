//! The index files that re-export all the names of a file, through `export *`.

use std::collections::BTreeSet;

use super::Workspace;
use super::files::{Files, Source};
use super::modules::folders;
use super::resolve::Resolver;
use crate::model::RepoPath;
use crate::syntax::Language;
use crate::syntax::duplicates::{Addition, What};

/// The index modules in one file's parent folders that re-export its names along with those of other files.
#[derive(Default)]
pub struct Reexporters {
    folders: Vec<String>,
    exported: BTreeSet<String>,
}

impl Reexporters {
    pub fn of(path: &RepoPath, workspace: &dyn Workspace) -> Self {
        let language = Language::of(path).filter(|language| language.dialect.has_unique_reexports);
        let Some(files) = language.map(|language| Files::new(language.dialect, workspace)) else {
            return Self::default();
        };
        let module = files.dialect.modules.module_of(path);
        let above = folders(path.as_str()).filter(|folder| reexported(&files, folder).contains(&module));
        let folders: Vec<_> = above.map(str::to_owned).collect();
        let source = (!folders.is_empty()).then(|| files.source(path.clone())).flatten();
        let items = source.iter().flat_map(|source| &source.facts.items);
        let exported = items.filter(|(name, items)| items[0].shape.exported && *name != "default");
        Self { folders, exported: exported.map(|(name, _)| name.clone()).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    /// Whether one of them may also re-export the names of this file.
    pub fn may_include(&self, path: &RepoPath) -> bool {
        folders(path.as_str()).any(|folder| self.folders.iter().any(|own| own == folder))
    }

    /// Adds a copy of each exported name for each module that re-exports it.
    pub fn extend(&self, additions: &mut Vec<Addition>) {
        let exported =
            additions.iter().filter(|it| it.what == What::Name && self.exported.contains(&it.value));
        let copies = exported.flat_map(|it| self.folders.iter().map(|folder| it.reexported_by(folder)));
        additions.extend(copies.collect::<Vec<_>>());
    }
}

/// The modules that `module` re-exports with `export *`. Only index files are followed further.
fn reexported(files: &Files, module: &str) -> BTreeSet<String> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![module.to_owned()]);
    let globs = |source: &Source| -> Vec<_> {
        let imports = source.facts.imports.get("*").into_iter().flatten();
        imports
            .filter_map(|glob| Resolver::new(files).follow(source, &glob.chain, &mut Vec::new()).ok())
            .collect()
    };
    while let Some(module) = pending.pop() {
        for (key, _) in files.module(&module).iter().flat_map(globs) {
            let is_folder = !files.list(&key.module).is_empty();
            pending.extend((found.insert(key.module.clone()) && is_folder).then_some(key.module));
        }
    }
    found
}
