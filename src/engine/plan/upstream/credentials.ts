// Beside a stand-in, a target gets made-up credentials: the real ones need not be set, and cannot be used or leaked.
import { generateKeyPairSync, randomBytes, randomInt } from "node:crypto";
import { isObject, parseJson } from "../../base/json.js";
import type { Environment, Plan, Target } from "../../model/plan.js";
import { secretsIn, secretsInArguments } from "../../secrets/names.js";
import type { Secret } from "../../secrets/values.js";
import { looksGenerated } from "../../secrets/values.js";
import { VAULT_PREFIX } from "../../secrets/vault.js";
import { placeholdersIn } from "../placeholders.js";
import { secretsOf } from "../secrets.js";
import type { Variables } from "../variables.js";
import { databaseSecretTest } from "./databases.js";

const SHORTEST = 24;
/** It says what kind of key it is, as `xoxb-` and `sk_live_` do, and servers check it. */
const KIND = /^(?:[a-z]{2,10}[-_]){1,2}(?=\S{16})|^(?:AKIA|ASIA|AIza)/;
const PEM = /-----BEGIN (RSA )?PRIVATE KEY-----/;

export interface MadeUp {
  target: Target;
  /** Laid over the variables. */
  environment: Environment;
  /** Each made-up value, under the name of its variable or flag. */
  secrets: Secret[];
  /** The names of those that stay real, because a database needs them. */
  kept: string[];
}

const fresh = (): string => `made${randomBytes(18).toString("hex")}`;

function privateKey(type: "pkcs1" | "pkcs8"): string {
  return String(generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type, format: "pem" }));
}

/** Of the same kind, length and alphabet, with the same punctuation. */
function lookalikeOf(real: string): string {
  const pem = PEM.exec(real);
  if (pem) return privateKey(pem[1] ? "pkcs1" : "pkcs8").replaceAll("\n", real.includes("\\n") ? "\\n" : "\n");
  if (!looksGenerated(real) && !real.includes(":")) return fresh();
  const kind = KIND.exec(real)?.[0] ?? "";
  const from = (alphabet: string) => (): string => alphabet[randomInt(alphabet.length)] ?? "";
  const letters = /^[\da-f-]+$/i.test(real.slice(kind.length)) ? "abcdef" : "abcdefghijklmnopqrstuvw";
  const rest = real
    .slice(kind.length)
    .padEnd(real.length < 16 ? SHORTEST : 0, "a0")
    .replace(/\d/g, from("0123456789"))
    .replace(/[a-z]|[^\0-~]/g, from(letters))
    .replace(/[A-Z]/g, from(letters.toUpperCase()));
  return kind + rest;
}

export function madeUpCredentials(plan: Plan, given: Variables): MadeUp {
  const { target, scenarios, upstream } = plan;
  const written = [{ ...target, fileEnv: {} }, scenarios, upstream?.routes];
  const made = new Map<string, Secret>();
  const kept = new Set<string>();

  // A variable that is not set is a credential if, with some value, it would be taken for one.
  const unset = given
    .missingIn(written)
    .map((name) => [name, /PRIVATE_KEY$/.test(name) ? privateKey("pkcs8") : fresh()] as const);
  const tried = given.with(Object.fromEntries(unset));
  const found = new Set(secretsOf(target, scenarios, tried, upstream).map(({ value }) => value));
  const invented = unset.filter(([, value]) => found.has(value) || found.has(value.trim()));

  const isDatabases = databaseSecretTest(plan, tried);
  const replaced = (text: string, secrets: readonly Secret[]): string => {
    // Of a document, only the credentials inside it.
    const own = secrets.filter(({ value }) => !isObject(parseJson(value)) && !/\$\{|\{\{/.test(value));
    return own
      .toSorted((a, b) => b.value.length - a.value.length)
      .reduce((result, secret) => {
        const needed = own.find((one) => one.value === secret.value && isDatabases(one));
        if (needed) kept.add(needed.name);
        if (needed || !result.includes(secret.value)) return result;
        const standIn = made.get(secret.value) ?? { name: secret.name, value: lookalikeOf(secret.value) };
        made.set(secret.value, standIn);
        return result.replaceAll(secret.value, () => standIn.value);
      }, text);
  };
  const inValues = (values: Readonly<Record<string, string>>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, replaced(value, secretsIn(name, value))]));
  const inArguments = (args: readonly string[]): string[] =>
    args.map((word, at) => replaced(word, secretsInArguments([args[at - 1] ?? "", word])));

  const ofTarget = secretsOf(target, [], given);
  const inTarget = new Set(placeholdersIn(written[0]).map(({ name }) => name));
  const set = placeholdersIn(written).flatMap(({ kind, name }) => {
    const value = kind === "variable" ? given.get(name) : undefined;
    // What a scenario or a route wrote out is test data.
    if (value === undefined || (name.startsWith(VAULT_PREFIX) && !inTarget.has(name))) return [];
    const byPlace = ofTarget.filter((secret) => secret.value === value);
    const result = replaced(value, [...secretsIn(name, value), ...byPlace]);
    return result === value ? [] : [[name, result] as const];
  });
  const { previous } = target;
  const swapped: Target = {
    ...target,
    args: inArguments(target.args),
    env: inValues(target.env),
    fileEnv: inValues(target.fileEnv),
    headers: inValues(target.headers),
    previous: previous && {
      ...previous,
      args: previous.args && inArguments(previous.args),
      env: previous.env && inValues(previous.env),
    },
  };
  return {
    target: swapped,
    environment: Object.fromEntries([...invented, ...set]),
    secrets: [...made.values(), ...invented.map(([name, value]) => ({ name, value }))],
    kept: [...kept],
  };
}
