// A tool's arguments as a flat list of places, each of which the search can give another value.
import { isContainer, type JsonObject, objectOf } from "../base/json.js";
import { SchemaNode } from "../base/schema-walk.js";
import type { ToolInfo } from "../model/mcp.js";
import { escapePlaceholders } from "../plan/placeholders.js";

const MOST_DEPTH = 6;
const MOST_SLOTS = 80;

export interface Slot {
  path: Array<string | number>;
  /** Its own key; of an item, its list's. */
  name: string;
  /** Of a value, or `object` for one that only holds other slots. */
  type: string;
  rules: JsonObject;
  description: string;
  /** The optional fields that it is, or is inside. It is sent only with all of them. */
  within: string[];
}

export function slotsOf({ inputSchema }: ToolInfo): Slot[] {
  const slots: Slot[] = [];
  const visit = (given: SchemaNode, path: Slot["path"], within: string[], outer: string): void => {
    const node = given.firstChoice();
    const { rules } = node;
    const type = String(node.types[0] ?? (rules.properties ? "object" : rules.items ? "array" : "string"));
    const name = String(path.findLast((step) => typeof step === "string") ?? "");
    const description = String(rules.description ?? outer);
    if (path.length > MOST_DEPTH || slots.length >= MOST_SLOTS) return;
    if (type === "array") {
      const length = Math.min(4, Math.max(1, Number(rules.minItems) || 1));
      for (let index = 0; index < length; index++) visit(node.item(index), [...path, index], within, description);
      return;
    }
    if (path.length > 0) slots.push({ path, name, type, rules, description, within });
    const optional =
      within.length < 2 ? Object.keys(objectOf(rules.properties)).filter((key) => !node.required.includes(key)) : [];
    for (const key of type === "object" || path.length === 0 ? [...node.required, ...optional] : [])
      visit(
        node.property(key),
        [...path, key],
        optional.includes(key) ? [...within, [...path, key].join(".")] : within,
        "",
      );
  };
  visit(SchemaNode.of(inputSchema), [], [], "");
  return slots;
}

/** An outer slot must come before those inside it. */
export function argumentsFrom(values: ReadonlyArray<readonly [Slot, unknown]>): JsonObject {
  const top: JsonObject = {};
  for (const [{ path }, value] of values) {
    const keys = path.map((step) => (typeof step === "string" ? escapePlaceholders(step) : step));
    if (keys.includes("__proto__")) continue;
    let holder = top;
    for (const [index, key] of keys.slice(0, -1).entries()) {
      if (!Object.hasOwn(holder, key) || !isContainer(holder[key]))
        holder[key] = typeof keys[index + 1] === "number" ? [] : {};
      holder = holder[key] as JsonObject;
    }
    holder[keys.at(-1) ?? ""] = isContainer(value) && Object.keys(value).length === 0 ? {} : value;
  }
  return top;
}
