// large-state.mjs DIR MEGABYTES [TOOLS]: a sound notes server that starts with that much in its store, and lists all of it.
// It offers so many further tools.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const file = join(process.argv[2], "notes.json");
const RECORD_BYTES = 100;
const note = (id, text) => ({
  id,
  text,
  author: `author ${id % 97}`,
  createdAt: new Date(1e12 + id * 1000).toISOString(),
});

function save(notes) {
  writeFileSync(`${file}.tmp`, JSON.stringify(notes));
  renameSync(`${file}.tmp`, file);
}

if (!existsSync(file))
  save(
    Array.from({ length: (Number(process.argv[3]) * 1e6) / RECORD_BYTES }, (_, id) => note(id, `note number ${id}`)),
  );

function call({ name, arguments: { text } }) {
  const stored = readFileSync(file, "utf8");
  if (name === "list") return stored;
  const notes = JSON.parse(stored);
  if (!notes.some((one) => one.text === text)) save([...notes, note(notes.length, text)]);
  return "Saved.";
}

const further = Array.from({ length: Number(process.argv[4] ?? 0) }, (_, at) => `tool_${at}`);

const RESULTS = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "large", version: "1" },
  }),
  "tools/list": () => ({
    tools: ["add", "list", ...further].map((name) => ({ name, inputSchema: { type: "object" } })),
  }),
  "tools/call": (params) => ({ content: [{ type: "text", text: call(params) }] }),
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = RESULTS[method]
    ? { result: RESULTS[method](params) }
    : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
