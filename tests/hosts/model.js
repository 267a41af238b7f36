// A scripted model on loopback, speaking the four APIs that the hosts use.
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";

/**
 * Answers each request that offers tools with the next of `steps`, and all others with plain text.
 * A step is a function that returns `{ name, input }`, or nothing to end the turn.
 * `heard[n]` is the request that followed step `n - 1`, as text.
 */
export async function scriptedModel(test, steps) {
  const heard = [];
  const server = http.createServer(async (request, response) => {
    const body = await text(request);
    const dialect = Object.entries(DIALECTS).find(([end]) => request.url.split("?")[0].endsWith(end))?.[1];
    if (!dialect) return response.writeHead(404).end();
    const step = JSON.parse(body).tools?.length ? steps[heard.push(body) - 1] : undefined;
    const call = step?.();
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of dialect(call && { id: `call_${heard.length}`, ...call }, `turn_${heard.length}`)) {
      const name = event.type ? `event: ${event.type}\n` : "";
      response.write(`${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, heard };
}

const DIALECTS = {
  "/messages": (call, id) => {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = call
      ? [
          { type: "tool_use", id: call.id, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "Done." },
        ];
    return [
      { type: "message_start", message: { id, type: "message", role: "assistant", model: "m", content: [], usage } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },

  "/responses": (call, id) => {
    const { id: call_id, name, namespace, input } = call ?? {};
    let item = { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
    if (typeof input === "string") item = { type: "custom_tool_call", call_id, name, input };
    else if (call) item = { type: "function_call", call_id, name, namespace, arguments: JSON.stringify(input) };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } },
    ];
  },

  "/chat/completions": (call, id) => {
    const chunk = (choice) => ({ id, object: "chat.completion.chunk", model: "m", choices: [{ index: 0, ...choice }] });
    const tool = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const said = call
      ? { tool_calls: [{ index: 0, id: call.id, type: "function", function: tool }] }
      : { content: "Done." };
    return [
      chunk({ delta: { role: "assistant", ...said } }),
      chunk({ delta: {}, finish_reason: call ? "tool_calls" : "stop" }),
      "[DONE]",
    ];
  },

  ":streamGenerateContent": (call) => {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: "Done." };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};
