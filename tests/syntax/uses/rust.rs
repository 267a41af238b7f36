use super::check;

#[test]
fn a_new_parameter_breaks_calls_by_any_route() {
    check(
        r#"
//- Cargo.toml
[workspace.dependencies]
my-store = { path = "store" }
//- store/Cargo.toml
[package]
name = "my-store"
//- store/src/lib.rs
pub mod db;
mod user;
pub use db::{self as database, connect};
//- store/src/db.rs
-pub fn connect(url: &str) {}
+pub fn connect(url: &str, timeout: u32) {}
mod tests {
    use super::*;
>    fn test() { assert_eq!(connect("a"), ()); } !! connect: it does not give `timeout`
}
//- store/src/user/mod.rs
>use crate::db::{self, connect as dial};
>fn run() {
>    dial("a"); !! connect: it does not give `timeout`
>    db::connect("a"); !! connect: it does not give `timeout`
>    super::db::connect("a"); !! connect: it does not give `timeout`
>    crate::database::connect("a"); !! connect: it does not give `timeout`
>    use crate::connect as inner;
>    println!("{:?}", vec![inner("a")]); !! connect: it does not give `timeout`
>    dial("a", 1);
>}
//- store/tests/it.rs
>fn test() { my_store::connect("a"); } !! connect: it does not give `timeout`
//- app/Cargo.toml
[package]
name = "app"
//- app/src/main.rs
>use my_store::db::*;
>fn main() { connect("a"); } !! connect: it does not give `timeout`
"#,
    );
}

#[test]
fn look_alikes_and_compatible_changes_are_quiet() {
    check(
        r#"
//- src/main.rs
mod db;
mod net;
use db::*;
>fn run(pool: impl Any, open: fn()) {
>    net::connect(); // connect()
>    let connect = || "connect()";
>    connect();
>    open();
>    pool.acquire();
>    reformatted(1, 2);
>    borrowed(&String::new());
>    aliased(1);
>    Pool::default();
>    generated();
>}
//- src/net.rs
pub fn connect() {}
//- src/db.rs
-pub fn connect() {}
-pub fn open() {}
-pub fn reformatted(a: u8, b: u8) {}
+pub fn reformatted(
+    first: u8,
+    second: u8,
+) {}
-pub fn borrowed(a: &String) {}
+pub fn borrowed(a: &str) {}
+type Id = u8;
-pub fn aliased(a: u8) {}
+pub fn aliased(a: Id) {}
-pub fn generated() {}
+define! { pub fn generated() {} }
+#[derive(Default)]
pub struct Pool;
impl Pool {
-    pub fn acquire(&self) {}
-    pub fn default() -> Self { Self }
}
"#,
    );
}

#[test]
fn methods_fields_and_variants_count() {
    check(
        "
//- src/lib.rs
mod db;
mod more;
use db::{Pool, State};
>fn run(pool: &Pool, state: State) {
>    pool.acquire(); !! Pool::acquire: it does not give `timeout`
>    Pool::acquire(pool); !! Pool::acquire: it does not give `timeout`
>    pool.elsewhere(); !! Remove Pool::elsewhere
>    pool.size; !! Remove Pool::size
>    pool.size();
>    pool.detached(); !! Pool::detached: it is no longer a method
>    let made = Pool::new();
>    made.acquire(); !! Pool::acquire: it does not give `timeout`
>    Pool { size: 1, idle: 2 }; !! Pool: `size` is no longer accepted
>    Pool { idle: 2, ..made };
>    State::Busy(1); !! State::Busy: it does not give an argument
>    match state {
>        State::Closed => {} !! Remove State::Closed
>        State::Busy(_) => {} !! State::Busy: it does not give an argument
>        State::Busy(..) => {}
>        State::Failed { code } => {} !! State::Failed: it does not give `why`
>        State::Failed { code, .. } => {}
>    }
>}
//- src/more.rs
use crate::db::Pool;
impl Pool {
-    pub fn elsewhere(&self) {}
}
//- src/db.rs
pub struct Pool {
-    pub size: usize,
    pub idle: usize,
}
impl Pool {
    pub fn new() -> Self { todo!() }
    pub fn size(&self) {}
-    pub fn detached(&self) {}
+    pub fn detached() {}
-    pub fn acquire(&self) {}
+    pub fn acquire(&self, timeout: u32) {}
>    fn a(&self) { self.acquire() } !! Pool::acquire: it does not give `timeout`
>    fn c() -> Self { Self { size: 1, idle: 2 } } !! Pool: `size` is no longer accepted
>    fn b(&self) { Self::acquire(self) } !! Pool::acquire: it does not give `timeout`
}
pub enum State {
-    Closed,
-    Busy(u8),
+    Busy(u8, u8),
-    Failed { code: u8 },
+    Failed { code: u8, why: u8 },
}
",
    );
}

