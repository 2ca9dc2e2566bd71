import { visible } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { shellWord } from "../../process/shell.js";
import type { Project } from "../../project/config/files.js";
import { type FoundServer, findServer } from "../../project/config/find.js";

/** A shell reads a JSON string as it is meant, unless it has an escape or something to expand. */
const forShell = (json: string): string => (/[$`\\!]/.test(json) ? visible(shellWord(JSON.parse(json))) : json);

/** The entry to wrap. Where none is named, the choices are told as commands, not as a plan's targets. */
export function serverToWrap(
  { root, environment, flags = "" }: Project & { flags?: string },
  config: string | undefined,
  server: string | undefined,
): FoundServer {
  try {
    return findServer(root, config, server, environment);
  } catch (error) {
    if (!(error instanceof UserError) || server !== undefined) throw error;
    throw new UserError(
      error.message
        .replace(/^The target needs [^.]*\./, () => `Name the server: shakedown wrap NAME${flags}.`)
        .replace(
          /^- \{"config": (".*"), "server": (".*")\}$/gm,
          (_, file, name) => `- shakedown wrap ${forShell(name)} --config ${forShell(file)}${flags}`,
        ),
    );
  }
}
