//! Locals, tuples, matches, object literals, and members of classes whose base is unknown.

use super::check;

#[test]
fn a_local_that_goes_breaks_a_new_use_in_its_function() {
    check(
        "
//- a.py
rate = 1
-def total(prices, tax):
+def total(items, tax):
-    rate = 2
-    subtotal = 0
-    carry = 0
+    amount = 0
    pass
>    print(prices) !! total: that local or parameter is gone
>    print(subtotal) !! total: that local or parameter is gone
>    print(tax, rate)
>    carry = 1
>    print(carry)
def other(prices):
>    print(prices)
    pass
//- a.go
package a
func total() {
-\tsum := 1
+\tamount := 1
>\tprint(sum) !! total: that local or parameter is gone
}
",
    );
}

#[test]
fn a_new_variant_breaks_a_match_with_no_arm_for_the_rest() {
    check(
        "
//- src/lib.rs
pub enum Parcel {
    Packed(u8),
    Shipped { at: u8 },
+    Lost,
+    #[cfg(test)]
+    Fake,
}
>fn label(parcel: &Parcel) {
>    match parcel { Parcel::Packed(_) | Parcel::Shipped { .. } => {} } !! Parcel: it has no arm for `Lost`
>    match parcel { Parcel::Packed(1) => {} Parcel::Shipped { .. } => {} _ => {} }
>    match parcel { Parcel::Packed(a) if a > 1 => {} Parcel::Shipped { .. } => {} other => {} }
>}
>impl Parcel {
>    fn size(&self) { match self { Self::Packed(_) => {} Self::Shipped { .. } => {} } } !! Parcel: it has no arm for `Lost`
>}
",
    );
}

#[test]
fn a_longer_tuple_breaks_its_unpacking() {
    check(
        "
//- a.py
-def split(line) -> tuple[str, str]: ...
+def split(line) -> tuple[str, str, int]: ...
-def named() -> tuple[str, str]: ...
+def named() -> Pair: ...
def bare():
-    return 1, 2
+    return 1, 2, 3
>head, rest = split('a') !! split: it takes 2 results of 3
>head, *rest = split('a')
>whole = split('a')
>head, rest = named()
>head, rest = bare() !! bare: it takes 2 results of 3
//- src/lib.rs
-fn split() -> (u8, u8) { todo!() }
+fn split() -> (u8, u8, u8) { todo!() }
>fn run() {
>    let (head, rest) = split(); !! split: it takes 2 results of 3
>    let (head, ..) = split();
>}
",
    );
}

#[test]
fn an_object_literal_has_keys_and_must_fit_its_type() {
    check(
        "
//- a.ts
export const LIMITS = {
-  spare: 2,
  most: 9,
};
export interface Options {
-  retries: number;
  url: string;
+  timeout: number;
+  label?: string;
}
export function open(options: Options) {}
//- b.ts
>import { LIMITS, Options, open } from './a';
>const room = LIMITS.spare; !! Remove LIMITS.spare
>const most = LIMITS.most;
>const fixed: Options = { !! Options: it does not give `timeout`
>  url: 'a',
>  retries: 1, !! Rename Options.retries
>};
>open({ !! Options: it does not give `timeout`
>  url: 'a',
>  retries: 1, !! Rename Options.retries
>});
>open({ ...fixed, url: 'b' });
",
    );
}

#[test]
fn a_class_with_an_unknown_base_loses_its_own_members_but_not_its_overrides() {
    check(
        "
//- a.ts
import { Emitter } from 'some-package';
export class Feed extends Emitter {
-  private age() {}
-  oldestEntry() { return 1; }
-  override removeListener() { return 2; }
-  prependListener() { super.prependListener(); }
-  close() { return 3; }
>  run() {
>    this.age(); !! Remove Feed.age
>    this.oldestEntry(); !! Remove Feed.oldestEntry
>    this.removeListener();
>    this.prependListener();
>    this.close();
>    this.emit();
>  }
}
class Other {
  age() { return this.age(); }
}
",
    );
}

#[test]
fn annotations_name_types_also_in_quotes() {
    check(
        "
//- a.py
-class Cart: ...
>def total(cart: 'Cart'): ... !! Remove Cart
>def carts() -> list[Cart]: ... !! Remove Cart
>def kind(name: Literal['Cart']): ...
",
    );
}
