// The shards of a run, told as the one run that they stand for.

import { canonical, sha256 } from "../base/json.js";
import { groupBy } from "../base/lists.js";
import { count } from "../base/quote.js";
import { FAULTS } from "../faults/list.js";
import { type Group, type Member, missingText } from "../jobs/shard/group.js";
import { failsRun, UNCLEAR } from "../model/finding.js";
import type { NotTested, ToolSummary } from "../model/summary.js";
import { worstFirst } from "../query/causes.js";
import { CLAIMS } from "../run/claims.js";
import { claimOf, Outcomes, resultOfRow, runVerdict, wasTested } from "../run/verdict.js";
import type { ReportedFinding, ReportedTrial, Section } from "./report.js";

function groupsBy<T>(items: readonly T[], key: (item: T) => string): Array<[T, ...T[]]> {
  return [...groupBy(items, key).values()];
}

/** One cause is one finding. It is told by its gravest and plainest sighting, as in an unsplit run. */
function mergeFindings(all: readonly ReportedFinding[]): ReportedFinding[] {
  const rank = (finding: ReportedFinding): number =>
    (failsRun(finding) ? 0 : finding.accepted === undefined ? 1000 : 2000) +
    (finding.level === "error" ? 0 : 100) +
    FAULTS.findIndex(({ name }) => name === finding.fault);
  const ranked = [...all].sort((a, b) => rank(a) - rank(b));
  const merged = groupsBy(ranked, ({ fingerprint }) => fingerprint).map((same) => ({
    ...same[0],
    trials: same.flatMap(({ trials = [] }) => trials),
    trialCount: same.reduce((sum, { trialCount = 0 }) => sum + trialCount, 0),
    faults: [...new Set(same.flatMap(({ faults = [] }) => faults))],
  }));
  return worstFirst(merged);
}

/** The controls ran in every shard. What the faults showed is a yes only if the whole run tested it. */
function mergeTools(
  all: readonly ToolSummary[],
  outcomes: Outcomes,
  findings: readonly ReportedFinding[],
): ToolSummary[] {
  return groupsBy(all, ({ tool }) => tool).map((same) => {
    const seen = { ...same[0].seen };
    for (const key of Object.keys(seen) as Array<keyof typeof seen>) {
      const claim: { faults: string[]; checks: string[] } | undefined =
        key === "readOnly" || key === "idempotent" ? undefined : CLAIMS[key];
      const own = outcomes.where(({ fault, control }) =>
        claim ? claim.faults.includes(fault ?? "") : control === "twice",
      );
      const hasTwoReadings = findings.some(
        ({ check, fingerprint, faults = [] }) =>
          fingerprint.endsWith(UNCLEAR) &&
          claim?.checks.includes(check) &&
          faults.some((fault) => claim.faults.includes(fault)),
      );
      const answers = same.map((one) => one.seen[key]);
      seen[key] = claimOf(own, answers.includes("no"), answers.includes("yes") && !hasTwoReadings);
    }
    return { ...same[0], seen };
  });
}

/** The trials of the layout that no shard has, with why. */
function absentFrom(trials: readonly ReportedTrial[], { layout, missing, of }: Group): ReportedTrial[] {
  const key = ({ scenario, fault, variant }: Partial<ReportedTrial>): string => canonical({ scenario, fault, variant });
  const present = new Set(trials.map(key));
  return layout
    .filter((trial) => !present.has(key(trial)))
    .map((trial) => ({
      ...trial,
      verdict: "inconclusive",
      reason: `Shard ${trial.shard} of ${of} ${missing.includes(trial.shard) ? "is missing" : "did not get to it"}.`,
      findings: [],
    }));
}

function notTestedOf(absent: readonly ReportedTrial[]): NotTested[] {
  return groupsBy(absent, ({ scenario, shard }) => canonical({ scenario, shard })).map((same) => ({
    what: `${[...new Set(same.map(({ fault }) => fault))].join(", ")}${same[0].scenario ? ` on ${same[0].scenario}` : ""}`,
    verdict: "inconclusive",
    reason: same[0].reason ?? "",
  }));
}

/** `named` is the shard that was asked for; `sectionOf` tells one shard alone. */
export function mergeShards(named: Section, group: Group, sectionOf: (member: Member) => Section): Section {
  const parts = group.members.map((member) => ({ ...member.record, section: sectionOf(member) }));
  const sections = parts.map(({ section }) => section);
  const sightings = sections.flatMap((section) => section.findings);
  const findings = mergeFindings(sightings);
  const kept = new Map(findings.map(({ fingerprint, id }) => [fingerprint, id]));
  const renamed = new Map(sightings.map(({ id, fingerprint }) => [id, kept.get(fingerprint) ?? id]));
  const ran = parts.flatMap(({ index, section }) =>
    section.trials.map((trial) => ({
      ...trial,
      shard: index,
      findings: trial.findings.map((id) => renamed.get(id) ?? id),
    })),
  );
  const absent = absentFrom(ran, group);
  const missing = missingText(group);
  const inconclusiveShard = parts.find(({ section }) => section.standing === "inconclusive");
  const whole = !missing && absent.length === 0;
  const outcomes = new Outcomes([...ran, ...absent].map((trial) => resultOfRow(trial, trial.verdict, trial.reason)));
  const { verdict: standing, reason } = runVerdict({
    outcomes,
    findings,
    stopped: !whole || inconclusiveShard !== undefined,
  });
  const certain = whole && !inconclusiveShard && wasTested(outcomes.where());
  const inconclusiveReason =
    inconclusiveShard &&
    `Shard ${inconclusiveShard.index}: ${inconclusiveShard.section.reason ?? "it is inconclusive."}`;
  const runs = parts.map(({ index, section }) => ({ index, run: section.id, verdict: section.verdict }));
  const gone = parts.flatMap((part) => part.gone).filter((fingerprint) => certain && !kept.has(fingerprint));
  const untested = [...notTestedOf(absent), ...sections.flatMap(({ notTested }) => notTested)];
  return {
    ...named,
    verdict: standing,
    standing,
    reason: missing
      ? `${missing} Import every shard's bundle, and report again.`
      : (inconclusiveReason ?? absent[0]?.reason ?? (standing === "pass" ? named.reason : reason)),
    details: [
      `${runs.length} of ${count(group.of, "shard")}: ${runs.map(({ index, verdict }) => `shard ${index} (${verdict})`).join(", ")}. Each ran its own controls.`,
      ...group.passedOver,
    ],
    evidence: whole ? sha256(canonical(sections.map(({ evidence }) => evidence))) : undefined,
    started: sections.map(({ started }) => started).sort()[0],
    ms: Math.max(...sections.map(({ ms }) => ms)),
    shards: { of: group.of, runs, missing: group.missing },
    trials: [...ran, ...absent],
    findings,
    tools: mergeTools(
      sections.flatMap(({ tools }) => tools),
      outcomes,
      findings,
    ),
    notTested: groupsBy(untested, canonical).map(([first]) => first),
    gone: [...new Set(gone)],
  };
}
