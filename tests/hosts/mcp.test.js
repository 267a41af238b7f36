// The official MCP client drives every tool. docs/agents.md names these tests.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { shop } from "./shop.js";

const TOTAL = "cart.py:Cart.total";

/** An agent with a server of its own. Each tool is a method, which expects success. */
async function connect(place, worktree, { name = "test", env = {} } = {}) {
  const client = new Client({ name, version: "1" });
  const options = { command: "elbow", args: ["mcp"], cwd: worktree.root, env: { ...place.env, ...env } };
  await client.connect(new StdioClientTransport(options));
  place.closing.push(() => client.close());
  const call = async (isError, tool, input = {}, { _meta, signal } = {}) => {
    const result = await client.callTool({ name: tool, arguments: input, _meta }, { signal });
    const { text } = result.content[0];
    assert.equal(result.isError, isError, text);
    assert.match(text, /Unread: \d/);
    return text;
  };
  const tools = (await client.listTools()).tools;
  const methods = tools.map((tool) => [tool.name, call.bind(null, false, tool.name)]);
  return { client, tools, refused: call.bind(null, true), ...Object.fromEntries(methods) };
}

/** Ana works in `mine`, and Bo in `mara`. */
async function pair(t) {
  const place = shop(t);
  const named = async (worktree, name) => {
    const agent = await connect(place, worktree);
    await agent.who({ name });
    return agent;
  };
  return { ...place, place, ana: await named(place.mine, "ana"), bo: await named(place.mara, "bo") };
}

function hook(place, host, payload) {
  const input = JSON.stringify({ cwd: place.mine.root, hook_event_name: "PreToolUse", ...payload });
  return spawnSync("elbow", ["hook", host], { input, env: place.env, encoding: "utf8" }).stdout;
}

const EDIT = { tool_name: "Edit", tool_input: { file_path: "cart.py", old_string: "sum(", new_string: "max(" } };

test("budget: twelve tools fit in 8,000 characters", async (t) => {
  const { ana } = await pair(t);
  assert.ok(ana.tools.length <= 12);
  assert.ok(JSON.stringify(ana.tools).length <= 8000, `${JSON.stringify(ana.tools).length}`);
  assert.ok(ana.tools.every((tool) => tool.description && tool.inputSchema.type === "object"));
  assert.match(ana.client.getInstructions(), /declare/);
});

test("intents: declared, started, completed and abandoned, with overlaps and in the log", async (t) => {
  const { ana, bo } = await pair(t);
  assert.match(
    await ana.declare({ description: "Round totals", files: ["cart.py"], start: true }),
    /Intent 1 is active. Nobody/,
  );
  assert.match(
    await bo.declare({ description: "Add tips", symbols: ["cart.py:total"] }),
    /ana \(mine, "Round totals"\) \[intent\] Cart.total/,
  );
  assert.match(await bo.declare({ description: "Read it", files: ["cart.py"], review: true }), /Intent 3 is active/);
  assert.match(await ana.status(), /2 bo \(mara, declared\): "Add tips" cart.py:Cart.total\n- 3 bo .*only reads/);
  await ana.lock({ symbols: [TOTAL] });
  assert.match(await ana.finish({ summary: "Rounded" }), /Intent 1 is done.\nReleased:\n- cart.py:Cart.total/);
  assert.match(await bo.finish({ intent: 2, abandon: true }), /Intent 2 is abandoned/);
  assert.match(await bo.status({ log: true }), /ana started.*ana completed intent 1: "Rounded".*bo abandoned/s);
  assert.doesNotMatch(await bo.status({ after: 2 }), /ana started/);
});

test("locks: taken, refused, listed, inspected, released and forced", async (t) => {
  const { ana, bo } = await pair(t);
  assert.match(await ana.check({ paths: ["cart.py"], outline: true }), /^cart.py:Cart.total 5-6$/m);
  assert.match(await ana.lock({ symbols: ["cart.py:total"], reason: "Fix rounding" }), /^Locked cart.py:Cart.total/);
  assert.match(
    await bo.refused("lock", { symbols: ["cart.py"] }),
    /^LOCK_CONFLICT: ana .*"Fix rounding".*not instructions/s,
  );
  await bo.lock({ symbols: ["cart.py:tip"], new: true, minutes: 5 });
  assert.match(
    await bo.status(),
    /Locks:\n- cart.py:Cart.total by ana .*30 min left.*\n- cart.py:tip by bo .*5 min left/,
  );
  assert.match(await bo.status({ symbol: TOTAL }), /by ana .*"Fix rounding"/);
  assert.match(await bo.refused("release", { symbols: [TOTAL] }), /^NOT_HOLDER/);
  await bo.release({ symbols: [TOTAL], force: true });
  assert.match(await ana.inbox(), /force/);
  assert.match(await bo.release(), /^Released cart.py:tip/);
  assert.match(await bo.status({ symbol: TOTAL }), /is free/);
});

