// A run as its reader sees it. Everything comes from the store, so any process gives the same account.

import { z } from "zod/v3";
import type { RunRow } from "../../store/runs.js";
import type { Store } from "../../store/store.js";
import { objectOf } from "../engine/base/json.js";
import { clip, count } from "../engine/base/quote.js";
import { COMMAND_CHECK, type Finding, failsRun } from "../engine/model/finding.js";
import type { ExploredTool } from "../engine/model/summary.js";
import { groupByCause, isAboutData, worstFirst } from "../engine/query/causes.js";
import { storedFindings } from "../engine/query/run.js";
import { type Audience, callText, REPLY_BYTES, sizeOf } from "./reply.js";
import type { Result, ShownFinding } from "./result-shape.js";
import { resultText } from "./result-text.js";
import type { Reply } from "./tool.js";

const open = z.object({}).passthrough();

export const resultSchema = z
  .object({
    run: z.string(),
    digest: z.string(),
    status: z.enum(["running", "finished", "stopped", "interrupted"]),
    verdict: z
      .string()
      .optional()
      .describe("pass, fail or inconclusive; for a regression reproduced, not-reproduced or inconclusive"),
    reason: z.string().optional(),
    trials: open.describe("A count for each verdict"),
    findings: z.array(open),
    next: z.string().optional(),
  })
  .passthrough();

export function findingsOf(store: Store, run: string): Finding[] {
  return worstFirst(storedFindings(store, run));
}

export const exploredIn = (store: Store, run: string): ExploredTool[] | undefined =>
  store.runs.attachment(run, "explored") as ExploredTool[] | undefined;

const MOST_EXPLORED_FOR_A_HOST = 5;

/** Each finding says which others have its cause. `once`: those others are left out. */
function shownByCause(findings: readonly Finding[], once: boolean): ShownFinding[] {
  const groups = groupByCause(findings);
  return findings.flatMap((finding): ShownFinding[] => {
    const [first, ...others] = groups.find((group) => group.includes(finding)) ?? [];
    const shown = showFinding(finding, 3);
    if (first !== finding) return once ? [] : [{ ...shown, sameAs: first?.id }];
    const also = others.map(({ id, level, check, scenario, fault }) => ({ id, level, check, scenario, fault }));
    return [also.length > 0 ? { ...shown, also } : shown];
  });
}

const SHOWN_FIELDS = [
  "id",
  "check",
  "level",
  "scenario",
  "fault",
  "variant",
  "summary",
  "expected",
  "observed",
  "basis",
  "fix",
  "fingerprint",
  "accepted",
  "extent",
  "parts",
] as const;

export function showFinding(finding: Finding, mostTrials: number = Number.POSITIVE_INFINITY): ShownFinding {
  const { rounds, trials, ...told } = finding;
  const rate = rounds.of > 1 ? { rate: `${rounds.seen} of ${rounds.of}`, flaky: rounds.seen < rounds.of } : {};
  const fields = Object.fromEntries(SHOWN_FIELDS.map((field) => [field, told[field]])) as Pick<
    Finding,
    (typeof SHOWN_FIELDS)[number]
  >;
  const faults = finding.faults?.length > 1 ? { faults: finding.faults } : {};
  return { ...fields, ...rate, ...faults, trials: trials.slice(0, mostTrials) };
}

export function resultOf(store: Store, run: RunRow, context: Audience): Result {
  const { total: _, endsBy, ...summary } = run.summary as Partial<Result> & { total?: number; endsBy?: number };
  const findings = shownByCause(findingsOf(store, run.id), endsBy !== undefined);
  const explored = exploredIn(store, run.id);
  const learnt = context.surface === "cli" && summary.toolCount && store.runs.attachment(run.id, "learnt");
  const errors = findings.filter(failsRun).length;
  const unfinished =
    run.status === "running"
      ? undefined
      : errors > 0 && ["plan", "command"].includes(run.kind)
        ? "fail"
        : "inconclusive";
  const verdict = run.verdict ?? unfinished;
  const cutShort =
    run.status === "stopped" || run.status === "interrupted"
      ? `The run was ${run.status}; this is what it had recorded.`
      : undefined;
  // The summary has it only where it fits in a reply to a host.
  const minimized = context.surface === "cli" && run.kind === "minimize" && store.runs.attachment(run.id, "minimized");
  const result: Result = {
    run: run.id,
    kind: run.kind,
    digest: run.digest,
    target: run.title,
    status: run.status,
    verdict,
    trials: store.trials.count(run.id),
    errors,
    warnings: findings.filter(({ level }) => level === "warning").length,
    findings,
    notTested: [],
    tools: [],
    gone: [],
    ...summary,
    ...(minimized ? { minimized } : {}),
    ...(learnt ? { plan: objectOf(learnt), explored: [] } : {}),
    ...(explored && {
      explored:
        context.surface === "cli" ? explored : explored.filter(({ error }) => error).slice(0, MOST_EXPLORED_FOR_A_HOST),
    }),
    reason: (run.verdict === null && summary.reason) || cutShort || (verdict === "fail" ? undefined : summary.reason),
    ms: (run.status === "running" ? Date.now() : run.seenAt) - run.startedAt,
    evidence: run.evidence ?? undefined,
  };
  return { ...result, next: nextStep(result, context) };
}

