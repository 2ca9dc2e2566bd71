import { type JsonObject, stringOf } from "../../base/json.js";
import { seeded } from "../../base/random.js";
import { sleep, within } from "../../base/wait.js";
import type { Waits } from "../../base/waits.js";
import { isResponse } from "../../model/mcp.js";
import type { Note } from "../../model/recording.js";
import { isRequest, toolOf } from "../../protocol/messages.js";
import type { Connect } from "../connection/ends.js";
import type { Choice } from "./choice.js";
import type { Armed } from "./fault.js";

/** A larger reply is not kept beside the fault that changed it. */
const ORIGINAL_CHARACTERS = 64 * 1024;

interface Active {
  name: string;
  armed: Armed;
}

/** Says of each request in turn whether the fault is for it. It counts on when a client reconnects. */
function selector({ fault, settings, typed }: Choice, seed: number): (request: JsonObject) => boolean {
  const { method, tool, nth, rate } = settings;
  const methods = fault.methods ?? [method ?? "tools/call"];
  const random = seeded(seed, typed);
  let seen = 0;
  return (request) => {
    if (!methods.includes(stringOf(request.method))) return false;
    if (!fault.methods && tool !== undefined && toolOf(request) !== tool) return false;
    seen++;
    return nth === undefined ? rate === undefined || random() < rate : seen === nth;
  };
}

/**
 * Puts the client under faults. Several that choose one request act in the order in which they were given.
 * Each connection may have a recording and a server of its own.
 */
export function withFaults(
  chosen: readonly Choice[],
  seed: number,
  waits: Waits,
): (note: Note, connect: Connect) => Connect {
  const selectors = chosen.map((choice) => selector(choice, seed));
  return (note, connect) => (client) => {
    const faults: Active[] = chosen.map(({ fault, settings }) => ({ name: fault.name, armed: fault.arm(settings) }));
    const pending = new Map<unknown, { request: JsonObject; acting: Active[] }>();
    const delayed = new Set<Promise<unknown>>();
    const closed = new AbortController();

    const pass = (reply: JsonObject, request: JsonObject, [first, ...rest]: readonly Active[]): void => {
      if (!first) {
        client.send(reply, request);
        return;
      }
      const original = JSON.stringify(reply).length <= ORIGINAL_CHARACTERS ? reply : undefined;
      first.armed.reply?.(reply, {
        request,
        fire: (facts) => note({ kind: "fired", fault: first.name, id: request.id, ...facts, original }),
        send: (changed) => pass(changed, request, rest),
        sendLine: (line) => client.sendLine(line, request),
        hangUp: () => client.hangUp(),
        after(ms, work) {
          const done: Promise<unknown> = sleep(ms, closed.signal)
            .then(work, () => {})
            .finally(() => delayed.delete(done));
          delayed.add(done);
        },
      });
    };

    const server = connect({
      ...client,
      send(message, about) {
        const waiting = isResponse(message) ? (pending.get(about ?? message.id) ?? pending.get(message.id)) : undefined;
        if (!waiting) return client.send(message, about);
        for (const [key, value] of pending) if (value === waiting) pending.delete(key);
        pass(message, waiting.request, waiting.acting);
      },
      // A reply that is being held back was sent before the server left.
      hangUp: () => void Promise.all(delayed).then(() => client.hangUp()),
    });

    const receive = (request: JsonObject): void => {
      const acting = faults.filter((_, index) => selectors[index]?.(request));
      const onReply = acting.filter(({ armed }) => armed.reply);
      let onward = request;
      for (const fault of faults) {
        const made =
          (acting.includes(fault) ? fault.armed.answer?.(request) : undefined) ?? fault.armed.follow?.(onward);
        onward = made ?? onward;
        if (!isResponse(onward)) continue;
        note({ kind: "fired", fault: fault.name, id: request.id });
        pass(onward, request, onReply);
        return;
      }
      // By the request too, because HTTP clients that have no session may use the same id at once.
      const waiting = { request, acting: onReply };
      pending.set(onward, waiting).set(request.id, waiting);
      for (const { name, armed } of acting) if (armed.actsAtOnce) note({ kind: "fired", fault: name, id: request.id });
      server.send(onward);
    };

    return {
      ...server,
      send: (message) => (isRequest(message) ? receive(message) : server.send(message)),
      async finish() {
        await server.finish();
        await within(Promise.all(delayed), waits.exitMs);
      },
      destroy() {
        closed.abort();
        return server.destroy();
      },
    };
  };
}
