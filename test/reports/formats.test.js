import { existsSync } from "node:fs";
import { describe, vi } from "vitest";
import { ADD, notes, planOf } from "../support/plans.js";
import { NO_LATE_WRITES, test } from "../support/project.js";
import { record } from "../traffic/support.js";
import { EVERY_FORMAT, failed, INCONCLUSIVE, looks, PASSED, written } from "./support.js";

const HOSTILE =
  '</code><script>alert(1)</script>]]>"&\u0001\u001b[31m\uffff\u202e `x` | [a](http://h.invalid) @all {0}';

describe.concurrent("reports", () => {
  test("a failure shows in every format, with its timeline and state", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const { code, run, findings } = await project.run(planOf(notes({ STORE: "racy" }), ["race"]), ...EVERY_FORMAT);
    const first = written(project);
    expect([code, looks(first)]).toEqual([1, failed("lost-write")]);
    expect(first.cases.find(({ name }) => name === "race").failure.message).toContain("lost-write");
    expect(first.sarif.results[0].locations[0].physicalLocation.artifactLocation.uri).toBe("plan.json");
    expect(first.json).toMatchObject({ format: "shakedown-report", version: 1 });
    const [{ timeline, state }] = first.json.runs[0].findings;
    expect(timeline.moments.filter(({ fault }) => fault).map(({ title }) => title)).toEqual(["fault"]);
    expect(state.lines.map(({ side }) => side)).toContain("healthy");
    expect(first.html).toMatch(/<a class="flag fault"[^>]* href="#f_/);
    expect(first.html).toContain(`href="#${findings[0].id}"`);

    expect((await project.cli("report", run, ...EVERY_FORMAT)).code).toBe(1);
    expect(written(project).raw).toEqual(first.raw);
    expect((await project.cli("report", run)).stdout).toBe(first.markdown);
  });

  test("verify reports every regression, also one that it never ran", async ({ project, expect }) => {
    const { findings } = await project.run(planOf(notes({ BUG: "noisy-call" }), []));
    // The second regression is not approved, so it never runs, and the report must say so.
    const { file, digest } = (await project.cli("regress", findings[0].id, "--yes", "--json")).json;
    const other = project.write("other.json", { ...JSON.parse(project.read(file)), seed: 99 });
    expect((await project.cli("verify", file, other, "--approve", digest, ...EVERY_FORMAT)).code).toBe(2);
    const verified = written(project);
    expect(verified.json.runs.map(({ verdict }) => verdict)).toEqual(["reproduced", "inconclusive"]);
    expect(looks(verified)).toEqual(failed("stdout-noise", "inconclusive"));
  });

  test("an accepted finding is neither a failure nor a pass", async ({ project, expect }) => {
    const plan = planOf(notes({ BUG: "noisy-call" }), []);
    const { findings } = await project.run(plan);
    project.write("shakedown.accepted.json", {
      accepted: findings.map(({ fingerprint }) => ({ fingerprint, reason: "Known." })),
    });
    expect((await project.run(plan, ...EVERY_FORMAT)).code).toBe(0);
    const reports = written(project);
    expect(looks(reports)).toEqual(PASSED);
    expect(reports.cases[1].skipped.message).toMatch(/^accepted/);
    // GitHub would open an alert for a result, even a suppressed one.
    expect(reports.sarif.results).toEqual([]);
    expect(reports.sarif.invocations[0].toolExecutionNotifications.at(-1)).toMatchObject({
      level: "note",
      properties: { accepted: "Known.", fingerprint: findings[0].fingerprint },
    });
  });

  test("an inconclusive trial is green nowhere", async ({ project, expect }) => {
    const plan = planOf(notes({ RENAMED: "other" }), ["race"]);
    expect((await project.run(plan, ...EVERY_FORMAT)).code).toBe(3);
    const reports = written(project);
    expect(looks(reports)).toEqual(INCONCLUSIVE);
    expect(reports.cases.find(({ name }) => name === "race").error.type).toBe("inconclusive");
    expect(reports.sarif.invocations[0].executionSuccessful).toBe(false);
    expect(reports.markdown + reports.html).not.toMatch(/✅|badge pass/);
  });

  test("an interrupted run replaces an earlier report", async ({ project, expect }) => {
    project.write("out/junit", "<testsuites/>");
    project.write("plan.json", planOf(notes({ BUG: "hang-on-call" }), [], ADD, { limits: { timeoutMs: 60_000 } }));
    const { child, ended } = project.start(["run", "plan.json", "--yes", ...EVERY_FORMAT]);
    await vi.waitUntil(() => project.leftovers().length > 0, { timeout: 60_000 });
    child.kill("SIGTERM");
    expect((await ended).code).toBe(143);
    expect(looks(written(project))).toEqual(INCONCLUSIVE);
  });

  test("a target's text stays text", async ({ project, expect }) => {
    project.write("noise.cjs", `console.log(${JSON.stringify(HOSTILE)});`);
    const target = { ...notes(), args: ["--require", "./noise.cjs", ...notes().args] };
    await project.run(planOf(target, [], { ...ADD, name: "<img src=x> | *b*" }), ...EVERY_FORMAT);
    const { raw, cases, sarif, json, markdown, html } = written(project);
    for (const text of Object.values(raw)) expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    expect(raw.junit).not.toMatch(/\uffff|]]>/);
    expect(cases[0].failure["#text"]).toContain("</code><script>alert(1)</script>]]>");
    expect(json.runs[0].findings[0].timeline.moments.map(({ body }) => body)).toContain(HOSTILE);
    expect(sarif.results[0].message.text).toContain("\\[a\\](http://h.invalid) @all {{0}}");
    expect(html).toContain("&lt;script>alert(1)");
    expect(html).not.toMatch(/<(script|img|link)|(href|src)="[^#]/);
    expect(markdown).toContain("&#96;x&#96; \\| \\[a\\](`http://h.invalid`) `@all`");
    expect(markdown).toContain("| \\<img src=x\\> \\| \\*b\\* |");
    expect(markdown).not.toMatch(/(?<!\\)</);
  });

  test("a recording lists its calls, and passes nothing", async ({ project, expect }) => {
    await record(project, "session", ({ client }) => client.callTool({ name: "<b>nope</b>", arguments: {} }));
    expect((await project.cli("report", "session", ...EVERY_FORMAT)).code).toBe(0);
    const { json, cases, html } = written(project);
    expect(json.runs[0].calls.at(-1)).toMatchObject({
      title: "#1 <b>nope</b>",
      outcome: "ok",
    });
    expect(cases).toMatchObject([{ skipped: {} }]);
    expect(html).toContain("&lt;b>nope");
    expect(html).not.toContain("badge pass");
  });

  test.for([
    [["--report", "junti=a"], "Did you mean junit?"],
    [["--report", "junit"], "is not FORMAT=PATH"],
    [["--report", "json=plan.json"], "would overwrite"],
    [["--report", "json=a", "--report", "html=./a"], "would overwrite the json report"],
    [["--report", "json=plan.json/a"], "is not a folder"],
    [["--shard", "3/2"], '"3/2" is not I/N'],
    [["--shard", "1/2", "--bundle", "../away"], "outside the project"],
  ])("%j is refused before anything runs", async ([flags, message], { project, expect }) => {
    const refused = await project.run(planOf(notes(), []), ...flags);
    expect(refused).toEqual({ code: 2, error: expect.stringContaining(message) });
    expect(existsSync(project.path(".shakedown"))).toBe(false);
  });
});
