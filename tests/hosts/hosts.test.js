// Real agent hosts, wired by `elbow init`, against a scripted model.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import { test } from "node:test";
import { promisify } from "node:util";

import { EXTRA_HOSTS, HOSTS } from "./hosts.js";
import { scriptedModel } from "./model.js";
import { shop } from "./shop.js";

assert.deepEqual(
  Object.keys(os.networkInterfaces()),
  ["lo"],
  "hosts may have no route but loopback; run scripts/test hosts",
);

const TOTAL = ["        return sum(self.items)", "        return 0"];
const CLEAR = ["        self.items = []", "        self.items = list()"];
const TAX = ["    return amount * 0.2", "    return amount * 0.25"];

/** Every host is wired, since some also run the hooks of others. */
function wiredShop(t) {
  const wirings = new Set(Object.values({ ...HOSTS, ...EXTRA_HOSTS }).map((host) => host.wiring));
  return shop(t, ({ main }) => {
    main.write("notes.txt", "");
    main.run("elbow", "init", "--host", ...wirings);
  });
}

/** Runs the host in `mine` to its end. Returns what the model heard after each step. */
async function play(t, host, place, steps) {
  const { url, heard } = await scriptedModel(t, steps);
  const { command, env } = host.start({ ...place, url });
  const options = { cwd: place.mine.root, env: { ...place.env, ...env }, timeout: 240_000 };
  const running = promisify(execFile)(command[0], command.slice(1), options);
  running.child.stdin.end();
  const { stdout, stderr } = await running;
  assert.ok(heard.length >= steps.length, `the host stopped after ${heard.length} requests: ${stdout}${stderr}`);
  return heard.slice(1);
}

/** Overwrites a file in `mine` between the hooks of a Claude Code session that stays open. */
function editAsAnotherAgent({ env, mine }, name, content) {
  const fire = (hook_event_name) => {
    const tool = { tool_name: "Write", tool_input: { file_path: mine.file(name), content } };
    const input = JSON.stringify({ session_id: "other", hook_event_name, cwd: mine.root, ...tool });
    execFileSync("elbow", ["hook", "claude"], { env, input });
  };
  fire("PreToolUse");
  mine.write(name, content);
  fire("PostToolUse");
}

/** Puts a script before `elbow` on the host's PATH. Returns what sets the time limit of its hooks from then on. */
function withHookTimeout({ env, home }) {
  const setTo = (timeout) => home.write("timeout", timeout);
  const script = `#!/bin/sh\nELBOW_HOOK_TIMEOUT=$(cat "${home.file("timeout")}") PATH="${env.PATH}" exec elbow "$@"\n`;
  home.write("bin/elbow", script);
  fs.chmodSync(home.file("bin/elbow"), 0o755);
  env.PATH = `${home.file("bin")}:${env.PATH}`;
  setTo("60s");
  return setTo;
}

const holders = (worktree) => Object.fromEntries(worktree.elbow("status").locks.map((lock) => [lock.symbol, lock.who]));

