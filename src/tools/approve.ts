import { z } from "zod/v3";
import { UserError } from "../engine/base/user-error.js";
import { within } from "../engine/base/wait.js";
import { loadPlanned } from "../engine/jobs/load.js";
import { type Approver, approvalOf, decide, keepForPerson } from "../engine/run/approval.js";
import type { Planned, Source } from "../engine/run/planned.js";
import { digestSchema } from "./gate.js";
import { checkInput } from "./invoke.js";
import { plan } from "./plan.js";
import { declined, HOST_DECLINED, NotApproved, terminalApproval, unanswered } from "./refusals.js";
import { callText } from "./reply.js";
import { type Answer, type Context, defineTool } from "./tool.js";

const POLL_MS = 250;

/** Reads what a digest stands for as it is now, and refuses if that no longer has this digest. */
export async function reload(digest: string, source: Source, context: Context): Promise<Planned> {
  const planned = await loadPlanned(source, context.workspace);
  if (planned.digest === digest) return planned;
  throw new NotApproved(
    `The plan does not have the digest ${digest}: it, its file or its config entry has changed. Nothing was approved or run. ` +
      "Plan it again, read the new review, and approve the new digest.",
  );
}

export const approve = defineTool({
  name: "approve",
  title: "Approve a plan",
  description:
    "Step 2. Records the user's approval of exactly what a digest stands for, which lets run start that program. " +
    "Show the user the review first. Where the client supports it, they are asked directly.",
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: false },
  input: z
    .object({
      digest: digestSchema,
      plan: z
        .object({})
        .passthrough()
        .optional()
        .describe("The same input as plan was given. Needed where each call starts a new server"),
    })
    .strict(),
  output: z.object({
    digest: z.string(),
    approved: z.boolean(),
    by: z.enum(["elicitation", "terminal", "ui", "client"]),
    user: z.string(),
    runs: z.enum(["any", "one"]).describe("How many runs it covers"),
    next: z.string(),
  }),
  async handle({ digest, plan: again }, context) {
    const { workspace } = context;
    const source =
      (again && checkInput(plan, again)) ??
      workspace.planned.get(digest) ??
      (approvalOf(workspace, digest)?.source as Source | undefined);
    if (!source) {
      const how =
        context.surface === "cli"
          ? `Give its plan too: shakedown approve DIGEST plan.json${workspace.flags}`
          : 'Call plan first, or give approve the same input again as "plan".';
      throw new UserError(`Nothing with the digest ${digest} has been planned here. ${how}`);
    }
    const planned = await reload(digest, source, context);
    const by = await approverFor(planned, context);
    const { user } = decide(workspace, planned, "approved", by);
    const runs = planned.isolated ? "any" : "one";
    const next =
      context.surface === "cli"
        ? "Run the same plan, or tell the agent that it may."
        : callText(context, "run", { digest });
    const covers = planned.isolated
      ? "any number of runs, until the plan changes"
      : "one run, because it acts on real data";
    return {
      data: { digest, approved: true, by, user, runs, next },
      text: `Approved ${digest} (by ${by}, as ${user}). It covers ${covers}.\nNext: ${next}`,
    };
  },
});

async function approverFor(planned: Planned, context: Context): Promise<Approver> {
  const { workspace, approval, ask } = context;
  if (context.surface === "cli") {
    const given = await ask?.(planned.review());
    if (given && given.answer !== "accept") throw new NotApproved("Not approved.");
    return given?.by ?? "terminal";
  }
  const { digest } = planned;
  const earlier = approvalOf(workspace, digest);
  if (earlier?.decision === "declined") throw declined(digest, context);
  // A person who has approved is not asked again, and their approval is not replaced by a weaker one.
  if (earlier?.decision === "approved" && earlier.by !== "client") return earlier.by as Approver;
  if (approval === "client") return "client";
  if (!ask) {
    // A host that was set to refuse is not got round through one that cannot ask.
    const isRefused = earlier?.decision === "host-declined";
    if (approval === "auto" && !isRefused) return "client";
    keepForPerson(workspace, planned);
    if (isRefused) throw unanswered(HOST_DECLINED, digest, context);
    throw new NotApproved(
      `This server takes approvals only from a person, and this client cannot ask one. Ask the user to approve it in shakedown ui, or to run this at a terminal: ${terminalApproval(digest, context)}`,
    );
  }
  keepForPerson(workspace, planned);
  const given = await firstAnswer(planned, ask, context);
  if (given.answer === "accept") return given.by;
  if (given.answer === "decline") {
    decide(workspace, planned, "declined", given.by);
    throw declined(digest, context);
  }
  if (given.answer === "host-decline") decide(workspace, planned, "host-declined", given.by);
  throw unanswered(given.answer === "none" ? given.why : HOST_DECLINED, digest, context);
}

/** The person's answer in the host's dialog, or else the one that they give meanwhile in the UI or at a terminal. */
async function firstAnswer(
  planned: Planned,
  ask: NonNullable<Context["ask"]>,
  { workspace }: Context,
): Promise<Answer> {
  const settled = new AbortController();
  const asked = ask(planned.review(), settled.signal);
  for (;;) {
    const answer = await within(asked, POLL_MS);
    const { decision, by = "client" } = approvalOf(workspace, planned.digest) ?? {};
    const isDecided = by !== "client" && (decision === "approved" || decision === "declined");
    if (answer && (!isDecided || answer.answer === "decline")) return answer;
    if (!isDecided) continue;
    if (!answer) settled.abort();
    return { answer: decision === "approved" ? "accept" : "decline", by: by as Approver };
  }
}
