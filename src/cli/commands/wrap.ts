import { named, visible } from "../../engine/base/quote.js";
import { type WrapRequest, wrap } from "../../engine/proxy/wrap/wrap.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({ args: [name], flags, context, print }: Invocation<WrapRequest>): Promise<number> {
  const { config, lock, write, undo } = flags;
  const result = wrap(context.workspace, { config, server: flags.server ?? name, lock, write, undo });
  const { server, entry, backup, redacted } = result;
  const outcome = backup
    ? `${undo ? "Restored" : "Wrapped"} ${named(server)} in ${result.config}. Restart the server in its host. The file as it was: ${backup}`
    : `Nothing was changed. Add --write to put this into ${result.config}.`;
  const lines = [
    ...JSON.stringify({ [server]: entry }, null, 2).split("\n"),
    "",
    outcome,
    ...(redacted ? ["Credentials are redacted here; the file keeps them."] : []),
  ];
  print({ data: result, text: lines.map(visible).join("\n") });
  return EXIT.passed;
}
