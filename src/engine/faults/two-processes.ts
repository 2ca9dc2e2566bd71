import { within } from "../base/wait.js";
import { LONG_SERIES, WIDTH } from "../model/plan.js";
import { allAnswered, queuedLimit, readAfterRestart, resendRefused, settle, untilStored } from "../trial/steps.js";
import { defineFault } from "./fault.js";
import { overlapCases, startSecond } from "./overlap.js";

/** How long both have the cores to themselves. Calls that take longer overlap anyway. */
const QUIET_MS = 100;

export const twoProcesses = defineFault({
  name: "two-processes",
  summary:
    "Eight distinct calls from two processes that share its data, as when two editors are open. Then held calls, " +
    "pairs and calls `alongside`, as in `race`.",
  needs: ["process"],
  cases: [{ tool: "needed" }, ...overlapCases("two-processes")],
  byDefault: "if-isolated",
  requires: ["overlapped-across-processes"],
  state: "stored",
  several: true,
  timing: true,
  traced: true,
  sends: ({ isolated }) => (isolated ? LONG_SERIES : WIDTH),
  async run(trial) {
    const first = trial.session;
    const second = await startSecond(trial);
    const calls = Array.from({ length: WIDTH }, () => trial.nextCall());
    const timeoutMs = queuedLimit(trial, WIDTH);
    const pending = await trial.context.withStartsPaused(async () => {
      // Each gets its half in one write. A quick server is done with a single call before the other has woken.
      const sent = [first, second].flatMap((session, half) =>
        session.together(() =>
          calls.filter(({ n }) => n % 2 === half).map((call) => trial.send(call, { timeoutMs }, session)),
        ),
      );
      await within(Promise.all(sent.map(({ answer }) => answer)), QUIET_MS, trial.signal);
      return sent;
    });
    trial.fired("Two processes had calls in flight at the same time.");
    await allAnswered(trial, pending);
    // Either process may answer from its own cache, so neither is asked.
    await untilStored(trial);
    if ((await readAfterRestart(trial)) !== "wrong" && (await resendRefused(trial))) await settle(trial, "resent");
  },
});
