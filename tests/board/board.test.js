// The board in a real browser.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Sandbox, Worktree, cart, eventually } from "../editors/support/sandbox.js";
import { openBoard, serve, team, waitForLock } from "./support.js";

const hostile = `<img src=x onerror="window.ran=1"><script>window.ran=1</script>`;

describe("the board of one repository", () => {
  const sandbox = new Sandbox();
  const [me, ana, bo] = sandbox.repository("shop", { "cart.py": cart }, ["me", "ana", "bo"]);
  let server, page, faults, section, shows;

  before(async () => {
    server = await serve(sandbox, me, "board");
    ({ page, faults, section, shows } = await openBoard(sandbox, server.url));
  });
  after(() => sandbox.close());

  test("gives nothing away without the token, which leaves the address", async () => {
    await shows("Collisions", "No two lanes collide.");
    assert.equal(new URL(page.url()).hash, "");
    const [route, headers] = [(name) => new URL(name, server.url), { authorization: "Bearer wrong" }];
    assert.equal((await fetch(route("ledger"))).status, 401);
    assert.equal((await fetch(route("picture"), { headers })).status, 401);
    assert.equal((await fetch(route("deed"), { method: "POST", body: '"hello"' })).status, 401);
    assert.match((await fetch(server.url)).headers.get("content-security-policy"), /default-src 'none'/);
  });

  test("maps a collision as it comes about, and says who is where", async () => {
    ana.elbow("declare", "--description", "Round totals");
    ana.edit("cart.py", "sum(", "round(");
    bo.edit("cart.py", "sum(", "max(");
    const row = section("Collisions").getByRole("row", { name: /Cart\.total will-conflict/ });
    await row.waitFor();
    assert.equal(await row.getByRole("img", { name: /^(ana|bo)$/ }).count(), 2);
    await shows("Who is where", "Round totals");
    await shows("Who is where", "collides with bo");
  });

  test("forces a release, which hands the lock to the queue", async () => {
    ana.elbow("lock", "cart.py:Cart.clear", "--reason", "Empty it faster");
    const waited = waitForLock(sandbox, bo, "cart.py:Cart.clear");
    await shows("Locks and queues", "joined the queue");
    await page.getByRole("button", { name: "Force release" }).click();
    await page.getByLabel("Why").fill("Stuck");
    await page.getByRole("button", { name: "Release", exact: true }).click();
    assert.equal(await waited, 0);
    assert.deepEqual(me.locks(), ["bo cart.py:Cart.clear"]);
    assert.match(JSON.stringify(ana.elbow("inbox")), /Stuck/);
  });

  test("stops asking about a lock that has ended meanwhile", async () => {
    await section("Locks and queues").getByText("Empty it faster").waitFor({ state: "detached" });
    await page.getByRole("button", { name: "Force release" }).click();
    await page.getByRole("dialog").waitFor();
    bo.elbow("release", "--all");
    await page.getByRole("dialog").waitFor({ state: "hidden" });
  });

  test("answers a question, and keeps what is typed while the page changes", async () => {
    await page.getByLabel("Send the agents' questions to me").check();
    await shows("Who is where", "observer");
    ana.elbow("ask", "Round half up?");
    await page.getByLabel("Your answer").fill("Half to");
    bo.elbow("ask", "Are coupons in scope?");
    await shows("Open questions", "Are coupons in scope?");
    await page.keyboard.type(" even\n");
    await section("Open questions").getByText("Round half up?").waitFor({ state: "detached" });
    assert.equal(ana.elbow("inbox").messages.at(-1).text, "Half to even");
  });

  test("shows a contract until its verdict is in", async () => {
    ana.elbow("contract", "add", "table:carts.total", "--side", "provides", "--op", "change", "--mention", "bo");
    await shows("Contracts awaiting a verdict", "table:carts.total");
    bo.elbow("reply", "1", "compatible");
    await section("Contracts awaiting a verdict").getByRole("listitem").waitFor({ state: "detached" });
  });

  test("speaks in the room, and says why it could not", async () => {
    const input = page.getByLabel("Say something to everyone");
    await input.fill("x".repeat(9000));
    await input.press("Enter");
    await shows("The room", /Not done: .* at most 8000/);
    assert.equal((await input.inputValue()).length, 9000);
    await input.fill("Lunch");
    await input.press("Enter");
    await eventually(() => assert.match(JSON.stringify(bo.elbow("inbox")), /Lunch/));
  });

  test("shows hostile words as words", async () => {
    const file = "<img src=x onerror=ran=1>.txt";
    ana.write(file, "a\n");
    bo.write(file, "b\n");
    const as = ["--as", "<b>eve</b>"];
    ana.elbow("declare", "--description", hostile, ...as);
    ana.elbow("lock", file, "--reason", hostile, ...as);
    ana.elbow("say", hostile, ...as);
    ana.elbow("ask", hostile + "x".repeat(3000), ...as);
    const item = ["table:x", "--side", "provides", "--op", "add", "--shape", hostile, "--mention", "bo"];
    ana.elbow("contract", "add", ...item, ...as);
    for (const name of ["Who is where", "Locks and queues", "The room", "Open questions", "Contracts"]) {
      await shows(name, hostile);
      await shows(name, "<b>eve</b>");
    }
    await shows("Collisions", file);
    assert.equal(await page.locator("main :is(img, script, b)").count(), 0);
    assert.equal(await page.evaluate(() => window.ran), undefined);
    for (const width of [1280, 400]) {
      await page.setViewportSize({ width, height: 800 });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    }
    assert.deepEqual(faults, []);
  });

  test("follows the system's light or dark", async () => {
    const lightness = async (colorScheme) => {
      await page.emulateMedia({ colorScheme });
      const { color, backgroundColor } = await page.evaluate(() => {
        const { color, backgroundColor } = getComputedStyle(document.body);
        return { color, backgroundColor };
      });
      return [color, backgroundColor].map((rgb) => Number(rgb.match(/\d+/)[0]) > 128);
    };
    assert.deepEqual(await lightness("light"), [false, true]);
    assert.deepEqual(await lightness("dark"), [true, false]);
  });

  test("says how old it is once the server has gone", async () => {
    await server.stop();
    await page.getByText(/does not answer.*What you see is from/).waitFor();
    assert.equal(await page.getByRole("status").textContent(), "Offline");
  });
});

