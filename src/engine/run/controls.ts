// The workloads of the trials with no fault.

import { isObject, type JsonObject, objectOf } from "../base/json.js";
import { mismatch } from "../base/json-schema.js";
import { quote } from "../base/quote.js";
import { Inconclusive } from "../model/event.js";
import {
  type Call,
  eventsOf,
  type FileChange,
  type History,
  replyText,
  setupOf,
  succeeded,
  toolOf,
} from "../model/history.js";
import { hint } from "../model/mcp.js";
import { type ControlName, WIDTH } from "../model/plan.js";
import { hasChanged } from "../oracle/has-changed.js";
import { hasWritten, howHiddenAtRestart } from "../oracle/inference/resuming.js";
import { LATE } from "../oracle/reader.js";
import { lastMadeUp } from "../oracle/upstream/advice.js";
import { apiUseOf } from "../oracle/upstream/needs.js";
import { replyLooksLikeError } from "../oracle/upstream/reply-shape.js";
import { numberIn } from "../oracle/words.js";
import { isContained } from "../plan/containment.js";
import { keepsFilesInView } from "../plan/plan.js";
import { pausesInOwnTime } from "../process/own-time.js";
import type { Redactor } from "../secrets/redactor.js";
import { repeatSetupCall } from "../trial/setup.js";
import type { Trial } from "../trial/trial.js";
import type { Workload } from "../trial/workload.js";
import { noteWritten } from "../trial/written-files.js";

/** How many of the call's numbers are varied, each in a trial of its own. */
export const MOST_VARIED = 3;
/** Of the pauses for a late write, how many a call gets that has only added lines to files. They may be a log's. */
const PAUSES_AFTER_LINES = 4;
/** How many setup calls are tried on an observer that a restart has left blind. */
const MOST_SETUP_AGAIN = 16;

/** One call; in a survey, none. With `restart`, it also learns whether the state outlives the process. */
export function onceControl(restart: boolean): Workload {
  return {
    sends: () => 1,
    watchesSetup: restart,
    async run(trial) {
      const { history } = trial;
      history.processes = trial.session.tree?.members().map(({ name }) => name);
      await checkServing(trial);
      if (!history.scenario) return;
      // A second reading shows what changes with no write: a count of reads, a log of requests.
      await trial.observe("before-again");
      trial.reader.changedFiles();
      const { attempt } = await trial.call();
      await trial.observe("after");
      const changed = trial.noteFiles("after");
      const { fails } = history.scenario.expect;
      if (succeeded(attempt) === Boolean(fails)) {
        const reply = quote(replyText(attempt), 300);
        throw new Inconclusive(
          fails
            ? `The plain call succeeded: ${reply}`
            : `The plain call failed: ${reply} If an error is right, say so with expect.fails.`,
        );
      }
      const api = apiUseOf(history);
      const isUnused = api?.needs.every(({ shown }) => shown.length === 0) && lastMadeUp(history);
      if (isUnused && !fails && replyLooksLikeError(replyText(attempt)))
        throw new Inconclusive(
          `The plain call seems to have failed, without isError: ${quote(replyText(attempt), 300)}`,
        );
      const writes = !fails && !hint(toolOf(history), "readOnlyHint");
      const isRead = isContained(trial.context.plan) && history.scenario.expect.succeeds && changed.length === 0;
      if (writes && !isRead) await awaitWrite(trial, changed);
      if (writes) noteWritten(trial);
      await checkServing(trial);
      if (!restart || !writes || !trial.session.tree) return;
      await trial.leave();
      // Some servers write only as they leave.
      trial.noteFiles("exit");
      if (!hasChanged(history)) return;
      await trial.restart();
      await trial.observe("restarted", true);
      if (trial.context.isolated && history.scenario.expect.durable !== false) await setUpUntilShown(trial);
      trial.noteFiles("restarted");
    },
  };
}

/**
 * A new process may show nothing until it has been logged in to, or told which project to open. A setup call that writes
 * could instead hide a store that is loaded too late, so it is repeated only for an observer that fails.
 */
async function setUpUntilShown(trial: Trial): Promise<void> {
  const setup = setupOf(trial.history);
  const wrote = (call: Call): boolean => hasWritten(trial.history, call, trial.baseline.external);
  const likeliestFirst = [...setup.filter((call) => !wrote(call)), ...setup.filter(wrote)];
  for (const call of likeliestFirst.slice(0, MOST_SETUP_AGAIN)) {
    const hidden = howHiddenAtRestart(trial.history);
    if (!hidden || (wrote(call) && hidden !== "fails")) return;
    await repeatSetupCall(trial, call);
    await trial.observe("restarted", true);
  }
}

