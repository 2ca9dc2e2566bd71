import { Inconclusive } from "../model/event.js";
import { checkAlive, readBack } from "../trial/steps.js";
import { defineFault } from "./fault.js";

const PAUSE_MS = 250;
/** More than a pipe and our own buffer hold together. */
const FILL_BYTES = 400_000;
const MOST_REQUESTS = 400;
/** The most work that filling the pipe may ask of a slow server. */
const FILL_MS = 500;

export const slowReader = defineFault({
  name: "slow-reader",
  summary: "Its output is not read for a while, with a call and enough tool lists to fill the pipe waiting.",
  needs: ["pipes"],
  byDefault: "always",
  requires: ["reading-paused", "served-afterwards"],
  state: "seen",
  reusesProcess: () => true,
  sends: () => 1,
  async run(trial) {
    const { peer, pipes } = trial.session;
    const began = performance.now();
    await checkAlive(trial);
    const affordable = FILL_MS / (performance.now() - began);
    const amount = Math.ceil(Math.min(FILL_BYTES / JSON.stringify(peer.tools).length, MOST_REQUESTS, affordable));
    const timeoutMs = trial.context.plan.limits.timeoutMs + 4 * FILL_MS;
    pipes?.stopReading();
    const lists = Array.from({ length: amount }, () => peer.request("tools/list", {}, { timeoutMs }).answer);
    const pending = trial.send(trial.nextCall(), { timeoutMs });
    await peer.whileHeld(() => trial.pause(PAUSE_MS));
    trial.fired(`Nothing was read for ${PAUSE_MS} ms, with ${amount + 1} requests sent.`);
    pipes?.resumeReading();
    await trial.answered(pending);
    if ((await Promise.all(lists)).some(({ kind }) => kind === "none"))
      throw new Inconclusive("Not every request was answered.");
    await readBack(trial);
  },
});
