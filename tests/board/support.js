// A board in Chromium, served by `elbow board` or by a team server.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { openPage } from "../editors/support/browser.js";
import { Worktree, binary, run, tool } from "../editors/support/sandbox.js";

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
export async function team(sandbox, origin, members, url) {
  const database = ["--database", url];
  const server = await serve(sandbox, origin, "serve", "--listen", "127.0.0.1:0", ...database);
  const admin = (...args) => origin.elbow("token", ...args, ...database);
  const token = (name) => admin("create", name, "--space", "shop").token;
  const join = (name, branch) => {
    const clone = new Worktree(sandbox.path(`clone-${name}`), sandbox.env);
    origin.git("clone", "-q", ".", clone.root);
    clone.git("switch", "-qc", branch);
    clone.setUser(name);
    run(binary, ["join", server.url], { cwd: clone.root, env: { ...sandbox.env, ELBOW_TOKEN: token(name) } });
    return clone;
  };
  return { server, admin, token, join, clones: members.map((member) => join(...member)) };
}

/** Listens on a free port of loopback, and resolves to the port. */
async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

/** Starts a PostgreSQL that ends with the sandbox, and resolves to its URL. */
export async function postgres(sandbox) {
  const [folder, probe] = [fs.mkdtempSync(path.join(tmpdir(), "elbow-pg-")), createServer()];
  const port = await listen(probe);
  await once(probe.close(), "close");
  // PostgreSQL refuses to run as root.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) fs.chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { PATH: "/usr/bin:/bin", PGDATA: path.join(folder, "data") } };
  const program = (name, ...args) => run(tool("postgresql", name), args, options);
  program("initdb", "--no-sync", "-A", "trust", "-U", "elbow", "-E", "UTF8", "--no-locale");
  program("pg_ctl", "start", "--wait", "-l", "log", "-o", `-p ${port} -h 127.0.0.1 -k ''`);
  sandbox.onClose(() => (program("pg_ctl", "stop", "-m", "immediate"), fs.rmSync(folder, { recursive: true })));
  return `postgres://elbow@127.0.0.1:${port}/postgres`;
}

/** A proxy that serves `url` below `prefix`, and nothing elsewhere. Resolves to the address with the prefix. */
export async function behindPrefix(sandbox, url, prefix) {
  const proxy = createServer((incoming, outgoing) => {
    if (!incoming.url.startsWith(`${prefix}/`)) return outgoing.writeHead(404).end();
    const { method, headers } = incoming;
    const relay = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    const forwarded = request(new URL(incoming.url.slice(prefix.length), url), { method, headers }, relay);
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  sandbox.onClose(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${await listen(proxy)}${prefix}/`;
}

/** Joins the queue for a lock, and resolves to the exit code. */
export function waitForLock(sandbox, worktree, ...args) {
  const child = spawn(binary, ["lock", "--wait", "5m", ...args], { ...worktree.options, stdio: "ignore" });
  const ended = once(child, "exit").then(([code]) => code);
  sandbox.onClose(() => (child.kill(), ended));
  return ended;
}
