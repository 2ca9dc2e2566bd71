import { Skipped } from "../../model/event.js";
import { observation } from "../../model/history.js";
import { WIDTH } from "../../model/plan.js";
import { assess } from "../../oracle/assess.js";
import type { Clients } from "../../trial/clients.js";
import { readBack, settle, untilStored } from "../../trial/steps.js";
import type { Trial } from "../../trial/trial.js";
import { refusalOf } from "./calls.js";

const NOT_SHARED =
  "A second session does not see the state as the first does, so their writes were not raced. " +
  "If each session has its own, set expect.private to true.";

/** Races the writes of two sessions, once one call of each has shown that they write to the same state. */
export async function writeSharedState(trial: Trial, clients: Clients): Promise<void> {
  const { history, baseline } = trial;
  await clients.call(clients.first);
  await untilStored(trial);
  const second = await clients.join();
  const requireShared = async (label: string): Promise<void> => {
    await clients.observe(second, label);
    const state = observation(history, label);
    const { mismatches = [], unsure } = state ? assess(history, state, baseline) : {};
    if (mismatches.length > 0 || unsure) throw new Skipped(NOT_SHARED);
  };

  // Shared or not, a session that opens must take nothing from another.
  await clients.check(clients.first);
  if ((await settle(trial, "joined")) === "wrong") return;
  await requireShared("before-own-call");
  const alone = await clients.call(second);
  if (!clients.wasServed(alone)) throw refusalOf(alone);
  await requireShared("own-call");

  await clients.callTogether([clients.first, second], WIDTH / 2 - 1);
  trial.fired("Two sessions had writes in flight under the same ids.");
  await untilStored(trial);
  // What is not stored, such as a tab or a shell, may rightly end with the session that made it.
  await clients.disconnect(baseline.durability?.durable ? second : await clients.join());
  await clients.check(clients.first);
  // Either may answer from a cache of its own, so a new one is asked.
  await clients.join();
  await readBack(trial);
}
