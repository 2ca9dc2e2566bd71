import { defineFault } from "./fault.js";

const CALLS = 1000;
const SAMPLES = 20;
/** A slow tool gets fewer calls. */
const ABOUT_MS = 30_000;

export const soak = defineFault({
  name: "soak",
  summary: "Up to a thousand calls in series, with its memory sampled.",
  needs: ["process"],
  byDefault: "never",
  requires: ["memory-sampled"],
  sends: () => CALLS,
  async run(trial) {
    const between = Math.max(1, Math.floor(Math.min(CALLS, ABOUT_MS / Math.max(1, trial.baseline.callMs)) / SAMPLES));
    for (let calls = 1; calls <= between * SAMPLES; calls++) {
      await trial.call();
      if (calls % between !== 0) continue;
      const bytes = (await trial.session.tree?.look())?.reduce((sum, member) => sum + member.residentBytes(), 0);
      if (bytes) trial.historyWriter.record({ kind: "memory", calls, bytes });
    }
    trial.fired(`${between * SAMPLES} calls were made.`);
  },
});
