// The one gate: nothing starts a target except through `launch`.
import { z } from "zod/v3";
import type { RunRow } from "../../store/runs.js";
import { UserError } from "../engine/base/user-error.js";
import { approvalOf, decide, sealOf } from "../engine/run/approval.js";
import type { Planned } from "../engine/run/planned.js";
import { callText } from "./reply.js";
import type { Context } from "./tool.js";

export const digestSchema = z.string().regex(/^[0-9a-f]{64}$/, "must be the 64 hex digits that plan returned");

export class NotApproved extends UserError {}

export function howToApprove({ digest, source }: Pick<Planned, "digest" | "source">, context: Context): string {
  const file = typeof source.file === "string" ? source.file : undefined;
  if (context.surface === "cli")
    return `Review it with ${file ? callText(context, "plan", { file }) : "shakedown plan"}, then add --approve ${digest}, or --yes.`;
  const review = file
    ? `Call ${callText(context, "plan", { file })}, show its review`
    : "Show the review that plan returns";
  return `${review} to the user, then call ${callText(context, "approve", { digest, plan: file && { file } })}.`;
}

/** Starts what was planned if it is approved, or joins its run if that is under way. Returns the run's id. */
export async function launch(planned: Planned, context: Context): Promise<string> {
  const { workspace, runOptions = {} } = context;
  const join = runOptions.shard === undefined;
  const running = join ? runningOf(planned.digest, context) : undefined;
  if (running && context.surface === "mcp") return running.id;
  const { by, stored } = await approverOf(planned, context);
  const job = await planned.prepare(runOptions);
  const { startRun } = await import("../engine/run/start.js");
  context.signal.throwIfAborted();
  const admit = (): void => {
    if (!stored || planned.isolated || workspace.store.approvals.use(planned.digest, sealOf(workspace, planned.digest)))
      return;
    throw new NotApproved(`The approval has just been used by another run. ${howToApprove(planned, context)}`);
  };
  return startRun(workspace, planned, job, by, { admit, join });
}

export function runningOf(digest: string, { workspace }: Context): RunRow | undefined {
  return workspace.existingStore?.runs.running(digest, sealOf(workspace, digest));
}

async function approverOf(planned: Planned, context: Context): Promise<{ by: string; stored: boolean }> {
  const { granted, workspace } = context;
  if (granted === "any" || granted?.includes(planned.digest)) return { by: "terminal", stored: false };
  if (granted !== undefined) {
    throw new NotApproved(
      `The approved digest is not this plan's: it, or its config entry, has changed. Nothing was run. ${howToApprove(planned, context)}`,
    );
  }
  const approval = approvalOf(workspace, planned.digest);
  const counts = approval?.decision === "approved" && (context.approval !== "person" || approval.by !== "client");
  if (approval && counts) return { by: approval.by, stored: true };
  if (context.surface === "cli" && context.ask) {
    if ((await context.ask(planned.review())).answer !== "accept")
      throw new NotApproved("Not approved. Nothing was run.");
    decide(workspace, planned, "approved", "terminal");
    return { by: "terminal", stored: true };
  }
  if (approval?.decision === "declined" && context.surface === "mcp") throw declined(planned.digest);
  const why =
    approval?.decision === "used"
      ? "Its approval is used up: on real data one covers one run."
      : "This plan is not approved.";
  throw new NotApproved(`${why} Nothing was run. ${howToApprove(planned, context)}`);
}

export function declined(digest: string): UserError {
  return new NotApproved(
    `The user declined this plan, and that is final: do not ask again. Only they can change it, at a terminal, with: shakedown approve ${digest}`,
  );
}
