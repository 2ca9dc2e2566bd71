import { count } from "../../engine/base/quote.js";
import { reviewOf } from "../../engine/query/review.js";
import { resultOf } from "../result.js";
import type { Context } from "../tool.js";
import { conversationsListing } from "./conversation.js";
import { recordingsListing } from "./recording.js";
import { reviewListing } from "./review.js";
import type { Views } from "./view.js";

/** The views of `inspect` with no id. */
export function overview(context: Context): Views {
  const store = context.workspace.existingStore;
  return {
    runs: () => ({
      empty: "No runs yet. Plan one, approve it and run it.",
      rows: (after, limit) =>
        (store?.runs.page(after, limit) ?? []).map((row) => {
          const {
            run: id,
            kind,
            target,
            status,
            verdict,
            errors,
            warnings,
            trials,
          } = resultOf(context.workspace.store, row, context);
          const started = new Date(row.startedAt).toISOString();
          const parts = [
            target,
            kind,
            count(errors, "error"),
            count(warnings, "warning"),
            status !== "finished" && status,
            started,
          ];
          const line = `${id}  ${(verdict ?? status).padEnd(14)}  ${parts.filter(Boolean).join(" · ")}`;
          return { key: row.seq, item: { id, kind, target, status, verdict, errors, warnings, trials, started }, line };
        }),
    }),
    recordings: () => recordingsListing(context),
    conversations: () => conversationsListing(context),
    review: () => reviewListing(reviewOf(context.workspace, []), context),
  };
}
