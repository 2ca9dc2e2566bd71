import { defineFault } from "./fault.js";
import { failingApi } from "./upstream/fail-each.js";

export const upstreamLostReply = defineFault({
  name: "upstream-lost-reply",
  summary: "Its API does the work. Then the connection is reset, or a gateway answers 504.",
  ...failingApi([
    { once: "reset", forGood: "reset" },
    { once: "504", forGood: "504" },
  ]),
});
