// Takes the manual's pictures: one made-up afternoon in a small repository, seen in each editor.

import path from "node:path";
import { openPage } from "./support/browser.js";
import { Neovim, versions, withPlugin } from "./support/neovim.js";
import { checkout, Sandbox, write } from "./support/sandbox.js";
import { Terminal } from "./support/terminal.js";
import { VsCode } from "./support/vscode.js";

const files = {
  "pool.py": `class Pool:
    def release(self, connection):
        connection.rollback()
        self.idle.put(connection)

    def close(self):
        while not self.idle.empty():
            self.idle.get().close()

    def acquire(self, timeout=5):
        try:
            return self.idle.get(timeout=timeout)
        except Empty:
            return self.connect()
`,
  "metrics.py": "def count(name):\n    print(name)\n",
  "README.md": "# Pool\n",
};

// Debian has these as fonts-jetbrains-mono and fonts-inter.
const codeFont = "JetBrains Mono NL, JetBrains Mono, monospace";
const interfaceFont = "Inter, sans-serif";

const picture = (name) => path.join(checkout, "docs/images", `${name}.png`);

/** Mara is typing in an editor of her own, Jo has committed, and Kai holds a lock. Returns my worktree. */
async function stage(sandbox) {
  const [me, mara, jo, kai] = sandbox.repository("pool", files, ["me", "mara", "jo", "kai"]);
  for (const [worktree, branch] of [
    [me, "retry"],
    [mara, "fix/leak"],
    [jo, "logging"],
    [kai, "shutdown"],
  ]) {
    worktree.git("branch", "-m", branch);
  }
  jo.edit("pool.py", "connection.rollback()", "connection.reset()");
  jo.edit("metrics.py", "print(name)", "log.info(name)");
  jo.commit("Reset on release");
  kai.write("shutdown.py", "def drain(pool):\n    pool.close()\n");
  kai.elbow("lock", "pool.py:Pool.close", "--reason", "Drain before exit");
  mara.elbow("declare", "--description", "Stop leaking", "--symbol", "pool.py:Pool.acquire");
  jo.elbow("declare", "--description", "Label metrics");
  jo.elbow("contract", "add", "metrics.py:count", "--side", "provides", "--shape", "def count(name, labels)");
  const hers = await Neovim.start(sandbox, versions[0.12], mara, withPlugin, "pool.py");
  hers.type("14Gccraise PoolTimeout(timeout)");
  return me;
}

const editors = {
  async vscode(sandbox, me) {
    const settings = {
      "breadcrumbs.enabled": false,
      "editor.fontFamily": codeFont,
      "editor.fontSize": 14,
      "editor.hover.above": false,
      "editor.minimap.enabled": false,
      "editor.occurrencesHighlight": "off",
      "editor.stickyScroll.enabled": false,
      "workbench.colorTheme": "Dark Modern",
    };
    const page = { viewport: { width: 1280, height: 720 }, deviceScaleFactor: 1.5 };
    const vscode = await VsCode.start(sandbox, { folder: me.root }, { settings, page });
    await vscode.page.addStyleTag({ content: `.monaco-workbench { font-family: ${interfaceFont} !important }` });
    await vscode.file("pool.py").dblclick();
    await vscode.lens("mara").waitFor();
    await vscode.goTo("return self.connect()");
    await vscode.page.keyboard.press("ArrowLeft");
    await vscode.page.keyboard.type("retries=3");
    // VS Code drops a pending lens update when the editor loses the focus.
    await vscode.lens("Will conflict").waitFor();
    await vscode.status.filter({ hasText: "conflict" }).click();
    await vscode.row("Pool.acquire").waitFor();
    await vscode.goTo("return self.connect(");
    await vscode.page.keyboard.press("Home");
    await vscode.hover("PoolTimeout");
    await vscode.page.screenshot({ path: picture("vscode") });
  },

  async neovim(sandbox, me) {
    const size = { columns: 130, rows: 33 };
    const init = sandbox.path("init.lua");
    const options = `
      vim.cmd("set termguicolors background=dark number signcolumn=yes:1 noswapfile laststatus=3 shortmess+=F")
      vim.cmd.colorscheme("catppuccin")
      vim.o.statusline = " %f %m%=%{get(g:, 'elbow_status', '')}   %l:%c "`;
    write(init, withPlugin + options);
    const terminal = new Terminal(sandbox, me, [versions[0.12], "-u", init, "pool.py"], size);
    await terminal.shows(/mara/);
    terminal.type(":Elbow\r");
    await terminal.shows(/Locks/);
    terminal.type(":resize 15 | setlocal nonumber | wincmd p\r14G$iretries=3");
    await terminal.shows(/who was here first[^]*1 conflict/);

    const page = await openPage(sandbox, { viewport: { width: 1600, height: 1000 }, deviceScaleFactor: 1.5 });
    const xterm = path.join(checkout, "node_modules/@xterm/xterm");
    await page.setContent('<div id="screen" style="display: inline-block; padding: 14px; background: #1e1e2e"></div>');
    await page.addStyleTag({ path: path.join(xterm, "css/xterm.css") });
    await page.addStyleTag({ content: ".xterm-viewport { visibility: hidden }" });
    await page.addScriptTag({ path: path.join(xterm, "lib/xterm.js") });
    await page.evaluate(
      async ({ text, font, columns, rows }) => {
        const look = { fontFamily: font, fontSize: 15, theme: { background: "#1e1e2e" } };
        const screen = new window.Terminal({ cols: columns, rows, convertEol: true, ...look });
        screen.open(document.getElementById("screen"));
        await new Promise((written) => screen.write(text, written));
        await new Promise(requestAnimationFrame);
      },
      { text: terminal.screen("-e", "-N").replace(/\n$/, ""), font: codeFont, ...size },
    );
    await page.locator("#screen").screenshot({ path: picture("neovim") });
  },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(editors)) {
  const sandbox = new Sandbox();
  try {
    await editors[name](sandbox, await stage(sandbox));
    console.log(picture(name));
  } finally {
    await sandbox.close();
  }
}