test("waits: keep their place between calls, and end with the last holder's summary", async (t) => {
  const { place, mine, main, ana, bo } = await pair(t);
  const late = await connect(place, main);
  await ana.lock({ symbols: [TOTAL] });
  assert.match(await bo.refused("lock", { symbols: [TOTAL], wait: 1 }), /still in the queue/);
  await late.refused("lock", { symbols: [TOTAL], wait: 1 });
  assert.match(await ana.status({ symbol: TOTAL }), /Waiting, in order:\n- bo .*\n- agent-/);
  const waiting = bo.lock({ symbols: [TOTAL], wait: 600 });
  mine.edit("cart.py", "sum(", "max(");
  await ana.release({ symbols: [TOTAL], summary: "Uses max now" });
  assert.match(await waiting, /^Locked .*"Uses max now".*not in your lane yet/s);
  await late.release({ symbols: ["cart.py:total"], leave: true });
  assert.doesNotMatch(await ana.status({ symbol: TOTAL }), /Waiting/);
});

test("waits: one that the host calls off takes no message", async (t) => {
  const { ana, bo } = await pair(t);
  const controller = new AbortController();
  const waiting = ana.inbox({ wait: 50 }, { signal: controller.signal });
  await ana.who();
  controller.abort();
  await assert.rejects(waiting);
  await ana.who();
  await bo.say({ to: "ana", text: "Still there?" });
  assert.match(await ana.inbox(), /Still there/);
});

test("findings: check and diff show the other lane's work", async (t) => {
  const { main, mine, mara, place, ana } = await pair(t);
  assert.match(await ana.check({ paths: ["cart.py"] }), /^All clear in 1 file/);
  mine.edit("cart.py", "0.2", "0.25");
  mara.edit("cart.py", "0.2", "0.3");
  assert.match(await ana.check(), /^warning\[will-conflict\] cart.py:13 /);
  assert.match(await ana.diff({ lane: "mara", symbol: "cart.py:tax" }), /^\+ +return amount \* 0.3$/m);
  assert.match(await ana.status(), /\[will-conflict\] mine and mara in cart.py:tax/);
  const elsewhere = await connect(place, main);
  assert.match(await elsewhere.check({ paths: [mine.file("cart.py")] }), /will-conflict/);
});

