import { stringifyJson } from "../engine/base/json.js";
import { visible } from "../engine/base/quote.js";
import { type Connection, type ConnectRequest, connect } from "../engine/capture/connect/connect.js";
import { hookHostNamed } from "../engine/capture/hosts/list.js";
import { callText } from "./reply.js";
import type { Context, Reply } from "./tool.js";

export function connectHost(request: ConnectRequest, context: Context): Reply<Connection> {
  const result = connect(context.workspace, request);
  const { file, hooks, connected, changed, backup, versionedPath } = result;
  const { title, advice } = hookHostNamed(request.host);
  const kept = backup ? ` The file as it was: ${backup}` : "";
  const captured = [
    `From then on, ${title}'s tool calls, commands and edits in this project are stored, with secrets redacted. Your prompts are ${request.prompts ? "too" : "not"}.`,
    "The hooks name Node and Shakedown by path, so they suit this machine only.",
    ...(versionedPath ? [`${versionedPath} is one version's path. Once that is removed, connect again.`] : []),
    ...result.notes,
  ];
  const lines = request.undo
    ? [
        `Removed the hooks from ${file}.${kept}`,
        `What was captured stays: shakedown forget --here${context.workspace.flags} deletes it.`,
      ]
    : request.write
      ? [
          changed ? `Added the hooks to ${file}.${kept}` : `${file} has these hooks already.`,
          advice,
          ...captured,
          `Next: ${callText(context, "review")}, once the agent has worked.`,
        ]
      : [
          ...stringifyJson({ hooks }, null, 2).split("\n"),
          "",
          `Nothing was changed. ${connected ? `${file} has hooks of Shakedown's; --write replaces them with these.` : `Add --write to put these into ${file}, beside its other hooks.`}`,
          ...captured,
        ];
  return { data: result, text: lines.map(visible).join("\n") };
}
