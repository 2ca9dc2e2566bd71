import type { RunRow } from "../../../store/runs.js";
import type { Store } from "../../../store/store.js";
import type { TrialRow } from "../../../store/trials.js";
import { groupOf } from "../../engine/jobs/shard/group.js";
import type { Finding } from "../../engine/model/finding.js";
import { fileOfRun } from "../../engine/query/run.js";
import { mergeShards } from "../../engine/report/merge.js";
import { ciStatusOf, type ReportedFinding, type ReportedTrial, type Section } from "../../engine/report/report.js";
import { stateDifferenceOf } from "../../engine/report/state.js";
import { timelineOf } from "../../engine/report/timeline.js";
import { findingsOf, resultOf } from "../result.js";

export function trialOf({ id, label, verdict, reason, ms }: TrialRow, findings: readonly Finding[]): ReportedTrial {
  const checks = verdict === "fail" ? (reason?.split(", ") ?? []) : [];
  // A finding lists only its first trials. A later one names the check as its reason.
  const shown = findings.filter(
    ({ trials, trialCount, check, scenario, faults, fingerprint }) =>
      trials.includes(id) ||
      (trialCount > trials.length &&
        checks.includes(check) &&
        (scenario === label.scenario || fingerprint.split(":")[2] === "*") &&
        (label.fault === undefined || faults.includes(label.fault))),
  );
  const errors = shown.filter(({ level }) => level === "error");
  return {
    id,
    ...label,
    verdict: verdict ?? "inconclusive",
    reason: verdict ? (reason ?? undefined) : "It did not end.",
    ms: ms ?? undefined,
    findings: shown.map((finding) => finding.id),
    accepted:
      (verdict === "fail" && errors.length > 0 && errors.every((one) => one.accepted !== undefined)) || undefined,
  };
}

export function reportedFinding({
  proof: _proof,
  cause: _cause,
  signatures: _signatures,
  ...told
}: Finding): ReportedFinding {
  return told;
}

/** One run by itself, even if it is a shard. Without `withEvents`, its findings have no timeline, and no event is read. */
export function runSection(store: Store, run: RunRow, withEvents: boolean = true): Section {
  const result = resultOf(store, run, { surface: "cli" });
  const { kind, target, digest, evidence, server, protocol, transport, ms, tools, notTested, gone } = result;
  const verdict = result.verdict ?? "inconclusive";
  const findings = findingsOf(store, run.id);
  return {
    ...{ id: run.id, kind, target, verdict, standing: ciStatusOf(verdict) },
    reason: run.status === "running" ? "The run is still going on." : result.reason,
    details: result.details ?? [],
    file: fileOfRun(store, run),
    ...{ digest, evidence, server, protocol, transport, started: new Date(run.startedAt).toISOString(), ms },
    trials: Array.from(store.trials.each(run.id), (trial) => trialOf(trial, findings)),
    findings: findings.map((finding) => ({
      ...reportedFinding(finding),
      ...(withEvents && { timeline: timelineOf(store, finding), state: stateDifferenceOf(store, finding) }),
    })),
    ...{ tools, notTested, gone },
  };
}

/** A run; or, for a shard, the whole run that it is part of. */
export function wholeSection(store: Store, run: RunRow, withEvents: boolean = true): Section {
  const own = runSection(store, run, withEvents);
  const group = groupOf(store, run);
  return group
    ? mergeShards(own, group, (one) => (one.run.id === run.id ? own : runSection(store, one.run, withEvents)))
    : own;
}
