// Helix in a terminal, with the configuration in editors/helix. It has no lenses and no prompts.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { cart, checkout, eventually, Sandbox, tool } from "./support/sandbox.js";
import { Terminal } from "./support/terminal.js";

describe("Helix", () => {
  const sandbox = new Sandbox();
  const [me, mara] = sandbox.repository("shop", { "cart.py": cart }, ["me", "mara"]);
  let helix;

  /** Chooses a code action on a line. Tab moves down the menu, whose first row starts out chosen. */
  async function act(line, title) {
    helix.type(`${line}gg a`);
    await helix.shows(new RegExp(title));
    const titles = helix.screen().split("\n").slice(line);
    const row = titles.findIndex((text) => text.includes(title));
    helix.press(...Array(row).fill("Tab"), "Enter");
  }

  before(() => {
    fs.cpSync(path.join(checkout, "editors/helix"), sandbox.path("home/.config/helix"), { recursive: true });
    mara.edit("cart.py", "item.price", "item.net_price");
    helix = new Terminal(sandbox, me, [tool("editors", "hx"), "cart.py"]);
  });
  after(() => sandbox.close());

  it("shows another worktree's change, then a conflict while typing", async () => {
    await helix.shows(/def total.*mara/);
    helix.type("9ggA + 1");
    await helix.shows(/mara.* changed Cart\.total too, which will conflict/);
    helix.press("Escape");
    await helix.shows(/NOR/);
  });

  it("locks and releases through code actions", async () => {
    await act(12, "Lock Cart.clear");
    await eventually(() => assert.deepEqual(me.locks(), ["me cart.py:Cart.clear"]));
    await act(12, "Release Cart.clear");
    await eventually(() => assert.deepEqual(me.locks(), []));
  });

  it("declares an intent with a description", async () => {
    helix.type(':lsp-workspace-command elbow.declare "Keep saved items"');
    helix.press("Enter");
    await eventually(() => assert.match(me.log(), /Keep saved items/));
  });

  it("finishes and declares with no prompt to ask through", async () => {
    const intents = () => me.status().intents.map(({ description }) => description);
    await act(12, 'Finish "Keep saved items"');
    await eventually(() => assert.deepEqual(intents(), []));
    await act(6, "Declare intent");
    await eventually(() => assert.match(intents().join(), /Cart\.add/));
  });

  it("replies to a contract", async () => {
    mara.changeTotal("--mention", "me");
    await helix.shows(/mara.*(currency|currencies|contract)/);
    await act(8, "Reply compatible");
    await eventually(() => assert.match(mara.inbox(), /compatible/));
  });

  it("shows their change", async () => {
    await act(9, "Show their change");
    await helix.shows(/item\.net_price/);
  });
});
