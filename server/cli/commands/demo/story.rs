//! What the demo's made-up people have done.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::engine::{Engine, Identity};
use crate::model::ledger::{Declare, TakeLock};
use crate::model::{Error, ErrorCode, OrError, Result};

pub const FILE: &str = "cart.py";

const CART: &str = r#"from dataclasses import dataclass, field

from tax import tax_on


@dataclass
class Cart:
    prices: list[float] = field(default_factory=list)

    def add(self, price):
        self.prices.append(price)

    def total(self):
        subtotal = sum(self.prices)
        return subtotal + tax_on(subtotal)

    def shipping(self):
        return 0 if self.total() > 50 else 4.95

    def receipt(self):
        lines = [f"{price:8.2f}" for price in self.prices]
        return "\n".join(lines)
"#;

const TAX: &str = "RATE = 0.2


def tax_on(amount):
    return amount * RATE
";

const TEST: &str = r#"import unittest

from cart import Cart


class CartTest(unittest.TestCase):
    def test_add(self):
        cart = Cart()
        cart.add(3)
        self.assertEqual(cart.prices, [3])
"#;

/// It passes alone, and fails once kim's lane has added a line for the tax.
const RECEIPT_TEST: &str = r#"
    def test_a_receipt_has_one_line_for_each_price(self):
        self.assertEqual(len(Cart([3, 4]).receipt().splitlines()), 2)
"#;

pub const TRIED_LANE: &str = "test/receipt";
pub const CHECKS: [&str; 3] = ["python3", "-m", "unittest"];

pub struct Story {
    pub mine: PathBuf,
    pub theirs: PathBuf,
}

pub fn tell(folder: &Path) -> Result<Story> {
    git(folder, &["init", "--quiet", "--initial-branch=main", "shop"])?;
    let kim = Person { root: folder.join("shop") };
    kim.git(&["config", "extensions.worktreeConfig", "true"])?;
    kim.introduce("kim")?;
    kim.write(FILE, CART)?;
    kim.write("tax.py", TAX)?;
    kim.write("test_cart.py", TEST)?;
    kim.commit("Open the shop")?;

    let mara = kim.invite("mara", "fix/rounding")?;
    mara.edit(FILE, "return subtotal + tax_on(subtotal)", "return round(subtotal + tax_on(subtotal), 2)")?;
    mara.commit("Round totals to whole cents")?;

    let noor = kim.invite("noor", "feat/regions")?;
    noor.edit(
        "tax.py",
        "def tax_on(amount):\n    return amount * RATE",
        "def tax_on(amount, region):\n    return amount * region.rate",
    )?;
    noor.edit(FILE, "else 4.95", "else self.region.postage")?;
    let engine = Engine::open(&noor.root, Identity::default())?;
    let description = "Charge tax and postage by region".to_owned();
    engine.declare(Declare { description, symbols: vec!["tax.py:tax_on".parse()?], ..Declare::default() })?;
    engine.lock(TakeLock { symbols: vec!["cart.py:Cart.shipping".parse()?], ..TakeLock::default() }, None)?;

    let ivo = kim.invite("ivo", TRIED_LANE)?;
    ivo.write("test_cart.py", &[TEST, RECEIPT_TEST].concat())?;
    ivo.commit("Test the receipt")?;

    kim.git(&["switch", "--quiet", "--create", "feat/coupons"])?;
    kim.edit(
        FILE,
        "return subtotal + tax_on(subtotal)",
        "return (subtotal + tax_on(subtotal)) * (1 - self.coupon)",
    )?;
    kim.edit(
        FILE,
        "        return \"\\n\"",
        "        lines.append(f\"{tax_on(sum(self.prices)):8.2f} tax\")\n        return \"\\n\"",
    )?;
    Ok(Story { mine: kim.root, theirs: mara.root })
}

struct Person {
    root: PathBuf,
}

impl Person {
    fn invite(&self, name: &str, branch: &str) -> Result<Self> {
        let folder = format!("shop-{name}");
        self.git(&["worktree", "add", "--quiet", "-b", branch, &format!("../{folder}")])?;
        let person = Self { root: self.root.with_file_name(folder) };
        person.introduce(name).map(|()| person)
    }

    fn introduce(&self, name: &str) -> Result<()> {
        self.git(&["config", "--worktree", "user.name", name])?;
        self.git(&["config", "--worktree", "user.email", &format!("{name}@example.com")])
    }

    fn write(&self, path: &str, text: &str) -> Result<()> {
        fs::write(self.root.join(path), text).or_error(ErrorCode::Io, format_args!("write {path}"))
    }

    fn edit(&self, path: &str, old: &str, new: &str) -> Result<()> {
        let text =
            fs::read_to_string(self.root.join(path)).or_error(ErrorCode::Io, format_args!("read {path}"))?;
        self.write(path, &text.replacen(old, new, 1))
    }

    fn commit(&self, subject: &str) -> Result<()> {
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--quiet", "--message", subject])
    }

    fn git(&self, args: &[&str]) -> Result<()> {
        git(&self.root, args)
    }
}

/// Sealed, so that the user's hooks, signing and any repository around us play no part.
fn git(folder: &Path, args: &[&str]) -> Result<()> {
    let mut git = Command::new("git");
    for (variable, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_")) {
        git.env_remove(variable);
    }
    git.env("GIT_CONFIG_GLOBAL", folder.join("no-such-file")).env("GIT_CONFIG_NOSYSTEM", "1");
    let output = git
        .current_dir(folder)
        .args(args)
        .output()
        .or_error(ErrorCode::Git, "run git, which the demo needs")?;
    let cause = String::from_utf8_lossy(&output.stderr);
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| Error::new(ErrorCode::Git, format!("git {} failed: {}", args[0], cause.trim())))
}
