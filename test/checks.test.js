import { describe, expect as expectNow } from "vitest";
import { CHECKS } from "../dist/src/engine/checks/list.js";
import { BROKEN } from "./support/broken-servers.js";
import { found } from "./support/plans.js";
import { test } from "./support/project.js";

test("every check has a broken server", () => {
  expectNow([...new Set(BROKEN.map(({ finding }) => finding.split(" ")[1]))].sort()).toEqual(
    CHECKS.map(({ name }) => name).sort(),
  );
});

describe.concurrent("a check catches a broken server and leaves its twin alone", () => {
  test.for(BROKEN)("$name", async ({ finding, ...plans }, { project, expect }) => {
    project.env.PLANTED = "correct horse battery";
    project.waits = { releaseMs: 100 };
    const broken = await project.run(plans.broken);
    expect(found(broken, finding.includes("slow-start"))).toEqual([finding]);
    expect(broken.code === 1).toBe(finding.startsWith("error"));
    expect(
      (await project.items(broken.findings.find(({ check }) => finding.includes(check)).id, "proof")).length,
    ).toBeGreaterThan(0);

    const sound = await project.run(plans.twin);
    expect(found(sound)).toEqual([]);
    expect(sound).toMatchObject({ code: 0, verdict: "pass" });
  });
});
