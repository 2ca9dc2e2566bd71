import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { EVERY_FORMAT, failed, INCONCLUSIVE, looks, PASSED, written } from "../reports/support.js";
import { fixture, notes, planOf } from "../support/plans.js";
import { CLI, launch, NO_LATE_WRITES, ROOT, test } from "../support/project.js";

const faultTrials = ({ trials }) =>
  trials.flatMap(({ fault, variant, verdict }) => (fault ? `${fault} ${variant} ${verdict}` : [])).sort();

describe.concurrent("shards", () => {
  test("the documented workflow passes only with every shard", async ({ project, expect }) => {
    const manual = readFileSync(join(ROOT, "docs/ci.md"), "utf8").replace(/\n {10}--/g, " --");
    const [run, bring, report, regressions] = manual.match(/node_modules\/\.bin\/shakedown .*/g);
    mkdirSync(project.path("node_modules/.bin"), { recursive: true });
    writeFileSync(
      project.path("node_modules/.bin/shakedown"),
      `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`,
      {
        mode: 0o755,
      },
    );
    const plan = project.write("plan.json", planOf(notes(), ["garbage", "split-bytes"]));
    const { digest } = (await project.cli("plan", plan, "--json")).json;
    const env = { ...project.env, DIGEST: digest, GITHUB_STEP_SUMMARY: "summary.md" };
    const step = (line, more) => launch("sh", ["-c", line], { cwd: project.root, env: { ...env, ...more } }).ended;
    const shard = (SHARD) => step(run, { SHARD, SHAKEDOWN_STORE: `machine-${SHARD}/evidence.db` });

    expect((await Promise.all(["1", "3"].map(shard))).map(({ code }) => code)).toEqual([0, 0]);
    expect((await step(bring)).stdout).toContain("Shard 2 of 3 is missing.");
    expect((await project.cli("report", digest, ...EVERY_FORMAT)).code).toBe(3);
    const partial = written(project);
    expect(looks(partial)).toEqual(INCONCLUSIVE);
    expect(partial.cases.filter(({ error }) => error?.message === "Shard 2 of 3 is missing.")).toHaveLength(1);

    await shard("2");
    await step(bring);
    expect((await step(report)).code).toBe(0);
    expect(project.read("summary.md")).toMatch(/^## ✅ PASS.*3 of 3 shards/s);
    await project.cli("report", digest, ...EVERY_FORMAT);
    expect(looks(written(project))).toEqual(PASSED);
    expect((await project.cli("verify", "shards/1", "--yes")).stderr).toContain("nothing to replay");

    // These steps follow one that fails whenever there is a finding.
    for (const name of ["Regressions", "Code scanning"])
      expect(manual).toContain(`- name: ${name}\n        if: \${{ !cancelled() && `);
    const { findings } = await project.run(planOf(notes({ BUG: "noisy-call" }), []));
    await project.cli("regress", findings[0].id, "--yes");
    expect((await step(regressions, { SHAKEDOWN_STORE: "ci/evidence.db" })).code).toBe(1);
    expect(project.read("reports/regressions.xml")).toMatch(/<failure .*stdout-noise/);
  });

  test("together they find what one run finds, each cause once", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const plan = planOf(notes({ STORE: "racy", BUG: "noisy-start" }), ["race", "garbage"]);
    const whole = await project.run(plan, "--report", "json=whole.json", "--store", "whole/evidence.db");
    for (const index of [1, 2]) {
      const { run } = await project.run(plan, "--shard", `${index}/2`, "--store", `${index}/evidence.db`);
      await project.cli("bundle", run, "--out", `shards/${index}`, "--store", `${index}/evidence.db`);
    }
    const { runs } = (await project.cli("import", "shards", "--json")).json;
    expect((await project.cli("report", runs[1].run, ...EVERY_FORMAT)).code).toBe(1);
    const reports = written(project);
    const [[merged], [unsplit]] = [reports.json.runs, JSON.parse(project.read("whole.json")).runs];
    expect(looks(reports)).toEqual(failed("lost-write", "stdout-noise"));
    expect(merged.findings.map((one) => one.fingerprint)).toEqual(whole.findings.map((one) => one.fingerprint));
    expect(faultTrials(merged)).toEqual(faultTrials(unsplit));
    expect(merged.tools).toEqual(unsplit.tools);
    expect(merged.findings[0].timeline.moments.some(({ fault }) => fault)).toBe(true);
  });

  test("a shard with only skipped faults passes, and the whole only if another tested one", async ({
    project,
    expect,
  }) => {
    async function merged(faults) {
      const shards = [];
      for (const part of ["1/2", "2/2"]) shards.push(await project.run(planOf(notes(), faults), "--shard", part));
      const tested = await Promise.all(
        shards.map(async ({ run }) =>
          (await project.items(run, "trials")).some(({ fault, verdict }) => fault && verdict !== "skipped"),
        ),
      );
      expect(shards.map(({ code }) => code)).toEqual([0, 0]);
      return { tested: tested.sort(), code: (await project.cli("report", shards[1].run, "--json")).code };
    }
    expect(await merged(["garbage", "bad-headers"])).toEqual({ tested: [false, true], code: 0 });
    expect(await merged(["stream-cut", "bad-headers"])).toEqual({ tested: [false, false], code: 3 });
  });

  test("a shard of other code does not count", async ({ project, expect }) => {
    for (const name of ["notes.mjs", "stores.mjs"]) cpSync(fixture(name), project.path(name));
    const plan = { target: { ...notes(), args: ["notes.mjs"] }, faults: ["garbage"] };
    const old = await project.run(plan, "--shard", "1/2");
    project.write("notes.mjs", `${project.read("notes.mjs")}\n// changed\n`);
    const { code, stdout } = await project.cli("report", (await project.run(plan, "--shard", "2/2")).run, "--json");
    expect(code).toBe(3);
    expect(stdout).toContain(`${old.run} does not count as shard 1: it ran other code.`);
  });

  test("only a plan on scratch data can be split", async ({ project, expect }) => {
    const real = await project.run(planOf(notes({ DATA: project.root }), []), "--shard", "1/2");
    expect(real).toEqual({ code: 2, error: expect.stringContaining("real data cannot be split") });
    const command = await project.run({ command: { run: [process.execPath, "-v"] } }, "--shard", "1/2");
    expect(command).toEqual({ code: 2, error: expect.stringContaining("--shard splits a plan") });
  });
});
