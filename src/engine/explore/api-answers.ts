// Other answers to try, where a call fails on one that the stand-in made up.
import { isContainer, isObject, type JsonObject, mapStrings, parseJson } from "../base/json.js";
import { TOKEN } from "../base/tokens.js";
import type { ToolInfo } from "../model/mcp.js";
import type { ApiExchange, Route } from "../model/upstream.js";
import { urlPatternOf } from "../oracle/upstream/advice.js";
import { nounsOf } from "../plan/draft/names.js";
import { escapePlaceholders } from "../plan/placeholders.js";

/** Each problem of a Zod error, in either major version. */
const ISSUE = /"(?:expected|options|values)":\s*(?:"('?[\w-]+)[^"]*"|\[\s*("[\w-]+))[^{}]*?"path":\s*(\[[^\]]*\])/g;
const MARK = "marked-answer7";
const BY_TYPE: Record<string, unknown> = {
  string: MARK,
  number: 7,
  integer: 7,
  boolean: false,
  array: [],
  object: {},
  record: {},
  int: 7,
  null: null,
};
const LISTS = ["items", "results", "values", "records", "entries", "rows", "list", "hits"];
const ENVELOPES = ["data", "result", "value", "response"];

function withValueAt(value: unknown, [key, ...rest]: ReadonlyArray<string | number>, type: string): unknown {
  if (key === undefined) {
    // One of an enum's values, behind its opening quote.
    if (/^['"]/.test(type)) return type.slice(1);
    if (type === "object" && Array.isArray(value)) return value[0] ?? {};
    return type === "array" && isObject(value) ? [value] : type in BY_TYPE ? BY_TYPE[type] : MARK;
  }
  if (typeof key === "number") return [withValueAt(Array.isArray(value) ? value[key] : {}, rest, type)];
  const holder = isObject(value) ? value : {};
  return { ...holder, [key]: withValueAt(holder[key], rest, type) };
}

/** Under each name that an API may wrap it in. */
function wrappings(answer: unknown, nouns: readonly string[]): unknown[] {
  const first = Array.isArray(answer) ? answer[0] : answer;
  const record = { id: 7, name: MARK, title: MARK, ...(isObject(first) && !Array.isArray(answer) ? first : {}) };
  const plurals = nouns.map((noun) =>
    noun
      .replace(/y$/, "ie")
      .replace(/(s|x|ch|sh)$/, "$1e")
      .concat("s"),
  );
  const under = (keys: readonly string[], value: unknown): JsonObject =>
    Object.fromEntries(keys.map((key) => [key, value]));
  const all = {
    ok: true,
    success: true,
    total: 1,
    ...under(nouns, record),
    ...under([...plurals, ...LISTS], [record]),
    ...record,
  };
  return [
    { ...all, ...under(ENVELOPES, [record]) },
    { ...all, ...under(ENVELOPES, all) },
    Array.isArray(answer) ? first : [record],
  ];
}

/** `error` is what the call said of the answer. */
export function routesToTry(request: ApiExchange, tool: ToolInfo, error: string): Route[] {
  const written = parseJson(request.answer || "{}");
  if (!isContainer(written) || request.endpoint.split(" ").length > 2) return [];
  const answer: unknown = mapStrings(written, (text) => escapePlaceholders(text).replace(TOKEN, "{{token}}"));
  const issues = [...error.replaceAll('\\"', '"').matchAll(ISSUE)].map(([, type, choice = "", path = ""]) => ({
    type: type ?? choice,
    path: parseJson(path) as string[],
  }));
  const missing = /^(?:KeyError: )?'(\w+)'$|KeyError\W+(\w+)/
    .exec(error.replace(/^.*: (?=')/, ""))
    ?.slice(1)
    .find(Boolean);
  const nouns = [...new Set(nounsOf(`${tool.name} ${urlPatternOf(request).split("/").slice(-2).join(" ")}`))].filter(
    (noun) => /^[a-z]{3,}$/.test(noun),
  );
  const answers =
    issues.length > 0
      ? [issues.reduce((value, { type, path }) => withValueAt(value, path ?? [], type), answer)]
      : missing
        ? ["string", "array", "object"].map((type) => withValueAt(answer, [missing], type))
        : request.source === "routes"
          ? []
          : wrappings(answer, nouns);
  const status = request.status === 204 ? 200 : request.status;
  return answers.map((json) => ({ method: request.method, url: urlPatternOf(request), status, json }));
}
