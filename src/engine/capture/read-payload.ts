import { createRequire } from "node:module";
import { type JsonObject, objectOf, parseJson } from "../base/json.js";

const MAX_PAYLOAD_BYTES: number = 16 * 1024 * 1024;
/** Of a larger payload, this much of the start and of the end is read. */
const START_BYTES = 1024 * 1024;
const END_BYTES = 4096;
/** Hosts put these after the tool's answer. */
const LAST_FIELDS =
  /(?<!\\)"(tool_use_id|duration_ms|duration|is_interrupt|mcp_server|mcp_context)":\s*("[^"\\]*"|\d+|true|\{[^{}]*\})/g;

/** Gathers a payload of any size in bounded memory. */
export class PayloadReader {
  private chunks: Buffer[] = [];
  private bytes = 0;
  private end: Buffer = Buffer.alloc(0);

  get isCut(): boolean {
    return this.bytes > MAX_PAYLOAD_BYTES;
  }

  push(chunk: Buffer): void {
    if (!this.isCut) this.chunks.push(chunk);
    this.bytes += chunk.length;
    this.end = Buffer.concat([this.end, chunk.subarray(-END_BYTES)]).subarray(-END_BYTES);
  }

  /** Empty for what is no payload. */
  payload(): JsonObject {
    const bytes = Buffer.concat(this.chunks);
    if (!this.isCut) return objectOf(parseJson(bytes.toString().replace(/^\uFEFF/, "")));
    // This parser gives what it had read when the text broke off.
    const { parse } = createRequire(import.meta.url)("jsonc-parser") as typeof import("jsonc-parser");
    const last = [...this.end.toString().matchAll(LAST_FIELDS)].map(([, name, value = ""]) => [name, parseJson(value)]);
    const start = bytes.toString("utf8", 0, START_BYTES).replace(/\\+(u[\da-f]{0,3})?$/i, "");
    return { ...objectOf(parse(`${start}"`)), ...Object.fromEntries(last) };
  }
}
