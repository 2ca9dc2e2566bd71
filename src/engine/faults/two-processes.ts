import { allAnswered, readStored, WIDTH } from "../trial/steps.js";
import { Skipped } from "../wire/events.js";
import { NoHandshake } from "../wire/handshake.js";
import { defineFault } from "./fault.js";

export const twoProcesses = defineFault({
  name: "two-processes",
  summary: "Eight distinct calls from two processes that share its data, as when two editors are open.",
  needs: ["process"],
  byDefault: "if-isolated",
  state: "stored",
  several: true,
  timing: true,
  sends: () => WIDTH,
  async run(trial) {
    const first = trial.session;
    const second = await trial.start().catch((error) => {
      throw error instanceof NoHandshake ? new Skipped(`A second process refuses to start: ${error.message}`) : error;
    });
    // Each process has one call at a time, so that what goes wrong lies between the two, and is not `race` again.
    await trial.stage.quietly(async () => {
      for (let made = 0; made < WIDTH; made += 2) {
        const [a, b] = [trial.nextCall(), trial.nextCall()];
        const flights = [trial.send(a, {}, first), trial.send(b, {}, second)];
        if (made === 0) trial.fired("Two processes have calls in flight at the same time.");
        await allAnswered(trial, flights);
      }
    });
    // Either process may answer from its own cache, so neither is asked.
    await readStored(trial);
  },
});
