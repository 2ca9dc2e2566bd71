import { arrayOf, type JsonObject, mapStrings, objectOf, stringsIn } from "../base/json.js";
import { visible } from "../base/quote.js";
import { UserError } from "../base/user-error.js";
import type { Target, TargetInput } from "../model/plan.js";
import type { UpstreamInput } from "../model/upstream.js";
import { spreads } from "../secrets/field-names.js";
import { credentialFieldsIn } from "../secrets/fields.js";
import { fieldLabel } from "../secrets/labels.js";
import { evidentSecretsIn, secretsIn, secretsInArguments } from "../secrets/names.js";
import { findShapes } from "../secrets/shapes.js";
import type { Secret } from "../secrets/values.js";
import { looksGenerated } from "../secrets/values.js";
import { VAULT_PREFIX } from "../secrets/vault.js";
import { fillText, type Lookup, placeholdersIn } from "./placeholders.js";
import type { PlanInput } from "./schema.js";
import { storeCommandsOf } from "./store-commands.js";
import type { Variables } from "./variables.js";

/** Stands for a placeholder that has no value yet. A text that holds it is not the secret itself. */
const HOLE = "\uE000";

/** Only what is written in the plan itself. */
const asWritten: Lookup = (found) => (found.kind === "variable" && found.fallback) || HOLE;
const isWhole = ({ value }: Secret): boolean => !value.includes(HOLE);

function secretsOfTarget(target: TargetInput, lookup: Lookup, find: typeof secretsIn = secretsIn): Secret[] {
  const fill = (text: string): string => fillText(text, lookup);
  const named = Object.entries({ ...target.env, ...target.headers, url: target.url ?? "" });
  return [
    ...named.flatMap(([name, value]) => find(name, fill(value))),
    ...(target.previous ? secretsOfTarget(target.previous, lookup) : []),
    ...secretsInArguments([target.command ?? "", ...(target.args ?? [])].map(fill), find),
  ].filter(isWhole);
}

/** Those that `secretsOfTarget` finds, and those in the commands that run beside the target. */
function secretsAround(target: TargetInput, lookup: Lookup): Secret[] {
  const commands = storeCommandsOf(target).map((words) => words.map((word) => fillText(word, lookup)));
  return [
    ...commands.flatMap((words) => secretsInArguments(words)).filter(isWhole),
    ...secretsOfTarget(target, lookup),
  ];
}

/** A short or plain value such as `"password": "test"` is test data, and so is all but a key in the plan's files. */
function secretsOfScenario(scenario: unknown, lookup: Lookup): Secret[] {
  const { files, expect, ...steps } = objectOf(mapStrings(scenario, (text) => fillText(text, lookup)));
  const commands = [steps.observe, objectOf(expect).invariant].map((part) => stringsIn(objectOf(part).command));
  return [
    ...credentialFieldsIn(steps, "client").filter(spreads),
    ...credentialFieldsIn(Object.values(objectOf(files))).filter(({ value }) => looksGenerated(value)),
    ...commands.flatMap((words) => secretsInArguments(words)),
  ].filter(isWhole);
}

/** A route's answer may have been pasted from the real API. */
function secretsOfUpstream(upstream: unknown, lookup: Lookup): Secret[] {
  const { routes, forward } = objectOf(mapStrings(upstream, (text) => fillText(text, lookup)));
  return credentialFieldsIn([routes, forward]).filter((secret) => isWhole(secret) && looksGenerated(secret.value));
}

/** Every credential that the plan hands to its target, as it is in the environment now. */
export function secretsOf(
  target: Target,
  scenarios: readonly unknown[],
  variables: Variables,
  upstream?: UpstreamInput,
): Secret[] {
  const lookup: Lookup = (found) =>
    found.kind === "variable" ? (variables.get(found.name) ?? found.fallback ?? HOLE) : HOLE;
  const used = placeholdersIn([target, scenarios, upstream])
    .filter(({ kind }) => kind === "variable")
    .flatMap((found) => secretsIn(found.name, String(lookup(found))))
    .filter(({ value }) => value !== HOLE);
  const isFromVault = ({ name }: Secret): boolean => name.startsWith(VAULT_PREFIX);
  // A server that shows what a scenario gave it leaks nothing, so these go by their field, as its own credentials do.
  const inScenarios = [
    ...used.filter(isFromVault).map(({ value }) => ({ name: "secret", value })),
    ...scenarios.flatMap((scenario) => secretsOfScenario(scenario, lookup)),
    ...secretsOfUpstream(upstream, lookup),
  ];
  const fields = new Map(inScenarios.map(({ name, value }) => [value, name]));
  return [
    ...[...fields].map(([value, name], index) => ({ name: fieldLabel(name, lettersOf(index)), value })),
    ...secretsAround(target, lookup),
    ...Object.entries(target.fileEnv).flatMap(([name, value]) => secretsIn(name, value)),
    ...used.filter((secret) => !isFromVault(secret)),
  ];
}

/** A count without digits, which a check would take for an amount. */
const lettersOf = (index: number): string =>
  String(index).replace(/\d/g, (digit) => String.fromCharCode(97 + Number(digit)));

/** The credentials that are written out in a plan, a regression or a command which has passed its checks. */
export function literalSecretsOf({ target, scenarios, scenario, upstream, command, bisect }: JsonObject): Secret[] {
  const { run, shell, env, input } = objectOf(command);
  const started = {
    args: stringsIn([run, shell, objectOf(bisect).build]),
    env: { ...objectOf(env), ...objectOf(objectOf(input).env) },
  };
  return [
    ...[objectOf(target), started].flatMap((one) => secretsAround(one as TargetInput, asWritten)),
    ...[...arrayOf(scenarios), scenario].flatMap((one) => secretsOfScenario(one, asWritten)),
    ...secretsOfUpstream(upstream, asWritten),
  ];
}

/** A plan is stored and copied into regressions, so it names its target's credentials. `storable.ts` sees to any others. */
export function refuseInlineSecrets(plan: PlanInput): void {
  refuseSecrets(secretsOfTarget(plan.target, asWritten, evidentSecretsIn), plan);
}

/** The kind of the first thing in `written` that is shaped like a credential. */
export function credentialShapeIn(written: unknown): string | undefined {
  return stringsIn(written)
    .flatMap((text) => findShapes(fillText(text, () => HOLE)))
    .find(({ value }) => !value.includes(HOLE))?.shape.name;
}

/** Refuses if there are `named` secrets in a target, or anything in `written` is shaped like a credential. */
export function refuseSecrets(named: readonly Secret[], written: unknown): void {
  const shape = credentialShapeIn(written);
  const place = named[0] ? `for ${visible(named[0].name)}` : shape && `(${shape})`;
  if (!place) return;
  throw new UserError(
    `The plan holds a literal credential ${place}. Plans are stored, so write \${NAME} in its place ` +
      "and set that environment variable: it is read at run time and never kept.",
  );
}
