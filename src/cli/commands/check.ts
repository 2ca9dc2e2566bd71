import { type JsonObject, objectOf } from "../../engine/base/json.js";
import { evidentSecretsIn, isSecretName } from "../../engine/secrets/names.js";
import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type PlanFlags, planInput } from "../plan-input.js";

interface Flags extends PlanFlags {
  out?: string;
  template?: string;
  budget?: number;
  report?: string[];
  sign?: string;
}

/** A plan holds no credential, so one that was typed is read from the environment. The target gets a lookalike. */
function withCredentialsByName(env: JsonObject, { context }: Invocation<Flags>): JsonObject {
  const typed = Object.entries(env).filter(
    ([name, value]) =>
      isSecretName(name) && !/\$\{|\{\{/.test(String(value)) && evidentSecretsIn(name, String(value)).length > 0,
  );
  Object.assign(context.workspace.environment, Object.fromEntries(typed));
  return { ...env, ...Object.fromEntries(typed.map(([name]) => [name, `\${${name}}`])) };
}

export async function execute(invocation: Invocation<Flags>): Promise<number> {
  const { flags, call, print, announce } = invocation;
  const { out, template, budget, report: reports, sign } = flags;
  const given = planInput(undefined, invocation);
  const env = flags.env && { env: withCredentialsByName(objectOf(objectOf(given.target).env), invocation) };
  const target = { ...objectOf(given.target), ...env, ...(template === undefined ? {} : { template }) };
  const limits = budget === undefined ? {} : { limits: { ...objectOf(given.limits), budgetMs: 1000 * budget } };
  const { verdict } = await call(
    "check",
    { plan: { ...given, target, ...limits }, out, reports, sign, onResult: print },
    { announce },
  );
  return exitCodeOf(verdict);
}
