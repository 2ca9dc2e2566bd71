import { z } from "zod/v3";
import { approvalOf } from "../engine/run/approval.js";
import type { Source } from "../engine/run/planned.js";
import { reload } from "./approve.js";
import { follow, waitMsSchema } from "./follow.js";
import { digestSchema, launch, NotApproved, runningOf } from "./gate.js";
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
    const joined = context.surface === "mcp" ? runningOf(digest, context) : undefined;
    const id = joined?.id ?? (await launch(await reload(digest, sourceOf(digest, context), context), context));
    return resultReply(await follow(id, waitMs, context), context);
  },
});

function sourceOf(digest: string, { workspace }: Context): Source {
  const source = workspace.planned.get(digest) ?? approvalOf(workspace, digest)?.source;
  if (source) return source as Source;
  throw new NotApproved(
    `The digest ${digest} is not approved in this project. Nothing was run. Call plan, show the user its review, then call approve.`,
  );
}
