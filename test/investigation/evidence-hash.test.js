import { createHash } from "node:crypto";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { notes, planOf } from "../support/plans.js";
import { Project, ROOT, test } from "../support/project.js";
import { baseline, FLAKY } from "./support.js";

/** A fresh project with a bundle at `got`, whose run has been through `change`, under a manifest that matches. */
function received(from, folder, change = () => {}) {
  const project = new Project();
  from.defer(() => project.remove());
  cpSync(folder, project.path("got"), { recursive: true });
  const [evidence, manifest] = ["evidence", "manifest"].map((name) => JSON.parse(project.read(`got/${name}.json`)));
  change(evidence.runs[0]);
  project.write("got/evidence.json", evidence);
  manifest.files["evidence.json"] = createHash("sha256").update(project.read("got/evidence.json")).digest("hex");
  project.write("got/manifest.json", manifest);
  return project;
}

async function bundled(project) {
  project.write("check.sh", FLAKY);
  const run = await baseline(project);
  await project.cli("bundle", run, "--out", "out");
  return run;
}

const CHANGES = {
  "a trial's verdict": ({ trials }) => Object.assign(trials.at(-1), { verdict: "skipped" }),
  "a trial removed": ({ trials }) => trials.pop(),
  "a finding's level": ({ findings }) => Object.assign(findings[0], { level: "warning" }),
  "a finding removed": ({ findings }) => findings.pop(),
  "the digest": (run) => Object.assign(run, { digest: "0".repeat(64) }),
  "the hash removed": (run) => Object.assign(run, { evidence: null }),
  "the run's verdict": (run) => Object.assign(run, { verdict: "pass" }),
  "events cut loose from their chain": ({ trials, omittedChains }) => {
    const trial = trials.find(({ chain }) => chain);
    omittedChains[trial.id] = trial.chain;
    Object.assign(trial, { chain: null, events: trial.events.slice(0, 1) });
  },
};

describe.concurrent("import", () => {
  test("refuses a run that does not match its evidence hash", async ({ project, expect }) => {
    await bundled(project);
    for (const [name, change] of Object.entries(CHANGES)) {
      const other = received(project, project.path("out"), change);
      const { code, stderr } = await other.cli("import", "got");
      expect([code, stderr], name).toEqual([2, expect.stringContaining("Nothing was imported")]);
      expect((await other.cli("inspect", "--json")).json.items, name).toEqual([]);
    }
  });

  test("refuses an inconclusive run that is given as a pass", async ({ project, expect }) => {
    const plan = planOf(notes(), [], {
      call: { tool: "add_note", arguments: { text: "{{token}}" } },
      observe: { command: ["false"] },
    });
    expect((await project.run(plan, "--shard", "1/1", "--bundle", "out")).verdict).toBe("inconclusive");
    expect((await received(project, project.path("out")).cli("import", "got")).code).toBe(0);
    const other = received(project, project.path("out"), CHANGES["the run's verdict"]);
    expect((await other.cli("import", "got")).stderr).toContain("has an inconclusive trial");
  });

  test("verifies a run whose events were partly left out, also when it is passed on", async ({ project, expect }) => {
    const run = await bundled(project);
    expect(JSON.parse(project.read("out/evidence.json")).runs[0].trials.map(({ chain }) => chain)).toContain(null);
    const second = received(project, project.path("out"));
    expect((await second.cli("import", "got", "--json")).json.runs).toMatchObject([{ verified: true }]);
    await second.cli("bundle", run, "--out", "out");
    const third = received(project, second.path("out"));
    expect((await third.cli("import", "got", "--json")).json.runs).toMatchObject([{ verified: true }]);
  });

  test("takes a bundle of the first release, and says that its hash cannot be checked", async ({ project, expect }) => {
    const other = received(project, join(ROOT, "test/formats/1/bundle"));
    expect(await other.cli("import", "got")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("evidence hash cannot be checked"),
    });
  });
});
