// The ways to install Elbow, each from a copy that holds only what is shipped.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { Neovim, versions } from "./support/neovim.js";
import { cart, checkout, eventually, run, Sandbox, Worktree } from "./support/sandbox.js";

describe("installing", () => {
  const sandbox = new Sandbox();
  after(() => sandbox.close());

  // A repository of the files as they are now, committed or not.
  const source = new Worktree(sandbox.path("elbow"), sandbox.env);
  const files = run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: checkout });
  for (const file of files.split("\0").filter((file) => file && fs.existsSync(path.join(checkout, file)))) {
    fs.cpSync(path.join(checkout, file), path.join(source.root, file));
  }
  source.git("init", "-q", "-b", "main");
  source.setUser("root");
  source.commit("Start");
  const url = pathToFileURL(source.root).href;

  function installAndRunDemo(name, ...from) {
    // With the checkout's target folder and profile, only Elbow itself is compiled.
    const target = process.env.CARGO_TARGET_DIR ?? path.join(checkout, "target");
    const root = sandbox.path(name);
    const args = ["install", "--locked", "--debug", "--target-dir", target, "--root", root, ...from];
    run("cargo", args, { cwd: checkout, env: { ...process.env, CARGO_INCREMENTAL: "0" } });
    const elsewhere = { cwd: sandbox.env.HOME, env: { ...sandbox.env, TMPDIR: sandbox.root } };
    assert.match(run(path.join(root, "bin/elbow"), ["demo"], elsewhere), /will-conflict/);
  }

  it("works with cargo install from a git URL", () => {
    installAndRunDemo("from-git", "--git", url, "elbow");
  });

  it("works with cargo install from the packaged crate", () => {
    const packaged = sandbox.path("package");
    run("cargo", ["package", "--locked", "--no-verify", "--target-dir", sandbox.root], { cwd: source.root });
    const crate = fs.readdirSync(packaged).find((file) => file.endsWith(".crate"));
    run("tar", ["-xzf", crate], { cwd: packaged });
    installAndRunDemo("from-crate", "--path", path.join(packaged, path.basename(crate, ".crate")));
  });

  it("works with the vim.pack lines of the manual", async () => {
    const manual = fs.readFileSync(path.join(checkout, "docs/editors.md"), "utf8");
    const init = manual.match(/```lua\n(vim\.pack[^`]*)```/)[1].replace("/path/to/elbow", url);
    const [me, mara] = sandbox.repository("shop", { "cart.py": cart }, ["me", "mara"]);
    mara.edit("cart.py", "item.price", "item.net_price");
    const agree = "vim.fn.confirm = function() return 1 end";
    const neovim = await Neovim.start(sandbox, versions[0.12], me, `${agree}\n${init}`, "cart.py");
    await eventually(() => assert.match(neovim.lua("test.drawn()"), /LspCodeLens .*mara/));
  });

  it("gives the extension the version of the binary inside it", () => {
    const { version } = JSON.parse(fs.readFileSync(path.join(checkout, "editors/vscode/package.json")));
    assert.equal(run("elbow", ["--version"], { env: sandbox.env }).trim(), `elbow ${version}`);
  });
});
