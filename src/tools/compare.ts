import { z } from "zod/v3";
import { quote } from "../engine/base/quote.js";
import { UserError } from "../engine/base/user-error.js";
import { INVESTIGATION_COMPARISONS } from "./compare/investigation.js";
import { TRAFFIC_COMPARISONS } from "./compare/traffic.js";
import { inspect } from "./inspect.js";
import { callText } from "./reply.js";
import { defineTool, READS } from "./tool.js";
import { browse } from "./views/browse.js";
import type { Views } from "./views/view.js";

const COMPARISONS = [...INVESTIGATION_COMPARISONS, ...TRAFFIC_COMPARISONS];

export const compare = defineTool({
  name: "compare",
  title: "Compare two results",
  description:
    "Says what differs between two trials, runs, recordings or contracts (lock files), with times and ids masked. Runs nothing. " +
    "Given only a run or a finding, it compares a healthy trial with a failing one.",
  annotations: READS,
  input: z
    .object({ a: z.string().min(1).describe("The base: an id or a lock file"), b: z.string().min(1).optional() })
    .merge(inspect.input.pick({ view: true, cursor: true, limit: true }))
    .strict(),
  output: inspect.output,
  async handle({ a, b, ...asked }, context) {
    const views: Views = Object.assign({}, ...COMPARISONS.map((comparison) => comparison(a, b, context)));
    const pair = [a, b].flatMap((one) => (one === undefined ? [] : quote(one, 80))).join(" and ");
    if (Object.keys(views).length === 0) {
      throw new UserError(
        `${pair} cannot be compared. Give two trials, runs, recordings or lock files that exist; ${callText(context, "inspect")} lists the runs.`,
      );
    }
    const id = [a, b].filter(Boolean).join(" ");
    const more = (cursor: string): string => callText(context, "compare", { a, b, cursor });
    return browse({ ...asked, id }, () => ({ views, subject: `${pair} have`, more }), context);
  },
});