#[test]
fn written_types_are_judged() {
    check(
        r#"
//- src/lib.rs
-fn wider(n: u32) {}
+fn wider(n: u64) {}
-fn owned(name: &str) {}
+fn owned(name: String) {}
-fn generic(n: u32) {}
+fn generic<T>(n: T) {}
-fn count() -> u32 { 1 }
+fn count() -> Option<u32> { None }
>fn run(n: u32) -> u32 {
>    wider(1);
>    wider(n); !! wider: `n` has another type now
>    owned("a"); !! owned: `name` has another type now
>    generic(n);
>    count();
>    let total: u32 = count(); !! count: the result has another type now
>    count() !! count: the result has another type now
>}
"#,
    );
}

#[test]
fn a_new_impl_must_follow_the_trait() {
    check(
        "
//- src/lib.rs
mod store;
use store::Store;
>struct Disk;
>impl Store for Disk { !! Store: it does not implement `put`
>    fn get(&self) {} !! Store::get: it has 0 parameters and needs 1
>    fn flush(&self) {} !! Remove Store::flush
>}
>impl Store for u8 { members!(); }
>impl store::Quiet for Disk {}
//- src/store.rs
pub trait Store {
-    fn get(&self);
+    fn get(&self, key: u8);
+    fn put(&self, key: u8, value: u8);
-    fn flush(&self) {}
}
pub trait Quiet {
+    fn provided(&self) {}
}
",
    );
}

#[test]
fn renames_moves_and_privacy_are_told_apart() {
    check(
        "
//- src/lib.rs
mod db;
mod util;
mod parse;
mod user;
mod kept;
pub use parse::parse;
-pub use db::exported;
+pub use util::exported;
-mod before;
+mod after;
//- src/db.rs
-pub struct Old { pub a: u8 }
+pub struct New { pub a: u8 }
-pub fn hidden() {}
+fn hidden() {}
>fn inside() { hidden() }
-pub fn moved() {}
-pub fn exported() {}
//- src/util.rs
+pub fn moved() {}
+pub fn exported() {}
//- src/parse.rs
-pub fn parse() {}
+pub fn parse(text: &str) {}
//- src/before.rs -> src/after.rs
pub fn inside() {}
//- src/kept.rs -> src/kept/mod.rs
pub fn inside() {}
//- src/user.rs
>use crate::db::Old; !! Rename Old
>fn run() {
>    crate::db::moved(); !! Move moved
>    crate::db::hidden(); !! hidden: it is private now
>    crate::exported();
>    crate::parse(); !! parse: it does not give `text`
>    crate::before::inside(); !! Move inside
>    crate::kept::inside();
>}
",
    );
}

#[test]
fn a_module_that_is_kept_by_other_means_is_not_gone() {
    check(
        "
//- src/lib.rs
mod user;
-pub mod inlined;
+pub mod inlined { pub use crate::real::one; }
-pub mod forwarded;
+pub use real::forwarded;
+mod real;
-mod listed;
+declare_all!();
//- src/inlined.rs
-pub fn one() {}
//- src/forwarded.rs -> src/real/forwarded.rs
pub fn two() {}
//- src/listed.rs
pub fn three() {}
//- src/real.rs
+pub mod forwarded;
+pub fn one() {}
//- src/user.rs
>fn run() { crate::inlined::one(); crate::forwarded::two(); crate::listed::three(); }
",
    );
}

