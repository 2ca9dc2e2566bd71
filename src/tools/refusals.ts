// What a caller is told when nothing may run, with the ways on that there are.
import { storePath } from "../../store/location.js";
import { UserError } from "../engine/base/user-error.js";
import type { Planned } from "../engine/run/planned.js";
import { callText } from "./reply.js";
import type { Context } from "./tool.js";

export class NotApproved extends UserError {}

export function howToApprove({ digest, source }: Pick<Planned, "digest" | "source">, context: Context): string {
  const file = typeof source.file === "string" ? source.file : undefined;
  if (context.surface === "cli")
    return `Review it with ${callText(context, "plan", { file })}, then add --approve ${digest}, or --yes.`;
  const review = file
    ? `Call ${callText(context, "plan", { file })}, show its review`
    : "Show the review that plan returns";
  return `${review} to the user, then call ${callText(context, "approve", { digest, plan: file && { file } })}.`;
}

/** Where there is no plan file to review, the review comes with the refusal. Any other error is left as it is. */
export function withReview(error: unknown, shown: { digest: string; review: string }, context: Context): unknown {
  if (!(error instanceof NotApproved) || (context.ask && !context.granted)) return error;
  return new NotApproved(
    `${shown.review}\n\nThis is not approved. Nothing was run. Add --approve ${shown.digest}, or --yes.`,
  );
}

/** It works in any folder, and with none of the server's own settings. */
export function terminalApproval(digest: string, { workspace }: Context): string {
  const { root } = workspace;
  const store = workspace.storePath === storePath(root, undefined) ? undefined : workspace.storePath;
  return callText({ surface: "cli" }, "approve", { id: digest, cwd: root, store });
}

export function declined(digest: string, context: Context): UserError {
  return new NotApproved(
    `The user declined this plan, and that is final: do not ask again. Only they can change it, at a terminal, with: ${terminalApproval(digest, context)}`,
  );
}

export const HOST_DECLINED = "The host declined the question faster than a person could have";

/** `why` is the start of a sentence that says what became of the question. */
export function unanswered(why: string, digest: string, context: Context): UserError {
  const lines = [
    `${why}, so nothing is approved. The user may not have seen it: headless and full-access modes answer by themselves.`,
    "Tell the user that they can choose one of these, and take neither for them:",
    `- Review and approve it in shakedown ui or at a terminal, after which you can go on: ${terminalApproval(digest, context)}`,
    "- Start this server with --approval client, in the host's config. Your call of approve is then enough.",
  ];
  return new NotApproved(lines.join("\n"));
}
