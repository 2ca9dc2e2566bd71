import type { Session } from "../../protocol/session.js";
import type { Clients } from "../../trial/clients.js";
import type { Trial } from "../../trial/trial.js";

/** The first session reads its state after each thing that another does: opening, calling and leaving. */
export async function readPrivateState(trial: Trial, clients: Clients): Promise<void> {
  const { first } = clients;
  const readFirst = async (label: string): Promise<void> => {
    await clients.check(first);
    await clients.observe(first, label);
  };
  const arrive = async (label: string): Promise<Session> => {
    const session = await clients.join();
    await clients.setUp(session);
    await clients.observe(session, label);
    return session;
  };

  await clients.call(first);
  await clients.observe(first, "first-called");
  const second = await arrive("before-second-calls");
  await readFirst("second-opened");
  await clients.call(second);
  await clients.observe(second, "own-call");
  await readFirst("second-called");
  await clients.callTogether([first, second], 1);
  trial.fired("Two sessions had calls in flight under the same id.");
  await clients.observe(second, "own-overlap");
  await readFirst("overlapped");
  await clients.disconnect(second);
  await readFirst("second-ended");
  await arrive("before-third-calls");
}
