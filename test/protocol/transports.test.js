import { describe } from "vitest";
import { planOf } from "../support/plans.js";
import { test } from "../support/project.js";
import { causes, scripted, WORK } from "./support.js";

const REFUSED = "error http-rule initialized-refused";

describe.concurrent("what the official clients cannot get past", () => {
  test.for([
    [[REFUSED], { http: true, statuses: { "^notifications/": 400 } }],
    [[REFUSED], { http: true, statuses: { initialized: "reset" } }],
    [["warning http-rule initialized-refused"], { http: true, statuses: { initialized: 503 } }],
    [["error http-rule result-status"], { http: true, statuses: { "tools/call": 500 } }],
    [[], { http: true, statuses: { "tools/call": 201 }, prefix: "\uFEFF" }],
    [["error stdout-noise any-time"], { prefix: "\uFEFF" }],
    [["error stdout-noise any-time"], { prefix: "\u00A0" }],
    [["warning stdout-noise blank"], { prefix: "\n \t" }],
  ])("%j: %j", async ([findings, script], { project, expect }) => {
    const result = await project.run(planOf(scripted(script), [], WORK));
    expect([result.verdict, causes(result)]).toEqual([findings[0]?.startsWith("error") ? "fail" : "pass", findings]);
  });

  test("our own unknown notification and stray cancel may be refused", async ({ project, expect }) => {
    const target = scripted({ http: true, statuses: { "^notifications/(?!initialized)": 400 } });
    const result = await project.run(planOf(target, ["garbage"], WORK));
    expect([result.verdict, causes(result)]).toEqual(["pass", []]);
  });
});
