// What the page can do. Each goes through the operation that the tools and the CLI use, and so through their gate.
import { z } from "zod/v3";
import { decide } from "../engine/run/approval.js";
import { accept } from "../tools/accept.js";
import { approve } from "../tools/approve.js";
import { digestSchema } from "../tools/gate.js";
import { invoke } from "../tools/invoke.js";
import { regress } from "../tools/regress.js";
import { run } from "../tools/run.js";
import { stop } from "../tools/stop.js";
import type { Context } from "../tools/tool.js";
import { verify } from "../tools/verify.js";
import { route, storedId } from "./route.js";
import { PLAN_NAME, plannedOf, projectPlan } from "./views/plans.js";

/** The digest is that of the review which the person has read. */
const REVIEWED = { ...PLAN_NAME, digest: digestSchema };

/** The click is the person's answer. */
const clicked: Context["ask"] = async () => ({ answer: "accept", by: "ui" });

export const ACTIONS = {
  approve: route(REVIEWED, async (name, context) => {
    const { digest, source } = await plannedOf(name, context);
    context.workspace.planned.set(digest, source);
    return (await invoke(approve, { digest }, { ...context, ask: clicked })).data;
  }),
  decline: route(REVIEWED, async (name, context) => {
    const { digest } = decide(context.workspace, await plannedOf(name, context), "declined", "ui");
    return { digest };
  }),
  run: route(REVIEWED, async (name, context) => {
    const { digest, source } = await plannedOf(name, context);
    context.workspace.planned.set(digest, source);
    return { run: (await invoke(run, { digest, waitMs: 0 }, context)).data.run };
  }),
  stop: route({ run: storedId }, async (input, context) => ({
    status: (await invoke(stop, input, context)).data.status,
  })),
  regress: route({ finding: storedId }, async ({ finding }, context) => {
    const { file, test, details = [] } = (await invoke(regress, { finding, waitMs: 0 }, context)).data;
    return { file, test, details };
  }),
  verify: route({ file: PLAN_NAME.file.unwrap() }, async ({ file }, context) => ({
    run: (await invoke(verify, { file: projectPlan(file, context.workspace), waitMs: 0 }, context)).data.run,
  })),
  accept: route({ finding: storedId, reason: z.string().max(2000) }, (input, context) => ({
    told: accept(input, context).text,
  })),
};
