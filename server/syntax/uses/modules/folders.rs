//! Packages that are all the files of a folder, imported by their path below a `go.mod`.

use super::{Modules, folder, folders, join};
use crate::model::RepoPath;
use crate::syntax::uses::files::Files;

pub struct Folders;

impl Modules for Folders {
    fn module_of(&self, path: &RepoPath) -> String {
        folder(path.as_str()).to_owned()
    }

    fn files(&self, files: &Files, module: &str) -> Vec<RepoPath> {
        let mut sources = files.list(module);
        sources.retain(|path| path.as_str().ends_with(".go"));
        sources
    }

    fn locate(&self, files: &Files, from: &RepoPath, spelt: &str, _next: Option<&str>) -> Option<String> {
        folders(from.as_str()).find_map(|root| {
            let manifest = files.text(&join(root, "go.mod"))?;
            let name =
                manifest.lines().find_map(|line| line.strip_prefix("module "))?.split_whitespace().next()?;
            let rest = spelt
                .strip_prefix(name.trim_matches('"'))
                .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(join(root, rest))
        })
    }

    fn importer(&self, path: &RepoPath) -> String {
        path.to_string()
    }

    fn read_name<'a>(&self, files: &Files, name: &'a str) -> Vec<(String, Vec<&'a str>)> {
        let last = name.rfind('/').map_or(0, |slash| slash + 1);
        let (package, names) = name.split_at(name[last..].find('.').map_or(name.len(), |dot| last + dot));
        let imported = RepoPath::new("go.mod").ok().and_then(|root| self.locate(files, &root, package, None));
        vec![(imported.unwrap_or_else(|| join("", package)), names.split('.').skip(1).collect())]
    }

    fn write_name(&self, _files: &Files, path: &RepoPath, name: &str) -> String {
        if name.is_empty() { self.module_of(path) } else { format!("{}.{name}", self.module_of(path)) }
    }
}
