// What every format is written from. Any string in it may be a target's or a bundle's, so formats escape them all.
import type { KeyObject } from "node:crypto";
import type { Store } from "../../../store/store.js";
import type { TrialLabel, TrialVerdict } from "../../../store/trials.js";
import { UserError } from "../base/user-error.js";
import type { Finding } from "../model/finding.js";
import type { Environment } from "../model/plan.js";
import type { NotTested, ToolSummary } from "../model/summary.js";
import type { Moment } from "../query/moments.js";

/** How something counts in CI. Only `pass` may look green. A JSON report calls it `standing`. */
export type CiStatus = TrialVerdict;

export interface ReportedTrial extends TrialLabel {
  /** Absent where it never began. */
  id?: string;
  verdict: TrialVerdict;
  reason?: string;
  ms?: number;
  shard?: number;
  /** The findings that it shows, by id. */
  findings: string[];
  /** It failed, but only by accepted findings. */
  accepted?: boolean;
}

export interface Timeline {
  trial: string;
  /** A number stands for that many events that were left out. */
  moments: Array<Moment | number>;
}

export interface StateDifference {
  /** The healthy trial whose last state is held against the failing one's. */
  against: string;
  lines: Array<{ side: "healthy" | "failing" | "gap"; text: string }>;
  leftOut: number;
}

export type ReportedFinding = Pick<Finding, "id" | "check" | "level" | "summary" | "fingerprint"> &
  Partial<Omit<Finding, "proof" | "cause" | "signatures">> & { timeline?: Timeline; state?: StateDifference };

export interface ReportedCall {
  id: string;
  at: number;
  title: string;
  outcome: string;
  ms?: number;
  answer: string;
  faults: string[];
}

/** One run, the shards of one run, or one recording. */
export interface Section {
  id: string;
  kind: string;
  target: string;
  verdict: string;
  standing: CiStatus;
  reason?: string;
  details: string[];
  /** The plan or regression, from the project root. */
  file?: string;
  digest?: string;
  evidence?: string;
  server?: string;
  protocol?: string;
  transport?: string;
  started?: string;
  ms: number;
  shards?: { of: number; runs: Array<{ index: number; run: string; verdict?: string }>; missing: number[] };
  trials: ReportedTrial[];
  findings: ReportedFinding[];
  tools: ToolSummary[];
  notTested: NotTested[];
  gone: string[];
  calls?: ReportedCall[];
}

export interface Report {
  verdict: string;
  standing: CiStatus;
  runs: Section[];
}

/** What a format may need beside the report. */
export interface Sources {
  /** The project's, from which a section's `file` is named. */
  root: string;
  /** Where the report's evidence is. */
  store?: Store;
  /** Whose credentials must not be in it. */
  environment?: Environment;
  signingKey?: KeyObject;
}

/** A format has no honest way to say what happened. */
export class CannotTell extends UserError {}

/** One file under formats/. It may throw `CannotTell`. */
export interface Format {
  render(report: Report, sources: Sources): string;
}

const WORST_FIRST: readonly CiStatus[] = ["fail", "inconclusive", "skipped", "pass"];

export function worstOf(statuses: readonly CiStatus[]): CiStatus {
  return WORST_FIRST.find((standing) => statuses.includes(standing)) ?? "inconclusive";
}

/** A search that has found its failure has shown one. A verdict that is not known here is no pass. */
export function ciStatusOf(verdict: string): CiStatus {
  if (["pass", "not-reproduced"].includes(verdict)) return "pass";
  return ["fail", "reproduced", "minimized", "found"].includes(verdict) ? "fail" : "inconclusive";
}

export function reportOf(runs: Section[]): Report {
  const standing = worstOf(runs.map((run) => run.standing));
  return { verdict: runs.find((run) => run.standing === standing)?.verdict ?? "inconclusive", standing, runs };
}

/** Stands for a regression that was named and never run. */
export function unfinishedSection(file: string, why: string): Section {
  return {
    ...{ id: "none", kind: "regression", target: file, file, verdict: "inconclusive", standing: "inconclusive" },
    reason: `It was not run. ${why}`,
    ...{ details: [], ms: 0, trials: [], findings: [], tools: [], notTested: [], gone: [] },
  };
}
