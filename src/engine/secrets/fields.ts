// The one rule for credentials that pass in messages, for trials, recordings and a plan's own arguments.
import { MAX_DEPTH } from "../base/document.js";
import { isNumeric, isObject, nestsDeeper, parseJson } from "../base/json.js";
import { maskVolatile } from "../base/mask.js";
import { embeddedIn } from "./embedded.js";
import { heldIn, numberHeldIn, partsOf } from "./field-names.js";
import { jsonIn } from "./json-in-text.js";
import { isRemark, looksGenerated, type Secret } from "./values.js";

/** A text without any of these holds no credential that this file could find, and need not be parsed. */
const TELLING =
  /secret|pass|pwd|curl |key|token|authorization|cookie|:\/\/|@[a-z46]{0,8}[(/]|Basic |jdbc:|sqlplus |@[\w.-]{1,256}:\d/i;
const SCHEMA = /^(input|output|requested)Schema$/;
const ERROR = /^errors?$/i;

/** Who gave a value, and where it stands. */
interface Setting {
  /** A client's password may be any text. What a server puts in such a field may be a remark. */
  from: "client" | "server";
  inError?: boolean;
  /** A schema names fields, and holds a credential only as an example. */
  inSchema?: boolean;
}

function counts(value: string, { from, inError, inSchema }: Setting): boolean {
  return inSchema ? looksGenerated(value) : from === "client" || !isRemark(value, inError);
}

/** A name, and next to it its value: a row of settings such as `{"name": "api_key", "value": "…"}`, or a header's pair. */
function inRow(cells: readonly unknown[]): Secret[] {
  if (cells.length > 4) return [];
  return cells.flatMap((name, index) => {
    const next = cells[index + 1];
    if (typeof name !== "string" || typeof next !== "string" || !/^[\w.-]{1,64}$/.test(name)) return [];
    const value = heldIn(name, next);
    if (value === undefined || maskVolatile(value) === "~" || !looksGenerated(value)) return [];
    return [value, ...partsOf(name, next)].map((part) => ({ name, value: part }));
  });
}

/** The field whose name speaks for a value: in `{"cookie": {"value": "…"}}`, the outer one. */
export const fieldOf = (key: string, outer: string): string => (key === "value" ? outer : key);

/** The credentials in a value's fields and texts, JSON inside its texts included. */
export function credentialFieldsIn(value: unknown, from: Setting["from"] = "server"): Secret[] {
  const found: Secret[] = [];
  const add = (name: string, held: string, whole: string): void => {
    found.push({ name, value: held });
    for (const part of partsOf(name, whole)) found.push({ name, value: part });
  };
  const visit = (item: unknown, name: string, setting: Setting): void => {
    if (Array.isArray(item)) {
      for (const inner of item) visit(inner, name, setting);
      // Only in a list of pairs: one alone may be two names, as in a schema's `required`.
      if (item.every((inner) => Array.isArray(inner) && inner.length === 2))
        for (const pair of item) found.push(...inRow(pair));
    } else if (isObject(item)) {
      const within = item.isError === true ? { ...setting, inError: true } : setting;
      for (const [key, inner] of Object.entries(item)) {
        const entered = SCHEMA.test(key) ? { inSchema: true } : ERROR.test(key) && { inError: true };
        visit(inner, fieldOf(key, name), entered ? { ...within, ...entered } : within);
      }
      found.push(...inRow(Object.values(item)));
    } else if (typeof item === "string") visitText(item, name, setting);
    else if (isNumeric(item) && !setting.inSchema) {
      const held = numberHeldIn(name, String(item));
      if (held !== undefined && counts(held, setting)) found.push({ name, value: held });
    }
  };
  const visitText = (text: string, name: string, setting: Setting): void => {
    const held = heldIn(name, text);
    if (held !== undefined && counts(held, setting)) add(name, held, text);
    if (!TELLING.test(text)) return;
    const parsed = /^\s*[{[]/.test(text) ? parseJson(text) : undefined;
    if (parsed !== undefined && !nestsDeeper(parsed, MAX_DEPTH)) visit(parsed, "", setting);
    else {
      // Whoever wrote a longer text, it may only speak of a credential.
      for (const one of embeddedIn(text).filter(({ value }) => counts(value, { ...setting, from: "server" }))) {
        const isBasic = text.endsWith("Basic ", one.start);
        add(one.name, one.value, isBasic ? `Basic ${one.value}` : one.value);
      }
      for (const inner of jsonIn(text))
        if (!nestsDeeper(inner, MAX_DEPTH)) visit(inner, "", { ...setting, from: "server" });
    }
  };
  visit(value, "", { from });
  return found;
}
