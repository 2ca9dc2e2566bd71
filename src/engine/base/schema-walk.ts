// Reads into a target's JSON Schema. Any part of one may be malformed, and its references may loop.
import { arrayOf, isContainer, isObject, type JsonObject, objectOf } from "./json.js";

const MOST_HOPS = 64;

/** A schema and every schema inside it, each with its path. */
export function* subschemas(schema: unknown, path: string = ""): Generator<{ schema: JsonObject; path: string }> {
  if (!isObject(schema)) return;
  yield { schema, path };
  for (const key of ["properties", "$defs", "definitions", "patternProperties"]) {
    for (const [name, inner] of Object.entries(objectOf(schema[key])))
      yield* subschemas(inner, `${path}/${key}/${name}`);
  }
  for (const key of ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"]) {
    for (const inner of [schema[key]].flat()) yield* subschemas(inner, `${path}/${key}`);
  }
}

/** What a reference within the same schema points to. */
export function resolveRef(root: JsonObject, ref: string): unknown {
  const steps = ref
    .split("/")
    .slice(1)
    .map((step) =>
      step
        .replace(/%([0-9A-F]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
        .replaceAll("~1", "/")
        .replaceAll("~0", "~"),
    );
  return steps.reduce<unknown>(
    (value, step) => (Array.isArray(value) ? value[Number(step)] : objectOf(value)[step]),
    root,
  );
}

function targetOf({ $ref }: JsonObject, root: JsonObject): unknown {
  return typeof $ref === "string" && $ref.startsWith("#") ? resolveRef(root, $ref) : undefined;
}

/** A schema with what only stands for another put in its place: a reference, or an `allOf` of one. Nothing is merged. */
export function followRefs(schema: JsonObject, root: JsonObject): JsonObject {
  let fields = schema;
  for (let hops = 0; hops < MOST_HOPS; hops++) {
    const { $ref, allOf, ...rest } = fields;
    const target = targetOf(fields, root);
    const [only, ...more] = arrayOf(allOf);
    if (isObject(target)) fields = { ...target, ...rest, ...(allOf ? { allOf } : {}) };
    else if ($ref === undefined && isObject(only) && more.length === 0) fields = { ...only, ...rest };
    else break;
  }
  return fields;
}

/** Properties and required names add up. Of any other keyword, the later one counts. */
function merge(a: JsonObject, b: JsonObject): JsonObject {
  const merged = { ...a, ...b };
  if (a.properties && b.properties) merged.properties = { ...objectOf(a.properties), ...objectOf(b.properties) };
  if (a.required && b.required) merged.required = [...new Set([...arrayOf(a.required), ...arrayOf(b.required)])];
  return merged;
}

/** `seen` holds the parts that were taken already, so that a loop ends and no part is worked through twice. */
function flatten(schema: unknown, root: JsonObject, seen: Set<unknown>, depth: number = 0): JsonObject {
  if (!isObject(schema) || seen.has(schema) || depth > MOST_HOPS) return {};
  seen.add(schema);
  const { $ref: _, allOf, ...own } = schema;
  const parts = [targetOf(schema, root), ...arrayOf(allOf)].map((part) => flatten(part, root, seen, depth + 1));
  return [...parts, own].reduce(merge);
}

const branchesOf = ({ anyOf, oneOf }: JsonObject): unknown[] => [...arrayOf(anyOf), ...arrayOf(oneOf)];

/** What a schema says of one place in a value. Where it says nothing, every answer is empty. */
export class SchemaNode {
  private constructor(
    /** Its keywords, with references followed and `allOf` merged. A union is left as it is. */
    readonly rules: JsonObject,
    private readonly root: JsonObject,
  ) {}

  /** The top of a whole schema, such as a tool's `inputSchema`. Its references start at `root`. */
  static of(schema: unknown, root: JsonObject = objectOf(schema)): SchemaNode {
    return new SchemaNode(flatten(schema, root, new Set()), root);
  }

  get required(): string[] {
    return arrayOf(this.withoutNull().rules.required)
      .filter((name) => !isContainer(name))
      .map(String);
  }

  /** The types that it allows in any branch, but for null. */
  get types(): unknown[] {
    const seen = new Set<unknown>();
    const reached = [this.rules];
    for (const rules of reached) for (const branch of branchesOf(rules)) reached.push(flatten(branch, this.root, seen));
    return reached.flatMap(({ type }) => type ?? []).filter((type) => type !== "null");
  }

  property(name: string): SchemaNode {
    const { properties, additionalProperties } = this.withoutNull().rules;
    return this.at(Object.hasOwn(objectOf(properties), name) ? objectOf(properties)[name] : additionalProperties);
  }

  item(index: number): SchemaNode {
    const { prefixItems, items } = this.withoutNull().rules;
    return this.at(arrayOf(prefixItems ?? items)[index] ?? items);
  }

  /** A union as its first branch that is not null. */
  firstChoice(): SchemaNode {
    return this.narrowed(([first]) => first);
  }

  /** An optional value is often written as a union of one schema and null. This is that one schema. */
  withoutNull(): SchemaNode {
    return this.narrowed((choices) => (choices.length === 1 ? choices[0] : undefined));
  }

  private narrowed(choose: (choices: unknown[]) => unknown): SchemaNode {
    const seen = new Set<unknown>();
    for (let { rules } = this; ; ) {
      const choice = choose(branchesOf(rules).filter((branch) => objectOf(branch).type !== "null"));
      if (choice === undefined) return new SchemaNode(rules, this.root);
      const { anyOf: _anyOf, oneOf: _oneOf, ...own } = rules;
      rules = merge(flatten(choice, this.root, seen), own);
    }
  }

  private at(schema: unknown): SchemaNode {
    return new SchemaNode(flatten(schema, this.root, new Set()), this.root);
  }
}
