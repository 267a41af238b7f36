// The packaged extension in real VS Code, on a workspace of two repositories.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, describe, it } from "node:test";
import { cart, eventually, markup, markupAsText, Sandbox, write } from "./support/sandbox.js";
import { VsCode } from "./support/vscode.js";

describe("VS Code", () => {
  const sandbox = new Sandbox();
  const [me, mara] = sandbox.repository("shop", { "cart.py": cart }, ["me", "mara"]);
  const fee = "export function fee(): number {\n  return 1;\n}\n";
  const [site, ana] = sandbox.repository("site", { "fee.ts": fee }, ["me", "ana"]);
  const planted = sandbox.path("planted");
  let vscode, page;
  const scene = (name, body) => it(name, () => vscode.withPictureOnFailure(name, body));

  /** VS Code redraws at any moment, so the words and the markup are read together, until the words are there. */
  async function assertPlain(element) {
    const read = (node) => ({
      words: node.innerText,
      rendered: node.querySelectorAll("a[href*='noop'], a[data-href*='noop'], b, .codicon-bug").length,
    });
    const { rendered } = await eventually(async () => {
      const shown = await element.evaluate(read);
      assert.match(shown.words, markupAsText);
      return shown;
    });
    assert.equal(rendered, 0);
  }

  before(async () => {
    mara.edit("cart.py", "item.price", "item.net_price");
    ana.edit("fee.ts", "1", "2");
    write(planted, `#!/bin/sh\ntouch ${planted}.ran\n`);
    fs.chmodSync(planted, 0o755);
    const settings = { "elbow.path": planted };
    me.write(".vscode/settings.json", JSON.stringify(settings));
    const workspace = sandbox.path("both.code-workspace");
    write(workspace, JSON.stringify({ folders: [{ path: me.root }, { path: site.root }], settings }));
    vscode = await VsCode.start(sandbox, { workspace });
    page = vscode.page;
  });
  after(() => sandbox.close());

  scene("runs its own binary, whatever the workspace's settings say", async () => {
    await vscode.file("cart.py").dblclick();
    await vscode.lens("mara").waitFor();
    assert(!fs.existsSync(`${planted}.ran`));
  });

  scene("shows a squiggle, a gutter mark, a badge and a status for a conflict being typed", async () => {
    await vscode.goTo("return sum");
    await page.keyboard.type(" + 1");
    await page.locator(".squiggly-warning").first().waitFor({ state: "attached" });
    await vscode.status.filter({ hasText: "1 conflict" }).waitFor();
    const icons = (marks) => marks.map((mark) => getComputedStyle(mark).backgroundImage).join();
    await eventually(async () => assert.match(await page.locator(".cgmr").evaluateAll(icons), /conflict\.svg/));
    const badge = (label) => getComputedStyle(label, "::after").content;
    await eventually(async () =>
      assert.match(await vscode.file("cart.py").locator(".explorer-item").evaluate(badge), /!/),
    );
  });

  scene("opens their change in the diff editor from the lens", async () => {
    await vscode.lens("mara").click();
    await page.locator(".monaco-diff-editor .modified .view-line", { hasText: "item.net_price" }).first().waitFor();
    await vscode.command("View: Close Editor");
  });

  scene("declares an intent through the input box", async () => {
    await vscode.goTo("return sum");
    await vscode.act("Declare intent");
    await vscode.answer("Charge for shipping");
    await eventually(() => assert.match(me.log(), /Charge for shipping/));
  });

  scene("locks from the palette and releases from the lens", async () => {
    await vscode.goTo("items.append");
    await vscode.command("Elbow: Lock Symbol");
    await vscode.answer("Validate items");
    await eventually(() => assert.deepEqual(me.locks(), ["me cart.py:Cart.add"]));
    await vscode.lens("Release").click();
    await vscode.answer("Items are validated");
    await eventually(() => assert.deepEqual(me.locks(), []));
    assert.match(me.log(), /Validate items[^]*Items are validated|Items are validated[^]*Validate items/);
  });

  scene("keeps other people's words plain in hovers and notifications", async () => {
    mara.elbow("lock", "cart.py:Cart.clear", "--reason", markup);
    await assertPlain(vscode.lens("Locked by mara"));
    await vscode.goTo("items.clear");
    await assertPlain(await vscode.hover("command:noop"));
    await vscode.command("Elbow: Lock Symbol");
    await vscode.answer("Mine");
    await assertPlain(vscode.toast("run"));
    await vscode.command("Notifications: Clear All Notifications");
  });

  scene("serves a second repository, beside the TypeScript server", async () => {
    await vscode.file("fee.ts").dblclick();
    await vscode.goTo("return 1");
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.type(" + missing");
    await page.locator(".squiggly-error").first().waitFor({ state: "attached" });
    await vscode.hover(/ana.* changed fee too, which will conflict/);
  });

  scene("lists collisions, locks and intents in the side view, and a click goes to the place", async () => {
    await vscode.status.click();
    await vscode.row("Cart.total").waitFor();
    await vscode.row("Charge for shipping").waitFor();
    await assertPlain(vscode.row("Cart.clear"));
    await vscode.row("Cart.clear").click({ position: { x: 80, y: 10 } });
    await page.locator(".tab.active", { hasText: "cart.py" }).waitFor();
    await page.locator(".statusbar-item", { hasText: "Ln 11," }).waitFor();
  });

  scene("runs a row's action from its button", async () => {
    await vscode.row("Charge for shipping").hover();
    await vscode.row("Charge for shipping").getByRole("button", { name: "Finish" }).click();
    await vscode.answer("Shipping is charged");
    await eventually(() => assert.match(me.log(), /Shipping is charged/));
  });

  scene("announces a message, lists it in the inbox, and sends one back", async () => {
    mara.elbow("say", "--to", "me", `Net prices ${markup}`);
    await assertPlain(vscode.toast("Net prices"));
    await vscode.row("Cart.clear").click({ position: { x: 80, y: 10 } });
    await vscode.row("Net prices").hover();
    await page.getByRole("button", { name: "Read Inbox" }).click();
    await vscode.lens("Write back to mara").waitFor();
    await vscode.command("View: Close Editor");
    await vscode.row("Net prices").waitFor({ state: "detached" });
    await vscode.command("Elbow: Send a Message");
    await vscode.pick(/^mara/);
    await vscode.answer("Thanks, noted");
    await eventually(() => assert.match(mara.inbox(), /Thanks, noted/));
    await vscode.command("Notifications: Clear All Notifications");
  });

  scene("shows a contract that changes what I rely on, and replies compatible", async () => {
    await vscode.goTo("def total");
    await vscode.act("Rely on Cart.total");
    await vscode.row(/relies on|1 item/).waitFor();
    mara.changeTotal();
    await vscode.row(/Support currencies.*awaits your verdict/).waitFor();
    await vscode.act("Reply compatible");
    await vscode.answer("I will pass one");
    await eventually(() => assert.match(mara.inbox(), /I will pass one/));
    await vscode.row("awaits your verdict").waitFor({ state: "detached" });
  });

  scene("comes back after a crash", async () => {
    const [server] = vscode.servers();
    process.kill(server, "SIGKILL");
    mara.elbow("lock", "cart.py:Cart.__init__");
    await vscode.row("Cart.__init__").waitFor();
    await vscode.status.filter({ hasText: "conflict" }).waitFor();
    assert.equal(vscode.servers().length, 1);
  });

  scene("says so when the configured binary is missing, and starts when that is put right", async () => {
    const machine = sandbox.path("data/Machine/settings.json");
    write(machine, JSON.stringify({ "elbow.path": "~/no-such-elbow" }));
    await vscode.toast("no-such-elbow was not found").waitFor();
    await vscode.status.filter({ hasText: "not running" }).waitFor();
    write(machine, "{}");
    await vscode.status.filter({ hasText: "conflict" }).waitFor();
  });
});