#[test]
fn what_a_cfg_may_leave_out_is_not_required() {
    check(
        "
//- src/lib.rs
struct Pool {
    #[allow(unused)]
    size: u8,
+    #[cfg(unix)]
+    socket: u8,
}
-fn open(size: u8) {}
+fn open(size: u8, #[cfg(unix)] socket: u8) {}
-fn close() {}
+fn close(#[allow(unused)] force: bool) {}
>fn run() {
>    Pool { size: 1 };
>    open(1);
>    close(); !! close: it does not give `force`
>}
",
    );
}

#[test]
fn values_are_known_through_pointers_results_and_bounds() {
    check(
        "
//- src/lib.rs
struct Pool;
impl Pool {
    async fn open() -> io::Result<Self> {}
    fn find() -> Option<Pool> {}
-    fn take(&self) {}
+    fn take(&self, key: u8) {}
}
trait Store {
-    fn put(&self);
+    fn put(&self, key: u8);
}
-fn load() {}
+async fn load() {}
>async fn run<S: Store>(shared: Arc<Pool>, boxed: Box<dyn Store>, bound: &S) {
>    shared.take(); !! Pool::take: it does not give `key`
>    boxed.put(); !! Store::put: it does not give `key`
>    bound.put(); !! Store::put: it does not give `key`
>    let pool = Pool::open().await?;
>    pool.take(); !! Pool::take: it does not give `key`
>    Pool::find().unwrap().take(); !! Pool::take: it does not give `key`
>    Pool::find().take();
>    load(); !! load: it is not awaited
>}
",
    );
}

#[test]
fn patterns_count_in_matches_and_without_fields() {
    check(
        "
//- src/lib.rs
enum State {
-    Closed,
-    Idle,
+    Idle(u8),
-    Busy(u8),
+    Busy(u8, u8),
}
>fn run(state: State) {
>    matches!(state, State::Closed | State::Busy(_, _)); !! Remove State::Closed
>    matches!(state, State::Busy(..) if true);
>    if let State::Idle = state {} !! State::Idle: it does not give an argument
>}
",
    );
}

#[test]
fn a_member_that_is_reached_another_way_is_not_gone() {
    check(
        r#"
//- src/lib.rs
+mod more;
struct Split;
struct Outer;
+#[derive(new)]
struct Derived;
struct Blanket;
-impl Split { fn one(&self) {} fn lost(&self, a: u8) {} }
-impl Outer { fn two(&self) {} }
+impl Deref for Outer {}
-impl Derived { fn new() {} }
-impl Blanket { fn three(&self) {} }
+trait Extra { fn three(&self) {} }
trait Base { fn four(&self); }
-trait Store { fn four(&self); }
+trait Store: Base {
+    #[cfg(unix)]
+    fn five(&self);
+}
>impl Store for u8 {}
>fn run(split: Split, outer: Outer, blanket: Blanket, store: &dyn Store) {
>    split.one(); outer.two(); Derived::new(); blanket.three(); store.four();
>    split.lost(1); !! Remove Split::lost
>}
//- src/more.rs
+impl super::Split { fn one(&self) {} }
"#,
    );
}

#[test]
fn a_name_that_needs_no_import_outlives_one() {
    check(
        "
//- src/lib.rs
mod globbed;
-use anyhow::anyhow;
-use std::{collections::HashMap, u32};
>fn one() -> anyhow::Result<u32> {}
>fn two(map: HashMap) {} !! Remove HashMap
//- src/globbed.rs
use std::io::prelude::*;
-use std::io::Read;
>fn run(from: impl Read) {}
",
    );
}
