//! Packages that are all the files of a folder, imported by their path below a `go.mod`.

use super::{Modules, folder, folders, join};
use crate::model::RepoPath;
use crate::syntax::uses::files::Files;

pub struct GoModules;

impl Modules for GoModules {
    fn module_of(&self, path: &RepoPath) -> String {
        folder(path.as_str()).to_owned()
    }

    fn files(&self, files: &Files, module: &str) -> Vec<RepoPath> {
        let mut sources = files.list(module);
        sources.retain(|path| path.as_str().ends_with(".go"));
        sources
    }

    fn locate(&self, files: &Files, from: &RepoPath, spelt: &str, _next: Option<&str>) -> Option<String> {
        let modules = files.aliases(folder(from.as_str()), || modules(files, from));
        let inside = modules.iter().filter_map(|(name, root)| {
            let rest = spelt.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some((rest.len(), join(root, rest)))
        });
        inside.min_by_key(|&(unexplained, _)| unexplained).map(|(_, module)| module)
    }

    /// By convention, `chi/v5`, `yaml.v3` and `go-json` are the packages `chi`, `yaml` and `json`.
    fn bound_name<'a>(&self, spelt: &'a str) -> &'a str {
        let is_major = |part: &str| part.strip_prefix('v').and_then(|it| it.parse::<u32>().ok()) > Some(1);
        let last = spelt.rsplit('/').find(|part| !is_major(part)).unwrap_or(spelt);
        last.strip_prefix("go-").unwrap_or(last).split(['.', '-']).next().unwrap_or(last)
    }

    fn importer(&self, path: &RepoPath) -> String {
        path.to_string()
    }

    fn read_name<'a>(&self, files: &Files, name: &'a str) -> Vec<(String, Vec<&'a str>)> {
        let last = name.rfind('/').map_or(0, |slash| slash + 1);
        let (package, names) = name.split_at(name[last..].find('.').map_or(name.len(), |dot| last + dot));
        let imported = RepoPath::new("go.mod").ok().and_then(|root| self.locate(files, &root, package, None));
        let is_root = package == self.root_name(files) && files.module(package).is_empty();
        let module = imported.unwrap_or_else(|| if is_root { String::new() } else { join("", package) });
        vec![(module, names.split('.').skip(1).collect())]
    }

    fn write_name(&self, files: &Files, path: &RepoPath, name: &str) -> Option<String> {
        let mut package = self.module_of(path);
        if package.is_empty() {
            package =
                Some(self.root_name(files)).filter(|it| files.module(it).is_empty()).unwrap_or_default();
        }
        Some(if name.is_empty() { package } else { format!("{package}.{name}") })
    }
}

impl GoModules {
    /// The package at the top of the repository has no folder to be named by.
    fn root_name(&self, files: &Files) -> String {
        module_name(files, "").map_or("main".to_owned(), |module| self.bound_name(&module).to_owned())
    }
}

fn module_name(files: &Files, root: &str) -> Option<String> {
    let manifest = files.text(&join(root, "go.mod"))?;
    let name = manifest.lines().find_map(|line| line.strip_prefix("module "))?.split_whitespace().next()?;
    Some(name.trim_matches('"').to_owned())
}

/// The name and folder of each module that a file can import: those around it, and those that a `use`
/// or `replace` line finds in the repository.
fn modules(files: &Files, from: &RepoPath) -> Vec<(String, String)> {
    let mut roots = Vec::new();
    for around in folders(from.as_str()) {
        roots.push(around.to_owned());
        for manifest in ["go.mod", "go.work"].iter().filter_map(|name| files.text(&join(around, name))) {
            roots.extend(
                manifest.split_whitespace().filter(|word| word.starts_with('.')).map(|it| join(around, it)),
            );
        }
    }
    roots.into_iter().filter_map(|root| Some((module_name(files, &root)?, root))).collect()
}
