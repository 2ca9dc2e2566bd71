import { stringOf } from "../base/json.js";
import { named, visible } from "../base/quote.js";
import { until, within } from "../base/wait.js";
import { type Action, Inconclusive } from "../model/event.js";
import { isModern, LATEST_LEGACY, type ServerInfo } from "../model/mcp.js";
import { SLOW_START_MS } from "../model/plan.js";
import { endsInOwnTime, StartTimer } from "../process/own-time.js";
import type { Command, ProcessTree } from "../process/process-tree.js";
import { type Dialect, handshake, NoHandshake, Redial } from "./handshake.js";
import { SseLink } from "./http/sse-link.js";
import { StreamableLink } from "./http/streamable-link.js";
import { checkStartable, Launch, type LaunchOptions } from "./launch.js";
import { type Answer, Peer, type PeerOptions, type Request } from "./peer.js";
import { StdioLink } from "./stdio-link.js";

/** The wait where lingering is known or excused, and between SIGTERM and SIGKILL. */
const BRIEF_MS = 500;

const UNLISTED =
  "The processes could not be listed, so a child of the target's may be running still. Shakedown needs /proc on Linux, " +
  "ps on macOS and PowerShell on Windows.";
const LATE_KILL =
  "Windows cannot end several processes at one moment, so the kill came late. Start the server with no launcher before it.";

export interface SessionOptions extends PeerOptions, LaunchOptions {
  command?: Command;
  dialect: Dialect;
  /** The revision that the plan asks for. Another one would test something else. */
  pinned?: string;
  /** The folder that is given to a target that cannot do without roots. */
  root?: string;
  /** The verdict of a trial whose fault this system cannot carry out. By default, `inconclusive`. */
  ifUnable?: "skipped" | "inconclusive";
  /** How long a process may stay after its client has gone. */
  exitMs: number;
  slowStartMs?: number;
}

/** Who is told what a session does, and who may stop its waits. */
export type SessionOwner = Pick<SessionOptions, "record" | "abort"> &
  Partial<Pick<SessionOptions, "signal" | "exitMs">>;

/** One life of a target, or one connection to it, from the start to the last process. Its owner calls `destroy`. */
export class Session {
  readonly peer: Peer;
  serverInfo: ServerInfo | undefined;
  /** Whether we have ended it, in any way. */
  over = false;
  private killed = false;
  private launched: Launch | undefined;
  private unreachable: string | undefined;

  constructor(public options: SessionOptions) {
    this.peer = new Peer({
      ...options,
      demanded: options.dialect.demanded,
      record: (event) => {
        if (event.kind === "unreachable") this.unreachable = event.error;
        return this.options.record(event);
      },
      abort: (reason) => this.options.abort(reason),
    });
  }

  handTo(owner: SessionOwner): void {
    this.options = { ...this.options, ...owner };
  }

  get tree(): ProcessTree | undefined {
    return this.launched?.tree;
  }

  get pipes(): StdioLink | undefined {
    return this.peer.link instanceof StdioLink ? this.peer.link : undefined;
  }

  get http(): StreamableLink | undefined {
    return this.peer.link instanceof StreamableLink ? this.peer.link : undefined;
  }

  get dialect(): Dialect {
    const { protocol, demanded } = this.peer;
    const transport = this.pipes ? undefined : this.http ? "http" : "sse";
    return { protocol, transport, demanded, discovered: isModern(protocol) ? this.serverInfo?.opening : undefined };
  }

  /** Throws `NoHandshake` with the exit code and the end of stderr, or `Redial`. */
  async open(): Promise<ServerInfo> {
    const { command, endpoint, dialect, startMs, slowStartMs } = this.options;
    const line = command && [command.command, ...command.args].join(" ");
    this.peer.record({ kind: "start", command: line, url: endpoint?.url.href });
    const timer = new StartTimer(() => this.tree);
    try {
      if (command) {
        await checkStartable(command, this.options);
        this.launched = new Launch(command, this.peer, this.options);
        await this.launched.listening();
      }
      this.connect();
      const protocol = dialect.protocol ?? (dialect.transport === "sse" ? LATEST_LEGACY : undefined);
      this.serverInfo = await handshake(this.peer, { ...dialect, protocol }, startMs);
      const { pinned } = this.options;
      if (pinned && this.serverInfo.protocol !== pinned) {
        throw new Inconclusive(
          `The target speaks ${this.serverInfo.protocol}, not ${pinned}. Change target.protocol, or leave it out.`,
        );
      }
    } catch (error) {
      throw error instanceof NoHandshake ? await this.diagnose(error) : error;
    } finally {
      timer.stop();
    }
    const times = timer.read(slowStartMs ?? SLOW_START_MS);
    const limit = slowStartMs === undefined ? {} : { limitMs: slowStartMs };
    this.peer.record({ kind: "ready", ...times, protocol: this.serverInfo.protocol, ...limit });
    await this.tree?.noteChildren();
    return this.serverInfo;
  }

  /** Replaces the connection with a new one to the same HTTP server. */
  async reconnect(): Promise<void> {
    const { dialect } = this;
    this.peer.link?.destroy();
    this.connect();
    this.peer.isClosed = false;
    this.peer.protocol = undefined;
    await handshake(this.peer, dialect, this.options.startMs);
  }

  /** A request that every server answers. Its reply shows that all sent before it has been read. */
  roundTrip(): Promise<Answer> {
    const listed = this.peer.tools.length > 0 || "tools" in (this.serverInfo?.capabilities ?? {});
    return this.peer.request(listed ? "tools/list" : isModern(this.peer.protocol) ? "server/discover" : "ping").answer;
  }

