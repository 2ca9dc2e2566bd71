import { UserError } from "../../base/user-error.js";
import type { Project } from "../../project/config/files.js";
import { type FoundServer, findServer } from "../../project/config/find.js";

/** The entry to wrap. Where none is named, the choices are told as commands, not as a plan's targets. */
export function serverToWrap(
  { root, environment }: Project,
  config: string | undefined,
  server: string | undefined,
): FoundServer {
  try {
    return findServer(root, config, server, environment);
  } catch (error) {
    if (!(error instanceof UserError) || server !== undefined) throw error;
    throw new UserError(
      error.message
        .replace(/^The target needs [^.]*\./, "Name the server: shakedown wrap NAME.")
        .replace(/^- \{"config": (".*"), "server": (".*")\}$/gm, "- shakedown wrap $2 --config $1"),
    );
  }
}
