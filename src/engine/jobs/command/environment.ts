import { escapeRegExp } from "../../base/quote.js";
import type { Environment } from "../../model/plan.js";
import { fillText, placeholdersIn } from "../../plan/placeholders.js";
import { literalSecretsOf } from "../../plan/secrets.js";
import { Variables } from "../../plan/variables.js";
import { GIT_LOCATION } from "../../project/git.js";
import { evidentSecretsIn, secretsIn, secretsInArguments } from "../../secrets/names.js";
import type { Secret } from "../../secrets/values.js";
import type { CommandSpec } from "./schema.js";
import { writtenIn } from "./spec.js";

/** These tell a test runner that it is another one's child, and it then reports to that and not to us. */
const NESTING = /^(NODE_TEST_CONTEXT|VITEST(_POOL_ID|_WORKER_ID|_MODE)?|JEST_WORKER_ID|SHAKEDOWN_STORE)$/;

export interface CommandEnvironment {
  /** A test needs the environment that it normally has. A credential is passed on only if the command names it. */
  inherited: Record<string, string>;
  withheld: string[];
  secrets: Secret[];
}

export function environmentOf(spec: CommandSpec, root: string, environment: Environment): CommandEnvironment {
  const text = [...(spec.run ?? []), spec.shell].join(" ");
  const found: CommandEnvironment = { inherited: {}, withheld: [], secrets: [] };
  for (const [name, value] of Object.entries(environment)) {
    if (value === undefined || NESTING.test(name) || GIT_LOCATION.test(name)) continue;
    const isSetting = /^GIT_CONFIG_KEY_\d+$/.test(name);
    if (!isSetting) found.secrets.push(...secretsIn(name, value));
    if (isSetting || evidentSecretsIn(name, value).length === 0 || new RegExp(`\\b${escapeRegExp(name)}\\b`).test(text))
      found.inherited[name] = value;
    else found.withheld.push(name);
  }
  // A variable with a harmless name is a credential once it is handed over as one.
  const variables = new Variables(root, environment);
  const fill = (value: string): string => fillText(value, ({ name }) => variables.get(name) ?? "");
  const fromOutside = placeholdersIn(writtenIn(spec)).flatMap(({ kind, name }) =>
    kind === "variable" && name !== "workspaceFolder" ? variables.get(name) || [] : [],
  );
  const handed = [
    ...Object.entries({ ...spec.env, ...spec.input?.env }).flatMap(([name, value]) => secretsIn(name, fill(value))),
    ...secretsInArguments((spec.run ?? spec.shell?.split(/\s+/) ?? []).map(fill)),
  ];
  found.secrets.push(
    ...handed.filter(({ value }) =>
      fromOutside.some((outside) => `${value}\0`.includes(outside) || outside.includes(value)),
    ),
    ...literalSecretsOf({ command: spec }),
  );
  return found;
}
