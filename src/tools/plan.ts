import { z } from "zod/v3";
import { JOB_FIELDS } from "../engine/jobs/fields.js";
import { loadPlanned } from "../engine/jobs/load.js";
import { planOrAutoSchema } from "../engine/plan/schema.js";
import { callText } from "./reply.js";
import { defineTool, READS } from "./tool.js";

/** A long-lived server forgets the oldest; `approve` can always be given the plan again. */
const MOST_REMEMBERED = 200;

export const plan = defineTool({
  name: "plan",
  title: "Plan a test",
  description:
    "Step 1. Returns a plan's digest, and a review of what it would do. Starts and writes nothing. " +
    'Start with {"target": …, "scenarios": "auto"}. ' +
    "Placeholders: {{dir}} is a fresh folder for each trial's data, {{trial}} a fresh name for a database or key prefix, {{token}} is unique to a call, {{n}} is the call's number, {{setup.0.token}} and " +
    "{{setup.0.result.PATH}} refer to setup calls, {{port}} is a free port, ${NAME} a variable (for credentials).",
  annotations: READS,
  input: planOrAutoSchema
    .partial({ target: true })
    .extend({ file: z.string().min(1).optional().describe("A plan or regression file") })
    .extend(JOB_FIELDS)
    .strict(),
  output: z.object({ digest: z.string(), review: z.string(), isolated: z.boolean(), next: z.string() }),
  async handle(input, context) {
    const { workspace } = context;
    const planned = await loadPlanned(input, workspace);
    const { digest, isolated } = planned;
    workspace.planned.delete(digest);
    workspace.planned.set(digest, planned.source);
    if (workspace.planned.size > MOST_REMEMBERED) workspace.planned.delete(workspace.planned.keys().next().value ?? "");
    const next =
      context.surface === "cli"
        ? `Run the same with shakedown ${planned.kind === "regression" ? "verify" : "run"} in place of plan, adding --approve ${digest}`
        : `Show the review to the user. If they agree, ${callText(context, "approve", { digest })}, then run with that digest.`;
    const review = planned.review();
    return { data: { digest, review, isolated, next }, text: `${review}\n\nDigest: ${digest}\nNext: ${next}` };
  },
});
