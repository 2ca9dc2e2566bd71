import type { TrialLabel } from "../../../../store/trials.js";
import { quoteEnd } from "../../base/quote.js";
import type { RunWriter, TrialWriter } from "../../run/writer.js";
import { exitText, type Judged, type Shown } from "../command/judge.js";
import type { CommandRunner } from "../command/runner.js";

/** A build that works tests nothing, so only one that does not is kept as a trial, for its output. */
function keptIfFailed(writer: RunWriter, label: TrialLabel): TrialWriter {
  const events: Array<Parameters<TrialWriter["event"]>> = [];
  return {
    id: "",
    event: (...event) => events.push(event),
    end(verdict, reason) {
      if (verdict === "pass") return;
      const trial = writer.trial(label);
      for (const event of events) trial.event(...event);
      trial.end(verdict, reason);
    },
  };
}

/** Builds the revision `name`. Returns why that failed, if it did. */
export async function buildFailure(
  runner: CommandRunner,
  writer: RunWriter,
  name: string,
): Promise<string | undefined> {
  const judge = ({ exit, stdout, stderr }: Shown): Judged => {
    if (exit?.code === 0) return { verdict: "pass" };
    const said = quoteEnd(runner.redactor.text(stderr.trim() || stdout.trim()), 200);
    return { verdict: "skipped", reason: `The build ${exit ? `failed (${exitText(exit)})` : "timed out"}: ${said}` };
  };
  const { scratch, signal } = writer;
  const trial = (label: TrialLabel): TrialWriter => keptIfFailed(writer, label);
  const built = await runner.trial({ scratch, signal, trial }, { step: name, variant: `build of ${name}` }, judge);
  return built.verdict === "pass" ? undefined : writer.text(built.reason ?? "");
}
