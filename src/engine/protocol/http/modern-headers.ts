import { isContainer, isObject, type JsonObject, objectOf } from "../../base/json.js";
import type { ToolInfo } from "../../model/mcp.js";

/** A value that cannot travel as plain ASCII goes as `=?base64?…?=`. */
function encode(value: string): string {
  const plain = /^[!-~]([ -~]*[!-~])?$/.test(value) && !/^=\?base64\?.*\?=$/.test(value);
  return plain ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

const HEADER_NAME = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/;

const HEADER_TYPES: readonly unknown[] = ["string", "integer", "boolean"];

/** The keywords, other than `properties`, that hold schemas: by name, and as one or a list. */
const NAMED_SCHEMAS = ["$defs", "definitions", "patternProperties", "dependentSchemas"];
const OTHER_SCHEMAS =
  "items prefixItems contains additionalProperties unevaluatedProperties unevaluatedItems propertyNames oneOf anyOf allOf not if then else".split(
    " ",
  );

/** The path of the first `x-mcp-header` for which a client must drop the tool. */
export function misplacedHeader(inputSchema: unknown): string | undefined {
  const used = new Set<string>();
  const places = [{ schema: inputSchema, path: "", reachable: true }];
  for (const { schema, path, reachable } of places) {
    if (!isObject(schema)) continue;
    const name = schema["x-mcp-header"];
    if (name !== undefined) {
      const isName = typeof name === "string" && HEADER_NAME.test(name) && !used.has(name.toLowerCase());
      if (!isName || !reachable || !HEADER_TYPES.includes(schema.type)) return path || "/";
      used.add(name.toLowerCase());
    }
    for (const key of ["properties", ...NAMED_SCHEMAS]) {
      for (const [property, inner] of Object.entries(objectOf(schema[key])))
        places.push({
          schema: inner,
          path: `${path}/${key}/${property}`,
          reachable: reachable && key === "properties",
        });
    }
    for (const key of OTHER_SCHEMAS) {
      for (const inner of [schema[key] ?? []].flat())
        places.push({ schema: inner, path: `${path}/${key}`, reachable: false });
    }
  }
  return undefined;
}

function mirrored(schema: unknown, value: unknown): Array<[string, string]> {
  const { properties, "x-mcp-header": name } = objectOf(schema);
  if (value === undefined || value === null) return [];
  if (!isContainer(value)) {
    return typeof name === "string" && HEADER_NAME.test(name)
      ? [[`mcp-param-${name.toLowerCase()}`, encode(String(value))]]
      : [];
  }
  return Object.entries(objectOf(properties)).flatMap(([key, inner]) => mirrored(inner, objectOf(value)[key]));
}

/** The headers that repeat a modern request's method, name and marked arguments. */
export function modernHeaders(message: JsonObject, tools: readonly ToolInfo[]): Record<string, string> {
  if (typeof message.method !== "string") return {};
  const params = objectOf(message.params);
  const name = params.name ?? params.uri ?? params.taskId;
  const tool = message.method === "tools/call" ? tools.find((candidate) => candidate.name === name) : undefined;
  return {
    "mcp-method": message.method,
    ...(typeof name === "string" ? { "mcp-name": encode(name) } : {}),
    ...Object.fromEntries(mirrored(tool?.inputSchema, params.arguments)),
  };
}
