import { describe } from "vitest";
import { found } from "./plans.js";
import { test } from "./project.js";

/** One run of each. `npm run repeatable` makes twenty. */
export function testShops(shops) {
  describe.concurrent("a crash or race bug is found", () => {
    test.for(shops)("$name", async ({ finding, words, broken }, { project, expect }) => {
      // The fixture's locks expire at the next try, or never; and it writes nothing late.
      project.waits = { lockMs: [20, 20], settleMs: [20] };
      const result = await project.run(broken);
      const shown = result.findings.find(({ level, check, fault }) => `${level} ${check} ${fault}` === finding);
      expect(found(result)).toContain(finding);
      expect(`${shown.expected} ${shown.observed}`).toContain(words);
      expect(result.verdict).toBe(finding.startsWith("error") ? "fail" : "pass");
      if (/^error .* (race|two-processes)$/.test(finding)) expect(result.tools[0].seen.parallelSafe).toBe("no");
      expect(project.leftovers()).toEqual([]);
    });
  });

  const twins = [...new Map(shops.map((shop) => [JSON.stringify(shop.twin), shop])).values()];
  describe.concurrent("its repaired twin passes", () => {
    test.for(twins)("$name", async ({ twin }, { project, expect }) => {
      const result = await project.run(twin);
      expect([result.verdict, result.reason, found(result)]).toEqual(["pass", undefined, []]);
      const { kills } = result.states[0];
      if (twin.faults.includes("kill")) expect(kills.tried).toBe(kills.of);
    });
  });
}
