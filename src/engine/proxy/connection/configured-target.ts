import { quote } from "../../base/quote.js";
import type { RecordedTarget } from "../../model/recording.js";
import { commandOf, variablesOf } from "../../plan/launch.js";
import { resolveTarget } from "../../plan/target.js";
import { Variables } from "../../plan/variables.js";
import { readEntry } from "../../project/config/entry.js";
import { findServer } from "../../project/config/find.js";
import { behindProxy } from "../../project/config/wrapped.js";
import type { Workspace } from "../../project/workspace.js";
import { type LiveTarget, liveTarget } from "./live-target.js";

/** A config's server with the `typed` fields over it. Of a wrapped one it is the server itself, which a lock would hide. */
export function configuredTarget(
  which: { config?: string; server?: string },
  typed: RecordedTarget,
  workspace: Workspace,
): LiveTarget {
  const { root, environment } = workspace;
  const { config, server, entry } = findServer(root, which.config, which.server);
  const bare = behindProxy(entry);
  const written = readEntry(bare, `The server ${quote(server)} in ${config}`).target;
  const { target } = resolveTarget(written, root, new Variables(root, environment));
  const variables = variablesOf(target, root, environment);
  const own = target.url ? undefined : commandOf(target, (found) => variables.value(found), { root, variables });
  if (!own) {
    const headers = { ...target.headers, ...typed.headers };
    return liveTarget(
      { url: target.url, headers, transport: typed.transport ?? target.transport },
      workspace,
      variables,
    );
  }
  const live = liveTarget(
    { ...typed, command: own.command, args: own.args, env: { ...own.env, ...typed.env } },
    workspace,
  );
  return { ...live, command: live.command && { ...live.command, cwd: own.cwd } };
}
