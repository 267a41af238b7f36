// A board in Chromium, served by `elbow board` or by a team server.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { openPage } from "../editors/support/browser.js";
import { Worktree, binary, run } from "../editors/support/sandbox.js";

/** Starts a command that prints its URL and then runs until the sandbox closes. */
export async function serve(sandbox, worktree, ...args) {
  const child = spawn(binary, [...args, "--json"], { ...worktree.options, stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(child, "exit");
  const stop = () => (child.kill(), ended);
  sandbox.onClose(stop);
  const [line] = await once(createInterface(child.stdout), "line");
  assert(JSON.parse(line).url, line);
  return { url: JSON.parse(line).url, stop };
}

/** A page that keeps every script error and every breach of its content security policy in `faults`. */
export async function openBoard(sandbox, url, options) {
  const page = await openPage(sandbox, options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /policy|trusted/i.test(message.text()) && faults.push(message.text()));
  await page.goto(url);
  const section = (name) => page.getByRole("region", { name });
  return { page, faults, section, shows: (name, text) => section(name).getByText(text).first().waitFor() };
}

/** A team server, and a joined clone of `origin` on a branch for each `[name, branch]`. */
export async function team(sandbox, origin, members) {
  const database = ["--database", sandbox.path("team.db")];
  const server = await serve(sandbox, origin, "serve", "--listen", "127.0.0.1:0", ...database);
  const admin = (...args) => origin.elbow("token", ...args, ...database);
  const token = (name) => admin("create", name, "--space", "shop").token;
  const clones = members.map(([name, branch]) => {
    const clone = new Worktree(sandbox.path(`clone-${name}`), sandbox.env);
    origin.git("clone", "-q", ".", clone.root);
    clone.git("switch", "-qc", branch);
    clone.setUser(name);
    run(binary, ["join", server.url], { cwd: clone.root, env: { ...sandbox.env, ELBOW_TOKEN: token(name) } });
    return clone;
  });
  return { server, admin, token, clones };
}

/** Joins the queue for a lock, and resolves to the exit code. */
export function waitForLock(sandbox, worktree, ...args) {
  const child = spawn(binary, ["lock", "--wait", "5m", ...args], { ...worktree.options, stdio: "ignore" });
  const ended = once(child, "exit").then(([code]) => code);
  sandbox.onClose(() => (child.kill(), ended));
  return ended;
}
