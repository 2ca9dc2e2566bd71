import { UserError } from "../../engine/base/user-error.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type PlanFlags, planInput } from "../plan-input.js";

interface Flags extends Pick<PlanFlags, "env" | "confine"> {
  out?: string;
  runner?: string;
}

const NOT_AGAIN =
  "The call did not fail again. Earlier calls that failed are not in its setup, nor is data from before the recording.";

/** Makes a recorded call again. Where it does not fail as it did, its result is printed. */
async function findingOfCall(from: string, invocation: Invocation<Flags>): Promise<string | undefined> {
  const { flags, call, print, context } = invocation;
  const { whyAnotherError } = await import("../../engine/jobs/from-recording/same-error.js");
  let found: string | undefined;
  await call("runPlan", {
    plan: planInput(undefined, { ...invocation, flags: { ...flags, from } }),
    files: [],
    onResult({ data, text }) {
      const finding = data.findings.find(({ level }) => level === "error");
      const error = finding?.observed?.match(/^It is an error: (.*)/s)?.[1];
      const why = finding
        ? error && whyAnotherError(from, error, context.workspace)
        : data.verdict === "pass" && NOT_AGAIN;
      if (finding && !why) found = finding.id;
      else if (!why) print({ data, text });
      else {
        const anyway = finding ? ` To keep this one all the same: shakedown regress ${finding.id}` : "";
        const seen = finding ? `${finding.observed}\n` : "";
        print({
          data: { ...data, verdict: "inconclusive", reason: why },
          text: `INCONCLUSIVE  No regression was written.\n${seen}${why}${anyway}`,
        });
      }
    },
  });
  return found;
}

export async function execute(invocation: Invocation<Flags>): Promise<number> {
  const {
    args: [id = ""],
    flags,
    call,
    print,
  } = invocation;
  const isCall = id.startsWith("rec_");
  if (!isCall && (flags.env || flags.confine))
    throw new UserError("--env and --confine go with a recorded call. A finding has its plan's target.");
  const finding = isCall ? await findingOfCall(id, invocation) : id;
  if (finding === undefined) return EXIT.inconclusive;
  const reply = await call("regress", { finding, out: flags.out, runner: flags.runner });
  print(reply);
  // A regression that does not reproduce proves nothing about a later fix.
  return reply.data.verdict === "reproduced" ? EXIT.passed : EXIT.inconclusive;
}
