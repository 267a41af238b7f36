// From a collision to its end, without leaving Neovim.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { assertMergesCleanly, bothAdd, failTogether, renameOnTrunk, saved } from "./support/collisions.js";
import { Neovim, versions, withPlugin } from "./support/neovim.js";
import { eventually, Sandbox } from "./support/sandbox.js";

for (const [version, program] of Object.entries(versions)) {
  describe(`the ways out in Neovim ${version}`, () => {
    const sandbox = new Sandbox();
    const [me, mara, jo] = bothAdd(sandbox);
    let neovim;
    const matches = (expression, pattern) => eventually(() => assert.match(neovim.lua(expression) ?? "", pattern));

    before(async () => (neovim = await Neovim.start(sandbox, program, me, withPlugin, "cart.py")));
    after(() => sandbox.close());

    it("opens their copy read-only from a finding's link", async () => {
      await matches("test.diagnostics('elbow')", /will-conflict mara/);
      const link = "vim.diagnostic.get(0)[1].user_data.lsp.relatedInformation[1].location";
      neovim.lua(`vim.lsp.util.show_document(${link}, "utf-8")`);
      await matches("test.text()", /def refund/);
      assert.equal(neovim.lua("vim.bo.modifiable"), false);
      neovim.type(":edit cart.py<CR>");
    });

    it("goes from a conflict to its preview, a message and its reply, a step aside and a clean merge", async () => {
      await matches("test.text()", /def discount/);
      neovim.type("9G");
      await neovim.act("Preview the merge with mara");
      await matches("test.text()", /def discount[^]*def refund/);
      const headings = "vim.tbl_map(function(it) return vim.wo[it].winbar end, vim.api.nvim_tabpage_list_wins(0))";
      const expected = ["mine (me)", "base", "theirs (mara)", "cart.py: result, with both changes kept"];
      assert.deepEqual(neovim.lua(headings), expected);
      assert(neovim.lua("vim.fn.line('.')") > 6);
      neovim.type("q");

      await neovim.act("Message mara about discount");
      await neovim.answer("Shall I move mine?");
      await eventually(() => assert.match(mara.inbox(), /About cart\.py:discount: Shall I move mine\?/));
      mara.elbow("say", "--to", "me", "Yes, please");
      await matches("test.said()", /mara to me: "Yes, please"/);
      await neovim.act("Write back to mara");
      await neovim.answer("Will do");
      await eventually(() => assert.equal(me.elbow("who").unread, 0));

      await neovim.act("Step aside");
      await matches("test.text()", /def discount[^]*def ship/);
      neovim.type("u");
      await matches("test.text()", /def ship[^]*def discount/);
      neovim.type("<C-r>:write<CR>");
      await eventually(() => assert.match(saved(me, "cart.py"), /def discount[^]*def ship\(\):\n {4}return 0\n$/));
      assertMergesCleanly(me);
    });

    it("goes from a rename on the trunk, through the rebase, to the quick fix", async () => {
      renameOnTrunk(me, jo);
      neovim.type(":edit bill.py<CR>5G");
      await matches("test.diagnostics('elbow')", /stale-use main renamed.*Rebase onto main, then call `levy`/);
      await neovim.act("Rebase onto main");
      await eventually(() => assert.match(saved(me, "tax.py"), /def levy/));
      await neovim.act("Replace rate with levy");
      await matches("test.text()", /price \+ tax\.levy\(price\)/);
      await matches("test.diagnostics('elbow')", /^$/);
      assert.doesNotMatch(neovim.lua("vim.fn.execute('messages') .. vim.v.errmsg"), /error|traceback|E\d+:/i);
    });

    it("shows a failed trial at its line, and tries again from there", async () => {
      neovim.type(":write<CR>");
      await eventually(() => assert.match(saved(me, "bill.py"), /levy/));
      failTogether(me, jo);
      neovim.type(":edit notes.txt<CR>2G");
      await matches("test.diagnostics('elbow')", /2 fails-together jo's lane/);
      jo.write("rule", "FIXME\n");
      await neovim.act("Try with jo");
      await matches("test.said()", /Passed: .* on main with me and jo/);
      await matches("test.diagnostics('elbow')", /^$/);
    });
  });
}
