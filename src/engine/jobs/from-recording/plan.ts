import { arrayOf, asWritten, type JsonObject, objectOf } from "../../base/json.js";
import { count, named, quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { hint } from "../../model/mcp.js";
import type { Call, Recording } from "../../model/recording.js";
import type { Workspace } from "../../project/workspace.js";
import { paramsOf } from "../../protocol/messages.js";
import { answerText, resultOfCall, toolsSeen } from "../../protocol/recorded-calls.js";
import { openRecording } from "../../proxy/record/recording.js";
import { callNameOf, capturedCall, type Origin, originOf } from "./captured.js";
import { commandFrom } from "./command.js";
import { Links } from "./links.js";
import { Literals } from "./literals.js";
import { targetFrom } from "./target.js";

const MOST_SETUP = 200;

/** `rec_x.12` is a call's id, `rec_x#2` the second tool call, and `rec_x` alone the last that went wrong. */
function locate(from: string, workspace: Workspace): Origin {
  const { source, mark, number } = callNameOf(from);
  const recording = openRecording(workspace, source);
  const calls = recording.calls.filter(({ tool }) => tool !== undefined);
  const call = mark
    ? calls.find(({ n, request }) => (mark === "#" ? n : request.seq) === number)
    : calls.findLast((one) => one.outcome !== "ok");
  if (call) return { recording, call };
  const some = calls.slice(-5).map(({ request, tool }) => `${recording.id}.${request.seq} (${named(tool)})`);
  throw new UserError(
    `${quote(from, 80)} ${mark ? "is not a tool call" : "has no failed tool call"}. ${some.length > 0 ? `Name one, such as ${some.join(", ")}.` : "The recording has none."}`,
  );
}

/** The calls that had succeeded when this one was sent. Where they are too many, those that only read are left out. */
function setupFor({ calls }: Recording, call: Call): Call[] {
  const done = calls.filter(
    (one) =>
      one.tool !== undefined &&
      one.outcome === "ok" &&
      one.request.seq < call.request.seq &&
      resultOfCall(one).resultType !== "input_required",
  );
  const tools = toolsSeen(calls);
  const setup =
    done.length <= MOST_SETUP
      ? done
      : done.filter(
          ({ tool }) =>
            !hint(
              tools?.find(({ name }) => name === tool),
              "readOnlyHint",
            ),
        );
  if (setup.length <= MOST_SETUP) return setup;
  throw new UserError(
    `${setup.length} writing calls come before that one, and a setup holds ${MOST_SETUP}. Record a shorter session, or write the scenario by hand.`,
  );
}

function stepsOf(calls: readonly Call[], literals: Literals): JsonObject[] {
  const links = new Links(literals);
  return calls.map((call) => {
    const step = { tool: call.tool, arguments: links.arguments(objectOf(paramsOf(call.request.message).arguments)) };
    links.returned(resultOfCall(call));
    return step;
  });
}

/** The tool call that `from` names, whether or not its server is known. */
export function recordedCall(from: string, workspace: Workspace): Call {
  const captured = capturedCall(from, undefined, workspace);
  return (captured ? originOf(captured, { command: "" }, workspace) : locate(from, workspace)).call;
}

/** The plain plan that `from` stands for, and what its review should add. The document's other fields prevail. */
export function planFrom({ from, ...given }: JsonObject, workspace: Workspace): { plan: JsonObject; notes: string[] } {
  if (typeof from !== "string") throw new UserError('"from" must be the id of a recorded call, such as "rec_x.12".');
  const captured = capturedCall(from, "command" in given ? "command" : undefined, workspace);
  if (captured?.call.type === "command") return commandFrom(captured, given);
  if ("command" in given)
    throw new UserError(
      `${quote(from, 80)} is no shell command of a conversation. To make a tool call again, use run --from.`,
    );
  const { recording, call, ...origin } = captured
    ? originOf(captured, objectOf(given.target), workspace)
    : locate(from, workspace);
  const literals = new Literals();
  const { target, notes } = targetFrom(recording, { ...origin.entry, ...objectOf(given.target) }, literals, workspace);
  const earlier = setupFor(recording, call);
  const setup = stepsOf([...earlier, call], literals);
  const scenario = { call: setup.pop(), setup, expect: { succeeds: true } };
  const wentWrong = call.outcome !== "ok";
  const leftOut = (call.n ?? 1) - 1 - earlier.length;
  const variables = [...literals.variables];
  return {
    // Faults need a healthy control, which a call that fails by itself cannot give.
    plan: asWritten({
      faults: wentWrong ? [] : undefined,
      ...given,
      target,
      scenarios: [scenario, ...arrayOf(given.scenarios)],
    }),
    notes: [
      `Made from ${recording.id}.${call.request.seq}, recorded as ${call.outcome}, with ${count(earlier.length, "earlier call")} as setup. It expects the call to succeed.`,
      ...(wentWrong && call.reply
        ? [`It failed with ${quote(answerText(call), 300)}. Any other error is not that failure.`]
        : []),
      ...(leftOut > 0 ? [`Left out: ${count(leftOut, "earlier call")} that failed, got no answer or only read.`] : []),
      ...(call.faults.length > 0
        ? [`The recorded call was under the client fault ${call.faults[0]?.fault}, which this plan does not repeat.`]
        : []),
      ...(variables.length > 0
        ? [`The recording holds no secrets. Set ${variables.join(", ")} in Shakedown's environment before the run.`]
        : []),
      ...(origin.notes ?? []),
      ...notes,
    ],
  };
}
