import { stringifyJson } from "../engine/base/json.js";
import { named, visible } from "../engine/base/quote.js";
import { type Wrapped, type WrapRequest, wrap } from "../engine/proxy/wrap/wrap.js";
import type { Context, Reply } from "./tool.js";

export function wrapServer(request: WrapRequest, { workspace }: Context): Reply<Wrapped> {
  const result = wrap(workspace, request);
  const { server, entry, backup, redacted, versionedPath } = result;
  const outcome = backup
    ? `${request.undo ? "Restored" : "Wrapped"} ${named(server)} in ${result.config}. Restart the server in its host. The file as it was: ${backup}`
    : `Nothing was changed. Add --write to put this into ${result.config}.`;
  const lines = [
    ...stringifyJson({ [server]: entry }, null, 2).split("\n"),
    "",
    outcome,
    ...result.notes,
    ...(redacted ? ["Credentials are redacted here; the file keeps them."] : []),
    ...(versionedPath
      ? [
          `${versionedPath} is one version's path. Once that is removed the server will not start: use --undo, and wrap it again.`,
        ]
      : []),
  ];
  return { data: result, text: lines.map(visible).join("\n") };
}
