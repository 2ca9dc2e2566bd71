// The control that tests `{{trial}}`. No folder shows where the data went, so a target under another name is asked.
import { Skipped } from "../model/event.js";
import { type History, observation } from "../model/history.js";
import type { Scenario } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import { keepsSetup } from "../oracle/inference/durability.js";
import type { Lookup } from "../plan/placeholders.js";
import { Caller } from "../trial/caller.js";
import type { RunContext } from "../trial/run-context.js";
import type { TrialOrder } from "../trial/run-trial.js";
import type { Trial } from "../trial/trial.js";
import { TrialObserver } from "../trial/trial-observer.js";
import type { Workload } from "../trial/workload.js";
import { hasFixedPort, leakIn, leakToNeighbours, NEIGHBOUR_READING, unproved } from "./isolation.js";

/** The control itself makes one call. Its two neighbours make none. */
export const ISOLATION_CONTROL = { trials: 3, calls: 1 } as const;

/** Whether the one-call control stored something under `{{trial}}` that another trial could see. */
export function needsIsolationControl({ external, works, readsOnly, samples, tokens, amounts }: Baseline): boolean {
  const lasts = samples?.restarted !== undefined && [...tokens, ...amounts].some(({ durable }) => durable);
  return external && works && !readsOnly && lasts;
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
  const workload: Workload = {
    sends: () => ISOLATION_CONTROL.calls,
    async run(trial) {
      if (leakIn(trial.history, once, baseline)) return;
      const restarts = restartsAfterSetup(trial.context, baseline);
      if (restarts) await trial.leave();
      if (!(await visit(trial, "neighbour before the call"))) return;
      if (restarts) await trial.restart();
      await trial.observe("before-again");
      if (!baseline.durability?.durable && !keepsSetup(trial.history, baseline.samples))
        throw new Skipped("A restart forgets what setup made, so nothing is stored that trials could share.");
      await trial.call();
      await trial.observe("after");
      // Some servers write only as they leave, and a cache would hide what the neighbour's commands did.
      await trial.leave();
      if (!(await visit(trial, "neighbour after the call"))) return;
      await trial.restart();
      await trial.observe("restarted");
    },
  };
  let leak: string | undefined;
  const history = await perform({ label, workload, scenario }, (own) => {
    if (own.ended?.verdict === "skipped") return undefined;
    const ended = own.ended ?? neighbours.find((one) => one.ended)?.ended;
    leak = leakIn(own, once, baseline) ?? (ended ? unproved(ended.reason) : leakToNeighbours(own, neighbours, once));
    return leak;
  });
  return { history: leak || history.ended ? undefined : history, leak };
}

/**
 * A neighbour cannot start while a fixed port is taken. And a call that only removes leaves what a restart that forgot
 * everything would, so it is what setup made that shows whether there is a store.
 */
function restartsAfterSetup({ plan }: RunContext, { durability }: Baseline): boolean {
  return hasFixedPort(plan.target) || !durability?.durable;
}

/** Under its own name, it asks what `owner` would ask: about that trial's tokens, and the ids that its setup was given. */
function neighbourOf(owner: Trial): Workload {
  return {
    sends: () => 0,
    async run(trial) {
      const { history, context, scratch, session, signal, caller, historyWriter } = trial;
      const lookup = (call?: { token?: string; n?: number }): Lookup => {
        const [own, theirs] = [caller.lookup(call), owner.caller.lookup(call)];
        return (found) => (found.name.startsWith("setup.") ? theirs : own)(found);
      };
      const asking = Object.assign(new Caller(context, historyWriter, () => ({})), {
        lookup,
        token: owner.caller.token,
      });
      const reader = new TrialObserver({ history, context, scratch, session, signal, caller: asking }, owner.observer);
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
