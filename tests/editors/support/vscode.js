// Real VS Code, as code-server in Chromium, with the packaged extension installed.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import path from "node:path";
import { openPage } from "./browser.js";
import { binary, checkout, eventually, run, tool, write } from "./sandbox.js";

const quiet = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "editor.quickSuggestions": { other: "off" },
  "files.autoSave": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "telemetry.telemetryLevel": "off",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export class VsCode {
  /** `open` is `{folder}` or `{workspace}`. */
  static async start(sandbox, open, { settings, page: pageOptions } = {}) {
    const vsix = sandbox.path("elbow.vsix");
    const packaging = { ...process.env, PATH: sandbox.env.PATH };
    run(path.join(checkout, "scripts/package-vscode"), [binary, vsix], { env: packaging });
    write(sandbox.path("data/User/settings.json"), JSON.stringify({ ...quiet, ...settings }));

    // The binary is not on PATH, so only the one inside the package can serve.
    const PATH = sandbox.env.PATH.split(path.delimiter).slice(1).join(path.delimiter);
    const env = { ...sandbox.env, PATH, EXTENSIONS_GALLERY: "{}" };
    const program = tool("editors", "code-server");
    const folders = ["--user-data-dir", sandbox.path("data"), "--extensions-dir", sandbox.path("extensions")];
    run(program, [...folders, "--install-extension", vsix], { env });

    const off = ["telemetry", "update-check", "proxy", "workspace-trust"].map((name) => `--disable-${name}`);
    const args = [...folders, ...off, "--bind-addr", "127.0.0.1:0", "--auth", "none"];
    const server = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    sandbox.onClose(() => process.kill(-server.pid, "SIGKILL"));
    let output = "";
    server.stdout.on("data", (data) => (output += data));
    await eventually(() => assert.match(output, /listening on http\S+\s/), 60);

    const page = await openPage(sandbox, { viewport: { width: 1400, height: 1000 }, ...pageOptions });
    await page.goto(`${output.match(/listening on (http\S+)/)[1]}?${new URLSearchParams(open)}`);
    const vscode = Object.assign(new VsCode(), { page, group: server.pid });
    await vscode.status.waitFor();
    return vscode;
  }

  /** Runs a test's body, and leaves a picture of the window behind if it fails. */
  async withPictureOnFailure(name, body) {
    await body().catch(async (error) => {
      const file = path.join(checkout, "target/failures", `${name.replace(/\W+/g, "-")}.png`);
      await this.page.screenshot({ path: file });
      throw error;
    });
  }

  get status() {
    return this.page.locator(".statusbar-item", { hasText: "Elbow" });
  }

  file(name) {
    return this.page.locator(".explorer-folders-view").getByRole("treeitem", { name });
  }

  line(text) {
    return this.page.locator(".view-line", { hasText: text }).first();
  }

  lens(text) {
    return this.page.locator(".codelens-decoration a", { hasText: text }).first();
  }

  row(text) {
    return this.page.locator('[id="workbench.view.extension.elbow"] .monaco-list-row', { hasText: text }).first();
  }

  toast(text) {
    return this.page.locator(".notification-toast", { hasText: text }).first();
  }

  get input() {
    return this.page.locator(".quick-input-widget input:visible").first();
  }

  /** Puts the cursor at the end of the first line that holds `text`. */
  async goTo(text) {
    await this.line(text).click({ position: { x: 700, y: 8 } });
  }

  async command(title) {
    await this.page.keyboard.press("F1");
    await this.input.fill(`>${title}`);
    await this.pick(title);
  }

  async pick(text) {
    await this.page.locator(".quick-input-list .monaco-list-row:visible", { hasText: text }).first().click();
  }

  /** Waits for an input box, which unlike a list of choices says to press Enter. */
  async answer(text) {
    await this.page.locator(".quick-input-message:visible", { hasText: "Enter" }).waitFor();
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  /** Runs a code action from the light bulb's menu, which can open before the actions are known. */
  async act(title) {
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+.");
      await row.waitFor({ timeout: 2000 });
    });
    // An overlay takes clicks until the pointer has moved.
    await row.hover({ force: true });
    await row.click();
  }

  async hover(text) {
    const hover = this.page.locator(".monaco-hover:visible", { hasText: text }).first();
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+k");
      await this.page.keyboard.press("Control+i");
      await hover.waitFor({ timeout: 2000 });
    });
    return hover;
  }

  /** The process ids of this VS Code's Elbow servers. */
  servers() {
    const rows = run("ps", ["-A", "-o", "pgid=,pid=,args="]).split("\n");
    const own = rows.map((row) => row.trim().split(/\s+/)).filter(([group]) => Number(group) === this.group);
    return own.filter((row) => row.slice(2).join(" ").endsWith("elbow lsp")).map(([, pid]) => Number(pid));
  }
}
