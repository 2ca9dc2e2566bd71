import { basename } from "node:path";
import type { History } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import { CONDUIT } from "../process/conduit.js";
import { platform } from "../process/platform.js";
import type { RunContext } from "../trial/run-context.js";
import type { Lacks } from "./schedule.js";
import type { Untested } from "./verdict.js";

/** A plan that names a fault does not pass on a system that cannot run it: elsewhere it might fail. */
function unavailable({ faults }: Plan, reason: string): Untested {
  if (faults === "default") return { verdict: "skipped", reason };
  return { verdict: "inconclusive", reason: `${reason} Run it on another system, or leave it out of faults.` };
}

/** What faults cannot do to this target, once a control has connected to it. */
export function lacksOf({ plan, dialect, isolated }: RunContext, control: History | undefined): Lacks {
  const { command, url } = plan.target;
  const conduit = [basename(command ?? ""), ...(control?.processes ?? [])].find((name) => CONDUIT.test(name));
  const outside = conduit && `The server runs outside the process tree, behind ${conduit}.`;
  const process =
    command === undefined ? "Shakedown did not start this server. Give its command, with {{port}}." : outside;
  const http = url === undefined ? "It needs HTTP, and the target is on stdio." : undefined;
  return {
    pipes: url === undefined ? undefined : "It needs stdio, and the target is on HTTP.",
    process,
    scratch: isolated
      ? undefined
      : `It never runs on real data. ${plan.upstream?.forward ? "Remove upstream.forward" : "Point the target's data at {{dir}}"}.`,
    previous: plan.target.previous ? undefined : "It needs the version to upgrade from. Give target.previous.",
    upstream: plan.upstream
      ? undefined
      : 'It needs a stand-in for the API. Add "upstream": {} to the plan, or --upstream.',
    signals:
      process ??
      (platform.signals ? undefined : unavailable(plan, "It needs POSIX signals, which Windows does not have.")),
    http,
    "streamable-http":
      http ?? (dialect.transport === "sse" ? "It needs Streamable HTTP, and the target is on SSE." : undefined),
  };
}
