import { BigInteger, isObject, stringifyJson, stringsIn } from "../base/json.js";
import { SchemaNode } from "../base/schema-walk.js";
import { UserError } from "../base/user-error.js";
import { isSecretName } from "../secrets/names.js";
import { AS_NUMBER } from "../secrets/vault.js";

/** One `{{name}}` or `${name}` in a text. */
export type Placeholder = { kind: "slot"; name: string } | { kind: "variable"; name: string; fallback?: string };

/** Gives a placeholder its value. A slot that fills a whole string may keep a type other than text. */
export type Lookup = (placeholder: Placeholder) => unknown;

const SYNTAX = /\\(\{\{|\$\{)|\{\{\s*([\w.[\]-]+)\s*\}\}|\$\{(?:env:)?([A-Za-z_]\w*|input:[^}]*)(?::-([^}]*))?\}/g;

function parse([, escaped, slot, variable, fallback]: readonly (string | undefined)[]): Placeholder | string {
  if (slot !== undefined) return { kind: "slot", name: slot };
  return variable === undefined ? (escaped ?? "") : { kind: "variable", name: variable, fallback };
}

export function placeholdersIn(value: unknown): Placeholder[] {
  const found = stringsIn(value).flatMap((text) => [...text.matchAll(SYNTAX)].map(parse));
  return found.filter((placeholder) => typeof placeholder !== "string");
}

export function usesSlot(value: unknown, ...names: string[]): boolean {
  return placeholdersIn(value).some(({ kind, name }) => kind === "slot" && names.includes(name));
}

/** Whether an observer asks about one call at a time. */
export function isPerCall(observe: unknown): boolean {
  return placeholdersIn(observe).some(({ kind, name }) => kind === "slot" && /^(token$|n$|setup\.n\.)/.test(name));
}

/** One pass: what a placeholder becomes is never expanded again. */
export function fillText(text: string, lookup: Lookup): string {
  return text.replace(SYNTAX, (...match: string[]) => {
    const placeholder = parse(match);
    const value = typeof placeholder === "string" ? placeholder : lookup(placeholder);
    return typeof value === "string" ? value : stringifyJson(value);
  });
}

/** The inverse of `fillText` for literal text: makes it mean itself. */
export function escapePlaceholders(text: string): string {
  return text.replace(/\{\{|\$\{/g, "\\$&");
}

/** Makes each `{{name}}` mean itself, except the slots in `kept`. */
export function escapeSlots(text: string, kept: readonly string[]): string {
  return text.replace(SYNTAX, (written, _escaped, slot?: string) =>
    slot === undefined || kept.includes(slot) ? written : `\\${written}`,
  );
}

/** Rewrites the variables in a text. What `rewrite` returns may hold placeholders of its own. */
export function replaceVariables(
  text: string,
  rewrite: (variable: { name: string; fallback?: string }, written: string) => string,
): string {
  return text.replace(SYNTAX, (written, _escaped, _slot, name?: string, fallback?: string) =>
    name === undefined ? written : rewrite({ name, fallback }, written),
  );
}

/**
 * Fills a tool's arguments. A string that is one slot and nothing else takes the slot's own type
 * (`"{{n}}"` becomes a number) unless the tool's `schema` asks for text there. So does a variable that stands for a
 * numeric credential, which cannot be written out.
 */
export function fillArguments(value: unknown, schema: unknown, lookup: Lookup): unknown {
  return fillAt(value, SchemaNode.of(schema), lookup);
}

function fillAt(value: unknown, schema: SchemaNode, lookup: Lookup): unknown {
  if (Array.isArray(value)) return value.map((item, index) => fillAt(item, schema.item(index), lookup));
  if (isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [fillText(key, lookup), fillAt(item, schema.property(key), lookup)]),
    );
  }
  if (typeof value !== "string") return value;
  const [only] = value.matchAll(SYNTAX);
  const placeholder = only?.[0] === value ? parse(only) : "";
  if (typeof placeholder === "string") return fillText(value, lookup);
  const { types } = schema;
  const wantsNumber = !types.includes("string") && types.some((type) => type === "number" || type === "integer");
  if (placeholder.kind === "variable") {
    const text = fillText(value, lookup);
    const isNumber = placeholder.name.endsWith(AS_NUMBER) || (wantsNumber && isSecretName(placeholder.name));
    return isNumber && /^[1-9]\d*$/.test(text) ? BigInteger.of(text) : text;
  }
  const filled = lookup(placeholder);
  if (wantsNumber && typeof filled === "string" && /^-?\d+(\.\d+)?$/.test(filled))
    return filled.includes(".") ? Number(filled) : BigInteger.of(BigInt(filled));
  const wantsText = placeholder.name === "n" ? !wantsNumber : types.length === 1 && types[0] === "string";
  return wantsText ? fillText(value, lookup) : filled;
}

/** Refuses a slot that does not exist, or has no value, at this place in a plan. */
export function checkSlots(value: unknown, place: string, allowed: readonly string[], setupCalls: number = 0): void {
  if (stringsIn(value).some((text) => text.includes("{{setup.{{"))) {
    throw new UserError(
      `${place}: placeholders do not nest. For the setup call that belongs to each call, write {{setup.n.token}} or {{setup.n.result.PATH}}.`,
    );
  }
  for (const { kind, name } of placeholdersIn(value)) {
    if (kind === "variable" && name.startsWith("input:")) {
      throw new UserError(
        `${place}: \${${name}} is asked for by an editor. Replace it with \${NAME} and set that variable.`,
      );
    }
    if (kind === "variable" || allowed.includes(name)) continue;
    const index = /^setup\.(\d+|n)\.(?:token$|result(?:$|[.[]))/.exec(name)?.[1];
    if (index === "n" ? setupCalls > 0 && allowed.includes("n") : Number(index) < setupCalls) continue;
    const setup = setupCalls > 0 ? [`setup.I.token`, `setup.I.result.PATH`] : [];
    const valid = [...allowed, ...setup].map((slot) => `{{${slot}}}`).join(", ");
    const range = setupCalls > 0 ? ` (I from 0 to ${setupCalls - 1})` : "";
    throw new UserError(
      `${place}: {{${name}}} has no value here. Use ${valid}${range}, or write \\{{ for the text itself.`,
    );
  }
}
