// Faults in how a reply travels. The server has done the work in each of them.
import type { JsonObject } from "../../base/json.js";
import { lineOf } from "../../protocol/messages.js";
import type { ClientFault, FaultContext, Settings } from "./fault.js";

type Deliver = (reply: JsonObject, context: FaultContext, settings: Settings) => void;

function delivery(name: string, summary: string, deliver: Deliver, takes: ClientFault["takes"] = []): ClientFault {
  return {
    name,
    summary,
    takes: ["tool", "method", ...takes],
    arm: (settings) => ({
      reply(reply, context) {
        context.fire();
        deliver(reply, context, settings);
      },
    }),
  };
}

export const latency = delivery(
  "latency",
  "The reply is held back for `ms` (default 2000).",
  (reply, context, { ms = 2000 }) => context.after(ms, () => context.send(reply)),
  ["ms"],
);

export const timeout: ClientFault = {
  name: "timeout",
  summary: "The reply never comes.",
  takes: ["tool", "method"],
  // Firing again puts the dropped reply on record.
  arm: () => ({ actsAtOnce: true, reply: (_, context) => context.fire() }),
};

export const disconnect = delivery("disconnect", "The connection ends in place of the reply.", (_, context) =>
  context.hangUp(),
);

export const truncatedReply = delivery(
  "truncated-reply",
  "Only the first half of the reply comes.",
  (reply, context) => {
    const line = lineOf(reply);
    context.sendLine(line.subarray(0, Math.ceil(line.length / 2)));
  },
);

export const duplicateReply = delivery("duplicate-reply", "The reply comes twice.", (reply, context) => {
  context.send(reply);
  context.send(reply);
});

export const wrongId = delivery("wrong-id", "The reply has an id that the client never used.", (reply, context) =>
  context.send({ ...reply, id: typeof reply.id === "number" ? reply.id + 1_000_000 : `not-${reply.id}` }),
);
