// What an approval covers. A credential in an envFile differs from machine to machine, so only its place counts.
import { canonical, sha256 } from "../base/json.js";
import { named } from "../base/quote.js";
import type { Plan } from "../model/plan.js";
import { inAddresses } from "../secrets/embedded.js";
import { evidentSecretsIn, isSecretName, secretSpansIn } from "../secrets/names.js";
import { replaceSpans } from "../secrets/text-index.js";
import { runsCommand } from "../secrets/values.js";
import { PLAN_VERSION } from "./schema.js";

/** No variable's value can hold it. */
const GAP = "\0";
/** A URL, a DSN or a connection string, with a password in it. */
const ADDRESS = /:\/\/[^\s/@]*:[^\s/]*@|@(tcp[46]?|unix)\(|[;?& ](password|pwd)=|^(password|pwd)=[^;\s]*[;\s]+\w/i;
const ONLY_SCHEME = /^(?:\s|\0|Bearer|Basic|Token)*$/i;

/** The value; or `null` if it is a credential and no more; or else the text before, between and after those in it. */
function counted(name: string, value: string): string | string[] | null {
  if (!isSecretName(name) && evidentSecretsIn(name, value).length === 0) return value;
  const isAddress =
    ADDRESS.test(value) || inAddresses(value).some((found) => /^(URL|Oracle) password$/.test(found.name));
  if (isSecretName(name) && !isAddress) return null;
  // What a shell would run is no credential, wherever it stands.
  const spans = secretSpansIn(name, value).filter(
    ({ start, end }) => !(runsCommand(value) && /\$\(|`/.test(value.slice(start, end))),
  );
  const rest = replaceSpans(value, spans, () => GAP);
  return ONLY_SCHEME.test(rest) ? null : rest.split(/\0+/);
}

function withoutCredentials(fileEnv: Readonly<Record<string, string>>): Record<string, string | string[] | null> {
  return Object.fromEntries(Object.entries(fileEnv).map(([name, value]) => [name, counted(name, value)]));
}

/** The SHA-256 of the canonical plan. `extra` is whatever else decides what runs, as for a regression. */
export function digestOf(plan: Plan, extra?: unknown): string {
  const target = { ...plan.target, fileEnv: withoutCredentials(plan.target.fileEnv), hostRules: undefined };
  const { harFile, openapiFile } = plan.upstream ?? {};
  const upstream = plan.upstream && { ...plan.upstream, harFile: harFile?.hash, openapiFile: openapiFile?.hash };
  return sha256(
    canonical({
      ...plan,
      target,
      upstream,
      containment: undefined,
      template: plan.template?.hash,
      version: PLAN_VERSION,
      extra,
    }),
  );
}

/** Why a digest that was pinned for this very plan may not fit, if its envFile gives a reason. */
export function digestChangeOf(fileEnv: Readonly<Record<string, string>>): string | undefined {
  const names = Object.entries(withoutCredentials(fileEnv)).flatMap(([name, value]) =>
    Array.isArray(value) ? name : [],
  );
  if (names.length === 0) return undefined;
  return (
    `A digest from Shakedown 0.1.0 cannot fit: it left out all of ${names.map(named).join(", ")} in the envFile, and now only ` +
    "the credential is left out. Check where that points, then pin the new digest in place of the old."
  );
}
