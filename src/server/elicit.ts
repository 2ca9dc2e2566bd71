import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ElicitResultSchema, type RequestId } from "@modelcontextprotocol/sdk/types.js";
import { quote } from "../engine/base/quote.js";
import { messageOf } from "../engine/base/user-error.js";
import type { Waits } from "../engine/base/waits.js";
import type { Answer, Context } from "../tools/tool.js";

/** A person reads the review in this time. */
const ANSWER_MS = 10 * 60_000;

/** A host may accept a form with no field unseen, and may fill in a default. So there is one field, and no default. */
const FORM = {
  type: "object" as const,
  properties: { approve: { type: "boolean" as const, title: "Run this plan" } },
  required: ["approve"],
};

/** How to ask the person through this client, if it can show a form. */
export function askThrough(
  server: Server,
  { signal, requestId }: { signal: AbortSignal; requestId: RequestId },
  { personMs }: Waits,
): Context["ask"] {
  const offered = server.getClientCapabilities()?.elicitation;
  if (!offered || (offered.url && !offered.form)) return undefined;
  const by = "elicitation";
  return async (review, settled): Promise<Answer> => {
    const params = { message: `Let Shakedown run this?\n\n${review}`, requestedSchema: FORM };
    const asked = performance.now();
    try {
      const { action, content } = await server.request({ method: "elicitation/create", params }, ElicitResultSchema, {
        signal: settled ? AbortSignal.any([signal, settled]) : signal,
        relatedRequestId: requestId,
        timeout: ANSWER_MS,
      });
      // The protocol gives a host's own refusal the same word as a person's. Only the time tells them apart.
      if (action === "decline")
        return { answer: performance.now() - asked < personMs ? "host-decline" : "decline", by };
      if (action === "cancel") return { answer: "none", by, why: "The question was closed without an answer" };
      if (typeof content?.approve === "boolean") return { answer: content.approve ? "accept" : "decline", by };
      return { answer: "none", by, why: "The form came back without its answer" };
    } catch (error) {
      signal.throwIfAborted();
      return { answer: "none", by, why: `The host gave no answer (${quote(messageOf(error))})` };
    }
  };
}
