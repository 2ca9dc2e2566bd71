import { arrayOf, type JsonObject, objectOf, stringifyJson } from "../base/json.js";

export const REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] as const;
export type Revision = (typeof REVISIONS)[number];

export const LATEST_LEGACY: Revision = "2025-11-25";
/** The first revision with no handshake, sessions or server requests. */
export const MODERN: Revision = "2026-07-28";

export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  client: "io.modelcontextprotocol/clientInfo",
  server: "io.modelcontextprotocol/serverInfo",
} as const;

export function isModern(revision: string | undefined): boolean {
  return revision === MODERN;
}

export type RequestId = string | number;

/** One entry of `tools/list`. Only its name is known to be well-formed. */
export type ToolInfo = JsonObject & { name: string };

export function hint(tool: ToolInfo | undefined, name: "readOnlyHint" | "idempotentHint"): boolean {
  return objectOf(tool?.annotations)[name] === true;
}

export function isResponse(message: JsonObject): boolean {
  return !("method" in message);
}

/** The text of a tool's or a resource's result, one string for each block. */
export function textsOf(result: unknown): string[] {
  const { content, contents, structuredContent } = objectOf(result);
  const blocks = [...arrayOf(content), ...arrayOf(contents)].map((item) => {
    const block = objectOf(objectOf(item).resource ?? item);
    if (typeof block.text === "string") return block.text;
    return typeof block.blob === "string" ? Buffer.from(block.blob, "base64").toString() : stringifyJson(item);
  });
  return structuredContent === undefined || structuredContent === null
    ? blocks
    : [...blocks, stringifyJson(structuredContent)];
}

/** What a target says of itself when it is first asked. */
export interface ServerInfo {
  protocol: string;
  server: JsonObject;
  capabilities: JsonObject;
  instructions?: unknown;
  /** The whole result of `initialize` or `server/discover`. */
  opening: JsonObject;
  tools: ToolInfo[];
  /** Why the tool list is not whole. */
  listProblem?: string;
}

/** Whether a host may show a server's or a tool's name as `shown`: hosts put `_` for dots, and some for dashes too. */
export function isSpeltAs(name: string, shown: string): boolean {
  return name === shown || [/[^\w-]/g, /\W/g].some((replaced) => name.replace(replaced, "_") === shown);
}
