// Which faults a matrix has, and the verdict on each.
import { count, duration, named, quote, quoteEnd } from "../../base/quote.js";
import { type Judgement, judgeClient } from "../../checks/client/judge.js";
import { hint } from "../../model/mcp.js";
import type { Recording } from "../../model/recording.js";
import type { TestVerdict } from "../../model/summary.js";
import { looksReadOnly } from "../../plan/draft/names.js";
import { toolsSeen } from "../../protocol/recorded-calls.js";
import { CLIENT_FAULTS } from "../faults/list.js";
import type { Miss } from "../replay/miss.js";
import { type ClientRun, exitText } from "./client.js";

/** After these a gateway has no server any more, and may well end. */
const FATAL = ["disconnect", "version-mismatch", "capability-mismatch"];
/** The server answered every call of the tool with an error. */
const REFUSALS = ["tool-error", "rpc-error"];
/** No usable answer comes in time. A gateway may leave it to its own client to give up. */
const SILENCES = ["latency", "timeout", "truncated-reply", "wrong-id"];

export interface MatrixRow {
  /** As `replay --fault` takes it, or `control`. */
  fault: string;
  verdict: TestVerdict | "skipped";
  reason?: string;
  /** How the client ended. Under a fault, any exit is legal. */
  exit?: string;
  /** The checks that were put to the test, and passed. */
  passed: string[];
  findings: Array<Pick<Judgement["findings"][number], "check" | "level" | "summary" | "fix" | "events">>;
  recordings: string[];
}

/** What one run of the client left. */
export interface Observed extends ClientRun {
  recordings: Recording[];
  misses: readonly Miss[];
}

/**
 * Every fault, aimed at the first tool whose repeat could do harm: a client that gave up at an earlier call would never
 * reach it. `timeout` is then aimed at each other such tool. One that acts on a request which the control did not make is skipped.
 */
export function faultsAfter(control: readonly Recording[], source: Recording): Array<{ fault: string; skip?: string }> {
  const calls = control.flatMap((recording) => recording.calls);
  const listed = toolsSeen(calls) ?? toolsSeen(source.calls) ?? [];
  const tools = calls.flatMap(({ tool }) => (tool ? (listed.find(({ name }) => name === tool) ?? { name: tool }) : []));
  const unsafe = tools.filter((tool) => !hint(tool, "readOnlyHint") && !hint(tool, "idempotentHint"));
  const writers = new Set(unsafe.filter((tool) => !looksReadOnly(tool)).map(({ name }) => name));
  const [aim = (unsafe[0] ?? tools[0])?.name, ...others] = writers;
  const rows = CLIENT_FAULTS.map(({ name, methods, takes }) => ({
    // A marker must come early, so that there are later calls to carry it.
    fault: takes.includes("tool") && !name.startsWith("canary") ? `${name}:tool=${aim}` : name,
    skip:
      methods && !calls.some(({ method }) => methods.includes(method))
        ? `In the control, the client never sent ${methods.join(" or ")}.`
        : undefined,
  }));
  return [...rows, ...others.map((tool) => ({ fault: `timeout:tool=${tool}` }))];
}

const stillAtWork = (timeoutMs: number): string =>
  `The client was still at work after ${duration(timeoutMs)}. If it has a longer time limit of its own, raise --timeout-ms.`;

function controlProblem(
  { exit, problem, gateway, recordings, misses }: Observed,
  timeoutMs: number,
): string | undefined {
  const said = problem ? ` It said: ${quoteEnd(problem, 600)}` : "";
  if (recordings.length === 0)
    return `The client never connected. Tell it where the server is, with {{url}}, {{sseUrl}}, {{server}} or {{config}} in its command, or from $SHAKEDOWN_URL.${said}`;
  const miss = misses.find(({ method }) => method === "tools/call") ?? (problem === undefined ? undefined : misses[0]);
  if (miss) return `${miss.message} Record this client's own calls, or choose another --match.`;
  if (!exit && !gateway) return stillAtWork(timeoutMs);
  if (problem !== undefined) return `It fails with no fault${exit && !gateway ? ` (${exitText(exit)})` : ""}.${said}`;
  if (recordings.every(({ calls }) => calls.every(({ tool }) => tool === undefined)))
    return "The client called no tool. For a gateway that waits for a client of its own, add --gateway.";
  return undefined;
}

function rowOf(fault: string, { exit, gateway, recordings }: Observed): Omit<MatrixRow, "verdict"> {
  const ending =
    gateway && !gateway.hasExited ? `${count(gateway.succeeded.length, "call")} ok` : exit && exitText(exit);
  return { fault, exit: ending, passed: [], findings: [], recordings: recordings.map(({ id }) => id) };
}

export function controlRow(observed: Observed, timeoutMs: number): MatrixRow {
  const reason = controlProblem(observed, timeoutMs);
  return { ...rowOf("control", observed), verdict: reason ? "inconclusive" : "pass", reason };
}

/** What only a gateway's own client can see. Each has a legal reading, so none is an error. */
function gatewayFindings(name: string, { gateway, exit, recordings }: Observed): MatrixRow["findings"] {
  const calls = recordings.flatMap((recording) => recording.calls);
  const hidden = gateway?.succeeded.find((tool) => {
    const sent = calls.filter((call) => call.tool === tool);
    return REFUSALS.includes(name) && sent.length > 0 && sent.every(({ faults }) => faults.length > 0);
  });
  const findings = [
    hidden !== undefined && {
      check: "false-success",
      summary: `The server refused every call to ${named(hidden)}, and the gateway answered one with a success.`,
      fix: "Pass the error on, with isError.",
    },
    gateway?.hasExited &&
      exit &&
      !FATAL.includes(name) && {
        check: "crash",
        summary: `The gateway ended (${exitText(exit)}) while its client was waiting.`,
        fix: "Answer the call with an error, and go on serving.",
      },
  ];
  return findings.flatMap((finding) => (finding ? { ...finding, level: "warning" as const, events: [] } : []));
}

function unendedText(name: string, { exit, gateway }: Observed, timeoutMs: number): string | undefined {
  if (!gateway) return exit ? undefined : stillAtWork(timeoutMs);
  if (gateway.unanswered === undefined || gateway.hasExited || SILENCES.includes(name)) return undefined;
  return `The gateway had not answered ${named(gateway.unanswered)} after ${duration(timeoutMs)}, though it had no more to wait for from its server. If it retries for longer, raise --timeout-ms.`;
}

/** A pass: the fault fired, the client came to an end by itself, and no check found an error in all that it sent. */
export function faultRow(fault: string, observed: Observed, timeoutMs: number): MatrixRow {
  const { recordings } = observed;
  const { findings, passed, fired, verdict } = judgeClient(recordings);
  const name = fault.replace(/[:,].*/s, "");
  const unfinished = recordings.find(({ status }) => status !== "finished");
  const reason = !fired[name]
    ? `The fault never fired: no request matched ${quote(fault)}.`
    : (unendedText(name, observed, timeoutMs) ??
      (unfinished && `${unfinished.id} is ${unfinished.status}, so its end is missing.`));
  return {
    ...rowOf(fault, observed),
    verdict: verdict === "fail" ? "fail" : reason ? "inconclusive" : "pass",
    reason,
    passed,
    findings: [
      ...findings.map(({ check, level, summary, fix, events }) => ({ check, level, summary, fix, events })),
      ...gatewayFindings(name, observed),
    ],
  };
}
