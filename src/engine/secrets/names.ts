import { findShapes } from "./shapes.js";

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
  const isPath = /^(\.{1,2}|~)\/|^\/[\w ./-]+\.\w{1,5}$/.test(value);
  return value.length >= SHORTEST_SECRET && !isSetting && !isPath;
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

export interface Secret {
  name: string;
  value: string;
}

/** The credentials in a named value: all of it if the name says so, and any inside it. */
export function secretsIn(name: string, value: string): Secret[] {
  // STORAGE_KEY=todos names a place. A key that opens something is not one short word.
  const isLabel = /(?<!api|access|secret|private|master|auth)[_-]key$/i.test(name) && /^[A-Za-z]{1,11}$/.test(value);
  const whole = isSecretName(name) && !isLabel ? [value.replace(/^(Bearer|Basic|Token)\s+/i, "").trim()] : [];
  const cookies = /cookie/i.test(name) ? [...value.matchAll(/=([^;\s]{8,})/g)].map((match) => match[1] ?? "") : [];
  const shaped = findShapes(value).map((found) => found.value);
  const pairs = PAIRS.flatMap((pattern) => [...value.matchAll(pattern)]);
  const inner = pairs.filter((pair) => isSecretName(pair[1] ?? "")).map((pair) => pair[2] ?? "");
  return [...new Set([...whole, ...cookies, ...shaped, ...inner])]
    .filter(isSecretValue)
    .map((found) => ({ name, value: found }));
}

/** The credentials in a command's arguments, where `--api-key X` names the argument after it. */
export function secretsInArguments(args: readonly string[]): Secret[] {
  return args.flatMap((argument, at) => {
    const flag = args[at - 1] ?? "";
    const named = /^--?(?!no-)[\w-]+$/.test(flag) && !/^(-|\.{0,2}\/)/.test(argument);
    return secretsIn(named ? flag : "argument", argument);
  });
}
