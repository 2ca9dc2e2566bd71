// An answer with the very fields that a GraphQL request selects. With no schema, their names say what each holds.
import { isContainer, isObject, type JsonObject } from "../../base/json.js";
import type { Field } from "../graphql.js";

const CONNECTION = /^(nodes|edges|items|results)$/;
const FALSE = /^(is|has)[A-Z]/;
const TRUE = /^(success|ok)$/;
const NUMBER = /(^c|C)ount$|^(number|total|priority|position)$/;
const TIME = /At$|(^d|D)ate$/;

/** A mutation's values, from however deep in its variables. */
export function flattened(value: JsonObject): JsonObject {
  return Object.assign(
    {},
    ...Object.entries(value).map(([key, item]) => (isObject(item) ? flattened(item) : { [key]: item })),
  );
}

/** A list holds all of `records`, and anything else is the first of them. `mark` fills what a record does not say. */
export function selected(fields: readonly Field[], records: readonly JsonObject[], mark: string): JsonObject {
  const [record = {}] = records;
  const valueFor = ({ name, fields: inner }: Field): unknown => {
    if (/errors$/i.test(name)) return [];
    if (inner) {
      const isList = CONNECTION.test(name) || (/[^su]s$/.test(name) && !inner.some((one) => CONNECTION.test(one.name)));
      return isList ? records.map((one) => selected(inner, [one], mark)) : selected(inner, records, mark);
    }
    if (name === "id") return String(record.id ?? mark);
    if (record[name] !== undefined && !isContainer(record[name])) return record[name];
    if (/cursor$/i.test(name)) return null;
    if (FALSE.test(name) || TRUE.test(name)) return TRUE.test(name);
    if (NUMBER.test(name)) return records.length;
    return TIME.test(name) ? "2030-01-02T03:04:05Z" : mark;
  };
  return Object.fromEntries(fields.map((field) => [field.key, valueFor(field)]));
}
