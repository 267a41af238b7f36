// A headless Neovim that takes real keys and answers questions in Lua.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { checkout, eventually, run, tool, write } from "./sandbox.js";

export const versions = { 0.11: tool("nvim-0.11", "nvim"), 0.12: tool("editors", "nvim") };

export const withPlugin = `vim.opt.runtimepath:append(${JSON.stringify(path.join(checkout, "editors/nvim"))})`;

export const withPyright = `
  vim.lsp.config("pyright", {
    cmd = { ${JSON.stringify(path.join(checkout, "node_modules/.bin/pyright-langserver"))}, "--stdio" },
    -- Pulled by Neovim 0.12, Pyright's diagnostics get lost when one types while it starts.
    capabilities = { textDocument = { diagnostic = { dynamicRegistration = false } } },
    filetypes = { "python" },
    root_markers = { ".git" },
  })
  vim.lsp.enable("pyright")`;

export class Neovim {
  /** Starts in `worktree` with `init` as its whole configuration. */
  static async start(sandbox, program, worktree, init, ...files) {
    const socket = sandbox.path(randomUUID().slice(0, 8));
    write(`${socket}.lua`, `dofile(${JSON.stringify(path.join(import.meta.dirname, "neovim.lua"))})\n${init}`);
    const args = ["--headless", "-n", "-i", "NONE", "-u", `${socket}.lua`, "--listen", socket, ...files];
    const child = spawn(program, args, { ...worktree.options, stdio: "ignore" });
    const exit = once(child, "exit");
    const neovim = Object.assign(new Neovim(), { program, socket, options: { ...worktree.options, timeout: 30_000 } });
    neovim.kill = () => (child.kill("SIGKILL"), exit);
    sandbox.onClose(neovim.kill);
    await eventually(() => fs.statSync(socket));
    await eventually(() => neovim.lua("assert(vim.v.vim_did_enter == 1, 'starting')"));
    return neovim;
  }

  type(keys) {
    run(this.program, ["--clean", "--headless", "--server", this.socket, "--remote-send", keys], this.options);
  }

  /** The value of a Lua expression, in which `test` is neovim.lua. */
  lua(expression, ...args) {
    const call = Buffer.from(JSON.stringify({ expression, args })).toString("base64");
    const remote = [
      "--clean",
      "--headless",
      "--server",
      this.socket,
      "--remote-expr",
      `v:lua.test.evaluate('${call}')`,
    ];
    return JSON.parse(run(this.program, remote, this.options));
  }

  /** Runs the code action whose title starts so, at the cursor. */
  async act(title) {
    await eventually(() => this.lua("test.offered(...)", title));
    this.lua("test.act(...)", title);
  }

  /** Waits for a prompt, and answers it with text, with the choice that starts so, or with null to cancel. */
  async answer(text) {
    await eventually(() => this.lua("test.answer(...)", text));
  }
}
