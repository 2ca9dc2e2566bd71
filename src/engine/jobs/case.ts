// A case is one failure with all that it takes to show it again: the content of a regression file.

import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { RunRow } from "../../../store/runs.js";
import type { Store } from "../../../store/store.js";
import { readDocument } from "../base/document.js";
import { asWritten, type JsonObject, objectOf } from "../base/json.js";
import { quote } from "../base/quote.js";
import { REGRESSION_MISS, roundsFor, trialsFor } from "../base/statistics.js";
import { UserError } from "../base/user-error.js";
import { type Finding, failsRun } from "../model/finding.js";
import type { Carried } from "../model/plan.js";
import { MAX_PLAN_BYTES } from "../plan/plan.js";
import { sourceSchema } from "../project/source.js";
import type { Workspace } from "../project/workspace.js";
import { planOfRun, storedFinding, storedFindings, summaryOf } from "../query/run.js";
import type { Planned } from "../run/planned.js";
import { commandRegressionKind, readCommandRegression } from "./command/kind.js";
import { type CommandFinding, trialsToCover } from "./command/numbers.js";
import type { CommandRegression, CommandSpec } from "./command/schema.js";
import { resolvePlan } from "./plan/kind.js";
import type { Baseline } from "./regression/baseline.js";
import { keptOf, REGRESSION_FORMAT, type Regression, regressionOf } from "./regression/format.js";
import { loadRegression, readRegression } from "./regression/kind.js";

export type Case = Regression | CommandRegression;

export interface Found {
  case: Case;
  /** For the name of its file and its test. */
  title: string;
  /** Absent where the case came from a file. */
  origin?: { run: RunRow; finding: Finding };
}

export const isCommand = (one: Case): one is CommandRegression => "command" in one;

export function readCase(document: JsonObject, { root }: Workspace, what: string): Case {
  return document.command ? readCommandRegression(document, root, what) : readRegression(document, what);
}

/** What running the case as a regression would be. */
export function planCase(
  one: Case,
  workspace: Workspace,
  file?: string,
  carried?: Carried,
): Promise<Omit<Planned, "source">> {
  return isCommand(one)
    ? commandRegressionKind.load({ ...one }, workspace, file)
    : loadRegression({ ...one }, workspace, file, carried);
}

export function withRounds(one: Case, rounds: number): Case {
  if (isCommand(one)) return { ...one, command: { ...one.command, times: rounds } };
  return { ...one, limits: { ...one.limits, repeat: rounds } };
}

/** How many clean rounds show that the failure is absent, being wrong at most `miss` of the time. */
export function roundsOf(one: Case, miss: number): number {
  const { baseline } = one;
  if (isCommand(one)) return baseline ? Math.max(trialsFor(baseline, miss), trialsToCover(one)) : one.command.times;
  return roundsFor(baseline, miss, one.limits?.repeat ?? 1);
}

export function commandCase(
  command: CommandSpec,
  finding: CommandFinding,
  source: Baseline["source"],
): CommandRegression {
  const baseline = { failed: finding.rounds.seen, of: finding.rounds.of, source };
  const { signatures, numbers } = finding;
  const times = Math.max(trialsFor(baseline, REGRESSION_MISS), trialsToCover({ command, numbers, baseline }));
  return {
    format: REGRESSION_FORMAT,
    version: 1,
    summary: finding.summary,
    command: { ...command, times },
    signatures,
    numbers,
    baseline,
  };
}

/** The case that an id names: a finding, a run with one finding, or a regression file. */
export function findCase(id: string, workspace: Workspace): Found {
  const store = workspace.existingStore;
  const stored = store && storedFinding(store, id);
  const run = store?.runs.get(stored?.run ?? id);
  if (!store || !run) return fromFile(id, workspace);
  if (run.status === "running" && run.kind !== "plan")
    throw new UserError(`${run.id} is still running. Wait for it with inspect, or stop it, and try again.`);
  const { from } = summaryOf(run);
  if (run.kind === "bisect" && typeof from === "string" && store.runs.get(from)?.kind !== "bisect")
    return findCase(from, workspace);
  const finding = stored?.finding ?? onlyFinding(store, run);
  const what = [finding.scenario, finding.check, finding.fault && `under ${finding.fault}`];
  const title = [run.title, ...what, run.kind === "minimize" && "minimized"].filter(Boolean).join(" ");
  // The store may hold imported runs, so what it says is checked like any file.
  const document = asWritten(documentOf(store, run, finding, workspace));
  return { case: readCase(objectOf(document), workspace, `The plan of ${id}`), title, origin: { run, finding } };
}

function documentOf(store: Store, run: RunRow, finding: Finding, workspace: Workspace): unknown {
  const source = sourceSchema.safeParse(store.runs.attachment(run.id, "source")).data;
  const { command, target } = objectOf(run.plan);
  if (run.kind === "minimize") return store.runs.attachment(run.id, "case") ?? {};
  if (run.kind === "command") return commandCase(command as CommandSpec, finding, source);
  if (run.kind === "regression" && command) {
    const { file = "its file" } = summaryOf(run);
    throw new UserError(`${run.id} ran a regression, which stops at the first failure. Name ${file} instead.`);
  }
  if (!target || (run.kind !== "plan" && run.kind !== "regression"))
    throw new UserError(`${finding.id} comes from a ${run.kind}. Name a finding of a plan or of a command.`);
  const { input, plan } = resolvePlan(planOfRun(store, run), workspace, "The finding's plan");
  // A finding that needs no call keeps a scenario only for the files that the target may need to start.
  const index =
    finding.scenario === undefined && input.scenarios?.[0]?.files
      ? 0
      : plan.scenarios.findIndex(({ name }) => name === finding.scenario);
  const written = input.scenarios?.[index];
  const scenario = written && { name: plan.scenarios[index]?.name, ...written };
  const state = summaryOf(run).states?.find((one) => one.scenario === finding.scenario);
  return regressionOf(finding, input, scenario, source, keptOf(finding, scenario, state));
}

function onlyFinding(store: Store, run: RunRow): Finding {
  const all = storedFindings(store, run.id);
  const findings = all.some(failsRun) ? all.filter(failsRun) : all;
  const [only] = findings;
  if (!only)
    throw new UserError(`${run.id} has no finding, so there is no failure to work on. Name a run that failed.`);
  if (findings.length === 1) return only;
  const listed = findings.slice(0, 10).map(({ id, check }) => `${id} (${check})`);
  throw new UserError(`${run.id} has ${findings.length} findings. Name one: ${listed.join(", ")}.`);
}

function fromFile(file: string, workspace: Workspace): Found {
  const path = resolve(workspace.root, file);
  if (file.includes("\0") || !statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw new UserError(
      `There is no finding, run or regression file ${quote(file, 80)} in this project. Findings begin with f_ and runs with r_; inspect lists the runs.`,
    );
  }
  const document = objectOf(readDocument(path, file, MAX_PLAN_BYTES));
  if (document.format !== REGRESSION_FORMAT)
    throw new UserError(`${file} is not a regression. Run it first, and name one of its findings.`);
  return { case: readCase(objectOf(document), workspace, `The regression ${file}`), title: basename(file, ".json") };
}
