import { z } from "zod/v3";
import { isAdvice } from "../engine/base/user-error.js";
import { originalOf } from "../engine/plan/storable.js";
import { approvalOf } from "../engine/run/approval.js";
import type { Source } from "../engine/run/planned.js";
import { runningOf } from "../engine/run/same-work.js";
import type { Launched } from "../engine/run/start.js";
import { reload } from "./approve.js";
import { follow, waitMsSchema } from "./follow.js";
import { digestSchema, launch } from "./gate.js";
import { NotApproved } from "./refusals.js";
import { resultReply, resultSchema } from "./result.js";
import { type Context, defineTool, STARTS_TARGET } from "./tool.js";

export const run = defineTool({
  name: "run",
  title: "Run an approved plan",
  description:
    "Step 3. Starts the target, puts it through the faults and returns the verdict with findings. " +
    'After waitMs it returns status "running" and goes on; calling it again joins that run.',
  annotations: STARTS_TARGET,
  input: z.object({ digest: digestSchema, waitMs: waitMsSchema }).strict(),
  output: resultSchema,
  async handle({ digest, waitMs }, context) {
    return resultReply(await follow(await launchDigest(digest, context), waitMs, context), context);
  },
});

async function launchDigest(digest: string, context: Context): Promise<Launched> {
  const { workspace, surface } = context;
  const running = surface === "mcp" ? runningOf(workspace, digest) : [];
  const own = running.find(({ id }) => workspace.live.has(id));
  const source =
    workspace.planned.get(digest) ??
    approvalOf(workspace, digest)?.source ??
    (running[0] && originalOf(running[0].plan, digest, workspace));
  if (!source) {
    throw new NotApproved(
      `The digest ${digest} is not approved in this project. Nothing was run. Call plan, show the user its review, then call approve.`,
    );
  }
  const loading = reload(digest, source as Source, context);
  if (!own) return launch(await loading, context);
  // A client that asks again about its own run gets that one where no other may start: the plan's file has changed
  // since, or the run is at work on real data, which may be part of the project.
  const planned = await loading.catch((error) => {
    if (!isAdvice(error)) throw error;
  });
  return planned?.isolated ? launch(planned, context) : { id: own.id, joined: true };
}
