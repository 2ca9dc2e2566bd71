import { isUtf8 } from "node:buffer";
import { type JsonObject, stringifyJson } from "../base/json.js";
import type { ProcessTree } from "../process/process-tree.js";
import { LogLines } from "../secrets/log-lines.js";
import { LineSplitter, MAX_FRAME_BYTES } from "./framing.js";
import type { Link, Listener } from "./link.js";
import { isBatch, parseMessages } from "./messages.js";

const MESSAGE_STARTS = ['{"jsonrpc"', '{"result"', '{"id"'];
/** Said of a byte-order mark, or of a space that is none in JSON. */
const UNSEEN_PREFIX = "has something before its message, which clients then cannot read";

/** Newline-delimited JSON over a child's pipes. */
export class StdioLink implements Link {
  /** While set, bytes to send collect here instead, for a fault to deliver in its own way. */
  private held: Buffer[] | undefined;
  private readonly noise: LogLines;

  constructor(
    private readonly child: ProcessTree["child"],
    private readonly listener: Listener,
  ) {
    this.noise = new LogLines((text) => listener.record({ kind: "noise", text: text.replace(/\r?\n$/, "") }));
    const lines = new LineSplitter(
      (line) => this.read(line),
      () => listener.abort(`The target wrote a line longer than the limit of ${MAX_FRAME_BYTES / 1024 / 1024} MiB.`),
    );
    child.stdout.on("data", (chunk: Buffer) => lines.push(chunk));
    child.stdout.once("end", () => {
      // Half a message is what a killed process leaves. Anything else never was one.
      const rest = lines.rest().toString();
      if (!rest.startsWith("{")) this.noise.push(rest);
      this.noise.end();
      listener.closed();
    });
  }

  send(message: JsonObject): Promise<void> {
    return this.sendText(stringifyJson(message));
  }

  async sendText(text: string): Promise<void> {
    const bytes = Buffer.from(`${text}\n`);
    if (this.held) this.held.push(bytes);
    else this.write(bytes);
  }

  write(bytes: Buffer): void {
    if (this.child.stdin.writable) this.child.stdin.write(bytes);
  }

  /** Runs `send`, and returns its result with the bytes that it would have written. */
  capture<T>(send: () => T): { result: T; bytes: Buffer } {
    const held: Buffer[] = [];
    this.held = held;
    try {
      const result = send();
      return { result, bytes: Buffer.concat(held) };
    } finally {
      this.held = undefined;
    }
  }

  /** While `write` has half a frame in the pipe, any other message waits, as does an answer to the target's own request. */
  async exclusively(write: () => Promise<void>): Promise<void> {
    const held: Buffer[] = [];
    this.held = held;
    try {
      await write();
    } finally {
      this.held = undefined;
      for (const bytes of held) this.write(bytes);
    }
  }

  stopReading(): void {
    this.listener.record({ kind: "action", action: "stop-reading" });
    this.child.stdout.pause();
  }

  resumeReading(): void {
    this.listener.record({ kind: "action", action: "resume-reading" });
    this.child.stdout.resume();
  }

  /** From here on, whatever the target writes fails. */
  closeOutput(): void {
    this.child.stdout.destroy();
    this.child.stderr.destroy();
  }

  async close(): Promise<void> {
    this.child.stdin.end();
  }

  /** Closes all three pipes, as the death of a client does. */
  destroy(): void {
    this.closeOutput();
    this.child.stdin.destroy();
    this.listener.closed();
  }

  private read(line: Buffer): void {
    const text = line.toString();
    if (!isUtf8(line)) this.listener.record({ kind: "noise", text, problem: "is not UTF-8" });
    // A message behind a log's unfinished line is still taken, so that one cause does not also show as a hang.
    const starts = [
      0,
      ...[text.search(/\S/), ...MESSAGE_STARTS.map((start) => text.indexOf(start))].filter((at) => at > 0),
    ];
    for (const start of starts.sort((a, b) => a - b)) {
      const messages = parseMessages(text.slice(start));
      if (!messages?.length) continue;
      const before = text.slice(0, start);
      if (before.trim() !== "") this.noise.push(`${before}\n`);
      else if (before !== "") this.listener.record({ kind: "noise", text: before, problem: UNSEEN_PREFIX });
      for (const message of messages) this.listener.message(message, isBatch(text.slice(start)));
      return;
    }
    this.noise.push(`${text}\n`);
  }
}
