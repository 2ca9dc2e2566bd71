import { canonical, sha256 } from "../../base/json.js";
import { groupBy } from "../../base/lists.js";
import type { ClientAttempt, ClientHistory } from "../../model/recording.js";
import { alteredText, type Recording } from "../../model/recording.js";
import type { TestVerdict } from "../../model/summary.js";
import { questionOf } from "../../protocol/messages.js";
import { toolsSeen } from "../../protocol/recorded-calls.js";
import type { ClientViolation } from "./check.js";
import { CLIENT_CHECKS } from "./list.js";

export interface Judgement {
  verdict: TestVerdict;
  findings: Array<ClientViolation & { check: string }>;
  passed: string[];
  notTested: Array<{ what: string; reason: string }>;
  /** How often each fault acted. */
  fired: Record<string, number>;
}

function historyOf(recordings: readonly Recording[]): ClientHistory {
  const attempts = recordings.flatMap((recording) =>
    recording.calls.map((call): ClientAttempt => ({ ...call, recording, id: `${recording.id}.${call.request.seq}` })),
  );
  const series = groupBy(attempts, ({ method, request }) => sha256(canonical([method, questionOf(request.message)])));
  return { recordings, attempts, series: [...series.values()], tools: toolsSeen(attempts) };
}

/** Judges the client of some recordings, given in the order of its connections. */
export function judgeClient(recordings: readonly Recording[]): Judgement {
  const history = historyOf(recordings);
  const results = CLIENT_CHECKS.map((check) => {
    const findings = check.find(history).map((violation) => ({ check: check.name, ...violation }));
    return { what: check.name, findings, reason: findings.length > 0 ? undefined : check.untested?.(history) };
  });
  const fired: Record<string, number> = {};
  for (const fault of history.attempts.flatMap(({ faults }) => [...new Set(faults.map((one) => one.fault))]))
    fired[fault] = (fired[fault] ?? 0) + 1;
  const asked = new Set(
    recordings.flatMap(({ header }) => header.faults ?? []).map((typed) => typed.replace(/[:,].*/s, "")),
  );
  const gaps = [
    ...[...asked]
      .filter((name) => !fired[name])
      .map((what) => ({ what, reason: "The fault never fired: no request matched it." })),
    ...recordings.flatMap((recording) => {
      if (recording.altered !== undefined) return [{ what: recording.id, reason: alteredText(recording) }];
      return recording.status === "finished"
        ? []
        : [{ what: recording.id, reason: `Its status is ${recording.status}, so the end is missing.` }];
    }),
  ];
  const findings = results.flatMap((result) => result.findings);
  const isOpen = gaps.length > 0 || results.every(({ reason }) => reason !== undefined);
  return {
    verdict: findings.some(({ level }) => level === "error") ? "fail" : isOpen ? "inconclusive" : "pass",
    findings,
    passed: results.filter((result) => result.findings.length === 0 && !result.reason).map(({ what }) => what),
    notTested: [...gaps, ...results.flatMap(({ what, reason }) => (reason ? [{ what, reason }] : []))],
    fired,
  };
}
