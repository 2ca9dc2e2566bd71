import { describe } from "vitest";
import { fixture } from "./support/plans.js";
import { NO_LATE_WRITES, test } from "./support/project.js";

const CARD = 'state: open\r\ntag: work\r\nnote: "one\\r\\ntwo"\r\n';
const DROPPED = ["warning lost-write dropped-argument"];

const cards = (BUG) => ({ command: process.execPath, args: [fixture("cards.mjs")], env: { DATA: "{{dir}}", BUG } });
const toldIn = ({ findings }) =>
  findings
    .filter(({ check }) => check !== "slow-start")
    .map(({ level, check, fingerprint }) => `${level} ${check} ${fingerprint.split(":")[3]}`);

describe.concurrent("the one-call control reads what the call wrote", () => {
  test.for([
    ["a line end that becomes part of a value", "crlf", { owner: "{{token}}" }, ["error garbled-text line-ends"]],
    ["a dropped token", "drops", { owner: "{{token}}" }, DROPPED],
    ["a dropped text, where nothing else shows the call", "drops", { owner: "Alice" }, DROPPED],
    ["a dropped token beside a value that is stored", "drops", { owner: "{{token}}", state: "done" }, DROPPED],
    [
      "a dropped text whose field stays blank",
      "drops",
      { owner: "Alice", state: "{{token}}" },
      DROPPED,
      'owner: ""\r\n',
    ],
    ["nothing in a sound update", "", { owner: "{{token}}", state: "done" }, []],
  ])("and finds %s", async ([, BUG, given, findings, more = ""], { project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const card = BUG === "crlf" ? CARD.replace(/note.*/s, "") : CARD + more;
    const result = await project.run({
      target: cards(BUG),
      scenarios: [
        { files: { "card.md": card }, call: { tool: "update", arguments: given }, observe: { tool: "read" } },
      ],
      faults: [],
    });
    expect(toldIn(result)).toEqual(findings);
  });
});

describe.concurrent("a call that only makes an empty store", () => {
  const scenarioOf = (tool) => ({ call: { tool, arguments: { owner: "{{token}}" } }, expect: { succeeds: true } });

  test.for([
    ["has dropped its text, where the tool adds", "add", DROPPED],
    ["has dropped its text, where only the tool's second word says that it adds", "list_append", DROPPED],
    ["has dropped nothing, where the tool searches", "search", []],
  ])("%s", async ([, tool, findings], { project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const result = await project.run({ target: cards(""), scenarios: [scenarioOf(tool)], faults: [] });
    expect(toldIn(result)).toEqual(findings);
  });

  test("is told to make it whole, where a kill leaves it without content", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const { findings } = await project.run({ target: cards(""), scenarios: [scenarioOf("search")], faults: ["kill"] });
    expect(findings.filter(({ level }) => level === "error")).toMatchObject([
      { check: "damaged-state", fix: expect.stringMatching(/rename/) },
    ]);
  });
});
