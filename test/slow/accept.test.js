import { describe } from "vitest";
import { changingLedger, ledger, POST, planOf } from "../support/plans.js";
import { NO_LATE_WRITES, test } from "../support/project.js";

const FILE = "shakedown.accepted.json";
const errorOf = ({ findings }) => findings.find(({ level }) => level === "error");

describe.concurrent("shakedown accept", () => {
  test("covers that failure and no worse one; an entry with no upTo covers all", async ({ project, expect }) => {
    const { target, become } = changingLedger(project);
    const run = (book) => become(book) && project.run(planOf(target, ["kill"], POST));
    const { id, fingerprint } = errorOf(await run("saves-late"));
    const reason = "The last 200 ms may go.";
    expect((await project.cli("accept", id, "--reason", reason)).code).toBe(0);
    expect(JSON.parse(project.read(FILE)).accepted).toMatchObject([{ fingerprint, reason, upTo: { level: "error" } }]);
    const same = await run("saves-late");
    expect([same.code, errorOf(same).accepted]).toEqual([0, reason]);

    const worse = await run("wipes-after-kill");
    expect([worse.code, errorOf(worse).fingerprint, errorOf(worse).accepted]).toEqual([1, fingerprint, undefined]);

    project.write(FILE, { version: 1, accepted: [{ fingerprint, reason }] });
    const covered = await run("wipes-after-kill");
    expect([covered.code, errorOf(covered).accepted]).toEqual([0, reason]);

    await project.cli("accept", id, "--reason", reason);
    expect((await run("wipes-after-kill")).code).toBe(0);
  });

  test("a loss with no fault covers the faults that showed it too, and no other", async ({ project, expect }) => {
    const run = (faults) => project.run(planOf(ledger("drops-third"), faults, POST));
    project.waits = NO_LATE_WRITES;
    await project.cli("accept", errorOf(await run(["race"])).id, "--reason", "It samples.");
    expect((await run(["race"])).code).not.toBe(1);
    const other = await run(["two-processes"]);
    expect(other.findings.filter(({ accepted }) => !accepted)).toMatchObject([
      { check: "lost-write", fault: "two-processes" },
    ]);
    expect(other.code).toBe(1);
  });

  test("needs a finding and a reason, and keeps the file's comments and entries", async ({ project, expect }) => {
    const before = [
      "// Agreed with the storage team.",
      "{",
      '  "accepted": [',
      "    // Until the next release.",
      '    { "fingerprint": "crash:other:*:plain", "reason": "Known." }',
      "  ]",
      "}",
    ].join("\n");
    project.write(FILE, before);
    const plan = planOf(ledger("two-records"), [], POST);
    const result = await project.run(plan);
    const { id } = errorOf(result);
    for (const args of [[id], [id, "--reason", " "], [result.run, "--reason", "Fine."]])
      expect((await project.cli("accept", ...args)).code).toBe(2);
    expect(project.read(FILE)).toBe(before);

    expect((await project.cli("accept", id, "--reason", "Fine.")).code).toBe(0);
    for (const kept of ["// Agreed with the storage team.", "// Until the next release.", "crash:other:*:plain"])
      expect(project.read(FILE)).toContain(kept);
    expect(errorOf(await project.run(plan)).accepted).toBe("Fine.");
  });
});
