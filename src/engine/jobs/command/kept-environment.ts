import type { Store } from "../../../../store/store.js";
import { objectOf } from "../../base/json.js";
import { quote } from "../../base/quote.js";

/** The name of the attachment with the variables that `keepEnv` chose. */
export const KEPT_ENVIRONMENT = "environment";

/** Redacted. `null`: it was not set. */
export type KeptEnvironment = Record<string, string | null>;

const shown = (value: unknown): string => (typeof value === "string" ? quote(value, 120) : "not set");

export const environmentText = (kept: KeptEnvironment): string =>
  `Environment: ${Object.entries(kept)
    .map(([name, value]) => `${name} is ${shown(value)}`)
    .join(", ")}.`;

/** A sentence for each variable that both runs kept, with another value. */
export function environmentChanges(store: Store, base: string, candidate: string): string[] {
  const [before = {}, after = {}] = [base, candidate].map((run) =>
    objectOf(store.runs.attachment(run, KEPT_ENVIRONMENT)),
  );
  return Object.keys(after)
    .filter((name) => name in before && before[name] !== after[name])
    .map((name) => `${name} is ${shown(after[name])}, and was ${shown(before[name])}.`);
}
