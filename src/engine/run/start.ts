import { createHash } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { Store } from "../../../store/store.js";
import { canonical } from "../base/json.js";
import { isAdvice, messageOf, UserError } from "../base/user-error.js";
import { Inconclusive } from "../model/event.js";
import type { RunVerdict } from "../model/summary.js";
import type { PlanInput } from "../plan/schema.js";
import { Scratch } from "../process/scratch.js";
import { scriptsOf } from "../project/entry-scripts.js";
import { sourceOf } from "../project/source.js";
import type { Workspace } from "../project/workspace.js";
import { sealOf } from "./approval.js";
import type { Job, Planned } from "./planned.js";
import { RunWriter } from "./writer.js";

const FLUSH_MS = 100;

/**
 * Starts an approved job in this process and returns its run's id; or the id of the run of the same digest that
 * is already under way, here or in another process. `admit` runs just before a new run is recorded, and may refuse.
 */
export function startRun(
  workspace: Workspace,
  planned: Planned,
  job: Job,
  approvedBy: string,
  options: { admit?(): void; join: boolean },
): string {
  if (workspace.closing) throw new UserError("Shakedown is shutting down. Start it again, and repeat the call.");
  const { store } = workspace;
  const { kind, digest, title, record } = planned;
  const seal = sealOf(workspace, digest);
  const { id, joined } = store.transaction(() => {
    const running = options.join ? store.runs.running(digest, seal) : undefined;
    if (running) return { id: running.id, joined: true };
    options.admit?.();
    return { id: store.runs.create({ kind, digest, title, plan: record, approvedBy, seal }), joined: false };
  });
  if (joined) return id;

  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const ending = { status: "finished" as "finished" | "stopped" | "interrupted" };
  const stop = (status: "stopped" | "interrupted"): void => {
    if (controller.signal.aborted) return;
    ending.status = status;
    controller.abort(new Inconclusive(`The run was ${status}.`));
  };
  const done = execute(
    workspace,
    id,
    digest,
    kind === "plan" ? notingSource(job, record as PlanInput, workspace) : job,
    { signal: controller.signal, stop: () => stop("stopped") },
    ending,
  ).finally(() => workspace.live.delete(id));
  // Whoever waits for the run is told. With nobody waiting, it reads as interrupted.
  done.catch(() => {});
  workspace.live.set(id, { stop, done, waiters: 0 });
  return id;
}

/** Records which code a plan ran, so that a regression made of it can say what has changed. */
function notingSource(job: Job, { target }: PlanInput, workspace: Workspace): Job {
  return {
    ...job,
    async execute(writer) {
      const start = { line: target.command, words: target.args, cwd: target.cwd };
      const source =
        (await sourceOf(workspace)) ?? (await sourceOf(workspace, scriptsOf(start, workspace.root), false));
      if (source) writer.attach("source", source);
      return job.execute(writer);
    },
  };
}

async function execute(
  { store, environment }: Workspace,
  id: string,
  digest: string,
  job: Job,
  controller: { signal: AbortSignal; stop(): void },
  ending: { status: "finished" | "stopped" | "interrupted" },
): Promise<void> {
  let writer: RunWriter | undefined;
  let verdict: RunVerdict = "inconclusive";
  let failure: unknown;
  const timer = setInterval(() => writer?.flush(), FLUSH_MS);
  try {
    // The caller registers the run before any of its work begins.
    await Promise.resolve();
    writer = new RunWriter(id, store, new Scratch(environment), job, controller);
    verdict = await job.execute(writer);
  } catch (error) {
    failure = error;
  } finally {
    await writer?.scratch.release();
    clearInterval(timer);
  }
  const { status } = ending;
  writer?.flush();
  failure ??= writer?.failure;
  const reason = failure
    ? { reason: job.redactor.text(isAdvice(failure) ? failure.message : `Shakedown failed: ${messageOf(failure)}`) }
    : {};
  const summary = { ...writer?.summary, ...reason };
  const end = failure ? { status: "interrupted" as const, verdict: null } : { status, verdict };
  store.runs.finish(id, { ...end, summary, evidence: evidenceDigest(store, id, digest) });
  if (failure) throw failure;
}

/** One hash over the plan's digest, each trial's chain of events and verdict, and each finding. */
export function evidenceDigest(store: Store, run: string, digest: string): string {
  const hash = createHash("sha256").update(digest);
  for (const { id, label, verdict, reason, chain } of store.trials.each(run))
    hash.update(canonical({ id, label, verdict, reason, chain }));
  for (const { body } of store.findings.ofRun(run)) hash.update(canonical(body));
  return hash.digest("hex");
}
