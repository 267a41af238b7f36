use elbow::model::Symbol;
use elbow::syntax::uses::{code_name, shape_matches, symbols_named, uses_of};

use super::{Lanes, path};

const PROJECT: &str = r#"
//- Cargo.toml
[package]
name = "shop"
[workspace]
members = ["crates/*"]
//- src/lib.rs
mod db;
pub use db::Pool;
//- src/db.rs
pub struct Pool { size: u8 }
impl Pool { fn acquire(&self) {} }
//- crates/tax-rules/Cargo.toml
[package]
name = "tax-rules"
//- crates/tax-rules/src/lib.rs
pub fn rate() {}
//- app/__init__.py
from .models import User
//- app/models.py
class User:
    def save(self): ...
//- src/post.ts
export function postMessage() {}
//- go.mod
module example.com/shop
//- shop.go
package shop
func Run() {}
//- pkg/api/a.go
package api
//- pkg/api/handler.go
package api
type Handler struct{}
"#;

fn symbol(text: &str) -> Symbol {
    text.parse().unwrap()
}

#[test]
fn a_code_name_is_the_same_thing_as_its_symbol() {
    let project = Lanes::new(PROJECT).base;
    for (name, place) in [
        ("py:app.models.User", "app/models.py:User"),
        ("py:app.models.User.save", "app/models.py:User.save"),
        ("py:app.models", "app/models.py"),
        ("rust:crate::db::Pool", "src/db.rs:Pool"),
        ("rust:crate::db::Pool::acquire", "src/db.rs:Pool::acquire"),
        ("rust:crate::db::Pool::size", "src/db.rs:Pool::size"),
        ("rust:tax_rules::rate", "crates/tax-rules/src/lib.rs:rate"),
        ("ts:src/post.ts#postMessage", "src/post.ts:postMessage"),
        ("go:pkg/api.Handler", "pkg/api/handler.go:Handler"),
        ("go:shop.Run", "shop.go:Run"),
    ] {
        assert_eq!(symbols_named(name, &project), Some(vec![symbol(place)]), "{name}");
        assert_eq!(code_name(&symbol(place), &project).as_deref(), Some(name));
    }
}

#[test]
fn a_code_name_may_go_through_a_re_export_or_be_only_planned() {
    let project = Lanes::new(PROJECT).base;
    for (name, place) in [
        ("py:app.User", "app/models.py:User"),
        ("rust:shop::Pool", "src/db.rs:Pool"),
        ("go:example.com/shop/pkg/api.Handler", "pkg/api/handler.go:Handler"),
        ("py:app.models.User.delete", "app/models.py:User.delete"),
        ("rust:crate::db::Cache", "src/db.rs:Cache"),
    ] {
        assert_eq!(symbols_named(name, &project), Some(vec![symbol(place)]), "{name}");
    }
    assert_eq!(symbols_named("ts:../outside.ts#a", &project), Some(vec![]));
    assert_eq!(symbols_named("table:messages", &project), None);
}

