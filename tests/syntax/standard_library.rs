//! Python's own parser as the judge of our outlines.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use elbow::syntax::Kind;

use crate::parse;

const LIST_DEFINITIONS: &str = r#"
import ast, json, pathlib

def definitions(node, prefix):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
            yield prefix + child.name, child.lineno
            if isinstance(child, ast.ClassDef):
                yield from definitions(child, f"{prefix}{child.name}.")
        else:
            yield from definitions(child, prefix)

modules = sorted(pathlib.Path(ast.__file__).parent.glob("*.py"))[:100]
print(json.dumps({str(path): list(definitions(ast.parse(path.read_bytes()), "")) for path in modules}))
"#;

#[test]
fn outlines_name_exactly_what_ast_finds_in_a_hundred_modules() {
    let output =
        Command::new("python3").args(["-I", "-c", LIST_DEFINITIONS]).output().expect("python3 is needed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let modules: BTreeMap<String, BTreeSet<(String, u32)>> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(modules.len(), 100);
    for (file, expected) in modules {
        let outline = parse("a.py", std::fs::read(&file).unwrap()).outline();
        let found = outline
            .definitions
            .iter()
            .filter(|it| matches!(it.kind, Kind::Class | Kind::Function | Kind::Method));
        let found: BTreeSet<_> = found.map(|it| (it.name.clone(), it.name_line + 1)).collect();
        assert_eq!(found.symmetric_difference(&expected).next(), None, "{file}");
    }
}
