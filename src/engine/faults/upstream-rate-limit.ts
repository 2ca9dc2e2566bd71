import { defineFault } from "./fault.js";
import { failingApi } from "./upstream/fail-each.js";

export const upstreamRateLimit = defineFault({
  name: "upstream-rate-limit",
  summary: "Its API answers 429, with a `Retry-After` of one second and with one of two minutes.",
  waitsLong: true,
  ...failingApi([
    { once: "429-short", forGood: "429-short" },
    { forGood: "429-long", lasts: true },
  ]),
});