#[test]
fn a_summary_lists_what_the_lane_does_and_relies_on() {
    let summary = Lanes::new(
        "
//- db.py
def used(a): ...
-def extended(a): ...
+def extended(a, b=1): ...
-def changed(a): ...
+def changed(b, c): ...
-def reformatted(a, b='x'): ...
+def reformatted(a,
+                b=\"x\",): ...
-class Old:
+class New:
    def member(self): ...
-def moved(): ...
-REMOVED = 1
//- util.py
+import db
+def moved(): ...
+class Added:
+    def member(self): db.used(Added()), db.changed(1, 2)
",
    )
    .their_summary();
    let changes: Vec<_> = summary
        .changes()
        .map(|change| {
            format!("{:?} {} {}", change.op, change.symbol, change.new_signature.as_deref().unwrap_or("-"))
        })
        .collect();
    assert_eq!(
        changes,
        [
            "Rename db.py:Old class New",
            "Remove db.py:REMOVED -",
            "Change db.py:changed def changed(b, c)",
            "Extend db.py:extended def extended(a, b=1)",
            "Move db.py:moved def moved()",
            "Add util.py:Added class Added",
        ]
    );
    assert_eq!(summary.relies().collect::<Vec<_>>(), [(&symbol("db.py:used"), "def used(a)")]);
}

#[test]
fn only_what_a_caller_can_tell_is_a_change() {
    let summary = Lanes::new(
        "
//- a.py
-def default(a=1): ...
+def default(a=max(2, 3)): ...
-def keyword(a): ...
+def keyword(b): ...
//- a.rs
-struct Row { id: u32 }
+struct Row { id: u64 }
//- a.ts
-function renamed(a: number) {}
+function renamed(count: number) {}
-function retyped(a: Set<number>) {}
+function retyped(b: Set<string>) {}
-function swapped(a: number, b: number) {}
+function swapped(b: number, a: number) {}
",
    )
    .their_summary();
    let changes = summary.changes().map(|it| format!("{:?} {}", it.op, it.new_signature.as_ref().unwrap()));
    assert_eq!(
        changes.collect::<Vec<_>>(),
        [
            "Extend def default(a=max(2, 3))",
            "Change def keyword(b)",
            "Change struct Row { id: u64 }",
            "Change id: u64",
            "Extend function renamed(count: number)",
            "Change function retyped(b: Set<string>)",
            "Change function swapped(b: number, a: number)",
        ]
    );
}

#[test]
fn the_uses_of_a_symbol_are_found_under_any_alias() {
    let project =
        Lanes::new(&format!("{PROJECT}//- main.py\nfrom app import User as U\nUser()\nU().save()\n")).base;
    let lines = |name| {
        uses_of(&symbol(name), &path("main.py"), &project).iter().map(|site| site.line).collect::<Vec<_>>()
    };
    assert_eq!(lines("app/models.py:User"), [0, 2]);
    assert_eq!(lines("app/models.py:User.save"), [2]);
}

#[test]
fn only_a_signature_is_compared_and_its_formatting_is_not() {
    let python = ("a.py:Pool.get", "def get(self, key: str) -> int");
    let rust = ("a.rs:Pool::get", "pub fn get(&self, key: &str) -> u8");
    let typescript = ("a.ts:post", "export async function post(to: string): Promise<void>");
    let go = ("a.go:Pool.Get", "func (p *Pool) Get(key string) error");
    let grouped = ("a.go:Sum", "func Sum(a, b int, c string)");
    let arrow = ("a.ts:post", "export const post = async (to: string): Promise<void>");
    for ((name, signature), shape, verdict) in [
        (python, "def get(\n    self,\n    key:str,\n)->int:", Some(true)),
        (python, "get(self, key: str) -> int", Some(true)),
        (python, "def get(self, key: bytes) -> int", Some(false)),
        (python, "get takes a key from now on", None),
        (python, "get", None),
        (python, "- def get(self)\n+ def get(self, key)", None),
        (rust, "fn get(&self,key:&str)->u8;", Some(true)),
        (rust, "pub fn get(&self) -> u8 { 1 }", Some(false)),
        (rust, "make `get` fallible", None),
        (typescript, "post(to: string): Promise<void>", Some(true)),
        (typescript, "function post(to: number): Promise<void>", Some(false)),
        (go, "func (pool *Pool) Get(key string) error", Some(true)),
        (go, "Get(key int) error", Some(false)),
        (grouped, "Sum(a int, b int, c string)", Some(true)),
        (grouped, "Sum(a string, b int, c string)", Some(false)),
        (arrow, "function post(to: string): Promise<void>", Some(true)),
        (arrow, "function post(to: number): Promise<void>", Some(false)),
    ] {
        assert_eq!(shape_matches(shape, &symbol(name), signature), verdict, "{shape}");
    }
}
