//! Finds the folders of the user's worktrees from which Python would import, as after `pip install -e`.
//!
//! It only tells where a trial must look closely. Whether the command reads those folders is then tried.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Each folder is relative to its worktree, and ends in a slash unless it is the top.
pub fn imported_folders(worktrees: &[&Path], command: &[String]) -> BTreeSet<String> {
    let linked = site_packages(command).into_iter().flat_map(|folder| linked_from(&folder));
    let relative = |folder: PathBuf| {
        let folder = dunce::canonicalize(folder).ok()?;
        // One worktree may lie inside another.
        let inside = worktrees.iter().filter_map(|root| folder.strip_prefix(root).ok());
        let inside = inside.min_by_key(|it| it.as_os_str().len())?;
        Some(inside.iter().map(|name| format!("{}/", name.to_string_lossy())).collect())
    };
    paths_in("PYTHONPATH")
        .into_iter()
        .chain(linked)
        .filter(|it| it.is_absolute())
        .filter_map(relative)
        .collect()
}

/// Those of every Python that the command may start.
fn site_packages(command: &[String]) -> Vec<PathBuf> {
    let programs = command.iter().flat_map(|it| it.split_whitespace()).map(Path::new);
    let mut bin = paths_in("PATH");
    bin.extend(programs.filter(|it| it.is_absolute()).filter_map(Path::parent).map(Path::to_owned));
    let mut prefixes: BTreeSet<_> = bin.iter().filter_map(|it| it.parent()).map(Path::to_owned).collect();
    // A version manager's shims lie beside the versions that they start.
    let versions: Vec<_> = prefixes.iter().flat_map(|it| children(&it.join("versions"))).collect();
    prefixes.extend(versions.into_iter().chain(paths_in("VIRTUAL_ENV")).chain(paths_in("CONDA_PREFIX")));
    prefixes.extend(env::home_dir().map(|home| home.join(".local")));
    let is_python =
        |folder: &PathBuf| folder.file_name().is_some_and(|it| it.to_string_lossy().starts_with("py"));
    let libraries =
        prefixes.iter().flat_map(|it| children(&it.join("lib")).filter(is_python).chain([it.join("Lib")]));
    libraries.flat_map(|it| ["site-packages", "dist-packages"].map(|name| it.join(name))).collect()
}

/// Installers write a path on a line of its own, or in quotes in a module that finds the package.
fn linked_from(site_packages: &Path) -> Vec<PathBuf> {
    let is_link = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".pth")
            || name.ends_with(".egg-link")
            || (name.starts_with('_') && name.contains("editable"))
    };
    let texts: Vec<_> = children(site_packages).filter(is_link).flat_map(fs::read_to_string).collect();
    let paths = texts.iter().flat_map(|text| text.split(['\r', '\n', '\'', '"'])).map(Path::new);
    let folder = |path: &Path| Some(if path.is_dir() { path } else { path.parent()? }.to_owned());
    paths.filter(|path| path.is_absolute()).filter_map(folder).collect()
}

fn paths_in(variable: &str) -> Vec<PathBuf> {
    env::var_os(variable).iter().flat_map(env::split_paths).collect()
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path())
}
