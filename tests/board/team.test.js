// A team server's board in a real browser, on PostgreSQL and behind a proxy that adds a path prefix.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Sandbox, Worktree, cart, eventually } from "../editors/support/sandbox.js";
import { behindPrefix, openBoard, postgres, serve, team } from "./support.js";

describe("the board of a team server", () => {
  const sandbox = new Sandbox();
  let server, admin, token, join, ana, bo, page, faults, section, shows;

  before(async () => {
    sandbox.repository("shop", { "cart.py": cart, "tax.py": "def tax():\n    return 1\n", "notes.txt": "one\n" }, []);
    const origin = new Worktree(sandbox.path("shop"), sandbox.env);
    const members = Object.entries({ ana: "rounding", bo: "coupons" });
    let clones;
    ({ server, admin, token, join, clones } = await team(sandbox, origin, members, await postgres(sandbox)));
    [ana, bo] = clones;
    ({ page, faults, section, shows } = await openBoard(
      sandbox,
      await behindPrefix(sandbox, server.url, "/tools/elbow"),
    ));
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

  test("shows the collisions of published lanes", async () => {
    ana.edit("cart.py", "sum(", "round(");
    ana.edit("tax.py", "tax()", "tax(region)");
    bo.edit("cart.py", "sum(", "max(");
    bo.write("pay.py", "from tax import tax\n\nDUE = tax()\n");
    for (const clone of [ana, bo]) {
      clone.edit("cart.py", "self.items = []", "self.items = list()");
      clone.status();
    }
    const pairs = section("Collisions").locator("summary");
    await pairs.filter({ hasText: "stale-use" }).filter({ hasText: "will-conflict" }).click();
    assert.equal(await pairs.count(), 1);
    await shows("Collisions", "tax.py:tax");
    await shows("Landing plan", "cannot see the trunk");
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

  test("is the same person, with the same inbox, as a clone that joins later", async () => {
    const cy = join("cy", "docs");
    assert.equal(cy.elbow("say", "Hello").me, "cy");
    ana.elbow("say", "--to", "cy", "Are you there?");
    await shows("Messages for you", "Are you there?");
    await page.getByLabel("Your reply").fill("I am");
    await page.keyboard.press("Enter");
    await eventually(() => assert.match(ana.inbox(), /I am/));
    await page.getByRole("button", { name: "Mark as read" }).click();
    await section("Messages for you").waitFor({ state: "hidden" });
    assert.equal(cy.inbox(), "");
    const actors = ana.elbow("who").actors.filter(({ name }) => name.startsWith("cy"));
    assert.deepEqual(
      actors.map(({ name, lane }) => [name, lane]),
      [["cy", "docs"]],
    );
  });

  test("does not call lanes clear that changed different versions of a file", async () => {
    const origin = new Worktree(sandbox.path("shop"), sandbox.env);
    origin.write("notes.txt", "zero\none\n");
    origin.commit("Add a line");
    const di = join("di", "notes");
    di.edit("notes.txt", "one", "uno");
    ana.edit("notes.txt", "one", "eins");
    for (const clone of [ana, di]) clone.status();
    await shows("Collisions", /Not compared: .* another version of notes.txt/);
  });

  test("signs out, and leaves nothing on the page", async () => {
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByLabel("Token").waitFor();
    assert.doesNotMatch(await page.content(), /rounding/);
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);
    await signIn(token("ana"));
    await page.getByLabel("Say something to everyone").fill("From the board");
    await page.keyboard.press("Enter");
    await eventually(() => assert(bo.elbow("inbox").messages.some((it) => it.from === "ana" && /board/.test(it.text))));
  });

  test("closes when the token is revoked", async () => {
    admin("revoke", "ana");
    await page.getByLabel("Token").waitFor();
    assert.equal(await section("Who is where").isVisible(), false);
    assert.deepEqual(faults, []);
  });
});
