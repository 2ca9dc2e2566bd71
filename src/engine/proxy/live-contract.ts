import { type Contract, contractOf, sealed } from "../contract/contract.js";
import { Inconclusive } from "../model/event.js";
import { Scratch } from "../process/scratch.js";
import type { Workspace } from "../project/workspace.js";
import { type Dialect, NoHandshake, Redial } from "../protocol/handshake.js";
import { Session } from "../protocol/session.js";
import { Redactor } from "../secrets/redactor.js";
import type { LiveTarget } from "./connection/live-target.js";

/** One for the era and one for the transport. */
const MOST_REDIALS = 2;

/** Some servers list a tool only to clients that offer what it needs. Their requests are turned down all the same. */
const OFFERED = {
  roots: {},
  sampling: {},
  elicitation: { form: {}, url: {} },
  tasks: { requests: { sampling: { createMessage: {} }, elicitation: { create: {} } } },
};

/**
 * Starts the server, reads its contract and leaves; no tool is called. Throws `Inconclusive` if the whole of it cannot
 * be read.
 */
export async function liveContract(
  target: LiveTarget,
  { environment, waits }: Workspace,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Contract> {
  const { command, endpoint } = target;
  const redactor = new Redactor(target.secrets);
  const scratch = new Scratch(environment);
  let dialect: Dialect = { transport: target.transport };
  try {
    for (let redials = 0; ; redials++) {
      let problem: string | undefined;
      const abort = (reason?: string): void => {
        problem ??= reason;
        session.peer.abandonAll();
      };
      const onSignal = (): void => abort();
      const options = { command, endpoint, dialect, scratch, signal, redactor, timeoutMs, startMs: timeoutMs };
      const session: Session = new Session({ ...options, exitMs: waits.exitMs, record: () => 0, abort });
      Object.assign(session.peer.capabilities, OFFERED);
      signal.addEventListener("abort", onSignal);
      try {
        const serverInfo = await session.open();
        if (serverInfo.listProblem) throw new NoHandshake(`its tool list is not whole: ${serverInfo.listProblem}`);
        await session.leave({ briefly: true });
        return sealed(contractOf(serverInfo), redactor);
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof Redial || error instanceof NoHandshake)) throw error;
        if (!(error instanceof Redial) || problem || redials === MOST_REDIALS) {
          const cause = (problem ?? error.message).replace("limits.startMs", "--timeout-ms");
          throw new Inconclusive(redactor.text(`The server's contract could not be read: ${cause}`));
        }
        dialect = { ...dialect, ...error.dialect };
      } finally {
        signal.removeEventListener("abort", onSignal);
        await session.destroy();
      }
    }
  } finally {
    await scratch.release();
  }
}
