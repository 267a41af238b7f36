//! Dotted module names, found from a source root or relative to the importing package.

use super::{Modules, below, folder, folders, join, stem};
use crate::model::RepoPath;
use crate::syntax::uses::dialect::lists;
use crate::syntax::uses::files::Files;

pub struct PythonModules;

/// Modules of the standard library that a project's own files are often named like.
const STANDARD: &str = "abc array ast asyncio base64 calendar cmd code collections copy csv dataclasses datetime \
    decimal email enum functools glob gzip hashlib html http inspect io itertools json locale logging math \
    numbers operator os pathlib pickle platform profile queue random re secrets select signal socket ssl \
    statistics string struct subprocess sys threading time token trace types typing uuid warnings xml";

impl Modules for PythonModules {
    fn module_of(&self, path: &RepoPath) -> String {
        stem(path, &["__init__"])
    }

    fn files(&self, files: &Files, module: &str) -> Vec<RepoPath> {
        files.first_of([join(module, "__init__.py"), format!("{module}.py"), format!("{module}.pyi")])
    }

    fn locate(&self, files: &Files, from: &RepoPath, spelt: &str, next: Option<&str>) -> Option<String> {
        let name = spelt.trim_start_matches('.');
        let path = name.replace('.', "/");
        if let Some(up) = (spelt.len() - name.len()).checked_sub(1) {
            return Some(join(folders(from.as_str()).nth(up)?, &path));
        }
        let top = name.split('.').next()?;
        let is_there = |module: &String| {
            // A namespace package has no file of its own.
            !files.module(module).is_empty()
                || match next {
                    Some(next) => self.child(files, module, next, false).is_some(),
                    None => !files.list(module).is_empty(),
                }
        };
        if lists(STANDARD, top) {
            // A name from the standard library means the project's own module only if that is at the top of the
            // repository.
            return Some(path).filter(|_| !files.module(top).is_empty()).filter(is_there);
        }
        let roots = folders(from.as_str()).filter(|folder| folder.is_empty() || !is_package(files, folder));
        roots.flat_map(|root| [join(root, &path), join(&join(root, "src"), &path)]).find(is_there).or_else(
            || {
                let installed = files.aliases("", || installed(files));
                let roots = installed
                    .iter()
                    .filter(|(name, root)| name == top && is_package(files, &join(root, top)));
                let mut modules = roots.map(|(_, root)| join(root, &path));
                modules.next().filter(|module| modules.next().is_none() && is_there(module))
            },
        )
    }

    fn child(&self, files: &Files, module: &str, name: &str, _declared: bool) -> Option<String> {
        let child = join(module, name);
        let is_folder = files.module(module).is_empty() || is_package(files, module);
        (is_folder && (!files.module(&child).is_empty() || !files.list(&child).is_empty())).then_some(child)
    }

    fn has_namesake(&self, files: &Files, module: &str) -> bool {
        let elsewhere = module.strip_prefix("src/").map_or_else(|| join("src", module), str::to_owned);
        !files.module(&elsewhere).is_empty()
    }

    fn read_name<'a>(&self, files: &Files, name: &'a str) -> Vec<(String, Vec<&'a str>)> {
        let inner = files
            .list("")
            .into_iter()
            .map(|entry| entry.to_string())
            .filter(|folder| !files.list(folder).is_empty() && !is_package(files, folder));
        let roots = [String::new()].into_iter().chain(inner).flat_map(|root| [join(&root, "src"), root]);
        let mut names = name.split('.');
        let first = names.next().unwrap_or_default();
        roots
            .filter_map(|root| Some((self.child(files, &root, first, false)?, names.clone().collect())))
            .collect()
    }

    fn write_name(&self, files: &Files, path: &RepoPath, name: &str) -> Option<String> {
        let outermost =
            folders(path.as_str()).filter(|folder| !folder.is_empty() && is_package(files, folder)).last();
        let root = outermost.map_or(if path.as_str().starts_with("src/") { "src" } else { "" }, folder);
        let module = below(root, &self.module_of(path)).replace('/', ".");
        Some(if name.is_empty() { module } else { format!("{module}.{name}") })
    }
}

/// What is in the folders from which a repository's packages are commonly installed, each with its folder.
fn installed(files: &Files) -> Vec<(String, String)> {
    let members = ["packages", "libs"].iter().flat_map(|parent| files.list(parent));
    let members = members.flat_map(|member| [member.to_string(), join(member.as_str(), "src")]);
    let roots = ["lib", "python"].map(str::to_owned).into_iter().filter(|root| !is_package(files, root));
    let entries = roots.chain(members).flat_map(|root| files.list(&root));
    entries.map(|entry| (entry.file_name().to_owned(), folder(entry.as_str()).to_owned())).collect()
}

fn is_package(files: &Files, folder: &str) -> bool {
    files.text(&join(folder, "__init__.py")).is_some()
}
