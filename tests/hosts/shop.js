// A scratch repository with real git and the real `elbow`, in an environment that inherits nothing.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const BINARY = process.env.ELBOW_BINARY ?? path.join(import.meta.dirname, "../../target/debug/elbow");

const CART = `import math


class Cart:
    def total(self):
        return sum(self.items)

    def clear(self):
        self.items = []


def tax(amount):
    return amount * 0.2
`;

/** The worktrees `main`, `mine` and `mara`. `prepare` runs in `main` before the first commit. */
export function shop(test, prepare = () => {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "elbow-")));
  const closing = [];
  test.after(async () => {
    await Promise.all(closing.map((close) => close()));
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });
  const env = {
    PATH: [BINARY, process.execPath].map(path.dirname).concat("/usr/bin", "/bin").join(":"),
    HOME: path.join(root, "home"),
    GIT_CONFIG_NOSYSTEM: "1",
    // Time enough for a debug build on a busy machine.
    ELBOW_HOOK_TIMEOUT: "60s",
  };
  const [home, main, mine, mara] = ["home", "main", "mine", "mara"].map((name) => folder(path.join(root, name), env));
  fs.mkdirSync(home.root);
  main.write("cart.py", CART);
  main.run("git", "init", "-q", "-b", "main");
  main.run("git", "config", "extensions.worktreeConfig", "true");
  prepare({ home, main });
  main.run("git", "add", "-A");
  main.run("git", "-c", "user.name=root", "-c", "user.email=root@example.com", "commit", "-qm", "Start");
  for (const [name, worktree] of Object.entries({ mine, mara })) {
    main.run("git", "worktree", "add", "-q", "-b", name, worktree.root);
    worktree.run("git", "config", "--worktree", "user.name", name);
  }
  return { env, closing, home, main, mine, mara };
}

function folder(root, env) {
  const file = (name) => path.join(root, name);
  return {
    root,
    file,
    read: (name) => fs.readFileSync(file(name), "utf8"),
    write(name, text) {
      fs.mkdirSync(path.dirname(file(name)), { recursive: true });
      fs.writeFileSync(file(name), typeof text === "string" ? text : JSON.stringify(text));
    },
    edit(name, old, replacement) {
      this.write(name, this.read(name).replace(old, replacement));
    },
    run(program, ...args) {
      const { status, stdout, stderr } = spawnSync(program, args, { cwd: root, env, encoding: "utf8" });
      assert.equal(status, 0, `${program} ${args.join(" ")}: ${stdout}${stderr}`);
      return stdout;
    },
    elbow(...args) {
      return JSON.parse(spawnSync("elbow", [...args, "--json"], { cwd: root, env, encoding: "utf8" }).stdout);
    },
  };
}
