import type { Level, Violation } from "../../model/finding.js";
import { eventsOf, type History } from "../../model/history.js";

/** One rule of the specification that can be seen in a history. A broken MUST may be an error; a broken SHOULD is a warning. */
export interface Rule<View> {
  id: string;
  level: Level;
  /** The rule in our words, which is what was expected. */
  says: string;
  /** Where the specification has it. */
  page?: string;
  /** For a rule that the specification lacks: what clients are known to do. */
  practice?: string;
  /** When it is only a warning, for the reference page. */
  milder?: string;
  /** The first and the last revision that have it. Default: all. */
  from?: string;
  until?: string;
  broken(view: View): Observed | undefined;
}

/** The part of a violation that the rule itself does not say, or says otherwise. */
export type Observed = Pick<Violation, "observed" | "events"> & Partial<Pick<Violation, "level" | "basis">>;

export function revisionOf(history: History): string {
  return eventsOf(history, "ready")[0]?.protocol ?? "";
}

export function violationsOf<View>(
  rules: readonly Rule<View>[],
  history: History,
  view: View,
  fix: string,
): Violation[] {
  const revision = revisionOf(history);
  return rules
    .filter(({ from = "0", until = "9" }) => from <= revision && revision <= until)
    .flatMap(({ id, level, says, page, practice, broken }) => {
      const found = broken(view);
      const basis = page ? `Specification ${revision} (${page}).` : `Practice: ${practice}`;
      return found
        ? {
            level,
            cause: id,
            scope: "target" as const,
            summary: `A rule is broken: ${says}`,
            expected: says,
            basis,
            fix,
            ...found,
          }
        : [];
    });
}
