//! Each file is a module. C# ties no type to a file, so this follows the convention: a file is named after its
//! type, a project's folder after its namespace, and the folders inside after the namespaces inside.

use super::{Modules, folder, folders, join, stem};
use crate::model::RepoPath;
use crate::syntax::uses::files::Files;

pub struct CsharpModules;

impl Modules for CsharpModules {
    fn module_of(&self, path: &RepoPath) -> String {
        stem(path, &[])
    }

    fn files(&self, files: &Files, module: &str) -> Vec<RepoPath> {
        files.first_of([format!("{module}.cs")])
    }

    fn file_of_type(&self, files: &Files, seen_from: &str, name: &str) -> Option<String> {
        let visible = name
            .starts_with(char::is_uppercase)
            .then(|| files.aliases(seen_from, || visible(files, seen_from)))?;
        let file = format!("{name}.cs");
        let (_, home) =
            visible.iter().find(|(_, it)| files.list(it).iter().any(|it| it.file_name() == file))?;
        Some(join(home, name))
    }

    fn is_guessed(&self) -> bool {
        true
    }
}

/// The namespaces that a module sees, nearest first, each with a folder that it may have.
fn visible(files: &Files, module: &str) -> Vec<(String, String)> {
    let own = files.text(&format!("{module}.cs")).unwrap_or_default();
    let is_global = |path: &RepoPath| path.file_name().ends_with("Usings.cs");
    let global = folders(module).flat_map(|it| files.list(it)).filter(is_global);
    let global: Vec<_> = global.filter_map(|path| files.text(path.as_str())).collect();
    let mut namespaces: Vec<&str> = Vec::new();
    for line in own.lines().chain(global.iter().flat_map(|text| text.lines())) {
        match line.split([' ', '\t', ';', '{']).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
            ["using", name] | ["global", "using", name] => namespaces.push(name),
            ["namespace", name, ..] => {
                let outwards = std::iter::successors(Some(name), |inner| Some(inner.rsplit_once('.')?.0));
                namespaces.splice(..0, outwards);
            }
            _ => {}
        }
    }
    let projects: Vec<_> =
        folders(module).flat_map(|it| [files.list(it), files.list(&join(it, "src"))]).flatten().collect();
    let mut visible = vec![(String::new(), folder(module).to_owned())];
    for namespace in namespaces {
        for project in &projects {
            let inner =
                namespace.strip_prefix(project.file_name()).filter(|it| it.is_empty() || it.starts_with('.'));
            visible.extend(
                inner.map(|it| (namespace.to_owned(), join(project.as_str(), &it.replace('.', "/")))),
            );
        }
    }
    visible
}
