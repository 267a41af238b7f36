//! Modules named by a relative path, or by an alias from `tsconfig.json`.

use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use super::{Modules, folder, folders, join, stem};
use crate::model::RepoPath;
use crate::syntax::Language;
use crate::syntax::uses::files::Files;

pub struct Specifiers;

const EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"];

impl Modules for Specifiers {
    fn module_of(&self, path: &RepoPath) -> String {
        stem(path, &["index"])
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
        let aliases = files.aliases(here, || aliases(files, from).unwrap_or_default());
        aliases.iter().find_map(|(alias, target)| {
            let rest = match alias.strip_suffix('*') {
                Some(start) => spelt.strip_prefix(start)?,
                None => (alias == spelt).then_some("")?,
            };
            self.module_at(files, &join("", &target.replace('*', rest)))
        })
    }

    fn read_name<'a>(&self, files: &Files, name: &'a str) -> Vec<(String, Vec<&'a str>)> {
        let (path, names) =
            name.rsplit_once('#').map_or((name, None), |(path, names)| (path, Some(names.split('.'))));
        Vec::from_iter(
            self.module_at(files, &join("", path))
                .map(|module| (module, names.into_iter().flatten().collect())),
        )
    }

    fn write_name(&self, _files: &Files, path: &RepoPath, name: &str) -> String {
        if name.is_empty() { path.to_string() } else { format!("{path}#{name}") }
    }
}

impl Specifiers {
    /// `./db.js` may mean `db.ts`, and `./db` either.
    fn module_at(&self, files: &Files, path: &str) -> Option<String> {
        let file = RepoPath::new(path).ok().filter(|file| Language::of(file).is_some());
        let module = self.module_of(&file.or_else(|| RepoPath::new(&format!("{path}.ts")).ok())?);
        (!files.module(&module).is_empty()).then_some(module)
    }
}

/// The `paths` and `baseUrl` of the nearest configuration, as patterns and what they stand for.
fn aliases(files: &Files, from: &RepoPath) -> Option<Vec<(String, String)>> {
    let (folder, text) = folders(from.as_str()).find_map(|folder| {
        Some((
            folder,
            ["tsconfig.json", "jsconfig.json"].iter().find_map(|name| files.text(&join(folder, name)))?,
        ))
    })?;
    let settings = CstRootNode::parse(&text, &Default::default()).ok()?.to_serde_value()?;
    let options = &settings["compilerOptions"];
    let base = join(folder, options["baseUrl"].as_str().unwrap_or_default());
    let mut aliases = Vec::new();
    for (alias, targets) in options["paths"].as_object().into_iter().flatten() {
        let targets = targets.as_array().into_iter().flatten().filter_map(Value::as_str);
        aliases.extend(targets.map(|target| (alias.clone(), join(&base, target))));
    }
    aliases.extend(options["baseUrl"].is_string().then(|| ("*".to_owned(), join(&base, "*"))));
    Some(aliases)
}
