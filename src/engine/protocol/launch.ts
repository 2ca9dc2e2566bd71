import { statSync } from "node:fs";
import { quote, quoteEnd } from "../base/quote.js";
import { until, within } from "../base/wait.js";
import { isListening } from "../process/ports.js";
import { type Command, ProcessTree, startProblem } from "../process/process-tree.js";
import type { Scratch } from "../process/scratch.js";
import { LogLines } from "../secrets/log-lines.js";
import type { Redactor } from "../secrets/redactor.js";
import { NoHandshake } from "./handshake.js";
import type { Endpoint } from "./http/client.js";
import type { Listener } from "./link.js";

const STDERR_TAIL = 600;

export interface LaunchOptions {
  /** Where it will listen, if it is an HTTP server. */
  endpoint?: Endpoint;
  startMs: number;
  redactor: Redactor;
  scratch: Scratch;
  signal: AbortSignal;
}

export async function checkStartable({ cwd }: Command, { endpoint, signal }: LaunchOptions): Promise<void> {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new NoHandshake(`its cwd ${quote(cwd)} is not a folder`);
  if (endpoint && (await isListening(endpoint))) {
    throw new NoHandshake(
      `something else already listens on ${endpoint.url.host}. Use {{port}}, or give the url alone`,
    );
  }
  signal.throwIfAborted();
}

/** A target's process, with its log and its exit recorded. */
export class Launch {
  readonly tree: ProcessTree;
  /** The end of its log, redacted. */
  log = "";

  constructor(
    private readonly command: Command,
    listener: Listener,
    private readonly options: LaunchOptions,
  ) {
    const { endpoint, scratch, redactor } = options;
    this.tree = new ProcessTree(command, scratch);
    const { child, exited, drained } = this.tree;
    // An HTTP server's stdout is a log too.
    for (const pipe of endpoint ? [child.stderr, child.stdout] : [child.stderr]) {
      const lines = new LogLines((text) => {
        // Recording comes first: it teaches the redactor the credentials that this text gives away.
        listener.record({ kind: "stderr", text });
        this.log = `${this.log}${redactor.text(text)}`.slice(-2 * STDERR_TAIL);
      });
      pipe.on("data", (chunk: Buffer) => lines.push(chunk)).once("close", () => lines.end());
    }
    void exited.then(async ({ code, signal, error }) => {
      if (!error) listener.record({ kind: "exit", code, signal });
      // A child may hold the pipe open after the server itself has died.
      if (error || code !== 0 || endpoint) await within(drained, 200).then(() => listener.closed());
    });
  }

  /** Waits until an HTTP server takes connections. */
  async listening(): Promise<void> {
    const { endpoint, startMs, signal } = this.options;
    if (!endpoint) return;
    const settled = await until(() => this.tree.exit !== undefined || isListening(endpoint), startMs, signal);
    if (!settled || this.tree.exit) throw new NoHandshake(`nothing listens on ${endpoint.url.host}`);
  }

  /** Why it did not start: its exit if it has one, else `otherwise`; and the end of its stderr. */
  explain(otherwise: string): string {
    const { exit } = this.tree;
    if (exit?.error) return `the command ${quote(this.command.command)} ${startProblem(exit.error)}`;
    const cause = !exit
      ? otherwise
      : exit.signal
        ? `it was ended by ${exit.signal}`
        : `it exited with code ${exit.code}`;
    return this.log.trim() ? `${cause}. Its stderr ends: ${quoteEnd(this.log.trim(), STDERR_TAIL)}` : cause;
  }
}
