//! The bodies of functions that are left out of a parse.

use elbow::syntax::Language;
use elbow::syntax::bodies::{bodies, without_lines};

use crate::{extents, parse, path};

/// Empties the bodies in `text`, which must leave its outline as it was.
fn abridged(file: &str, text: &str) -> String {
    let found = bodies(Language::of(&path(file)).unwrap(), text.as_bytes());
    let rest = without_lines(text.as_bytes(), found.iter().map(|body| &body.lines));
    assert_eq!(extents(&parse(file, &rest)), extents(&parse(file, text)));
    String::from_utf8(rest).unwrap()
}

#[test]
fn a_methods_body_goes_and_a_types_body_stays() {
    let text = "\
pub(crate) struct Cart {
    items: Vec<u32>,
}

impl Cart {
    fn total(
        &self,
    ) -> u32 {
        let prices = self.items.iter().copied().filter(|price| *price > 0);
        prices.sum()
    }
}
";
    let rest = abridged("cart.rs", text);
    assert!(rest.contains("items: Vec<u32>") && !rest.contains("prices"), "{rest}");
}

#[test]
fn a_body_that_defines_a_member_stays() {
    let text = "\
class Cart {
  constructor(items) {
    this.items = items;
  }
  total() {
    const prices = this.items.map((item) => item.price * item.quantity);
    return prices.reduce((sum, price) => sum + price, 0);
  }
}
";
    let rest = abridged("cart.js", text);
    assert!(rest.contains("this.items = items") && !rest.contains("prices"), "{rest}");
}

#[test]
fn a_block_that_only_looks_like_a_function_stays() {
    let text = "\
if (typeof window === 'undefined') {
  var prices = require('./prices').filter((price) => price > 0).map(Math.round);
}
";
    assert_eq!(abridged("cart.js", text), text);
}

#[test]
fn an_indented_body_goes_unless_code_elsewhere_relies_on_it() {
    let text = r#"
class Cart:
    def __init__(self, items):
        self.is_empty = len(items) == 0

    def bounds(self):
        return min(self.items), max(self.items)

    async def total(
        self,
    ) -> int:
        """Adds up the prices.

        def is_no_function():
            pass
        """
        prices = [item.price for item in self.items if self.is_empty == False]
        return sum(prices, start=0)

    def receipt(self):
        return """
Thank you
"""
"#;
    let rest = abridged("cart.py", text);
    assert!(["self.is_empty = ", "min(", "Thank you"].iter().all(|it| rest.contains(it)), "{rest}");
    assert!(!rest.contains("prices"), "{rest}");
}

#[test]
fn a_body_may_end_the_file_without_a_line_break() {
    let text = "def total(items):\n    prices = [item.price for item in items]\n    return sum(prices)";
    assert_eq!(abridged("cart.py", text), "def total(items):\n\n    ...\n");
}
