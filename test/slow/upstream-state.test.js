// The writes that the stand-in applied are the state, so the other faults work on a server that wraps an API.
import { describe } from "vitest";
import { found } from "../support/plans.js";
import { test } from "../support/project.js";
import { ADD_NOTE, callOf, LIST_NOTES, planWith, wrapper } from "../support/wrapper.js";

const EDIT = {
  setup: [callOf("create_note", { text: "first" }).call],
  ...callOf("edit_note", { id: "{{setup.0.result.id}}", text: "{{token}}" }),
};
const SCRATCH = { DATA: "{{dir}}" };
const RETRY = "warning duplicate-effect lost-reply";
const FAULTS = [
  "lost-reply",
  "stall",
  "cancel",
  "race",
  "two-processes",
  "kill",
  "signal",
  "stdin-close",
  "pipes-close",
];

describe.concurrent("with the API as the state", () => {
  test.for([
    ["a create", "", ADD_NOTE, SCRATCH, [RETRY]],
    ["the same on real data", "", ADD_NOTE, {}, [RETRY]],
    ["the same by its own reader", "", { ...ADD_NOTE, observe: { tool: "list_notes" } }, SCRATCH, [RETRY]],
    ["two writes and a report of usage", "labels,reports-usage", ADD_NOTE, SCRATCH, [RETRY]],
    ["a read with no annotation", "unannotated", LIST_NOTES, SCRATCH, []],
  ])("%s has no error", async ([, habits, scenario, env, findings], { project, expect }) => {
    const result = await project.run(planWith(wrapper(habits, env), FAULTS, scenario));
    // A call that is killed between two writes repeats the first when it is retried.
    expect(found(result).filter((one) => one !== "warning duplicate-effect kill")).toEqual(findings);
    expect(result.verdict, result.reason).toBe("pass");
  });

  test.for([
    ["race", "", EDIT, {}, "error lost-write race"],
    ["race", "", EDIT, SCRATCH, "error lost-write race"],
    ["lost-reply", "", { ...ADD_NOTE, expect: { retrySafe: true } }, {}, "error duplicate-effect lost-reply"],
    ["kill", "queues", ADD_NOTE, SCRATCH, "error lost-write kill"],
    ["upstream-error", "", callOf("pin_note", { id: "7" }), SCRATCH, "error false-success upstream-error"],
    ["awkward-text", "", callOf("add_tag", { text: "{{token}}" }), SCRATCH, "warning garbled-text awkward-text"],
  ])("%s finds its bug, %#", async ([fault, habits, scenario, env, finding], { project, expect }) => {
    expect(found(await project.run(planWith(wrapper(habits, env), [fault], scenario)))).toContain(finding);
  });

  test("a retried PUT is applied once", async ({ project, expect }) => {
    const result = await project.run(planWith(wrapper(), ["lost-reply", "upstream-lost-reply"], EDIT));
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
  });

  test("requests past the limit end the trial", async ({ project, expect }) => {
    const result = await project.run(
      planWith(wrapper("", { CLIENT: "https" }), [], callOf("repeat", { times: 6000 }), {
        limits: { timeoutMs: 120_000 },
      }),
    );
    expect(result).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringContaining("more than 5000 requests"),
    });
  });
});
