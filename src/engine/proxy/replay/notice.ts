import { type JsonObject, objectOf } from "../../base/json.js";
import type { Call } from "../../model/recording.js";
import { withResult, withText } from "../../protocol/messages.js";

const NOTICE =
  / ?\[Shakedown: this result was (replayed|replaced), from the recording .*? The server did not run the call\.\]/g;

/** Says in `_meta` for the program, and in a tool's text for the model, that nothing ran. */
export function marked(reply: JsonObject, call: Call, how: "replayed" | "replaced", recording: string): JsonObject {
  const notice = `[Shakedown: this result was ${how}, from the recording ${recording}. The server did not run the call.]`;
  const error = objectOf(reply.error);
  if (reply.error) return { ...reply, error: { ...error, message: `${error.message} ${notice}` } };
  const _meta = { ...objectOf(objectOf(reply.result)._meta), "shakedown/replayed": { recording, call: call.n, how } };
  return withResult("content" in objectOf(reply.result) ? withText(reply, notice) : reply, { _meta });
}

/** The reply without the notices in its text, of which a fork of a fork has several. */
export function withoutNotice(reply: JsonObject): JsonObject {
  const error = objectOf(reply.error);
  if (typeof error.message === "string")
    return { ...reply, error: { ...error, message: error.message.replace(NOTICE, "") } };
  const { content } = objectOf(reply.result);
  if (!Array.isArray(content)) return reply;
  const isNotice = ({ text }: JsonObject): boolean =>
    typeof text === "string" && text !== "" && text.replace(NOTICE, "") === "";
  return withResult(reply, { content: content.filter((block) => !isNotice(objectOf(block))) });
}
