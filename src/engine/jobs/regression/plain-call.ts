// A regression of `expect.succeeds` asks only for a reply with no error, which a change can give without doing the work.
import type { TrialLabel } from "../../../../store/trials.js";
import { objectOf } from "../../base/json.js";
import { named, quote } from "../../base/quote.js";
import type { Event } from "../../model/history.js";
import { textsOf } from "../../model/mcp.js";
import { replyLooksLikeError } from "../../oracle/upstream/reply-shape.js";
import { looksReadOnly } from "../../plan/draft/names.js";

export class PlainCall {
  /** Of each reply, by its round and its number. */
  private readonly texts = new Map<string, string>();
  private tool = "";
  private reply = "";
  private hasWritten = false;

  watch({ control, round }: TrialLabel, event: Event): void {
    if (control !== "once") return;
    if (event.kind === "received")
      this.texts.set(`${round}.${event.seq}`, textsOf(objectOf(event.message).result).join("\n"));
    if (event.kind === "files" && !event.label.startsWith("setup") && event.changed.length > 0) this.hasWritten = true;
    const call = event.kind === "end" && event.made.find(({ role }) => role === "call");
    if (call) [this.tool, this.reply] = [call.tool, this.texts.get(`${round}.${call.attempts[0]?.reply?.seq}`) ?? ""];
  }

  /** A tool that reads may well return a text about an error. */
  get whyNoFix(): string | undefined {
    const isReader = looksReadOnly({ name: this.tool }) && !/^\W*(error|exception)\b/i.test(this.reply);
    return !isReader && !this.hasWritten && replyLooksLikeError(this.reply)
      ? `The reply has no isError, and still reads as an error, which is no fix: ${quote(this.reply, 300)} If it is right, say so with expect.replyContains.`
      : undefined;
  }

  get caveat(): string {
    return this.hasWritten || looksReadOnly({ name: this.tool })
      ? ""
      : ` Only the reply was checked: ${named(this.tool)} changed no file. If it should store something, add expect.stateContains.`;
  }
}
