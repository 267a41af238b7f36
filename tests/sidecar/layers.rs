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
