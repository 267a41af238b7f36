// Passes OpenCode's tool calls to `elbow hook opencode`. Written by `elbow init`; without Elbow it does nothing.
import { execFile } from "node:child_process";

/** @typedef {{ permissionDecisionReason?: string, additionalContext?: string }} Said */
/** @typedef {{ reason?: string, hookSpecificOutput?: Said }} Answer */

/** The session that started each sub-agent. @type {Map<string, string>} */
const parents = new Map();
/** @type {Set<string>} */
const sessions = new Set();

/** @type {(event: string, id: string, cwd: string, fields?: object) => Promise<Answer>} */
function fire(event, id, cwd, fields) {
  const who = parents.has(id) ? { session_id: parents.get(id), agent_id: id } : { session_id: id };
  sessions.add(who.session_id ?? id);
  return new Promise((resolve) => {
    const child = execFile("elbow", ["hook", "opencode"], { timeout: 5000 }, (_, output) => {
      try {
        resolve(JSON.parse(output));
      } catch {
        resolve({});
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify({ hook_event_name: event, cwd, ...who, ...fields }));
  });
}

/** @param {string} cwd */
function hooksIn(cwd) {
  /** What each session was told before a call, until some result can carry it. @type {Map<string, string[]>} */
  const early = new Map();
  /** @type {Set<string>} */
  const started = new Set();
  /** @type {(id: string, answer: Answer) => void} */
  function keep(id, { hookSpecificOutput: said }) {
    if (said?.additionalContext) early.set(id, [...(early.get(id) ?? []), said.additionalContext]);
  }
  return {
    /** @type {(id: string, tool_name: string, tool_input: unknown) => Promise<void>} */
    async before(id, tool_name, tool_input) {
      if (!started.has(id)) {
        started.add(id);
        keep(id, await fire("SessionStart", id, cwd));
      }
      const answer = await fire("PreToolUse", id, cwd, { tool_name, tool_input });
      const denial = answer.hookSpecificOutput?.permissionDecisionReason;
      if (denial) throw new Error(denial);
      keep(id, answer);
    },
    /** @type {(id: string, tool_name: string, tool_input: unknown) => Promise<string>} */
    async after(id, tool_name, tool_input) {
      const said = (await fire("PostToolUse", id, cwd, { tool_name, tool_input })).hookSpecificOutput;
      const text = [...(early.get(id) ?? []), said?.additionalContext].filter(Boolean).join("\n");
      early.delete(id);
      return text;
    },
    /** @param {string} id */
    async compacted(id) {
      keep(id, await fire("SessionStart", id, cwd, { source: "compact" }));
    },
    async end() {
      await Promise.all([...sessions].map((id) => fire("SessionEnd", id, cwd)));
    },
  };
}

export default {
  id: "elbow",

  /**
   * For OpenCode 1.
   * @param {{ directory: string, client: any }} context
   * @returns {Promise<Record<string, (input: any, output: any) => Promise<void>>>}
   */
  async server({ directory, client }) {
    const hooks = hooksIn(directory);
    /** Sessions that a reminder has kept going. @type {Set<string>} */
    const reminded = new Set();
    return {
      "tool.execute.before": (input, output) => hooks.before(input.sessionID, input.tool, output.args),
      async "tool.execute.after"(input, output) {
        const text = await hooks.after(input.sessionID, input.tool, input.args);
        if (text && Array.isArray(output.content)) output.content.push({ type: "text", text });
        else if (text) output.output += `\n\n${text}`;
      },
      async "shell.env"(input, output) {
        if (input.sessionID) output.env.OPENCODE_SESSION_ID = input.sessionID;
      },
      async event({ event: { type, properties } }) {
        if (type === "session.created" && properties.info.parentID) {
          parents.set(properties.info.id, properties.info.parentID);
        } else if (type === "session.compacted") {
          await hooks.compacted(properties.sessionID);
        } else if (type === "session.idle") {
          const id = properties.sessionID;
          const stop_hook_active = reminded.delete(id) || parents.has(id);
          const { reason } = await fire("Stop", id, directory, { stop_hook_active });
          if (!reason) return;
          reminded.add(id);
          await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text: reason }] } });
        }
      },
      dispose: hooks.end,
    };
  },

  /**
   * For OpenCode 2.
   * @param {{ location: { directory: string }, tool: { hook(name: string, run: (event: any) => unknown): unknown } }} _
   */
  async setup({ location, tool }) {
    const hooks = hooksIn(location.directory);
    await tool.hook("execute.before", (event) => hooks.before(event.sessionID, event.tool, event.input));
    await tool.hook("execute.after", async (event) => {
      if (!event.result) return;
      const text = await hooks.after(event.sessionID, event.tool, event.input);
      const { content = [] } = event.result;
      const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
      if (text) event.result = { ...event.result, content: [...parts, { type: "text", text }] };
    });
    return hooks.end;
  },
};
