//! What two lanes both take. The fixtures are those of `uses`: they add the `+` lines, and I the `>` lines.

use elbow::model::RepoPath;
use elbow::syntax::duplicates::{Addition, duplicates, may_share_scope};
use elbow::syntax::uses::{Reexporters, Workspace};

use crate::uses::{Lanes, Tree};

/// Their additions arrive as from a teammate: keyed, and with nothing but their fingerprints.
#[track_caller]
fn check(fixture: &str) {
    let lanes = Lanes::new(fixture);
    let added = |tree: &Tree, path: &RepoPath| -> Vec<Addition> {
        let (before, Some(after)) = (lanes.base.read(path), tree.read(path)) else { return Vec::new() };
        let mut added = Addition::in_file(path, before.as_deref().map(|text| (path, text)), &after).unwrap();
        Reexporters::of(path, tree).extend(&mut added);
        added.into_iter().map(|it| it.keyed(&[7; 32])).collect()
    };
    let (paths, mut found) = (|| lanes.renames.iter().map(|(path, _)| path), Vec::new());
    for path in paths() {
        let (mine, above) = (added(&lanes.mine, path), Reexporters::of(path, &lanes.mine));
        for other in paths().filter(|&it| it == path || may_share_scope(path, it) || above.may_include(it)) {
            let theirs: Vec<_> = added(&lanes.theirs, other).iter().map(|it| it.fingerprint).collect();
            for duplicate in duplicates(&mine, &theirs, other == path) {
                let (mine, free) = (duplicate.mine, duplicate.next_free.map(|it| format!(", take {it}")));
                let line = mine.site.line + 1;
                found.push(format!(
                    "{path}:{line}: {:?} {}{}",
                    mine.what,
                    mine.value,
                    free.unwrap_or_default()
                ));
            }
        }
    }
    lanes.assert_reported(&found);
}

#[test]
fn rust() {
    check(
        "
//- a.rs
+use std::fmt::Write;
+fn double() {}
+#[cfg(unix)]
+fn open() {}
+struct Line { count: u8 }
+impl Pool { fn new() {} fn theirs() {} }
+impl Slot<u8> { fn new() {} }
+impl Display for Pool { fn fmt() {} }
+fn size() {}
enum Code {
+    Lost = 3,
    Sent = 2,
>    Late = 3, !! Number 3, take 4
}
fn make() -> Pool {
    Pool {
+        size: 0,
        idle: 1,
>        size: 0, !! Key size
    };
    Pool {
        idle: 1,
>        size: 0,
    }
}
>use std::io::Write; !! Name Write
>fn double() {} !! Name double
>#[cfg(not(unix))]
>fn open() {}
>struct Line { !! Name Line
>    count: u8,
>}
>impl Pool {
>    fn new() {} !! Name Pool::new
>}
>impl Slot<u16> { fn new() {} }
>impl Display for Pool { fn fmt() {} } !! Name Pool::Display
>mod size {}
",
    );
}

#[test]
fn python_counts_a_silent_redefinition_unless_it_is_the_same_text() {
    check(
        "
//- a.py
+log = logger()
+def total(): return 1
+def _(a): pass
if WINDOWS:
    pass
+    def open(): return 1
else:
    pass
>    def open(): return 2
class Cart:
+    @size.setter
+    def size(self, a): pass
    @property
    def size(self): pass
>    @size.deleter
>    def size(self): pass
RATES = {
+    'tea': 1,
+    'jam': 1,
    'oil': 2,
>    \"tea\": 2, !! Key tea
>    'jam': 1,
}
>log = logger()
>def total(): return 2 !! Name total
>def _(b): pass
",
    );
}

#[test]
fn typescript_also_across_an_index_file() {
    check(
        "
//- src/index.ts
export * from './cart';
export * from './tax';
//- src/cart.ts
export const a = 1;
+export function total() {}
+export function round() {}
+function helper() {}
//- src/tax.ts
+import { Line } from './line';
+interface Rate { a: 1 }
+export function parse(a: string): void;
export function parse(a: unknown) {}
class Tax {
+  get rate() { return 1; }
+  static of() {}
  size = 1;
>  set rate(a) {}
>  of() {}
}
>import { Row as Line } from './row'; !! Name Line
>interface Rate { b: 1 }
>export function total() {} !! Name total
>export function helper() {}
//- src/apart.ts
export const b = 1;
>export function round() {}
",
    );
}

#[test]
fn go_across_the_files_of_a_package() {
    check(
        "
//- db/a.go
package db
+func Open() {}
+func init() {}
+func (p *Pool) Get() {}
+func helper() {}
//- db/poll_linux.go
+package db
+func poll() {}
//- db/b.go
package db
>func Open() {} !! Name Open
>func init() {}
>func (s *Slot) Get() {}
//- db/poll_darwin.go
>package db
>func poll() {}
//- db/a_test.go
>package db_test
>func helper() {}
//- web/a.go
>package db
>func Open() {}
",
    );
}

