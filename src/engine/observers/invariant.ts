import { mapNumbers, rounded, stringifyJson } from "../base/json.js";
import { Inconclusive } from "../model/event.js";
import type { InvariantResult } from "../model/history.js";
import type { Expect } from "../model/plan.js";
import { compileInvariant, jsonataProblem } from "../plan/invariant.js";
import { runToEnd } from "./command.js";
import type { ObserverHost, Reading } from "./observer.js";

/** A string, a quoted name or a number in an expression. A minus is the number's own only after an operator. */
const LITERAL = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|(?:(?<=[=(,[]\s*)-)?[\w.]+/g;

/** Text has an order too, but not that of numbers. */
const ORDERS = /<|(?<!~)>/;
const CANNOT_CALCULATE =
  "expect.invariant calculates with an integer above 2^53, which JSONata would round. It has them as text, for = and !=. " +
  'Write $number(x) where rounding does no harm, or use {"command": [...]}.';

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
  const state = reading?.asJson(expression);
  let hasLarge = false;
  const isLarge = (written: string): boolean => {
    const large = /^-?\d{16,}$/.test(written) && !Number.isSafeInteger(Number(written));
    hasLarge ||= large;
    return large;
  };
  // JSONata has only `number`. As text, large integers keep their digits, and are equal only where they are.
  const outcome = await evaluate(
    expression.replace(LITERAL, (found) => (isLarge(found) ? `"${found}"` : found)),
    mapNumbers(state, (number) => (isLarge(String(number)) ? String(number) : number)),
  );
  if (hasLarge && (outcome.error || ORDERS.test(expression))) {
    const near = await evaluate(expression, rounded(state));
    if (!near.error && (outcome.error || near.value !== outcome.value)) throw new Inconclusive(CANNOT_CALCULATE);
  }
  if (outcome.error) return { holds: false, detail: `an error: ${jsonataProblem(outcome.error)}` };
  return outcome.value === true ? { holds: true } : { holds: false, detail: stringifyJson(outcome.value) ?? "nothing" };
}

async function evaluate(expression: string, state: unknown): Promise<{ value?: unknown; error?: unknown }> {
  try {
    return { value: await compileInvariant(expression).evaluate(state) };
  } catch (error) {
    return { error };
  }
}