describe("the board of a team server", () => {
  const sandbox = new Sandbox();
  let server, admin, token, ana, bo, page, faults, section, shows;

  before(async () => {
    sandbox.repository("shop", { "cart.py": cart, "tax.py": "def tax():\n    return 1\n" }, []);
    const origin = new Worktree(sandbox.path("shop"), sandbox.env);
    const members = Object.entries({ ana: "rounding", bo: "coupons" });
    let clones;
    ({ server, admin, token, clones } = await team(sandbox, origin, members));
    [ana, bo] = clones;
    ({ page, faults, section, shows } = await openBoard(sandbox, server.url));
  });
  after(() => sandbox.close());

  const signIn = async (token) => {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
  };

  test("asks for a token, and refuses a wrong one", async () => {
    await signIn("elbow_wrong");
    await page.getByText("Refused").waitFor();
    await signIn(token("cy"));
    await shows("Who is where", "ana");
  });

  test("maps the collisions of published lanes", async () => {
    ana.edit("cart.py", "sum(", "round(");
    ana.edit("tax.py", "tax()", "tax(region)");
    bo.edit("cart.py", "sum(", "max(");
    bo.write("pay.py", "from tax import tax\n\nDUE = tax()\n");
    for (const clone of [ana, bo]) {
      clone.edit("cart.py", "self.items = []", "self.items = list()");
      clone.status();
    }
    const rows = section("Collisions").locator("tbody").getByRole("row");
    await rows.filter({ hasText: "tax.py:tax" }).filter({ hasText: "stale-use" }).waitFor();
    await rows.filter({ hasText: "Cart.total" }).filter({ hasText: "will-conflict" }).waitFor();
    assert.equal(await rows.count(), 2);
    await shows("Who is where", "collides with bo/coupons");
  });

  test("is also shown by `elbow board` in a joined clone", async () => {
    const local = await openBoard(sandbox, (await serve(sandbox, bo, "board")).url);
    ana.elbow("lock", "tax.py:tax");
    await local.shows("Locks and queues", "tax.py:tax");
    await local.shows("Collisions", "ana/rounding");
  });

  test("acts under the name of the token's owner", async () => {
    ana.elbow("ask", "Ship it?");
    await page.getByLabel("Your answer").fill("Yes");
    await page.keyboard.press("Enter");
    await eventually(() => assert(ana.elbow("inbox").messages.some((it) => it.from === "cy" && it.text === "Yes")));
  });

  test("closes when the token is revoked", async () => {
    admin("revoke", "cy");
    await page.getByLabel("Token").waitFor();
    assert.equal(await section("Who is where").isVisible(), false);
    assert.deepEqual(faults, []);
  });
});
