import { createHmac, randomBytes } from "node:crypto";
import { MAX_DEPTH } from "../base/document.js";
import { isObject, nestsDeeper, parseJson } from "../base/json.js";
import { maskVolatile } from "../base/mask.js";
import type { Secret } from "./names.js";

/** Only names that mean nothing else: in a tool's data, `key`, `token` and `pageToken` are ordinary. */
const CREDENTIAL_FIELD =
  /(secret|password|passwd|passphrase|api[_-]?key|(access|refresh|auth|bearer|session|api)[_-]?token)$/i;
/** Letters with a digit, or long and of mixed case. Not `required`, `********` or a sentence, which such fields hold too. */
const CREDENTIAL_VALUE = /^(?=\S{6,4096}$)(?:(?=.*\d)(?=.*[A-Za-z])|(?=.{16})(?=.*[a-z])(?=.+[A-Z]))/;
/** A JSON field in a text that is not JSON as a whole, such as a log. */
const FIELD_IN_TEXT = /"([\w-]{1,64})\\?"\s{0,8}:\s{0,8}\\?"([^"\\]{1,4096})\\?"/g;
const SCHEMA = /^(input|output)Schema$/;
const MARK = " field ";
const SALT = randomBytes(32);

/** The credentials in the fields of a value, JSON inside its texts included. */
export function credentialFieldsIn(value: unknown, name: string = ""): Secret[] {
  if (Array.isArray(value)) return value.flatMap((item) => credentialFieldsIn(item, name));
  if (isObject(value))
    return Object.entries(value).flatMap(([key, item]) => (SCHEMA.test(key) ? [] : credentialFieldsIn(item, key)));
  if (typeof value !== "string") return [];
  const bare = CREDENTIAL_FIELD.test(name) ? value.replace(/^(Bearer|Basic) /i, "") : "";
  if (CREDENTIAL_VALUE.test(bare)) return [{ name, value: bare }];
  if (!/secret|pass|key|token/i.test(value)) return [];
  const parsed = /^\s*[{[]/.test(value) ? parseJson(value) : undefined;
  if (parsed !== undefined && !nestsDeeper(parsed, MAX_DEPTH)) return credentialFieldsIn(parsed);
  return [...value.matchAll(FIELD_IN_TEXT)].flatMap(([, key, item]) => credentialFieldsIn(item, key));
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
