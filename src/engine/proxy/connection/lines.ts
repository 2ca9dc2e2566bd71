import type { Readable, Writable } from "node:stream";
import type { JsonObject } from "../../base/json.js";
import { LineSplitter, MAX_FRAME_BYTES } from "../../protocol/framing.js";
import { parseRelayed } from "../../protocol/messages.js";

const NEWLINE = Buffer.from("\n");

export const TOO_LONG: string = `A line was longer than ${MAX_FRAME_BYTES / 1024 / 1024} MiB`;

export interface LineReader {
  message(message: JsonObject): void;
  other(line: Buffer): void;
  tooLong(): void;
}

/** Reads newline-delimited messages, a last line with no newline included. */
export function readLines(stream: Readable, reader: LineReader): void {
  const take = (line: Buffer): void => {
    const messages = parseRelayed(line);
    if (messages.length === 0) reader.other(line);
    for (const message of messages) reader.message(message);
  };
  const lines = new LineSplitter(take, () => reader.tooLong());
  stream.on("data", (chunk: Buffer) => lines.push(chunk));
  stream.once("end", () => {
    const rest = lines.rest();
    if (rest.length > 0) take(rest);
  });
}

export function writeLine(stream: Writable, line: Buffer): void {
  if (stream.writable) stream.write(Buffer.concat([line, NEWLINE]));
}
