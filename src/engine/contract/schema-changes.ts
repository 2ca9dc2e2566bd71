import { arrayOf, canonical, isObject, type JsonObject, objectOf } from "../base/json.js";
import { followRefs } from "../base/schema-walk.js";
import { type Shift, shiftsOf, shown } from "./keywords.js";

/** One difference between two schemas, before anyone asks whether they describe an input or an output. */
export interface SchemaChange extends Omit<Shift, "effect"> {
  /** Such as `edits[].oldText`; empty for the root. */
  path: string;
  effect: Shift["effect"] | "required" | "optional" | "added" | "removed" | "text";
  before?: unknown;
  after?: unknown;
}

const TEXTS = ["description", "title"];
const BRANCHES = ["anyOf", "oneOf"];
const WALKED = [
  ...TEXTS,
  ...BRANCHES,
  "allOf",
  "properties",
  "required",
  "items",
  "prefixItems",
  "additionalProperties",
  "propertyNames",
  "$defs",
  "definitions",
];
const MOST_DEPTH = 64;

/** One spelling for what can be written in several ways: references followed, `type` and `enum` as sorted lists. */
function plain(schema: unknown, root: JsonObject): JsonObject {
  const fields = schema === false ? { not: {} } : followRefs(objectOf(schema), root);
  const { const: only, type, ...rest } = fields;
  return {
    ...rest,
    ...(type === undefined ? {} : { type: [type].flat().sort() }),
    ...("const" in fields ? { enum: [only] } : {}),
  };
}

const branchesOf = (schema: JsonObject): unknown[] | undefined =>
  BRANCHES.map((key) => schema[key]).find(Array.isArray);

/** A schema with no branches, split so that it compares with one that has them. */
function asBranches(schema: JsonObject, other: JsonObject): JsonObject {
  if (branchesOf(schema)) return schema;
  const stays = ([key]: [string, unknown]): boolean => key in other || [...TEXTS, "default", "$schema"].includes(key);
  const entries = Object.entries(schema);
  const inner = Object.fromEntries(entries.filter((entry) => !stays(entry)));
  const anyOf = arrayOf(inner.type).length > 1 ? arrayOf(inner.type).map((type) => ({ ...inner, type })) : [inner];
  return { ...Object.fromEntries(entries.filter(stays)), anyOf };
}

class Walk {
  readonly changes: SchemaChange[] = [];
  /** Pairs that were compared already: references can loop, and can multiply the work. */
  private readonly seen = new Map<unknown, Set<unknown>>();

  constructor(private readonly roots: readonly [JsonObject, JsonObject]) {}

  compare(before: unknown, after: unknown, path: string, depth: number = 0): void {
    const partners = this.seen.get(before) ?? new Set();
    if (
      depth > MOST_DEPTH ||
      (before === undefined && after === undefined) ||
      (isObject(before) && partners.has(after))
    )
      return;
    this.seen.set(before, partners.add(after));
    let [a, b] = [plain(before, this.roots[0]), plain(after, this.roots[1])];
    if (branchesOf(a) || branchesOf(b)) [a, b] = [asBranches(a, b), asBranches(b, a)];
    const inside = (key: string, step: string): void => this.compare(a[key], b[key], `${path}${step}`, depth + 1);
    for (const key of TEXTS) {
      if (canonical(a[key]) !== canonical(b[key]))
        this.changes.push({ path, effect: "text", words: key, before: a[key], after: b[key] });
    }
    for (const keyword of Object.keys({ ...a, ...b }).filter((key) => !WALKED.includes(key))) {
      this.changes.push(...shiftsOf(keyword, a, b).map((shift) => ({ ...shift, path })));
    }
    this.properties(a, b, path, depth);
    this.branches(branchesOf(a) ?? [], branchesOf(b) ?? [], path, depth);
    for (const key of ["allOf", "prefixItems", "items"].filter(
      (one) => Array.isArray(a[one]) || Array.isArray(b[one]),
    )) {
      const [left, right] = [arrayOf(a[key]), arrayOf(b[key])];
      for (let at = 0; at < Math.max(left.length, right.length); at++)
        this.compare(left[at], right[at], key === "allOf" ? path : `${path}[${at}]`, depth + 1);
    }
    if (!Array.isArray(a.items) && !Array.isArray(b.items)) inside("items", "[]");
    inside("propertyNames", " (its keys)");
    const [wasClosed, isClosed] = [a, b].map((schema) => schema.additionalProperties === false);
    if (wasClosed === isClosed) inside("additionalProperties", ".*");
    else
      this.changes.push({
        path,
        effect: isClosed ? "narrowed" : "widened",
        words: `${isClosed ? "no longer" : "now"} allows other fields`,
      });
  }

  private properties(a: JsonObject, b: JsonObject, path: string, depth: number): void {
    const [had, has] = [objectOf(a.properties), objectOf(b.properties)];
    const [needed, needs] = [arrayOf(a.required), arrayOf(b.required)];
    for (const name of new Set([
      ...Object.keys(had),
      ...Object.keys(has),
      ...needed.map(String),
      ...needs.map(String),
    ])) {
      const at = path ? `${path}.${name}` : name;
      const note = (effect: SchemaChange["effect"], words: string): unknown =>
        this.changes.push({ path: at, effect, words });
      const [was, is] = [Object.hasOwn(had, name), Object.hasOwn(has, name)];
      if (was && !is) note("removed", "is gone");
      else if (needs.includes(name) && !needed.includes(name))
        note("required", was ? "is now required" : "is new and required");
      else if (needed.includes(name) && !needs.includes(name)) note("optional", "is no longer required");
      else if (is && !was) note("added", `is new: ${shown(has[name])}`);
      if (was && is) this.compare(had[name], has[name], at, depth + 1);
    }
  }

  /** Pairs equal branches first, then those with the same fixed values, then those of the same type. */
  private branches(before: unknown[], after: unknown[], path: string, depth: number): void {
    const [left, right] = [new Set(before), new Set(after)];
    const tag = (schema: JsonObject): unknown => [
      schema.type,
      Object.values(objectOf(schema.properties)).flatMap((one) => objectOf(one).const ?? []),
    ];
    for (const keyOf of [
      (schema: JsonObject) => schema,
      tag,
      (schema: JsonObject) => String(schema.type).replace("integer", "number"),
    ]) {
      for (const one of left) {
        const key = canonical(keyOf(plain(one, this.roots[0])));
        const partner = [...right].find((other) => canonical(keyOf(plain(other, this.roots[1]))) === key);
        if (partner === undefined) continue;
        left.delete(one);
        right.delete(partner);
        this.compare(one, partner, path, depth + 1);
      }
    }
    const anyIn = (branches: unknown[]): boolean => branches.some((one) => canonical(one) === "{}");
    if (!anyIn(after))
      for (const one of left)
        this.changes.push({
          path,
          effect: "narrowed",
          words: `can no longer be ${canonical(one) === "{}" ? "anything" : shown(one)}`,
          ofKind: true,
        });
    if (!anyIn(before))
      for (const one of right)
        this.changes.push({
          path,
          effect: "widened",
          words: `can now also be ${canonical(one) === "{}" ? "anything" : shown(one)}`,
          ofKind: true,
        });
  }
}

export function schemaChanges(before: unknown, after: unknown): SchemaChange[] {
  const walk = new Walk([objectOf(before), objectOf(after)]);
  if (canonical(before) !== canonical(after)) walk.compare(before, after, "");
  return walk.changes;
}
