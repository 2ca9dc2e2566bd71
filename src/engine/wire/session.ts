import { statSync } from "node:fs";
import { messageOf } from "../refusal.js";
import { LogLines } from "../secrets/log-lines.js";
import { quote, quoteEnd, visible } from "../text/quote.js";
import { until, within } from "../wait.js";
import { type Action, Inconclusive } from "./events.js";
import { type Dialect, type Greeting, greet, NoHandshake, Redial } from "./handshake.js";
import { HttpLinkBase } from "./http/base-link.js";
import type { Endpoint } from "./http/client.js";
import { isListening } from "./http/ports.js";
import { SseLink } from "./http/sse-link.js";
import { StreamableLink } from "./http/streamable-link.js";
import { type Answer, Peer, type PeerOptions, type Request } from "./peer.js";
import { type Command, ProcessTree } from "./process-tree.js";
import { isModern, LATEST_LEGACY } from "./protocol.js";
import type { Scratch } from "./scratch.js";
import { StdioLink } from "./stdio-link.js";

/** How long a process may stay after its client has gone. */
export const EXIT_MS = 5000;
/** The wait where lingering is known or excused, and between SIGTERM and SIGKILL. */
const BRIEF_MS = 500;
const STDERR_TAIL = 600;

export interface SessionOptions extends PeerOptions {
  command?: Command;
  endpoint?: Endpoint;
  dialect: Dialect;
  /** The revision that the plan asks for. Another one would test something else. */
  pinned?: string;
  startMs: number;
  scratch: Scratch;
  signal: AbortSignal;
}

/** One life of a target, or one connection to it, from the start to the last process. Its owner calls `destroy`. */
export class Session {
  readonly peer: Peer;
  tree: ProcessTree | undefined;
  greeting: Greeting | undefined;
  /** Whether we have ended it, in any way. */
  over = false;
  private struck = false;
  private log = "";
  private unreachable: string | undefined;

  constructor(private readonly options: SessionOptions) {
    this.peer = new Peer({
      ...options,
      record: (event) => {
        if (event.kind === "unreachable") this.unreachable = event.error;
        return options.record(event);
      },
    });
  }

  get pipes(): StdioLink | undefined {
    return this.peer.link instanceof StdioLink ? this.peer.link : undefined;
  }

  get http(): StreamableLink | undefined {
    return this.peer.link instanceof StreamableLink ? this.peer.link : undefined;
  }

  get dialect(): Dialect {
    const { protocol } = this.peer;
    const transport = this.pipes ? undefined : this.http ? "http" : "sse";
    return { protocol, transport, discovered: isModern(protocol) ? this.greeting?.opening : undefined };
  }

  /** Throws `NoHandshake` with the exit code and the end of stderr, or `Redial`. */
  async open(): Promise<Greeting> {
    const { command, endpoint, dialect, startMs } = this.options;
    const began = performance.now();
    const line = command && [command.command, ...command.args].join(" ");
    this.peer.record({ kind: "start", command: line, url: endpoint?.url.href });
    try {
      if (command) await this.launch(command);
      this.connect();
      const protocol = dialect.protocol ?? (dialect.transport === "sse" ? LATEST_LEGACY : undefined);
      this.greeting = await greet(this.peer, { ...dialect, protocol }, startMs);
      const { pinned } = this.options;
      if (pinned && this.greeting.protocol !== pinned) {
        throw new Inconclusive(
          `The target speaks ${this.greeting.protocol}, not ${pinned}. Change target.protocol, or leave it out.`,
        );
      }
    } catch (error) {
      throw error instanceof NoHandshake ? await this.diagnose(error) : error;
    }
    this.peer.record({ kind: "ready", ms: Math.round(performance.now() - began), protocol: this.greeting.protocol });
    return this.greeting;
  }

  /** Replaces the connection with a new one to the same HTTP server. */
  async reconnect(): Promise<void> {
    const { dialect } = this;
    this.peer.link?.destroy();
    this.connect();
    this.peer.isClosed = false;
    this.peer.protocol = undefined;
    await greet(this.peer, dialect, this.options.startMs);
  }

