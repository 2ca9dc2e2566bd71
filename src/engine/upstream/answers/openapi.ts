// Answers made from an OpenAPI file's examples and schemas.
import { isContainer, isObject, type JsonObject, objectOf } from "../../base/json.js";
import { type ApiAnswer, type ApiDescription, type ApiOperation, BASE_URL } from "../../model/upstream.js";
import { type ApiRequest, asksForLaterPage, MAX_BODY_BYTES, segmentsOf, tooLarge } from "../request.js";
import { emptyAnswer, jsonAnswer, withEmptyLists } from "./answer.js";
import { matchesPattern } from "./routes.js";
import { sampleAnswer } from "./sample.js";

const PROMISES_MORE = /^(next(.?(page|cursor|link|url|token|offset).*)?|has.?(more|next.*)|more|cursor)$/i;

const patternsByFile = new WeakMap<ApiDescription, Array<{ operation: ApiOperation; patterns: string[][] }>>();

const patternOf = (path: string): string[] => segmentsOf(path.replace(/[?#].*/, "").replace(/\{[^}]*\}/g, "*"));

/** The host does not count: the same API is often served from another. A fixed part of a path wins over a parameter. */
function operationFor(description: ApiDescription, { method, path, origin }: ApiRequest): ApiOperation | undefined {
  const known =
    patternsByFile.get(description) ??
    description.operations.map((operation) => ({
      operation,
      patterns: [...operation.bases, ""].map((base) => patternOf(base + operation.path)),
    }));
  patternsByFile.set(description, known);
  const own = segmentsOf(path);
  const fits = (pattern: string[], from: number): boolean =>
    pattern.length === own.length - from && pattern.every((part, at) => matchesPattern(own[from + at] ?? "", part));
  // A target may put a prefix of its own after a base URL.
  for (let from = 0; from <= (origin === BASE_URL ? Math.max(0, own.length - 1) : 0); from++) {
    const found = known.flatMap(({ operation, patterns }) => {
      const pattern = operation.method === method && patterns.find((one) => fits(one, from));
      return pattern
        ? { operation, rank: pattern.map((part) => (part === "*" ? 2 : part.includes("*") ? 1 : 0)).join("") }
        : [];
    });
    const [best] = found
      .filter(({ rank }) => from === 0 || rank.includes("0"))
      .sort((a, b) => a.rank.localeCompare(b.rank));
    if (best) return best.operation;
  }
  return undefined;
}

/** A client that reads until the last page must come to one. */
function asLastPage(top: unknown): unknown {
  // YAML's aliases can make a small file stand for a huge example.
  let room = MAX_BODY_BYTES / 16;
  const walk = (value: unknown, key: string): unknown => {
    if (room-- < 0) throw tooLarge("An example in upstream.openapi");
    if (PROMISES_MORE.test(key) && !Array.isArray(value)) return typeof value === "boolean" ? false : null;
    if (Array.isArray(value)) return value.map((item) => walk(item, ""));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, walk(item, name)]));
    return value;
  };
  return walk(top, "");
}

/** A write's plain values take the place of the example's, at its top or in the one object that it wraps. */
function echoing(value: unknown, fields: JsonObject, depth: number = 0): unknown {
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    if (isObject(item) && depth === 0 && (isObject(fields[key]) || Object.keys(value).length <= 3))
      return [key, echoing(item, { ...fields, ...objectOf(fields[key]) }, 1)];
    return [key, !isContainer(item) && typeof fields[key] === typeof (item ?? "") ? fields[key] : item];
  });
  return Object.fromEntries(entries);
}

/** `written`: the fields of a write. */
export function answerFromOpenApi(
  description: ApiDescription,
  request: ApiRequest,
  mark: string,
  written: JsonObject,
): ApiAnswer | undefined {
  const operation = operationFor(description, request);
  if (!operation?.content) return operation && emptyAnswer(operation.status);
  const { status, content } = operation;
  const made = content.example ?? sampleAnswer(content.schema, description.document, mark) ?? {};
  const value = echoing(asLastPage(made), written);
  const headers = { "content-type": content.type };
  const isText = typeof value === "string" && (!content.type.includes("json") || /^\s*[[{]/.test(value));
  if (isText) return { status, headers, body: Buffer.from(value) };
  return jsonAnswer(status, asksForLaterPage(request) ? withEmptyLists(value) : value, headers);
}
