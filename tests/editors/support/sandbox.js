// A scratch repository with real git, a sealed environment and the binary under test on PATH.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const checkout = path.resolve(import.meta.dirname, "../../..");
export const binary = process.env.ELBOW_BINARY ?? path.join(checkout, "target/debug/elbow");
const tools = process.env.ELBOW_TOOLS ?? path.join(checkout, ".tools");

export const cart = `class Cart:
    def __init__(self):
        self.items = []

    def add(self, item):
        self.items.append(item)

    def total(self):
        return sum(item.price for item in self.items)

    def clear(self):
        self.items.clear()
`;

/** Words that some part of some editor would take for a link, markup, an icon or an expression. */
export const markup = "[run](command:noop) <b>x</b> $(bug) %{1+1}";
/** The same words on show, where a space or an invisible character may part the brackets. */
export const markupAsText = /\[run]\W?\(command:noop\)\s<b>x<\/b>\s\$\W?\(bug\)\s%\{1\+1}/;

/** The path of a program that scripts/setup installs. */
export function tool(group, name) {
  const file = path.join(tools, group, "bin", name);
  assert(fs.existsSync(file), `${file} is missing: run scripts/setup`);
  return file;
}

/** Waits until `check` stops throwing, and returns what it gives. Past the deadline, its last error stands. */
export async function eventually(check, seconds = 30) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

export function run(program, args, options = {}) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: "utf8", ...options });
  assert.equal(status, 0, `${program} ${args.join(" ")}: ${error ?? stdout + stderr}`);
  return stdout;
}

export function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

export class Sandbox {
  root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "elbow-")));
  env = {
    HOME: this.path("home"),
    PATH: [path.dirname(binary), path.dirname(tool("editors", "node")), process.env.PATH].join(path.delimiter),
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
  };
  #endings = [];

  constructor() {
    assert(fs.existsSync(binary), `${binary} is missing: run cargo build`);
    fs.mkdirSync(this.env.HOME);
  }

  path(...parts) {
    return path.join(this.root, ...parts);
  }

  /** A repository with one commit, and a worktree, branch and git user for each name. */
  repository(folder, files, names) {
    const main = new Worktree(this.path(folder), this.env);
    for (const [file, text] of Object.entries(files)) main.write(file, text);
    main.git("init", "-q", "-b", "main");
    main.git("config", "extensions.worktreeConfig", "true");
    main.setUser("root");
    main.commit("Start");
    return names.map((name) => {
      const worktree = new Worktree(this.path(`${folder}-${name}`), this.env);
      main.git("worktree", "add", "-q", "-b", name, worktree.root);
      worktree.setUser(name);
      return worktree;
    });
  }

  /** Registers how to end a program that was started here. */
  onClose(end) {
    this.#endings.unshift(end);
  }

  async close() {
    for (const end of this.#endings) await end();
    await fs.promises.rm(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}

export class Worktree {
  constructor(root, env) {
    this.root = root;
    this.options = { cwd: root, env };
  }

  git(...args) {
    return run("git", args, this.options);
  }

  elbow(...args) {
    return JSON.parse(run(binary, [...args, "--json"], this.options));
  }

  status() {
    return JSON.parse(spawnSync(binary, ["status", "--json"], this.options).stdout);
  }

  /** Each lock as `who symbol`. */
  locks() {
    return this.status().locks.map(({ who, symbol }) => `${who} ${symbol}`);
  }

  /** Announces a new parameter of `Cart.total`, as a contract. */
  changeTotal(...more) {
    this.elbow("declare", "--description", "Support currencies");
    const shape = ["--shape", "def total(self, currency)"];
    this.elbow("contract", "add", "cart.py:Cart.total", "--side", "provides", ...shape, ...more);
  }

  /** The unread messages' text. */
  inbox() {
    return this.elbow("inbox")
      .messages.map(({ text }) => text)
      .join("\n");
  }

  log() {
    return JSON.stringify(this.elbow("log"));
  }

  setUser(name) {
    this.git("config", "--worktree", "user.name", name);
    this.git("config", "--worktree", "user.email", `${name}@example.com`);
  }

  write(file, text) {
    write(path.join(this.root, file), text);
  }

  edit(file, before, after) {
    const text = fs.readFileSync(path.join(this.root, file), "utf8");
    assert(text.includes(before), `no ${before} in ${file}`);
    this.write(file, text.split(before).join(after));
  }

  commit(subject) {
    this.git("add", "-A");
    this.git("commit", "-q", "-m", subject);
  }
}