  act(action: Action, detail?: string): number {
    return this.peer.record({ kind: "action", action, detail });
  }

  /** Cancels a request as the revision prescribes, and stops waiting for it. */
  async cancel(request: Pick<Request, "id" | "abandon"> & { cancelTask?(): boolean }): Promise<void> {
    this.act("cancel", stringOf(request.id));
    if (request.cancelTask?.()) return;
    request.abandon();
    if (this.http && isModern(this.peer.protocol)) this.http.cut(request.id);
    else
      await this.peer.notify("notifications/cancelled", {
        requestId: request.id,
        reason: "The client gave up waiting.",
      });
  }

  /** Sends what `send` sends in one write, where the transport has such a thing. */
  together<T>(send: () => T): T {
    if (!this.pipes) return send();
    const { result, bytes } = this.pipes.capture(send);
    this.pipes.write(bytes);
    return result;
  }

  /** Sends SIGKILL now, without waiting for the end. `held`: the target waits at a step, so no kill comes late. */
  killNow(detail: string, { held = false } = {}): void {
    if (this.killed) return;
    const atOnce = this.tree?.signalAll("SIGKILL") ?? true;
    this.killed = true;
    this.act("kill", detail);
    if (!atOnce && !held)
      this.peer.record({ kind: "platform-limit", verdict: this.options.ifUnable ?? "inconclusive", text: LATE_KILL });
  }

  async kill(detail: string, { held = false } = {}): Promise<void> {
    this.killNow(detail, { held });
    this.over = true;
    await this.destroy();
  }

  /**
   * Goes away and waits for the target to follow; what stays is recorded, then ended. `abruptly` closes the output
   * pipes too. Where the target is already known to linger, `briefly` saves the wait and records nothing. With
   * `atOnce`, the moment matters more than a last look at its children.
   */
  async leave({ abruptly = false, briefly = false, atOnce = false } = {}): Promise<void> {
    if (!this.over && !abruptly && !atOnce) await this.tree?.noteChildren();
    if (this.over) return;
    const { tree, peer, pipes } = this;
    this.act("leave", !pipes ? "disconnected" : abruptly ? "closed all three pipes" : "closed stdin");
    if (abruptly) peer.link?.destroy();
    else await peer.link?.close();
    const ownRequestPending = peer.ignored.size > 0;
    const ms = briefly || ownRequestPending ? BRIEF_MS : this.options.exitMs;
    const { signal } = this.options;
    if (tree && !(pipes && (await (briefly ? tree.ended(ms, signal) : endsInOwnTime(tree, ms, signal))))) {
      const processes = await tree.running();
      if (pipes && !briefly) peer.record({ kind: "linger", ms, processes, ownRequestPending });
      tree.signalAll("SIGTERM");
      await tree.ended(pipes ? BRIEF_MS : this.options.exitMs, signal);
    } else if (tree && !briefly) await this.noteUnseen(tree, ms);
    await this.destroy();
  }

  async destroy(): Promise<void> {
    if (!this.over && this.tree && !this.tree.exit) this.act("leave", "ended by Shakedown");
    this.over = true;
    await this.tree?.destroy();
    this.peer.abandonAll();
    this.peer.link?.destroy();
  }

  /** After an exit that looked whole: records where this system cannot show that it was. */
  private async noteUnseen(tree: ProcessTree, ms: number): Promise<void> {
    let suspects: string[] = [];
    const areGone = async (): Promise<boolean> => {
      suspects = (await tree.suspects()).map(({ pid, name }) => `${named(name)} (pid ${pid})`);
      return suspects.length === 0;
    };
    if (!tree.unlisted && (await until(areGone, ms, this.options.signal))) return;
    const text = tree.unlisted
      ? UNLISTED
      : `${suspects.slice(0, 3).join(", ")} began in the target's folder, has no parent and is still running. This system ` +
        "cannot tell whether the target started it, so it was not ended. If the target did, it outlives its client.";
    this.peer.record({ kind: "platform-limit", verdict: "inconclusive", text });
  }

  private connect(): void {
    const { endpoint, dialect } = this.options;
    if (endpoint) this.peer.link = new (dialect.transport === "sse" ? SseLink : StreamableLink)(endpoint, this.peer);
    else if (this.tree) this.peer.link = new StdioLink(this.tree.child, this.peer);
  }

  private async diagnose({ answer, message }: NoHandshake): Promise<Error> {
    const { dialect } = this.options;
    const { launched } = this;
    const timedOut = answer?.kind === "none" && answer.why === "timeout";
    if (launched && !timedOut && answer?.kind !== "error") await within(launched.tree.drained, BRIEF_MS);
    const notStreamable = answer?.kind === "error" && [400, 404, 405].includes(Number(answer.error.status));
    if (this.http && !dialect.transport && notStreamable) return new Redial({ ...dialect, transport: "sse" });
    // Some legacy servers die of `server/discover`, or stop answering with a complaint on stderr.
    const mayBeProbe =
      (this.pipes || (launched?.tree.exit && answer)) &&
      !dialect.protocol &&
      !launched?.tree.exit?.error &&
      !(timedOut && launched?.log === "");
    if (mayBeProbe) return new Redial({ protocol: LATEST_LEGACY });
    const cause = this.unreachable ? `it cannot be reached (${visible(this.unreachable)})` : message;
    const stillStarting = answer?.kind !== "error" && launched !== undefined && !launched.tree.exit;
    return new NoHandshake(launched?.explain(cause) ?? cause, undefined, stillStarting);
  }
}
