// What a result's rule means, for formats that describe each rule once.
import { CLIENT_CHECKS } from "../checks/client/list.js";
import { CHECKS } from "../checks/list.js";
import { COMMAND_CHECK } from "../model/finding.js";

export interface Rule {
  description: string;
  /** What to do about a result. */
  help: string;
}

const SEE_FINDING =
  "The result says what was expected, what was observed, and how to fix it. Where the run is stored, " +
  "`shakedown inspect FINDING` shows the evidence, and `shakedown regress FINDING` writes a test that fails until it is fixed. " +
  "`shakedown accept FINDING --reason TEXT` lets a known failure stop failing runs.";
const SEE_RUN = "The result gives the reason. `shakedown report RUN` tells the whole run, where it is stored.";

const RULES: ReadonlyMap<string, Rule> = new Map([
  ...CHECKS.map(({ name, summary }) => [name, { description: summary, help: SEE_FINDING }] as const),
  ...CLIENT_CHECKS.map(({ name, summary }) => [name, { description: summary, help: SEE_RUN }] as const),
  [COMMAND_CHECK, { description: "A command that was run many times failed in some of them.", help: SEE_RUN }],
  ["inconclusive", { description: "Something could not be tested, so nothing shows that it works.", help: SEE_RUN }],
  ["failed", { description: "The run failed, with no finding of its own to show.", help: SEE_RUN }],
  ["not-judged", { description: "Nothing was judged, so this is no pass.", help: SEE_RUN }],
]);

/** An imported run may have the findings of a later version's checks. */
export function ruleNamed(name: string): Rule {
  return RULES.get(name) ?? { description: "A check that this version of Shakedown does not have.", help: SEE_RUN };
}
