// The Neovim plugin, on the runtime path with no setup(), beside Pyright.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { Neovim, versions, withPlugin, withPyright } from "./support/neovim.js";
import { cart, checkout, eventually, markup, markupAsText, Sandbox } from "./support/sandbox.js";

for (const [version, program] of Object.entries(versions)) {
  describe(`the plugin in Neovim ${version}`, () => {
    const sandbox = new Sandbox();
    const [me, mara] = sandbox.repository("shop", { "cart.py": cart, NOTES: "one\n" }, ["me", "mara"]);
    let neovim;
    const matches = (expression, pattern) => eventually(() => assert.match(neovim.lua(expression) ?? "", pattern));
    const lacks = (expression, pattern) => eventually(() => assert.doesNotMatch(neovim.lua(expression), pattern));

    before(async () => {
      mara.edit("cart.py", "item.price", "item.net_price");
      neovim = await Neovim.start(sandbox, program, me, `${withPlugin}\n${withPyright}`, "cart.py");
    });
    after(() => sandbox.close());

    it("draws a lens and a sign for another worktree's change", async () => {
      await matches("test.drawn()", /^8 LspCodeLens .*mara/m);
      await matches("test.drawn()", /^\d+ ElbowWork/m);
    });

    it("draws the warning while still in insert mode, beside the other server's", async () => {
      neovim.type("9GA + shipping");
      await matches("test.drawn()", /^9 DiagnosticVirtualTextWarn .*mara/m);
      await matches("test.drawn()", /^9 ElbowConflict/m);
      await matches("test.diagnostics('Pyright')", /"shipping" is not defined/);
      await matches("vim.g.elbow_status", /1 conflict/);
      assert.equal(neovim.lua("vim.fn.mode()"), "i");
      neovim.type("<Esc>");
    });

    it("opens their change from the lens, in a diff split that q closes", async () => {
      neovim.type("8G<Cmd>lua vim.lsp.codelens.run()<CR>");
      await neovim.answer("Will conflict");
      await matches("test.text()", /item\.net_price/);
      assert.match(neovim.lua("test.text(vim.fn.win_getid(1))"), /item\.price/);
      assert.deepEqual(neovim.lua("{ vim.wo.diff, vim.bo.modifiable, vim.bo.filetype }"), [true, false, "python"]);
      neovim.type("q");
      await matches("test.text()", /shipping/);
    });

    it("does nothing when a prompt is cancelled", async () => {
      neovim.type("12G:Elbow lock<CR>");
      await neovim.answer(null);
      neovim.type("6G:Elbow lock Validate items<CR>");
      await eventually(() => assert.deepEqual(me.locks(), ["me cart.py:Cart.add"]));
    });

    it("refreshes the lens over a lock, and releases through it", async () => {
      await matches("test.drawn()", /^5 LspCodeLens .*Release/m);
      await matches("test.drawn()", /^5 ElbowOwnLock/m);
      neovim.type("5G<Cmd>lua vim.lsp.codelens.run()<CR>");
      await neovim.answer("Items are validated");
      await lacks("test.drawn()", /Release|ElbowOwnLock/);
      assert.deepEqual(me.locks(), []);
      assert.match(me.log(), /Items are validated/);
    });

    it("declares an intent through vim.ui.input", async () => {
      neovim.type("9G");
      await neovim.act("Declare intent");
      await neovim.answer("Charge for shipping");
      await eventually(() => assert.match(me.log(), /Charge for shipping/));
    });

    it("keeps the status up to date in the quickfix list, whose rows lead to their place", async () => {
      neovim.type("gg:Elbow status<CR>");
      await matches("test.text()", /Charge for shipping/);
      assert.equal(neovim.lua("vim.bo.buftype"), "quickfix");
      assert.doesNotMatch(neovim.lua("test.text()"), /^ {4}cart\.py/m);
      neovim.type(":Elbow status all<CR>");
      await matches("test.text()", /^ {4}cart\.py/m);
      mara.elbow("lock", "cart.py:Cart.clear", "--reason", markup);
      await matches("test.text()", /Cart\.clear/);
      neovim.type("/Cart.clear<CR><CR>");
      await matches("vim.api.nvim_get_current_line()", /def clear/);
    });

    it("offers a row's actions", async () => {
      neovim.type(":copen<CR>gg/Charge for shipping<CR>:Elbow actions<CR>");
      await neovim.answer("Finish");
      await neovim.answer("Shipping is charged");
      await eventually(() => assert.match(me.log(), /Shipping is charged/));
      neovim.type(":cclose<CR>");
    });

    it("shows other people's words as they wrote them", async () => {
      neovim.type("12G:Elbow lock Mine<CR>");
      await matches("test.said()", markupAsText);
      await matches("test.drawn()", markupAsText);
      assert.deepEqual(me.locks(), ["mara cart.py:Cart.clear"]);
    });

    it("lists a message in the inbox at once, and announces it when insert mode ends", async () => {
      neovim.type(":Elbow<CR>");
      await matches("vim.bo.buftype", /quickfix/);
      neovim.type("<C-w>pi");
      mara.elbow("say", "--to", "me", "Prices are net now");
      await matches("test.text(vim.fn.getqflist({ winid = 0 }).winid)", /^Inbox[^]*Prices are net now/m);
      assert.doesNotMatch(neovim.lua("test.said()"), /Prices are net now/);
      neovim.type("<Esc>");
      await matches("test.said()", /mara.*Prices are net now/);
      neovim.type(":Elbow inbox<CR>");
      await lacks("test.text(vim.fn.getqflist({ winid = 0 }).winid)", /^Inbox/m);
      await matches("test.text()", /^mara to me: "Prices are net now"/m);
      neovim.type(":buffer cart.py<CR>:cclose<CR>");
    });

    it("sends a message to someone chosen through vim.ui.select", async () => {
      neovim.type(":Elbow say Thanks, noted<CR>");
      await neovim.answer("mara");
      await eventually(() => assert.match(mara.inbox(), /Thanks, noted/));
    });

    it("shows a contract that changes what I rely on, and replies compatible", async () => {
      neovim.type("8G:Elbow rely<CR>");
      await matches("test.said()", /relies on .*Cart\.total/);
      mara.changeTotal();
      await matches("test.diagnostics('elbow')", /^\d+ contract .*mara/m);
      neovim.type(":Elbow<CR>");
      await matches("test.text()", /^Contracts[^]*Support currencies .*awaits your verdict/m);
      neovim.type("<C-w>p");
      await neovim.act("Reply compatible");
      await neovim.answer("I will pass one");
      await eventually(() => assert.match(mara.inbox(), /I will pass one/));
      await lacks("test.text(vim.fn.getqflist({ winid = 0 }).winid)", /awaits your verdict/);
      neovim.type(":cclose<CR>");
    });

    it("checks a file that has no file type", async () => {
      mara.edit("NOTES", "one", "hers");
      neovim.type(":split NOTES<CR>ccmine<Esc>");
      await matches("test.diagnostics('elbow')", /^1 will-conflict/);
      assert.equal(neovim.lua("vim.bo.filetype"), "");
      neovim.type(":quit!<CR>");
    });

    it("withdraws the unsaved work of a buffer that :file renames", async () => {
      const seenByMara = () =>
        mara
          .status()
          .collisions.map(({ symbol }) => symbol)
          .join();
      neovim.type(":split NOTES<CR>ccmine<Esc>");
      await eventually(() => assert.match(seenByMara(), /NOTES/));
      neovim.type(":file OTHER<CR>");
      await eventually(() => assert.doesNotMatch(seenByMara(), /NOTES/));
      await eventually(() => assert.equal(neovim.lua("#vim.lsp.get_clients({ name = 'elbow', bufnr = 0 })"), 1));
      neovim.type(":bwipeout!<CR>");
    });

    it("shows messages that come together as one, so that none replaces another", async () => {
      neovim.lua("vim.iter({ 'One', 'Two' }):each(function(it) require('elbow.dialogs').notify(it, 2) end)");
      await matches("test.notifications[#test.notifications]", /One\nElbow: Two/);
    });

    it("comes back after a crash, and after :Elbow restart", async () => {
      const client = "vim.lsp.get_clients({ name = 'elbow' })[1].id";
      const crash = () => neovim.lua("test.crash_elbow()");
      for (const interrupt of [crash, () => neovim.type(":Elbow restart<CR>")]) {
        const first = neovim.lua(client);
        interrupt();
        await eventually(() => assert.notEqual(neovim.lua(client), first));
        await matches("test.drawn()", /^9 ElbowConflict/m);
        await eventually(() =>
          assert.equal(neovim.lua("test.diagnostics('elbow')").match(/will-conflict/g)?.length, 1),
        );
      }
    });

    it("completes its subcommands, and its help names each one", async () => {
      assert.deepEqual(neovim.lua("vim.fn.getcompletion('Elbow rele', 'cmdline')"), ["release", "release-all"]);
      assert.deepEqual(neovim.lua("vim.fn.getcompletion('silent vert Elbow status ', 'cmdline')"), ["all"]);
      assert.deepEqual(neovim.lua("vim.fn.getcompletion('Elbow reply de', 'cmdline')"), ["depends-on"]);
      neovim.type(":help elbow<CR>");
      await matches("test.text()", /^\*elbow\.txt\*/);
      const help = neovim.lua("test.text()");
      for (const name of neovim.lua("vim.fn.getcompletion('Elbow ', 'cmdline')")) {
        assert.match(help, new RegExp(`^:Elbow ${name}\\s`, "m"));
      }
      neovim.type(":quit<CR>");
    });

    it("has a subcommand for each of the server's commands, as VS Code has a palette entry", () => {
      const read = (file) => fs.readFileSync(path.join(checkout, "editors", file), "utf8");
      const named = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name).sort();
      const server = "vim.lsp.get_clients({ name = 'elbow' })[1].server_capabilities";
      const commands = neovim.lua(server).executeCommandProvider.commands.sort();
      assert.deepEqual(named(read("nvim/lua/elbow/commands.lua"), /at_cursor\("(.+)"\)/g), commands);
      const palette = JSON.parse(read("vscode/package.json")).contributes.commands.filter((it) => it.enablement);
      assert.deepEqual(palette.map(({ command }) => command).sort(), commands);
    });

    it("shows the doctor's checks in :checkhealth", async () => {
      const { checks } = me.elbow("doctor");
      neovim.type(":checkhealth elbow<CR>");
      await matches("test.text()", new RegExp(`OK Running[^]*${checks.at(-1).name}: `));
      assert.doesNotMatch(neovim.lua("test.text()"), /ERROR/);
    });

    it("raised no Lua error", () => {
      assert.doesNotMatch(neovim.lua("vim.fn.execute('messages') .. vim.v.errmsg"), /error|traceback|E\d+:/i);
    });

    it("draws each lens once for a user who has turned lenses on", async () => {
      const refresh = "vim.api.nvim_create_autocmd('CursorMoved', { command = 'lua vim.lsp.codelens.refresh()' })";
      const lenses = version === "0.11" ? refresh : "vim.lsp.codelens.enable()";
      neovim = await Neovim.start(sandbox, program, me, `${withPlugin}\n${lenses}`, "cart.py");
      await matches("test.drawn()", /^11 LspCodeLens/m);
      neovim.type("j");
      mara.elbow("lock", "cart.py:Cart.add");
      await matches("test.drawn()", /^5 LspCodeLens/m);
      assert.equal(neovim.lua("test.drawn()").match(/^11 LspCodeLens .*mara/gm).length, 1);
    });

    it("takes a command that comes with the file, before the server has started", async () => {
      neovim = await Neovim.start(sandbox, program, me, withPlugin, "cart.py", "+3", "+Elbow lock At once");
      await eventually(() => assert(me.locks().includes("me cart.py:Cart.__init__"), neovim.lua("test.said()")));
    });

    it("says so when the binary is missing", async () => {
      const init = `${withPlugin}\nrequire("elbow").setup({ path = "~/no-such-elbow" })`;
      neovim = await Neovim.start(sandbox, program, me, init, "cart.py");
      await matches("test.said()", /no-such-elbow was not found/);
      assert.equal(neovim.lua("vim.g.elbow_level"), "unchecked");
    });
  });
}
