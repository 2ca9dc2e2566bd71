import type { InvariantResult } from "../model/history.js";
import type { Expect } from "../model/plan.js";
import { compileInvariant, jsonataProblem } from "../plan/invariant.js";
import { runToEnd } from "./command.js";
import type { ObserverHost, Reading } from "./observer.js";

/** Only `true`, or exit code 0, holds. */
export async function evaluateInvariant(
  invariant: NonNullable<Expect["invariant"]>,
  reading: Reading | undefined,
  host: ObserverHost,
): Promise<InvariantResult> {
  if (typeof invariant !== "string") {
    const { exit, failure } = await runToEnd(host, invariant.command, "invariant");
    return exit.code === 0 ? { holds: true } : { holds: false, detail: failure.trim() };
  }
  const expression = host.fill(invariant);
  try {
    const value = await compileInvariant(expression).evaluate(reading?.asJson(expression));
    return value === true ? { holds: true } : { holds: false, detail: JSON.stringify(value) ?? "nothing" };
  } catch (error) {
    return { holds: false, detail: `an error: ${jsonataProblem(error)}` };
  }
}
