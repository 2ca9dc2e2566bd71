// Which of a tool's trials a check makes first, and which it can do without.
import type { TrialLabel } from "../../../../store/trials.js";
import type { Learnt } from "../../explore/explorer.js";
import { caseOf } from "../../faults/fault.js";
import { faultNamed } from "../../faults/list.js";
import { type Finding, failsRun } from "../../model/finding.js";
import { isAboutData } from "../../query/causes.js";
import type { FaultTrial } from "../../run/schedule.js";

/** What can lose data or mishandle an API. The rest is much the same for every tool of one server. */
export function isOfData({ fault: { name, needs }, variant }: FaultTrial, { effect, isContested }: Learnt): boolean {
  if (isContested) return name === "race";
  if (needs?.includes("upstream") || (name === "race" && !variant)) return true;
  if (!effect) return false;
  const stopsMidWrite = name === "kill" ? variant !== "after-request" : name === "race" && variant !== "alongside";
  return name === "lost-reply" || name === "awkward-text" || (stopsMidWrite && !effect.isRemote);
}

export function isLabelOfData({ fault: name, variant }: TrialLabel, one: Learnt): boolean {
  const fault = faultNamed(name);
  return fault !== undefined && isOfData({ fault, variant }, one);
}

/** Once overlapping calls are known to lose data, the many trials of unlike calls would only say so again. */
export function repeatsKnownLoss({ fault, variant }: FaultTrial, findings: readonly Finding[]): boolean {
  return (
    caseOf(fault, variant)?.tool === "alongside" &&
    findings.some((one) => failsRun(one) && isAboutData(one) && (one.fault === "race" || one.fault === fault.name))
  );
}
