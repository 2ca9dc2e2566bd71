import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { TrialLabel } from "../../../store/trials.js";
import { quote } from "../base/quote.js";
import { Inconclusive, Skipped } from "../model/event.js";
import type { History } from "../model/history.js";
import type { Scenario } from "../model/plan.js";
import { removeFolder } from "../process/remove-folder.js";
import { NoHandshake } from "../protocol/handshake.js";
import type { Procedure } from "./procedure.js";
import { Trial, type TrialSetting } from "./trial.js";

export interface TrialOrder {
  label: TrialLabel;
  procedure: Procedure;
  /** Absent where the trial calls no tool. */
  scenario?: Scenario;
}

/** Runs one trial in a fresh folder and process, and yields its history. Nothing of it outlives the call. */
export async function runTrial({ label, procedure, scenario }: TrialOrder, setting: TrialSetting): Promise<History> {
  const folder = setting.scratch.newFolder();
  const history: History = { label, scenario, dir: join(folder, "data"), events: [], calls: [] };
  const { scratchHome, ignoreRequests } = procedure;
  const trial = new Trial(history, { ...setting, scratchHome, ignoreRequests });
  const destroy = (): Promise<unknown> => Promise.all(trial.sessions.map((session) => session.destroy()));
  // Ending the sessions settles every request, so the steps below unwind at once.
  trial.signal.addEventListener("abort", destroy);
  try {
    mkdirSync(history.dir);
    // A target may need the plan's files to start at all.
    trial.writeFiles((scenario ?? setting.context.plan.scenarios[0])?.files ?? {});
    await perform(trial, procedure);
  } catch (error) {
    history.ended = endingOf(trial.signal.aborted ? trial.signal.reason : error);
  } finally {
    await destroy();
    trial.signal.removeEventListener("abort", destroy);
    removeFolder(folder);
  }
  return history;
}

async function perform(trial: Trial, procedure: Procedure): Promise<void> {
  const { serverInfo } = await trial.start().catch((error) => {
    if (!(error instanceof NoHandshake && procedure.scratchHome)) throw error;
    throw new Skipped(`The target does not start with a scratch home folder: ${error.message}`);
  });
  try {
    if (serverInfo?.listProblem)
      throw new Inconclusive(`The target's tools could not be listed: ${quote(serverInfo.listProblem)}`);
    await trial.runSetup();
    await trial.observe("before");
    await procedure.run(trial, trial.history.label.variant);
  } finally {
    // An exit that is already on its way should be seen as the target's own, and not as a reply to our leaving.
    const { peer, tree, over } = trial.session;
    if (peer.isClosed && !over) await tree?.ended(500, trial.signal);
    if (!trial.signal.aborted) await trial.leave();
  }
  trial.signal.throwIfAborted();
}

function endingOf(error: unknown): History["ended"] {
  if (error instanceof Skipped) return { verdict: "skipped", reason: error.message };
  if (error instanceof Inconclusive) return { verdict: "inconclusive", reason: error.message };
  if (error instanceof NoHandshake)
    return { verdict: "inconclusive", reason: `The target did not start: ${error.message}` };
  throw error;
}
