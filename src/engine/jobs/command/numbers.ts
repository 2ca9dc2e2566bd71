// A command that uses {{n}} may fail for some values only, so a later run must use the baseline's.

import type { Finding } from "../../model/finding.js";
import { usesSlot } from "../../plan/placeholders.js";
import type { CommandRegression, CommandSpec } from "./schema.js";
import { writtenIn } from "./spec.js";

export type CommandFinding = Finding & Pick<CommandRegression, "numbers">;

export const usesNumber = (spec: CommandSpec): boolean => usesSlot(writtenIn(spec), "n");

/** The fewest trials that reach every value that failed. Where those are unknown, that is all of the baseline's. */
export function trialsToCover({
  command,
  numbers,
  baseline,
}: Pick<CommandRegression, "command" | "numbers" | "baseline">): number {
  if (!baseline || !usesNumber(command)) return 1;
  return numbers ? Math.min(baseline.failed, numbers.length) : baseline.of;
}
