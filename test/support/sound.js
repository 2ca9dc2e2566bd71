import { describe } from "vitest";
import { found, SOUND } from "./plans.js";
import { test } from "./project.js";

/** The kinds that `npm test` runs. `npm run test:slow` runs the others. */
export const QUICK_KINDS = ["one JSON file replaced by rename, read as files", "a ledger with a balance"];

/** One seed of each. `npm run sound` runs twenty. */
export function testSound(names) {
  describe.concurrent("a sound server gets no error under every default fault", () => {
    test.for(names)("%s", async (name, { project, expect }) => {
      const { plan, warnings, perhaps, inconclusive } = SOUND[name];
      const result = await project.run(plan);
      expect(result.reason).toEqual(inconclusive && expect.stringMatching(inconclusive));
      expect(found(result).filter((finding) => !perhaps.includes(finding))).toEqual(warnings);
      expect(result).toMatchObject(inconclusive ? { code: 3, verdict: "inconclusive" } : { code: 0, verdict: "pass" });
      expect(result.trials.pass).toBeGreaterThan(15);
      expect(project.leftovers()).toEqual([]);
    });
  });
}
