// Neovim with no plugin: two editors on two worktrees, and nothing but vim.lsp.config.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { Neovim, versions } from "./support/neovim.js";
import { cart, eventually, Sandbox } from "./support/sandbox.js";

const init = `
  vim.lsp.config("elbow", { cmd = { "elbow", "lsp" }, root_markers = { ".git" } })
  vim.lsp.enable("elbow")`;

for (const [version, program] of Object.entries(versions)) {
  describe(`plain Neovim ${version}`, () => {
    const sandbox = new Sandbox();
    const [me, mara] = sandbox.repository("shop", { "cart.py": cart }, ["me", "mara"]);
    let mine, hers;
    const findings = (neovim) => neovim.lua("test.diagnostics('elbow')");

    before(async () => {
      mine = await Neovim.start(sandbox, program, me, init, "cart.py");
      hers = await Neovim.start(sandbox, program, mara, init, "cart.py");
    });
    after(() => sandbox.close());

    it("hints at typing that was never saved", async () => {
      hers.type("9GA * 2");
      await eventually(() => assert.match(findings(mine), /^\d+ in-progress .*mara.*unsaved/));
      assert.equal(mara.git("status", "--porcelain"), "");
    });

    it("warns both sides once their edits would conflict", async () => {
      mine.type("9GA + 1<Esc>");
      await eventually(() => assert.match(findings(mine), /^9 will-conflict .*Cart\.total.*mara/));
      await eventually(() => assert.match(findings(hers), /^9 will-conflict /));
    });

    it("locks through a code action, and the other side gets a lens", async () => {
      mine.type("6G");
      await mine.act("Lock Cart.add");
      await eventually(() => assert.deepEqual(me.locks(), ["me cart.py:Cart.add"]));
      await eventually(() => assert.match(findings(hers), /^5 locked /m));
      hers.lua(version === "0.11" ? "vim.lsp.codelens.refresh()" : "vim.lsp.codelens.enable()");
      await eventually(() => assert.match(hers.lua("test.drawn()"), /^5 LspCodeLens .*lock/im));
    });

    it("releases through a code action", async () => {
      await mine.act("Release Cart.add");
      await eventually(() => assert.doesNotMatch(findings(hers), /locked/));
      assert.deepEqual(me.locks(), []);
    });

    it("forgets the typing of an editor that was killed", async () => {
      await hers.kill();
      await eventually(() => assert.equal(findings(mine), ""));
    });
  });
}
