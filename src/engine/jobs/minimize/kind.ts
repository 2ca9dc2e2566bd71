import { canonical, sha256 } from "../../base/json.js";
import { count, named } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { PLAN_VERSION } from "../../plan/schema.js";
import type { Kind } from "../../run/planned.js";
import { type Case, findCase, isCommand, planCase, roundsOf, withRounds } from "../case.js";
import { readField } from "../command/kind.js";
import { minimizeSchema } from "../fields.js";

const DEFAULT_BUDGET = 100;
/** How often a candidate that still fails may be taken for one that does not. A search tries many. */
const MISS = 0.002;

function whatShrinks(one: Case, isolated: boolean): string {
  if (isCommand(one)) return "its input is cut down, as far as to nothing. The command itself stays as it is";
  return isolated
    ? "setup calls, files and arguments are dropped or cut down, and a race is narrowed"
    : "setup calls and files are dropped, so the calls below may run without them, and a race is narrowed. On real data, arguments are never changed";
}

export const minimizeKind: Kind = {
  recognises: (document) => document.minimize !== undefined,
  async load(document, workspace, file) {
    const minimize = readField(document, "minimize", minimizeSchema, file);
    const { id, budget = DEFAULT_BUDGET } = minimize;
    const found = findCase(id, workspace);
    const one = found.case;
    if (isCommand(one) && !one.command.input)
      throw new UserError(`The command of ${id} has no input to shrink. Give it one, use {{input}}, and repeat it.`);
    if (!isCommand(one) && !one.scenario)
      throw new UserError(`${id} needs no call, so there is nothing to shrink. Make a regression of it with regress.`);
    const rounds = minimize.repeats ?? roundsOf(one, MISS);
    const confirming = Math.max(rounds, 5);
    const { digest, title, isolated, review, inputs } = await planCase(withRounds(one, rounds), workspace);
    return {
      kind: "minimize",
      digest: sha256(canonical({ minimize: digest, id, budget, version: PLAN_VERSION })),
      title,
      isolated,
      inputs,
      record: { minimize },
      review: () =>
        `${review()}\n\nMinimizes ${named(id)}: all of the above runs once as it is, then for each of at most ${count(budget, "candidate")}, ` +
        `in which ${whatShrinks(one, isolated)}. The smallest is confirmed in ${count(confirming, "round")}.`,
      async prepare() {
        const { minimizeJob } = await import("./job.js");
        return minimizeJob(found, { id, budget, rounds, confirming, isolated }, workspace);
      },
    };
  },
};
