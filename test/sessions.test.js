import { describe } from "vitest";
import { httpDesk, OPEN, OPEN_SIGNED_IN, SEARCH, SIGN_IN } from "./support/desk.js";
import { entries, found, notes, planOf } from "./support/plans.js";
import { test } from "./support/project.js";

const survey = (env) => ({ target: httpDesk(env), faults: ["two-sessions"] });

describe.concurrent("a survey opens several sessions", () => {
  test("with equal ids, a third after one has ended, and no call", async ({ project, expect }) => {
    const result = await project.run(survey({ LOG: project.path("log") }));
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
    const all = entries(project.read("log"));
    const log = all.filter(({ pid }) => pid === all.at(-1).pid);
    const asking = (wanted) => log.filter(({ method }) => method === wanted);
    expect(asking("tools/call")).toEqual([]);
    expect(log.indexOf(asking("initialize")[2])).toBeGreaterThan(log.findIndex(({ http }) => http === "DELETE"));
    for (const ping of asking("ping"))
      expect(asking("tools/list").some((one) => one.request === ping.request && one.session !== ping.session)).toBe(
        true,
      );
    expect(asking("ping")).toHaveLength(8);
  });

  test.for([
    [{ BUG: "two-ever" }, "error broken-session two-sessions", "after-end"],
    [{ BUG: "newest-only" }, "error broken-session two-sessions", "dropped"],
    [{ MOST_SESSIONS: "1" }, "warning broken-session two-sessions", "second"],
    [{ BUG: "end-exits" }, "error crash two-sessions"],
  ])("%j", async ([env, finding, cause], { project, expect }) => {
    const result = await project.run(survey(env));
    expect(found(result)).toEqual([finding]);
    expect(result.verdict).toBe(finding.startsWith("error") ? "fail" : "inconclusive");
    if (cause)
      expect(result.findings.map(({ fingerprint }) => fingerprint)).toContain(`broken-session:desk:*:${cause}`);
  });
});

describe.concurrent("a private state", () => {
  test("is an error where another session reads it", async ({ project, expect }) => {
    const result = await project.run(planOf(httpDesk({ BUG: "shared-user" }), ["two-sessions"], SIGN_IN));
    expect(found(result)).toEqual(["error expectation two-sessions"]);
    expect(result.findings.find(({ level }) => level === "error").observed).toMatch(/reads what another's call wrote/);
  });

  test.for([
    [planOf(notes(), [], SIGN_IN), /needs a target with a url/],
    [planOf(httpDesk(), [], { ...SIGN_IN, observe: undefined }), /Give observe a tool or a resource/],
    [planOf(httpDesk(), [], { ...SIGN_IN, expect: { private: true, durable: true } }), /both private and durable/],
  ])("is refused where it cannot hold: %#", async ([plan, error], { project, expect }) => {
    expect(await project.run(plan)).toMatchObject({ code: 2, error: expect.stringMatching(error) });
  });
});

describe("what an approval covers", () => {
  const real = { url: "http://127.0.0.1:9/mcp" };
  const review = async (project, plan) => (await project.cli("plan", project.write("plan.json", plan))).stdout;
  const underFaults = (text) => Number(/and (\d+) under faults/.exec(text)[1]);

  test("on real data, the default faults make no call in a second session", async ({ project, expect }) => {
    const text = await review(project, planOf(real, undefined, SEARCH));
    const names = [...text.matchAll(/^(?:Faults|Only on tools.*): (.*)\.$/gm)].flatMap(([, list]) => list.split(", "));
    expect(names).toContain("two-sessions");
    expect(text).toMatch(/Left out on real data unless named: .*two-sessions with calls/);
    const without = names.filter((name) => name !== "two-sessions");
    expect(underFaults(text)).toBe(underFaults(await review(project, planOf(real, without, SEARCH))));
    expect(underFaults(await review(project, planOf(real, names, SEARCH)))).toBeGreaterThan(underFaults(text));
  });

  test("on real data, a soak makes a thousand calls in one trial", async ({ project, expect }) => {
    expect(underFaults(await review(project, planOf(real, ["soak"], OPEN)))).toBe(1000);
  });

  test("setup is counted for each session that makes it", async ({ project, expect }) => {
    expect(await review(project, planOf(httpDesk(), ["two-sessions"], OPEN_SIGNED_IN))).toMatch(
      /setup, once a session/,
    );
    expect(await review(project, planOf(real, undefined, OPEN_SIGNED_IN))).toMatch(/setup, once a trial/);
  });
});
