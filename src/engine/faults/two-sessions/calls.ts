import { named, quote } from "../../base/quote.js";
import { Skipped } from "../../model/event.js";
import { lastReply } from "../../model/history.js";
import type { Session } from "../../protocol/session.js";
import type { PendingCall } from "../../trial/caller.js";
import type { Clients } from "../../trial/clients.js";
import type { Trial } from "../../trial/trial.js";

/** Whether two calls meet inside the server is a matter of timing, so on scratch data they are sent many times. */
const ROUNDS = 8;
/** A slow tool gets fewer rounds: its calls meet anyway. */
const ABOUT_MS = 2000;
/** Three sessions' first calls; a pair; one after a session has ended; and two that are made again after setup. */
const BEFORE_ROUNDS = 8;
const EACH = 2;

export const mostCalls = (isolated: boolean): number => BEFORE_ROUNDS + 2 * EACH * (isolated ? ROUNDS : 1);

export function refusalOf({ call }: PendingCall): Skipped {
  return new Skipped(
    `In a further session ${named(call.tool)} is not answered as in the first: ${quote(lastReply(call))}`,
  );
}

/** The replies are the question here, and no state is read. */
export async function interleaveCalls(trial: Trial, clients: Clients): Promise<void> {
  const { baseline, context } = trial;
  const firstCall = async (session: Session): Promise<void> => {
    const pending = await clients.callWithSetup(session);
    if (!clients.wasServed(pending)) throw refusalOf(pending);
  };

  const second = await clients.join();
  await clients.check(clients.first);
  await clients.call(clients.first);
  await firstCall(second);
  await clients.callTogether([clients.first, second], 1);
  trial.fired("Two sessions had calls in flight under the same id.");
  await clients.disconnect(clients.first);
  await clients.check(second);
  await clients.callWithSetup(second);
  const third = await clients.join();
  await firstCall(third);
  const rounds = context.isolated ? Math.min(ROUNDS, Math.ceil(ABOUT_MS / Math.max(1, baseline.callMs))) : 1;
  for (let round = 0; round < rounds; round++)
    if (!(await clients.callTogether([second, third], EACH)).every((one) => clients.wasServed(one))) break;
}
