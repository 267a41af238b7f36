// The board in a real browser.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Sandbox, Worktree, cart, eventually } from "../editors/support/sandbox.js";
import { openBoard, serve, waitForLock } from "./support.js";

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
    assert.equal((await fetch(route("lanes"), { headers })).status, 401);
    assert.equal((await fetch(route("action"), { method: "POST", body: '{"action":"heartbeat"}' })).status, 401);
    assert.match((await fetch(server.url)).headers.get("content-security-policy"), /default-src 'none'/);
  });

  test("shows a collision as it comes about, the plan, and who is where", async () => {
    ana.elbow("declare", "--description", "Round totals");
    ana.edit("cart.py", "sum(", "round(");
    bo.edit("cart.py", "sum(", "max(");
    await section("Collisions")
      .locator("summary")
      .filter({ hasText: /ana×bo.*will-conflict.*Cart\.total/ })
      .click();
    await shows("Collisions", "ana was first. Land ana. Then bo rebases and resolves the conflict.");
    await shows("Landing plan", "after ana: fix will-conflict in cart.py");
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

  test("refuses a forced release that arrives after the lock has changed hands", async () => {
    ana.elbow("lock", "cart.py:Cart.clear", "--reason", "About to hand over");
    const waited = waitForLock(sandbox, bo, "cart.py:Cart.clear");
    await shows("Locks and queues", "joined the queue");
    const { promise: status, resolve } = Promise.withResolvers();
    const handOverFirst = async (route) => {
      ana.elbow("release", "--all");
      await waited;
      const response = await route.fetch();
      resolve(response.status());
      await route.fulfill({ response });
    };
    await page.route("**/action", handOverFirst, { times: 1 });
    await page.getByRole("button", { name: "Force release" }).click();
    await page.getByRole("button", { name: "Release", exact: true }).click();
    assert((await status) >= 400);
    assert.deepEqual(me.locks(), ["bo cart.py:Cart.clear"]);
    bo.elbow("release", "--all");
    await page.getByRole("dialog").waitFor({ state: "hidden" });
  });

  test("ends only the lock that it named, and shows a waiter only under the lock in its way", async () => {
    for (const file of ["Dockerfile", "Dockerfile.dev"]) ana.write(file, "FROM scratch\n");
    ana.elbow("lock", "Dockerfile", "Dockerfile.dev", "cart.py:Cart", "cart.py:Cart.clear");
    const waited = waitForLock(sandbox, bo, "Dockerfile", "--new");
    const row = (name) =>
      section("Locks and queues")
        .getByRole("listitem")
        .filter({ has: page.getByText(new RegExp(`^${name}$`)) });
    await row("Dockerfile").getByText("joined the queue").waitFor();
    assert.equal(await section("Locks and queues").getByText("joined the queue").count(), 1);
    await row("cart.py:Cart").getByRole("button").click();
    await page.getByRole("button", { name: "Release", exact: true }).click();
    await page.getByRole("dialog").waitFor({ state: "hidden" });
    assert.deepEqual(me.locks(), ["ana Dockerfile", "ana Dockerfile.dev", "ana cart.py:Cart.clear"]);
    ana.elbow("release", "--all");
    await waited;
    bo.elbow("release", "--all");
  });

  test("drops the lock of a worktree that was removed", async () => {
    const gone = new Worktree(sandbox.path("gone"), sandbox.env);
    me.git("worktree", "add", "-q", gone.root);
    gone.elbow("lock", "cart.py:Cart.clear", "--reason", "Soon gone");
    await shows("Locks and queues", "Soon gone");
    me.git("worktree", "remove", gone.root);
    await section("Locks and queues").getByText("Soon gone").waitFor({ state: "detached" });
  });

  test("does not say that a lane can land because its rival is muted", async () => {
    me.elbow("mute", "bo");
    await shows("Collisions", "No two lanes collide.");
    assert.equal(await section("Who is where").getByText("can land").count(), 0);
    me.elbow("unmute", "bo");
    await shows("Collisions", "will-conflict");
  });

  test("posts a message once, though its answer was lost", async () => {
    await page.route("**/action", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    const input = page.getByLabel("Say something to everyone");
    await input.fill("Only once");
    await input.press("Enter");
    await shows("The room", "Not done");
    await input.press("Enter");
    await eventually(async () => assert.equal(await input.inputValue(), ""));
    assert.equal(bo.inbox().match(/Only once/g).length, 1);
  });

  test("says how old the collisions are while a comparison hangs, and then gives it up", async () => {
    const late = await openBoard(sandbox, "about:blank");
    await late.page.clock.install();
    await late.page.goto(server.url);
    await late.shows("Collisions", "will-conflict");
    const { promise: hangs, resolve } = Promise.withResolvers();
    await late.page.route("**/lanes", resolve);
    await hangs;
    await late.page.clock.fastForward(11_000);
    await late.page.getByText(/is taking long. The plan and the collisions are from/).waitFor();
    assert.equal(await late.page.getByRole("status").textContent(), "Delayed");
    await late.page.clock.fastForward(50_000);
    await late.page.getByText("does not answer within 60 s").waitFor();
    await late.page.unroute("**/lanes");
    await late.page.getByRole("status").getByText("Live").waitFor();
    await late.page.close();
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
    await section("Contracts awaiting a verdict").waitFor({ state: "hidden" });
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