  /** A request that every server answers. Its reply shows that all sent before it has been read. */
  roundTrip(): Promise<Answer> {
    const listed = this.peer.tools.length > 0 || "tools" in (this.greeting?.capabilities ?? {});
    return this.peer.request(listed ? "tools/list" : isModern(this.peer.protocol) ? "server/discover" : "ping").answer;
  }

  act(action: Action, detail?: string): number {
    return this.peer.record({ kind: "action", action, detail });
  }

  /** Cancels a request as the revision prescribes, and stops waiting for it. */
  async cancel(request: Pick<Request, "id" | "abandon">): Promise<void> {
    request.abandon();
    this.act("cancel", String(request.id));
    if (this.http && isModern(this.peer.protocol)) this.http.cut(request.id);
    else
      await this.peer.notify("notifications/cancelled", {
        requestId: request.id,
        reason: "The client gave up waiting.",
      });
  }

  /** Cuts a request's HTTP stream as its response begins. Call it in the turn that sent the request. */
  async cutStream(request: Pick<Request, "id" | "abandon" | "answer">): Promise<boolean> {
    const { link } = this.peer;
    const cut = (): boolean => {
      request.abandon();
      this.act("cut-stream", String(request.id));
      return true;
    };
    if (!(link instanceof HttpLinkBase)) return false;
    const cutting = link.cutAtResponse(request.id).then(cut);
    // On the older transport the reply can overtake the response to the POST.
    const wasCut = await Promise.race([cutting, request.answer.then(() => within(cutting, BRIEF_MS))]);
    // There, too, the one stream is the session.
    if (wasCut && !this.http) await this.reconnect();
    return wasCut === true;
  }

  /** Sends what `send` sends in one write, where the transport has such a thing. */
  together<T>(send: () => T): T {
    if (!this.pipes) return send();
    const { result, bytes } = this.pipes.capture(send);
    this.pipes.write(bytes);
    return result;
  }

  /** Lists the tools with some HTTP headers changed. Only the status is recorded. */
  async probe(purpose: string, headers: Record<string, string | undefined>): Promise<void> {
    if (this.http) await this.withinLimit(this.http.probe(purpose, this.peer.compose("tools/list"), headers));
  }

  /** The status of an HTTP exchange outside the conversation. */
  async withinLimit(exchange: Promise<number>): Promise<number> {
    const failed = async (error: unknown): Promise<never> => {
      await this.tree?.ended(BRIEF_MS);
      throw new Inconclusive(`An HTTP request failed: ${messageOf(error)}`);
    };
    const status = await within(exchange.catch(failed), this.options.timeoutMs, this.options.signal);
    if (status === undefined) throw new Inconclusive("An HTTP request got no response in time.");
    return status;
  }

  /** Sends SIGKILL now, without waiting for the end. */
  strike(detail: string): void {
    if (this.struck) return;
    this.tree?.signalAll("SIGKILL");
    this.struck = true;
    this.act("kill", detail);
  }

  async kill(detail: string): Promise<void> {
    this.strike(detail);
    this.over = true;
    await this.destroy();
  }

  /**
   * Goes away and waits for the target to follow; what stays is recorded, then ended. `abruptly` closes the output
   * pipes too. Where the target is already known to linger, `briefly` saves the wait and records nothing.
   */
  async leave({ abruptly = false, briefly = false } = {}): Promise<void> {
    if (this.over) return;
    const { tree, peer, pipes } = this;
    this.act("leave", !pipes ? "disconnected" : abruptly ? "closed all three pipes" : "closed stdin");
    if (abruptly) peer.link?.destroy();
    else await peer.link?.close();
    const ownRequestPending = peer.ignored.size > 0;
    const ms = briefly || ownRequestPending ? BRIEF_MS : EXIT_MS;
    if (tree && !(pipes && (await tree.ended(ms, this.options.signal)))) {
      const processes = tree.members().map(({ pid, name }) => (pid === tree.child.pid ? name : `${name} (a child)`));
      if (pipes && !briefly) peer.record({ kind: "linger", ms, processes, ownRequestPending });
      tree.signalAll("SIGTERM");
      await tree.ended(pipes ? BRIEF_MS : EXIT_MS, this.options.signal);
    }
    await this.destroy();
  }

