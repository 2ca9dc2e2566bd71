import { defineFault } from "./fault.js";
import { failingApi } from "./upstream/fail-each.js";

export const upstreamGarbage = defineFault({
  name: "upstream-garbage",
  summary: "Its API does the work, and answers with an HTML page, half a JSON body, or no body.",
  ...failingApi((["html", "half-json", "no-body"] as const).map((body) => ({ once: body, forGood: body }))),
});
