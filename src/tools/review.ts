import { dirname, resolve } from "node:path";
import { makeFolder, reviewPagePath } from "../../store/location.js";
import { PRIVATE_FILE } from "../../store/private.js";
import { count, quote, visible } from "../engine/base/quote.js";
import { UserError } from "../engine/base/user-error.js";
import { writeWhole } from "../engine/base/write-file.js";
import { type Review, reviewOf } from "../engine/query/review.js";
import { reviewPage } from "../engine/report/review-page.js";
import type { Context, Reply } from "./tool.js";
import { reviewHead, reviewRows } from "./views/review.js";

const MOST_ROWS = 10;

export interface ReviewInput {
  /** None: the latest conversations. */
  ids: readonly string[];
  out?: string;
  writesPage: boolean;
}

export function review({ ids, out, writesPage }: ReviewInput, context: Context): Reply<Review & { page?: string }> {
  const { workspace } = context;
  const path = out === undefined ? reviewPagePath(workspace.storePath) : resolve(workspace.root, out);
  if (out !== undefined && path.startsWith(workspace.storePath))
    throw new UserError(`--out ${quote(out)} would overwrite the store. Choose another file.`);
  const data = reviewOf(workspace, ids);
  if (writesPage && out === undefined) makeFolder(dirname(path));
  if (writesPage) writeWhole(path, out ?? path, reviewPage(data), PRIVATE_FILE);
  const { next, lines } = reviewHead(data, context);
  const rows = reviewRows(data).map(({ line }) => line);
  const more = rows.length > MOST_ROWS ? [`… and ${count(rows.length - MOST_ROWS, "more thing")} on the page.`] : [];
  const end = [`The page: ${visible(path)}`, ...(next ? [`Next: ${next}`] : [])];
  return {
    data: { ...data, page: writesPage ? path : undefined },
    text: [lines, [...rows.slice(0, MOST_ROWS), ...more], end]
      .map((part) => part.join("\n"))
      .filter(Boolean)
      .join("\n\n"),
  };
}
