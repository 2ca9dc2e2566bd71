import { z } from "zod/v3";
import { runRow, waitForRun } from "./follow.js";
import { resultOf, resultReply, resultSchema } from "./result.js";
import { defineTool } from "./tool.js";

const STOP_MS = 15_000;

export const stop = defineTool({
  name: "stop",
  title: "Stop a run",
  description: "Ends a run and its processes, and keeps its evidence.",
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  input: z.object({ run: z.string().min(1) }).strict(),
  output: resultSchema,
  async handle({ run }, context) {
    const { workspace } = context;
    runRow(run, context);
    // Through the store, the request reaches a run in another process too.
    workspace.store.runs.requestStop(run);
    workspace.live.get(run)?.stop("stopped");
    return resultReply(resultOf(workspace.store, await waitForRun(run, STOP_MS, context), context), context);
  },
});
