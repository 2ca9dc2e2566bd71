import type { Readable, Writable } from "node:stream";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { type JSONRPCMessage, JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import { parseExactJson, stringifyJson } from "../engine/base/json.js";
import { LineSplitter } from "../engine/protocol/framing.js";

/** Stdio as the SDK's transport speaks it, but with every digit of a large integer, which that one rounds. */
export class ExactStdioTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onerror?: Transport["onerror"];
  onclose?: Transport["onclose"];
  /** The sender of a line that is too long would wait for ever, so it ends the connection. */
  private readonly lines = new LineSplitter(
    (line) => this.read(line),
    () => void this.close(),
  );
  private readonly onData = (chunk: Buffer): void => this.lines.push(chunk);

  constructor(
    private readonly stdin: Readable,
    private readonly stdout: Writable,
  ) {}

  async start(): Promise<void> {
    this.stdin.on("data", this.onData).on("error", (error) => this.onerror?.(error));
  }

  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve) => this.stdout.write(`${stringifyJson(message)}\n`, () => resolve()));
  }

  async close(): Promise<void> {
    this.stdin.off("data", this.onData).pause();
    this.onclose?.();
  }

  private read(line: Buffer): void {
    try {
      this.onmessage?.(JSONRPCMessageSchema.parse(parseExactJson(line.toString())));
    } catch (error) {
      this.onerror?.(error as Error);
    }
  }
}
