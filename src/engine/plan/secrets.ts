import { stringsIn } from "../base/json.js";
import { visible } from "../base/quote.js";
import { UserError } from "../base/user-error.js";
import type { Target, TargetInput } from "../model/plan.js";
import { type Secret, secretsIn, secretsInArguments } from "../secrets/names.js";
import { findShapes } from "../secrets/shapes.js";
import { fillText, type Lookup, placeholdersIn } from "./placeholders.js";
import type { PlanInput } from "./schema.js";
import type { Variables } from "./variables.js";

/** Stands for a placeholder that has no value yet. A text that holds it is not the secret itself. */
const HOLE = "\uE000";

function secretsOfTarget(target: TargetInput, lookup: Lookup): Secret[] {
  const fill = (text: string): string => fillText(text, lookup);
  const named = Object.entries({ ...target.env, ...target.headers, url: target.url ?? "" });
  return [
    ...named.flatMap(([name, value]) => secretsIn(name, fill(value))),
    ...secretsInArguments([target.command ?? "", ...(target.args ?? [])].map(fill)),
  ].filter(({ value }) => !value.includes(HOLE));
}

/** Every credential that the plan hands to its target, as it is in the environment now. */
export function secretsOf(target: Target, scenarios: unknown, variables: Variables): Secret[] {
  const lookup: Lookup = (found) =>
    found.kind === "variable" ? (variables.get(found.name) ?? found.fallback ?? HOLE) : HOLE;
  const used = placeholdersIn([target, scenarios]).filter(({ kind }) => kind === "variable");
  return [
    ...secretsOfTarget(target, lookup),
    ...Object.entries(target.fileEnv).flatMap(([name, value]) => secretsIn(name, value)),
    ...used.flatMap((found) => secretsIn(found.name, String(lookup(found)))).filter(({ value }) => value !== HOLE),
  ];
}

/** A plan is stored and copied into regressions, so it may name a credential but never hold one. */
export function refuseInlineSecrets(plan: PlanInput): void {
  const inTarget = secretsOfTarget(plan.target, (found) => (found.kind === "variable" && found.fallback) || HOLE);
  refuseSecrets(inTarget, plan);
}

/** Refuses if there are `named` secrets in a target, or anything in `written` is shaped like a credential. */
export function refuseSecrets(named: readonly Secret[], written: unknown): void {
  const shaped = stringsIn(written)
    .flatMap((text) => findShapes(fillText(text, () => HOLE)))
    .find(({ value }) => !value.includes(HOLE));
  const place = named[0] ? `for ${visible(named[0].name)}` : shaped && `(${shaped.shape.name})`;
  if (!place) return;
  throw new UserError(
    `The plan holds a literal credential ${place}. Plans are stored, so write \${NAME} in its place ` +
      "and set that environment variable: it is read at run time and never kept.",
  );
}
