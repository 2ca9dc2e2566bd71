// The one gate: nothing starts a target except through `launch`.
import { z } from "zod/v3";
import { approvalOf, decide } from "../engine/run/approval.js";
import type { Planned } from "../engine/run/planned.js";
import { runningSameWork, workOf } from "../engine/run/same-work.js";
import { sealOf } from "../engine/run/seal.js";
import type { Launched } from "../engine/run/start.js";
import { declined, HOST_DECLINED, howToApprove, NotApproved, unanswered } from "./refusals.js";
import type { Context } from "./tool.js";

export const digestSchema = z.string().regex(/^[0-9a-f]{64}$/, "must be the 64 hex digits that plan returned");

/** Starts what was planned if it is approved, or joins a run of the very same work. */
export async function launch(planned: Planned, context: Context): Promise<Launched> {
  const { workspace, runOptions = {} } = context;
  const work = await workOf(planned, runOptions, workspace);
  const running = context.surface === "mcp" ? runningSameWork(workspace, planned.digest, work) : undefined;
  if (running) return { id: running.id, joined: true };
  const { by, stored } = await approverOf(planned, context);
  const job = await planned.prepare(runOptions);
  const { startRun } = await import("../engine/run/start.js");
  context.signal.throwIfAborted();
  const admit = (): void => {
    if (!stored || planned.isolated || workspace.store.approvals.use(planned.digest, sealOf(workspace, planned.digest)))
      return;
    throw new NotApproved(`The approval has just been used by another run. ${howToApprove(planned, context)}`);
  };
  return startRun(workspace, planned, job, by, { admit, work });
}

async function approverOf(planned: Planned, context: Context): Promise<{ by: string; stored: boolean }> {
  const { granted, workspace } = context;
  if (granted === "any" || granted?.includes(planned.digest)) return { by: "terminal", stored: false };
  if (granted !== undefined) {
    const why = "The approved digest is not this plan's: it, or its config entry, has changed. Nothing was run.";
    throw new NotApproved([why, planned.digestChange, howToApprove(planned, context)].filter(Boolean).join(" "));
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
  if (approval?.decision === "declined" && context.surface === "mcp") throw declined(planned.digest, context);
  if (approval?.decision === "host-declined" && context.surface === "mcp" && context.approval !== "client")
    throw unanswered(HOST_DECLINED, planned.digest, context);
  const why =
    approval?.decision === "used"
      ? "Its approval is used up: on real data one covers one run."
      : "This plan is not approved.";
  throw new NotApproved(`${why} Nothing was run. ${howToApprove(planned, context)}`);
}
