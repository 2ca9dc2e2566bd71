import type { Store } from "../../../store/store.js";
import type { TrialRow } from "../../../store/trials.js";
import { clip, count, visible } from "../../engine/base/quote.js";
import { UserError } from "../../engine/base/user-error.js";
import type { Line } from "../../engine/query/compare/lines.js";
import { type Difference, differencesOf, failingIn, healthyFor } from "../../engine/query/compare/trials.js";
import { storedFinding } from "../../engine/query/run.js";
import { callText } from "../reply.js";
import { findingsOf } from "../result.js";
import type { Context } from "../tool.js";
import { trialRow } from "../views/trial.js";
import { rowsOf } from "../views/view.js";
import type { Comparison } from "./comparison.js";

const MOST_LINES = 8;
const LONGEST_LINE = 120;

interface Shown {
  channel: string;
  a: string[];
  b: string[];
  /** Where each side's lines begin, for `inspect`. */
  events: string[];
}

/** Two trials; or, given one trial, finding or run, a healthy trial against the failing one. */
export const compareTrials: Comparison = (a, b, context) => {
  const store = context.workspace.existingStore;
  const pair =
    store && (b === undefined ? healthyAndFailing(store, a, context) : [a, b].map((id) => trialOf(store, id)));
  const [first, second] = pair ?? [];
  if (!store || !first || !second) return undefined;
  return {
    differences: () => {
      const bare = [first, second].find(({ id }) => !store.events.get(id, 1));
      if (bare)
        throw new UserError(`${bare.id} has no events: it never started, or a bundle left them out. Name another.`);
      const found = differencesOf(store, first, second).map((difference) => show(difference, first, second));
      const [rowA, rowB] = [first, second].map((trial) =>
        trialRow({ ...trial, reason: trial.reason && clip(trial.reason, 240) }, false),
      );
      const lead = found[0]
        ? `${count(found.length, "difference")}, with times and ids masked. The first is in ${found[0].channel}.`
        : "No difference, once times and ids are masked.";
      const data = {
        a: rowA?.item,
        b: rowB?.item,
        same: found.length === 0,
        differences: found.length,
        first: found[0],
      };
      return {
        head: () => ({ data, text: `${lead}\n- ${rowA?.line}\n+ ${rowB?.line}` }),
        rows: rowsOf(found, textOf),
        empty: "What they recorded is the same.",
      };
    },
  };
};

function trialOf(store: Store, id: string): TrialRow | undefined {
  return store.trials.get(storedFinding(store, id)?.finding?.proof.trial ?? id);
}

function healthyAndFailing(store: Store, id: string, context: Context): TrialRow[] | undefined {
  const given = trialOf(store, id);
  const run = given?.run ?? store.runs.get(id)?.id;
  if (!run) return undefined;
  const passed = given?.id === id && given.verdict === "pass";
  const failing = given && !passed ? given : failingIn(store, run, findingsOf(store, run)[0]);
  const healthy = passed ? given : failing && healthyFor(store, failing);
  if (failing && healthy) return [healthy, failing];
  throw new UserError(
    `${run} has no ${failing ? "healthy" : "failing"} trial to compare with. Name two trials, of any runs; ${callText(context, "inspect", { id: run, view: "trials" })} lists them.`,
  );
}

function show({ channel, a, b }: Difference, first: TrialRow, second: TrialRow): Shown {
  const side = (own: readonly Line[], other: readonly Line[]): string[] => [
    ...own.slice(0, MOST_LINES).map(({ masked }, index) => {
      // A long line is shown from just before the place where it differs.
      const twin = other[index]?.masked ?? "";
      let same = 0;
      while (same < twin.length && masked[same] === twin[same]) same++;
      const from = masked.length > LONGEST_LINE ? Math.max(0, same - 40) : 0;
      return clip(visible(`${from > 0 ? "…" : ""}${masked.slice(from)}`), LONGEST_LINE);
    }),
    ...(own.length > MOST_LINES ? [`… (${count(own.length - MOST_LINES, "more line")})`] : []),
  ];
  const events = [a[0] && `${first.id}.${a[0].event}`, b[0] && `${second.id}.${b[0].event}`];
  return { channel, a: side(a, b), b: side(b, a), events: events.filter((event) => event !== undefined) };
}

function textOf({ channel, a, b, events }: Shown): string {
  return [`${channel} (${events.join(", ")})`, ...a.map((line) => `- ${line}`), ...b.map((line) => `+ ${line}`)].join(
    "\n",
  );
}
