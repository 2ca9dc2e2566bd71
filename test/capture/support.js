// Payloads as each host sends them, and a way to give them to `hook`.
import { PassThrough, Readable } from "node:stream";
import { runCli } from "../../dist/src/cli/run-cli.js";
import { fixture } from "../support/plans.js";

export const NOTES = { command: process.execPath, args: [fixture("captured-notes.mjs")] };

/** Runs the hook in this process, for each payload in turn. */
export async function hook(project, words, ...payloads) {
  const environment = Object.fromEntries(Object.entries(project.env).filter(([, value]) => value !== undefined));
  for (const payload of payloads.flat()) {
    const stdin = Readable.from([JSON.stringify({ session_id: "s1", cwd: project.root, ...payload })]);
    const streams = { stdin, stdout: new PassThrough(), stderr: process.stderr };
    await runCli(["hook", ...words.split(" ")], { cwd: project.root, environment, ...streams });
  }
}

/** Runs it as a host does. */
export function spawnHook(project, words, input, options) {
  const { child, ended } = project.start(["hook", ...words], { stdio: "pipe", ...options });
  child.stdin.end(typeof input === "string" || Buffer.isBuffer(input) ? input : JSON.stringify(input));
  return ended;
}

export const view = async (project, id, name) => project.items(id, name);
export const conversations = async (project, ...flags) =>
  (await project.cli("inspect", "--view", "conversations", "--json", ...flags)).json.items;
export const review = async (project) => (await project.cli("review", "--json")).json;
export const blocks = (text) => [{ type: "text", text }];

let ids = 0;
const used = (tool_name, tool_input, more) => ({ tool_name, tool_input, tool_use_id: `toolu_${++ids}`, ...more });
const ended = (call, { error, ...more }) =>
  error === undefined
    ? { hook_event_name: "PostToolUse", ...call, ...more }
    : { hook_event_name: "PostToolUseFailure", ...call, error, ...more };

export const claude = {
  prompt: (prompt = "go", more) => ({ hook_event_name: "UserPromptSubmit", prompt, ...more }),
  stop: (more) => ({ hook_event_name: "Stop", last_assistant_message: "All done, dear user.", ...more }),
  mcp: (tool, input, { text = "Saved.", ...more } = {}) =>
    ended(used(`mcp__my-notes__${tool}`, input, { mcp_server: { name: "my-notes" } }), {
      tool_response: blocks(text),
      ...more,
    }),
  before: (after) => ({ ...after, hook_event_name: "PreToolUse", tool_response: undefined, error: undefined }),
  shell: (command, more = {}) =>
    ended(used("Bash", { command }), { tool_response: { stdout: "", stderr: "" }, ...more }),
  failing: (command, output = "it failed") => claude.shell(command, { error: `Exit code 1\n${output}` }),
  edit: (file_path, old_string, new_string) => ended(used("Edit", { file_path, old_string, new_string }), {}),
};
