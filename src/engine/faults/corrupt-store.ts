import { count, named } from "../base/quote.js";
import { Skipped } from "../model/event.js";
import { episodesOf, lossOfWrite } from "../oracle/stores/damage.js";
import { NoHandshake } from "../protocol/handshake.js";
import { readUntil, whyNothingIsStored } from "../trial/own-readings.js";
import { setUpAgain } from "../trial/setup.js";
import { snapshot } from "../trial/snapshot.js";
import { untilStored, writeFirst } from "../trial/steps.js";
import { DAMAGES, type DamageName, damage, storeFiles } from "../trial/store-damage.js";
import type { Trial } from "../trial/trial.js";
import { defineFault } from "./fault.js";

const EARLIER_WRITES = 3;
const MOST_FILES = 3;
/** A target may load its store only once it has answered the handshake, and give up then. */
const LOADING_MS = 100;

export const corruptStore = defineFault({
  name: "corrupt-store",
  summary:
    "After acknowledged writes it is started on a store that is empty, cut short or ends in rubbish, for up to three " +
    "of its files in turn. Then a reading, a write and a restart. Refusing to start, or an error, is right.",
  needs: ["scratch", "process"],
  cases: Object.keys(DAMAGES).map((variant) => ({ variant, tool: "needed" })),
  byDefault: "never",
  requires: ["store-damaged", "damaged-store-used"],
  several: true,
  beginsWith: "damage",
  crashIsWarning: true,
  sends: () => EARLIER_WRITES + MOST_FILES,
  skip: (_, baseline) =>
    whyNothingIsStored(baseline) ?? (baseline.touchesDir ? undefined : "Its store is not in {{dir}}."),
  async run(trial, variant) {
    trial.reader.changedFiles();
    await writeFirst(trial, EARLIER_WRITES);
    await untilStored(trial);
    await trial.leave();
    const files = storeFiles(trial.noteFiles("stored"), trial.dir).slice(0, MOST_FILES);
    if (files.length === 0)
      throw new Skipped(
        "No file in {{dir}} holds earlier calls, so there is no store to damage. Make each call in series succeed.",
      );
    const restore = files.length > 1 ? snapshot(trial.dir) : undefined;
    trial.skipsInvariant = true;
    for (const [index, file] of files.entries()) {
      if (index > 0) restore?.();
      const noteRemains = damage(trial, file, variant as DamageName);
      trial.fired(`${named(file.name)}, which held ${count(file.calls.length, "call")}, was damaged: ${variant}.`);
      await useStore(trial, `file ${index + 1}`);
      await trial.leave();
      noteRemains();
    }
  },
});

async function useStore(trial: Trial, label: string): Promise<void> {
  const { history, baseline } = trial;
  const showsWrite = (): boolean =>
    episodesOf(history)
      .slice(-1)
      .every((episode) => lossOfWrite(history, baseline, episode) === undefined);
  if (!(await starts(trial))) return;
  await trial.observe(`${label} damaged`);
  const { call } = await trial.call();
  await trial.observe(`${label} written`);
  if (baseline.replies.outcomeOf(call, history.dir) !== "acknowledged") return;
  // A cache can show a write that went onto the end of a torn line.
  await untilStored(trial);
  await trial.leave();
  if (await starts(trial)) await readUntil(trial, `${label} restarted`, showsWrite);
}

/** Whether the target starts and goes on serving. Its setup comes after that: one that is giving up would die in a call. */
async function starts(trial: Trial): Promise<boolean> {
  const { setupAgain } = trial;
  trial.setupAgain = [];
  const isServing = await outlastsLoading(trial);
  trial.setupAgain = setupAgain;
  if (isServing) await setUpAgain(trial);
  return isServing;
}

async function outlastsLoading(trial: Trial): Promise<boolean> {
  try {
    const session = await trial.start();
    await session.tree?.ended(LOADING_MS, trial.signal);
    const answer = await session.roundTrip();
    if (answer.kind !== "none" || answer.why === "timeout") return true;
    await session.tree?.ended(trial.context.waits.exitMs, trial.signal);
    return false;
  } catch (error) {
    if (error instanceof NoHandshake && !error.timedOut) return false;
    throw error;
  }
}
