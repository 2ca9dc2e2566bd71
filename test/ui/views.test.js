import { describe } from "vitest";
import { ledger, notes, POST, planOf } from "../support/plans.js";
import { NO_LATE_WRITES, test } from "../support/project.js";
import { startUi } from "../support/ui.js";

describe.concurrent("the UI", () => {
  test("marks each delete that was acknowledged and undone", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const call = { tool: "remove", arguments: { text: "{{setup.n.token}}" } };
    const scenario = { ...POST, setup: Array(8).fill(POST.call), call };
    const { findings } = await project.run(planOf(ledger("racy-remove"), ["race"], scenario));
    const { id } = findings.find(({ check }) => check === "lost-write");
    const { lanes, records } = (await (await startUi(project)).read("finding", { id })).body.picture;
    const fates = lanes.flatMap(({ write }) => (write ? `${write.fate} ${write.isWrong}` : []));
    expect(new Set(fates)).toEqual(new Set(["kept true", "removed false"]));
    expect(fates.filter((one) => one === "removed false")).toHaveLength(records.changes.length);
  });

  test("calls no loss gone where the candidate keeps only the last write", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const runOf = async (STORE) => (await project.run(planOf(notes({ STORE }), ["lost-reply"]))).run;
    const [a, b] = [await runOf("duplicating"), await runOf("last-wins")];
    const ui = await startUi(project);
    const { changes, weakened } = (await ui.read("compare", { a, b })).body;
    expect(changes).toMatchObject([{ change: "notTested", finding: { check: "duplicate-effect" } }]);
    expect(weakened).toEqual([expect.stringContaining("each call replaces the one before")]);
    expect((await project.cli("compare", a, b)).stdout).toContain(weakened[0]);
    expect((await ui.read("run", { id: b })).body.states[0].models).toMatchObject([{ model: "register" }]);
  });
});