/** A write may show, or reach the files, only after its reply. */
async function awaitWrite(trial: Trial, first: FileChange[]): Promise<void> {
  const { history, context, observer } = trial;
  let changed = first;
  for (const [index, ms] of pausesInOwnTime(context.waits.settleMs, trial.session.tree)) {
    const shown = !observer || hasChanged(history) || (observer.upstream && onlyReadsApi(history, index));
    const stored =
      Boolean(apiUseOf(history)) ||
      !keepsFilesInView(context.plan) ||
      changed.some(({ appended }) => !appended || index >= PAUSES_AFTER_LINES);
    if (shown && stored) return;
    await trial.pause(ms);
    const now = trial.noteFiles("after", changed);
    if (!shown || (observer?.files && JSON.stringify(now) !== JSON.stringify(changed))) await trial.observe(LATE);
    changed = now;
  }
}

/** A call whose API has given it what it shows is not likely to write long after. */
function onlyReadsApi(history: History, pauses: number): boolean {
  const needs = apiUseOf(history)?.needs ?? [];
  return (
    pauses >= PAUSES_AFTER_LINES && needs.some(({ shown }) => shown.length > 0) && !needs.some(({ writes }) => writes)
  );
}

/** A target that dies just after its last reply would otherwise seem to have left with us. */
async function checkServing(trial: Trial): Promise<void> {
  if ((await trial.session.roundTrip()).kind === "none") throw new Inconclusive("The target stopped answering.");
}

const twice: Workload = {
  sends: () => 2,
  async run(trial) {
    const call = trial.nextCall();
    const watches = hint(trial.baseline.tool, "readOnlyHint");
    if (watches) trial.reader.changedFiles();
    for (const label of ["step-1", "step-2"]) {
      await trial.call(call);
      await trial.observe(label);
      if (watches) trial.noteFiles(label);
    }
  },
};

const inSeries = (reversed: boolean): Workload => ({
  sends: () => WIDTH,
  async run(trial) {
    const { history, baseline, context } = trial;
    const calls = Array.from({ length: WIDTH }, () => trial.nextCall());
    trial.reader.changedFiles();
    for (const [index, call] of (reversed ? calls.toReversed() : calls).entries()) {
      await trial.call(call);
      await trial.observe(`step-${index + 1}`, index === WIDTH - 1);
    }
    const hasShown = ({ token }: Call): boolean =>
      eventsOf(history, "state").some(({ parts }) =>
        parts.some(({ name, text }) => name.includes(token) || text.includes(token)),
      );
    for (const ms of baseline.tokens.length > 0 ? context.waits.settleMs : []) {
      if (calls.every((call) => hasShown(call) || baseline.replies.outcomeOf(call, history.dir) !== "acknowledged"))
        break;
      await trial.pause(ms);
      await trial.observe(`step-${WIDTH}`, true);
    }
    trial.noteFiles("after");
  },
});

/** The arguments with their number at `index` changed, as text where it was text. A credential is not among the numbers. */
function withNumberChanged(
  given: JsonObject,
  index: number,
  change: (number: number) => number,
  redactor: Redactor,
): JsonObject {
  let seen = 0;
  const walk = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(walk);
    if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(item)]));
    const number = numberIn(value);
    if (number === undefined || redactor.value(value) !== value || seen++ !== index) return value;
    const changed = Math.round(change(number) * 1e6) / 1e6;
    return typeof value === "string" ? changed.toFixed(value.split(".")[1]?.length ?? 0) : changed;
  };
  return objectOf(walk(given));
}

/** The first that the tool's schema allows is tried. A small change can vanish in rounding. */
const CHANGES: ReadonlyArray<(number: number) => number> = [
  (number) => 2 * number || 1,
  (number) => number + 1,
  (number) => number - 1,
];

/** What follows a number in the arguments is data. */
const varied: Workload = {
  sends: () => 1,
  variants: ({ numbers }) => numbers.slice(0, MOST_VARIED).map((_, index) => `number ${index + 1}`),
  async run(trial, variant) {
    const call = trial.nextCall();
    const index = Number(variant?.split(" ")[1]) - 1;
    const schema = objectOf(trial.baseline.tool?.inputSchema);
    trial.caller.mutateArguments(call, { kind: "varied", detail: `its ${variant} is changed` }, (given) => {
      const options = CHANGES.map((change) => withNumberChanged(given, index, change, trial.context.redactor));
      return options.find((option) => !mismatch(schema, option)) ?? options[0] ?? given;
    });
    await trial.call(call);
    await trial.observe("after");
  },
};

/** What differs between `series` and `reversed` depends on order or on chance, so no race is held to it. */
export const LATER_CONTROLS: Record<Exclude<ControlName, "once">, Workload> = {
  twice,
  series: inSeries(false),
  reversed: inSeries(true),
  varied,
};
