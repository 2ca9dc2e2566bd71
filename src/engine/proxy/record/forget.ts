import { realpathSync, rmSync } from "node:fs";
import { reviewPagePath } from "../../../../store/location.js";
import type { Tags } from "../../../../store/recordings.js";
import { choices } from "../../base/choices.js";
import { quote } from "../../base/quote.js";
import { isAdvice, UserError } from "../../base/user-error.js";
import { storeWithCaptures } from "../../capture/take-in.js";
import type { Workspace } from "../../project/workspace.js";

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

export interface Kept {
  id: string;
  /** A conversation is a recording. */
  kind: "run" | "recording";
  name: string;
  startedAt: number;
  live: boolean;
  /** For a conversation: the project in which it took place. */
  root?: string;
  tags?: Tags;
}

export interface Selection {
  /** Ids, names, and tags as `NAME=value`. None: everything that the other fields leave. */
  names: readonly string[];
  /** Such as `30d`. */
  olderThan?: string;
  kind?: Kept["kind"] | "conversation";
  /** Only the conversations of this project. A store may be shared by several. */
  here?: boolean;
  dryRun?: boolean;
}

export interface Forgotten {
  removed: Kept[];
  /** Still being written, and so left alone. */
  live: Kept[];
  freedBytes: number;
  /** Why the file could not be shrunk. */
  problem?: string;
}

function ageOf(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smhdw])$/.exec(text) ?? [];
  if (amount === undefined)
    throw new UserError(`--older-than ${quote(text, 40)} is not an age. Write one such as 90m, 12h, 30d or 2w.`);
  return Number(amount) * (UNIT_MS[unit] ?? 0);
}

const goesBy = ({ id, name, tags = {} }: Kept, given: string): boolean =>
  id === given || name === given || Object.entries(tags).some((tag) => tag.join("=") === given);

function everything(workspace: Workspace): Kept[] {
  const store = storeWithCaptures(workspace);
  const all = Number.MAX_SAFE_INTEGER;
  return [
    ...(store?.recordings.page(undefined, all) ?? []).map(
      ({ id, name, startedAt, status, tags }): Kept => ({
        id,
        kind: "recording",
        name,
        startedAt,
        live: status === "recording",
        root: store?.conversations.get(id)?.root,
        tags,
      }),
    ),
    ...(store?.runs.page(undefined, all) ?? []).map(
      ({ id, title, startedAt, status }): Kept => ({
        id,
        kind: "run",
        name: title,
        startedAt,
        live: status === "running",
      }),
    ),
  ];
}

/** Deletes runs and recordings, and shrinks the store. One unknown name refuses the whole selection. */
export function forget(workspace: Workspace, { names, olderThan, kind, here, dryRun }: Selection): Forgotten {
  if (names.length === 0 && olderThan === undefined && !here)
    throw new UserError("Say what to forget: ids, names, --here, or --older-than 30d.");
  const before = olderThan === undefined ? Number.POSITIVE_INFINITY : Date.now() - ageOf(olderThan);
  const kept = everything(workspace)
    .filter((one) => kind === undefined || (kind === "conversation" ? one.root !== undefined : one.kind === kind))
    .filter(({ root }) => !here || root === realpathSync(workspace.root));
  const unknown = names.find((name) => !kept.some((one) => goesBy(one, name)));
  if (unknown !== undefined) {
    const known = [...new Set(kept.flatMap((one) => [one.name, one.id]))];
    throw new UserError(
      `There is no ${kind ?? "run or recording"} ${quote(unknown, 80)}, so nothing was deleted. ${choices(unknown, known)}`,
    );
  }
  const chosen = kept.filter(
    (one) => one.startedAt <= before && (names.length === 0 || names.some((name) => goesBy(one, name))),
  );
  const outcome = { removed: chosen.filter((one) => !one.live), live: chosen.filter((one) => one.live), freedBytes: 0 };
  if (dryRun || outcome.removed.length === 0) return outcome;
  const { retention } = workspace.store;
  const size = retention.bytes();
  retention.remove(outcome.removed.map(({ id }) => id));
  if (outcome.removed.some(({ root }) => root !== undefined))
    rmSync(reviewPagePath(workspace.storePath), { force: true });
  try {
    retention.compact();
  } catch (error) {
    if (!isAdvice(error)) throw error;
    return { ...outcome, problem: error.message };
  }
  return { ...outcome, freedBytes: Math.max(0, size - retention.bytes()) };
}
