import { createRequire } from "node:module";
import type jsonata from "jsonata";
import { objectOf } from "../base/json.js";
import { visible } from "../base/quote.js";
import { UserError } from "../base/user-error.js";
import { fillText } from "./placeholders.js";

/** An expression can loop for ever. */
const LIMITS = { timeout: 20_000, stack: 500 };

/** JSONata loads only for a plan that has an invariant. Throws where the syntax is wrong. */
export function compileInvariant(expression: string): jsonata.Expression {
  return (createRequire(import.meta.url)("jsonata") as typeof jsonata)(expression, LIMITS);
}

/** JSONata throws plain objects. */
export function jsonataProblem(error: unknown): string {
  const { message, position } = objectOf(error);
  return `${message}${position === undefined ? "" : `, at character ${position}`}`;
}

export function checkInvariant(expression: string, place: string): void {
  try {
    compileInvariant(fillText(expression, () => "0"));
  } catch (error) {
    throw new UserError(`${place} is not valid JSONata: ${visible(jsonataProblem(error))}. Correct it.`);
  }
}