function nextStep(
  { run, kind, status, verdict, findings, tools, file, protocol, from, drafted, toolCount, explored = [] }: Result,
  context: Audience,
): string | undefined {
  const call = (tool: string, input: Record<string, unknown>): string => callText(context, tool, input);
  if (status === "running") {
    const oneShot =
      "The run ends when this server does, so a client that starts a new server for each call must raise waitMs.";
    return context.surface === "cli"
      ? `${call("stop", { run })} ends it.`
      : `${call("inspect", { id: run, waitMs: 45_000 })} waits for it; ${call("stop", { run })} ends it. ${oneShot}`;
  }
  if (drafted)
    return context.surface === "cli"
      ? `${call("inspect", { id: run, view: "scenarios", out: "plan.json" })} writes the drafted plan.`
      : `${call("inspect", { id: run, view: "scenarios" })} has the drafts. Give those that may be called to plan, as scenarios.`;
  const first = findings.find(({ accepted }) => accepted === undefined || kind !== "plan");
  if (verdict === "reproduced")
    return `Fix the target, then ${call("verify", { file })}.${first ? ` ${call("inspect", { id: first.id })} shows the ${first.check === COMMAND_CHECK ? "output" : "frames"}.` : ""}`;
  if (verdict === "inconclusive")
    return `Deal with the reason above and run it again. ${call("inspect", { id: run, view: "trials" })} lists each trial's reason.`;
  if (verdict === "found") {
    return from?.startsWith("f_")
      ? `Read that commit. ${call("regress", { finding: from })} before you fix it.`
      : `Read that commit and fix it, then ${call("verify", { file: from })}.`;
  }
  if (first && verdict === "minimized")
    return `${call("regress", { finding: first.id })} keeps it; or ${search(first.id, context)}.`;
  if (first && kind === "command")
    return `${call("compare", { a: first.id })}; then ${search(first.id, context, true)}; and ${call("regress", { finding: first.id })} before you fix it.`;
  if (kind !== "plan") return undefined;
  const drafts =
    protocol && tools.length === 0 && !toolCount
      ? `No tool was called. ${call("inspect", { id: run, view: "scenarios" })} drafts a scenario for each.`
      : "";
  const finding = first
    ? `${call("regress", { finding: first.id })}, or ${call("inspect", { id: first.id })} for the frames.`
    : "";
  const missed = explored.filter(({ scenario, writes }) => scenario && writes !== false).length;
  // With nothing to fix, a bug is likelier to be in a tool that was never called than behind a warning.
  const complete =
    verdict === "pass" && missed > 0
      ? `The pass says nothing of ${count(missed, "tool")} that may write. Complete a scenario above, and add it to the plan that ${call("inspect", { id: run, view: "plan" })} shows.`
      : "";
  return (
    [complete, finding && complete ? `For the warning: ${finding}` : finding, drafts].filter(Boolean).join(" ") ||
    undefined
  );
}

/** How to start a search. Over MCP each is a plan. */
function search(id: string, context: Audience, minimize: boolean = false): string {
  const start = (name: string, input: Record<string, unknown>): string =>
    context.surface === "cli" ? callText(context, name, input) : callText(context, "plan", { [name]: input });
  return `${minimize ? `${start("minimize", { id })} or ` : ""}${start("bisect", { id, good: "REVISION" })}`;
}

/** A result as a reply. For a host it is shortened until it fits, the least needed parts first, and says so. */
export function resultReply<Data extends Result>(
  result: Data,
  context: Audience,
  bytes: number = REPLY_BYTES,
): Reply<Data> {
  const reply = (data: Data): Reply<Data> => ({ data, text: resultText(data) });
  if (context.surface === "cli" || sizeOf(reply(result)) <= bytes) return reply(result);
  const brief = ({
    id,
    check,
    level,
    scenario,
    fault,
    summary,
    rate,
    flaky,
    accepted,
    sameAs,
  }: ShownFinding): ShownFinding => ({
    ...{ id, check, level, scenario, fault, summary, rate, flaky, sameAs },
    accepted: accepted && clip(accepted, 60),
  });
  const cut = `Shortened to fit. ${callText(context, "inspect", { id: result.run, view: "findings" })} has every finding whole; the views not-tested, tools${result.explored ? ", explored" : ""} and models have the rest.`;
  const weight = (finding: ShownFinding): number => (finding.sameAs ? 2 : isAboutData(finding) ? 0 : 1);
  const wholeFirst = result.findings.toSorted((a, b) => weight(a) - weight(b));
  const fewerAlso = (finding: ShownFinding): ShownFinding => ({ ...finding, also: finding.also?.slice(0, 3) });
  const shorter = (whole: number, listed: number, others: number): Data => ({
    ...result,
    reason: result.reason && clip(result.reason, others > 0 ? 900 : 400),
    findings: result.findings
      .slice(0, listed)
      .map((finding) => (wholeFirst.indexOf(finding) < whole ? fewerAlso(finding) : brief(finding))),
    explored: result.explored
      ?.slice(0, others)
      .map((tool) => ({ ...tool, error: tool.error && clip(tool.error, 160), scenario: undefined })),
    notTested: result.notTested
      .slice(0, others)
      .map(({ what, verdict, reason }) => ({ what: clip(what, 160), verdict, reason: clip(reason, 160) })),
    tools: result.tools.slice(0, others),
    states: result.states?.slice(0, Math.min(others, 1)),
    gone: result.gone.slice(0, others + 1),
    details: result.details?.map((line) => clip(line, others > 0 ? 400 : 120)),
    cut,
  });
  const all = Math.min(result.findings.length, 30);
  const steps = [
    [3, all, 3],
    [3, all, 0],
    [2, all, 2],
    [2, all, 0],
    [1, all, 2],
    [1, all, 1],
    ...Array.from({ length: all + 1 }, (_, less) => [1, all - less, 0]),
  ];
  const replies = steps.map(([whole = 0, listed = 0, others = 0]) => reply(shorter(whole, listed, others)));
  return replies.find((candidate) => sizeOf(candidate) <= bytes) ?? reply(shorter(0, 0, 0));
}
