// What scripts/package makes, each installed outside the checkout and run with no Rust on PATH.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { binary, cart, checkout, eventually, run, Sandbox, tool, Worktree } from "../editors/support/sandbox.js";

describe("the packages", () => {
  const sandbox = new Sandbox();
  after(() => sandbox.close());
  const output = sandbox.path("dist");
  const [me, mara] = sandbox.repository("shop", { "cart.py": cart }, ["me", "mara"]);
  me.edit("cart.py", "item.price", "item.gross_price");
  mara.edit("cart.py", "item.price", "item.net_price");

  // The only program on this PATH is git.
  const onlyGit = sandbox.path("only-git");
  fs.mkdirSync(onlyGit);
  fs.symlinkSync(tool("git", "git"), path.join(onlyGit, "git"));
  const bare = { cwd: sandbox.env.HOME, env: { HOME: sandbox.env.HOME, TMPDIR: sandbox.root, PATH: onlyGit } };

  before(() => run(path.join(checkout, "scripts/package"), ["--debug", output]));

  /** @param {string} ending */
  function made(ending) {
    return path.join(output, fs.readdirSync(output).find((file) => file.endsWith(ending)) ?? ending);
  }

  /** @param {string} prefix The folder that holds bin/elbow. */
  async function assertWorks(prefix) {
    const elbow = path.join(prefix, "bin/elbow");
    assert(fs.readFileSync(elbow).equals(fs.readFileSync(binary)), "it is the binary that cargo built");
    assert.match(run(elbow, ["demo"], bare), /will-conflict/);

    const server = spawn(elbow, ["lsp"], bare);
    let said = "";
    server.stdout.on("data", (bytes) => (said += bytes));
    /** @param {object} message */
    const send = (message) => {
      const body = JSON.stringify({ jsonrpc: "2.0", ...message });
      server.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
    };
    try {
      send({ id: 1, method: "initialize", params: { capabilities: {} } });
      await eventually(() => assert.match(said, /serverInfo/));
      const file = path.join(me.root, "cart.py");
      const text = fs.readFileSync(file, "utf8");
      const textDocument = { uri: pathToFileURL(file).href, languageId: "python", version: 1, text };
      send({ method: "initialized", params: {} });
      send({ method: "textDocument/didOpen", params: { textDocument } });
      await eventually(() => assert.match(said, /publishDiagnostics.*will-conflict/));
    } finally {
      server.kill();
    }
  }

  it("installs the wheel with pip, with its manual pages", async () => {
    const prefix = sandbox.path("venv");
    run(tool("packagers", "python"), ["-m", "venv", "--without-pip", prefix], bare);
    const install = ["-m", "pip", "--python", path.join(prefix, "bin/python"), "install", "--no-index", made(".whl")];
    run(tool("packagers", "python"), install, bare);
    await assertWorks(prefix);
    assert.match(fs.readFileSync(path.join(prefix, "share/man/man1/elbow-lock.1"), "utf8"), /\\-\\-wait/);
  });

  it("installs the npm package with npm", async () => {
    const prefix = sandbox.path("npm");
    const install = ["install", "--global", "--offline", "--no-audit", "--prefix", prefix, made(".tgz")];
    run(process.execPath, [tool("editors", "npm"), ...install], bare);
    await assertWorks(prefix);
  });

  it("unpacks the archive", async () => {
    run("tar", ["-xzf", made(".tar.gz"), "-C", sandbox.root]);
    const prefix = sandbox.path(path.basename(made(".tar.gz"), ".tar.gz"));
    await assertWorks(prefix);
    assert.match(fs.readFileSync(path.join(prefix, "share/man/man1/elbow.1"), "utf8"), /^\.TH elbow 1/m);
  });

  it("puts the binary into the VS Code package", () => {
    assert.match(run(tool("packagers", "python"), ["-m", "zipfile", "--list", made(".vsix")]), /extension\/bin\/elbow/);
  });

  it("has pre-commit refuse a commit inside another's lock", () => {
    const hooks = new Worktree(sandbox.path("hooks"), sandbox.env);
    fs.cpSync(path.join(checkout, ".pre-commit-hooks.yaml"), path.join(hooks.root, ".pre-commit-hooks.yaml"));
    hooks.git("init", "-q", "-b", "main");
    hooks.setUser("root");
    hooks.commit("Start");
    const tryHooks = () =>
      spawnSync(tool("packagers", "pre-commit"), ["try-repo", hooks.root], { cwd: me.root, env: sandbox.env });

    me.git("add", "cart.py");
    const warned = tryHooks();
    assert.match(String(warned.stdout), /Passed[^]*will-conflict/);
    me.git("reset", "-q", "--hard");
    run("elbow", ["lock", "cart.py:Cart.clear"], { cwd: mara.root, env: sandbox.env });
    me.edit("cart.py", "self.items.clear()", "self.items = []");
    me.git("add", "cart.py");
    const refused = tryHooks();
    assert.match(String(refused.stdout), /Failed[^]*error\[locked]/);
    assert.deepEqual([warned.status, refused.status], [0, 1]);
  });
});
