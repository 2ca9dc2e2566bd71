import { choices } from "../../base/choices.js";
import { quote } from "../../base/quote.js";
import { isAdvice, UserError } from "../../base/user-error.js";
import type { Workspace } from "../../project/workspace.js";

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

export interface Kept {
  id: string;
  kind: "run" | "recording";
  name: string;
  startedAt: number;
  live: boolean;
}

export interface Selection {
  /** Ids and names. None: everything that `olderThan` and `kind` leave. */
  names: readonly string[];
  /** Such as `30d`. */
  olderThan?: string;
  kind?: Kept["kind"];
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

function everything({ existingStore: store }: Workspace): Kept[] {
  const all = Number.MAX_SAFE_INTEGER;
  return [
    ...(store?.recordings.page(undefined, all) ?? []).map(
      ({ id, name, startedAt, status }): Kept => ({
        id,
        kind: "recording",
        name,
        startedAt,
        live: status === "recording",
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
export function forget(workspace: Workspace, { names, olderThan, kind, dryRun }: Selection): Forgotten {
  if (names.length === 0 && olderThan === undefined)
    throw new UserError("Say what to forget: ids, names, or --older-than 30d.");
  const before = olderThan === undefined ? Number.POSITIVE_INFINITY : Date.now() - ageOf(olderThan);
  const kept = everything(workspace).filter((one) => kind === undefined || one.kind === kind);
  const unknown = names.find((name) => !kept.some((one) => one.id === name || one.name === name));
  if (unknown !== undefined) {
    const known = [...new Set(kept.flatMap((one) => [one.name, one.id]))];
    throw new UserError(
      `There is no ${kind ?? "run or recording"} ${quote(unknown, 80)}, so nothing was deleted. ${choices(unknown, known)}`,
    );
  }
  const chosen = kept.filter(
    ({ id, name, startedAt }) =>
      startedAt <= before && (names.length === 0 || names.includes(id) || names.includes(name)),
  );
  const outcome = { removed: chosen.filter((one) => !one.live), live: chosen.filter((one) => one.live), freedBytes: 0 };
  if (dryRun || outcome.removed.length === 0) return outcome;
  const { retention } = workspace.store;
  const size = retention.bytes();
  retention.remove(outcome.removed.map(({ id }) => id));
  try {
    retention.compact();
  } catch (error) {
    if (!isAdvice(error)) throw error;
    return { ...outcome, problem: error.message };
  }
  return { ...outcome, freedBytes: Math.max(0, size - retention.bytes()) };
}
