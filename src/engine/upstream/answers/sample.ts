// A value that fits the schema of an API's answer, with every field that a client may look for.
import { arrayOf, type JsonObject, objectOf } from "../../base/json.js";
import { SchemaNode } from "../../base/schema-walk.js";
import { sampleNumber } from "../../plan/draft/sample.js";

/** Past either, only what is required is filled in: in a large API every record leads to every other. */
const FULL_DEPTH = 4;
const FULL_VALUES = 3000;
const MOST_DEPTH = 12;

const FORMATS: Record<string, string> = {
  "date-time": "2030-01-02T03:04:05Z",
  date: "2030-01-02",
  time: "03:04:05Z",
  email: "someone@example.invalid",
  hostname: "example.invalid",
  ipv4: "192.0.2.1",
  ipv6: "2001:db8::1",
  uri: "https://example.invalid/",
  url: "https://example.invalid/",
  uuid: "00000000-0000-4000-8000-000000000001",
};

/** `mark` is the text wherever the schema suggests none. References start at `document`. */
export function sampleAnswer(schema: unknown, document: JsonObject, mark: string): unknown {
  let made = 0;
  /** `within`: the schemas of the fields that lead here. */
  const sample = (given: SchemaNode, within: readonly unknown[], depth: number): unknown => {
    const node = given.firstChoice();
    const { rules } = node;
    const suggested = [
      rules.const,
      rules.example,
      ...arrayOf(rules.examples),
      ...arrayOf(rules.enum),
      rules.default,
    ].find((value) => value !== undefined && value !== null);
    if (suggested !== undefined) return suggested;
    const type = node.types[0] ?? (rules.properties ? "object" : rules.items ? "array" : undefined);
    const isFull = ++made < FULL_VALUES && depth < FULL_DEPTH;
    if (type === "array")
      return isFull || (rules.minItems && depth < MOST_DEPTH) ? [sample(node.item(0), within, depth + 1)] : [];
    if (type === "string") return FORMATS[String(rules.format)] ?? mark;
    if (type === "integer" || type === "number") return sampleNumber(rules);
    if (type !== "object") return type === "boolean" ? true : null;
    const fields = Object.entries(objectOf(rules.properties)).filter(([name, field]) => {
      const isWanted = (isFull || node.required.includes(name)) && depth < MOST_DEPTH && made < 10 * FULL_VALUES;
      return isWanted && !within.includes(field) && node.property(name).rules.writeOnly !== true;
    });
    return Object.fromEntries(
      fields.map(([name, field]) => [name, sample(node.property(name), [...within, field], depth + 1)]),
    );
  };
  return sample(SchemaNode.of(schema, document), [], 0);
}
