// Gives a trial its stand-in API.
import { isNumeric, stringifyJson } from "../base/json.js";
import { messageOf } from "../base/user-error.js";
import { Inconclusive } from "../model/event.js";
import { toolOf } from "../model/history.js";
import { hint } from "../model/mcp.js";
import { valuesIn } from "../oracle/words.js";
import type { Occasion } from "../upstream/api.js";
import type { UpstreamNetwork } from "../upstream/network.js";
import type { StandIn } from "../upstream/stand-in.js";
import type { Trial } from "./trial.js";

function occasionOf({ history, reader }: Trial): Occasion {
  const sent = history.calls.filter(({ attempts }) => attempts.length > 0);
  const inFlight = sent.filter(({ attempts }) => !attempts.at(-1)?.reply && !attempts.at(-1)?.cancelled);
  const calls = inFlight.length > 0 ? inFlight : sent.slice(-1);
  const hasToken = calls.some((call) => stringifyJson(call.arguments).includes(call.token));
  const given = calls
    .flatMap((call) => valuesIn(call.arguments))
    .filter((value) => typeof value === "string" || isNumeric(value));
  return {
    reading: reader.isAsking,
    readOnlyCall: calls.length > 0 && calls.every(({ tool }) => hint(toolOf(history, tool), "readOnlyHint")),
    given: hasToken || calls.length === 0 ? undefined : given,
  };
}

/** The caller releases it. */
export async function openStandIn(trial: Trial, network: UpstreamNetwork): Promise<StandIn> {
  const { context, history, historyWriter, signal } = trial;
  const { upstream = {}, limits } = context.plan;
  const standIn = new (await import("../upstream/stand-in.js")).StandIn({
    upstream,
    network,
    signal,
    forward: context.forward,
    redactor: context.redactor,
    lookup: trial.caller.lookup(),
    timeoutMs: limits.timeoutMs,
    keepsAnswers: history.label.control === "once",
    occasion: () => occasionOf(trial),
    learn: (secrets) => context.redactor.learnInTrial(secrets, history),
    record: (event) => historyWriter.record(event),
    abort: (reason) => trial.abort(reason),
  });
  await standIn.open().catch((error) => {
    throw new Inconclusive(`The stand-in cannot listen: ${messageOf(error)}`);
  });
  historyWriter.record({
    kind: "stand-in",
    confined: network.confined,
    madeUp: context.madeUp,
    timeoutMs: limits.timeoutMs,
  });
  return standIn;
}
