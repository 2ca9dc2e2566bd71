import { clip } from "../../engine/base/quote.js";
import { judgeClient } from "../../engine/checks/client/judge.js";
import { alteredText, type Call, type Recording } from "../../engine/model/recording.js";
import { answerText, introduction, latencyOf } from "../../engine/protocol/recorded-calls.js";
import type { ReportedCall, Section } from "../../engine/report/report.js";
import { callId, callTitle } from "../views/recording.js";

const LONGEST_ANSWER = 300;

type Judged = Pick<Section, "verdict" | "standing" | "reason"> &
  Partial<Pick<Section, "findings" | "notTested" | "details">>;

/** Only a client that was put under faults has a verdict. */
function judgementOf(recording: Recording): Judged {
  if (recording.altered !== undefined)
    return { verdict: "inconclusive", standing: "inconclusive", reason: alteredText(recording) };
  if (!recording.header.faults?.length)
    return {
      verdict: "recorded",
      standing: "skipped",
      reason: "It was recorded under no fault, so nothing is judged.",
    };
  const { verdict, findings, notTested, passed } = judgeClient([recording]);
  const doubt = verdict === "inconclusive" ? ` ${notTested[0]?.reason ?? ""}` : "";
  return {
    verdict,
    standing: verdict,
    reason: `The verdict is on the client, under ${recording.header.faults.join(", ")}.${doubt}`,
    details: passed.length > 0 ? [`Passed: ${passed.join(", ")}.`] : [],
    findings: findings.map(({ events, ...finding }, index) => ({
      ...finding,
      id: `${recording.id}-${index + 1}`,
      observed: `In ${events.join(", ")}.`,
      fingerprint: `${finding.check}:${recording.name}:${index + 1}`,
    })),
    notTested: notTested.map((one) => ({ ...one, verdict: verdict === "inconclusive" ? verdict : "skipped" })),
  };
}

function reportedCall(recording: Recording, call: Call): ReportedCall {
  return {
    id: callId(recording, call),
    at: call.request.at,
    title: callTitle(call),
    outcome: call.outcome,
    ms: latencyOf(call),
    answer: call.tool !== undefined || call.outcome !== "ok" ? clip(answerText(call), LONGEST_ANSWER) : "",
    faults: [...new Set(call.faults.map(({ fault }) => fault))],
  };
}

/** `listed`: the calls that it shows. */
export function recordingSection(recording: Recording, listed: readonly Call[] = recording.calls): Section {
  const { id, name, status, header, ms, calls } = recording;
  const { details = [], ...judged } = judgementOf(recording);
  const server = introduction(calls).serverInfo.name;
  return {
    ...{ id, kind: "recording", target: name, trials: [], findings: [], tools: [], notTested: [], gone: [] },
    ...judged,
    details: status === "finished" ? details : [...details, `Its status is ${status}, so the end is missing.`],
    server: typeof server === "string" ? clip(server, 80) : undefined,
    started: header.time,
    ms,
    calls: listed.map((call) => reportedCall(recording, call)),
  };
}
