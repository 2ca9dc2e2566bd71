import { resolve } from "node:path";
import { mapStrings } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import type { RecordedTarget } from "../../model/recording.js";
import { fillText } from "../../plan/placeholders.js";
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
  const variables = new Variables(root, environment);
  const { target } = resolveTarget(readEntry(bare, `The server ${quote(server)} in ${config}`).target, root, variables);
  const filled = <T>(value: T): T => mapStrings(value, (text) => fillText(text, (found) => variables.value(found)));
  if (target.url) {
    const headers = { ...target.headers, ...typed.headers };
    return liveTarget({ url: target.url, headers, transport: typed.transport ?? target.transport }, workspace);
  }
  const env = { ...target.fileEnv, ...filled(target.env), ...typed.env };
  const live = liveTarget({ ...typed, command: filled(target.command), args: filled(target.args), env }, workspace);
  return { ...live, command: live.command && { ...live.command, cwd: resolve(root, filled(target.cwd)) } };
}
