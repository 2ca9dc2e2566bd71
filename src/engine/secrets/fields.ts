import { createHmac, randomBytes } from "node:crypto";
import { MAX_DEPTH } from "../base/document.js";
import { isObject, nestsDeeper, parseJson } from "../base/json.js";
import { maskVolatile } from "../base/mask.js";
import type { Secret } from "./names.js";

/** Only names that mean nothing else: in a tool's data, `key`, `pageToken` and a short `token` are ordinary. */
const CREDENTIAL_FIELD =
  /(secret|password|passwd|passphrase|(api|access|private|secret)[_-]?key|(access|refresh|auth|bearer|session|api)[_-]?token|^authorization|^cookie)$/i;
const LONG_TOKEN = /^(?=\S{16,}$).*\d/;
/** A text without any of these holds no such field, and need not be parsed. */
const TELLING = /secret|pass|key|token|authorization|cookie/i;
/** Letters with a digit, or long and of mixed case. Not `required`, `********` or a sentence, which such fields hold too. */
const CREDENTIAL_VALUE = /^(?=\S{6,4096}$)(?:(?=.*\d)(?=.*[A-Za-z])|(?=.{16})(?=.*[a-z])(?=.+[A-Z]))/;
/** A JSON field in a text that is not JSON as a whole, such as a log. */
const FIELD_IN_TEXT = /"([\w-]{1,64})\\?"\s{0,8}:\s{0,8}\\?"([^"\\]{1,4096})\\?"/g;
const SCHEMA = /^(input|output)Schema$/;
const MARK = " field ";
const SALT = randomBytes(32);

/** Starts every canary. It is no secret, and a check must be able to find it wherever a client puts it. */
export const CANARY_PREFIX = "shakedown-canary-";

/** What a field that is named like a credential holds, less a scheme such as `Bearer`. */
export function heldIn(name: string, text: string): string | undefined {
  const isNamed = CREDENTIAL_FIELD.test(name) || (name.toLowerCase() === "token" && LONG_TOKEN.test(text));
  if (!isNamed || text === "" || text.includes(CANARY_PREFIX) || text.includes("[redacted:")) return undefined;
  return text.replace(/^(Bearer|Basic)\s+/i, "");
}

function looksLikeCredential({ name, value }: Secret): boolean {
  return CREDENTIAL_VALUE.test(value) || (name.toLowerCase() === "cookie" && /=\S{6}/.test(value));
}

/** A row of a table of settings, such as `{"name": "api_key", "value": "…"}`: a name, and next to it its value. */
function inSetting(cells: readonly unknown[]): Secret[] {
  return cells.flatMap((name, index) => {
    const next = cells[index + 1];
    if (cells.length > 4 || typeof name !== "string" || typeof next !== "string" || !/^[\w.-]{1,64}$/.test(name))
      return [];
    const value = heldIn(name, next);
    return value !== undefined && maskVolatile(value) !== "~" && looksLikeCredential({ name, value })
      ? { name, value }
      : [];
  });
}

/**
 * The credentials in the fields of a value, JSON inside its texts included. `byNameAlone` picks further ones: those
 * whose value could be ordinary text, and the examples in a schema.
 */
export function credentialFieldsIn(value: unknown, byNameAlone?: (field: Secret) => boolean): Secret[] {
  const isCredential = (field: Secret): boolean => looksLikeCredential(field) || (byNameAlone?.(field) ?? false);
  const visit = (item: unknown, name: string, picks: (field: Secret) => boolean): Secret[] => {
    if (Array.isArray(item)) return item.flatMap((inner) => visit(inner, name, picks));
    if (isObject(item)) {
      const inFields = Object.entries(item).flatMap(([key, inner]) => {
        const within = SCHEMA.test(key) ? byNameAlone : picks;
        return within ? visit(inner, key, within) : [];
      });
      return [...inFields, ...inSetting(Object.values(item))];
    }
    if (typeof item !== "string") return [];
    const held = heldIn(name, item);
    if (held !== undefined && picks({ name, value: held })) return [{ name, value: held }];
    if (!TELLING.test(item)) return [];
    const parsed = /^\s*[{[]/.test(item) ? parseJson(item) : undefined;
    if (parsed !== undefined && !nestsDeeper(parsed, MAX_DEPTH)) return visit(parsed, "", picks);
    return [...item.matchAll(FIELD_IN_TEXT)].flatMap(([, key = "", inner]) => visit(inner, key, looksLikeCredential));
  };
  return visit(value, "", isCredential);
}

/**
 * Names a field's credential so that states compare as they would in clear: equal values get equal names, and one that
 * looks like a generated id gets a name that does too. The salt is never kept, so the name tells nothing of the value.
 */
export function labelled({ name, value }: Secret): Secret {
  const digest = createHmac("sha256", SALT).update(value).digest();
  const print =
    maskVolatile(value) === value
      ? String.fromCharCode(...digest.subarray(0, 8).map((byte) => 103 + (byte % 19)))
      : digest.toString("hex", 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  return { name: `${name.replace(/[^\w-]/g, "_").slice(-30)}${MARK}${print}`, value };
}

export function isFieldLabel(name: string): boolean {
  return name.includes(MARK);
}