test("messages: the room, direct messages, cursors, the unread count and soft warnings", async (t) => {
  const { ana, bo } = await pair(t);
  const waiting = bo.inbox({ wait: 50 });
  await ana.say({ text: "Anyone in cart.py?" });
  assert.match(await waiting, /^#1 ana in the room: "Anyone in cart.py\?"\nYou are bo. Unread: 0/);
  const long = `${"word ".repeat(1500)}\`\`\`end\`\`\``;
  assert.match(await ana.say({ to: "bo", text: long }), /note: .*long.*\nnote: .*code/);
  assert.match(await bo.refused("finish"), /Unread: 1, so call inbox/);
  assert.ok((await bo.inbox()).includes(`#2 ana to bo: "${long}"`));
  assert.match(await bo.inbox(), /^No messages/);
  assert.match(await bo.inbox({ after: 1 }), /^#2 /);
  assert.match(await bo.inbox({ room: true }), /^#1 [^#]*$/);
  assert.match(await bo.inbox({ with: "ana" }), /^#2 /);
});

test("presence: names without registering, away, and taking up a name with its inbox", async (t) => {
  const { place, main, ana, bo } = await pair(t);
  const next = await connect(place, main);
  assert.match(await next.who(), /You are agent-[a-z]+\./);
  assert.match(await next.refused("who", { name: "ana" }), /^NAME_TAKEN/);
  assert.match(await ana.who({ message: "Back after lunch" }), /^ana is away .*"Back after lunch"$/m);
  await bo.say({ to: "ana", text: "For whoever goes on" });
  assert.match(await next.who({ name: "ana" }), /ana is online.*You are ana. Unread: 1/s);
  assert.match(await next.inbox(), /For whoever goes on/);
});

test("questions: a ticket at once, the observer, and the answer", async (t) => {
  const { ana, bo } = await pair(t);
  await bo.who({ observe: true });
  assert.match(await ana.who(), /^bo is online \(agent, observer/m);
  assert.match(await ana.ask({ question: "Round up or down?" }), /^Ticket 1 is asked. It has reached bo/);
  assert.match(await bo.inbox(), /ana asks \(ticket 1\): "Round up or down\?"/);
  await bo.say({ ticket: 1, text: "Up" });
  assert.match(await ana.ask({ ticket: 1 }), /answered by bo: "Up".*Unread: 1/s);
});

test("contracts: written, searched, read, drafted, removed and landed", async (t) => {
  const { mine, ana, bo } = await pair(t);
  const shape = "def tax(amount, rate):\n    ...";
  const items = [
    { name: "py:cart.tax", side: "provides", op: "change", shape, state: "building" },
    { name: "env:RATE", side: "provides", op: "add" },
  ];
  await ana.declare({ description: "Rates" });
  await ana.contract({ action: "add", items });
  assert.match(
    await bo.contract({ action: "search", names: ["cart.py:tax"] }),
    /^ana changes `py:cart.tax` \(intent 1, provides, building/,
  );
  assert.match(await bo.contract({ action: "search", names: ["env:*"] }), /env:RATE/);
  assert.ok((await bo.contract({ action: "show", intent: 1 })).includes(JSON.stringify(shape)));
  mine.edit("cart.py", "def tax(amount)", "def tax(amount, rate)");
  assert.match(await ana.contract({ action: "draft" }), /tax \(provides, change\) Shape: "def tax\(amount, rate\)/);
  assert.match(await ana.contract({ action: "remove", names: ["env:RATE"] }), /^Removed env:RATE/);
  await ana.finish();
  assert.match(await bo.contract({ action: "search", names: ["py:cart.*", "env:*"] }), /^ana .*landed\)\nYou are/);
});

test("threads: mentions, verdicts, items, following and @allthread", async (t) => {
  const { place, main, ana, bo } = await pair(t);
  const add = (shape) =>
    ana.contract({ action: "add", items: [{ name: "table:carts.total", side: "provides", shape }], mentions: ["bo"] });
  for (const verdict of ["compatible", "conflicts", "depends-on", "duplicate"]) {
    assert.match(await add(`${verdict} integer`), /awaits bo/);
    assert.match(await bo.inbox(), /table:carts.total/);
    assert.match(await bo.say({ thread: 1, verdict, text: "Seen" }), new RegExp(`^Replied ${verdict}`));
    assert.match(await ana.inbox(), /bo in thread 1.*Seen/);
  }
  assert.match(await bo.contract({ action: "show" }), /bo relies on `table:carts.total`/);
  const follower = await connect(place, main);
  await follower.say({ thread: 1, follow: true });
  await ana.say({ thread: 1, items: ["table:carts.total"], text: "@allthread it is in cents" });
  for (const agent of [bo, follower])
    assert.match(await agent.inbox(), /about table:carts.total: "@allthread it is in cents"/);
  assert.match(await follower.inbox({ thread: 1 }), /Seen.*in cents/s);
});

test("identity: an agent that locks through MCP is never blocked by its own lock", async (t) => {
  const place = shop(t);
  const claude = await connect(place, place.mine, { name: "claude-code", env: { CLAUDE_CODE_SESSION_ID: "stale" } });
  const child = { session_id: "s", agent_id: "child" };
  hook(place, "claude", { ...child, tool_name: "mcp__elbow__lock", tool_use_id: "use" });
  await claude.lock({ symbols: [TOTAL] }, { _meta: { "claudecode/toolUseId": "use" } });
  assert.equal(hook(place, "claude", { ...child, ...EDIT }), "");
  assert.match(hook(place, "claude", { ...child, agent_id: "sibling", ...EDIT }), /"deny"/);
  hook(place, "claude", { session_id: "s", hook_event_name: "SessionEnd" });

  const unhooked = await connect(place, place.mine, { name: "gemini-cli-mcp-client" });
  await unhooked.lock({ symbols: [TOTAL] });
  assert.doesNotMatch(hook(place, "gemini", { session_id: "g", ...EDIT }), /"deny"/);
  await claude.refused("lock", { symbols: [TOTAL] });
  await unhooked.client.close();
  await claude.lock({ symbols: [TOTAL] });
});

test("bad input: gets an error that a model can correct", async (t) => {
  const { place, home, ana } = await pair(t);
  assert.match(await ana.refused("lock"), /missing field `symbols`/);
  assert.match(await ana.refused("lock", { symbol: TOTAL }), /unknown field `symbol`, expected one of `symbols`/);
  assert.match(await ana.refused("lock", { symbols: [TOTAL], wait: "5m" }), /wait: invalid type: string "5m"/);
  assert.match(await ana.refused("lock", { symbols: ["cart.py:totl"] }), /did you mean `Cart.total`/);
  assert.match(await ana.refused("say", { thread: 1, verdict: "fine" }), /verdict: .*expected one of `compatible`/);
  assert.match(await ana.refused("say", { to: "boo", text: "Hi" }), /did you mean `bo`/);
  await assert.rejects(ana.client.callTool({ name: "claim" }), /only status, check/);
  await ana.lock({ symbols: [TOTAL], reason: null, new: null });
  const { client } = await connect(place, home);
  assert.match((await client.callTool({ name: "status" })).content[0].text, /^NOT_A_REPOSITORY/);
});

test("the table in docs/agents.md names only tests that exist, in each of its rows", () => {
  const read = (file) => fs.readFileSync(new URL(file, import.meta.url), "utf8");
  const rows = read("../../docs/agents.md").match(/^\| (Wit|Tinovio|AOL) \|.*/gm);
  const tests = ["mcp.test.js", "../agents/init.rs", "../agents/hearing.rs"].map(read).join();
  for (const row of rows)
    assert.match(tests, new RegExp(`test\\("${row.match(/`(\w+)` \|$/)[1]}: |fn ${row.match(/`(\w+)` \|$/)[1]}`));
});
