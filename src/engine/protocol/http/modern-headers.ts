import { type JsonObject, objectOf } from "../../base/json.js";
import type { ToolInfo } from "../../model/mcp.js";

/** A value that cannot travel as plain ASCII goes as `=?base64?…?=`. */
function encode(value: string): string {
  const plain = /^[!-~]([ -~]*[!-~])?$/.test(value) && !/^=\?base64\?.*\?=$/.test(value);
  return plain ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

export const HEADER_NAME: RegExp = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/;

function mirrored(schema: unknown, value: unknown): Array<[string, string]> {
  const { properties, "x-mcp-header": name } = objectOf(schema);
  if (value === undefined || value === null) return [];
  if (typeof value !== "object") {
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
  const name = params.name ?? params.uri;
  const tool = message.method === "tools/call" ? tools.find((candidate) => candidate.name === name) : undefined;
  return {
    "mcp-method": message.method,
    ...(typeof name === "string" ? { "mcp-name": encode(name) } : {}),
    ...Object.fromEntries(mirrored(tool?.inputSchema, params.arguments)),
  };
}
