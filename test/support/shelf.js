// Plans for the shelf fixture, and each of its bugs beside the repaired twin.
import { fixture, found } from "./plans.js";
import { NO_LATE_WRITES } from "./project.js";

export const FORMATS = ["json", "lines", "files", "sqlite"];

export const SHELVE = {
  name: "add",
  call: { tool: "add", arguments: { text: "{{token}}", kind: "book", amount: 7 } },
  observe: { tool: "list" },
};
export const BY_FILES = { ...SHELVE, observe: undefined };
export const BY_TOKEN = { ...SHELVE, observe: { tool: "get", arguments: { text: "{{token}}" } } };
export const BY_TOTAL = { ...SHELVE, observe: { tool: "total" } };

export const shelf = (env = {}) => ({
  command: process.execPath,
  args: [fixture("shelf.mjs")],
  env: { DATA: "{{dir}}", ...env },
  previous: { env: { VERSION: "1" } },
});

/** Runs one fault, and holds the result to one finding, `level check`, or to none. */
export async function expectOf({ project, expect }, [fault, env, finding, scenario = SHELVE, says]) {
  project.waits = NO_LATE_WRITES;
  const result = await project.run({ target: shelf(env), scenarios: [scenario], faults: [fault] });
  expect(found(result)).toEqual(finding ? [`${finding} ${fault}`] : []);
  expect([result.verdict, result.reason]).toEqual([finding?.startsWith("error") ? "fail" : "pass", undefined]);
  if (says) expect(result.findings.map(({ summary, observed }) => `${summary} ${observed}`).join()).toMatch(says);
  expect(project.leftovers()).toEqual([]);
  return result;
}

/** For one format: the fault, the fixture's variables, and the finding. */
export const twinsIn = (FORMAT) =>
  [
    ["corrupt-store", { DAMAGED: "empty" }, "warning lost-write", SHELVE, /taken for an empty one/],
    ["corrupt-store", { DAMAGED: "aside" }],
    ["upgrade", { OLD: "drops-first" }, "error lost-write", SHELVE, /showed 3 calls\. The target lacks 1/],
    ["upgrade", {}],
    ["growth", { PAGE: "50" }, "warning lost-write", SHELVE, /does not say so\. 260 calls were acknowledged; 50 show/],
    ["growth", { PAGE: "50", SAYS: "total", CHUNKS: "1" }, "error garbled-text", SHELVE, /\uFFFD/],
    ["growth", { PAGE: "50", SAYS: "total" }],
  ].map(([fault, env, ...rest]) => [fault, { FORMAT, ...env }, ...rest]);

export const titled = (rows) =>
  rows.map((row) => {
    const [fault, env, finding = "no finding", { observe } = SHELVE] = row;
    return [`${fault}, ${new URLSearchParams(env)}, by ${observe?.tool ?? "files"}: ${finding}`, row];
  });
