import type { TrialLabel } from "../../../store/trials.js";
import { quote } from "../base/quote.js";
import { messageOf } from "../base/user-error.js";
import { Inconclusive, Skipped } from "../model/event.js";
import { type History, observation, wasKilledInFirstStart } from "../model/history.js";
import type { Scenario } from "../model/plan.js";
import { lastMadeUp, routeAdvice } from "../oracle/upstream/advice.js";
import { isContained } from "../plan/containment.js";
import { NoHandshake } from "../protocol/handshake.js";
import { Confinement, refusedWritesIn } from "./confinement.js";
import { NamedStore } from "./named-store.js";
import { type Resource, scratchFolder } from "./resources.js";
import { seedFromTemplate } from "./seed.js";
import { runSetup } from "./setup.js";
import { Spare } from "./spare.js";
import { openStandIn } from "./stand-in.js";
import { Stepper } from "./stepper.js";
import { Trial, type TrialSetting } from "./trial.js";
import type { Workload } from "./workload.js";

export interface TrialOrder {
  label: TrialLabel;
  workload: Workload;
  /** Absent where the trial calls no tool. */
  scenario?: Scenario;
}

/**
 * Runs one trial with a fresh folder, name and process, and yields its history. No process of it outlives the call,
 * but for one that a `handover` keeps.
 */
export async function runTrial({ label, workload, scenario }: TrialOrder, setting: TrialSetting): Promise<History> {
  const { handover } = setting;
  let left: Spare | undefined;
  const folder =
    handover?.taken?.folder ?? scratchFolder(setting.scratch, setting.context.plan.containment === "namespace");
  const store = new NamedStore(setting.context.tokens.trialName());
  const resources: Resource[] = [{ ...folder, release: () => (left ? handover?.keep(left) : folder.release()) }, store];
  const history: History = { label, scenario, dir: folder.slots.dir, began: Date.now(), events: [], calls: [] };
  const { scratchHome, ignoreRequests } = workload;
  const trial = new Trial(history, { ...setting, scratchHome, ignoreRequests }, resources);
  const destroy = (): Promise<unknown> => Promise.all(trial.sessions.map((session) => session.destroy()));
  // Ending the sessions settles every request, so the steps below unwind at once.
  trial.signal.addEventListener("abort", destroy);
  try {
    if (handover?.taken) {
      trial.takeOver(handover.taken);
      handover.taken.emptyFolder();
    }
    if (setting.network) {
      trial.standIn = await openStandIn(trial, setting.network);
      resources.push(trial.standIn);
    }
    if (isContained(setting.context.plan)) {
      trial.confinement = new Confinement(trial, setting.network?.entrance);
      resources.push(trial.confinement);
      await trial.confinement.ready();
    }
    // A target may need the plan's files to start at all.
    seedFromTemplate(trial);
    trial.writeFiles((scenario ?? setting.context.plan.scenarios[0])?.files ?? {});
    await store.prepare(trial);
    if (workload.tracing) {
      trial.stepper = new Stepper(trial.dir, workload.tracing, (error) => trial.abort(messageOf(error)));
      resources.push(trial.stepper);
    }
    trial.runsPrevious = workload.startsPrevious ?? false;
    await perform(trial, workload, () => {
      if (handover) left = Spare.of(trial.sessions, history, folder, handover.hasNoFault);
    });
  } catch (error) {
    history.ended = endingOf(trial.signal.aborted ? trial.signal.reason : error);
    if (trial.runsPrevious && history.ended?.verdict === "inconclusive")
      history.ended.reason = `With target.previous: ${history.ended.reason}`;
    const advice = label.control === "once" && !trial.signal.aborted && routeAdvice(lastMadeUp(history));
    if (advice && history.ended) history.ended.reason += ` ${advice}`;
  } finally {
    trial.signal.removeEventListener("abort", destroy);
    await releaseAll([...resources, { release: destroy }]);
  }
  const refusal = refusedWritesIn(history);
  if (refusal && history.ended?.verdict === "inconclusive") history.ended.reason += ` ${refusal}`;
  trial.historyWriter.end();
  return history;
}

/** The last first, and each even if another fails. */
async function releaseAll([first, ...later]: ReadonlyArray<{ release(): unknown }>): Promise<void> {
  try {
    if (later.length > 0) await releaseAll(later);
  } finally {
    await first?.release();
  }
}

/** How long a target that has closed its pipes may take to exit on a busy machine. */
const EXIT_ON_ITS_WAY_MS = 3000;

async function start(trial: Trial, workload: Workload): Promise<void> {
  await (workload.start?.(trial) ?? trial.start()).catch((error) => {
    if (!(error instanceof NoHandshake && workload.scratchHome && !error.timedOut)) throw error;
    throw new Skipped(`The target does not start with a scratch home folder: ${error.message}`);
  });
}

/** `beforeLeaving` is called where the workload has come to its end. */
async function perform(trial: Trial, workload: Workload, beforeLeaving: () => void): Promise<void> {
  if (trial.sessions.length === 0) await start(trial, workload);
  const { serverInfo } = trial.session;
  try {
    if (serverInfo?.listProblem)
      throw new Inconclusive(`The target's tools could not be listed: ${quote(serverInfo.listProblem)}`);
    await runSetup(trial, trial.context.isolated && Boolean(workload.watchesSetup));
    const { retries } = trial;
    await trial.observe(
      "before",
      undefined,
      workload.sends({ retries, isolated: trial.context.isolated }) > 1 + retries,
    );
    refuseFalseInvariant(trial.history);
    await workload.run(trial, trial.history.label.variant);
    trial.signal.throwIfAborted();
    beforeLeaving();
  } finally {
    if (trial.sessions.length > 0) await leave(trial);
  }
  trial.signal.throwIfAborted();
}

async function leave(trial: Trial): Promise<void> {
  // An exit that is already on its way should be seen as the target's own, and not as a reply to our leaving.
  const { peer, over } = trial.session;
  const tree = trial.session.tree ?? trial.sessions.findLast((one) => one.tree)?.tree;
  if (peer.isClosed && !over) await tree?.ended(EXIT_ON_ITS_WAY_MS, trial.signal);
  if (!trial.signal.aborted) await trial.leave();
}

function refuseFalseInvariant(history: History): void {
  const { holds = true, detail = "" } = observation(history, "before")?.invariant ?? {};
  if (holds || wasKilledInFirstStart(history)) return;
  throw new Inconclusive(
    `A mistake in the plan: expect.invariant does not hold before the first call. It gives ${quote(detail)}, not true. ` +
      "In JSONata the $sum of nothing is nothing, and not 0: write $sum([0, items.amount]).",
  );
}

function endingOf(error: unknown): History["ended"] {
  if (error instanceof Skipped) return { verdict: "skipped", reason: error.message };
  if (error instanceof Inconclusive) return { verdict: "inconclusive", reason: error.message };
  if (error instanceof NoHandshake)
    return { verdict: "inconclusive", reason: `The target did not start: ${error.message}` };
  throw error;
}
