//! The modules of `server/lanes` import one way.

use std::fs;
use std::path::{Path, PathBuf};

/// Each module may use only those before it.
const ORDER: [&str; 17] = [
    "parallel",
    "text",
    "cache",
    "local_state",
    "git",
    "drafts",
    "routine",
    "history",
    "published",
    "lane",
    "discover",
    "compare",
    "worktree_gaps",
    "landed",
    "whole_lane",
    "export",
    "repository",
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn a_module_of_lanes_uses_only_those_before_it() {
    let lanes = Path::new(env!("CARGO_MANIFEST_DIR")).join("server/lanes");
    let mut imports = 0;
    for file in sources(&lanes).iter().filter(|&file| *file != lanes.join("mod.rs")) {
        let place = |module: &str| {
            let place = ORDER.iter().position(|&it| it == module);
            place.unwrap_or_else(|| panic!("{}: `{module}` is no module in the order", file.display()))
        };
        let relative = file.strip_prefix(&lanes).unwrap().with_extension("");
        let modules: Vec<_> =
            relative.iter().map(|it| it.to_str().unwrap()).filter(|&it| it != "mod").collect();
        let source = fs::read_to_string(file).unwrap();
        for start in ["crate::lanes::".to_owned(), "super::".repeat(modules.len())] {
            for after in source.split(&start).skip(1) {
                let used = after.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap();
                assert!(place(used) <= place(modules[0]), "{} uses {used}", file.display());
                imports += 1;
            }
        }
    }
    assert!(imports > 100, "only {imports} imports were seen");
}
