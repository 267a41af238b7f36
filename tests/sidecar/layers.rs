//! Imports flow one way.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&[&str]; 6] = [
    &["platform"],
    &["model"],
    &["syntax", "lanes", "backend"],
    &["engine"],
    &["lsp", "agent", "serve"],
    &["cli"],
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn a_module_uses_only_the_layers_below_it() {
    let server = Path::new(env!("CARGO_MANIFEST_DIR")).join("server");
    let layer = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    let mut imports = 0;
    for file in sources(&server)
        .iter()
        .filter(|file| file.parent() != Some(&server) && file.extension().is_some_and(|it| it == "rs"))
    {
        let own = file.strip_prefix(&server).unwrap().iter().next().unwrap().to_str().unwrap();
        let own_layer = layer(own).unwrap_or_else(|| panic!("{own} is in no layer"));
        for after in fs::read_to_string(file).unwrap().split("use crate::").skip(1) {
            // `use crate::{a, b}` names several.
            let words = after.split(';').next().unwrap().split(|it: char| !it.is_alphanumeric());
            let count = if after.starts_with('{') { usize::MAX } else { 1 };
            for (used, used_layer) in words.take(count).filter_map(|word| Some((word, layer(word)?))) {
                assert!(used == own || used_layer < own_layer, "{} uses {used}", file.display());
                imports += 1;
            }
        }
    }
    assert!(imports > 100, "only {imports} imports were seen");
}

/// Each Rust file below a folder of `server/`, with its code and without its comments.
fn code_in(folder: &str) -> Vec<(PathBuf, String)> {
    let mut files = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("server").join(folder));
    files.retain(|file| file.extension().is_some_and(|it| it == "rs"));
    assert!(!files.is_empty(), "{folder} has no sources");
    let code = |file: &PathBuf| {
        let text = fs::read_to_string(file).unwrap();
        text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
    };
    files.into_iter().map(|file| (file.clone(), code(&file))).collect()
}

#[track_caller]
fn assert_never_named(folder: &str, forbidden: &[&str]) {
    for (file, code) in code_in(folder) {
        let found =
            code.split(|it: char| !it.is_alphanumeric() && it != '_').find(|it| forbidden.contains(it));
        assert_eq!(found, None, "in {}", file.display());
    }
}

#[test]
fn the_subfolders_of_the_engine_import_one_way() {
    // Every other subfolder may use these, in this order, and none of the others.
    const SHARED: [&str; 3] = ["merging", "assess", "analysis"];
    let engine = Path::new(env!("CARGO_MANIFEST_DIR")).join("server/engine");
    let folders = fs::read_dir(&engine).unwrap().map(|entry| entry.unwrap()).filter(|it| it.path().is_dir());
    let folders: Vec<_> = folders.map(|entry| entry.file_name().into_string().unwrap()).collect();
    let rank = |folder: &str| SHARED.iter().position(|it| *it == folder).unwrap_or(SHARED.len());
    for own in &folders {
        for (file, code) in code_in(&format!("engine/{own}")) {
            let parent = if file == engine.join(own).join("mod.rs") { "super::" } else { "super::super::" };
            for after in ["crate::engine::", parent].iter().flat_map(|start| code.split(start).skip(1)) {
                let used = after.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap();
                let is_folder = folders.iter().any(|it| it == used);
                // What `engine` itself re-exports comes from every folder.
                let is_allowed =
                    if is_folder { used == own || rank(used) < rank(own) } else { rank(own) == SHARED.len() };
                assert!(is_allowed, "{} uses engine::{used}", file.display());
            }
        }
    }
}

#[test]
fn the_analysis_cannot_write() {
    assert_never_named("engine/analysis", &["Engine", "backend", "Backend", "Command"]);
}

#[test]
fn assess_does_no_io() {
    let io =
        ["fs", "io", "process", "Cache", "LocalState", "LaneSnapshot", "Repository", "Drafts", "Outlines"];
    assert_never_named(
        "engine/assess",
        &[&io[..], &["Analysis", "Engine", "metadata", "read_saved"]].concat(),
    );
}

#[test]
fn no_folder_holds_more_than_sixteen_source_files() {
    let mut counts = std::collections::BTreeMap::<_, usize>::new();
    code_in("")
        .iter()
        .for_each(|(file, _)| *counts.entry(file.parent().unwrap().to_owned()).or_default() += 1);
    counts.retain(|_, count| *count > 16);
    assert!(counts.is_empty(), "{counts:?}");
}