#[test]
fn overloads_stay_usable() {
    for (file, open, theirs, overload, same, close, name) in [
        ("A.java", "class A {", "void m(int a) {}", "void m(long a) {}", "int m(final int b) {}", "}", "A.m"),
        ("A.cs", "class A {", "void M(int a) {}", "void M<T>(int a) {}", "int M(int b) {}", "}", "A.M"),
        ("a.cc", "class A {", "void m(int a);", "void m(int a) const;", "void m(int b);", "};", "A::m"),
        ("a.kt", "class A {", "fun m(a: Int) {}", "fun B.m(a: Int) {}", "fun m(b: Int) {}", "}", "A.m"),
        ("a.swift", "class A {", "func m(a: Int) {}", "func m(b: Int) {}", "func m(a: Int) {}", "}", "A.m"),
        ("a.rb", "class A", "def m; 1 end", "def self.m; 2 end", "def m; 2 end", "end", "A.m"),
        ("a.php", "<?php class A {", "function m() {}", "public $m;", "function m($a) {}", "}", "A::m"),
        ("a.c", "int a;", "int m() { return 1; }", "int m();", "int m() { return 2; }", "", "m"),
    ] {
        check(&format!("//- {file}\n{open}\n+{theirs}\n>{overload}\n>{same} !! Name {name}\n{close}\n"));
    }
}

#[test]
fn keys_of_data_files_belong_to_one_object() {
    check(
        r#"
//- a.json
[{
+  "tea": 1,
+  "jam": 1,
  "id": 1,
>  "tea": 1, !! Key tea
  "end": 1
}, {
  "id": 2,
>  "jam": 1,
  "end": 1
}]
//- a.yaml
+pests: slug
name: fern
>pests: mite !! Key pests
+soil: peat
...
name: moss
>soil: sand
//- a.toml
[dependencies]
+regex = "1"
serde = "1"
>regex = "2" !! Name dependencies.regex
+[[bin]]
+name = "a"
>[[bin]]
>name = "b"
//- a.sql
CREATE TABLE users (
+  age int,
  id int,
>  age int, !! Name users.age
  name text
);
+ALTER TABLE users ADD COLUMN city text;
>ALTER TABLE users ADD COLUMN town text;
"#,
    );
}

#[test]
fn numbers_count_where_they_must_be_unique_or_continue_a_run() {
    check(
        r#"
//- a.proto
message Order {
+  string gift = 2;
+  string note = 3;
  string id = 1;
>  oneof payment { string card = 2; } !! Number 2, take 4
}
message Refund {
  string id = 1;
>  string cause = 2;
}
//- codes.ts
export const HEAVY = "DEP008";
export const WIDE = "DEP009";
+export const TALL = "DEP010";
>export const LOST = "DEP010"; !! Number "DEP010", take "DEP011"
//- codes.h
#define ERR_FULL 0x0E
#define ERR_GONE 0x0F
+#define ERR_LATE 0x10
>#define ERR_LOST 0x10 !! Number 0x10, take 0x11
//- settings.py
VERSION = 1
WORKERS = 2
+RETRIES = 3
>TIMEOUT = 3
"#,
    );
}

#[test]
fn migrations_take_a_number_or_a_parent_but_no_date() {
    check(
        "
//- shop/migrations/0003_colour.py
+dependencies = [('shop', '0002_price'), ('auth', '0001_start')]
//- shop/migrations/0003_weight.py
>dependencies = [('shop', '0002_price')] !! MigrationNumber 0003, take 0004
//- shop/migrations/0004_size.py
>dependencies = [('shop', '0002_price')] !! MigrationParent 0002_price
//- shop/migrations/0005_owner.py
>dependencies = [('auth', '0001_start')]
//- bank/migrations/0003_limit.py
>dependencies = [('bank', '0002_price')]
//- db/versions/b7_colour.py
+down_revision: str | None = 'a1'
//- db/versions/c3_weight.py
>down_revision = \"a1\" !! MigrationParent a1
//- flyway/V7__colour.sql
+SELECT 1;
//- flyway/V7__weight.sql
>SELECT 1; !! MigrationNumber V7, take V8
//- flyway/V7.1__size.sql
>SELECT 1;
//- sql/000012_colour.up.sql
+SELECT 1;
//- sql/000012_colour.down.sql
>SELECT 1;
//- sql/12_weight.up.sql
>SELECT 1; !! MigrationNumber 12, take 13
//- dated/2027-01-04-tea.sql
+SELECT 1;
//- dated/2027-01-04-jam.sql
>SELECT 1;
//- dated/20270104_tea.sql
+SELECT 1;
//- dated/20270104_jam.sql
>SELECT 1;
",
    );
}
