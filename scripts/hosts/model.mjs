// A model on loopback that follows a script, in the dialects of Anthropic, OpenAI and Google.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const DONE = "That is all.";

/** Each finds the tools' results in a request, and gives the events of an answer: one call, or with none the last words. */
const DIALECTS = [
  {
    path: /\/messages$/,
    results: ({ messages }) => messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result"),
    answer: (call, id) => [
      {
        type: "message_start",
        message: { id, role: "assistant", content: [], usage: { input_tokens: 1, output_tokens: 1 } },
      },
      {
        type: "content_block_start",
        index: 0,
        content_block: call ? { type: "tool_use", id, name: call.name, input: {} } : { type: "text", text: "" },
      },
      {
        type: "content_block_delta",
        index: 0,
        delta: call
          ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
          : { type: "text_delta", text: DONE },
      },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage: { output_tokens: 1 } },
      { type: "message_stop" },
    ],
  },
  {
    path: /\/responses$/,
    results: ({ input }) => input.filter(({ type }) => type?.endsWith("call_output")),
    answer(call, id) {
      const { input, ...names } = call ?? {};
      const called =
        typeof input === "string"
          ? { type: "custom_tool_call", input }
          : { type: "function_call", arguments: JSON.stringify(input) };
      const said = { type: "message", role: "assistant", content: [{ type: "output_text", text: DONE }] };
      return [
        { type: "response.output_item.done", item: call ? { ...called, ...names, call_id: id } : said },
        { type: "response.completed", response: { id } },
      ];
    },
  },
  {
    path: /:streamGenerateContent$/,
    results: ({ contents }) => contents.flatMap(({ parts }) => parts).filter((part) => "functionResponse" in part),
    answer(call) {
      const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: DONE };
      return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
    },
  },
];

/** Set `script` to the calls to make. One that is a function is given the results so far, as text, and `results` keeps them. */
export async function scriptedModel() {
  const model = { script: [], results: [] };
  let answers = 0;
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    const dialect = DIALECTS.find(({ path }) => path.test(request.url.split("?")[0]));
    if (!dialect) return response.writeHead(404).end();
    // A request with no tools is the host's own, as for a title.
    if (body.tools?.length) model.results = dialect.results(body).map((result) => JSON.stringify(result));
    const step = body.tools?.length ? model.script[model.results.length] : undefined;
    const events = dialect.answer(typeof step === "function" ? step(model.results) : step, `scripted_${++answers}`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events)
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}
