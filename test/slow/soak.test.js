import { describe } from "vitest";
import { platform } from "../../dist/src/engine/process/platform.js";
import { desk, httpDesk, OPEN, OPEN_SIGNED_IN, SEARCH, sdkDesk } from "../support/desk.js";
import { found, planOf } from "../support/plans.js";
import { environmentAs, runAs } from "../support/platforms.js";
import { test } from "../support/project.js";

const survey = (target) => ({ target, faults: ["soak"] });
const calling = (env, scenario = SEARCH) => planOf(desk(env), ["soak"], scenario);
const NO_TEXT = { call: { tool: "search" } };

/** When a collector runs decides whether a soak makes a thousand calls or five times as many. */
const LONGEST = { timeout: 900_000 };

// One at a time: padded calls that fall too far behind are given up.
describe("soak finds what is left behind", LONGEST, () => {
  test.for([
    ["resource-leak", /^Child processes: .* calls/, calling({ BUG: "call-child" }, NO_TEXT)],
    ["resource-leak", /^Open descriptors: .* sessions/, survey(httpDesk({ BUG: "session-descriptor" }))],
    [
      "resource-leak",
      /^Open descriptors: .* sessions/,
      planOf(httpDesk({ BUG: "user-descriptor", SIGN_IN: "1" }), ["soak"], {
        ...OPEN_SIGNED_IN,
        call: { tool: "open_ticket" },
      }),
    ],
    ["memory-growth", /128 KiB more/, calling({ BUG: "keeps-arguments" }, OPEN)],
  ])("%s: %s", async ([check, observed, plan], { project, expect }) => {
    project.waits = { releaseMs: 100 };
    const result = await project.run(plan);
    expect(found(result)).toEqual([`warning ${check} soak`]);
    expect(result.findings.find((one) => one.check === check).observed).toMatch(observed);
  });
});

describe.concurrent("what levels off, or is given back, is no leak", LONGEST, () => {
  test.for([
    ["a pool of children", calling({ HOLDS: "children" }, NO_TEXT)],
    ["descriptors that a timeout closes", calling({ HOLDS: "briefly" }, NO_TEXT)],
    ["a cache of a thousand texts", calling({ HOLDS: "texts" })],
    ["a store that is also held in memory", calling({ HOLDS: "store" }, OPEN)],
    ["a descriptor for each of the last hundred sessions", survey(httpDesk({ HOLDS: "session pool" }))],
    ["a descriptor for each open session, on the 1.x SDK", survey(sdkDesk("1", "stateful", { HOLDS: "session" }))],
  ])("%s", async ([, plan], { project, expect }) => {
    const result = await project.run(plan);
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
  });
});

describe.concurrent("what cannot be counted is said", LONGEST, () => {
  const leaking = survey(httpDesk({ BUG: "session-descriptor" }));

  test("sessions that no client may end", async ({ project, expect }) => {
    const result = await project.run(survey(httpDesk({ HOLDS: "session", NO_DELETE: "1" })));
    expect([result.verdict, found(result)]).toEqual(["inconclusive", []]);
    expect(result.notTested[0].reason).toMatch(/does not let a client end its own \(405\)/);
  });

  test.runIf(platform.tool("lsof"))("lsof stands in for /proc", async ({ project, expect }) => {
    const result = await runAs(project, environmentAs(project, "freebsd", { ps: true, lsof: true }), leaking);
    expect(found(result)).toEqual(["warning resource-leak soak"]);
  });

  test("descriptors, with no /proc and no lsof", async ({ project, expect }) => {
    const result = await runAs(project, environmentAs(project, "freebsd", { ps: true }), leaking);
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringMatching(/could not be counted/) });
  });
});
