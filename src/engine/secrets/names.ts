import { findShapes } from "./shapes.js";

const SECRET_WORD =
  /^(.*(secret|password|passwd|token|apikey|accesskey|privatekey)|secrets|pass|pwd|passphrase|key|credentials?|creds|auth|authorization|cookie|pat|bearer|signature|sig)$/;
/** A last word that makes the name about a secret, not the secret: TOKEN_FILE, AUTH_MODE. */
const ABOUT =
  /^(file|path|dir|url|uri|endpoint|host|name|type|mode|method|header|prefix|limit|count|length|size|ttl|enabled|field|env|var|user|username)$/;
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
  if (ABOUT.test(words.at(-1) ?? "")) return false;
  return words.some((word, at) => SECRET_WORD.test(word) && !(word === "key" && PLAIN_KEY.test(words[at - 1] ?? "")));
}

function isSecretValue(value: string): boolean {
  return value.length >= SHORTEST_SECRET && !/^(true|false|none|null|\d{1,5})$/i.test(value);
}

export interface Secret {
  name: string;
  value: string;
}

/** The credentials in a named value: all of it if the name says so, and any inside it. */
export function secretsIn(name: string, value: string): Secret[] {
  const whole = isSecretName(name) ? [value.replace(/^(Bearer|Basic|Token)\s+/i, "").trim()] : [];
  const cookies = /cookie/i.test(name) ? [...value.matchAll(/=([^;\s]{8,})/g)].map((match) => match[1] ?? "") : [];
  const shaped = findShapes(value).map((found) => found.value);
  // `--token=…`, `?api_key=…`, `Password=…;`, `"apiKey": "…"`, `Authorization: Bearer …`
  const pairs = [
    ...value.matchAll(/(?<![\w-])([\w-]{1,64})\\?"?(?:=|:\s*\\?"|: )(?:Bearer |Basic )?["']?([^\s"'&;\\]+)/g),
  ];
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
