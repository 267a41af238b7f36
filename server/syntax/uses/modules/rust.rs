//! Modules that their parent declares, in crates that Cargo manifests name.

use toml_edit::{DocumentMut, Item};

use super::{Modules, below, folder, folders, join, stem};
use crate::model::RepoPath;
use crate::model::Symbol;
use crate::syntax::uses::files::{Files, Key};

pub struct RustModules;

impl Modules for RustModules {
    fn module_of(&self, path: &RepoPath) -> String {
        stem(path, &["mod", "lib"])
    }

    fn files(&self, files: &Files, module: &str) -> Vec<RepoPath> {
        files.first_of([format!("{module}.rs"), join(module, "mod.rs"), join(module, "lib.rs")])
    }

    fn child(&self, files: &Files, module: &str, name: &str, declared: bool) -> Option<String> {
        // The modules of `main.rs` or `tests/it.rs` stand beside it.
        let places = [join(module, name), join(folder(module), name)];
        places.into_iter().find(|child| declared && !files.module(child).is_empty())
    }

    /// If the module is still declared although its file is gone, a `#[path]` attribute must say where it is.
    fn has_namesake(&self, files: &Files, module: &str) -> bool {
        let (parent, name) = module.rsplit_once('/').unwrap_or(("", module));
        [parent.to_owned(), join(parent, "main")].into_iter().any(|parent| declares(files, parent, name))
    }

    fn keyword(&self, files: &Files, at: &Key, word: &str) -> Option<Key> {
        match word {
            "self" => Some(at.clone()),
            "crate" => Some(Key::module(root(files, &at.module))),
            "super" if at.name.is_empty() => {
                let parent = folder(&at.module);
                Some(Key::module(
                    if files.module(parent).is_empty() || is_in_binary(files, parent, &at.module) {
                        join(parent, "main")
                    } else {
                        parent.to_owned()
                    },
                ))
            }
            "super" => Some(at.outer()),
            _ => None,
        }
    }

    fn global(&self, files: &Files, from: &RepoPath, name: &str) -> Option<String> {
        let libraries = files.aliases(folder(from.as_str()), || libraries(files, from));
        libraries.iter().find(|(known, _)| known == name).map(|(_, module)| module.clone())
    }

    fn is_inside(&self, path: &RepoPath, module: &str) -> bool {
        let module = module.strip_suffix("main").map_or(module, |folder| folder.trim_end_matches('/'));
        module.is_empty()
            || self.module_of(path) == module
            || folders(path.as_str()).any(|folder| folder == module)
    }

    fn read_name<'a>(&self, files: &Files, name: &'a str) -> Vec<(String, Vec<&'a str>)> {
        let names = Symbol::parts(name);
        let mut readings = Vec::new();
        for package in packages(files) {
            let Some((own, library)) = library(files, &package) else { continue };
            let Some((_, rest)) = names.split_first().filter(|(first, _)| ["crate", &own].contains(first))
            else {
                continue;
            };
            readings.extend([library, join(&package, "src/main")].map(|root| (root, rest.to_vec())));
        }
        readings
    }

    fn write_name(&self, files: &Files, path: &RepoPath, name: &str) -> Option<String> {
        let module = self.module_of(path);
        let root = root(files, &module);
        let package = folders(path.as_str()).find_map(|folder| Some((folder, library(files, folder)?.0)));
        let first =
            package.filter(|(folder, _)| !folder.is_empty()).map_or("crate".to_owned(), |(_, own)| own);
        let inside =
            if module == root { "" } else { below(root.strip_suffix("/main").unwrap_or(&root), &module) };
        let parts = [first.as_str()].into_iter().chain(inside.split('/')).chain([name]);
        Some(parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("::"))
    }
}

/// The module that `crate` means in `module`.
fn root(files: &Files, module: &str) -> String {
    if module.rsplit('/').next() == Some("main") || folder(module).ends_with("/bin") {
        return module.to_owned();
    }
    for place in [module].into_iter().chain(folders(module)) {
        if files.exists(&join(place, "lib.rs")) && !is_in_binary(files, place, module) {
            return place.to_owned();
        } else if files.exists(&join(place, "main.rs")) {
            return join(place, "main");
        } else if files.text(&join(place, "Cargo.toml")).is_some() {
            break;
        }
    }
    module.to_owned()
}

/// Whether `module` belongs to the `main.rs` in `place`, and not to the `lib.rs` beside it.
fn is_in_binary(files: &Files, place: &str, module: &str) -> bool {
    let top = below(place, module).split('/').next().unwrap_or_default();
    files.exists(&join(place, "main.rs"))
        && !declares(files, place.to_owned(), top)
        && declares(files, join(place, "main"), top)
}

fn declares(files: &Files, module: String, child: &str) -> bool {
    files.defined(&Key::module(module).inner(child), |_, items| items[0].is_submodule) == Some(true)
}

fn manifest(files: &Files, package: &str) -> Option<DocumentMut> {
    files.text(&join(package, "Cargo.toml"))?.parse().ok()
}

/// A package's library: the name that code uses for it, and its root module.
fn library(files: &Files, package: &str) -> Option<(String, String)> {
    let manifest = manifest(files, package)?;
    let setting = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
    let name = setting("lib", "name").or(setting("package", "name"))?.replace('-', "_");
    let path = RepoPath::new(&join(package, setting("lib", "path").unwrap_or("src/lib.rs"))).ok()?;
    Some((name, RustModules.module_of(&path)))
}

/// The libraries of this repository that a file can name: its own package's, and its path dependencies.
fn libraries(files: &Files, from: &RepoPath) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for package in folders(from.as_str()) {
        let Some(manifest) = manifest(files, package) else { continue };
        let is_own = found.is_empty();
        found.extend(library(files, package).filter(|_| is_own));
        let own = ["dependencies", "dev-dependencies"].map(|table| manifest.get(table).filter(|_| is_own));
        let shared = manifest.get("workspace").and_then(|workspace| workspace.get("dependencies"));
        let tables = own.into_iter().chain([shared]).flatten().filter_map(Item::as_table_like);
        for (name, dependency) in tables.flat_map(|table| table.iter()) {
            let Some(path) = dependency.get("path").and_then(Item::as_str) else { continue };
            let Some((own_name, module)) = library(files, &join(package, path)) else { continue };
            let is_renamed = dependency.get("package").is_some();
            found.push((if is_renamed { name.replace('-', "_") } else { own_name }, module));
        }
    }
    found
}

/// The folders that may hold a package: the root, those right inside it, and the workspace's members.
fn packages(files: &Files) -> Vec<String> {
    let manifest = manifest(files, "").unwrap_or_default();
    let members = manifest.get("workspace").and_then(|workspace| workspace.get("members")?.as_array());
    let mut packages = vec![String::new()];
    for member in members.into_iter().flatten().filter_map(|member| member.as_str()).chain(["*"]) {
        match member.strip_suffix('*') {
            Some(parent) => {
                packages.extend(files.list(&join("", folder(parent))).iter().map(RepoPath::to_string))
            }
            None => packages.push(join("", member)),
        }
    }
    packages.sort();
    packages.dedup();
    packages
}
