// The phrases that the formats share. They are plain text, which each format escapes in its own way.
import type { TrialLabel, TrialVerdict } from "../../../store/trials.js";
import { count, duration } from "../base/quote.js";
import { failsRun } from "../model/finding.js";
import type { Review } from "../query/review.js";
import type { ReportedFinding, ReportedTrial, Section } from "./report.js";

export type Pair = [label: string, text: string];

const present = (pairs: Array<[string, string | undefined]>): Pair[] => pairs.filter((pair): pair is Pair => !!pair[1]);

export function countsOf(trials: readonly ReportedTrial[]): Record<TrialVerdict, number> {
  const counts = { pass: 0, fail: 0, inconclusive: 0, skipped: 0 };
  for (const { verdict } of trials) counts[verdict]++;
  return counts;
}

export function tallyOf({ trials, findings, calls, ms }: Section): string {
  const counts = Object.entries(countsOf(trials)).flatMap(([verdict, amount]) =>
    amount ? `${amount} ${verdict}` : [],
  );
  const errors = findings.filter(failsRun).length;
  const warnings = findings.filter(({ level }) => level === "warning").length;
  return [
    calls
      ? count(calls.length, "request")
      : `${count(trials.length, "trial")}${counts[0] ? ` (${counts.join(", ")})` : ""}`,
    errors > 0 && count(errors, "error"),
    warnings > 0 && count(warnings, "warning"),
    duration(ms),
  ]
    .filter(Boolean)
    .join(" · ");
}

export function procedureOf({ fault, control }: TrialLabel): string {
  return fault ?? (control ? `control ${control}` : "trial");
}

export function trialName(trial: TrialLabel & { shard?: number }): string {
  const { variant, round, step, control, shard } = trial;
  // Every shard runs the controls. Other trials keep their names however the run is split.
  return [procedureOf(trial), variant, step, round && `round ${round}`, control && shard && `shard ${shard}`]
    .filter(Boolean)
    .join(" · ");
}

export function placeOf({ scenario, fault, variant }: ReportedFinding): string {
  return [scenario, fault && `under ${fault}`, fault && variant && `(${variant})`].filter(Boolean).join(" ");
}

export function levelOf({ level, accepted }: ReportedFinding): string {
  return accepted === undefined ? level : `accepted ${level}`;
}

export function findingFacts(finding: ReportedFinding): Pair[] {
  const { rounds, faults = [] } = finding;
  return present([
    ["Expected", finding.expected],
    ["Observed", finding.observed],
    ["Rate", rounds && rounds.of > 1 ? `${rounds.seen} of ${rounds.of} rounds` : undefined],
    ["Faults", faults.length > 1 ? faults.join(", ") : undefined],
    ["Basis", finding.basis],
    ["Fix", finding.fix],
    ["Accepted", finding.accepted],
    ["Fingerprint", finding.fingerprint],
  ]);
}

export function findingText(finding: ReportedFinding): string[] {
  return [
    [levelOf(finding), finding.check, placeOf(finding), finding.id].filter(Boolean).join(" · "),
    finding.summary,
    ...findingFacts(finding).map(([label, text]) => `${label}: ${text}`),
  ];
}

export function sectionFacts(section: Section): Pair[] {
  const { server, protocol, transport, shards } = section;
  return present([
    [section.calls ? "Recording" : "Run", shards?.runs.map(({ run }) => run).join(", ") ?? section.id],
    ["File", section.file],
    ["Server", protocol ? `${server ?? "unnamed"}, protocol ${protocol} over ${transport}` : server],
    ["Started", section.started],
    ["Digest", section.digest],
    ["Evidence", section.evidence],
  ]);
}

/** Why a section has its verdict, in one line. */
export function verdictText(section: Section): string {
  return `${section.verdict}: ${section.reason ?? tallyOf(section)}`;
}

export function reviewTally({ conversations, sourceOfTruth, resent, failed }: Review): string[] {
  const turns = conversations.flatMap((one) => one.turns);
  const specs = new Set(sourceOfTruth.map(({ file }) => file)).size;
  return [
    count(turns.length, "turn"),
    count(
      turns.reduce((sum, { calls }) => sum + calls.length, 0),
      "call",
    ),
    `${failed.length} failed`,
    ...(resent.length > 0 ? [`${resent.length} sent again`] : []),
    ...(specs > 0 ? [`${count(specs, "specification file")} changed`] : []),
  ];
}
