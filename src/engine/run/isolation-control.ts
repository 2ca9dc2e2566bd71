// The control that tests `{{trial}}`. No folder shows where the data went, so a target under another name is asked.
import { Skipped } from "../model/event.js";
import { type History, observation } from "../model/history.js";
import type { Scenario } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import { keepsSetup } from "../oracle/inference/durability.js";
import type { Lookup } from "../plan/placeholders.js";
import type { TrialOrder } from "../trial/run-trial.js";
import type { Trial } from "../trial/trial.js";
import { TrialObserver } from "../trial/trial-observer.js";
import type { Workload } from "../trial/workload.js";
import {
  hasFixedPort,
  LAST_READING,
  lastingOf,
  leakIn,
  leakToNeighbours,
  NEIGHBOUR_READING,
  unproved,
} from "./isolation.js";

/** The control itself makes one call. Its two neighbours make none. */
export const ISOLATION_CONTROL = { trials: 3, calls: 1 } as const;

/** Whether the one-call control showed a write, which may be under `{{trial}}`, that another trial could see. */
export function needsIsolationControl({ external, works, readsOnly, visible }: Baseline): boolean {
  return external && works && !readsOnly && visible;
}

export interface IsolationTest {
  scenario: Scenario;
  once: History;
  /** What `once` taught. */
  baseline: Baseline;
  /** Runs a trial and reports it. `doubt` says why its history does not bear the claim out. */
  perform(order: TrialOrder, doubt: (history: History) => string | undefined): Promise<History>;
}

/** Yields the control's history where it bears the claim out, and else the reason to stop the run, if there is one. */
export async function testIsolation(test: IsolationTest): Promise<{ history?: History; leak?: string }> {
  const { scenario, once, baseline, perform } = test;
  const label = { scenario: scenario.name, control: "isolation" };
  const neighbours: History[] = [];
  const visit = async (owner: Trial, variant: string): Promise<boolean> => {
    // It reads for itself, and an empty store need not meet what the scenario expects.
    const bare = { ...scenario, setup: [], observe: undefined, expect: {} };
    const order = { label: { ...label, variant }, workload: neighbourOf(owner), scenario: bare };
    const history = await perform(order, ({ ended }) => ended?.reason);
    neighbours.push(history);
    owner.signal.throwIfAborted();
    return !history.ended;
  };
  const lasting = lastingOf(baseline);
  const workload: Workload = {
    sends: () => ISOLATION_CONTROL.calls,
    async run(trial) {
      if (leakIn(trial.history, once, baseline)) return;
      const takesTurns = hasFixedPort(trial.context.plan.target);
      if (takesTurns && lasting === "no")
        throw new Skipped("No second target can start on its port, and a restart forgets the state.");
      if (lasting === "perhaps") await requireStoredSetup(trial);
      if (!(await around(trial, takesTurns, () => visit(trial, "neighbour before the call")))) return;
      await trial.observe("before-again");
      await trial.call();
      await trial.observe("after");
      // Some servers write only as they leave, and a cache would hide what the neighbour did.
      if (!(await around(trial, lasting !== "no", () => visit(trial, "neighbour after the call")))) return;
      await trial.observe(LAST_READING);
    },
  };
  let leak: string | undefined;
  const history = await perform({ label, workload, scenario }, (own) => {
    if (own.ended?.verdict === "skipped") return undefined;
    const ended = own.ended ?? neighbours.find((one) => one.ended)?.ended;
    leak =
      leakIn(own, once, baseline) ??
      (ended ? unproved(ended.reason) : leakToNeighbours(own, neighbours, once, lasting));
    return leak;
  });
  return { history: leak || history.ended ? undefined : history, leak };
}

/** Makes a `visit`, which says whether it worked; if `away`, while the trial's own target is not running. */
async function around(trial: Trial, away: boolean, visit: () => Promise<boolean>): Promise<boolean> {
  if (away) await trial.leave();
  const worked = await visit();
  if (away && worked) await trial.restart();
  return worked;
}

/** Where a call only removes, it is what setup made that shows whether there is a store. */
async function requireStoredSetup(trial: Trial): Promise<void> {
  await trial.restart();
  await trial.observe("before-again");
  if (!keepsSetup(trial.history, trial.baseline.samples))
    throw new Skipped("A restart forgets what setup made, so nothing is stored that trials could share.");
}

/** Under its own name, it asks what `owner` would ask: about that trial's tokens, and the ids that its setup was given. */
function neighbourOf(owner: Trial): Workload {
  return {
    sends: () => 0,
    async run(trial) {
      const { history, context, scratch, session, signal, caller, historyWriter, standIn } = trial;
      const lookup = (call?: { token?: string; n?: number }): Lookup => {
        const [own, theirs] = [caller.lookup(call), owner.caller.lookup(call)];
        return (found) => (found.name.startsWith("setup.") ? theirs : own)(found);
      };
      const asking = { lookup, token: owner.caller.token, fill: caller.fill.bind(caller) };
      const reader = new TrialObserver(
        {
          history,
          context,
          scratch,
          session,
          signal,
          standIn,
          placed: (command) => trial.placed(command),
          caller: asking,
        },
        owner.observer,
      );
      const read = async (): Promise<void> => {
        const after = historyWriter.seq;
        historyWriter.record({ kind: "state", label: NEIGHBOUR_READING, ...(await reader.read(false)), after });
      };
      await read();
      const setup = owner.history.scenario?.setup ?? [];
      if (setup.length === 0 || !observation(history, NEIGHBOUR_READING)?.parts.some(({ failed }) => failed)) return;
      // The observer may need what setup does, such as a login. Otherwise setup is left out: it could undo the call.
      for (const step of setup) await trial.call(caller.prepare(session, "setup", step));
      await read();
    },
  };
}
