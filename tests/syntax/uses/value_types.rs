//! The types of values that have none written, and the arguments that no longer fit.

use super::{Lanes, check};

#[test]
fn an_element_of_a_declared_collection_has_its_type() {
    check(
        "
//- a.py
class Item:
-    def price(self): pass
    def name(self): pass
class Cart:
    items: list[Item]
    by_name: dict[str, Item]
>    def total(self):
>        for item in self.items:
>            item.price() !! Remove Item.price
>        self.items[0].price() !! Remove Item.price
>        self.items[1:].price()
>        for key in self.by_name:
>            key.price()
//- a.ts
class Item {
-  price() {}
  name() {}
}
class Cart {
  items: readonly Item[];
>  total() {
>    for (const item of this.items) item.price(); !! Remove Item.price
>    for (const index in this.items) index.price();
>    this.items[0].price(); !! Remove Item.price
>    this.items.price();
>  }
}
//- a.go
package a
type Item struct {
-\tprice int
\tname string
}
>func total(items []*Item, byName map[string]Item) {
>\tfor _, item := range items { print(item.price) } !! Remove Item.price
>\tfor key := range byName { print(key.price) }
>\tprint(byName[\"a\"].price) !! Remove Item.price
>}
//- src/lib.rs
struct Item {
-    price: u8,
    name: u8,
}
struct Cart { items: Vec<Item>, last: Option<Item> }
>fn total(cart: &Cart) {
>    for item in &cart.items { item.price; } !! Remove Item::price
>    for item in cart.items.iter() { item.price; } !! Remove Item::price
>    for item in cart.items.iter().map(other) { item.price; }
>    if let Some(item) = cart.last.as_ref() { item.price; } !! Remove Item::price
>    cart.items[0].price; !! Remove Item::price
>    cart.items[1..].price;
>}
",
    );
}

#[test]
fn a_value_keeps_its_type_through_a_local_a_pattern_or_a_cast() {
    check(
        "
//- a.ts
class Item {
-  price() {}
  name() {}
}
class Cart {
  best: Item;
-  size: number;
>  total(other: unknown) {
>    const first = this.best;
>    first.price(); !! Remove Item.price
>    const { best } = this;
>    best.price(); !! Remove Item.price
>    const { size } = this; !! Remove Cart.size
>    (other as Item).price(); !! Remove Item.price
>    (this.best as any).price();
>  }
}
//- src/lib.rs
struct Item;
impl Item {
-    fn price(&self) {}
}
struct Cart { best: Item }
>fn total(cart: &Cart) {
>    let Cart { best } = cart;
>    best.price(); !! Remove Item::price
>    let first = &cart.best;
>    first.price(); !! Remove Item::price
>}
",
    );
}

#[test]
fn a_loop_that_they_point_at_another_collection_is_not_judged() {
    check(
        "
//- a.py
class Item:
-    def price(self): pass
    def name(self): pass
def total(items: list[Item], offers):
-    for item in items:
+    for item in offers:
        pass
>        item.price()
",
    );
}

#[test]
fn variants_that_a_function_imports_are_judged() {
    check(
        "
//- src/lib.rs
pub enum Parcel {
-    Shipped { at: u8 },
+    Shipped { at: u8, by: u8 },
    Packed,
+    Lost,
}
-fn old() {}
>fn label(parcel: &Parcel) {
>    use Parcel::*;
>    match parcel { Packed | Shipped { .. } => {} } !! Parcel: it has no arm for `Lost`
>    match parcel { Packed => {} other => {} }
>    if let Shipped { at } = parcel {} !! Parcel::Shipped: it does not give `by`
>    old(); !! Remove old
>}
",
    );
}

#[test]
fn one_of_the_projects_types_does_not_stand_for_another() {
    check(
        "
//- src/lib.rs
struct Settings;
struct Project { settings: Settings }
struct Handle;
impl Deref for Handle {}
-fn load(settings: &Settings) {}
+fn load(project: &Project) {}
>fn run(project: &Project, settings: &Settings, handle: &Handle) {
>    load(settings); !! load: `project` has another type now
>    load(&project.settings); !! load: `project` has another type now
>    load(handle);
>    load(unknown());
>}
//- a.go
package a
type Row struct{}
type Table struct {
-\trows []*Row
+\trows map[string]*Row
\tsums []byte
}
type Point struct {
\tx int
+\ty int
}
>func run() {
>\t_ = Table{rows: make([]*Row, 0)} !! Table: `rows` has another type now
>\t_ = Table{rows: nil, sums: []uint8{}}
>\t_ = Point{1} !! Point: it does not give `y`
>\t_ = Point{x: 1}
>}
",
    );
}

#[test]
fn an_argument_whose_type_they_change_too_still_fits() {
    check(
        "
//- src/lib.rs
struct Settings;
struct Options;
struct Project {
-    settings: Settings,
+    settings: Options,
}
-fn load(settings: &Settings) {}
+fn load(settings: &Options) {}
-struct Cache;
+struct Store;
-fn fill(cache: &Cache) {}
+fn fill(cache: &Store) {}
>fn run(project: &Project) { load(&project.settings); }
-impl Cache {
+impl Store {
>    fn warm(&self) { fill(self); }
}
",
    );
}

#[test]
fn a_java_glob_gives_only_the_types_of_its_own_package() {
    check(
        "
//- src/main/java/shop/Cart.java
package shop;
import static org.junit.Assert.*;
import java.io.*;
-import java.io.Reader;
-import java.util.Deque;
class Cart {
>    Reader reader;
>    Deque items; !! Remove Deque
}
",
    );
}

#[test]
fn a_length_or_a_comment_in_a_go_type_stays_home() {
    for array in ["[4711]", "[(4711 + 7) / 8]", "[+4711]", "[(len(\"secret\"))]", "[] /* secret */ "] {
        let lanes = Lanes::new(&format!(
            "\n//- a.go\npackage a\n-func sum() {{}}\n+func sum(key {array}byte) {{}}\n"
        ));
        let shared = serde_json::to_string(&lanes.their_summary().without_values()).unwrap();
        assert!(shared.contains("key") && !shared.contains("4711") && !shared.contains("secret"), "{shared}");
    }
}
