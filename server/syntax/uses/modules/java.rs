//! Each file is a module. A package is a module with no file, and holds the types that have a file in it.

use super::{Modules, folder, join, stem};
use crate::model::RepoPath;
use crate::syntax::uses::files::Files;

pub struct JavaModules;

/// Separates the two parts of a package's module name: the source root that it is seen from, and its path below any
/// root, as in `src/main/java|com/shop`.
const PACKAGE: char = '|';
/// Where Maven and Gradle keep a project's sources.
const SOURCE_SETS: [&str; 2] = ["src/main/java", "src/test/java"];

impl Modules for JavaModules {
    fn module_of(&self, path: &RepoPath) -> String {
        stem(path, &[])
    }

    fn files(&self, files: &Files, module: &str) -> Vec<RepoPath> {
        files.first_of((!module.contains(PACKAGE)).then(|| format!("{module}.java")))
    }

    fn global(&self, files: &Files, from: &RepoPath, name: &str) -> Option<String> {
        let module = self.module_of(from);
        self.child(files, &format!("{}{PACKAGE}", place(files, &module).0), name, false)
    }

    fn child(&self, files: &Files, module: &str, name: &str, _declared: bool) -> Option<String> {
        let (root, package) = module.split_once(PACKAGE).filter(|_| name.starts_with(char::is_lowercase))?;
        let package = join(package, name);
        find(files, root, &package).map(|_| format!("{root}{PACKAGE}{package}"))
    }

    fn file_of_type(&self, files: &Files, seen_from: &str, name: &str) -> Option<String> {
        let (root, package) = name.starts_with(char::is_uppercase).then(|| place(files, seen_from))?;
        let path = find(files, root, &join(package, &format!("{name}.java")))?;
        path.strip_suffix(".java").map(str::to_owned)
    }
}

/// The source root of a module, and its package as a path.
fn place<'a>(files: &Files, module: &'a str) -> (&'a str, &'a str) {
    module.split_once(PACKAGE).unwrap_or_else(|| {
        let own = folder(module);
        let conventional = SOURCE_SETS.iter().find_map(|set| Some(own.find(set)? + set.len()));
        let declared = || {
            let text = files.text(&format!("{module}.java"))?;
            let name =
                text.lines().find_map(|line| line.trim().strip_prefix("package "))?.split(';').next()?;
            Some(own.strip_suffix(&name.trim().replace('.', "/"))?.len())
        };
        let (root, package) = own.split_at(conventional.or_else(declared).unwrap_or(own.len()));
        (root.trim_end_matches('/'), package.trim_start_matches('/'))
    })
}

/// Finds a file or folder below the first source root that has it. It tries `root`, then the project's other source
/// set, then those of the projects beside it.
fn find(files: &Files, root: &str, relative: &str) -> Option<String> {
    let roots = files.aliases(root, || {
        let project =
            SOURCE_SETS.iter().find_map(|set| root.strip_suffix(set)).map(|it| it.trim_end_matches('/'));
        let beside = project.into_iter().flat_map(|project| files.list(folder(project)));
        let projects = project.map(str::to_owned).into_iter().chain(beside.map(|it| it.to_string()));
        let others = projects.filter(|it| !files.list(&join(it, "src")).is_empty());
        let others = others.flat_map(|project| SOURCE_SETS.map(|set| join(&project, set)));
        [root.to_owned()].into_iter().chain(others).map(|root| (String::new(), root)).collect()
    });
    let exists = |path: &String| files.list(folder(path)).iter().any(|entry| entry.as_str() == path);
    roots.iter().map(|(_, root)| join(root, relative)).find(exists)
}
