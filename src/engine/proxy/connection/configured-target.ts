import type { RecordedTarget } from "../../model/recording.js";
import { commandOf, variablesOf } from "../../plan/launch.js";
import { resolveTarget } from "../../plan/target.js";
import { Variables } from "../../plan/variables.js";
import type { Workspace } from "../../project/workspace.js";
import { type LiveTarget, liveTarget } from "./live-target.js";

/** A config's server with the `typed` fields over it. Of a wrapped one it is the server itself, which a lock would hide. */
export function configuredTarget(
  which: { config?: string; server?: string },
  typed: RecordedTarget,
  workspace: Workspace,
): LiveTarget & { origin: string[] } {
  const { root, environment } = workspace;
  const { target, origin } = resolveTarget(which, root, new Variables(root, environment));
  const variables = variablesOf(target, root, environment);
  const own = target.url ? undefined : commandOf(target, (found) => variables.value(found), { root, variables });
  if (!own) {
    const headers = { ...target.headers, ...typed.headers };
    const transport = typed.transport ?? target.transport;
    return { ...liveTarget({ url: target.url, headers, transport }, workspace, variables), origin };
  }
  const live = liveTarget(
    { ...typed, command: own.command, args: own.args, env: { ...own.env, ...typed.env } },
    workspace,
  );
  return { ...live, origin, command: live.command && { ...live.command, cwd: own.cwd } };
}
