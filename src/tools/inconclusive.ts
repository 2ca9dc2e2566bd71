import { Inconclusive } from "../engine/model/event.js";
import type { Reply } from "./tool.js";

export type InconclusiveReply = Reply<{ verdict: "inconclusive"; reason: string }>;

/** The reply for an `Inconclusive`, which is an outcome and no failure. Any other error is thrown again. */
export function inconclusiveReply(error: unknown, notes: readonly string[] = []): InconclusiveReply {
  if (!(error instanceof Inconclusive)) throw error;
  return {
    data: { verdict: "inconclusive", reason: error.message },
    text: [`INCONCLUSIVE  ${error.message}`, ...notes].join("\n"),
  };
}
