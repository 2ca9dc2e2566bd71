import { type JsonObject, stringOf } from "../../base/json.js";
import { named } from "../../base/quote.js";
import { hint, isResponse, type ToolInfo } from "../../model/mcp.js";
import type { Call, Note, Recording } from "../../model/recording.js";
import { errorFor, INITIALIZED, isRequest, paramsOf, toolErrorFor, toolOf } from "../../protocol/messages.js";
import type { ClientEnd, Connect, ServerEnd } from "../connection/ends.js";
import { OwnRequests } from "../connection/own-requests.js";
import { handshakeReply } from "./handshake-replies.js";
import { marked } from "./notice.js";
import type { Overrides } from "./overrides.js";
import { Player } from "./player.js";
import { Matcher, recordedReply } from "./replayer.js";
import { sameQuestion, strategyNamed } from "./strategies.js";

/** Methods that change nothing of the server's data. One that we do not know may. */
const READS =
  /^(.*\/list|resources\/(read|subscribe|unsubscribe)|prompts\/get|completion\/complete|tasks\/(get|result)|subscriptions\/listen)$/;

export interface ForkOptions {
  replaced: Overrides;
  allowWrites: boolean;
  /** Leaves replayed results unmarked. */
  faithful: boolean;
  note: Note;
  /** Starts the real server. It is called at the first request that the recording cannot answer. */
  live: Connect;
}

/** Replays while the client's tool calls are the recorded ones, in their order, and from then on asks the real server. */
export function forked(recording: Recording, options: ForkOptions): Connect {
  return (client) => {
    const fork = new Fork(recording, options, client);
    return { send: (message) => fork.receive(message), finish: () => fork.finish(), destroy: () => fork.destroy() };
  };
}

class Fork {
  /** The recorded tool calls that the client has not made yet. */
  private readonly ahead: Call[];
  private readonly others: Matcher;
  private readonly player: Player;
  private readonly ownRequests = new OwnRequests((message) => this.server?.send(message));
  private diverged = false;
  private opening: JsonObject | undefined;
  private server: ServerEnd | undefined;
  /** Keeps what goes to the real server in order, and behind its handshake. */
  private turn = Promise.resolve();

  constructor(
    private readonly recording: Recording,
    private readonly options: ForkOptions,
    private readonly client: ClientEnd,
  ) {
    this.ahead = recording.calls.filter(({ tool }) => tool !== undefined);
    this.others = new Matcher(recording.calls, strategyNamed());
    this.player = new Player(client, 0);
  }

  receive(message: JsonObject): void {
    if (this.player.hears(message)) return;
    if (message.method === "initialize") this.opening = message;
    if (isResponse(message)) this.server?.send(message);
    else if (isRequest(message)) this.serve(message);
    // A tool call sent as a notification would get past the guard on writes.
    else if (/^notifications\/(?!initialized$)/.test(stringOf(message.method)))
      this.turn = this.turn.then(() => this.server?.send(message));
  }

  async finish(): Promise<void> {
    await Promise.all([this.player.finish(), this.turn]);
    await this.server?.finish();
  }

  async destroy(): Promise<void> {
    this.player.stop();
    this.ownRequests.abandon();
    await this.server?.destroy();
  }

  private serve(request: JsonObject): void {
    const handshake = handshakeReply(this.recording.calls, request);
    if (handshake) {
      this.client.send(handshake, request);
      return;
    }
    const isCall = toolOf(request) !== undefined;
    const next = this.ahead[0];
    const onTrack = next !== undefined && sameQuestion(next.request.message, request);
    if (isCall && !onTrack && !this.diverged) {
      this.diverged = true;
      const detail = `The client called ${named(toolOf(request))} ${next ? `in place of recorded call ${next.n}` : "after the last recorded call"}.`;
      this.options.note({ kind: "action", action: "diverge", detail });
    }
    const call = this.diverged ? undefined : isCall ? this.ahead.shift() : this.others.take(request);
    if (call && (isCall || call.reply)) this.replay(request, call);
    else this.turn = this.turn.then(() => this.goLive(request));
  }

  private replay(request: JsonObject, call: Call): void {
    const { replaced, faithful } = this.options;
    const swapped = replaced.replyTo(request, call);
    const reply =
      swapped ??
      recordedReply(request, call) ??
      errorFor(request, -32603, `Call ${call.n} was never answered in the recording, and is not run again.`);
    this.player.play(
      request,
      call,
      faithful ? reply : marked(reply, call, swapped ? "replaced" : "replayed", this.recording.id),
    );
  }

  private async goLive(request: JsonObject): Promise<void> {
    const server = this.server ?? (await this.start());
    const tool = toolOf(request);
    const listed =
      tool === undefined ? [] : ((await this.ownRequests.tools(request)) ?? []).filter(({ name }) => name === tool);
    const reads =
      tool === undefined
        ? READS.test(stringOf(request.method))
        : listed.length > 0 && listed.every((one) => hint(one as ToolInfo, "readOnlyHint"));
    const recorded =
      reads || tool === undefined ? -1 : this.ahead.findIndex((call) => sameQuestion(call.request.message, request));
    const [call] = recorded === -1 ? [] : this.ahead.splice(recorded, 1);
    if (call) return this.replay(request, call);
    if (reads || this.options.allowWrites) return server.send(request);
    const why = `Shakedown did not run ${named(tool ?? request.method)}: this session has left its recording, and the server does not mark it read-only. To allow it, start fork with --allow-live-writes.`;
    this.options.note({ kind: "action", action: "refuse", detail: why });
    this.client.send(tool === undefined ? errorFor(request, -32601, why) : toolErrorFor(request, why), request);
  }

  private async start(): Promise<ServerEnd> {
    const server = this.options.live({
      ...this.client,
      send: (message) => this.ownRequests.takes(message) || this.client.send(message),
    });
    this.server = server;
    if (this.opening) {
      await this.ownRequests.ask("initialize", paramsOf(this.opening));
      server.send({ jsonrpc: "2.0", method: INITIALIZED });
    }
    return server;
  }
}
