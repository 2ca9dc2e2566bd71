import { z } from "zod/v3";
import { quote } from "../../engine/base/quote.js";
import { isAdvice, UserError } from "../../engine/base/user-error.js";
import { findCase } from "../../engine/jobs/case.js";
import { loadPlanned } from "../../engine/jobs/load.js";
import { planFileAt, planFilesIn } from "../../engine/jobs/project-plans.js";
import { fileWithRegression } from "../../engine/jobs/regression/write.js";
import { insideProject } from "../../engine/project/files.js";
import type { Workspace } from "../../engine/project/workspace.js";
import { storedFinding } from "../../engine/query/run.js";
import { approvalOf, awaitedSince } from "../../engine/run/approval.js";
import type { Planned, Source } from "../../engine/run/planned.js";
import { reload } from "../../tools/approve.js";
import { unknownId } from "../../tools/follow.js";
import { digestSchema } from "../../tools/gate.js";
import type { Context } from "../../tools/tool.js";
import { after, route, sliceOf, storedId } from "../route.js";

/** An agent that asked longer ago than this is taken to have gone. */
const WAITS_MS = 24 * 3600_000;

export const waitingIn = (workspace: Workspace): ReturnType<typeof awaitedSince> =>
  awaitedSince(workspace, Date.now() - WAITS_MS);

/** How the page names a plan: by its file in the project, or by the digest of one that the store knows. */
export const PLAN_NAME = { file: z.string().min(1).max(1000).optional(), digest: digestSchema.optional() };

/** Refuses whatever is not a plan or a regression in the project. */
export function projectPlan(file: string, workspace: Workspace): string {
  if (!file.includes("\0") && planFileAt(workspace.root, insideProject(workspace, file))) return file;
  throw new UserError(`${quote(file)} is no plan or regression in this project.`);
}

/** As it is now. With both names, the file must still have that digest. */
export function plannedOf({ file, digest }: { file?: string; digest?: string }, context: Context): Promise<Planned> {
  const { workspace } = context;
  const source = file ? { file: projectPlan(file, workspace) } : digest && approvalOf(workspace, digest)?.source;
  if (!source) throw new UserError("No such plan has been offered for approval in this project.");
  return digest ? reload(digest, source as Source, context) : loadPlanned(source as Source, workspace);
}

async function lineOf(name: { file?: string; digest?: string }, context: Context) {
  try {
    const { title, kind, digest, isolated } = await plannedOf(name, context);
    const { decision, by } = approvalOf(context.workspace, digest) ?? {};
    return { title, kind, isolated, decision, by, problem: undefined };
  } catch (error) {
    if (!isAdvice(error)) throw error;
    return { problem: error.message };
  }
}

export const waiting = route({ after }, async ({ after: from }, context) => {
  const { items, next } = sliceOf(waitingIn(context.workspace), from);
  return { next, items: await Promise.all(items.map(async (one) => ({ ...one, ...(await lineOf(one, context)) }))) };
});

export const plans = route({ after }, async ({ after: from }, context) => {
  const { files, isCut } = planFilesIn(context.workspace.root);
  const { items, next } = sliceOf(
    files.toSorted((a, b) => Number(a.isRegression) - Number(b.isRegression)),
    from,
  );
  const lines = items.map(async ({ file }) => ({ file, ...(await lineOf({ file }, context)) }));
  return { items: await Promise.all(lines), next, isCut };
});

export const plan = route(PLAN_NAME, async (name, context) => {
  const planned = await plannedOf(name, context);
  const { title, kind, digest, isolated } = planned;
  return { title, kind, digest, isolated, review: planned.review() };
});

export const approval = route({ digest: digestSchema }, ({ digest }, { workspace }) => {
  const { decision, by, user } = approvalOf(workspace, digest) ?? {};
  return { decision, by, user };
});

/** The file that holds a finding's regression, if one has been written. */
export const regression = route({ finding: storedId }, ({ finding }, context) => {
  const { workspace } = context;
  const store = workspace.existingStore;
  if (!store || !storedFinding(store, finding)) throw unknownId(finding, context);
  const files = planFilesIn(workspace.root).files.flatMap(({ file, isRegression }) => (isRegression ? file : []));
  return { file: fileWithRegression(workspace, { ...findCase(finding, workspace).case }, files) };
});
