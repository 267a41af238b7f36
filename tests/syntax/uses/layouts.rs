//! Imports are followed through the ways that projects are commonly laid out.

use super::check;

#[test]
fn typescript_settings_declarations_and_packages() {
    check(
        r#"
//- tsconfig.base.json
{ "compilerOptions": { "paths": { "~/*": ["./shared/*"] } } }
//- api/tsconfig.json
{ "extends": "../tsconfig.base" }
//- web/tsconfig.json
{ "extends": "./tsconfig.json", "references": [{ "path": "./tsconfig.app.json" }] }
//- web/tsconfig.app.json
{ "compilerOptions": { "paths": { "@/*": ["../shared/*"] } } }
//- packages/core/package.json
{ "name": "@shop/core" }
//- packages/core/src/index.ts
-export const price = 1;
//- shared/db.d.ts
-export function open(): void;
//- shared/types.ts -> shared/types.d.ts
export interface Row {}
//- api/main.ts
>import { open } from "~/db"; !! Remove open
>import { Row } from "~/types";
>import { price } from "@shop/core"; !! Remove price
>import { price as foreign } from "@other/core";
//- web/main.ts
>import { open } from "@/db"; !! Remove open
"#,
    );
}

#[test]
fn a_barrel_loses_what_only_one_of_its_lines_gave() {
    check(
        r#"
//- lib/index.ts
-export * from "./dropped";
-export * from "./deleted";
export * from "./kept";
//- lib/dropped.ts
export const one = 1;
//- lib/deleted.ts
-export const two = 2;
//- lib/kept.ts
export const three = 3;
//- main.ts
>import { one } from "./lib"; !! Remove one
>import { two } from "./lib"; !! Remove two
>import { three } from "./lib";
>import "./lib/deleted"; !! Remove lib/deleted.ts
"#,
    );
}

#[test]
fn python_packages_of_a_monorepo_and_the_standard_library() {
    check(
        "
//- packages/core/src/core/__init__.py
-def rate(): ...
pass
//- packages/core/src/core/gone.py
-pass
//- tools/json.py
-def dumps(): ...
//- tools/inner/main.py
>import json
>import core.gone !! Remove packages/core/src/core/gone.py
>from core import rate !! Remove rate
>json.dumps()
",
    );
}

#[test]
fn go_workspaces_versions_and_platforms() {
    check(
        r#"
//- go.work
use (
	./store
	./app
)
//- store/go.mod
module example.com/go-store/v2
//- store/store.go
package store
-func Open() {}
//- app/go.mod
module example.com/app
//- app/darwin.go
package app
-func dial() {}
+func dial(mach int) {}
//- app/linux.go
package app
import "example.com/go-store/v2"
-import "math/rand"
+import "math/rand/v2"
-import yaml "gopkg.in/yaml.v3"
+import "gopkg.in/yaml.v3"
func dial() {}
>func run() {
>	store.Open() !! Remove Open
>	dial(); rand.Int(); yaml.Marshal()
>}
"#,
    );
}

#[test]
fn a_rust_binary_beside_a_library_and_a_module_with_a_path() {
    check(
        r#"
//- src/lib.rs
+#[path = "unix.rs"]
pub mod system;
>fn run() { system::open(); }
//- src/system.rs -> src/unix.rs
pub fn open() {}
//- src/main.rs
mod cli;
mod user;
-fn helper() {}
//- src/cli.rs
-pub fn parse() {}
fn stays() {}
//- src/user.rs
>use crate::cli::parse; !! Remove parse
>use super::helper; !! Remove helper
"#,
    );
}

#[test]
fn a_dotted_path_leads_through_a_package_with_no_file_of_its_own() {
    check(
        "
//- app/tax.py
-def rate(): ...
+def rate(region): ...
//- main.py
>import app.tax
>app.tax.rate() !! rate: it does not give `region`
",
    );
}

#[test]
fn a_module_at_the_top_hides_its_namesake_in_the_standard_library() {
    check(
        "
//- email.py
HOST = 1
-def send(): ...
//- main.py
>import email
>email.send() !! Remove send
",
    );
}
