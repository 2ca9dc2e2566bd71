import { decodeEmbeddedJson, decodeJson } from "./json.js";

/** `json`: one value. `json-lines`: one on each line. `text`: anything else. */
export type Format = "json" | "json-lines" | "text";

export interface Decoded {
  format: Format;
  /** JSON values, and as strings the lines that hold none. */
  records: unknown[];
}

/** Decodes a text by what it holds. A line that a kill cut short is a string among the records. */
export function decodeText(text: string): Decoded {
  const whole = decodeJson(text);
  if (whole !== undefined) return { format: "json", records: [whole] };
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== "");
  const embedded = decodeEmbeddedJson(text);
  if (embedded || lines.length < 2) return { format: "text", records: embedded ?? lines };
  const records = lines.map((line) => decodeJson(line) ?? line);
  const isJson = records.slice(0, -1).every((record) => typeof record !== "string");
  return { format: isJson ? "json-lines" : "text", records };
}

/** What a string inside a record holds, where that is more than one line of plain text. */
export function decodeNested(text: string): unknown[] | undefined {
  if (!/[\n{[]/.test(text)) return undefined;
  const { records } = decodeText(text);
  return records.length === 1 && records[0] === text ? undefined : records;
}
