import { arrayOf, isContainer, isObject, type JsonObject, objectOf, parseJson } from "../base/json.js";
import { escapeRegExp } from "../base/quote.js";

/**
 * The value at `path` in a tool's result: in the result itself, in its structured content, or in its text read as
 * JSON. A single name that is at the top of none of them is searched for at any depth, and then in the text as prose.
 */
export function valueInReply(result: JsonObject, path: string): unknown {
  const steps = path.split(/[.[\]]/).filter(Boolean);
  const text = objectOf(arrayOf(result.content)[0]).text;
  const [name] = steps;
  if (name === undefined) return text ?? result.structuredContent;
  const exact = [result, result.structuredContent, text]
    .map((start) => steps.reduce(step, start))
    .find((found) => found !== undefined);
  return (
    exact ??
    (steps.length === 1 ? (search([result.structuredContent, opened(text)], name) ?? inProse(text, name)) : undefined)
  );
}

const opened = (value: unknown): unknown => (typeof value === "string" ? parseJson(value) : value);

function step(value: unknown, key: string): unknown {
  const inside = opened(value);
  return Array.isArray(inside) ? inside.at(Number(key)) : isObject(inside) ? inside[key] : undefined;
}

/** Shallowest first. `taskId` is also the `id` of something under `task` or `tasks`, and failing that any `id`. */
function search(roots: unknown[], name: string): unknown {
  const records = roots.map((value) => ({ value, under: "" }));
  for (const { value, under } of records) {
    if (!isContainer(value)) continue;
    for (const [key, item] of Object.entries(value))
      records.push({ value: item, under: Array.isArray(value) ? under : key });
  }
  const valuesOf = (key: string, owner: string = ""): unknown[] =>
    records
      .filter(({ under }) => under.toLowerCase().startsWith(owner))
      .flatMap(({ value }) => objectOf(value)[key] ?? []);
  const noun = /^(.+?)_?(?:Id|ID|_id)s?$/.exec(name)?.[1]?.toLowerCase();
  return [...valuesOf(name), ...(noun === undefined ? [] : [...valuesOf("id", noun), ...valuesOf("id")])][0];
}

/**
 * `name: value` or `name=value`. An id may also stand as `id 7`, as `#7`, as the text's first UUID, as `TASK-7`, as `number is 7`,
 * as a run of hex digits, or as `task 7` at the end of a clause.
 */
function inProse(text: unknown, name: string): string | undefined {
  const labelled = new RegExp(`\\b${escapeRegExp(name)}\\W{0,2}[:=]\\W{0,3}([\\w-]+)`, "i");
  const ids = [
    /\bid\W{0,2}[:=]\W{0,3}([\w-]+)/i,
    /\bid\W{1,3}([\w-]*\d[\w-]*)/i,
    /#(\d+)/,
    /([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/i,
    /\b([A-Za-z]+-\d+)\b/,
    /\b(?:id|number) is \W?([\w-]*\d[\w-]*)/i,
    /\b((?:[a-z]+_)?[0-9a-f]{8,})\b/,
    /\b[a-z]+ (\d+)(?=[.:,!)]?$|[.:,!] | ["'(])/i,
  ];
  return [labelled, ...(/id$/i.test(name) ? ids : [])].map((pattern) => pattern.exec(String(text))?.[1]).find(Boolean);
}
