import { causes, scripted, WORK } from "../protocol/support.js";
import { planOf } from "../support/plans.js";
import { test } from "../support/project.js";

test("an HTTP server that never answers notifications/initialized fails", async ({ project, expect }) => {
  const plan = planOf(scripted({ http: true, statuses: { initialized: "never" } }), [], WORK);
  const result = await project.run({ ...plan, limits: { ...plan.limits, timeoutMs: 4000 } });
  expect([result.verdict, causes(result)]).toEqual(["fail", ["error http-rule initialized-refused"]]);
});
