// What a regression remembers of the run that it was made from, and what a later run says against that.
import { z } from "zod/v3";
import { missChance, percent, type Sample } from "../../base/statistics.js";
import { changeSince, type Place, sourceSchema } from "../../project/source.js";
import type { Job } from "../../run/planned.js";

export const baselineSchema = z
  .object({ failed: z.number().int().min(1), of: z.number().int().min(1), source: sourceSchema.optional() })
  .strict()
  .refine(({ failed, of }) => failed <= of, { message: "cannot have failed more often than it ran" });

export type Baseline = z.infer<typeof baselineSchema>;

export function missText(baseline: Sample, clean: number): string {
  const chance = percent(missChance(baseline, clean));
  return `The baseline failed in ${baseline.failed} of ${baseline.of}. If the bug were still there, the chance of ${clean} clean in a row would be ${chance}.`;
}

/** Adds to a regression's result what has changed since its baseline, and what its `clean` passes are worth. */
export function againstBaseline(
  job: Job,
  baseline: Baseline | undefined,
  place: Place,
  cleanOf: () => number | undefined,
): Job {
  if (!baseline) return job;
  return {
    ...job,
    async execute(writer) {
      const { text, ...source } = await changeSince(baseline.source, place);
      const verdict = await job.execute(writer);
      const clean = cleanOf();
      const details = baseline.source || clean !== undefined ? [text] : [];
      if (verdict === "not-reproduced" && source.changed === false)
        details.push("So no patch explains this clean sample: it is chance, or the cause lies outside the source.");
      if (verdict === "not-reproduced" && clean !== undefined) {
        writer.summary.missChance = missChance(baseline, clean);
        details.push(missText(baseline, clean));
      }
      Object.assign(writer.summary, { source, details: [...(writer.summary.details ?? []), ...details] });
      return verdict;
    },
  };
}
