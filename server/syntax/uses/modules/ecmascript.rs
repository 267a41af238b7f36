//! Modules named by a relative path, by an alias from `tsconfig.json`, or as a package of the repository.

use std::collections::VecDeque;

use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use super::{Modules, folder, folders, join, stem};
use crate::model::RepoPath;
use crate::syntax::uses::files::Files;

pub struct EcmascriptModules;

const EXTENSIONS: [&str; 9] = ["ts", "tsx", "d.ts", "js", "jsx", "mts", "mjs", "cts", "cjs"];
/// How many configurations are read for one folder. They may extend each other in a circle.
const CONFIGURATIONS_MAX: usize = 8;

impl Modules for EcmascriptModules {
    fn module_of(&self, path: &RepoPath) -> String {
        let declared =
            path.as_str().strip_suffix(".d.ts").and_then(|it| RepoPath::new(&format!("{it}.ts")).ok());
        stem(declared.as_ref().unwrap_or(path), &["index"])
    }

    fn files(&self, files: &Files, module: &str) -> Vec<RepoPath> {
        let stems = [module.to_owned(), join(module, "index")];
        files
            .first_of(stems.iter().flat_map(|stem| EXTENSIONS.map(|extension| format!("{stem}.{extension}"))))
    }

    fn locate(&self, files: &Files, from: &RepoPath, spelt: &str, _next: Option<&str>) -> Option<String> {
        let here = folder(from.as_str());
        if spelt.starts_with('.') {
            return self.module_at(files, &join(here, spelt));
        }
        let aliases = files.aliases(here, || aliases(files, from));
        let aliased = aliases.iter().find_map(|(alias, target)| {
            let rest = match alias.strip_suffix('*') {
                Some(start) => spelt.strip_prefix(start)?,
                None => (alias == spelt).then_some("")?,
            };
            self.module_at(files, &join("", &target.replace('*', rest)))
        });
        aliased.or_else(|| self.in_package(files, from, spelt))
    }

    fn read_name<'a>(&self, files: &Files, name: &'a str) -> Vec<(String, Vec<&'a str>)> {
        let (path, names) =
            name.rsplit_once('#').map_or((name, None), |(path, names)| (path, Some(names.split('.'))));
        Vec::from_iter(
            self.module_at(files, &join("", path))
                .map(|module| (module, names.into_iter().flatten().collect())),
        )
    }

    fn write_name(&self, _files: &Files, path: &RepoPath, name: &str) -> Option<String> {
        Some(if name.is_empty() { path.to_string() } else { format!("{path}#{name}") })
    }
}

impl EcmascriptModules {
    /// `@shop/core/db` is in the sources of `packages/core`, if the manifest there gives that name.
    fn in_package(&self, files: &Files, from: &RepoPath, spelt: &str) -> Option<String> {
        let scope = if spelt.starts_with('@') { spelt.find('/')? + 1 } else { 0 };
        let (name, rest) = spelt.split_at(spelt[scope..].find('/').map_or(spelt.len(), |end| scope + end));
        let parents =
            folders(from.as_str()).flat_map(|around| ["packages", "libs"].map(|it| join(around, it)));
        let parents = parents.filter(|parent| !files.list(parent).is_empty());
        let package = parents.map(|parent| join(&parent, &name[scope..])).find(|package| {
            settings(files, &join(package, "package.json")).is_some_and(|manifest| manifest["name"] == name)
        })?;
        let entry = if rest.is_empty() { "index" } else { rest };
        [join(&package, "src"), package].iter().find_map(|root| self.module_at(files, &join(root, entry)))
    }

    /// `./db.js` may mean `db.ts`, and `./db` either.
    fn module_at(&self, files: &Files, path: &str) -> Option<String> {
        let has_extension = path.rsplit_once('.').is_some_and(|(_, ending)| EXTENSIONS.contains(&ending));
        let file = RepoPath::new(path).ok().filter(|_| has_extension);
        let module = self.module_of(&file.or_else(|| RepoPath::new(&format!("{path}.ts")).ok())?);
        (!files.module(&module).is_empty()).then_some(module)
    }
}

fn settings(files: &Files, path: &str) -> Option<Value> {
    CstRootNode::parse(&files.text(path)?, &Default::default()).ok()?.to_serde_value()
}

/// The `paths` and `baseUrl` of the nearest configuration, as patterns and what they stand for. One
/// with no `paths` has those of a configuration that it extends, or that it refers to beside itself.
fn aliases(files: &Files, from: &RepoPath) -> Vec<(String, String)> {
    let mut nearest =
        folders(from.as_str()).flat_map(|it| ["tsconfig.json", "jsconfig.json"].map(|name| join(it, name)));
    let mut pending = VecDeque::from_iter(nearest.find(|path| files.text(path).is_some()));
    let (mut aliases, mut base) = (Vec::new(), None);
    for _ in 0..CONFIGURATIONS_MAX {
        let Some(path) = pending.pop_front() else { break };
        let Some(settings) = settings(files, &path) else { continue };
        let (here, options) = (folder(&path), &settings["compilerOptions"]);
        base = base.or_else(|| Some(join(here, options["baseUrl"].as_str()?)));
        if let Some(paths) = options["paths"].as_object() {
            for (alias, targets) in paths {
                let targets = targets.as_array().into_iter().flatten().filter_map(Value::as_str);
                aliases.extend(
                    targets.map(|target| (alias.clone(), join(base.as_deref().unwrap_or(here), target))),
                );
            }
            break;
        }
        let extended =
            settings["extends"].as_array().map_or(std::slice::from_ref(&settings["extends"]), Vec::as_slice);
        let extended = extended
            .iter()
            .rev()
            .filter_map(Value::as_str)
            .map(|it| join(here, it.trim_end_matches(".json")) + ".json");
        let referred = settings["references"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| Some(join(here, it["path"].as_str()?)));
        pending.extend(extended.chain(referred.filter(|it| folder(it) == here)));
    }
    aliases.extend(base.map(|base| ("*".to_owned(), join(&base, "*"))));
    aliases
}
