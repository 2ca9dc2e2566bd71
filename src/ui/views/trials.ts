// A finding, a trial, and their events.
import { z } from "zod/v3";
import type { RunRow } from "../../../store/runs.js";
import type { TrialRow } from "../../../store/trials.js";
import { objectOf } from "../../engine/base/json.js";
import { isAdvice } from "../../engine/base/user-error.js";
import type { Finding } from "../../engine/model/finding.js";
import { insideProject } from "../../engine/project/files.js";
import type { Workspace } from "../../engine/project/workspace.js";
import { momentOf, parseEvent, wholeFrame } from "../../engine/query/moments.js";
import { storedFinding } from "../../engine/query/run.js";
import { pictureOf } from "../../engine/query/timeline/timeline.js";
import { acceptanceOf, acceptedFileOf, readAccepted } from "../../engine/run/accepted.js";
import { runRow, unknownId } from "../../tools/follow.js";
import { canRegress } from "../../tools/regress.js";
import { reportedFinding, trialOf } from "../../tools/report/run.js";
import { findingsOf } from "../../tools/result.js";
import { after, PAGE, pageOf, route, storedId } from "../route.js";
import { runLine } from "./runs.js";

const MOST_FRAMES = 50;

/** As the project's file of accepted findings has it now. */
function acceptanceNow(workspace: Workspace, run: RunRow, finding: Finding): string | undefined {
  const { accepted } = objectOf(run.plan);
  const named = typeof accepted === "string" ? accepted : undefined;
  try {
    insideProject(workspace, acceptedFileOf(named));
    return acceptanceOf(readAccepted(workspace.root, named), finding.fingerprint, finding);
  } catch (error) {
    // Accepting says what is wrong with the file.
    if (isAdvice(error)) return undefined;
    throw error;
  }
}

export const finding = route({ id: storedId }, ({ id }, context) => {
  const { workspace } = context;
  const store = workspace.existingStore;
  const stored = store && storedFinding(store, id);
  if (!store || !stored) throw unknownId(id, context);
  const run = runRow(stored.run, context);
  return {
    finding: reportedFinding(stored.finding),
    run: runLine(store, run),
    picture: pictureOf(store, stored.finding),
    canRegress: canRegress(run),
    canAccept: run.kind === "plan",
    acceptedNow: run.kind === "plan" ? acceptanceNow(workspace, run, stored.finding) : undefined,
  };
});

const trialLine = (row: TrialRow, run: RunRow, findings: readonly Finding[]) => ({
  ...trialOf(row, findings),
  id: row.id,
  isRunning: row.verdict === null && run.status === "running",
});

export const trials = route({ run: storedId, after }, ({ run: id, after: from }, context) => {
  const run = runRow(id, context);
  const { store } = context.workspace;
  return pageOf(
    store.trials.page(id, from, PAGE + 1),
    ({ seq }) => seq,
    (row) => trialLine(row, run, []),
  );
});

export const trial = route({ id: storedId }, ({ id }, context) => {
  const store = context.workspace.existingStore;
  const row = store?.trials.get(id);
  if (!store || !row) throw unknownId(id, context);
  const [run, findings] = [runRow(row.run, context), findingsOf(store, row.run)];
  const line = trialLine(row, run, findings);
  return {
    trial: line,
    run: runLine(store, run),
    findings: findings.filter((one) => line.findings.includes(one.id)).map(reportedFinding),
    picture: pictureOf(store, findings.find(({ proof }) => proof.trial === id) ?? id),
  };
});

export const events = route({ stream: storedId, after }, ({ stream, after: from }, { workspace }) => {
  const stored = workspace.existingStore?.events;
  const page = pageOf(
    stored?.page(stream, from, PAGE + 1) ?? [],
    ({ seq }) => seq,
    (row) => ({ ...momentOf(parseEvent(row), false, false), seq: row.seq }),
  );
  return { ...page, total: stored?.last(stream)?.seq ?? 0 };
});

export const frames = route(
  { stream: storedId, numbers: z.string().regex(/^\d{1,12}(,\d{1,12})*$/, "must be the numbers of events") },
  ({ stream, numbers }, { workspace }) =>
    numbers
      .split(",")
      .slice(0, MOST_FRAMES)
      .flatMap((seq) => workspace.existingStore?.events.get(stream, Number(seq)) ?? [])
      .map(wholeFrame),
);
