import { z } from "zod/v3";
import type { RunRow } from "../../store/runs.js";
import type { Store } from "../../store/store.js";
import { quote, visible } from "../engine/base/quote.js";
import { UserError } from "../engine/base/user-error.js";
import { sleep, within } from "../engine/base/wait.js";
import { groupByCause } from "../engine/query/causes.js";
import { storedFindings, summaryOf } from "../engine/query/run.js";
import type { Launched } from "../engine/run/start.js";
import { callText } from "./reply.js";
import { resultOf, showFinding } from "./result.js";
import type { Result } from "./result-shape.js";
import { headlineOf } from "./result-text.js";
import type { Context } from "./tool.js";

/** Under the 60 s after which Cursor's CLI gives up on a call. */
const DEFAULT_WAIT_MS = 45_000;
const POLL_MS = 100;

export const waitMsSchema = z
  .number()
  .int()
  .min(0)
  .max(86_400_000)
  .optional()
  .describe("How long to wait for the end. Default 45000");

export function unknownId(id: string, context: Context): UserError {
  const where = context.workspace.existingStore ? context.workspace.storePath : "this project, which has no store yet";
  return new UserError(
    `There is no ${quote(id, 60)} in ${where}. Runs begin with r_, findings with f_, trials with t_ and recordings with rec_; a digest has all its 64 digits. ${callText(context, "inspect")} lists the runs, and its view recordings the recordings.`,
  );
}

export function runRow(id: string, context: Context): RunRow {
  const run = context.workspace.existingStore?.runs.get(id);
  if (!run) throw unknownId(id, context);
  return run;
}

/** How far a run has got. `done` and `total` count trials. */
export function progressOf(
  store: Store,
  run: RunRow,
): { done: number; total?: number; doing: string; leftMs?: number } {
  const { pass, fail, inconclusive, skipped } = store.trials.count(run.id);
  const done = pass + fail + inconclusive + skipped;
  // A fault that is aimed again makes more trials than were expected.
  const { total: expected, endsBy } = summaryOf(run);
  const total = expected ? Math.max(expected, done) : undefined;
  const spentMs = Date.now() - run.startedAt;
  const byPace = total && done > 2 ? (spentMs * (total - done)) / done : undefined;
  // A check's total grows as it takes on more tools, so only its budget says when it ends.
  const leftMs = endsBy ? Math.max(0, endsBy - Date.now()) : byPace;
  const doing = endsBy && !total ? "exploring" : `${done} of ${total ?? "?"} trials, ${fail} failed`;
  return { done, total, doing, leftMs };
}

/** Waits for a run in any process to end, reporting progress. Returns it as it is when it ends or time is up. */
export async function waitForRun(id: string, waitMs: number, context: Context): Promise<RunRow> {
  const { workspace, signal, progress, announce } = context;
  const announced = new Set<string>();
  const deadline = performance.now() + waitMs;
  const live = workspace.live.get(id);
  for (let reported = -1; ; ) {
    const run = runRow(id, context);
    const left = deadline - performance.now();
    if (run.status !== "running" && live) await live.done;
    if (run.status !== "running" || left <= 0) return run;
    const { done, total, doing, leftMs } = progressOf(workspace.store, run);
    const { target = run.title } = summaryOf(run);
    // A host takes only progress that has grown. A terminal shows the time too.
    if (done > reported || context.surface === "cli") progress?.(done, total, `${target}: ${doing}`, leftMs);
    if (announce && done > reported) {
      const fresh = groupByCause(storedFindings(workspace.store, id)).filter((group) =>
        group.every((one) => !announced.has(one.id)),
      );
      for (const [finding] of fresh)
        if (finding && announced.add(finding.id))
          announce(visible(`${headlineOf(showFinding(finding))}: ${finding.summary}`));
    }
    reported = done;
    await (live ? within(live.done, Math.min(left, POLL_MS), signal) : sleep(Math.min(left, POLL_MS), signal));
  }
}

const joinedText = (id: string): string => `This joined ${id}, which was already under way. No new run was started.`;

/** Waits for a run that this call started or joined. A cancel stops the run, unless another call still wants it. */
export async function follow({ id, joined }: Launched, waitMs: number | undefined, context: Context): Promise<Result> {
  const live = context.workspace.live.get(id);
  if (live) live.waiters++;
  try {
    const run = await waitForRun(
      id,
      waitMs ?? (context.surface === "cli" ? Number.POSITIVE_INFINITY : DEFAULT_WAIT_MS),
      context,
    );
    const result = resultOf(context.workspace.store, run, context);
    return joined ? { ...result, joined, details: [joinedText(id), ...(result.details ?? [])] } : result;
  } finally {
    if (live && --live.waiters === 0 && context.signal.aborted) {
      live.stop("stopped");
      await live.done.catch(() => {});
    }
  }
}
