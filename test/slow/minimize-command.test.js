import { describe, expect } from "vitest";
import { approved, demo } from "../investigation/support.js";
import { test } from "../support/project.js";

const SIX = ["apple", "pear", "plum", "poison", "fig", "lime"];
const pairs = (value) => Object.fromEntries(SIX.map((name) => [name, value(name)]));

/** Repeats `script` on an input, and minimizes its failure. */
async function minimize(project, script, input, ...flags) {
  const { run } = await project.run({ command: { shell: script, input, times: 4 } });
  return approved(project, "minimize", run, ...flags);
}

describe.concurrent("minimize", () => {
  test.for([
    ["JSON", "! grep -q poison {{input}}", { json: { items: SIX, size: 6 } }, { json: { items: ["poison"] } }],
    [
      "echoed text",
      "! grep -q poison {{input}} || { xargs < {{input}} >&2; exit 1; }",
      { text: SIX.join("\n") },
      { text: "poison\n" },
    ],
    ["files", "[ ! -e {{input}}/poison ]", { files: pairs(() => "a\nb\n") }, { files: { poison: "" } }],
    ["variables", '[ -z "$poison" ]', { env: pairs(() => "1") }, { env: { poison: "1" } }],
  ])("six items of %s shrink to the one that matters", async ([, script, input, expected], { project }) => {
    project.env.poison = "ambient";
    const result = await minimize(project, script, input);
    expect(result).toMatchObject({ code: 0, complete: true });
    expect(result.minimized).toEqual(expected);
  });

  test("also when the failure shows only half the time", async ({ project }) => {
    const script = "echo >> count; [ $(($(wc -l < count) % 2)) = 1 ] || ! grep -q poison {{input}}";
    const { minimized, rate } = await minimize(project, script, { json: SIX });
    expect(minimized).toEqual({ json: ["poison"] });
    expect(rate.failed).toBeLessThan(rate.of);
  });

  test("keeps the same failure, and stops at its budget", async ({ project }) => {
    const script = 'grep -q apple {{input}} || { echo "Error: missing" >&2; exit 1; }; ! grep -q poison {{input}}';
    const whole = await minimize(project, script, { json: SIX });
    expect(whole.minimized).toEqual({ json: ["apple", "poison"] });
    expect(await approved(project, "minimize", whole.from, "--budget", "2")).toMatchObject({
      complete: false,
      candidates: 2,
    });
  });

  test("shrinks nothing when the original no longer fails", async ({ project }) => {
    const result = await minimize(project, "cat {{input}}; echo >> count; [ $(wc -l < count) -gt 4 ]", { json: SIX });
    expect(result).toMatchObject({ code: 3, reason: expect.stringContaining("does not fail now") });
    expect(result.reason).toContain("The bug must be present");
    expect(result.minimized).toBeUndefined();
  });

  test("never shrinks arguments on real data", async ({ project }) => {
    for (const name of ["server.mjs", "orders.mjs"]) project.write(name, demo(name));
    const plan = JSON.parse(demo("plan.json"));
    plan.target.env.ORDERS_FILE = "orders.json";
    Object.assign(plan.scenarios[0].call.arguments, { filter: "only these" });
    const { findings } = await project.run(plan);
    const { minimized, candidates } = await approved(project, "minimize", findings[0].id, "--repeats", "1");
    expect(minimized.scenario.call).toEqual(plan.scenarios[0].call);
    expect(candidates).toBe(0);
  });
});
