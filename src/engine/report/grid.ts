import { FAULTS } from "../faults/list.js";
import { type CiStatus, type ReportedTrial, type Section, worstOf } from "./report.js";
import { procedureOf } from "./words.js";

export interface Cell {
  status: CiStatus;
  /** Such as `pass`, `fail 1/3` or `accepted`. */
  text: string;
  reasons: string[];
  findings: string[];
  /** The first of its worst trials. */
  trial?: string;
  isRunning?: boolean;
}

export interface Grid {
  scenarios: string[];
  /** One for each fault, after the controls. A cell is absent where the plan has no such trial. */
  rows: Array<{ name: string; cells: Array<Cell | undefined> }>;
}

function cellOf(trials: readonly ReportedTrial[], isLive: boolean): Cell {
  const [unended] = isLive ? trials.filter(({ ms }) => ms === undefined) : [];
  if (unended && trials.every(({ verdict }) => verdict !== "fail"))
    return { status: "inconclusive", text: "running", reasons: [], findings: [], trial: unended.id, isRunning: true };
  const applied = trials.filter(({ verdict }) => verdict !== "skipped");
  const counted = applied.length > 0 ? applied : trials;
  const ciStatusOf = ({ accepted, verdict }: ReportedTrial): CiStatus => (accepted ? "skipped" : verdict);
  const status = worstOf(counted.map(ciStatusOf));
  const worst = counted.filter((trial) => ciStatusOf(trial) === status);
  const word = worst.some(({ accepted }) => accepted) ? "accepted" : status;
  return {
    status,
    text: worst.length < trials.length ? `${word} ${worst.length}/${trials.length}` : word,
    reasons: [...new Set(trials.flatMap(({ reason }) => reason ?? []))],
    findings: [...new Set(trials.flatMap(({ findings }) => findings))],
    trial: worst[0]?.id,
  };
}

/** Scenarios against faults. A cell shows the worst of its trials. `isLive`: those that have not ended still run. */
export function gridOf({ trials }: Section, isLive: boolean = false): Grid {
  const rows = new Map<string, Map<string | undefined, ReportedTrial[]>>();
  for (const trial of trials) {
    const name = trial.step ?? (trial.control ? "controls" : procedureOf(trial));
    const row = rows.get(name) ?? new Map<string | undefined, ReportedTrial[]>();
    rows.set(name, row);
    if (!row.get(trial.scenario)?.push(trial)) row.set(trial.scenario, [trial]);
  }
  const scenarios = [...new Set(trials.map(({ scenario }) => scenario))].sort();
  const place = (name: string): number => FAULTS.findIndex((fault) => fault.name === name);
  return {
    scenarios: scenarios.map((scenario) => scenario ?? "(no scenario)"),
    rows: [...rows]
      .sort(([a], [b]) => place(a) - place(b))
      .map(([name, row]) => ({
        name,
        cells: scenarios.map((scenario) => {
          const own = row.get(scenario);
          return own && cellOf(own, isLive);
        }),
      })),
  };
}
