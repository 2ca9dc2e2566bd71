import { describe, expect } from "vitest";
import { assertionIn } from "../../dist/src/engine/jobs/command/assertion.js";
import { test } from "../support/project.js";
import { approved, commit } from "./support.js";

describe.concurrent("the same failure", () => {
  test("minimize does not shrink to another assertion of the named test", async ({ project }) => {
    project.write(
      "t.cjs",
      `const { strictEqual } = require("node:assert");
      const items = JSON.parse(require("node:fs").readFileSync(process.argv[2]));
      require("node:test")("adds up", () => {
        strictEqual(Math.min(items.length, 1), 1);
        strictEqual(items.filter((price) => price > 0).length, items.length);
      });`,
    );
    const run = ["node", "--test-reporter=junit", "--test-reporter-destination={{report}}", "t.cjs", "{{input}}"];
    const failure = { test: "adds up" };
    const baseline = await project.run({ command: { run, failure, input: { json: [3, -5] }, times: 1 } });
    expect(baseline.details.join(" ")).toContain("more exact: --message");
    expect((await approved(project, "minimize", baseline.run, "--repeats", "1")).minimized).toEqual({ json: [-5] });
  });

  test("bisect skips another assertion, follows one that moves, and shows what failed", async ({ project }) => {
    const check = `const a = require("node:assert"), [count, total] = require("./cart.json");
      a.strictEqual(count, 2);
      a.strictEqual(total, 25);`;
    const good = commit(project, "Start", { "t.cjs": check, "cart.json": "[2, 25]" });
    commit(project, "Unrelated");
    const other = commit(project, "Another bug", { "cart.json": "[3, 25]" });
    commit(project, "Repair it", { "cart.json": "[2, 25]" });
    const firstBad = commit(project, "The bug", { "cart.json": "[2, 30]" });
    commit(project, "Move the lines", { "t.cjs": `\n\n${check}`, "cart.json": "[2, 31]" });
    const { run } = await approved(project, "repeat", "--times", "1", "--", "node", "t.cjs");
    const result = await approved(project, "bisect", run, "--good", good, "--repeats", "1");
    expect(result).toMatchObject({ firstBad, skipped: [other] });
    expect(result.details.join("\n")).toMatch(/bad: exit 1, "AssertionError/);
  });

  test.for([
    ["vitest", "AssertionError: expected 50 to be 45\n ❯ t.js:LINE:3"],
    [
      "jest",
      "Error: expect(received).toBe(expected)\n\nExpected: 45\nReceived: 50\n    at Object.<anonymous> (t.js:LINE:3)",
    ],
    ["pytest", "E       assert 50 == 45\n\nt.js:LINE: AssertionError"],
    ["Python", 'Traceback:\n  File "t.js", line LINE, in <module>\nAssertionError'],
  ])("reads the assertion's source from %s", ([, output], { project }) => {
    project.write("t.js", "check(\n  a);\ncheck(\n  b);\ncheck(a)\n");
    const at = (line) => assertionIn(output.replace("LINE", line), { root: project.root, cwd: project.root });
    expect(at(1)).not.toEqual(at(3));
    expect(at(1)).toEqual(at(5));
  });

  test("verify, minimize and bisect run the values of {{n}} that failed", async ({ project }) => {
    const good = commit(project, "Start", { "t.sh": "true" });
    const firstBad = commit(project, "Bug", { "t.sh": '[ $1 -le 10 ] || ! grep -q poison "$2"' });
    commit(project, "Later");
    const command = { run: ["sh", "t.sh", "{{n}}", "{{input}}"], input: { json: ["fig", "poison"] } };
    const { run } = await project.run({ command });
    const { file, verdict } = await approved(project, "regress", run);
    expect(verdict).toBe("reproduced");
    expect((await approved(project, "minimize", run, "--repeats", "2")).minimized).toEqual({ json: ["poison"] });
    expect(await approved(project, "bisect", run, "--good", good, "--repeats", "2")).toMatchObject({ firstBad });
    const regression = JSON.parse(project.read(file));
    project.write("unknown.json", { ...regression, numbers: undefined });
    expect(await approved(project, "verify", "unknown.json")).toMatchObject({ verdict: "inconclusive" });
    project.write("t.sh", "[ $1 != 20 ]");
    expect(await approved(project, "verify", file)).toMatchObject({ verdict: "reproduced" });
    project.write("t.sh", "true");
    expect(await approved(project, "verify", file)).toMatchObject({ verdict: "not-reproduced" });
  });
});
