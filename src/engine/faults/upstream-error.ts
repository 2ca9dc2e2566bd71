import { defineFault } from "./fault.js";
import { failingApi } from "./upstream/fail-each.js";

export const upstreamError = defineFault({
  name: "upstream-error",
  summary: "Its API answers 500, 503, 404 or 401, or refuses the connection.",
  ...failingApi([
    ...(["500", "503", "404", "401"] as const).map((status) => ({ once: status, forGood: status })),
    { forGood: "refused" },
  ]),
});
