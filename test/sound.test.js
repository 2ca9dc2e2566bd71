import { describe } from "vitest";
import { found, SOUND } from "./support/plans.js";
import { test } from "./support/project.js";

// One seed of each. `npm run sound` runs twenty.
describe.concurrent("a sound server passes every default fault", () => {
  test.for(Object.entries(SOUND))("%s", async ([name, plan], { project, expect }) => {
    const result = await project.run(plan);
    expect(result.reason).toBeUndefined();
    // A counter that does not claim to be idempotent does count a retry.
    expect(found(result)).toEqual(name.includes("counter") ? ["warning duplicate-effect lost-reply"] : []);
    expect(result).toMatchObject({ code: 0, verdict: "pass" });
    expect(result.trials.pass).toBeGreaterThan(15);
    expect(project.leftovers()).toEqual([]);
  });
});
