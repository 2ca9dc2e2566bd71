import type { JsonObject } from "../../base/json.js";
import type { Call, Recording } from "../../model/recording.js";
import { isRequest, isSubscription, toolOf } from "../../protocol/messages.js";
import type { Connect } from "../connection/ends.js";
import { acknowledgementOf, handshakeReply } from "./handshake-replies.js";
import { type Miss, missOf } from "./miss.js";
import type { Overrides } from "./overrides.js";
import { Player } from "./player.js";
import type { Strategy } from "./strategies.js";

export interface ReplayOptions {
  strategy: Strategy;
  overrides: Overrides;
  /** Asked for each connection. */
  matcher(): Matcher;
  /** Scales the recorded latency; 0 answers at once. */
  pace: number;
  onMiss(miss: Miss): void;
}

const holdsLabel = (name: string | undefined): boolean => name?.includes("[redacted:") ?? false;

/** Hands out a recording's calls. Equal requests get their answers in the recorded order. */
export class Matcher {
  private readonly used = new Set<Call>();

  constructor(
    private readonly calls: readonly Call[],
    private readonly strategy: Strategy,
  ) {}

  take(request: JsonObject): Call | undefined {
    for (const test of this.strategy.tests) {
      const fits = (call: Call): boolean =>
        call.method === request.method &&
        (this.strategy.takesOtherTool || call.tool === toolOf(request) || holdsLabel(call.tool)) &&
        test(call.request.message, request);
      const call =
        this.calls.find((one) => one.reply && !this.used.has(one) && fits(one)) ??
        (this.strategy.repeats ? this.calls.findLast((one) => one.reply && fits(one)) : undefined);
      if (!call) continue;
      this.used.add(call);
      return call;
    }
    // One that was never answered is still found, so that an override can name it by its number.
    return this.calls.find(
      (one) => !one.reply && one.method === request.method && this.strategy.tests[0]?.(one.request.message, request),
    );
  }
}

export function recordedReply(request: JsonObject, call: Call | undefined): JsonObject | undefined {
  return call?.reply && { ...call.reply.message, id: request.id };
}

/** A server made of a recording. */
export function replayer(recording: Recording, options: ReplayOptions): Connect {
  const { strategy, overrides, pace, onMiss } = options;
  return (client) => {
    const player = new Player(client, pace);
    const matcher = options.matcher();
    const missed = (request: JsonObject): JsonObject => {
      const { reply, miss } = missOf(recording, strategy, request);
      onMiss(miss);
      return reply;
    };
    return {
      send(message) {
        if (player.hears(message) || !isRequest(message)) return;
        if (isSubscription(message)) return client.send(acknowledgementOf(message), message);
        const handshake = handshakeReply(recording.calls, message);
        const call = handshake ? undefined : matcher.take(message);
        player.play(
          message,
          call,
          overrides.replyTo(message, call) ?? handshake ?? recordedReply(message, call) ?? missed(message),
        );
      },
      finish: () => player.finish(),
      destroy: async () => player.stop(),
    };
  };
}
