import { count } from "../base/quote.js";
import { type Call, observation } from "../model/history.js";
import { WIDTH } from "../model/plan.js";
import { CHUNK_BYTES, GROWING, GROWN, GROWN_RESTARTED, gapIn, goesRound, PAGE } from "../oracle/stores/large-state.js";
import { padded } from "../oracle/stores/padding.js";
import { dataParts } from "../oracle/stores/shown.js";
import { readUntil } from "../trial/own-readings.js";
import { untilStored } from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import { defineFault } from "./fault.js";

const [MANY, LARGE] = ["many records", "large text"];
/** Past pages of 250, and ids of one byte. */
const CALLS = 260;
/** A slow tool gets only as many as take it past `PAGE`. */
const ABOUT_MS = 30_000;
/** The last few calls show whether a state that lacks some is still growing. */
const LAST_CALLS = 4;
/** So many refusals in a row are a quota. */
const REFUSALS = 3;
/** One text passes a chunk, and stays under the 100 KB at which HTTP frameworks refuse a request. */
const TEXT_BYTES = CHUNK_BYTES + 16 * 1024;
const LEAST_TEXT_BYTES = 256;

export const growth = defineFault({
  name: "growth",
  summary:
    `The state grows to ${CALLS} records, and in a second trial to 640 KiB of multi-byte text, or as far as the target ` +
    "allows. Then all of it is read back, and again after a restart.",
  needs: ["scratch"],
  cases: [
    { variant: MANY, tool: "needed", requires: ["grown-past-a-page"], ifPossible: "grown-past-a-page" },
    { variant: LARGE, tool: "needed", requires: ["large-text-read"], ifPossible: "large-text-read" },
  ],
  byDefault: "never",
  requires: ["grown-state-read"],
  several: true,
  sends: () => CALLS,
  skip(scenario, baseline, variant) {
    if (baseline.tokens.length === 0)
      return "No {{token}} of the call shows in the state, so records cannot be counted.";
    if (variant === MANY && goesRound(scenario))
      return "Its calls take the setup's records in turn, so the state does not grow.";
    const isBounded = dataParts(baseline).every(({ retention }) => retention !== "all" && retention !== "unknown");
    // Before the series has run, nothing is known of what the state keeps.
    return variant === MANY && isBounded ? "The state keeps a fixed number of calls, so it does not grow." : undefined;
  },
  async run(trial, variant) {
    // A page of the state need not add up.
    trial.skipsInvariant = true;
    trial.reader.changedFiles();
    const stored = await (variant === MANY ? addMany(trial) : addLarge(trial));
    trial.fired(`The state was grown by ${count(stored, "call")}.`);
    await readAll(trial, GROWN);
    await untilStored(trial);
    if (trial.baseline.durability?.durable) {
      await trial.restart();
      await readAll(trial, GROWN_RESTARTED);
    }
    trial.noteFiles(GROWN);
  },
});

function readAll(trial: Trial, label: string): Promise<void> {
  const { history, baseline } = trial;
  return readUntil(trial, label, () => {
    const state = observation(history, label);
    return !state || gapIn(history, state, baseline) === undefined;
  });
}

async function isAcknowledged(trial: Trial, call?: Call): Promise<boolean> {
  const pending = await trial.call(call);
  return trial.baseline.replies.outcomeOf(pending.call, trial.dir) === "acknowledged";
}

async function addMany(trial: Trial): Promise<number> {
  const deadline = performance.now() + ABOUT_MS;
  let [end, stored, refusals] = [CALLS, 0, 0];
  for (let made = 0; made < end && refusals < REFUSALS; made++) {
    if (stored > PAGE && performance.now() > deadline) end = Math.min(end, made + LAST_CALLS);
    if (made === end - LAST_CALLS) await trial.observe(GROWING);
    const taken = await isAcknowledged(trial);
    [stored, refusals] = taken ? [stored + 1, 0] : [stored, refusals + 1];
  }
  return stored;
}

/** A text that is refused is tried again shorter, and then more of them make up the size. */
async function addLarge(trial: Trial): Promise<number> {
  let [bytes, total, stored] = [TEXT_BYTES, 0, 0];
  for (let made = 0; made < CALLS && total < WIDTH * TEXT_BYTES && bytes >= LEAST_TEXT_BYTES; made++) {
    const call = trial.nextCall({ decorate: (token) => padded(token, bytes, made % WIDTH) });
    if (await isAcknowledged(trial, call)) {
      [total, stored] = [total + bytes, stored + 1];
      // Where each call replaces the one before, only this shows each text.
      if (stored < WIDTH && dataParts(trial.baseline).every(({ keeps }) => keeps < WIDTH)) await trial.observe(GROWING);
    } else bytes /= 4;
  }
  return stored;
}
