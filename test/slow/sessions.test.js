import { describe } from "vitest";
import {
  httpDesk,
  OPEN,
  OPEN_SIGNED_IN,
  OPEN_TAB,
  READ_TAB,
  SEARCH,
  SIGN_IN,
  SIGN_IN_BY_NAME,
  sdkDesk,
} from "../support/desk.js";
import { found, planOf } from "../support/plans.js";
import { test } from "../support/project.js";

const run = (project, target, scenario, limits) => project.run(planOf(target, ["two-sessions"], scenario, { limits }));
const errorsIn = (result) => [...new Set(found(result).filter((one) => one.startsWith("error")))];

async function passedCases(project, { run: id }) {
  const trials = await project.items(id, "trials");
  return trials.flatMap(({ fault, variant, verdict }) => (fault && verdict === "pass" ? variant : [])).sort();
}

describe.concurrent("what breaks with a second session is found", () => {
  test.for([
    ["crossed-reply", { BUG: "routes-by-id" }, SEARCH],
    ["crossed-reply", { BUG: "last-text", REPLY: "prose" }, SEARCH],
    ["hang", { BUG: "answers-newest" }, SEARCH, { timeoutMs: 3000, startMs: 60_000 }],
    ["broken-session", { BUG: "end-closes-database" }, SEARCH],
    ["broken-session", { BUG: "end-closes-database" }, READ_TAB],
    ["lost-write", { BUG: "session-lock" }, OPEN],
    ["lost-write", { BUG: "end-closes-tabs" }, OPEN_TAB],
    ["expectation", { BUG: "shared-user" }, SIGN_IN_BY_NAME],
    ["expectation", { BUG: "open-resets" }, SIGN_IN],
  ])("%s: %j", async ([check, env, scenario, limits], { project, expect }) => {
    const result = await run(project, httpDesk(env), scenario, limits);
    expect(errorsIn(result)).toContain(`error ${check} two-sessions`);
  });

  test("one transport for all, on the 1.x SDK", async ({ project, expect }) => {
    const result = await project.run({
      target: sdkDesk("1", "stateful", { BUG: "one-transport" }),
      faults: ["two-sessions"],
    });
    expect(found(result)).toEqual(["error broken-session two-sessions"]);
  });
});

describe.concurrent("a sound server passes", () => {
  const SHARED = ["calls", "requests", "shared-state"];
  const PRIVATE = ["calls", "private-state", "requests"];

  test.for([
    ["1", "stateful", SIGN_IN, PRIVATE],
    ["1", "stateless", OPEN, SHARED],
    ["1", "sse", OPEN, SHARED],
    ["2", "stateful", OPEN, SHARED],
    ["2", "stateless", OPEN, SHARED],
  ])("SDK %s, %s", async ([sdk, mode, scenario, cases], { project, expect }) => {
    const result = await run(project, sdkDesk(sdk, mode, { REPLY: "record" }), scenario);
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
    expect(await passedCases(project, result)).toEqual(cases);
  });

  test.for([
    ["its setup", READ_TAB, ["calls", "requests"]],
    ["its calls", OPEN_TAB, SHARED],
  ])("where a tab ends with the session that made it in %s", async ([, scenario, cases], { project, expect }) => {
    const result = await run(project, httpDesk(), scenario);
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
    expect(await passedCases(project, result)).toEqual(cases);
  });

  test("with a private state that no token shows, and setup in each session", async ({ project, expect }) => {
    const result = await run(project, httpDesk(), {
      ...SIGN_IN_BY_NAME,
      setup: [{ tool: "sign_in", arguments: { text: "guest" } }],
    });
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
    expect(await passedCases(project, result)).toEqual(PRIVATE);
  });

  test.for([
    ["a state that the plan does not call private", {}, { ...SIGN_IN, expect: { durable: false } }, /expect\.private/],
    ["a setup that holds for one session", { SIGN_IN: "1" }, OPEN_SIGNED_IN, /Sign in first/],
  ])("and says what it left out, with %s", async ([, env, scenario, reason], { project, expect }) => {
    const result = await run(project, httpDesk(env), scenario);
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
    expect(await passedCases(project, result)).toEqual(["calls", "requests"]);
    expect(result.notTested[0].reason).toMatch(reason);
  });
});