  async destroy(): Promise<void> {
    if (!this.over && this.tree && !this.tree.exit) this.act("leave", "ended by Shakedown");
    this.over = true;
    await this.tree?.destroy();
    this.peer.abandonAll();
    this.peer.link?.destroy();
  }

  private async launch(command: Command): Promise<void> {
    const { endpoint, scratch, startMs, signal, redactor } = this.options;
    if (!statSync(command.cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new NoHandshake(`its cwd ${quote(command.cwd)} is not a folder`);
    }
    if (endpoint && (await isListening(endpoint.url))) {
      throw new NoHandshake(
        `something else already listens on ${endpoint.url.host}. Use {{port}}, or give the url alone`,
      );
    }
    signal.throwIfAborted();
    const tree = new ProcessTree(command, scratch);
    this.tree = tree;
    for (const pipe of endpoint ? [tree.child.stderr, tree.child.stdout] : [tree.child.stderr]) {
      const lines = new LogLines((text) => {
        this.log = `${this.log}${text}`.slice(-16 * STDERR_TAIL);
        if (this.log.length === 16 * STDERR_TAIL) this.log = redactor.text(this.log);
        this.peer.record({ kind: "stderr", text });
      });
      pipe.on("data", (chunk: Buffer) => lines.push(chunk)).once("close", () => lines.end());
    }
    void tree.exited.then(async ({ code, signal: name, error }) => {
      if (!error) this.peer.record({ kind: "exit", code, signal: name });
      // A child may hold the pipe open after the server itself has died.
      if (error || code !== 0 || endpoint) await within(tree.drained, 200).then(() => this.peer.closed());
    });
    if (!endpoint) return;
    const settled = async (): Promise<boolean> => tree.exit !== undefined || isListening(endpoint.url);
    if (!(await until(settled, startMs, signal)) || tree.exit)
      throw new NoHandshake(`nothing listens on ${endpoint.url.host}`);
  }

  private connect(): void {
    const { endpoint, dialect } = this.options;
    if (endpoint) this.peer.link = new (dialect.transport === "sse" ? SseLink : StreamableLink)(endpoint, this.peer);
    else if (this.tree) this.peer.link = new StdioLink(this.tree.child, this.peer);
  }

  private async diagnose(failure: NoHandshake): Promise<Error> {
    const { answer } = failure;
    const { dialect, command, redactor } = this.options;
    const timedOut = answer?.kind === "none" && answer.why === "timeout";
    if (this.tree && !timedOut && answer?.kind !== "error") await within(this.tree.drained, BRIEF_MS);
    const exit = this.tree?.exit;
    if (exit?.error) {
      const cause = exit.error.code === "ENOENT" ? "was not found" : `cannot be run (${exit.error.code})`;
      return new NoHandshake(`the command ${quote(command?.command ?? "")} ${cause}`);
    }
    if (
      this.http &&
      !dialect.transport &&
      answer?.kind === "error" &&
      [400, 404, 405].includes(Number(answer.error.status))
    ) {
      return new Redial({ ...dialect, transport: "sse" });
    }
    // Some legacy servers die of `server/discover`, or stop answering with a complaint on stderr.
    if (this.pipes && !dialect.protocol && !(timedOut && this.log === ""))
      return new Redial({ protocol: LATEST_LEGACY });
    const ended = exit && (exit.signal ? `it was ended by ${exit.signal}` : `it exited with code ${exit.code}`);
    const cause = ended ?? (this.unreachable ? `it cannot be reached (${visible(this.unreachable)})` : failure.message);
    const log = redactor.text(this.log).trim();
    return new NoHandshake(log ? `${cause}. Its stderr ends: ${quoteEnd(log, STDERR_TAIL)}` : cause);
  }
}