for (const [name, host] of Object.entries({ ...HOSTS, ...(process.env.ELBOW_EXTRA_HOSTS && EXTRA_HOSTS) })) {
  test(`${name} is stopped by another's lock, not by its own, and hears warnings and messages`, async (t) => {
    const place = wiredShop(t);
    const { mine, mara } = place;
    const file = mine.file("cart.py");
    mara.elbow("lock", "cart.py:Cart.total", "--reason", "Fix rounding");
    mara.edit("cart.py", "0.2", "0.3");
    let held, actors;
    const heard = await play(t, host, place, [
      () => host.read(file),
      () => host.edit(file, ...TOTAL),
      () => host.shell("elbow lock cart.py:Cart.clear --reason 'Use list()'"),
      () => host.edit(file, ...CLEAR),
      () => host.mcp("lock", { symbols: ["cart.py:tax"] }),
      () => {
        held = holders(mara);
        actors = mara.elbow("who").actors.filter((actor) => actor.kind === "agent");
        mara.elbow("say", "--to", held["cart.py:tax"] ?? "mara", "Which rate do you use?");
        return host.edit(file, ...TAX);
      },
      () => {},
    ]);

    assert.ok(heard[0].includes("[locked] Cart.total"), "the read carries the lock");
    assert.ok(heard[1].includes("mara locked cart.py:Cart.total"), "the denial says who");
    assert.deepEqual(
      actors.map((actor) => actor.name.split("-")[0]),
      [host.wiring],
      "it is one actor",
    );
    const me = actors[0].name;
    assert.deepEqual(held, { "cart.py:Cart.total": "mara", "cart.py:Cart.clear": me, "cart.py:tax": me });
    assert.deepEqual(
      [TOTAL, CLEAR, TAX].map(([, changed]) => mine.read("cart.py").includes(changed)),
      [false, true, true],
    );
    assert.ok(heard[5].includes("changed tax too, which will conflict"), "the edit carries the conflict");
    assert.ok(heard[5].includes("Which rate do you use?"), "the edit carries the message");
    if (host.reminds)
      assert.deepEqual(
        heard.slice(6).map((it) => it.includes("Before you stop")),
        [true],
      );
    assert.deepEqual(holders(mara), { "cart.py:Cart.total": "mara" }, "its locks end with its session");
  });

  test(`${name} hears a deferred warning and one before it stops, and cannot discard another's edit`, async (t) => {
    const place = wiredShop(t);
    const { mine, mara } = place;
    editAsAnotherAgent(place, "notes.txt", "Half done\n");
    mara.edit("cart.py", "0.2", "0.3");
    const setHookTimeout = withHookTimeout(place);
    const heard = await play(t, host, place, [
      () => host.read(mine.file("cart.py")),
      () => {
        setHookTimeout("0ms");
        return host.edit(mine.file("cart.py"), ...TAX);
      },
      () => {
        setHookTimeout("60s");
        return host.shell("true");
      },
      () => host.shell("git checkout -- ."),
      () => host.shell("printf 'from cart import Cart\\n' > pay.py"),
      () => mara.edit("cart.py", "class Cart", "class Basket"),
    ]);

    assert.ok(heard[1].includes("comes with a later hook") && !heard[1].includes("will-conflict"), "the edit defers");
    assert.ok(heard[2].includes("[will-conflict] cart.py"), "the next hook carries the conflict");
    assert.ok(heard[3].includes("would discard claude-"), "the denial names the other agent");
    assert.equal(mine.read("notes.txt"), "Half done\n");
    if (host.reminds) {
      assert.equal(heard.length, 6, "it is kept from stopping once");
      assert.match(heard[5], /Before you stop.*\[stale-use\] pay\.py/);
    }
  });
}

test("OpenCode, in a session that stays open, hears a warning before it stops", { timeout: 240_000 }, async (t) => {
  const [host, place] = [HOSTS.OpenCode, wiredShop(t)];
  const { promise: wasKeptGoing, resolve } = Promise.withResolvers();
  const { url, heard } = await scriptedModel(t, [
    () => host.shell("printf 'from cart import Cart\\n' > pay.py"),
    () => place.mara.edit("cart.py", "class Cart", "class Basket"),
    () => resolve(),
  ]);
  const { command, env } = host.start({ ...place, url });
  const options = { cwd: place.mine.root, env: { ...place.env, ...env } };
  const server = spawn(command[0], ["serve", "--hostname", "127.0.0.1", "--port", "0"], options);
  place.closing.push(() => server.kill("SIGKILL") && once(server, "exit"));
  let address;
  while (!address) address = /http:\/\/127\.0\.0\.1:\d+/.exec((await once(server.stdout, "data"))[0])?.[0];
  const client = promisify(execFile)(command[0], [...command.slice(1), "--attach", address], options);
  client.child.stdin.end();
  await Promise.all([client, wasKeptGoing]);
  assert.match(heard[2], /Before you stop.*\[stale-use\] pay\.py/);
});

test("Claude Code hears a warning after a command that fails", async (t) => {
  const [host, place] = [HOSTS["Claude Code"], wiredShop(t)];
  place.mara.edit("cart.py", "0.2", "0.3");
  const heard = await play(t, host, place, [() => host.shell("sed -i s/0.2/0.4/ cart.py && exit 3"), () => {}]);
  assert.match(heard[0], /\[will-conflict\] cart\.py/);
});

test("a sub-agent of Claude Code holds what it locks by shell and by MCP, until it ends", async (t) => {
  const [host, place] = [HOSTS["Claude Code"], wiredShop(t)];
  const file = place.mine.file("cart.py");
  let during, after;
  await play(t, host, place, [
    () => host.shell("elbow lock cart.py:Cart.total"),
    () => ({
      name: "Agent",
      input: { description: "Help", prompt: "Help.", subagent_type: "general-purpose", run_in_background: false },
    }),
    () => host.shell("elbow lock cart.py:Cart.clear"),
    () => host.mcp("lock", { symbols: ["cart.py:tax"] }),
    () => host.read(file),
    () => host.edit(file, ...TOTAL),
    () => void (during = holders(place.mara)),
    () => void (after = holders(place.mara)),
  ]);
  const parent = during["cart.py:Cart.total"];
  assert.notEqual(during["cart.py:tax"], parent);
  assert.equal(during["cart.py:tax"], during["cart.py:Cart.clear"]);
  assert.ok(place.mine.read("cart.py").includes(TOTAL[1]), "its parent's lock does not stop it");
  assert.deepEqual(after, { "cart.py:Cart.total": parent });
});
