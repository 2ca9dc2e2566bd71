// Published servers with known faults, each with its right result.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { found } from "../support/plans.js";
import { published, ROOT, test } from "../support/project.js";
import { CREATE, EDIT, filesystem, memory } from "../support/published.js";

const everything = (version) => ({ command: "node", args: [published(`everything-${version}`)] });
const path = "{{dir}}/notes.txt";
const editing = (newText) => ({
  files: { "notes.txt": "old\n" },
  call: { tool: "edit_file", arguments: { path, edits: [{ oldText: "old", newText }] } },
});
const WRITE = { call: { tool: "write_file", arguments: { path, content: "{{token}}" } } };
const MOVE = {
  files: { "notes.txt": "text\n" },
  call: { tool: "move_file", arguments: { source: path, destination: "{{dir}}/moved.txt" } },
};
const ECHO = { call: { tool: "echo", arguments: { message: "{{token}}" } } };
const LONG = { call: { tool: "trigger-long-running-operation", arguments: { duration: 1, steps: 5 } } };
const calling = (tool, given) => ({ call: { tool, arguments: given } });
const LOSS = (fault) => new RegExp(`^error (lost-write|damaged-state) ${fault}$`);
const OWN_REQUEST = "warning outlives-client unanswered-request";
const overHttp = {
  ...everything("2026.8.31"),
  args: [published("everything-2026.8.31"), "streamableHttp"],
  env: { PORT: "{{port}}" },
  url: "http://127.0.0.1:{{port}}/mcp",
};

// The race rows, and the kill of memory 2026.7.4, are in loop.test.js.
const CASES = [
  ["memory, two processes", memory("2026.8.31"), CREATE, ["two-processes"], "fail", ["error lost-write two-processes"]],
  ["memory de-duplicates a retry", memory("2026.8.31"), CREATE, ["lost-reply"], "pass", []],
  ["old memory on a full disk", memory("2026.7.4"), CREATE, ["disk-full"], "fail", [LOSS("disk-full")]],
  ["memory renames", memory("2026.8.31"), CREATE, ["kill", "disk-full"], "pass", []],
  [
    "an edit that contains its own match",
    filesystem("2026.8.31"),
    editing("old {{token}}"),
    ["lost-reply"],
    "pass",
    ["warning duplicate-effect lost-reply"],
  ],
  ["a retried write", filesystem("2026.8.31"), WRITE, ["lost-reply"], "pass", []],
  [
    "a move that fails and happens",
    filesystem("2025.11.25"),
    MOVE,
    [],
    "fail",
    ["error output-mismatch", "warning failed-but-applied"],
  ],
  ["the move, fixed", filesystem("2025.12.18"), MOVE, [], "pass", []],
  [
    "replacement patterns in an edit",
    filesystem("2026.1.14"),
    editing("{{token}}"),
    ["awkward-text"],
    "fail",
    ["error garbled-text awkward-text"],
  ],
  ["an 11 MiB write", filesystem("2026.8.31"), WRITE, ["oversized"], "pass", ["warning crash oversized"]],
  [
    "old everything stays",
    everything("2025.12.18"),
    undefined,
    ["stdin-close"],
    "fail",
    ["error outlives-client stdin-close"],
  ],
  ["a survey of everything", everything("2026.8.31"), undefined, undefined, "pass", []],
  ["everything's echo", everything("2026.8.31"), ECHO, undefined, "pass", []],
  [
    "an image",
    everything("2026.8.31"),
    calling("get-annotated-message", { messageType: "error", includeImage: true }),
    [],
    "pass",
    [],
  ],
  ["links to resources", everything("2026.8.31"), calling("get-resource-links", { count: 2 }), [], "pass", []],
  ["a blob", everything("2026.8.31"), calling("get-resource-reference", { resourceType: "Blob" }), [], "pass", []],
  // The task is followed to its result. The timer for its five minutes of life then keeps the process from leaving.
  [
    "a task",
    everything("2026.8.31"),
    calling("simulate-research-query", { topic: "tides" }),
    [],
    "fail",
    ["error outlives-client"],
  ],
  ["progress after a cancel", everything("2026.8.31"), LONG, ["cancel"], "pass", ["warning ignores-cancel cancel"]],
  [
    "400 for a session that is gone",
    overHttp,
    undefined,
    ["session-expiry"],
    "fail",
    ["error http-rule session-expiry"],
  ],
  ["filesystem waits for roots", filesystem("2026.8.31"), EDIT, ["unanswered-request"], "pass", []],
  ["memory under closed pipes and garbage", memory("2026.8.31"), undefined, ["pipes-close", "garbage"], "pass", []],
  [
    "filesystem under closed pipes and garbage",
    filesystem("2026.8.31"),
    undefined,
    ["pipes-close", "garbage"],
    "pass",
    [],
  ],
];

describe.concurrent("published servers", () => {
  test.for(CASES)("%s", async ([, target, scenario, faults, verdict, findings], { project, expect }) => {
    const result = await project.run({ target, scenarios: scenario && [scenario], faults });
    // A server that waits for its own request may earn a warning for that, and nothing more.
    const seen = found(result).filter((finding) => finding !== OWN_REQUEST);
    expect(seen).toEqual(
      findings.map((finding) => (finding instanceof RegExp ? expect.stringMatching(finding) : finding)),
    );
    expect(result.verdict).toBe(verdict);
  });
});

test("the Slack server answers a 500, a reset and a 429 without isError", async ({ project, expect }) => {
  const { target, ...example } = JSON.parse(readFileSync(join(ROOT, "examples/slack.json"), "utf8"));
  const faults = ["upstream-error", "upstream-lost-reply", "upstream-rate-limit"];
  const result = await project.run({ ...example, target: { ...target, args: [published("slack-2025.4.25")] }, faults });
  expect(found(result)).toEqual(["warning unflagged-error upstream-error"]);
  expect(result.findings.find(({ check }) => check === "unflagged-error").faults.toSorted()).toEqual(faults);
});
