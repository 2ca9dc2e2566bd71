import { defineFault } from "./fault.js";
import { cancelInSilence } from "./upstream/cancel-in-silence.js";
import { failingApi } from "./upstream/fail-each.js";

const waiting = failingApi([{ once: "silence", forGood: "ignored" }]);

export const upstreamHang = defineFault({
  name: "upstream-hang",
  summary: "Its API accepts the request and says nothing. The client waits, and in another trial cancels.",
  ...waiting,
  cases: [
    { variant: "wait", tool: "needed", requires: waiting.requires },
    { variant: "cancel", tool: "needed", requires: ["api-silent-at-cancel", "api-used-again"] },
  ],
  requires: [],
  waitsLong: true,
  skip: (_, { api }, variant) =>
    variant === "cancel" && api?.needs.every(({ isLate }) => isLate)
      ? "The call is answered before its request is sent, so there is nothing to cancel."
      : undefined,
  run: (trial, variant) => (variant === "cancel" ? cancelInSilence(trial) : waiting.run(trial, variant)),
});
