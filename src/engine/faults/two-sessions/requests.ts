import { Inconclusive } from "../../model/event.js";
import { isModern } from "../../model/mcp.js";
import type { Session } from "../../protocol/session.js";
import { alignIds, type Clients } from "../../trial/clients.js";
import type { Trial } from "../../trial/trial.js";

/** How many requests each session has in flight. */
const BURST = 4;

/** Under each id, the two ask for different things, so that a reply shows whose it is. */
async function interleave(sessions: readonly Session[]): Promise<void> {
  alignIds(sessions);
  const answers = Array.from({ length: BURST }, (_, round) =>
    sessions.map((session, index) =>
      (round + index) % 2 === 0
        ? session.roundTrip()
        : session.peer.request(isModern(session.peer.protocol) ? "server/discover" : "ping").answer,
    ),
  );
  if ((await Promise.all(answers.flat())).some(({ kind }) => kind === "none"))
    throw new Inconclusive("A request of one of the sessions got no answer.");
}

/** Calls no tool. The older of two sessions leaves, and then the newer. */
export async function interleaveRequests(trial: Trial, clients: Clients): Promise<void> {
  const second = await clients.join();
  await clients.check(clients.first);
  await interleave([clients.first, second]);
  trial.fired("Two sessions had requests in flight under the same ids.");
  await clients.disconnect(clients.first);
  await clients.check(second);
  const third = await clients.join();
  await interleave([second, third]);
  await clients.disconnect(third);
  await clients.check(second);
}
