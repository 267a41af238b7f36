// Helix in a terminal, with the configuration in editors/helix. It has no lenses and no prompts.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { assertMergesCleanly, bothAdd, renameOnTrunk, saved } from "./support/collisions.js";
import { cart, checkout, eventually, Sandbox, tool } from "./support/sandbox.js";
import { Terminal } from "./support/terminal.js";

/** Chooses a code action on a line. Tab moves down the menu, whose first row starts out chosen. */
async function choose(helix, line, title) {
  const findRow = () => {
    const rows = helix.screen().split("\n").slice(line);
    // A finding's next step may start with the same words, and go on after a comma.
    const row = rows.findIndex((text) => text.includes(title) && !text.includes(`${title},`));
    assert(row >= 0, helix.screen());
    return row;
  };
  // The menu can open before the action is known.
  const row = await eventually(() => {
    helix.press("Escape");
    helix.type(`${line}gg a`);
    return eventually(findRow, 3);
  });
  helix.press(...Array(row).fill("Tab"), "Enter");
}

describe("the ways out in Helix", () => {
  const sandbox = new Sandbox();
  const [me, mara, jo] = bothAdd(sandbox);
  let helix;
  const enter = (command) => helix.type(`${command}\r`);

  before(() => {
    fs.cpSync(path.join(checkout, "editors/helix"), sandbox.path("home/.config/helix"), { recursive: true });
    helix = new Terminal(sandbox, me, [tool("editors", "hx"), "cart.py"]);
  });
  after(() => sandbox.close());

  it("previews, messages and steps aside", async () => {
    await helix.shows(/mara, who was here first/);
    await choose(helix, 9, "Preview the merge with mara");
    await helix.shows(/theirs \(mara\)[^]*result, with both changes kept/);
    enter(":buffer-close");
    await choose(helix, 9, "Message mara about discount");
    await helix.shows(/this needs a text/);
    enter(':lsp-workspace-command elbow.say "Shall I move mine?"');
    await eventually(() => assert.match(mara.inbox(), /About cart\.py:discount: Shall I move mine/));
    await choose(helix, 9, "Step aside");
    await helix.shows(/def discount[^]*def ship/);
    enter(":write");
    await eventually(() => assert.match(saved(me, "cart.py"), /def discount[^]*def ship/));
    assertMergesCleanly(me);
  });

  it("rebases, and then takes the quick fix", async () => {
    renameOnTrunk(me, jo);
    enter(":open bill.py");
    await choose(helix, 5, "Rebase onto main");
    await helix.shows(/Rebased onto main\. Enter :reload-all/);
    enter(":reload-all");
    await choose(helix, 5, "Replace rate with levy");
    await helix.shows(/tax\.levy\(price\)/);
  });
});

describe("Helix", () => {
  const sandbox = new Sandbox();
  const [me, mara] = sandbox.repository("shop", { "cart.py": cart }, ["me", "mara"]);
  let helix;

  const act = (line, title) => choose(helix, line, title);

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
