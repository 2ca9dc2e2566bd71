import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ElicitResultSchema, type RequestId } from "@modelcontextprotocol/sdk/types.js";
import { messageOf, UserError } from "../engine/base/user-error.js";
import type { Context } from "../tools/tool.js";

/** A person reads the review in this time. */
const ANSWER_MS = 10 * 60_000;

/** How to ask the person through this client, if it can show a form. */
export function askThrough(server: Server, signal: AbortSignal, relatedRequestId: RequestId): Context["ask"] {
  const offered = server.getClientCapabilities()?.elicitation;
  if (!offered || (offered.url && !offered.form)) return undefined;
  return async (review) => {
    // No fields: the dialog's own accept and decline are the answer.
    const params = {
      message: `Let Shakedown run this?\n\n${review}`,
      requestedSchema: { type: "object" as const, properties: {} },
    };
    try {
      const { action } = await server.request({ method: "elicitation/create", params }, ElicitResultSchema, {
        signal,
        relatedRequestId,
        timeout: ANSWER_MS,
      });
      return { answer: action, by: "elicitation" };
    } catch (error) {
      throw new UserError(
        `The user could not be asked (${messageOf(error)}), so nothing is approved. Try again, or have them run shakedown approve.`,
      );
    }
  };
}
