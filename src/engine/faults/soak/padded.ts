// A leak of each call's arguments is too small to see, until they are large.
import type { JsonObject } from "../../base/json.js";
import { objectOf } from "../../base/json.js";
import { mismatch } from "../../base/json-schema.js";
import { quote } from "../../base/quote.js";
import { Skipped } from "../../model/event.js";
import { replyText, succeeded } from "../../model/history.js";
import type { Baseline } from "../../oracle/baseline.js";
import { accumulates } from "../../oracle/inference/growth.js";
import { MIB, memoryGrowthIn } from "../../oracle/leaks.js";
import { NoHandshake } from "../../protocol/handshake.js";
import { queuedLimit } from "../../trial/steps.js";
import type { Trial } from "../../trial/trial.js";
import { withLongerText } from "../longer-text.js";
import { repeat, sample } from "./repeat.js";

const KIB = 1024;
/** In KiB, the first that the target takes. The second is within the 100 KiB that Express allows a body. */
const SIZES = [128, 96] as const;
/** Enough for its last three quarters to be well past what counts as growth. */
const TOTAL_BYTES = 125 * MIB;
/**
 * How much further growth is followed. Garbage looks like a leak until it is collected, and V8 lets a heap grow to four
 * times what is live before it does. So a cache of a thousand entries has been seen to fall back by then.
 */
const FURTHER = 6;
/** The time for all of the calls. It is short where they are stored, since a store that is rewritten gets ever slower. */
const ALL_MS = { stored: 150_000, passing: 300_000 };
/** How far they may fall behind that pace. */
const BEHIND_MS = 15_000;
/** A reply may repeat the padding a few times. One that has more, or has it in another form, would flood the history. */
const MOST_REPLY = { sent: 1024 * KIB, recorded: 16 * KIB };

const callsFor = (size: number): number => Math.ceil(TOTAL_BYTES / (size * KIB));

export const MOST_PADDED_CALLS: number = SIZES.length + Math.ceil(FURTHER * callsFor(SIZES[1]));

export const notPadded = (why: string): string => `Its arguments were not padded: ${why}`;

/** Whether the state may rightly grow by all that the calls carry. */
export function keepsWhatItIsSent({ readsOnly, tokens, amounts }: Baseline): boolean {
  const isBounded =
    tokens.length > 0 &&
    tokens.every(({ keeps, retention }) => retention !== "unknown" && keeps < Number.POSITIVE_INFINITY);
  return !readsOnly && (!isBounded || amounts.some(({ role, growth }) => role !== "unclear" && accumulates(growth)));
}

/** Makes one padded call. Returns why there can be no more of them, if there cannot. */
async function paddedCall(trial: Trial, padding: string): Promise<string | undefined> {
  const call = trial.nextCall();
  let padded: JsonObject = {};
  trial.caller.mutateArguments(
    call,
    { kind: "padded", detail: `one text has ${padding.length / KIB} KiB more` },
    (given) => {
      padded = withLongerText(given, padding, call.token, trial.dir);
      return padded;
    },
  );
  if (mismatch(objectOf(trial.baseline.tool?.inputSchema), padded)) return "the tool's schema allows no text so long.";
  const { attempt, answer } = await trial.call(call);
  const isRefused = objectOf(objectOf(await answer).error).status !== undefined;
  if (isRefused || succeeded(attempt) === Boolean(trial.history.scenario?.expect.fails))
    return `a long text is answered with ${quote(replyText(attempt), 120)}`;
  const isLarge =
    JSON.stringify(await answer).length > MOST_REPLY.sent || replyText(attempt).length > MOST_REPLY.recorded;
  return isLarge ? "its replies grow too large with them." : undefined;
}

/** The padding that the target takes. */
async function findPadding(trial: Trial): Promise<string> {
  let problem = "";
  for (const size of SIZES) {
    const padding = " padding".repeat((size * KIB) / 8);
    trial.historyWriter.abridge(padding, ` [${size} KiB of padding]`);
    problem = (await paddedCall(trial, padding)) ?? "";
    if (!problem) return padding;
  }
  throw new Skipped(notPadded(problem));
}

export async function soakPadded(trial: Trial): Promise<void> {
  const padding = await findPadding(trial);
  const planned = callsFor(padding.length / KIB);
  const stores = keepsWhatItIsSent(trial.baseline);
  const allMs = stores ? ALL_MS.stored : ALL_MS.passing;
  let made = 0;
  await repeat(trial, {
    planned,
    aboutMs: BEHIND_MS + allMs,
    most: stores ? planned : Math.floor(FURTHER * planned),
    async step(spentMs) {
      const isBehind = spentMs > BEHIND_MS + (allMs * made++) / planned;
      const problem = isBehind ? "the calls would take too long." : await paddedCall(trial, padding);
      if (problem) throw new Skipped(notPadded(problem));
    },
  });
  trial.fired(`${made} calls were made with ${padding.length / KIB} KiB of padding each.`);
  if (stores && memoryGrowthIn(trial.history)) await sampleAfterRestart(trial);
}

/** What a fresh process needs for the same store is data, and no leak. */
async function sampleAfterRestart(trial: Trial): Promise<void> {
  await trial.leave();
  const { tree } = await trial.start().catch((error) => {
    throw error instanceof NoHandshake ? new Skipped(notPadded(`on so large a store, ${error.message}`)) : error;
  });
  // It may load the store only when first asked, which takes longer than any call did.
  await trial.answered(trial.send(trial.nextCall(), { timeoutMs: 6 * queuedLimit(trial, 1) }));
  await sample(trial, tree, { after: "restart" });
}
