// What stands in a secret's place.
import { createHmac, randomBytes } from "node:crypto";
import { maskVolatile } from "../base/mask.js";
import type { Secret } from "./values.js";

export const REDACTED: RegExp = /\[redacted:([^\]]{1,80})\]/g;

const MARK = " field ";
let salt: Buffer | undefined;

/** A field's name as a label may hold it. */
export const labelOf = (field: string, length: number = 60): string => field.replace(/[^\w-]/g, "_").slice(-length);

/** For a credential that is known only by its field. `print` tells it from others. */
export const fieldLabel = (field: string, print: string): string => `${labelOf(field, 30)}${MARK}${print}`;

export function isFieldLabel(name: string): boolean {
  return name.includes(MARK);
}

/**
 * Names a field's credential so that states compare as they would in clear: equal values get equal names, and one that
 * looks like a generated id gets a name that does too. The salt is never kept, so the name tells nothing of the value.
 */
export function labelled({ name, value }: Secret): Secret {
  salt ??= randomBytes(32);
  const digest = createHmac("sha256", salt).update(value).digest();
  const start = value.slice(0, 4096);
  const print =
    maskVolatile(start) === start
      ? String.fromCharCode(...digest.subarray(0, 8).map((byte) => 103 + (byte % 19)))
      : digest.toString("hex", 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  return { name: fieldLabel(name, print), value };
}
