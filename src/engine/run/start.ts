import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import type { Store } from "../../../store/store.js";
import { count } from "../base/quote.js";
import { isAdvice, messageOf, UserError } from "../base/user-error.js";
import { Inconclusive } from "../model/event.js";
import type { RunVerdict } from "../model/summary.js";
import type { PlanInput } from "../plan/schema.js";
import { storableWithOriginal } from "../plan/storable.js";
import { Scratch } from "../process/scratch.js";
import { scriptsOf } from "../project/entry-scripts.js";
import { sourceOf } from "../project/source.js";
import type { Workspace } from "../project/workspace.js";
import { failureOf } from "../trial/named-store.js";
import { evidenceDigest } from "./evidence-digest.js";
import type { Job, Planned } from "./planned.js";
import { ProvenanceNotes } from "./provenance.js";
import { markWork, runningSameWork, unmarkWork, type Work } from "./same-work.js";
import { sealOf } from "./seal.js";
import { RunWriter } from "./writer.js";

const FLUSH_MS = 100;

/** The run that a call came to: its own, or one that was under way. */
export interface Launched {
  id: string;
  joined: boolean;
}

/**
 * Starts an approved job in this process, unless the same `work` (see `workOf`) is under way, here or in another
 * process. `admit` runs just before a new run is recorded, and may refuse.
 */
export async function startRun(
  workspace: Workspace,
  planned: Planned,
  job: Job,
  approvedBy: string,
  { admit, work }: { admit(): void; work: Work },
): Promise<Launched> {
  if (workspace.closing) throw new UserError("Shakedown is shutting down. Start it again, and repeat the call.");
  const { store } = workspace;
  const { kind, digest, title, record } = planned;
  const seal = sealOf(workspace, digest);
  const plan = storableWithOriginal(record, digest, workspace);
  const scratch = new Scratch(workspace.environment);
  let launched: Launched | undefined;
  try {
    launched = store.transaction(() => {
      const running = runningSameWork(workspace, digest, work);
      if (running) return { id: running.id, joined: true };
      admit();
      const id = store.runs.create({ kind, digest, title, plan, approvedBy, seal });
      markWork(store, id, work, scratch);
      return { id, joined: false };
    });
  } finally {
    if (!launched || launched.joined) await scratch.release();
  }
  if (launched.joined) return launched;

  const { id } = launched;
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const ending = { status: "finished" as "finished" | "stopped" | "interrupted" };
  const stop = (status: "stopped" | "interrupted"): void => {
    if (controller.signal.aborted) return;
    ending.status = status;
    controller.abort(new Inconclusive(`The run was ${status}.`));
  };
  const done = execute(
    store,
    { id, kind, digest, scratch },
    kind === "plan" ? notingSource(job, record as PlanInput, workspace) : job,
    { signal: controller.signal, stop: () => stop("stopped") },
    ending,
  ).finally(() => workspace.live.delete(id));
  // Whoever waits for the run is told. With nobody waiting, it reads as interrupted.
  done.catch(() => {});
  workspace.live.set(id, { stop, done, waiters: 0 });
  return launched;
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
  store: Store,
  { id, kind, digest, scratch }: { id: string; kind: string; digest: string; scratch: Scratch },
  job: Job,
  controller: { signal: AbortSignal; stop(): void },
  ending: { status: "finished" | "stopped" | "interrupted" },
): Promise<void> {
  const provenance = ["plan", "regression"].includes(kind) ? new ProvenanceNotes() : undefined;
  const writer = new RunWriter(id, store, scratch, job, controller, provenance);
  let verdict: RunVerdict = "inconclusive";
  let failure: unknown;
  const timer = setInterval(() => writer.flush(), FLUSH_MS);
  try {
    // The caller registers the run before any of its work begins.
    await Promise.resolve();
    verdict = await job.execute(writer);
  } catch (error) {
    failure = error;
  }
  // Whatever becomes of the clean-up, the run must end: its timer would keep it and this process alive.
  await scratch.release().catch((error) => {
    failure ??= error;
  });
  if (provenance?.notes.code) await provenance.lookForLeftovers(scratch, writer.failedCleanups.length);
  if (provenance) writer.attach("provenance", provenance.notes);
  clearInterval(timer);
  if (existsSync(scratch.root)) {
    const left = `The temporary folder ${scratch.root} could not be removed. Remove it yourself.`;
    writer.summarize({ details: [...(writer.summary.details ?? []), left] });
  }
  const {
    failedCleanups,
    summary: { details = [] },
  } = writer;
  if (failedCleanups[0]) {
    const left = `The data of ${count(failedCleanups.length, "trial")} may be left behind.`;
    writer.summarize({ details: [`${left} ${writer.text(failureOf(failedCleanups[0]))}`, ...details] });
  }
  const { status } = ending;
  writer.flush();
  failure ??= writer.failure;
  const reason = failure
    ? { reason: job.redactor.text(isAdvice(failure) ? failure.message : `Shakedown failed: ${messageOf(failure)}`) }
    : {};
  const summary = { ...writer.summary, ...reason };
  const end = failure ? { status: "interrupted" as const, verdict: null } : { status, verdict };
  const findings = store.findings.ofRun(id).map(({ body }) => body);
  store.runs.finish(id, { ...end, summary, evidence: evidenceDigest(digest, store.trials.each(id), findings) });
  unmarkWork(store, id);
  if (failure) throw failure;
}
