import { embeddedIn } from "./embedded.js";
import { heldIn, partsOf } from "./field-names.js";
import { findShapes } from "./shapes.js";
import { isPath, isRemark, looksGenerated, type Secret } from "./values.js";

const SECRET_WORD =
  /^(.*(secret|password|passwd|token|apikey|accesskey|privatekey)|secrets|passphrase|credentials?|authorization|cookie)$/;
/** These say so only as a name's last word: API_KEY and BASIC_AUTH, but not KEY_ORDER or AUTH_REALM. */
const SECRET_ENDING = /^(key|keys|pass|pwd|creds|auth|pat|bearer|signature|sig)$/;
/** A last word that makes the name about a secret, not the secret: TOKEN_FILE, PASSWORD_POLICY. */
const ABOUT = new Set(
  `file path dir url uri endpoint host name type mode method header prefix limit count length size ttl enabled field
   env var user username provider strategy policy required scope scopes issuer audience format timeout expiry store
   backend budget algorithm`.split(/\s+/),
);
const PLAIN_KEY = /^(sort|primary|partition|cache|public|foreign|idempotency|project|index|row)$/;

/** Shorter values would match ordinary text everywhere, and hide the evidence. */
const SHORTEST_SECRET = 4;

/** Whether a variable, header, flag or field with this name holds a credential. */
export function isSecretName(name: string): boolean {
  if (name === "PWD") return false;
  const words =
    name
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const [last = "", before = ""] = words.filter((word) => !/^\d+$/.test(word)).reverse();
  if (ABOUT.has(last)) return false;
  const ending = SECRET_ENDING.test(last) && !(last.startsWith("key") && PLAIN_KEY.test(before));
  return ending || words.some((word) => SECRET_WORD.test(word)) || /(api|access|private) key/.test(words.join(" "));
}

function isSecretValue(value: string): boolean {
  const isSetting = /^(true|false|none|null|basic|oauth2?|bearer|(dis|en)abled|\d{1,5})$/i.test(value);
  return value.length >= SHORTEST_SECRET && !isSetting && !isPath(value);
}

/** A name and its value inside a longer text. Each is anchored, so that an inline script's variables do not match. */
const PAIRS: readonly RegExp[] = [
  // --token=…, TOKEN=… and ?api_key=…
  /(?:^|\s(?=--|[A-Z_]+=)|[?&](?!&))([\w-]{1,64})=["']?(?:Bearer |Basic )?([^\s"'&;\\]+)/g,
  // Server=…;Password=…
  /;\s?([A-Z][\w ]{1,32}|password|pwd)=([^\s"';()]+)(?=;|$)/g,
  // "apiKey": "…"
  /"([\w-]{1,64})\\?"\s*:\s*\\?"(?:Bearer |Basic )?([^"\\]+)/g,
  // Authorization: Bearer …
  /(?:^|^--header=)([\w-]{1,64}): ?(?:Bearer |Basic )?(\S+)$/g,
];

/** A stretch of a value that is a credential. */
export interface Span {
  start: number;
  end: number;
}

function isSecretWhole(name: string, value: string): boolean {
  // STORAGE_KEY=todos names a place. A key that opens something is not one short word.
  const isLabel = /(?<!api|access|secret|private|master|auth)[_-]key$/i.test(name) && /^[A-Za-z]{1,11}$/.test(value);
  return isSecretName(name) && !isLabel;
}

/** Each pair's match ends with its value. */
function evidentSpansIn(value: string): Span[] {
  const pairs = PAIRS.flatMap((pattern) => [...value.matchAll(pattern)]).filter(([, key = ""]) => isSecretName(key));
  return [
    ...findShapes(value).map(({ start, value: found }) => ({ start, end: start + found.length })),
    ...pairs.map(({ 0: pair, 2: found = "", index }) => ({
      start: index + pair.length - found.length,
      end: index + pair.length,
    })),
  ];
}

/** A variable that is named for a webhook holds one, whatever its host: the last part of its path is the key. */
function webhookSpanIn(name: string, value: string): Span[] {
  const match = /hook/i.test(name) ? /^https?:\/\/[^\s?#]+\/([^\s/?#]{8,})(?=\/?(?:$|[?#]))/.exec(value) : null;
  const [{ length: end } = "", key = ""] = match ?? [];
  return key.length >= 16 || looksGenerated(key) ? [{ start: end - key.length, end }] : [];
}

/** Where credentials stand inside a named value, from left to right. They may overlap. */
export function secretSpansIn(name: string, value: string): Span[] {
  const embedded = embeddedIn(value).filter((found) => !isRemark(found.value));
  const evident = evidentSpansIn(value).map(({ start, end }) => {
    // What follows is another setting, or a host whose query has an `@`.
    const overrun = value.slice(start, end).search(/,\w+=|@[\w.:-]+\?\w+=/);
    return { start, end: overrun === -1 ? end : start + overrun };
  });
  return [...evident, ...embedded, ...webhookSpanIn(name, value)]
    .filter(({ start, end }) => isSecretValue(value.slice(start, end)))
    .sort((a, b) => a.start - b.start);
}

const asSecrets = (name: string, values: readonly string[]): Secret[] =>
  [...new Set(values)].filter(isSecretValue).map((value) => ({ name, value }));

/**
 * The credentials that decide what runs: a plan may not hold one, a digest leaves it out, and a command does not
 * inherit it. Released plans and digests depend on this rule, so it never grows. `secretsIn` does.
 */
export function evidentSecretsIn(name: string, value: string): Secret[] {
  const whole = isSecretWhole(name, value) ? [value.replace(/^(Bearer|Basic|Token)\s+/i, "").trim()] : [];
  const cookies = /cookie/i.test(name) ? [...value.matchAll(/=([^;\s]{8,})/g)].map((match) => match[1] ?? "") : [];
  return asSecrets(name, [
    ...whole,
    ...cookies,
    ...evidentSpansIn(value).map(({ start, end }) => value.slice(start, end)),
  ]);
}

/** The credentials in a named value: all of it if the name says so, and any inside it. */
export function secretsIn(name: string, value: string): Secret[] {
  const inside = secretSpansIn(name, value).flatMap(({ start, end }) => {
    const found = value.slice(start, end);
    const before = value.slice(0, start);
    return [
      found,
      ...partsOf(/cookie: ?$/i.test(before) ? "cookie" : "", before.endsWith("Basic ") ? `Basic ${found}` : found),
    ];
  });
  const parts = isSecretWhole(name, value) ? [heldIn(name, value) ?? "", ...partsOf(name, value)] : [];
  return asSecrets(name, [...evidentSecretsIn(name, value).map((secret) => secret.value), ...parts, ...inside]);
}

/** The credentials in a command's arguments, where `--api-key X` names the argument after it. */
export function secretsInArguments(args: readonly string[], find: typeof secretsIn = secretsIn): Secret[] {
  return args.flatMap((argument, at) => {
    const flag = args[at - 1] ?? "";
    const isValue = /^--?(?!no-)[\w-]+$/.test(flag) && !/^(-|\.{0,2}\/)/.test(argument);
    return find(isValue ? flag : "argument", argument);
  });
}

export function secretsInEnvironment(environment: Readonly<Record<string, string | undefined>>): Secret[] {
  return Object.entries(environment).flatMap(([name, value]) => secretsIn(name, value ?? ""));
}
