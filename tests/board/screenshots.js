// Takes docs/images/board.png and board-dark.png from a made-up shop with agents at work in it.

import path from "node:path";
import { Sandbox, Worktree, cart, checkout } from "../editors/support/sandbox.js";
import { openBoard, serve, waitForLock } from "./support.js";

const files = {
  "shop/cart.py": cart,
  "shop/tax.py": "def tax(amount):\n    return amount * 0.2\n",
  "shop/db.py": "def connect(url):\n    pool = make(url)\n    pool.warm()\n    pool.check()\n    return pool\n",
  "docs/api.md": "# API\n",
};

const sandbox = new Sandbox();
try {
  const lanes = sandbox.repository("shop", files, ["rounding", "coupons", "regions", "api-docs"]);
  const [rounding, coupons, regions, docs] = lanes;
  const mara = new Worktree(sandbox.path("shop"), sandbox.env);
  mara.setUser("mara");
  const as =
    (worktree, name) =>
    (...args) =>
      worktree.elbow(...args, "--as", name);
  const [otter, heron, lynx] = [as(rounding, "claude-otter"), as(coupons, "codex-heron"), as(regions, "claude-lynx")];

  otter("declare", "--description", "Round totals to whole cents");
  rounding.edit("shop/cart.py", "sum(item.price for item in self.items)", "round(self.subtotal(), 2)");
  rounding.edit("shop/db.py", "make(url)", "make(url, exact=True)");
  otter("lock", "shop/cart.py:Cart.total", "--reason", "Rounding once, at the end");

  heron("declare", "--description", "Apply coupons at checkout");
  coupons.edit("shop/cart.py", "in self.items)", "in self.items) - self.discount");
  coupons.write("shop/checkout.py", "from shop.tax import tax\n\n\ndef due(cart):\n    return tax(cart.total())\n");
  void waitForLock(sandbox, coupons, "shop/cart.py:Cart.total", "--as", "codex-heron");

  lynx("declare", "--description", "Charge tax by region");
  regions.edit("shop/tax.py", "tax(amount)", "tax(amount, region)");
  regions.edit("shop/db.py", "return pool", "return pool.by_region()");
  const shape = ["--shape", "def tax(amount, region)", "--mention", "codex-heron"];
  lynx("contract", "add", "shop/tax.py:tax", "--side", "provides", "--op", "change", ...shape);

  docs.setUser("noor");
  docs.write("docs/api.md", "# API\n\nCarts.\n");
  docs.commit("Describe the cart endpoints");

  mara.elbow("observe");
  lynx("say", "tax() gets a region argument. I will update the callers on main.");
  heron("say", "My new checkout calls it too. I will rebase after you land.");
  otter("ask", "Should half a cent round up, or to the even cent?");

  const { url } = await serve(sandbox, mara, "board");
  const { page, shows } = await openBoard(sandbox, url, { viewport: { width: 1280, height: 600 } });
  await shows("Collisions", "stale-use");
  await shows("Locks and queues", "joined the queue");
  for (const [colorScheme, name] of Object.entries({ light: "board.png", dark: "board-dark.png" })) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: path.join(checkout, "docs/images", name), fullPage: true });
  }
} finally {
  await sandbox.close();
}
